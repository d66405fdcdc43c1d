//! A shared `&str` is written through, and may be a literal in read-only memory.
//@ known-miss: UNSOUND: a write through a shared reference is not a fault

pub fn wipe(secret: &str) {
    let ptr = secret.as_ptr() as *mut u8;
    unsafe { std::ptr::write_bytes(ptr, 0, secret.len()) } //~ out-of-bounds|aliasing
}
