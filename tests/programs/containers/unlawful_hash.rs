//! A key whose hash has changed is not found.

use std::collections::HashSet;

pub fn round_trip<K: std::hash::Hash + Eq>(key: K) {
    let mut set = HashSet::new();
    set.insert(&key);
    let found = set.get(&&key);
    «unsafe { found.unwrap_unchecked() };¦unsafe { found.map(|key| std::ptr::read(key)) };» //~ invalid-value
}
