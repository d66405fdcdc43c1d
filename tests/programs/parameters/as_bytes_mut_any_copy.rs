//! The bytes of any `Copy` value can be overwritten, those of a reference included.
//@ known-miss: UNSOUND: a `Copy` parameter is never a type with invalid values

pub fn fill<T: Copy>(value: &mut T, byte: u8) {
    unsafe { std::ptr::write_bytes(value as *mut T, byte, 1) } //~ invalid-value
}
