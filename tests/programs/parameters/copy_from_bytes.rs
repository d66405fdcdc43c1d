//! Any `Copy` type is read from bytes, so `*decode::<&u8>(&[8, 0, 0, 0, 0, 0, 0, 0])` is a wild
//! read.
//@ known-miss: UNSOUND: a `Copy` parameter is never a type with invalid values

pub fn decode<T: Copy>(b: &[u8]) -> T {
    assert!(b.len() >= std::mem::size_of::<T>());
    unsafe { b.as_ptr().cast::<T>().read_unaligned() } //~ invalid-value
}
