//! Sound: a type in a private module has a safe `set_len` that no other crate can reach.

mod raw {
    pub struct Raw {
        data: [u8; 8],
        len: usize,
    }

    impl Raw {
        pub fn new() -> Self {
            Raw { data: [0; 8], len: 0 }
        }

        pub fn set_len(&mut self, len: usize) {
            self.len = len
        }

        pub fn bytes(&self) -> &[u8] {
            unsafe { self.data.get_unchecked(..self.len) } //~ out-of-bounds
        }
    }
}

pub struct Zeros(raw::Raw);

impl Zeros {
    pub fn new(len: usize) -> Self {
        let mut raw = raw::Raw::new();
        raw.set_len(len.min(«9¦8»));
        Zeros(raw)
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }
}
