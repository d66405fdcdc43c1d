//! Sound: in a `&str`, a lead byte is always followed by a continuation byte.
//@ known-miss: false-warning: a `str` is not known to be UTF-8

pub fn second_byte(text: &str) -> Option<u8> {
    let bytes = text.as_bytes();
    let lead = *bytes.first()?;
    if lead < 0x80 {
        return None;
    }
    Some(unsafe { *bytes.get_unchecked(1) })
}
