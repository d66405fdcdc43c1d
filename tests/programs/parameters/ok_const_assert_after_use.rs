//! The compile-time assertion stands at the end of the function, and still stops the build.

pub fn second<const N: usize>(bytes: &[u8; N]) -> u8 {
    let byte = unsafe { *bytes.get_unchecked(1) }; //~ out-of-bounds
    const { assert!(N >= «1¦2») };
    byte
}
