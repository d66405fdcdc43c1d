//! A once-cell whose `set` forgets to check that it is empty frees the string that `get` lent.

use std::cell::UnsafeCell;

pub struct OnceName {
    value: UnsafeCell<Option<String>>,
}

impl OnceName {
    pub fn new() -> Self {
        OnceName { value: UnsafeCell::new(None) }
    }

    pub fn get(&self) -> Option<&String> {
        unsafe { (*self.value.get()).as_ref() } //~ use-after-free
    }

    pub fn set(&self, name: String) {
        «¦if self.get().is_none() {
            »unsafe { *self.value.get() = Some(name) }«¦
        }»
    }
}
