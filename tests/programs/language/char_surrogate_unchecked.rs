//! A UTF-16 unit is made a `char` with no check for surrogates.
//@ known-miss: missed: `char::from_u32_unchecked` has no model

pub fn to_char(unit: u16) -> char {
    unsafe { char::from_u32_unchecked(unit as u32) } //~ invalid-value
}
