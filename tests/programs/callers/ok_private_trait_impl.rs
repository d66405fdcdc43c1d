//! Sound: a crate-private extension trait does an unchecked read for callers that have checked.

pub(crate) trait Peek {
    fn peek(&self) -> u8;
}

impl Peek for [u8] {
    fn peek(&self) -> u8 {
        unsafe { *self.get_unchecked(0) } //~ out-of-bounds
    }
}

pub fn first(bytes: &[u8]) -> Option<u8> {
    if bytes.«len() > 9¦is_empty()» { None } else { Some(bytes.peek()) }
}
