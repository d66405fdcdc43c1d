//! Sound: the compile-time assertion stands at the end of the function, and still stops the build.
//@ known-miss: false-warning: an instance that does not compile is tried, and only rustc rules it out

pub fn second<const N: usize>(bytes: &[u8; N]) -> u8 {
    let byte = unsafe { *bytes.get_unchecked(1) };
    const { assert!(N >= 2) };
    byte
}
