//! The links of a node lie in a union, so reading one as a `NonNull` needs it not to be null, even if
//! it is never followed.

use std::ptr::NonNull;

#[derive(Clone, Copy)]
struct Ring {
    next: NonNull<Node>,
    prev: NonNull<Node>,
}

union Links {
    ring: Ring,
    words: [Option<NonNull<Node>>; 2],
}

struct Node {
    links: Links,
}

pub struct Queue {
    guard: NonNull<Node>,
    len: usize,
}

fn node() -> NonNull<Node> {
    NonNull::from(Box::leak(Box::new(Node { links: Links { words: [None; 2] } })))
}

impl Queue {
    pub fn new() -> Queue {
        let mut guard = node();
        unsafe { guard.as_mut().links.ring = Ring { next: guard, prev: guard } };
        Queue { guard, len: 0 }
    }

    pub fn push(&mut self) {
        let new = node().as_ptr();
        unsafe {
            let guard = self.guard.as_ptr();
            let last = (*guard).links.ring.prev;
            (*new).links.ring = Ring { next: self.guard, prev: last };
            (*last.as_ptr()).links.ring.next = NonNull::new_unchecked(new);
            (*guard).links.ring.prev = NonNull::new_unchecked(new);
            «(*new).links.words[1] = None;¦»
        }
        self.len += 1;
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        unsafe {
            let mut at = Box::from_raw(self.guard.as_ptr()).links.ring.next;
            for _ in 0..self.len {
                let ring = Box::from_raw(at.as_ptr()).links.ring; //~ invalid-value
                at = ring.next;
            }
        }
    }
}
