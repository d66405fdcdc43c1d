//! A type of std with no model still owns its memory.

use std::collections::BinaryHeap;
use std::path::PathBuf;

pub fn take(path: PathBuf, queue: &BinaryHeap<usize>) -> (PathBuf, usize) {
    let path = «path¦std::mem::ManuallyDrop::new(path)»;
    let address: *const PathBuf = &«¦*»path;
    (unsafe { address.read() }, queue.len())
} //~ use-after-free|double-free
