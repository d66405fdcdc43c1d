    /// Each block of an allocator other than the global one follows its layout and some padding, so a
    /// free through the wrong allocator, or with the wrong layout, shows.
    fn whole(layout: std::alloc::Layout) -> (std::alloc::Layout, usize) {
        let header = layout.align().max(32);
        (std::alloc::Layout::from_size_align(header + layout.size(), header).unwrap(), header)
    }

    pub fn obtain<E>(layout: std::alloc::Layout) -> Result<std::ptr::NonNull<[u8]>, E> {
        match happens(Fault::Panic, 2) {
            Some(0) => panic(),
            Some(_) => return Err(unsafe { std::mem::zeroed() }),
            None => {}
        }
        let (whole, header) = whole(layout);
        unsafe {
            let block = std::alloc::alloc(whole).add(header);
            (block.sub(32) as *mut [usize; 4]).write([layout.size(), layout.align(), 1, 1]);
            Ok(std::ptr::NonNull::slice_from_raw_parts(std::ptr::NonNull::new_unchecked(block), layout.size()))
        }
    }

    pub unsafe fn release(block: std::ptr::NonNull<u8>, layout: std::alloc::Layout) {
        if layout.size() == 0 {
            return;
        }
        let recorded = (block.as_ptr().sub(32) as *mut [usize; 2]).read_unaligned();
        require(recorded == [layout.size(), layout.align()], "a block is freed with the wrong layout");
        let (whole, header) = whole(layout);
        std::alloc::dealloc(block.as_ptr().sub(header), whole)
    }
