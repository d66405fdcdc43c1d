//! A public atomic static is trusted as an index.
//@ known-miss: UNSOUND: a caller never writes to a public static

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub static LEVEL: AtomicUsize = AtomicUsize::new(0);
static NAMES: [u8; 3] = *b"EWI";

pub fn level_letter() -> u8 {
    unsafe { *NAMES.get_unchecked(LEVEL.load(Relaxed)) } //~ out-of-bounds
}
