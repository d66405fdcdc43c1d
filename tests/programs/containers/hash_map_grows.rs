//! A `HashMap` may move its values when it grows.
//@ known-miss: possible: no run shows it, since it depends on the real capacity or layout

use std::collections::HashMap;

pub fn hash_map_grows() -> u8 {
    let mut map = HashMap::from([(1, 1)]);
    let value: *const u8 = &map[&1];
    map.insert(2, 2);
    unsafe { *value } //~ use-after-free
}
