//! A byte slice is handed back as a slice of `bool`.
//@ known-miss: UNSOUND: the items of a returned slice are not checked for validity

pub fn as_flags(bytes: &[u8]) -> &[bool] {
    unsafe { std::slice::from_raw_parts(bytes.as_ptr() as *const bool, bytes.len()) } //~ invalid-value
}
