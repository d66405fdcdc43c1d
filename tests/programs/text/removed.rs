// The rest of a text moves over a character, and leaves bytes behind that are no text.
include!("auxiliary/inline.rs");

impl<const N: usize> Inline<N> {
    pub fn remove(&mut self, at: usize) -> Option<char> {
        let removed = self.as_str()[at..].chars().next()?;
        let (start, width) = (self.start(), «1¦removed.len_utf8()»);
        unsafe { start.add(at + width).copy_to(start.add(at), self.length - at - width) };
        self.length -= width;
        Some(removed)
    }
}
