//! The function is proved only if it is right in both builds.

pub fn last() -> u8 {
    let index = if cfg!(debug_assertions) { «2¦1» } else { 0 };
    unsafe { *[1u8, 2].as_ptr().add(index) } //~ out-of-bounds
}
