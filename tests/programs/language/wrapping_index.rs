//! `Wrapping` computes what its integer does. The twin masks the index with one bit too many.

use std::num::Wrapping;

pub fn bucket(table: &[u8; 8], key: usize) -> u8 {
    let mut hash = Wrapping(key) * Wrapping(31);
    hash += Wrapping(7);
    unsafe { *table.get_unchecked((hash & Wrapping(«15¦7»)).0) } //~ out-of-bounds
}
