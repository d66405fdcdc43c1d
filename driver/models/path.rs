//! `Path`, as the bytes that it is. Its other methods go by their signatures.

use crate::builtin;

#[repr(transparent)]
pub struct Path {
    bytes: [u8],
}

#[cfg(unix)]
impl Path {
    pub fn is_absolute(&self) -> bool {
        let bytes: &[u8] = builtin::reinterpret(self);
        !bytes.is_empty() && bytes[0] == b'/'
    }
    pub fn is_relative(&self) -> bool {
        !self.is_absolute()
    }
}
