//! A view's getter returns a slice with an unbound lifetime.

use std::marker::PhantomData;

pub struct View<'a> {
    ptr: *const u8,
    len: usize,
    life: PhantomData<&'a [u8]>,
}

impl<'a> View<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        View { ptr: bytes.as_ptr(), len: bytes.len(), life: PhantomData }
    }

    pub fn bytes«<'b>¦»(&self) -> &«'b¦'a» [u8] {
        unsafe { std::slice::from_raw_parts(self.ptr, self.len) } //~ use-after-free
    }
}
