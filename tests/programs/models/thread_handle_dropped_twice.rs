//! A handle to a thread holds a count, so a copy of its bytes may not be dropped beside it.

pub fn wake() {
    let thread = std::thread::current();
    let copy = unsafe { std::ptr::read(&thread) };
    copy.unpark();
    «drop¦std::mem::forget»(copy);
} //~ double-free
