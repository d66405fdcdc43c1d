//! A `str` is indexed in safe code, which checks the index.

pub fn first(s: &str, b: &[u8; 1]) -> Option<char> {
    let i = unsafe { *b.get_unchecked(«1¦0») } as usize; //~ out-of-bounds
    s[i..].chars().next()
}
