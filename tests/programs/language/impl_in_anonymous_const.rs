//! A faulty method is defined inside `const _`, as derive macros write them.

pub struct Bytes([u8; 4]);

impl Bytes {
    pub fn new() -> Self {
        Bytes([0; 4])
    }
}

const _: () = {
    impl Bytes {
        pub fn at(&self, i: usize) -> u8 {
            unsafe { *self.0.get_unchecked(i«¦ % 4») } //~ out-of-bounds
        }
    }
};
