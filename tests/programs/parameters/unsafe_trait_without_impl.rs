//! A list is generic over an unsafe trait with no impl in sight.
//@ known-miss: unproved: nothing says what an impl of `Linked` does

use std::ptr::null_mut;

pub unsafe trait Linked {
    unsafe fn link(node: *mut Self) -> *mut *mut Self;
}

pub struct Stack<T: Linked>(*mut T);

impl<T: Linked> Stack<T> {
    pub fn new() -> Self {
        Stack(null_mut())
    }

    pub fn push(&mut self, node: Box<T>) {
        let node = Box::into_raw(node);
        unsafe { *T::link(node) = std::mem::replace(&mut self.0, node) }
    }
}
