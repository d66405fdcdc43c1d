//! A run does not know how far a pointer to a type with no known layout moves, so confirms nothing by it.
//@ known-miss: unproved: a cast to a type of std that has no model costs the proof

pub fn last(bytes: &[u8; 2]) -> u8 {
    let end = bytes.as_ptr().cast::<std::net::Shutdown>().wrapping_add(2).cast::<u8>();
    unsafe { *end.sub(1) }
}
