//! `Iterator::position` is trusted to stop at a match that its closure saw; an impl may override
//! it.

pub fn slot<I: Iterator<Item = u8>>(mut items: I) -> u8 {
    let table = [0u8; 2];
    let mut seen = 0usize;
    match items.position(|_| {
        seen += 1;
        true
    }) {
        Some(i) «¦if i < 2 »=> unsafe { *table.get_unchecked(i) }, //~ out-of-bounds
        _ => 0,
    }
}
