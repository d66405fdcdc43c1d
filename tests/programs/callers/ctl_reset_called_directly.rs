//! A `&self` method frees what another lent. Unlike in `vtable_mutates_behind_shared.rs`, `reset`
//! is called by name.

struct State {
    value: Box<u32>,
}

unsafe fn reset(data: *mut ()) {
    (*(data as *mut State)).value = Box::new(0)
}

pub struct Counter {
    data: *mut (),
}

impl Counter {
    pub fn new(v: u32) -> Self {
        Counter { data: Box::into_raw(Box::new(State { value: Box::new(v) })).cast() }
    }

    pub fn get(&self) -> &u32 {
        unsafe { &(*(self.data as *const State)).value } //~ use-after-free
    }

    pub fn reset(&«¦mut »self) {
        unsafe { reset(self.data) }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        unsafe { drop(Box::from_raw(self.data as *mut State)) }
    }
}
