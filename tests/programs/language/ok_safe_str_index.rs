//! Sound: a `str` is indexed in safe code, which checks the index.
//@ known-miss: false-warning: an index into a `str` is not known to be checked

pub fn first(s: &str, b: &[u8; 1]) -> Option<char> {
    let i = unsafe { *b.get_unchecked(0) } as usize;
    s[i..].chars().next()
}
