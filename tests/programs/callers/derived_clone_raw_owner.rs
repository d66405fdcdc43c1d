//! `Clone` is derived for a type that owns a raw pointer.

«#[derive(Clone)]¦»
pub struct Owner {
    ptr: *mut u32,
}

impl Owner {
    pub fn new(v: u32) -> Self {
        Owner { ptr: Box::into_raw(Box::new(v)) }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        unsafe { drop(Box::from_raw(self.ptr)) } //~ double-free|use-after-free
    }
}
