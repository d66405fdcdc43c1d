//! `realloc` is given any size but zero, though it must not exceed `isize::MAX`.

use std::alloc::{Layout, alloc, dealloc, realloc};

pub fn grow(size: usize) {
    «¦let size = size.min(isize::MAX as usize);»
    let layout = Layout::new::<u8>();
    unsafe {
        let block = alloc(layout);
        if block.is_null() {
            return;
        }
        let moved = realloc(block, layout, size.max(1)); //~ invalid-value
        if moved.is_null() {
            return dealloc(block, layout);
        }
        match Layout::from_size_align(size.max(1), 1) {
            Ok(layout) => dealloc(moved, layout),
            Err(_) => std::process::abort(),
        }
    }
}
