//! Sound: a sealed marker trait is implemented only for integers, which have no padding.
//@ known-miss: false-warning: a stranger is taken to implement a sealed trait, and only rustc rules it out

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u32 {}
}

pub trait Int: sealed::Sealed + Copy {}

impl Int for u8 {}
impl Int for u32 {}

pub fn bytes_of<T: Int>(value: &T) -> &[u8] {
    unsafe { std::slice::from_raw_parts(value as *const T as *const u8, std::mem::size_of::<T>()) }
}
