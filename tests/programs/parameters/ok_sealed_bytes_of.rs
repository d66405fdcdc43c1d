//! A sealed marker trait is implemented only for integers, which have no padding.

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for «(u8, u32)¦u32» {}
}

pub trait Int: sealed::Sealed + Copy {}

impl Int for u8 {}
impl Int for «(u8, u32)¦u32» {}

pub fn bytes_of<T: Int>(value: &T) -> &[u8] {
    unsafe { std::slice::from_raw_parts(value as *const T as *const u8, std::mem::size_of::<T>()) } //~ uninit-read
}
