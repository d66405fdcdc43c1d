//! Finds the tests by listing folders.

use std::path::{Path, PathBuf};

/// A folder with this name holds what the programs beside it use, and no tests.
pub const AUXILIARY: &str = "auxiliary";
const SNAPSHOT_EXTENSION: &str = "snap";

/// A program, or a file that belongs to none and so fails as a test.
pub struct Entry {
    /// The path from the folder of all programs.
    pub name: String,
    pub path: PathBuf,
}

impl Entry {
    pub fn snapshot_path(&self) -> PathBuf {
        self.path.with_added_extension(SNAPSHOT_EXTENSION)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    C,
    Rust,
    Crate,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Kind> {
        match path.is_file() {
            true if has_extension(path, "c") => Some(Kind::C),
            true if has_extension(path, "rs") => Some(Kind::Rust),
            _ => path.join("Cargo.toml").is_file().then_some(Kind::Crate),
        }
    }
}

pub fn entries(root: &Path) -> Vec<Entry> {
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        Entry { name, path }
    };
    tests_in(root).into_iter().map(entry).collect()
}

fn tests_in(folder: &Path) -> Vec<PathBuf> {
    let tests = |path: PathBuf| match path.is_dir() && Kind::of(&path).is_none() {
        true => tests_in(&path),
        false => vec![path],
    };
    children(folder).into_iter().filter(|path| !serves_a_program(path)).flat_map(tests).collect()
}

fn serves_a_program(path: &Path) -> bool {
    let is_snapshot = has_extension(path, SNAPSHOT_EXTENSION);
    path.ends_with(AUXILIARY)
        || has_extension(path, "h")
        || path.ends_with("README.md")
        || is_snapshot && Kind::of(&path.with_extension("")).is_some()
}

/// In order, and without the hidden files that editors leave.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}
