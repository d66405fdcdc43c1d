//! Nothing tells rustc that a `Holder` drops its `T`, so what the `T` borrows may end first.
//@ known-miss: missed: no run lets what a type argument borrows end before a drop

use std::marker::PhantomData;

struct Erased {
    value: *mut (),
    free: unsafe fn(*mut ()),
}

impl Drop for Erased {
    fn drop(&mut self) {
        unsafe { (self.free)(self.value) }
    }
}

unsafe fn free<T>(value: *mut ()) {
    drop(unsafe { Box::from_raw(value.cast::<T>()) }); //~ use-after-free
}

pub struct Holder<T> {
    _erased: Erased,
    _marker: PhantomData<«*const T¦T»>,
}

impl<T> Holder<T> {
    pub fn new(value: T) -> Holder<T> {
        let erased = Erased { value: Box::into_raw(Box::new(value)).cast(), free: free::<T> };
        Holder { _erased: erased, _marker: PhantomData }
    }
}
