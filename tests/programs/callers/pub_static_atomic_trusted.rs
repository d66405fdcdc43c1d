//! A public atomic static is trusted as an index.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub static LEVEL: AtomicUsize = AtomicUsize::new(0);
static NAMES: [u8; 3] = *b"EWI";

pub fn level_letter() -> u8 {
    unsafe { *NAMES.get_unchecked(LEVEL.load(Relaxed)«¦.min(2)») } //~ out-of-bounds
}
