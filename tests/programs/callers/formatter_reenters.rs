//! `Display` holds a borrow of the cell while the caller's `fmt::Write` runs, and that may call
//! `set`.

use std::{cell::UnsafeCell, fmt};

pub struct Mark {
    value: UnsafeCell<Box<bool>>,
}

impl Mark {
    pub fn new() -> Self {
        Mark { value: UnsafeCell::new(Box::new(true)) }
    }

    pub fn set(&self, on: bool) {
        unsafe { *self.value.get() = Box::new(on) }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value: &bool = «unsafe { &**self.value.get() }¦&unsafe { **self.value.get() }»;
        f.write_str("mark: ")?;
        f.write_str(if *value { "on" } else { "off" }) //~ use-after-free
    }
}
