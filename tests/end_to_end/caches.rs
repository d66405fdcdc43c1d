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

/// Imprecise: a proof does not know that a key which was just missed is still absent. So `insert`
/// seems able to replace a node, which the destructor would then not free.
#[test]
fn a_lookup_does_not_yet_tell_what_an_insertion_finds() {
    let add = "if !self.map.contains_key(&key) {
            let node = unsafe { self.link() };
            self.map.insert(key, node);
        }";
    let [_, mended] = twins(&CACHE.replace("ADD", add));
    let report = Project::library(&mended).report(&[]);
    assert_eq!(report.confirmed().count(), 0, "{report}");
    report.assert_unproved("<Cache<K> as Drop>::drop", "memory-leak");
    assert_eq!(report.function("Cache::<K>::remove").verdict, "proved");
}
