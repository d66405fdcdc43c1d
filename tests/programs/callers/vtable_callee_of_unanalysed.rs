//! A function that is reached through a hand-made vtable is given an unchecked index by one caller.
//@ known-miss: missed: what `BinaryHeap::len` returns is a guess, which no run may use as an index

unsafe fn byte_at(data: *const (), i: usize) -> u8 {
    *(data as *const u8).add(i) //~ out-of-bounds
}

pub struct Obj {
    data: Box<[u8; 4]>,
    at: unsafe fn(*const (), usize) -> u8,
}

impl Obj {
    pub fn new() -> Self {
        Obj { data: Box::new([0; 4]), at: byte_at }
    }

    pub fn first(&self) -> u8 {
        unsafe { (self.at)(self.data.as_ptr().cast(), 0) }
    }

    pub fn after(&self, wait: std::collections::BinaryHeap<usize>) -> u8 {
        unsafe { (self.at)(self.data.as_ptr().cast(), wait.len()«¦ % 4») }
    }
}
