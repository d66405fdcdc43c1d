//! A closure calls the same method with a closure of its own, which frees what the outer call still holds.

use std::cell::Cell;

pub struct Slot(Cell<*mut u8>);

impl Slot {
    pub fn new() -> Slot {
        Slot(Cell::new(Box::into_raw(Box::new(0))))
    }

    pub fn replace_with(&self, make: impl FnOnce() -> u8) {
        «let old = self.0.get();¦»
        let new = Box::into_raw(Box::new(make()));
        «¦let old = self.0.get();»
        self.0.set(new);
        drop(unsafe { Box::from_raw(old) }) //~ double-free|use-after-free
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0.get()) })
    }
}
