//! A method that only reads numbers is safe in any state, but one that sets them is not.

pub struct Bytes {
    start: *mut u8,
    length: usize,
}

impl Bytes {
    pub fn new(byte: u8) -> Bytes {
        Bytes { start: Box::into_raw(Box::new(byte)), length: 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn toggle(&mut self) -> bool {
        self.length = if self.is_empty() { «2¦1» } else { 0 };
        self.is_empty()
    }

    pub fn last(&self) -> Option<u8> {
        (!self.is_empty()).then(|| unsafe { *self.start.add(self.length - 1) }) //~ out-of-bounds
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.start) })
    }
}
