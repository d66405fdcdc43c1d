// The last character of a text starts as many bytes before its end as it is long.
include!("auxiliary/inline.rs");

impl<const N: usize> Inline<N> {
    pub fn pop(&mut self) -> Option<char> {
        let last = self.as_str().chars().next_back()?;
        self.length -= «1¦last.len_utf8()»;
        Some(last)
    }
}
