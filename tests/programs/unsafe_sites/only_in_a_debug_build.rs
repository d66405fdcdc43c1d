//! A release build has no unsafe code at all.

#[cfg(debug_assertions)]
pub fn last() -> u8 {
    unsafe { *[1u8].as_ptr().add(«1¦0») } //~ out-of-bounds
}
