//! A search of unsorted items may give any index. The twin forgets that it may be the length.

pub fn next_above(items: &[u8], key: u8) -> u8 {
    let (Ok(at) | Err(at)) = items.binary_search(&key);
    «¦if at == items.len() {
        return 0;
    }»
    unsafe { *items.get_unchecked(at) } //~ out-of-bounds
}
