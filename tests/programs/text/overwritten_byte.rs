// One ASCII byte may replace another, but not a part of a longer character.
pub fn blanked(text: &str, at: usize) -> String {
    let mut bytes = Vec::from(text);
    if «at < bytes.len()¦bytes[at] < 0x80» {
        bytes[at] = b' ';
    }
    unsafe { String::from_utf8_unchecked(bytes) } //~ invalid-value
}
