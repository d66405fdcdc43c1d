//! A length check is one too generous, so exactly one length overflows the buffer.

pub fn stage(v: &[u8]) -> u8 {
    let mut t = [0u8; 1024];
    if v.len() <= «1025¦1024» {
        unsafe { std::ptr::copy_nonoverlapping(v.as_ptr(), t.as_mut_ptr(), v.len()) } //~ out-of-bounds
    }
    t[0]
}
