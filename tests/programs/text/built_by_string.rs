// The bytes of a `String` are a text, whatever was pushed.
pub fn joined(first: &str, separator: char, second: &str) -> String {
    let mut text = String::from(first);
    text.push(separator);
    text.push_str("é");
    text.push_str(second);
    let mut bytes = text.into_bytes();
    «bytes.pop();¦bytes.push(b'\n');»
    unsafe { String::from_utf8_unchecked(bytes) } //~ invalid-value
}
