//! A caller's `eq` and `ne` are trusted to disagree. `take` limits the count whatever the caller's
//! iterator does.

pub fn count_then_index<I: Iterator<Item = u8>>(items: I) -> u8 {
    let table = [0u8; 3];
    let n = items.take(2).count();
    unsafe { *table.get_unchecked(n) }
}

pub fn first_if_equal<T: PartialEq>(a: &T, b: &T, table: &[u8]) -> u8 {
    if table.is_empty() {
        return 0;
    }
    unsafe { *table.get_unchecked(((a == b) && (a != b)) as usize«¦ % table.len()») } //~ out-of-bounds
}
