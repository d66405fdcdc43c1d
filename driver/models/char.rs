//! The functions of `std::char`, which are those of the type.

pub fn from_u32(code: u32) -> Option<char> {
    char::from_u32(code)
}

pub unsafe fn from_u32_unchecked(code: u32) -> char {
    char::from_u32_unchecked(code)
}
