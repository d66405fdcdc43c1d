//! Grows a tree with parent pointers at any leaf, and frees it with no stack by climbing them. The
//! twin gives every new node the root for its parent.
//@ contracts
//@ manifest: features.stated = []
//@ again: --features stated

use std::ptr;

struct Node {
    left: *mut Node,
    right: *mut Node,
    parent: *mut Node,
}

#[cfg(feature = "stated")]
unsafe fn is_tree(node: *const Node, parent: *const Node) -> bool {
    node.is_null()
        || unsafe {
            parent == (*node).parent && is_tree((*node).left, node) && is_tree((*node).right, node)
        }
}

fn leaf(parent: *mut Node) -> *mut Node {
    let node = Node { left: ptr::null_mut(), right: ptr::null_mut(), parent };
    Box::into_raw(Box::new(node)) //~ memory-leak
}

pub struct Tree {
    root: *mut Node,
}

impl Tree {
    #[cfg(feature = "stated")]
    shapecheck::invariant!(|tree| is_tree(tree.root, ptr::null()));

    pub fn new() -> Tree {
        Tree { root: leaf(ptr::null_mut()) }
    }

    pub fn grow(&mut self, mut goes_left: impl FnMut() -> bool) { //~ broken-invariant
        let mut node = self.root;
        loop {
            let link = unsafe { if goes_left() { &mut (*node).left } else { &mut (*node).right } };
            if link.is_null() {
                *link = leaf(«self.root¦node»);
                return;
            }
            node = *link;
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        let mut node = self.root;
        while let Some(current) = unsafe { node.as_mut() } { //~ use-after-free
            node = if !current.left.is_null() {
                std::mem::replace(&mut current.left, ptr::null_mut())
            } else if !current.right.is_null() {
                std::mem::replace(&mut current.right, ptr::null_mut())
            } else {
                unsafe { Box::from_raw(node) }.parent
            };
        }
    }
}
