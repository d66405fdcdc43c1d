//! The bytes of an argument may differ. A proof is given any text at once, as a fill, and must not
//! take its bytes to be alike.

pub fn spread(text: &str, numbers: &[u32]) -> u8 {
    let (bytes, table) = (text.as_bytes(), [0u8; 4]);
    if bytes.len() < 2 || numbers.len() < 2 {
        return 0;
    }
    let differ = bytes[0] != bytes[1] && numbers[0] != numbers[1];
    unsafe { *table.get_unchecked(if differ { «4¦3» } else { 0 }) } //~ out-of-bounds
}
