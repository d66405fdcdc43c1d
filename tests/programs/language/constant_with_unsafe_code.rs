//! A constant is proved by computing it. The twin's is too large for its use.

const LAST: u8 = unsafe { std::mem::transmute(«2i8¦1i8») };

pub fn last(pair: &[u8; 2]) -> u8 {
    unsafe { *pair.as_ptr().add(LAST.into()) } //~ out-of-bounds
}
