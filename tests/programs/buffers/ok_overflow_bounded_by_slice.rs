//! Sound: a slice of `u32` is at most `isize::MAX` bytes, so the product cannot wrap. The twin
//! takes a word for five bytes.

pub fn as_bytes(words: &[u32]) -> &[u8] {
    unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len() * «5¦4») } //~ out-of-bounds
}
