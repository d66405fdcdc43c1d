//! `offset + len` wraps in release builds, and passes the check.

pub fn window(bytes: &[u8], offset: usize, len: usize) -> &[u8] {
    assert!(«offset + len <= bytes.len()¦offset <= bytes.len() && len <= bytes.len() - offset»);
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().add(offset), len) } //~ out-of-bounds|invalid-value
}
