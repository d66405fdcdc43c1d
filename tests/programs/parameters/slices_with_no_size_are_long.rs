//! Memory bounds the length of a slice only if its elements have a size.
//@ known-miss: possible: no run has a slice of 2⁶³ elements

pub fn total<T>(left: &[«T¦(T, u8)»], right: &[«T¦(T, u8)»]) -> usize {
    unsafe { left.len().unchecked_add(right.len()) } //~ invalid-value
}
