//! A doubly linked sequence that can be joined and cut.
//@ known-miss: possible: it needs a list of over 32 nodes, which no run builds

use std::{mem, ptr};

const SHORT: usize = 32;

struct Node<T> {
    item: T,
    prev: *mut Node<T>,
    next: *mut Node<T>,
}

pub struct Seq<T> {
    head: *mut Node<T>,
    tail: *mut Node<T>,
    len: usize,
}

impl<T> Seq<T> {
    pub fn new() -> Self {
        Seq { head: ptr::null_mut(), tail: ptr::null_mut(), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, item: T) {
        let node = Box::new(Node { item, prev: ptr::null_mut(), next: ptr::null_mut() });
        let node = Box::into_raw(node);
        self.append(&mut Seq { head: node, tail: node, len: 1 });
    }

    /// Moves every item of `other` to the end of `self`.
    pub fn append(&mut self, other: &mut Self) {
        if self.head.is_null() {
            mem::swap(self, other);
        } else if !other.head.is_null() {
            let first = mem::replace(&mut other.head, ptr::null_mut());
            unsafe {
                (*self.tail).next = first;
                (*first).prev = self.tail;
            }
            self.tail = mem::replace(&mut other.tail, ptr::null_mut());
            self.len += mem::take(&mut other.len);
        }
    }

    unsafe fn node_at(&self, index: usize) -> *mut Node<T> {
        if self.len <= SHORT || index < self.len / 2 {
            (0..index).fold(self.head, |n, _| (*n).next) //~ null-deref
        } else {
            (index..self.len).fold(self.tail, |n, _| (*n).prev) //~ null-deref
        }
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len).then(|| unsafe { &(*self.node_at(index)).item }) //~ null-deref
    }

    /// Keeps `[0, at)` and returns the rest.
    pub fn split_off(&mut self, at: usize) -> Self {
        assert!(at <= self.len, "split index out of range");
        if at == 0 {
            return mem::replace(self, Self::new());
        }
        if at == self.len {
            return Self::new();
        }
        unsafe {
            let head = self.node_at(at);
            let last = (*head).prev; //~ null-deref
            (*head).prev = ptr::null_mut();
            (*last).next = ptr::null_mut(); //~ null-deref
            let rest = Seq { head, tail: self.tail, len: self.len - at };
            self.tail = last;
            self.len = at;
            rest
        }
    }
}

impl<T> Drop for Seq<T> {
    fn drop(&mut self) {
        while !self.head.is_null() {
            let node = unsafe { Box::from_raw(self.head) };
            self.head = node.next;
        }
    }
}

#[cfg(test)]
mod witness {
    use super::*;

    #[test]
    fn run() {
        let mut a = Seq::new();
        for i in 0..40 {
            a.push(i);
        }
        let _rest = a.split_off(30);
        a.split_off(29);
    }
}
