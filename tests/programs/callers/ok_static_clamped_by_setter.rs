//! Sound: a trusted index is clamped by a setter with no unsafe code. The twin's limit is one too
//! high.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LEVEL: AtomicUsize = AtomicUsize::new(0);
static NAMES: [u8; 3] = *b"EWI";

pub fn set_level(level: usize) {
    LEVEL.store(level.min(«3¦2»), Relaxed)
}

pub fn level_letter() -> u8 {
    unsafe { *NAMES.get_unchecked(LEVEL.load(Relaxed)) } //~ out-of-bounds
}
