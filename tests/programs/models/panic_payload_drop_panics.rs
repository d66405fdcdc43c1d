//! Dropping what a caught panic carried can itself panic, while the box has two owners.
//@ known-miss: possible: no run has a payload whose destructor panics

use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn guarded<F: FnOnce()>(slot: &mut Box<u32>, callback: F) { //~ double-free|use-after-free
    let held = unsafe { std::ptr::read(slot) };
    let _ = catch_unwind(AssertUnwindSafe(callback));
    unsafe { std::ptr::write(slot, held) };
} //~ double-free|use-after-free
