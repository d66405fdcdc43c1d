//! Sound: `&'a self` on `Node<'a>` pins the value, since it can no longer be moved.
//@ known-miss: unproved: no call is modelled after a borrow that lasts for good

use std::cell::Cell;

pub struct Node<'a> {
    value: u32,
    me: Cell<Option<&'a u32>>,
}

impl<'a> Node<'a> {
    pub fn new(value: u32) -> Self {
        Node { value, me: Cell::new(None) }
    }

    pub fn link(&'a self) {
        self.me.set(Some(&self.value))
    }

    pub fn get(&self) -> Option<u32> {
        self.me.get().map(|r| unsafe { std::ptr::read(r) })
    }
}
