//! A `HashSet` may hash its keys again when it grows.

use std::collections::HashSet;

#[derive(PartialEq, Eq)]
struct Key(*const u8);

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u8(unsafe { *self.0 }) //~ use-after-free
    }
}

pub fn growth_hashes_a_stale_key() {
    let (mut set, byte) = (HashSet::new(), Box::new(1));
    set.insert(Key(&*byte));
    «drop(byte);¦»
    set.reserve(100);
}
