//! Memory comes from mmap, and the offset must lie inside the page.
//@ known-miss: unproved: `sysconf` has no model

extern "C" {
    fn sysconf(name: i32) -> i64;
    fn mmap(at: *mut u8, size: usize, access: i32, flags: i32, fd: i32, offset: i64) -> *mut u8;
    fn munmap(at: *mut u8, size: usize) -> i32;
}

pub struct Page {
    start: *mut u8,
    size: usize,
}

impl Page {
    pub fn new() -> Page {
        let size = unsafe { sysconf(30) } as usize;
        let start = unsafe { mmap(std::ptr::null_mut(), 2 * size, 3, 0x22, -1, 0) };
        assert!(start as isize != -1);
        unsafe { munmap(start.add(size), size) };
        Page { start, size }
    }

    pub fn byte(&self, offset: usize) -> u8 {
        assert!(offset < self.size);
        unsafe { *self.start.add(offset) }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        unsafe { munmap(self.start, self.size) };
    }
}
