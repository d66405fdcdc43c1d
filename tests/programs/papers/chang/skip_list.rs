//! Chooses afresh which nodes of a two-level skip list are on its express lane. The checkers call
//! each other. The twin leaves a demoted node its express link.
//@ contracts

use std::ptr;

struct Node {
    next: *mut Node,
    /// The next express node; null in the last one and in local nodes.
    skip: *mut Node,
    key: u32,
}

unsafe fn is_express(node: *const Node) -> bool {
    node.is_null() || unsafe { is_local((*node).next, (*node).skip) }
}

unsafe fn is_local(node: *const Node, stop: *const Node) -> bool {
    if node == stop {
        return unsafe { is_express(node) };
    }
    !node.is_null() && unsafe { (*node).skip.is_null() && is_local((*node).next, stop) }
}

pub struct SkipList {
    head: *mut Node,
}

impl SkipList {
    pub fn new() -> Self {
        SkipList { head: ptr::null_mut() }
    }

    pub fn push_front(&mut self, key: u32) {
        self.head = Box::into_raw(Box::new(Node { next: self.head, skip: self.head, key }));
    }

    /// Puts the first node, and the multiples of `stride`, on the express lane.
    pub fn rebalance(&mut self, stride: u32) {
        shapecheck::ensures!(is_express(self.head)); //~ broken-invariant
        if self.head.is_null() {
            return;
        }
        unsafe {
            let mut express = self.head;
            let mut node = (*express).next;
            while !node.is_null() {
                if (*node).key.checked_rem(stride) == Some(0) {
                    (*express).skip = node;
                    express = node;
                }«¦ else {
                    (*node).skip = ptr::null_mut();
                }»
                node = (*node).next;
            }
            (*express).skip = ptr::null_mut();
        }
    }
}

impl Drop for SkipList {
    fn drop(&mut self) {
        while !self.head.is_null() {
            self.head = unsafe { Box::from_raw(self.head) }.next;
        }
    }
}
