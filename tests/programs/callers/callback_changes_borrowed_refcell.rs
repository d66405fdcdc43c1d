//! A pointer into a caller's `RefCell<Vec>` is kept across a callback, which may clear it.

use std::cell::RefCell;

pub fn visit_first(list: &RefCell<Vec<u8>>, before: impl FnOnce()) -> Option<u8> {«¦
    let held = list.borrow();»
    let first = «list.borrow()¦held».first()? as *const u8;
    before();
    Some(unsafe { *first }) //~ use-after-free
}
