//! A null pointer goes through a `LinkedList`, and is read.
//@ known-miss: missed: `LinkedList` has no model

pub fn list() -> u8 {
    let mut list = std::collections::LinkedList::new();
    list.push_back(std::ptr::null::<u8>());
    unsafe { *list.pop_back().unwrap() } //~ null-deref
}
