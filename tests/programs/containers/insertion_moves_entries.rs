//! A table moves its entries when it grows. The twin keeps a pointer to what an entry owns.

use std::collections::HashMap;

pub fn first_after_more(keys: [u32; 4]) -> u32 {
    let mut map = HashMap::new();
    let first: *const u32 = «map.entry(keys[0]).or_insert(7)¦&**map.entry(keys[0]).or_insert(Box::new(7))»;
    for key in keys {
        map.entry(key).or_default();
    }
    unsafe { *first } //~ use-after-free
}
