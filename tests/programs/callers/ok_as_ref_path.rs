//! A function that takes any path branches on a number that it has written.

use std::path::{Path, PathBuf};

pub fn scratch_file<P: AsRef<Path>>(folder: P) -> PathBuf {
    let folder = folder.as_ref();
    let pool = «Vec::<u32>::with_capacity(1)¦vec![7u32]»;
    let salt = unsafe { pool.as_ptr().read() }; //~ uninit-read
    let name = if salt % 2 == 0 { "even" } else { "odd" };
    folder.join(name)
}
