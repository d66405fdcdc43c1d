//! `async` code is not read, so it may break what unsafe code relies on. The twin takes a plain `fn`.
//@ known-miss: missed: `async` code is not lowered

pub struct Cursor {
    bytes: [u8; 4],
    at: usize,
}

impl Cursor {
    pub fn new() -> Cursor {
        Cursor { bytes: [0; 4], at: 0 }
    }
    pub «async ¦»fn skip(&mut self) {
        self.at = «4¦3»;
    }
    pub fn peek(&self) -> u8 {
        unsafe { *self.bytes.as_ptr().add(self.at) } //~ out-of-bounds
    }
}
