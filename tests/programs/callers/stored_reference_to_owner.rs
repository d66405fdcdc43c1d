//! What a stored reference's target owns does not leak when its lifetime ends. The twin is
//! covariant, so a caller can store a reference that ends too soon.

use std::{cell::Cell, marker::PhantomData};

pub struct Slot<'a, T>(Cell<*const T>, PhantomData<«&'a T¦Cell<&'a T>»>);

impl<'a, T> Slot<'a, T> {
    pub fn new() -> Self {
        Slot(Cell::new(std::ptr::null()), PhantomData)
    }

    pub fn set(&self, value: &'a T) {
        self.0.set(value)
    }

    pub fn get(&self) -> Option<&'a T> {
        unsafe { self.0.get().as_ref() } //~ use-after-free|use-after-scope
    }
}
