//! A generic list of non-null pointers. The twin has no back links.

use std::ptr::{NonNull, null};

type Link<T> = Option<NonNull<Node<T>>>;

struct Node<T: Ord> {
    next: Link<T>,
    prev: Link<T>,
    value: T,
}

pub struct List<T: Ord> {
    head: Link<T>,
}

// CHECKERS

impl<T: Ord> List<T> {
    shapecheck::invariant!(|it| it.head.is_none_or(|head| is_node(head.as_ptr(), null())));

    pub fn new() -> Self {
        List { head: None }
    }

    pub fn push(&mut self, value: T) { //~ broken-invariant
        let node = Box::new(Node { next: self.head, prev: None, value });
        let node = NonNull::new(Box::into_raw(node));
        «¦if let Some(head) = self.head {
            unsafe { (*head.as_ptr()).prev = node }
        }»
        self.head = node;
    }

    pub fn pop(&mut self) -> Option<T> {
        let node = unsafe { Box::from_raw(self.head?.as_ptr()) };
        self.head = node.next;
        if let Some(head) = self.head {
            unsafe { (*head.as_ptr()).prev = None }
        }
        Some(node.value)
    }
}

impl<T: Ord> Drop for List<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
