//! An exported `unsafe fn` is checked like an exported C function, from an inferred precondition.
//@ every-marker

pub struct Node {
    next: *mut Node,
    key: u32,
}

pub unsafe fn free_all(mut node: *mut Node) {
    while !node.is_null() {
        «drop(Box::from_raw(node));
        node = (*node).next;¦node = Box::from_raw(node).next;» //~ use-after-free
    }
}

pub unsafe fn key(node: *const Node) -> u32 {
    (*node).key
}
