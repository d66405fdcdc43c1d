//! A `CStr` has one NUL, at its end.

use std::ffi::CStr;

pub fn name() -> &'static CStr {
    unsafe { CStr::from_bytes_with_nul_unchecked(b"a name that is longer than«\0¦ »thirty-two bytes\0") } //~ invalid-value
}
