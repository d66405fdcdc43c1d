//! A sealed trait is implemented only for `u8`, whose `Into<usize>` is below 256.

mod private {
    pub trait Sealed {}
    impl Sealed for u8 {}
}

pub trait Idx: private::Sealed + Copy + Into<usize> {}

impl Idx for u8 {}

pub fn at<I: Idx>(table: &[u32; «255¦256»], index: I) -> u32 {
    unsafe { *table.get_unchecked(index.into()) } //~ out-of-bounds
}
