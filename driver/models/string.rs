//! `String`.

use core::fmt;
use core::ops::Deref;

use real::borrow::Cow;
use real::vec::Vec;

use crate::builtin;

#[derive(Default, PartialEq, Eq)]
pub struct String {
    bytes: Vec<u8>,
}

impl Clone for String {
    fn clone(&self) -> String {
        String { bytes: self.bytes.clone() }
    }
    fn clone_from(&mut self, source: &String) {
        self.bytes.clone_from(&source.bytes)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FromUtf8Error {
    bytes: Vec<u8>,
    error: core::str::Utf8Error,
}

impl FromUtf8Error {
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
    pub fn utf8_error(&self) -> core::str::Utf8Error {
        self.error
    }
}

impl String {
    pub fn new() -> String {
        String { bytes: Vec::new() }
    }
    pub fn with_capacity(capacity: usize) -> String {
        String { bytes: Vec::with_capacity(capacity) }
    }
    pub unsafe fn from_utf8_unchecked(bytes: Vec<u8>) -> String {
        crate::str::require_utf8(&bytes);
        String { bytes }
    }
    pub fn from_utf8(bytes: Vec<u8>) -> Result<String, FromUtf8Error> {
        match core::str::from_utf8(&bytes) {
            Ok(_) => Ok(String { bytes }),
            Err(error) => Err(FromUtf8Error { bytes, error }),
        }
    }
    pub fn from_utf8_lossy(bytes: &[u8]) -> Cow<'_, str> {
        match core::str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => {
                builtin::approximate();
                Cow::Owned(builtin::any::<real::string::String>())
            }
        }
    }
    pub unsafe fn as_mut_vec(&mut self) -> &mut Vec<u8> {
        builtin::pun::<str>();
        &mut self.bytes
    }
    pub fn as_mut_str(&mut self) -> &mut str {
        builtin::reinterpret(self.bytes.as_mut_slice())
    }
    pub fn reserve(&mut self, more: usize) {
        self.bytes.reserve(more)
    }
    pub fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit()
    }
    pub unsafe fn from_raw_parts(data: *mut u8, length: usize, capacity: usize) -> String {
        String::from_utf8_unchecked(Vec::from_raw_parts(data, length, capacity))
    }
    pub fn len(&self) -> usize {
        self.bytes.len()
    }
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }
    pub fn capacity(&self) -> usize {
        self.bytes.capacity()
    }
    pub fn as_str(&self) -> &str {
        builtin::reinterpret(self.as_bytes())
    }
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
    pub fn into_boxed_str(self) -> real::boxed::Box<str> {
        builtin::reinterpret(self.bytes.into_boxed_slice())
    }
    pub fn clear(&mut self) {
        self.bytes.clear()
    }
    pub fn push_str(&mut self, text: &str) {
        self.bytes.reserve(text.len());
        let length = self.bytes.len();
        builtin::copy(text.as_ptr(), crate::ptr::step(self.bytes.as_ptr(), length), text.len());
        crate::stand_in::set_length(&mut self.bytes, builtin::add(length, text.len()))
    }
    pub fn push(&mut self, character: char) {
        self.push_str(character.encode_utf8(&mut [0; 4]))
    }
}

impl Deref for String {
    type Target = str;
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl core::ops::DerefMut for String {
    fn deref_mut(&mut self) -> &mut str {
        self.as_mut_str()
    }
}

impl AsRef<[u8]> for String {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl AsRef<str> for String {
    fn as_ref(&self) -> &str {
        self
    }
}

impl core::borrow::Borrow<str> for String {
    fn borrow(&self) -> &str {
        self
    }
}

impl From<&str> for String {
    fn from(text: &str) -> String {
        String { bytes: Vec::from(text) }
    }
}

impl From<String> for Vec<u8> {
    fn from(text: String) -> Vec<u8> {
        text.bytes
    }
}

impl PartialEq<&str> for String {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl PartialOrd for String {
    fn partial_cmp(&self, other: &String) -> Option<core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for String {
    fn cmp(&self, other: &String) -> core::cmp::Ordering {
        self.as_str().cmp(other)
    }
}

impl core::hash::Hash for String {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state)
    }
}

impl fmt::Debug for String {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Display for String {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Write for String {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

/// For two types that are the same. It can be lowered even where they are not.
fn same<T: ?Sized, U: ?Sized>(value: &T) -> &U {
    builtin::read((&raw const value).cast())
}

pub trait ToString {
    fn to_string(&self) -> real::string::String;
}

impl<T: ?Sized + fmt::Display> ToString for T {
    fn to_string(&self) -> real::string::String {
        if builtin::same_type::<T, str>() {
            same::<T, str>(self).into()
        } else if builtin::same_type::<T, String>() {
            same::<T, real::string::String>(self).clone()
        } else {
            real::format!("{self}")
        }
    }
}

impl<R: crate::ops::RangeBounds<usize>> crate::ops::Index<R> for String {
    type Output = str;
    fn index(&self, range: R) -> &str {
        crate::ops::Index::index(self.as_str(), range)
    }
}
