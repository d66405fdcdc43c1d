//! Finds a key in a search tree with parent pointers. The twin steps left with no test for the end
//! of the path.
//@ contracts

use std::cmp::Ordering;
use std::ptr;

struct Node<K> {
    left: *mut Node<K>,
    right: *mut Node<K>,
    parent: *mut Node<K>,
    key: K,
}

unsafe fn is_tree<K>(node: *const Node<K>, parent: *const Node<K>) -> bool {
    node.is_null()
        || unsafe {
            parent == (*node).parent && is_tree((*node).left, node) && is_tree((*node).right, node)
        }
}

pub struct Tree<K> {
    root: *mut Node<K>,
}

impl<K: Ord> Tree<K> {
    pub fn new() -> Self {
        Tree { root: ptr::null_mut() }
    }

    pub fn insert(&mut self, key: K) {
        shapecheck::ensures!(is_tree(self.root, ptr::null()));
        let (mut link, mut parent) = (&raw mut self.root, ptr::null_mut());
        unsafe {
            while !(*link).is_null() {
                parent = *link;
                link = match key.cmp(&(*parent).key) {
                    Ordering::Less => &raw mut (*parent).left,
                    Ordering::Greater => &raw mut (*parent).right,
                    Ordering::Equal => return,
                };
            }
            let node = Node { left: ptr::null_mut(), right: ptr::null_mut(), parent, key };
            *link = Box::into_raw(Box::new(node));
        }
    }

    pub fn find(&self, key: &K) -> Option<&K> {
        shapecheck::ensures!(is_tree(self.root, ptr::null()));
        let mut node = unsafe { self.root.as_ref()? };
        loop {
            node = match key.cmp(&node.key) { //~ null-deref
                Ordering::Less => unsafe { «&*node.left¦node.left.as_ref()?» }, //~ null-deref|invalid-value
                Ordering::Greater => unsafe { node.right.as_ref()? },
                Ordering::Equal => return Some(&node.key),
            };
        }
    }
}

unsafe fn destroy<K>(node: *mut Node<K>) {
    if !node.is_null() {
        unsafe {
            let node = Box::from_raw(node);
            destroy(node.left);
            destroy(node.right);
        }
    }
}

impl<K> Drop for Tree<K> {
    fn drop(&mut self) {
        unsafe { destroy(self.root) }
    }
}
