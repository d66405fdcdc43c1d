//! Sound: a `#[non_exhaustive]` token, which other crates cannot build, proves that `init` has run.
//@ known-miss: false-warning: the invariant of the statics does not depend on which values exist

use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

static TABLE: AtomicPtr<u32> = AtomicPtr::new(std::ptr::null_mut());
static VALUE: u32 = 7;

#[non_exhaustive]
pub struct Ready;

pub fn init() -> Ready {
    TABLE.store(&VALUE as *const u32 as *mut u32, SeqCst);
    Ready
}

pub fn lookup(_: &Ready) -> u32 {
    unsafe { *TABLE.load(SeqCst) }
}
