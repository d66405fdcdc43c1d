//! Functions that share a static are called in any order.

static mut CACHE: *mut u8 = std::ptr::null_mut();

pub fn fill() {
    unsafe {
        if CACHE.is_null() {
            CACHE = Box::into_raw(Box::new(1))
        }
    }
}

pub fn clear() {
    unsafe {
        if !CACHE.is_null() {
            drop(Box::from_raw(CACHE)); //~ double-free|use-after-free
            «¦CACHE = std::ptr::null_mut();»
        }
    }
}
