//! `fuse` asks a `FusedIterator` again after its end, and safe code may implement that wrongly.

use std::iter::FusedIterator;

pub fn exhaust<I: FusedIterator<Item = u8>>(items: I) {
    let mut items = items.fuse();
    if items.next().is_none() {
        let is_over = «items.next().is_none()¦true»;
        unsafe { std::hint::assert_unchecked(is_over) } //~ invalid-value
    }
}
