// The stack of `stack.rs`, as a binary keeps it beside its `main`.

use std::ptr::null_mut;

struct Node<T> {
    value: T,
    next: *mut Node<T>,
}

struct Stack<T> {
    top: *mut Node<T>,
}

impl<T> Stack<T> {
    fn new() -> Self {
        Stack { top: null_mut() }
    }

    fn push(&mut self, value: T) {
        self.top = Box::into_raw(Box::new(Node { value, next: self.top }));
    }

    fn pop(&mut self) -> Option<T> {
        if self.top.is_null() {
            return None;
        }
        let node = unsafe { Box::from_raw(self.top) }; //~ use-after-free|double-free
        self.top = node.next; //~ use-after-free|double-free
        Some(node.value)
    }
}

impl<T> Drop for Stack<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
