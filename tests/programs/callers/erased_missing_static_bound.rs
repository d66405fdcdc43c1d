//! An erased box takes a T with no `'static` bound, so T's destructor runs after what it borrows is
//! gone.

pub struct Deferred {
    data: *mut (),
    drop: unsafe fn(*mut ()),
}

unsafe fn drop_erased<T>(p: *mut ()) {
    drop(Box::from_raw(p as *mut T)) //~ use-after-free
}

impl Deferred {
    pub fn new<T«¦: 'static»>(value: T) -> Self {
        Deferred { data: Box::into_raw(Box::new(value)) as *mut (), drop: drop_erased::<T> }
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        unsafe { (self.drop)(self.data) }
    }
}
