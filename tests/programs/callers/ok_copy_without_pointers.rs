//! Correct: a `Copy` type with no pointer in it.
//@ known-miss: unproved: copies of a value are taken to share memory

#[derive(Clone, Copy)]
pub struct Small {
    bytes: [u8; 8],
    len: usize,
}

impl Small {
    pub fn new() -> Self {
        Small { bytes: [0; 8], len: 0 }
    }

    pub fn push(&mut self, b: u8) {
        if self.len < 8 {
            unsafe { *self.bytes.as_mut_ptr().add(self.len) = b };
            self.len += 1
        }
    }
}
