//! `str`, as bytes. Whether they are UTF-8 is not checked.

use crate::builtin;
use crate::string::String;

crate::declare_of!();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utf8Error(usize);

/// ASCII is valid. For other text the answer is not modelled.
pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    let valid = bytes.iter().all(|&byte| byte < 0x80) || builtin::unknown::<u8>() != 0;
    if valid { Ok(builtin::reinterpret(bytes)) } else { Err(Utf8Error(builtin::unknown())) }
}

pub unsafe fn from_utf8_unchecked(bytes: &[u8]) -> &str {
    builtin::reinterpret(bytes)
}

impl Of<str> {
    pub fn len(this: &str) -> usize {
        builtin::length(this)
    }
    pub fn is_empty(this: &str) -> bool {
        builtin::length(this) == 0
    }
    pub fn as_bytes(this: &str) -> &[u8] {
        builtin::reinterpret(this)
    }
    pub fn as_ptr(this: &str) -> *const u8 {
        this as *const str as *const u8
    }
}

impl crate::borrow::ToOwned for str {
    type Owned = String;
    fn to_owned(&self) -> String {
        String::from(self)
    }
}
