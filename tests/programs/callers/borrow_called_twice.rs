//! `Borrow::borrow` is called twice and trusted to give the same slice.

use std::borrow::Borrow;

pub fn last<B: Borrow<[u8]>>(data: B) -> u8 {
    let bytes = data.borrow();
    let len = bytes.len();
    if len == 0 {
        return 0;
    }
    unsafe { *«data.borrow()¦bytes».get_unchecked(len - 1) } //~ out-of-bounds
}
