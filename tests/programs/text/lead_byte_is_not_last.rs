// In a `str`, a byte that starts a longer character is never the last. One that continues a character may be.
pub fn next_byte(text: &str, at: usize) -> Option<u8> {
    let bytes = text.as_bytes();
    if *bytes.get(at)? < «0x80¦0xc0» {
        return None;
    }
    Some(unsafe { *bytes.get_unchecked(at + 1) }) //~ out-of-bounds
}
