//! The bytes of any `Copy` value can be overwritten, those of a reference included.

pub fn fill<T: Copy>(value: &mut «T¦std::mem::MaybeUninit<T>», byte: u8) {
    unsafe { std::ptr::write_bytes(&raw mut *value, byte, 1) } //~ invalid-value
}
