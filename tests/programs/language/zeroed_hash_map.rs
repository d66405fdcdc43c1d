//! A zeroed block is taken for an empty `HashMap`, whose real table pointer is never null.

use std::alloc::{Layout, alloc_zeroed};
use std::collections::HashMap;

pub fn fresh() -> usize {
    let block = unsafe { alloc_zeroed(Layout::new::<HashMap<u32, u32>>()) };
    if block.is_null() {
        return 0;
    }
    «¦unsafe { (block as *mut HashMap<u32, u32>).write(HashMap::new()) };»
    let mut map = unsafe { Box::from_raw(block as *mut HashMap<u32, u32>) };
    map.insert(1, 2); //~ null-deref|invalid-value
    map.len()
}
