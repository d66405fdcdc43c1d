//! Runs know whether a path is absolute, and get past `Location::caller`. The twin frees too early.

use std::path::Path;

pub fn depth(path: &Path) -> u8 {
    let _location = std::panic::Location::caller();
    let depth = Box::into_raw(Box::new(1));
    unsafe {
        if path.is_absolute() {
            «drop(Box::from_raw(depth));¦*depth = 0;»
        }
        *Box::from_raw(depth) //~ use-after-free|double-free
    }
}
