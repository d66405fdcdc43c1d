//! A Rust node is freed with the layout that it was given.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

#[repr(C)]
struct Header {
    next: *mut Header,
}

#[repr(C)]
struct Chunk {
    header: Header,
    bytes: [u8; 24],
}

pub struct Arena(*mut Header);

impl Arena {
    pub fn new() -> Arena {
        Arena(std::ptr::null_mut())
    }

    pub fn grow(&mut self) {
        unsafe {
            let header = alloc(Layout::new::<Chunk>()).cast::<Header>();
            if header.is_null() {
                handle_alloc_error(Layout::new::<Chunk>())
            }
            header.write(Header { next: self.0 });
            self.0 = header;
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        unsafe {
            while !self.0.is_null() {
                let next = (*self.0).next;
                dealloc(self.0.cast(), Layout::new::<«Header¦Chunk»>()); //~ mismatched-free
                self.0 = next;
            }
        }
    }
}
