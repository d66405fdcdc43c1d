//! An entry is removed after the map was cleared behind its back.

use std::collections::hash_map::{Entry, HashMap};

pub fn run() {
    let mut map = HashMap::new();
    map.insert(1u8, Box::new(1u8));
    let raw = &raw mut map;
    if let Entry::Occupied(entry) = unsafe { (*raw).entry(1) } {
        «unsafe { (*raw).clear() };¦»
        drop(entry.remove()); //~ use-after-free
    }
}
