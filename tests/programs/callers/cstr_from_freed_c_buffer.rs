//! A `&'static CStr` is made from a C buffer that is freed before returning.

use std::ffi::{CStr, c_char, c_void};

extern "C" {
    fn strdup(s: *const c_char) -> *mut c_char;
    fn free(p: *mut c_void);
}

pub fn copy_name(name: &CStr) -> Option<&'static CStr> { //~ use-after-free
    unsafe {
        let copy = strdup(name.as_ptr());
        if copy.is_null() {
            return None;
        }
        let view = CStr::from_ptr(copy); //~ use-after-free
        «free(copy.cast());¦»
        Some(view)
    }
}
