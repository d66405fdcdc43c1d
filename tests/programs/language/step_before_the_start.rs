//! A walk backwards may end at the first item, but not before it.

pub fn sum(items: &[u8; 4]) -> u8 {
    let (mut at, mut total) = (unsafe { items.as_ptr().add(«3¦4») }, 0_u8);
    for _ in 0..4 {
        «total ^= unsafe { *at };¦»
        at = unsafe { at.sub(1) }; //~ out-of-bounds
        «¦total ^= unsafe { *at };»
    }
    total
}
