//! An allocator parameter is known by its shape. The twin gives its block to the global allocator.

use std::alloc::Layout;
use std::ptr::NonNull;

pub struct Full;

pub unsafe trait Heap {
    fn take(&self, layout: Layout) -> Result<NonNull<[u8]>, Full>;
    unsafe fn give(&self, block: NonNull<u8>, layout: Layout);
}

pub fn round_trip(heap: impl Heap) {
    let layout = Layout::new::<u64>();
    if let Ok(block) = heap.take(layout) {
        unsafe { «std::alloc::dealloc(block.as_ptr().cast(), layout)¦heap.give(block.cast(), layout)» } //~ mismatched-free
    }
}
