//! A `BTreeMap` may move its values when a key is inserted.
//@ known-miss: possible: no run shows it, since it depends on the real capacity or layout

use std::collections::BTreeMap;

pub fn btree_map_shifts() -> u8 {
    let mut map = BTreeMap::new();
    let value: *const u8 = map.entry(2).or_insert(2);
    map.insert(1, 1);
    unsafe { *value } //~ use-after-free
}
