//! A `&str`, which has no terminator, is passed to C's `strlen`.

extern "C" {
    fn strlen(s: *const std::ffi::c_char) -> usize;
}

pub fn width(text: &«str¦std::ffi::CStr») -> usize {
    unsafe { strlen(text.as_ptr().cast()) } //~ out-of-bounds|null-deref|uninit-read
}
