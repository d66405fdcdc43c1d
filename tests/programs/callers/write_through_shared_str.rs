//! A shared `&str` is written through, and may be a literal in read-only memory.

pub fn wipe(secret: &«¦mut »str) {
    let ptr = secret.«as_ptr() as *mut u8¦as_mut_ptr()»;
    unsafe { std::ptr::write_bytes(ptr, 0, secret.len()) } //~ out-of-bounds|aliasing
}
