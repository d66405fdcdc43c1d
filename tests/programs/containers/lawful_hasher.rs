//! A lawful hasher loses no entry. The twin loses one itself.

pub fn round_trip<S: std::hash::BuildHasher>(hasher: S) {
    let mut map = std::collections::HashMap::with_hasher(hasher);
    map.insert(1, Box::into_raw(Box::new(0))); //~ memory-leak
    «map.remove(&1);¦»
    for (_, value) in map.drain() {
        drop(unsafe { Box::from_raw(value) })
    }
}
