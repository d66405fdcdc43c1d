//! `str`, as bytes.
//!
//! Each unsafe way to make one checks that it is UTF-8. Once some code may have changed its bytes, so
//! does each use by safe code.

use crate::builtin;
use crate::string::String;

crate::declare_of!();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utf8Error {
    valid_up_to: usize,
    error_len: Option<u8>,
}

impl Utf8Error {
    pub fn valid_up_to(&self) -> usize {
        self.valid_up_to
    }
    pub fn error_len(&self) -> Option<usize> {
        self.error_len.map(usize::from)
    }
}

/// For a run.
fn validate(bytes: &[u8]) -> Result<(), Utf8Error> {
    let mut valid_up_to = 0;
    while let Some(&lead) = bytes.get(valid_up_to) {
        let (length, mut least, mut most) = match lead {
            0..0x80 => (1, 0, 0),
            0xc2..0xe0 => (2, 0x80, 0xbf),
            0xe0 => (3, 0xa0, 0xbf),
            0xed => (3, 0x80, 0x9f),
            0xe1..0xf0 => (3, 0x80, 0xbf),
            0xf0 => (4, 0x90, 0xbf),
            0xf1..0xf4 => (4, 0x80, 0xbf),
            0xf4 => (4, 0x80, 0x8f),
            _ => return Err(Utf8Error { valid_up_to, error_len: Some(1) }),
        };
        let mut seen = 1;
        while seen < length {
            match bytes.get(builtin::add(valid_up_to, seen)) {
                Some(&byte) if least <= byte && byte <= most => (least, most) = (0x80, 0xbf),
                next => return Err(Utf8Error { valid_up_to, error_len: next.map(|_| seen as u8) }),
            }
            seen = builtin::add(seen, 1);
        }
        valid_up_to = builtin::add(valid_up_to, length);
    }
    Ok(())
}

pub fn require_utf8(bytes: &[u8]) {
    if !builtin::is_proof() {
        builtin::require(validate(bytes).is_ok(), "a `str` is made that is not UTF-8");
    } else if !builtin::is_text(bytes) && !crate::text_copies::is_copy(bytes) {
        builtin::unsupported("bytes that must be UTF-8, and are not known to be")
    }
}

/// For a text that safe code is about to use.
pub fn distrust(text: &str) {
    if builtin::is_punned::<str>() {
        require_utf8(text.as_bytes())
    }
}

pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    if !builtin::is_proof() {
        validate(bytes)?;
    } else if bytes.iter().all(|&byte| byte < 0x80) || builtin::either() {
        builtin::assume_text(bytes);
    } else {
        let valid_up_to = crate::guess::any_below(bytes.len());
        builtin::assume_text(&bytes[..valid_up_to]);
        return Err(Utf8Error { valid_up_to, error_len: builtin::any() });
    }
    Ok(builtin::reinterpret(bytes))
}

pub unsafe fn from_utf8_unchecked(bytes: &[u8]) -> &str {
    require_utf8(bytes);
    builtin::reinterpret(bytes)
}

pub unsafe fn from_utf8_unchecked_mut(bytes: &mut [u8]) -> &mut str {
    require_utf8(bytes);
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
    pub fn split_at(this: &str, index: usize) -> (&str, &str) {
        (&this[..index], &this[index..])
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
        builtin::pun::<str>();
        builtin::reinterpret(this)
    }
    pub fn as_mut_ptr(this: &mut str) -> *mut u8 {
        builtin::pun::<str>();
        this as *mut str as *mut u8
    }
    pub unsafe fn get_unchecked<R>(this: &str, range: R) -> &str
    where
        R: core::slice::SliceIndex<[u8], Output = [u8]>,
    {
        let part = this.as_bytes().get_unchecked(range);
        let start = builtin::sub(part.as_ptr() as usize, this.as_ptr() as usize);
        let is_whole =
            this.is_char_boundary(start) && this.is_char_boundary(builtin::add(start, part.len()));
        builtin::require(is_whole, "a `str` is cut in the middle of a character");
        builtin::reinterpret(part)
    }
    pub fn bytes(this: &str) -> Bytes<'_> {
        crate::text_copies::forget_witness();
        Bytes(crate::slice::Of::iter(this.as_bytes()))
    }
    pub fn chars(this: &str) -> Chars<'_> {
        distrust(this);
        Chars(this.as_bytes())
    }
    pub fn as_ptr(this: &str) -> *const u8 {
        this as *const str as *const u8
    }
}

