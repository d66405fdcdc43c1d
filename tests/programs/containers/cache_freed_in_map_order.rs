//! A cache's map owns nothing, and its destructor frees the nodes of a list in the map's order. The
//! twin frees a node that stays in the list.

use std::{collections::HashMap, hash::Hash, ptr::null_mut};

struct Node {
    prev: *mut Node,
    next: *mut Node,
}

pub struct Cache<K> {
    map: HashMap<K, *mut Node>,
    ring: *mut Node,
}

fn node() -> *mut Node {
    Box::into_raw(Box::new(Node { prev: null_mut(), next: null_mut() }))
}

unsafe fn unlink(node: *mut Node) {
    (*(*node).prev).next = (*node).next; //~ use-after-free
    (*(*node).next).prev = (*node).prev; //~ use-after-free
}

impl<K: Hash + Eq> Cache<K> {
    pub fn new() -> Self {
        let ring = node();
        unsafe { *ring = Node { prev: ring, next: ring } };
        Cache { map: HashMap::new(), ring }
    }

    unsafe fn link(&mut self) -> *mut Node {
        let node = node();
        *node = Node { prev: self.ring, next: (*self.ring).next };
        (*(*node).next).prev = node; //~ use-after-free
        (*self.ring).next = node;
        node
    }

    pub fn add(&mut self, key: K) {
        let node = unsafe { self.link() };
        if let Some(old) = self.map.insert(key, node) {
            unsafe {
                unlink(old);
                drop(Box::from_raw(old))
            }
        }
    }

    pub fn remove(&mut self, key: &K) {
        let Some(node) = self.map.remove(key) else { return };
        «¦unsafe { unlink(node) };»
        drop(unsafe { Box::from_raw(node) });
    }
}

impl<K> Drop for Cache<K> {
    fn drop(&mut self) {
        self.map.drain().for_each(|(_, node)| drop(unsafe { Box::from_raw(node) }));
        drop(unsafe { Box::from_raw(self.ring) });
    }
}
