//! A type's only field is public, and its unsafe code relies on what that field hides.

pub struct Parts {
    bytes: [u8; 2],
    length: usize,
}

pub struct Stack(pub Parts);

impl Stack {
    pub fn new() -> Stack {
        Stack(Parts { bytes: [0; 2], length: 0 })
    }
    pub fn push(&mut self, byte: u8) {
        if self.0.length «<=¦<» 2 {
            unsafe { *self.0.bytes.get_unchecked_mut(self.0.length) = byte }; //~ out-of-bounds
            self.0.length += 1;
        }
    }
}
