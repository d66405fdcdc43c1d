// Two texts in a row are a text, and so is one that is cut where a character starts.
pub struct Text {
    bytes: Vec<u8>,
}

impl Text {
    pub fn new() -> Text {
        Text { bytes: Vec::new() }
    }
    pub fn push_str(&mut self, text: &str) {
        let length = self.bytes.len();
        self.bytes.reserve(text.len());
        unsafe {
            text.as_ptr().copy_to_nonoverlapping(self.bytes.as_mut_ptr().add(length), text.len());
            self.bytes.set_len(length + text.len());
        }
    }
    pub fn truncate(&mut self, length: usize) {
        «¦assert!(self.as_str().is_char_boundary(length));»
        self.bytes.truncate(length)
    }
    pub fn as_str(&self) -> &str {
        unsafe { std::str::from_utf8_unchecked(&self.bytes) } //~ invalid-value
    }
}
