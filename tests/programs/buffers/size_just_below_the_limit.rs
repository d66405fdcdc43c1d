// `realloc` needs a size that still fits an `isize` once it is rounded up to the alignment.
use std::alloc::{alloc, dealloc, handle_alloc_error, realloc, Layout};

pub fn regrow(extra: usize) {
    let old = Layout::from_size_align(40, 8).unwrap();
    let size = extra.checked_add(40).filter(|&it| it <= isize::MAX as usize«¦ - 7»).unwrap();
    unsafe {
        let block = alloc(old);
        if block.is_null() {
            handle_alloc_error(old)
        }
        let block = realloc(block, old, size); //~ invalid-value
        if block.is_null() {
            handle_alloc_error(old)
        }
        dealloc(block, Layout::from_size_align_unchecked(size, 8))
    }
}
