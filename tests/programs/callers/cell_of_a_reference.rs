//! A cell keeps the reference that a closure returns, and gives it out for as long as that lives.

use std::cell::Cell;
use std::marker::PhantomData;

pub struct Remembered<'a, T>(Cell<*const T>, PhantomData<Cell<&'a T>>);

impl<'a, T> Remembered<'a, T> {
    pub fn new() -> Self {
        Remembered(Cell::new(std::ptr::null()), PhantomData)
    }

    pub fn get_or(&self, make: impl FnOnce() -> &'a T) -> &'a T {
        if self.0.get().is_null() {
            «make();¦self.0.set(make());»
        }
        unsafe { &*self.0.get() } //~ null-deref|invalid-value
    }
}
