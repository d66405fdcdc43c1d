//! A string is cut at any byte, and `chars` then reads past its end.

pub fn prefix(text: &str, len: usize) -> String {
    let bytes = &text.as_bytes()[..«len.min(text.len())¦len.min(0)»];
    unsafe { String::from_utf8_unchecked(bytes.to_vec()) } //~ invalid-value
}
