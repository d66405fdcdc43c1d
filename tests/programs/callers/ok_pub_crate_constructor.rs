//! Sound: an index token has a `pub(crate)` constructor, used only after a check.

mod index {
    #[derive(Clone, Copy)]
    pub struct Nibble(u8);
    impl Nibble {
        pub(crate) fn new_unchecked(n: u8) -> Self {
            Nibble(n)
        }

        pub fn hex(self) -> u8 {
            unsafe { *b"0123456789abcdef".get_unchecked(self.0 as usize) } //~ out-of-bounds
        }
    }
}

pub use index::Nibble;

pub fn low(byte: u8) -> Nibble {
    Nibble::new_unchecked(byte & «31¦15»)
}
