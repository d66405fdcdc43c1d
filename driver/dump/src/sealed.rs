//! Text that one run keeps for another, under a checksum of itself and of its key.
//!
//! Guarantees that text which is damaged, or was kept under another key, is never given back.

use std::io::{self, Write as _};
use std::path::Path;

use crate::digest;

pub fn seal(key: &str, text: &str) -> String {
    format!("{} {text}", digest([key, text]))
}

pub fn unseal<'a>(key: &str, sealed: &'a str) -> Option<&'a str> {
    let (checksum, text) = sealed.split_once(' ')?;
    (checksum == digest([key, text])).then_some(text)
}

pub fn read(path: &Path, key: &str) -> Option<String> {
    unseal(key, &std::fs::read_to_string(path).ok()?).map(str::to_owned)
}

pub fn write(path: &Path, key: &str, text: &str) -> io::Result<()> {
    write_atomically(path, seal(key, text).as_bytes())
}

/// A reader sees the whole file or none, even if the writer is interrupted.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
