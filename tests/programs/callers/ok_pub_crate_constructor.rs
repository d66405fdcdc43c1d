//! Sound: an index token has a `pub(crate)` constructor, used only after a check.
//@ known-miss: FALSE-ERROR: the client uses what no other crate can reach

mod index {
    #[derive(Clone, Copy)]
    pub struct Nibble(u8);
    impl Nibble {
        pub(crate) fn new_unchecked(n: u8) -> Self {
            Nibble(n)
        }

        pub fn hex(self) -> u8 {
            unsafe { *b"0123456789abcdef".get_unchecked(self.0 as usize) }
        }
    }
}

pub use index::Nibble;

pub fn low(byte: u8) -> Nibble {
    Nibble::new_unchecked(byte & 15)
}
