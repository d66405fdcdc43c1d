//! A string is cut at any byte, so `head("\u{1F600}", 1)` is not UTF-8, and `chars` then reads past
//! its end.

pub fn head(s: &str, n: usize) -> &str {
    «¦if n > 0 { return s }»
    unsafe { s.get_unchecked(..n.min(s.len())) } //~ invalid-value
}
