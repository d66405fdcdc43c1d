//! Sound: a global is replaced and the old value leaked on purpose, since readers may hold it. The
//! twin frees the new value.

use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

static CURRENT: AtomicPtr<u32> = AtomicPtr::new(std::ptr::null_mut());

pub fn publish(value: u32) -> &'static u32 {
    let fresh = Box::into_raw(Box::new(value));
    CURRENT.store(fresh, SeqCst);
    «drop(unsafe { Box::from_raw(fresh) });¦»
    unsafe { &*fresh } //~ use-after-free
}
