//! A byte slice is handed back as a slice of `bool`.

pub fn as_flags(bytes: &[u8]) -> &[«bool¦i8»] {
    unsafe { std::slice::from_raw_parts(bytes.as_ptr() as *const «bool¦i8», bytes.len()) } //~ invalid-value
}
