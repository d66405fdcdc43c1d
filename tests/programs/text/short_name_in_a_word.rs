//! Up to eight ASCII bytes share a word, and its leading zeros say how many there are. The twin takes any text.

pub struct Name(u64);

impl Name {
    pub fn new(text: &str) -> Option<Name> {
        let mut bytes = [0; 8];
        let mut length = 0;
        while let Some(&byte) = text.as_bytes().get(length) {
            match byte {
                b'a'..=b'z' | «0x80..¦b'-'» if length < 8 => length += 1,
                _ => break,
            }
        }
        unsafe { std::ptr::copy_nonoverlapping(text.as_ptr(), bytes.as_mut_ptr(), length) };
        (length > 0).then(|| Name(u64::from_ne_bytes(bytes)))
    }

    pub fn as_str(&self) -> &str {
        let length = 8 - self.0.leading_zeros() as usize / 8;
        unsafe {
            let bytes = std::slice::from_raw_parts((&raw const self.0).cast(), length);
            std::str::from_utf8_unchecked(bytes) //~ invalid-value
        }
    }
}
