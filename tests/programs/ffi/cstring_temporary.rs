//! The pointer of a temporary `CString` is used after the statement ends.

use std::ffi::CString;

extern "C" {
    fn strlen(s: *const std::ffi::c_char) -> usize;
}

pub fn width(name: &std::ffi::CStr) -> usize {
    «let ptr = CString::from(name).as_ptr();¦let owned = CString::from(name);
    let ptr = owned.as_ptr();»
    unsafe { strlen(ptr) } //~ use-after-free
}
