//! A string is cut at any byte, so `head("\u{1F600}", 1)` is not UTF-8, and `chars` then reads past
//! its end.
//@ known-miss: UNSOUND: a `str` is not checked to be UTF-8

pub fn head(s: &str, n: usize) -> &str {
    unsafe { s.get_unchecked(..n.min(s.len())) } //~ invalid-value
}
