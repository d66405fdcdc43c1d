//! The capacity of a vector is `usize::MAX` if its elements have no size.

pub fn slots<T>(items: &Vec<«T¦(T, u8)»>) -> usize {
    unsafe { items.capacity().unchecked_add(1) } //~ invalid-value
}
