//! A run gets past the signatures of a format. The twin then reads past the end.

pub fn width(file: &[u8]) -> u8 {
    if file.len() < 40 || file[0] != 0x53 || file[1] != 0x80 || file[2] != 0xf6 {
        return 0;
    }
    if u32::from_be_bytes([file[20], file[21], file[22], file[23]]) != 0x5049_4354 {
        return 0;
    }
    unsafe { *file.get_unchecked(file.len() - «0¦1») } //~ out-of-bounds
}
