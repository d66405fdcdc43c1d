//! A full table grows before it knows that the key is there already, which moves the entries.

use std::collections::HashMap;

pub fn overwrite() -> u32 {
    let mut table = HashMap::from([(1u32, 1u32), (2, 2), (3, 3)]);
    let old: *const u32 = &table[&1];
    «¦let value = unsafe { *old };»
    table.insert(2, 4);
    «unsafe { *old }¦value» //~ use-after-free
}
