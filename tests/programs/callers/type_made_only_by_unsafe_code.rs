//! Only an `unsafe fn` makes a `Raw`, and a private function that nothing calls is not listed.
//@ known-miss: unproved: no safe way is found to make a `Raw`

pub unsafe fn read(pointer: *const u8) -> u8 {
    *pointer
}

unsafe fn dead(pointer: *const u8) -> u8 {
    *pointer
}

mod hidden {
    pub struct Raw(*const u8);
    impl Raw {
        pub unsafe fn new(pointer: *const u8) -> Raw {
            Raw(pointer)
        }

        pub fn get(&self) -> u8 {
            unsafe { *self.0 }
        }
    }
}

pub use hidden::Raw;
