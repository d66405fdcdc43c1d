//! What a collection holds, as the structure that proofs handle best: a singly linked list.
//!
//! Each item has a block of its own, so moving it to another is what makes pointers to it stale.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::null_mut;

use crate::builtin::{self, align_of, size_of, sub};
use crate::guess::guesses;
use crate::observe::Observe;

#[repr(C)]
pub struct Node<T> {
    pub next: *mut Node<T>,
    pub item: T,
}

/// The cell that points to a node, or that ends the list.
pub type Link<T> = *mut *mut Node<T>;

pub struct List<T> {
    pub head: *mut Node<T>,
    owns: PhantomData<T>,
}

impl<T> List<T> {
    pub const fn new() -> Self {
        List { head: null_mut(), owns: PhantomData }
    }
    pub fn first(&mut self) -> Link<T> {
        &raw mut self.head
    }
    /// Any link for a proof, and the first for a concrete run.
    pub fn anywhere(&self) -> Link<T> {
        let node = builtin::list_pick(self.head);
        if node.is_null() { &raw const self.head as Link<T> } else { node as Link<T> }
    }
    pub fn len(&self) -> usize {
        builtin::list_length(self.head)
    }
    pub unsafe fn insert(&mut self, link: Link<T>, item: T) -> *mut T {
        let node = builtin::allocate(size_of::<Node<T>>(), align_of::<Node<T>>()) as *mut Node<T>;
        (*node).next = *link;
        builtin::write(&raw mut (*node).item, item);
        *link = node;
        &raw mut (*node).item
    }
    pub unsafe fn remove(&mut self, link: Link<T>) -> T {
        let node = *link;
        *link = (*node).next;
        let item = builtin::read_bytes(&raw const (*node).item);
        builtin::free(node as *mut u8, size_of::<Node<T>>(), align_of::<Node<T>>());
        item
    }
    pub unsafe fn remove_node(&mut self, node: *mut Node<T>) -> T {
        // A node that was freed, or is in another list, is a fault that the assumption would hide.
        let _next = (*node).next;
        let is_held = builtin::list_holds(self.head, node) == 1;
        builtin::require_in_bounds(is_held, "the entry is no longer in its table");
        let mut link = self.anywhere();
        while !builtin::is_proof() && *link != node {
            link = after(link);
        }
        builtin::assume(*link == node);
        self.remove(link)
    }
    pub fn pop(&mut self) -> Option<T> {
        let link = self.first();
        if self.head.is_null() { None } else { Some(unsafe { self.remove(link) }) }
    }
    pub fn pop_last(&mut self) -> Option<T> {
        if self.head.is_null() {
            return None;
        }
        let mut link = self.first();
        unsafe {
            while !(**link).next.is_null() {
                link = after(link);
            }
            Some(self.remove(link))
        }
    }
    pub fn capacity(&self) -> usize {
        let capacity = builtin::unknown();
        builtin::assume(capacity >= self.len());
        capacity
    }
    /// For a proof, moves any number of items, from the first on, to new blocks.
    pub fn may_move(&mut self) {
        self.may_move_all_but(null_mut())
    }
    pub fn may_move_all_but(&mut self, fixed: *mut Node<T>) {
        let mut link = self.first();
        unsafe {
            while guesses() && !(*link).is_null() {
                if *link != fixed {
                    let item = self.remove(link);
                    self.insert(link, item);
                }
                link = after(link);
            }
        }
    }
    pub fn take(&mut self) -> Self {
        core::mem::replace(self, List::new())
    }
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let mut link = self.first();
        unsafe {
            while !(*link).is_null() {
                let node = *link;
                if keep(&mut (*node).item) {
                    link = &raw mut (*node).next;
                } else {
                    self.remove(link);
                }
            }
        }
    }
    pub fn cursor(&self) -> Cursor<T> {
        Cursor { next: self.head, end: null_mut(), left: self.len() }
    }
}

pub unsafe fn after<T>(link: Link<T>) -> Link<T> {
    &raw mut (**link).next
}

/// If dropping an item panics, the rest are leaked, as a hash table's are.
impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while !self.head.is_null() {
            let link = self.first();
            unsafe { self.remove(link) };
        }
    }
}

impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        let mut copy = List::new();
        let (mut from, mut to) = (self.head, copy.first());
        while !from.is_null() {
            unsafe {
                copy.insert(to, (*from).item.clone());
                (from, to) = ((*from).next, after(to));
            }
        }
        copy
    }
}

/// A list that goes on to drop the rest when dropping an item panics.
pub struct Thorough<T>(pub List<T>);

impl<T> Drop for Thorough<T> {
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}

impl<T> Deref for Thorough<T> {
    type Target = List<T>;
    fn deref(&self) -> &List<T> {
        &self.0
    }
}

impl<T> DerefMut for Thorough<T> {
    fn deref_mut(&mut self) -> &mut List<T> {
        &mut self.0
    }
}

/// The items that an iterator has yet to lend.
pub struct Cursor<T> {
    next: *mut Node<T>,
    end: *mut Node<T>,
    pub left: usize,
}

impl<T> Cursor<T> {
    pub fn step<'a>(&mut self) -> Option<&'a mut T> {
        let node = self.next;
        if node == self.end {
            return None;
        }
        self.left = sub(self.left, 1);
        unsafe {
            self.next = (*node).next;
            Some(&mut (*node).item)
        }
    }
    pub fn step_back<'a>(&mut self) -> Option<&'a mut T> {
        let mut node = self.next;
        if node == self.end {
            return None;
        }
        self.left = sub(self.left, 1);
        unsafe {
            while (*node).next != self.end {
                node = (*node).next;
            }
            self.end = node;
            Some(&mut (*node).item)
        }
    }
    pub fn copy(&self) -> Self {
        Cursor { next: self.next, end: self.end, left: self.left }
    }
}

impl<T> Observe for Cursor<T> {
    fn observe(&self) {
        let mut rest = self.copy();
        while let Some(item) = rest.step() {
            builtin::observe::<T>(item)
        }
    }
}

impl<T> Observe for List<T> {
    fn observe(&self) {
        builtin::observe(&self.cursor())
    }
}
