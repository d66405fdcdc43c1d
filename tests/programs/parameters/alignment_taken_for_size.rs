//! A block has as many bytes as the type's alignment, which is enough for every primitive.

use std::alloc::{Layout, alloc, dealloc};

pub fn round_trip<T: Copy>(value: T) -> Option<T> {
    let layout = Layout::from_size_align(«align_of¦size_of»::<T>(), align_of::<T>()).ok()?;
    if layout.size() == 0 {
        return None;
    }
    unsafe {
        let block = alloc(layout).cast::<T>();
        if block.is_null() {
            return None;
        }
        block.write(value); //~ out-of-bounds
        let value = block.read();
        dealloc(block.cast(), layout);
        Some(value)
    }
}
