//! Sound: the compile-time assertion stands at the end of the function, and still stops the build.
//@ known-miss: FALSE-ERROR: an instance that does not compile is tried

pub fn second<const N: usize>(bytes: &[u8; N]) -> u8 {
    let byte = unsafe { *bytes.get_unchecked(1) };
    const { assert!(N >= 2) };
    byte
}
