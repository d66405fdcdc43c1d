//! Removes an element from a doubly linked list, whose checker is a loop. The twin leaves the
//! successor's back link pointing at the freed node.
//@ contracts

use std::ptr::NonNull;

type Link<T> = Option<NonNull<Node<T>>>;

struct Node<T> {
    next: Link<T>,
    prev: Link<T>,
    value: T,
}

unsafe fn is_dll<T>(mut link: Link<T>) -> bool {
    let mut prev = None;
    while let Some(node) = link {
        let node = unsafe { node.as_ref() };
        if node.prev != prev {
            return false;
        }
        (prev, link) = (link, node.next);
    }
    true
}

pub struct List<T> {
    head: Link<T>,
}

impl<T> List<T> {
    pub fn new() -> Self {
        List { head: None }
    }

    pub fn push(&mut self, value: T) {
        let node = Box::new(Node { next: self.head, prev: None, value });
        let link = NonNull::new(Box::into_raw(node));
        if let Some(mut head) = self.head {
            unsafe { head.as_mut().prev = link };
        }
        self.head = link;
    }

    pub fn remove(&mut self, value: &T) -> Option<T>
    where
        T: PartialEq,
    {
        shapecheck::ensures!(is_dll(self.head)); //~ broken-invariant
        let mut node = self.head?;
        unsafe {
            while node.as_ref().value != *value {
                node = node.as_ref().next?;
            }
            let node = Box::from_raw(node.as_ptr());
            match node.prev {
                Some(mut prev) => prev.as_mut().next = node.next,
                None => self.head = node.next,
            }
            «¦if let Some(mut next) = node.next {
                next.as_mut().prev = node.prev;
            }»
            Some(node.value)
        }
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while let Some(node) = self.head {
            self.head = unsafe { Box::from_raw(node.as_ptr()) }.next;
        }
    }
}
