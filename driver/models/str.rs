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

pub unsafe fn from_utf8_unchecked_mut(bytes: &mut [u8]) -> &mut str {
    builtin::reinterpret(bytes)
}

impl<R: crate::ops::RangeBounds<usize>> crate::ops::Index<R> for str {
    type Output = str;
    fn index(&self, range: R) -> &str {
        let (start, end) = crate::slice::resolve(&range, self.len()).unwrap();
        if !self.is_char_boundary(start) || !self.is_char_boundary(end) {
            builtin::panic()
        }
        builtin::reinterpret(&self.as_bytes()[start..end])
    }
}

impl Of<str> {
    pub fn is_char_boundary(this: &str, index: usize) -> bool {
        index == 0
            || index == this.len()
            || this.as_bytes().get(index).is_some_and(|byte| byte & 0xc0 != 0x80)
    }
    pub fn len(this: &str) -> usize {
        builtin::length(this)
    }
    pub fn is_empty(this: &str) -> bool {
        builtin::length(this) == 0
    }
    pub fn as_bytes(this: &str) -> &[u8] {
        builtin::reinterpret(this)
    }
    pub unsafe fn as_bytes_mut(this: &mut str) -> &mut [u8] {
        builtin::reinterpret(this)
    }
    pub fn as_mut_ptr(this: &mut str) -> *mut u8 {
        this as *mut str as *mut u8
    }
    pub unsafe fn get_unchecked<R>(this: &str, range: R) -> &str
    where
        R: core::slice::SliceIndex<[u8], Output = [u8]>,
    {
        builtin::reinterpret(this.as_bytes().get_unchecked(range))
    }
    pub fn bytes(this: &str) -> Bytes<'_> {
        Bytes(this.as_bytes().iter())
    }
    pub fn chars(this: &str) -> Chars<'_> {
        Chars(Self::bytes(this))
    }
    pub fn as_ptr(this: &str) -> *const u8 {
        this as *const str as *const u8
    }
}

impl Of<char> {
    pub unsafe fn from_u32_unchecked(code: u32) -> char {
        builtin::assume_valid(code)
    }
    pub fn len_utf8(this: char) -> usize {
        match this as u32 {
            0..0x80 => 1,
            0x80..0x800 => 2,
            0x800..0x10000 => 3,
            _ => 4,
        }
    }
    pub fn encode_utf8(this: char, buffer: &mut [u8]) -> &mut str {
        let (mut code, length) = (this as u32, this.len_utf8());
        let bytes = &mut buffer[..length];
        for index in (1..length).rev() {
            bytes[index] = 0x80 | code as u8 & 0x3f;
            code >>= 6;
        }
        bytes[0] = code as u8
            | match length {
                1 => 0,
                2 => 0xc0,
                3 => 0xe0,
                _ => 0xf0,
            };
        builtin::reinterpret(bytes)
    }
}

#[derive(Clone)]
pub struct Bytes<'a>(core::slice::Iter<'a, u8>);

impl Iterator for Bytes<'_> {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        self.0.next().copied()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

#[derive(Clone)]
pub struct Chars<'a>(Bytes<'a>);

impl Iterator for Chars<'_> {
    type Item = char;
    fn next(&mut self) -> Option<char> {
        let lead = self.0.next()?;
        let (mut code, rest) = match lead {
            0..0x80 => (lead as u32, 0),
            0x80..0xe0 => (lead as u32 & 0x1f, 1),
            0xe0..0xf0 => (lead as u32 & 0xf, 2),
            _ => (lead as u32 & 7, 3),
        };
        for _ in 0..rest {
            let byte = self.0.next();
            builtin::require_in_bounds(byte.is_some(), "a `str` ends in the middle of a character");
            code = code << 6 | byte? as u32 & 0x3f;
        }
        Some(builtin::reinterpret(code))
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        let bytes = self.0.size_hint().0;
        (bytes.div_ceil(4), Some(bytes))
    }
}

impl crate::borrow::ToOwned for str {
    type Owned = String;
    fn to_owned(&self) -> String {
        String::from(self)
    }
}
