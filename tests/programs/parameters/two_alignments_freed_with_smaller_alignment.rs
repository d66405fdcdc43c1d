//! A block is allocated with the alignment of one type parameter and freed with that of another.

use std::alloc::{Layout, alloc, handle_alloc_error};
use std::mem::{align_of, size_of};

pub fn roomy<T, Like>() -> Vec<T> { //~ mismatched-free
    if size_of::<T>() == 0 {
        return Vec::new();
    }
    let align = align_of::<T>()«.max(align_of::<Like>())¦»;
    let layout = Layout::from_size_align(4 * size_of::<T>(), align).unwrap();
    let block = unsafe { alloc(layout) };
    if block.is_null() {
        handle_alloc_error(layout);
    }
    unsafe { Vec::from_raw_parts(block.cast(), 0, 4) } //~ mismatched-free
}
