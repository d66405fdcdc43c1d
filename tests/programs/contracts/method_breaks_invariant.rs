//! The method that breaks an invariant answers for it, and the invariant is not itself listed.
//@ contracts

use std::ptr::null_mut;

pub struct Node<T> {
    next: *mut Node<T>,
    prev: *mut Node<T>,
    value: T,
}

pub struct Stack<T> {
    top: *mut Node<T>,
}

unsafe fn is_dll<T>(node: *const Node<T>, prev: *const Node<T>) -> bool {
    node.is_null() || prev == (*node).prev && is_dll((*node).next, node)
}

impl<T> Stack<T> {
    shapecheck::invariant!(|stack| is_dll(stack.top, null_mut()));

    pub fn new() -> Self {
        Stack { top: null_mut() }
    }

    pub fn push(&mut self, value: T) {
        let node = Box::into_raw(Box::new(Node { next: self.top, prev: null_mut(), value }));
        if !self.top.is_null() {
            unsafe { (*self.top).prev = node }
        }
        self.top = node;
    }

    pub fn pop(&mut self) -> Option<T> { //~ broken-invariant
        if self.top.is_null() {
            return None;
        }
        let node = unsafe { Box::from_raw(self.top) };
        self.top = node.next;
        «¦if !self.top.is_null() {
            unsafe { (*self.top).prev = null_mut() }
        }»
        Some(node.value)
    }
}

impl<T> Drop for Stack<T> {
    fn drop(&mut self) {
        while !self.top.is_null() {
            self.top = unsafe { Box::from_raw(self.top) }.next;
        }
    }
}
