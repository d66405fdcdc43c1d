//! A wrapper of a counted pointer of std is a handle. The twin writes through one that is shared.

use std::cell::UnsafeCell;
use std::sync::Arc;

pub struct Slot<T>(Arc<UnsafeCell<T>>);

impl<T> Slot<T> {
    pub fn new(value: T) -> Self {
        Slot(Arc::new(UnsafeCell::new(value)))
    }

    pub fn share(&self) -> Self {
        Slot(Arc::clone(&self.0))
    }

    pub fn get(&self) -> &T {
        unsafe { &*self.0.get() } //~ use-after-free
    }

    pub fn replace(&mut self, value: T) -> T {
        «¦if Arc::strong_count(&self.0) > 1 {
            return value;
        }»
        unsafe { self.0.get().replace(value) }
    }
}
