// The name of a file need not be UTF-8.
//@ known-miss: missed: the names that runs make are all UTF-8
use std::ffi::OsStr;

pub fn name(name: &OsStr) -> Option<&str> {
    let bytes = unsafe { &*(name as *const OsStr as *const [u8]) };
    «¦std::str::from_utf8(bytes).ok()?;»
    Some(unsafe { std::str::from_utf8_unchecked(bytes) }) //~ invalid-value
}
