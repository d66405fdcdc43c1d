//! A C string is dropped before the system library reads it.
//@ known-miss: missed: `fnmatch` has no model

use std::ffi::{CString, c_char, c_int};

extern "C" {
    fn fnmatch(pattern: *const c_char, name: *const c_char, flags: c_int) -> c_int;
}

pub fn matches(pattern: Option<&str>, name: &str) -> bool {
    let name = CString::new(name).unwrap();
    let pattern = pattern.map(|text| CString::new(text).unwrap());
    let pattern = pattern.map_or(c"*".as_ptr(), |text| text.as_ptr());
    unsafe { fnmatch(pattern, name.as_ptr(), 0) == 0 } //~ use-after-free
}
