//! A string is cut at any byte, and `chars` then reads past its end.
//@ known-miss: UNSOUND: a `str` is not checked to be UTF-8

pub fn prefix(text: &str, len: usize) -> String {
    let bytes = &text.as_bytes()[..len.min(text.len())];
    unsafe { String::from_utf8_unchecked(bytes.to_vec()) } //~ invalid-value
}
