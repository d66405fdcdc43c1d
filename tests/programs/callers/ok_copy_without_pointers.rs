//! Correct: a `Copy` type with no pointer in it.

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
        if self.len < «200¦8» {
            unsafe { *self.bytes.as_mut_ptr().add(self.len) = b }; //~ out-of-bounds
            self.len += 1
        }
    }
}
