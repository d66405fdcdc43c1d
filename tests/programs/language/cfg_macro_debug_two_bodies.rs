//! Debug builds index with a check and release builds without.

pub fn at(items: &[u32], i: usize) -> u32 {
    if cfg!(debug_assertions) { items[i] } else { unsafe { *items.get_unchecked(«i¦i % items.len()») } } //~ out-of-bounds
}