impl Of<char> {
    pub unsafe fn from_u32_unchecked(code: u32) -> char {
        builtin::assume_valid(code)
    }
    pub fn from_u32(code: u32) -> Option<char> {
        let is_valid = code < 0xd800 || 0xdfff < code && code <= 0x10ffff;
        if is_valid { Some(builtin::reinterpret(code)) } else { None }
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
        if builtin::is_proof() {
            builtin::assume_text(bytes);
        }
        builtin::reinterpret(bytes)
    }
}

#[derive(Clone)]
pub struct Bytes<'a>(crate::slice::Iter<'a, u8>);

impl crate::iter::Iterator for Bytes<'_> {
    type Item = u8;
    fn next(&mut self) -> Option<u8> {
        let rest = self.0.as_slice();
        self.0.0.pop_front()?;
        Some(crate::text_copies::read_first(rest))
    }
    fn __span(&mut self) -> Option<&mut crate::slice::Span<u8>> {
        Some(&mut self.0.0)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        crate::iter::exactly(self.0.0.length)
    }
}

#[derive(Clone)]
pub struct Chars<'a>(&'a [u8]);

/// The character at one end of a text, and the rest of that.
fn split_character(text: &[u8], is_last: bool) -> Option<(char, &[u8])> {
    let end = *if is_last { text.last() } else { text.first() }?;
    let mut character = end as char;
    if end >= 0x80 && builtin::is_proof() {
        character = builtin::any();
        builtin::assume(character as u32 >= 0x80);
    } else if end >= 0x80 {
        let mut start = if is_last { text.len() - 1 } else { 0 };
        while start > 0 && text[start] & 0xc0 == 0x80 {
            start -= 1;
        }
        character = decode(&text[start..])?;
    }
    let width = character.len_utf8();
    builtin::assume(width <= text.len());
    let (front, back) = text.split_at(if is_last { text.len() - width } else { width });
    let (own, rest) = if is_last { (back, front) } else { (front, back) };
    if builtin::is_proof() {
        builtin::assume_text(own);
    }
    Some((character, rest))
}

/// For a run, the first character of a text, if it has several bytes.
fn decode(text: &[u8]) -> Option<char> {
    let (mut code, width) = match *text.first()? {
        lead @ ..0xe0 => (lead as u32 & 0x1f, 2),
        lead @ 0xe0..0xf0 => (lead as u32 & 0xf, 3),
        lead => (lead as u32 & 7, 4),
    };
    builtin::assume(width <= text.len());
    for &byte in &text[1..width] {
        code = code << 6 | byte as u32 & 0x3f;
    }
    builtin::assume(code <= 0x10ffff);
    Some(builtin::reinterpret(code))
}

impl<'a> Chars<'a> {
    pub fn as_str(&self) -> &'a str {
        builtin::reinterpret(self.0)
    }
}

impl DoubleEndedIterator for Chars<'_> {
    fn next_back(&mut self) -> Option<char> {
        let character;
        (character, self.0) = split_character(self.0, true)?;
        Some(character)
    }
}

impl Iterator for Chars<'_> {
    type Item = char;
    fn next(&mut self) -> Option<char> {
        let character;
        (character, self.0) = split_character(self.0, false)?;
        Some(character)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        let bytes = self.0.len();
        (bytes.div_ceil(4), Some(bytes))
    }
}

impl crate::borrow::ToOwned for str {
    type Owned = String;
    fn to_owned(&self) -> String {
        String::from(self)
    }
}
