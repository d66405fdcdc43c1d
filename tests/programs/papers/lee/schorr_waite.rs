//! Counts a tree's nodes by the Schorr-Waite walk, which must put every link and mark back. The twin
//! climbs out of a right subtree and leaves the link reversed.
//@ contracts
//@ manifest: features.stated = []
//@ again: --features stated

use std::{mem, ptr};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Idle,
    InLeft,
    InRight,
}

struct Node {
    left: *mut Node,
    right: *mut Node,
    mark: Mark,
}

#[cfg(feature = "stated")]
unsafe fn is_tree(node: *const Node) -> bool {
    node.is_null()
        || unsafe { (*node).mark == Mark::Idle && is_tree((*node).left) && is_tree((*node).right) }
}

pub struct Tree {
    root: *mut Node,
}

impl Tree {
    pub fn empty() -> Tree {
        Tree { root: ptr::null_mut() }
    }

    pub fn join(mut left: Tree, mut right: Tree) -> Tree {
        let left = mem::replace(&mut left.root, ptr::null_mut());
        let right = mem::replace(&mut right.root, ptr::null_mut());
        let node = Box::new(Node { left, right, mark: Mark::Idle }); //~ memory-leak
        Tree { root: Box::into_raw(node) }
    }

    pub fn count(&mut self) -> usize {
        #[cfg(feature = "stated")]
        shapecheck::ensures!(is_tree(self.root)); //~ broken-invariant
        let (mut node, mut up) = (self.root, ptr::null_mut::<Node>());
        let mut count = 0usize;
        unsafe {
            loop {
                while !node.is_null() {
                    count = count.wrapping_add(1);
                    (*node).mark = Mark::InLeft;
                    (up, node) = (node, mem::replace(&mut (*node).left, up));
                }
                while !up.is_null() && (*up).mark == Mark::InRight {
                    (*up).mark = Mark::Idle;
                    (node, up) = (up, «(*up).right¦mem::replace(&mut (*up).right, node)»);
                }
                if up.is_null() {
                    return count;
                }
                (*up).mark = Mark::InRight;
                let above = mem::replace(&mut (*up).left, node);
                node = mem::replace(&mut (*up).right, above);
            }
        }
    }
}

unsafe fn destroy(node: *mut Node) {
    if !node.is_null() {
        unsafe {
            let Node { left, right, .. } = *Box::from_raw(node); //~ use-after-free
            destroy(left);
            destroy(right);
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        unsafe { destroy(self.root) }
    }
}
