// Shifts and masks spell a character. Three bytes for one that needs two are no UTF-8, though each is in its range.
pub fn encode(character: char, bytes: &mut [u8; 4]) -> &str {
    let code = character as u32;
    let width = if code < 0x80 {
        bytes[0] = code as u8;
        1
    } else if code < «0x400¦0x800» {
        bytes[0] = 0xc0 | (code >> 6) as u8;
        bytes[1] = 0x80 | (code & 0x3f) as u8;
        2
    } else if code < 0x10000 {
        bytes[0] = 0xe0 | (code >> 12) as u8;
        bytes[1] = 0x80 | (code >> 6 & 0x3f) as u8;
        bytes[2] = 0x80 | (code & 0x3f) as u8;
        3
    } else {
        bytes[0] = 0xf0 | (code >> 18) as u8;
        bytes[1] = 0x80 | (code >> 12 & 0x3f) as u8;
        bytes[2] = 0x80 | (code >> 6 & 0x3f) as u8;
        bytes[3] = 0x80 | (code & 0x3f) as u8;
        4
    };
    unsafe { std::str::from_utf8_unchecked(&bytes[..width]) } //~ invalid-value
}
