//! Sorts a list by moving its nodes into one that starts as null. The twin links each node as if it
//! were the last, and so loses those after it.
//@ contracts

use std::{mem, ptr};

struct Node<T> {
    next: *mut Node<T>,
    key: T,
}

unsafe fn is_list<T>(node: *const Node<T>) -> bool {
    node.is_null() || unsafe { is_list((*node).next) }
}

pub struct List<T> {
    head: *mut Node<T>,
}

impl<T: Ord> List<T> {
    pub fn new() -> Self {
        List { head: ptr::null_mut() }
    }

    pub fn push(&mut self, key: T) {
        self.head = Box::into_raw(Box::new(Node { next: self.head, key })); //~ memory-leak
    }

    pub fn sort(&mut self) {
        shapecheck::ensures!(is_list(self.head));
        let mut rest = mem::replace(&mut self.head, ptr::null_mut());
        while !rest.is_null() {
            unsafe {
                let node = rest;
                rest = (*node).next;
                let mut link = &raw mut self.head;
                while !(*link).is_null() && (**link).key <= (*node).key {
                    link = &raw mut (**link).next;
                }
                (*node).next = «ptr::null_mut()¦*link»;
                *link = node;
            }
        }
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while !self.head.is_null() {
            self.head = unsafe { Box::from_raw(self.head) }.next;
        }
    }
}
