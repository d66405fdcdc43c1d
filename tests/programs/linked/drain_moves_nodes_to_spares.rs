//! A ring keeps its used nodes on a list of spares, and its draining iterator moves them there with
//! their old links in place. The twin's iterator leaves the ring pointing to them.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

struct Node<T> {
    item: MaybeUninit<T>,
    next: *mut Node<T>,
    prev: *mut Node<T>,
}

fn new_node<T>() -> *mut Node<T> {
    Box::into_raw(Box::new(Node { item: MaybeUninit::uninit(), next: null_mut(), prev: null_mut() }))
}

pub struct Queue<T> {
    guard: *mut Node<T>,
    spares: *mut Node<T>,
    length: usize,
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        let guard = new_node();
        unsafe { ((*guard).next, (*guard).prev) = (guard, guard) };
        Queue { guard, spares: null_mut(), length: 0 }
    }

    pub fn push(&mut self, item: T) {
        unsafe {
            let node = if self.spares.is_null() { new_node() } else { self.spares };
            self.spares = (*node).next;
            (*node).item.write(item);
            ((*node).next, (*node).prev) = (self.guard, (*self.guard).prev);
            (*(*node).prev).next = node; //~ use-after-free
            (*self.guard).prev = node;
        }
        self.length += 1;
    }

    pub fn last(&self) -> Option<&T> {
        unsafe {
            let node = (*self.guard).prev;
            (node != self.guard).then(|| (*node).item.assume_init_ref()) //~ use-after-free
        }
    }

    pub fn drain(&mut self) -> Drain<'_, T> {
        unsafe {
            let (front, back) = ((*self.guard).next, (*self.guard).prev);
            (*self.guard).next = self.guard;
            «¦(*self.guard).prev = self.guard;»
            let left = std::mem::take(&mut self.length);
            Drain { spares: &mut self.spares, front, back, left, owns: PhantomData }
        }
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        self.drain();
        unsafe {
            while !self.spares.is_null() {
                self.spares = Box::from_raw(self.spares).next;
            }
            drop(Box::from_raw(self.guard));
        }
    }
}

pub struct Drain<'a, T> {
    spares: &'a mut *mut Node<T>,
    front: *mut Node<T>,
    back: *mut Node<T>,
    left: usize,
    owns: PhantomData<T>,
}

impl<T> Drain<'_, T> {
    unsafe fn retire(&mut self, node: *mut Node<T>) -> T {
        self.left -= 1;
        (*node).next = std::mem::replace(self.spares, node);
        (*node).item.assume_init_read()
    }

    pub fn take_front(&mut self) -> Option<T> {
        (self.left > 0).then(|| unsafe {
            let node = self.front;
            self.front = (*node).next;
            self.retire(node)
        })
    }

    pub fn take_back(&mut self) -> Option<T> {
        (self.left > 0).then(|| unsafe {
            let node = self.back;
            self.back = (*node).prev;
            self.retire(node)
        })
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        while self.take_back().is_some() {}
    }
}
