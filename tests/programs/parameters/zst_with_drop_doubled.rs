//! The path for zero-sized types makes a second value out of nothing, which duplicates a token.

use std::mem::size_of;

pub fn boxed<T>(value: T) -> Box<T> {
    if size_of::<T>() == 0 {
        «¦std::mem::forget(value);»
        unsafe { Box::from_raw(std::ptr::NonNull::<T>::dangling().as_ptr()) } //~ double-free
    } else {
        Box::new(value)
    }
}
