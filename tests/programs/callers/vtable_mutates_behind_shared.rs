//! A `&self` method frees, through a hand-made vtable, what another `&self` method lent.

struct State {
    value: Box<u32>,
}

unsafe fn reset(data: *mut ()) {
    (*(data as *mut State)).value = Box::new(0)
}

unsafe fn destroy(data: *mut ()) {
    drop(Box::from_raw(data as *mut State))
}

pub struct Counter {
    data: *mut (),
    reset: unsafe fn(*mut ()),
    destroy: unsafe fn(*mut ()),
}

impl Counter {
    pub fn new(v: u32) -> Self {
        Counter {
            data: Box::into_raw(Box::new(State { value: Box::new(v) })).cast(),
            reset,
            destroy,
        }
    }

    pub fn get(&self) -> &u32 { //~ use-after-free
        unsafe { &(*(self.data as *const State)).value } //~ use-after-free
    }

    pub fn reset(&«¦mut »self) {
        unsafe { (self.reset)(self.data) }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        unsafe { (self.destroy)(self.data) }
    }
}
