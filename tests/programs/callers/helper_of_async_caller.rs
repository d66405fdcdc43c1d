//! A helper is unproved if `async` code also calls it.
//@ known-miss: missed: `async` code is not analysed

unsafe fn at(index: usize) -> u8 {
    unsafe { *[0u8; 4].as_ptr().add(index) } //~ out-of-bounds
}

pub fn first_at() -> u8 {
    unsafe { at(0) }
}

pub async fn later() -> u8 {
    unsafe { at(100) }
}
