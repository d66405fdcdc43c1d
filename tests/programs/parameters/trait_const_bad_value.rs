//! A trait's associated constant is a value that breaks the invariant.

pub trait Bounded {
    const MAX: Self;
}

pub struct Nibble(u8);

impl Bounded for Nibble {
    const MAX: Nibble = Nibble(«16¦15»);
}

impl Nibble {
    pub fn new(n: u8) -> Self {
        Nibble(n & 15)
    }

    pub fn hex(&self) -> u8 {
        unsafe { *b"0123456789abcdef".get_unchecked(self.0 as usize) } //~ out-of-bounds
    }
}
