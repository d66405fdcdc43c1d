//! A node is put in a block of four words, whatever its payload is.

use std::alloc::{Layout, alloc, dealloc};

struct Node<T> {
    _next: usize,
    value: T,
}

pub fn round_trip<T>(value: T) -> Option<T> {
    let layout = Layout::new::<«[usize; 4]¦Node<T>»>();
    unsafe {
        let node = alloc(layout).cast::<Node<T>>();
        if node.is_null() {
            return None;
        }
        node.write(Node { _next: 0, value }); //~ out-of-bounds|misaligned
        let value = node.read().value;
        dealloc(node.cast(), layout);
        Some(value)
    }
}
