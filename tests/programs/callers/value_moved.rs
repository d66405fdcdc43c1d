//! A value is moved between calls, so it must not point into itself.

pub struct Counter {
    inline: u8,
    boxed: Vec<u8>,
    at: *const u8,
}

impl Counter {
    pub fn new() -> Counter {
        Counter { inline: 0, boxed: vec![0], at: std::ptr::null() }
    }

    pub fn aim(&mut self) {
        self.at = «&self.inline¦self.boxed.as_ptr()»;
    }

    pub fn get(&self) -> u8 {
        if self.at.is_null() { 0 } else { unsafe { *self.at } } //~ use-after-scope
    }
}
