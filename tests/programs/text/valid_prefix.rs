// What precedes the first bad byte is a text.
pub fn prefix(bytes: &[u8]) -> &str {
    let length = match std::str::from_utf8(bytes) {
        Ok(text) => text.len(),
        Err(error) => error.valid_up_to()« + 1¦»,
    };
    unsafe { std::str::from_utf8_unchecked(&bytes[..length]) } //~ invalid-value
}
