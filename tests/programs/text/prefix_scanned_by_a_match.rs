//! Each arm of the `match` reads the same byte, and those that go on take only ASCII. The twin takes a lead byte too.

pub fn word(text: &str) -> &str {
    let (bytes, mut length) = (text.as_bytes(), 0);
    loop {
        match bytes.get(length) {
            Some(b'a'..=b'z') | Some(b'A'..=b'Z') | Some(«0xc3¦b'_'») => length += 1,
            _ => return unsafe { std::str::from_utf8_unchecked(&bytes[..length]) }, //~ invalid-value
        }
    }
}
