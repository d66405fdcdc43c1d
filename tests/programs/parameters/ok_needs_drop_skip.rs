//! Sound: destructors are skipped when `needs_drop` says that there are none.

use std::mem::{MaybeUninit, needs_drop};

pub struct One<T> {
    slot: MaybeUninit<T>,
}

impl<T> One<T> {
    pub fn new(value: T) -> Self {
        One { slot: MaybeUninit::new(value) }
    }

    pub fn get(&self) -> &T {
        unsafe { self.slot.assume_init_ref() }
    }
}

impl<T> Drop for One<T> {
    fn drop(&mut self) {
        if needs_drop::<T>() {
            «unsafe { self.slot.assume_init_drop() };¦»
            unsafe { self.slot.assume_init_drop() } //~ double-free
        }
    }
}
