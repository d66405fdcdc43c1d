//! Sound: a crate-private extension trait does an unchecked read for callers that have checked.
//@ known-miss: FALSE-ERROR: the client uses what no other crate can reach

pub(crate) trait Peek {
    fn peek(&self) -> u8;
}

impl Peek for [u8] {
    fn peek(&self) -> u8 {
        unsafe { *self.get_unchecked(0) }
    }
}

pub fn first(bytes: &[u8]) -> Option<u8> {
    if bytes.is_empty() { None } else { Some(bytes.peek()) }
}
