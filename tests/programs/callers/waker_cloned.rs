//! A waker that is given away may be cloned, and each clone frees the same block.
//@ known-miss: missed: what a caller does with a `Waker` is not modelled

use std::task::{RawWaker, RawWakerVTable, Waker};

static VTABLE: RawWakerVTable = RawWakerVTable::new(share, release, |_| {}, release);

unsafe fn share(data: *const ()) -> RawWaker {
    RawWaker::new(data, &VTABLE)
}

unsafe fn release(data: *const ()) {
    drop(Box::from_raw(data as *mut u8)) //~ double-free|use-after-free
}

pub fn waker() -> Waker {
    unsafe { Waker::new(Box::into_raw(Box::new(0u8)).cast(), &VTABLE) }
}
