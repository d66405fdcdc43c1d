//! A block is allocated and freed with the alignment of the same type parameter. The twin frees it
//! with another capacity.

use std::alloc::{Layout, alloc, handle_alloc_error};
use std::mem::{align_of, size_of};

pub fn roomy<T, Like>() -> Vec<T> { //~ mismatched-free
    if size_of::<T>() == 0 {
        return Vec::new();
    }
    let align = align_of::<T>();
    let layout = Layout::from_size_align(4 * size_of::<T>(), align).unwrap();
    let block = unsafe { alloc(layout) };
    if block.is_null() {
        handle_alloc_error(layout);
    }
    unsafe { Vec::from_raw_parts(block.cast(), 0, «3¦4») } //~ mismatched-free
}
