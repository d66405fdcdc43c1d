//! The pointer is changed only by offsets, so it keeps its provenance. The twin's block is not aligned, so a bit is lost.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

pub struct Byte(*mut u8);

const LAYOUT: Layout = Layout::new::<[u16; 2]>();

fn encode(pointer: *mut u8) -> *mut u8 {
    let code = (pointer as usize | 1).rotate_right(1);
    pointer.wrapping_add(code.wrapping_sub(pointer as usize))
}

fn decode(code: *mut u8) -> *mut u8 {
    let address = (code as usize) << 1;
    code.wrapping_add(address.wrapping_sub(code as usize))
}

impl Byte {
    pub fn new(value: u8) -> Byte {
        let block = unsafe { alloc(LAYOUT) };
        if block.is_null() {
            handle_alloc_error(LAYOUT)
        }
        let place = block.wrapping_add(«1¦0»);
        unsafe { place.write(value) };
        Byte(encode(place))
    }

    pub fn get(&self) -> u8 {
        unsafe { *decode(self.0) } //~ uninit-read
    }
}

impl Drop for Byte {
    fn drop(&mut self) {
        unsafe { dealloc(decode(self.0), LAYOUT) }
    }
}
