//! The path for zero-sized types makes a second value out of nothing, which duplicates a token.
//@ known-miss: UNSOUND: a zero-sized parameter never has a destructor that counts

use std::mem::size_of;

pub fn boxed<T>(value: T) -> Box<T> {
    if size_of::<T>() == 0 {
        unsafe { Box::from_raw(std::ptr::NonNull::<T>::dangling().as_ptr()) } //~ double-free
    } else {
        Box::new(value)
    }
}
