//! A cache whose map owns nothing, and whose destructor frees the nodes in the map's order.

use crate::harness::{Project, twins};

const CACHE: &str = "use std::{collections::HashMap, hash::Hash, ptr::null_mut};
    struct Node { prev: *mut Node, next: *mut Node }
    pub struct Cache<K> { map: HashMap<K, *mut Node>, ring: *mut Node }
    fn node() -> *mut Node { Box::into_raw(Box::new(Node { prev: null_mut(), next: null_mut() })) }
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
        pub fn add(&mut self, key: K) { ADD }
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
    }";

#[test]
fn a_list_may_be_torn_down_in_the_order_of_its_index() {
    let add = "let node = unsafe { self.link() };
        if let Some(old) = self.map.insert(key, node) {
            unsafe { unlink(old); drop(Box::from_raw(old)) }
        }";
    for source in twins(&CACHE.replace("ADD", add)) {
        Project::library(&source).assert_as_marked();
    }
}

#[test]
fn an_insertion_does_not_find_the_key_that_was_just_missed() {
    let add = "«let known = self.map.is_empty() && self.map.contains_key(&key);¦let known = self.map.contains_key(&key);»
        if !known {
            let node = unsafe { self.link() };
            self.map.insert(key, node);
        }";
    let cache = CACHE.replace("«¦unsafe { unlink(node) };»", "unsafe { unlink(node) };");
    let cache = cache
        .replace("//~ use-after-free", "")
        .replace("null_mut() })) }", "null_mut() })) } //~ memory-leak");
    for source in twins(&cache.replace("ADD", add)) {
        Project::library(&source).assert_as_marked();
    }
}

/// The keys that hash alike may differ, so a miss says nothing of the second one.
#[test]
fn a_miss_says_nothing_of_another_key_with_the_same_hash() {
    let source = "use std::{collections::HashMap, hash::{Hash, Hasher}};
        #[derive(PartialEq, Eq)]
        struct Key(u8, bool);
        impl Hash for Key { fn hash<H: Hasher>(&self, state: &mut H) { self.0.hash(state) } }
        pub struct Boxes(HashMap<Key, *mut u8>);
        impl Boxes {
            pub fn new() -> Self { Boxes(HashMap::new()) }
            pub fn add(&mut self, key: u8) {
                if !self.0.contains_key(&Key(key, false)) {
                    self.0.insert(Key(key, true), Box::into_raw(Box::new(0))); //~ memory-leak
                }
            }
        }
        impl Drop for Boxes {
            fn drop(&mut self) {
                self.0.drain().for_each(|(_, raw)| drop(unsafe { Box::from_raw(raw) }));
            }
        }";
    let report = Project::library(source).report(&[]);
    assert_ne!(report.function("Boxes::add").verdict, "proved", "{report}");
    assert_eq!(report.confirmed().count(), 1, "{report}");
}
