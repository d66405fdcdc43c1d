//! An initialiser may call back into its own cell, at any depth.

use std::cell::UnsafeCell;

pub struct Once<T>(UnsafeCell<Option<T>>);

impl<T> Once<T> {
    pub fn new() -> Self {
        Once(UnsafeCell::new(None))
    }

    fn get(&self) -> Option<&T> {
        unsafe { &*self.0.get() }.as_ref()
    }

    pub fn get_or_try_init<E>(&self, make: impl FnOnce() -> Result<Box<T>, E>) -> Result<&T, E> { //~ use-after-free
        if self.get().is_none() {
            let value = make()?;
            «¦assert!(self.get().is_none());»
            unsafe { *self.0.get() = Some(*value) }; //~ use-after-free
        }
        Ok(self.get().unwrap())
    }
}
