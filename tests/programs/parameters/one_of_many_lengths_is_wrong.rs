//! Impls for many lengths are not taken for one if they differ in more than the length.

/// # Safety
/// `Self` is `len()` bytes.
pub unsafe trait Bytes {
    fn len() -> usize;
}

macro_rules! arrays {
    ($($len:literal)*) => {$(
        unsafe impl Bytes for [u8; $len] {
            fn len() -> usize {
                $len
            }
        }
    )*};
}

arrays!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29);

unsafe impl Bytes for [u8; 32] {
    fn len() -> usize {
        «33¦32»
    }
}

pub fn bytes<B: Bytes>(value: &B) -> &[u8] {
    unsafe { std::slice::from_raw_parts((value as *const B).cast(), B::len()) } //~ out-of-bounds
}
