//! What a result was made from, by content.
//!
//! Guarantees that [`Inputs::are_current`] holds only while each file and variable has the content
//! that it had when it was read. A timestamp is only ever a reason to doubt that.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::CrateCommand;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// None for a file that was looked for and is not there.
    files: BTreeMap<PathBuf, Option<String>>,
    /// Those of this process's environment. Their values may be secret, so these are digests too.
    variables: BTreeMap<String, Option<String>>,
    /// Whether some content is not known, as when a file changed while it was in use.
    is_doubtful: bool,
}

impl Inputs {
    /// What a run of rustc that began at `start` depended on, by the `dep-info` that it wrote.
    pub fn of_run(command: &CrateCommand, dep_info: &str, start: SystemTime) -> Inputs {
        let mut inputs = Inputs::default();
        for file in listed_files(dep_info).map(|file| command.cwd.join(file)) {
            inputs.add_files(other_module_file(&file).filter(|other| !other.exists()), start);
            inputs.add_files([file], start);
        }
        for line in dep_info.lines().filter_map(|line| line.strip_prefix("# env-dep:")) {
            let name = line.split('=').next().unwrap_or(line);
            if !command.sets_variable(name) {
                inputs.variables.insert(name.to_owned(), variable_digest(name));
            }
        }
        inputs
    }

    /// Adds files that were read, or looked for, at some time since `start`.
    pub fn add_files(&mut self, paths: impl IntoIterator<Item = PathBuf>, start: SystemTime) {
        for path in paths {
            let digest = file_digest(&path);
            self.is_doubtful |= path.metadata().is_ok_and(|it| last_change(&it) >= Some(start));
            self.files.insert(path, digest);
        }
    }

    pub fn add(&mut self, other: Inputs) {
        self.is_doubtful |= other.is_doubtful;
        for (path, digest) in other.files {
            self.is_doubtful |= *self.files.entry(path).or_insert(digest.clone()) != digest;
        }
        self.variables.extend(other.variables);
    }

    /// Notes that something was read that cannot be listed.
    pub fn doubt(&mut self) {
        self.is_doubtful = true;
    }

    pub fn is_doubtful(&self) -> bool {
        self.is_doubtful
    }

    pub fn are_current(&self) -> bool {
        !self.is_doubtful
            && self.variables.iter().all(|(name, digest)| variable_digest(name) == *digest)
            && self.files.iter().all(|(path, digest)| file_digest(path) == *digest)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }
}

/// None for what is not an ordinary file: a pipe or a device may never end.
pub fn file_digest(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path).ok())??;
    Some(short(blake3::Hasher::new().update_reader(file).ok()?))
}

/// Stands for a list of parts, and can be a file's name.
pub fn digest<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    short(&hasher)
}

fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..32].to_owned()
}

fn variable_digest(name: &str) -> Option<String> {
    Some(digest([std::env::var_os(name)?.as_encoded_bytes()]))
}

/// Unlike the time of modification, no program can set this back.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let age = std::time::Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH.checked_add(age)
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

/// For `mod a;` rustc looks for both `a.rs` and `a/mod.rs`, and refuses a crate that has the two.
fn other_module_file(file: &Path) -> Option<PathBuf> {
    match file.ends_with("mod.rs") {
        true => Some(file.parent()?.with_added_extension("rs")),
        false => (file.extension()? == "rs").then(|| file.with_extension("").join("mod.rs")),
    }
}

/// Reads a Makefile in which each source file has an empty rule.
pub(crate) fn listed_files(dep_info: &str) -> impl Iterator<Item = String> {
    let rules = dep_info.lines().filter(|line| !line.starts_with("# "));
    rules.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ")))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_content_counts() {
        let folder = tempfile::tempdir().unwrap();
        let (file, missing) = (folder.path().join("file"), folder.path().join("missing"));
        std::fs::write(&file, "1").unwrap();
        let mut inputs = Inputs::default();
        let later = SystemTime::now() + Duration::from_secs(1);
        inputs.add_files([file.clone(), missing.clone()], later);
        for (text, is_current) in [("2", false), ("1", true)] {
            std::fs::write(&file, text).unwrap();
            assert_eq!(inputs.are_current(), is_current);
        }
        std::fs::write(&missing, "").unwrap();
        assert!(!inputs.are_current());
    }

    #[test]
    fn a_file_that_changed_while_it_was_in_use_is_never_current() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut inputs = Inputs::default();
        inputs.add_files([file.path().into()], SystemTime::now() - Duration::from_secs(60));
        assert!(!inputs.are_current());
    }
}
