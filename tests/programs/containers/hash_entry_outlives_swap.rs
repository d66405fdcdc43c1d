//! An entry is removed after its table was moved to another map.

use std::collections::hash_map::{Entry, HashMap};

pub fn run() {
    let mut map = HashMap::new();
    map.insert(1u8, Box::new(1u8));
    let raw = &raw mut map;
    if let Entry::Occupied(entry) = unsafe { (*raw).entry(1) } {
        let _moved: HashMap<u8, Box<u8>> = «std::mem::take(unsafe { &mut *raw })¦HashMap::new()»;
        drop(entry.remove()); //~ out-of-bounds
    }
}
