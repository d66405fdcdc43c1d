//! Sound: pinned nodes that the caller owns link to each other, and unlink when dropped.
//@ known-miss: unproved: no arbitrary `Pin` of a reference can be made

use std::{cell::Cell, marker::PhantomPinned, pin::Pin, ptr};

/// A node of a ring; it takes itself out when it is dropped.
pub struct Link {
    prev: Cell<*const Link>,
    next: Cell<*const Link>,
    pub id: u32,
    _pin: PhantomPinned,
}

impl Link {
    pub fn new(id: u32) -> Self {
        Link { prev: Cell::new(ptr::null()), next: Cell::new(ptr::null()), id, _pin: PhantomPinned }
    }

    pub fn unlink(&self) {
        let (p, n) = (self.prev.replace(ptr::null()), self.next.replace(ptr::null()));
        if !p.is_null() {
            unsafe { (*p).next.set(n) }
        }
        if !n.is_null() {
            unsafe { (*n).prev.set(p) }
        }
    }

    pub fn attach(self: Pin<&Self>, other: Pin<&Link>) {
        if ptr::eq(&*self, &*other) {
            return;
        }
        other.unlink();
        let n = self.next.replace(&*other);
        other.prev.set(&*self);
        other.next.set(n);
        if !n.is_null() {
            unsafe { (*n).prev.set(&*other) }
        }
    }

    pub fn next_id(&self) -> Option<u32> {
        unsafe { self.next.get().as_ref().map(|l| l.id) }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.unlink()
    }
}
