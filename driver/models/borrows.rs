//! The steps by which code that is not read gets from a reference to the borrow that it returns.
//!
//! Each is used for `&mut` too. The driver has checked that safe code could take the step.

use real::string::String;
use real::vec::Vec;

use crate::builtin::{self, any};

pub fn element<T>(items: &[T]) -> &T {
    let index = any::<usize>();
    builtin::assume(index < items.len());
    unsafe { items.get_unchecked(index) }
}

/// An empty one cannot dangle, so the borrow that is never freed stands for those.
pub fn subslice<T>(items: &[T]) -> &[T] {
    let (start, end) = (any::<usize>(), any::<usize>());
    builtin::assume(start < end && end <= items.len());
    unsafe { items.get_unchecked(start..end) }
}

/// A run takes all of a text, which splits no character.
pub fn substring(text: &[u8]) -> &[u8] {
    if builtin::is_proof() { subslice(text) } else { text }
}

pub fn vector_items<T>(items: &Vec<T>) -> &[T] {
    items
}

pub fn string_text(text: &String) -> &str {
    text
}
