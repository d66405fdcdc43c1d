//! The closure may fill the cell itself, any number of times, and what it stores may have no size.

use std::cell::Cell;
use std::marker::PhantomData;

pub struct Once<T>(Cell<*mut T>, PhantomData<Box<T>>);

impl<T> Once<T> {
    pub fn new() -> Self {
        Once(Cell::new(std::ptr::null_mut()), PhantomData)
    }

    pub fn get_or(&self, make: impl FnOnce() -> Box<T>) -> &T {
        if self.0.get().is_null() {
            let made = Box::into_raw(make());
            if self.0.get().is_null() {
                self.0.set(made);
            } else {
                drop(unsafe { Box::from_raw(«self.0.get()¦made») });
            }
        }
        unsafe { &*self.0.get() } //~ use-after-free
    }
}

impl<T> Drop for Once<T> {
    fn drop(&mut self) {
        if !self.0.get().is_null() {
            drop(unsafe { Box::from_raw(self.0.get()) });
        }
    }
}
