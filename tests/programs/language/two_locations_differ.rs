//! Two calls of `Location::caller` may give two addresses. The twin counts on one.
//@ known-miss: possible: a run has one `Location`

use std::panic::Location;

pub fn first() -> u8 {
    let (pair, here, there) = ([1, 2], Location::caller(), Location::caller());
    let index = if std::ptr::eq(here, there) { 0 } else { «2¦1» };
    unsafe { *pair.get_unchecked(index) } //~ out-of-bounds
}
