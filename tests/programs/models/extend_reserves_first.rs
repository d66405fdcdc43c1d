//! `extend` makes room for the whole range before the closure first reads through the old pointer.

pub fn pad() -> usize {
    let mut items: Vec<u64> = Vec::with_capacity(«4¦5»);
    items.push(7);
    let first = items.as_ptr();
    let mut seed = None;
    items.extend((0..4).map(|_| *seed.get_or_insert_with(|| unsafe { *first }))); //~ use-after-free
    items.len()
}
