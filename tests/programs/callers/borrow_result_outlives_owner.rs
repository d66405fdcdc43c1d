//! A slice from `Borrow` is returned although its owner is dropped at the end of the call.

use std::borrow::Borrow;

pub fn bytes_of<'a, B: Borrow<[u8]>>(owner: «B¦&'a B») -> &'a [u8] {
    let bytes = owner.borrow();
    unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) } //~ use-after-free
}
