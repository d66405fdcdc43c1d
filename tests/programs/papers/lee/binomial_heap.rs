//! Builds a binomial heap: a list of trees whose nodes know their first child, next sibling and
//! parent. It is freed with no stack. The twin links two trees without setting the parent.
//@ contracts
//@ manifest: features.stated = []
//@ again: --features stated

use std::{mem, ptr};

struct Node {
    child: *mut Node,
    sibling: *mut Node,
    parent: *mut Node,
    key: i32,
    degree: u32,
}

#[cfg(feature = "stated")]
unsafe fn is_forest(node: *const Node, parent: *const Node) -> bool {
    node.is_null()
        || unsafe {
            parent == (*node).parent
                && is_forest((*node).child, node)
                && is_forest((*node).sibling, parent)
        }
}

pub struct Heap {
    roots: *mut Node,
}

impl Heap {
    pub fn new() -> Heap {
        Heap { roots: ptr::null_mut() }
    }

    pub fn insert(&mut self, key: i32) {
        #[cfg(feature = "stated")]
        shapecheck::ensures!(is_forest(self.roots, ptr::null())); //~ broken-invariant
        let null = ptr::null_mut();
        let node = Node { child: null, sibling: null, parent: null, key, degree: 0 };
        let mut tree = Box::into_raw(Box::new(node)); //~ memory-leak
        unsafe {
            while !self.roots.is_null() && (*self.roots).degree == (*tree).degree {
                let mut loser = self.roots;
                self.roots = (*loser).sibling;
                if (*loser).key < (*tree).key {
                    mem::swap(&mut loser, &mut tree);
                }
                «¦(*loser).parent = tree;»
                (*loser).sibling = mem::replace(&mut (*tree).child, loser);
                (*tree).degree += 1;
            }
            (*tree).sibling = mem::replace(&mut self.roots, tree);
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let mut node = self.roots;
        while !node.is_null() {
            let child = unsafe { mem::replace(&mut (*node).child, ptr::null_mut()) };
            node = if child.is_null() {
                let Node { sibling, parent, .. } = *unsafe { Box::from_raw(node) };
                if sibling.is_null() { parent } else { sibling }
            } else {
                child
            };
        }
    }
}
