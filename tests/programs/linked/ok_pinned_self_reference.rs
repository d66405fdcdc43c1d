//! Sound: a self-referential value is only ever handed out pinned in a box.
//@ known-miss: unproved: no arbitrary `Pin` of a reference can be made

use std::{marker::PhantomPinned, pin::Pin};

pub struct Node {
    value: u32,
    me: *const u32,
    _pin: PhantomPinned,
}

impl Node {
    pub fn new(value: u32) -> Self {
        Node { value, me: std::ptr::null(), _pin: PhantomPinned }
    }

    pub fn init(self: Pin<&mut Self>) {
        let this = unsafe { self.get_unchecked_mut() };
        this.me = &this.value;
    }

    pub fn get(self: Pin<&Self>) -> Option<u32> {
        if self.me.is_null() { None } else { Some(unsafe { *self.me }) }
    }
}
