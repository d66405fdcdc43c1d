//! A pointer into a caller's `RefCell<Vec>` is kept across a callback, which may clear it.
//@ known-miss: UNSOUND: a callback never reaches the other arguments

use std::cell::RefCell;

pub fn visit_first(list: &RefCell<Vec<u8>>, before: impl FnOnce()) -> Option<u8> {
    let first = list.borrow().first()? as *const u8;
    before();
    Some(unsafe { *first }) //~ use-after-free
}
