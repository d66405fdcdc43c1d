//! A function that takes any path branches on a number that it has written.
//@ known-miss: unproved: a borrow from this `as_ref` is not modelled

use std::path::{Path, PathBuf};

pub fn scratch_file<P: AsRef<Path>>(folder: P) -> PathBuf {
    let folder = folder.as_ref();
    let pool = vec![7u32];
    let salt = unsafe { pool.as_ptr().read() };
    let name = if salt % 2 == 0 { "even" } else { "odd" };
    folder.join(name)
}
