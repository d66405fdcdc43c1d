//! Dropping what a caught panic carried can itself panic, while the box has two owners.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn guarded<F: FnOnce()>(slot: &mut Box<u32>, callback: F) { //~ double-free|use-after-free
    let held = unsafe { std::ptr::read(slot) };
    let «_¦_outcome» = catch_unwind(AssertUnwindSafe(callback));
    unsafe { std::ptr::write(slot, held) };
} //~ double-free|use-after-free
