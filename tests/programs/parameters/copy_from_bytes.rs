//! Any `Copy` type is read from bytes, so `*decode::<&u8>(&[8, 0, 0, 0, 0, 0, 0, 0])` is a wild
//! read.

pub fn decode<T: Copy>(b: &[u8]) -> «T¦std::mem::MaybeUninit<T>» {
    assert!(b.len() >= std::mem::size_of::<T>());
    unsafe { b.as_ptr().cast::<«T¦std::mem::MaybeUninit<T>»>().read_unaligned() } //~ invalid-value
}
