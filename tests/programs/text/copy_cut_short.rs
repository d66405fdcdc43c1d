//! A copy of the bytes of a text must have them all.

pub fn copy(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    for byte in text.bytes() {
        bytes.push(byte);
    }
    «bytes.pop();¦»
    unsafe { String::from_utf8_unchecked(bytes) } //~ invalid-value
}
