//! A compare-and-exchange writes, even when it fails.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static «¦mut »COUNT: u32 = 0;

pub fn is_one() -> bool {
    let count = unsafe { &*(&raw const COUNT).cast::<AtomicU32>() };
    count.compare_exchange(1, 1, Relaxed, Relaxed).is_ok() //~ out-of-bounds
}
