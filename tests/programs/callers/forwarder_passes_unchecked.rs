//! A safe wrapper in another module forwards to a method that trusts its index.

mod raw {
    pub struct Raw([u8; 4]);
    impl Raw {
        pub fn new() -> Self {
            Raw([0; 4])
        }

        pub fn at(&self, i: usize) -> u8 {
            unsafe { *self.0.get_unchecked(i«¦ % 4») } //~ out-of-bounds
        }
    }
}

pub struct Table(raw::Raw);

impl Table {
    pub fn new() -> Self {
        Table(raw::Raw::new())
    }

    pub fn at(&self, i: usize) -> u8 {
        self.0.at(i)
    }
}
