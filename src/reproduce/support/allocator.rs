    use std::alloc::{GlobalAlloc, Layout, System};

    /// Fails when it is armed to. With `CHECKS_LAYOUTS`, it keeps each block's layout in front of
    /// the block, and compares the two when that is freed. With `ALIGNS_LEAST`, no block is more aligned
    /// than it has to be.
    struct Allocator;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    fn with_header(layout: Layout) -> (Layout, usize) {
        if ALIGNS_LEAST {
            let align = layout.align();
            return (Layout::from_size_align(align + layout.size(), 2 * align).unwrap(), align);
        }
        let header = if CHECKS_LAYOUTS { layout.align().max(16) } else { 0 };
        (Layout::from_size_align(header + layout.size(), layout.align()).unwrap(), header)
    }

    unsafe impl GlobalAlloc for Allocator {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            if happens(Fault::NoMemory, 1).is_some() {
                return std::ptr::null_mut();
            }
            let (whole, header) = with_header(layout);
            let start = System.alloc(whole);
            if start.is_null() {
                return start;
            }
            if CHECKS_LAYOUTS {
                (start.add(header) as *mut Layout).sub(1).write_unaligned(layout);
            }
            start.add(header)
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            let is_same = !CHECKS_LAYOUTS || (block as *mut Layout).sub(1).read_unaligned() == layout;
            require(is_same, "a block is freed with the wrong layout");
            let (whole, header) = with_header(layout);
            System.dealloc(block.sub(header), whole)
        }
    }
