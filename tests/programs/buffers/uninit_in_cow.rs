//! Uninitialised bytes are handed out as an owned `Cow`.

use std::borrow::Cow;

pub fn padded(input: &[u8]) -> Cow<'_, [u8]> { //~ uninit-read
    if input.len() >= 4 {
        return Cow::Borrowed(input);
    }
    let mut bytes = Vec::with_capacity(4);
    «¦unsafe { std::ptr::write_bytes(bytes.as_mut_ptr(), 0, 4) };»
    unsafe { bytes.set_len(4) }; //~ uninit-read
    Cow::Owned(bytes)
}
