//! A sealed trait is implemented only for types of at least two bytes.

mod sealed {
    pub trait Sealed {}
    impl Sealed for u16 {}
    impl Sealed for «u8¦u32» {}
}

pub trait Word: sealed::Sealed + Copy {}

impl Word for u16 {}
impl Word for «u8¦u32» {}

pub fn low_half<W: Word>(word: &W) -> u16 {
    unsafe { (word as *const W as *const u16).read_unaligned() } //~ out-of-bounds
}
