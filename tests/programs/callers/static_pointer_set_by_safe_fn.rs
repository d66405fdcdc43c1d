//! A function with no unsafe code publishes a short-lived reference in a static, and another reads
//! it.

use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

static CURRENT: AtomicPtr<u32> = AtomicPtr::new(std::ptr::null_mut());

pub fn install(config: &«¦'static »mut u32) {
    CURRENT.store(config, SeqCst)
}

pub fn current() -> Option<u32> {
    let ptr = CURRENT.load(SeqCst);
    if ptr.is_null() { None } else { Some(unsafe { *ptr }) } //~ use-after-free|use-after-scope
}
