//! A UTF-16 unit is made a `char` with no check for surrogates.

pub fn to_char(unit: «u16¦u8») -> char {
    unsafe { char::from_u32_unchecked(unit as u32) } //~ invalid-value
}
