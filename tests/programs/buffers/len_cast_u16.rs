//! A capacity is kept in a `u16`, so a large one is freed with the wrong layout.

pub struct Small {
    ptr: *mut u8,
    cap: «u16¦usize»,
}

impl Small {
    pub fn new(cap: usize) -> Self {
        let mut v = std::mem::ManuallyDrop::new(Vec::<u8>::with_capacity(cap));
        Small { ptr: v.as_mut_ptr(), cap: v.capacity()« as u16¦» }
    }
}

impl Drop for Small {
    fn drop(&mut self) {
        unsafe { drop(Vec::from_raw_parts(self.ptr, 0, self.cap as usize)) } //~ mismatched-free
    }
}
