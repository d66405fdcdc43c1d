//! Reverses a list in place. The twin keeps the old head, which is now the last node.
//@ contracts

use std::{mem, ptr};

struct Node<T> {
    next: *mut Node<T>,
    value: T,
}

unsafe fn is_list<T>(node: *const Node<T>) -> bool {
    node.is_null() || unsafe { is_list((*node).next) }
}

pub struct List<T> {
    head: *mut Node<T>,
}

impl<T> List<T> {
    pub fn new() -> Self {
        List { head: ptr::null_mut() }
    }

    pub fn push(&mut self, value: T) {
        self.head = Box::into_raw(Box::new(Node { next: self.head, value })); //~ memory-leak
    }

    pub fn pop(&mut self) -> Option<T> {
        if self.head.is_null() {
            return None;
        }
        let node = unsafe { Box::from_raw(self.head) };
        self.head = node.next;
        Some(node.value)
    }

    pub fn reverse(&mut self) {
        shapecheck::ensures!(is_list(self.head));
        let (mut node, mut reversed) = (self.head, ptr::null_mut());
        while !node.is_null() {
            let next = unsafe { mem::replace(&mut (*node).next, reversed) };
            (reversed, node) = (node, next);
        }
        «¦self.head = reversed;»
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
