//! A function with no unsafe code empties the global table that another trusts to be non-empty.
//@ known-miss: possible: any guard may poison its lock, so a run that locks again confirms nothing

use std::sync::Mutex;

static LIMIT: Mutex<usize> = Mutex::new(0);
static TABLE: [u8; 4] = [1, 2, 3, 4];

pub fn set_limit(limit: usize) {
    *LIMIT.lock().unwrap() = limit«¦.min(3)»
}

pub fn at_limit() -> u8 {
    let limit = *LIMIT.lock().unwrap();
    unsafe { *TABLE.get_unchecked(limit) } //~ out-of-bounds
}
