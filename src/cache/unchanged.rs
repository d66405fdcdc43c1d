//! The results of a whole check, for when none of its inputs has changed. That spares reading and
//! lowering the code.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Cache;
use crate::check::Subject;
use crate::results::Results;

/// What tells that a file has changed, without reading it. Empty for one that does not exist.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Unlike `modified`, no program can set this back.
    changed: Option<SystemTime>,
}

impl Stamp {
    pub fn of(path: &Path) -> Stamp {
        let Ok(metadata) = path.metadata() else { return Stamp::default() };
        let modified = metadata.modified().ok();
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            let age =
                std::time::Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32);
            SystemTime::UNIX_EPOCH.checked_add(age)
        };
        #[cfg(not(unix))]
        let changed = modified;
        Stamp { size: metadata.len(), modified, changed }
    }
}

pub struct Unchanged<'a> {
    cache: &'a Cache,
    /// What is checked and how. It names the entry, so each edit replaces the last one's.
    request: String,
    /// The files that cargo keeps up to date, and the tool itself.
    stamps: Vec<Stamp>,
    start: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Entry<S, R> {
    stamps: S,
    /// The sources that were read. Cargo does not watch all of them, such as C headers.
    sources: Vec<(PathBuf, Stamp)>,
    results: R,
}

impl Unchanged<'_> {
    /// To be called before any source is read.
    pub fn new(cache: &Cache, request: String, mut stamps: Vec<Stamp>) -> Option<Unchanged<'_>> {
        stamps.push(Stamp::of(&std::env::current_exe().ok()?));
        Some(Unchanged { cache, request, stamps, start: SystemTime::now() })
    }

    pub fn results(&self) -> Option<Results> {
        let entry: Entry<Vec<Stamp>, Results> = self.cache.get(&self.request)?;
        let is_same = entry.sources.iter().all(|(path, stamp)| Stamp::of(path) == *stamp);
        (is_same && entry.stamps == self.stamps).then_some(entry.results)
    }

    pub fn keep(&self, subject: &Subject, results: &Results) {
        let paths = subject.program.files.values().map(|file| &file.path).chain(&subject.c_files);
        let paths: std::collections::BTreeSet<_> =
            paths.filter(|path| path.is_absolute()).collect();
        let sources: Vec<_> =
            paths.into_iter().map(|path| (path.clone(), Stamp::of(path))).collect();
        // A file that changed during the check may have been read before or after that.
        if sources.iter().all(|(_, stamp)| stamp.changed < Some(self.start)) {
            self.cache.put(&self.request, &Entry { stamps: &self.stamps, sources, results });
        }
    }
}
