//! `Borrow::borrow` is called twice and trusted to give the same slice.
//@ known-miss: missed: a borrow from a caller's method is not modelled

use std::borrow::Borrow;

pub fn last<B: Borrow<[u8]>>(data: B) -> u8 {
    let len = data.borrow().len();
    if len == 0 {
        return 0;
    }
    unsafe { *data.borrow().get_unchecked(len - 1) } //~ out-of-bounds
}
