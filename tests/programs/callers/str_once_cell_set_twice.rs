//! A once-cell whose `set` forgets to check that it is empty frees the `&str` that `get` lent.

use std::cell::UnsafeCell;

pub struct OnceName {
    value: UnsafeCell<Option<String>>,
}

impl OnceName {
    pub fn new() -> Self {
        OnceName { value: UnsafeCell::new(None) }
    }

    pub fn get(&self) -> Option<&str> { //~ use-after-free
        unsafe { (*self.value.get()).as_ref().map(|s| s.as_str()) } //~ use-after-free
    }

    pub fn set(&self, name: String) {
        «¦if self.get().is_none() {
            »unsafe { *self.value.get() = Some(name) }«¦
        }»
    }
}
