//! A cell lends its `&str` and replaces the String through `&self`.

use std::cell::UnsafeCell;

pub struct Name {
    text: UnsafeCell<String>,
}

impl Name {
    pub fn new(text: String) -> Self {
        Name { text: UnsafeCell::new(text) }
    }

    pub fn get(&self) -> &str { //~ use-after-free
        unsafe { (*self.text.get()).as_str() } //~ use-after-free
    }

    pub fn set(&«¦mut »self, text: String) {
        unsafe { *self.text.get() = text }
    }
}
