//! An associated type may have no size, as a parameter may.

pub fn slots<I: Iterator>(items: I) -> usize {
    let all: Vec<I::Item> = items.collect();
    unsafe { all.capacity()«¦.min(8)».unchecked_add(1) } //~ invalid-value
}
