//! `realloc` may give the old address again, but the old pointer may not be used even then.
//@ known-miss: possible: in a run, `realloc` always moves the block

use std::alloc::{Layout, alloc_zeroed, dealloc, realloc};

pub fn first() -> u8 {
    let [small, large] = [Layout::new::<[u8; 8]>(), Layout::new::<[u8; 16]>()];
    unsafe {
        let old = alloc_zeroed(small);
        if old.is_null() {
            return 0;
        }
        let new = realloc(old, small, large.size());
        if new.is_null() {
            dealloc(old, small);
            return 0;
        }
        let byte = if new == old { *«old¦new» } else { *new }; //~ use-after-free
        dealloc(new, large);
        byte
    }
}
