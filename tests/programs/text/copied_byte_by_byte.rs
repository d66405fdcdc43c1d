//! Bytes that are taken from a text one by one are that text, if none is changed.

pub fn copy(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    for byte in text.bytes() {
        bytes.push(«byte | 0x40¦byte»);
    }
    unsafe { String::from_utf8_unchecked(bytes) } //~ invalid-value
}
