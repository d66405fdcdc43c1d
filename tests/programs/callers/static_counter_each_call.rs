//! A global counter is used as an index, and overruns on the fifth call.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static NEXT: AtomicUsize = AtomicUsize::new(0);
static TABLE: [u8; 4] = [1, 2, 3, 4];

pub fn next_id() -> u8 {
    unsafe { *TABLE.get_unchecked(NEXT.fetch_add(1, Relaxed)«¦ % 4») } //~ out-of-bounds
}
