//! One spelling for each file of a package, the one that cargo uses.
//!
//! If the manifest is named through a symbolic link, cargo keeps the link in its paths, and a compiler
//! that asks for its current directory does not. Reports, baselines and settings go by cargo's.

use std::path::PathBuf;

pub struct Spelling {
    /// Each folder without links, and as cargo spells it.
    folders: Vec<(PathBuf, PathBuf)>,
}

impl Spelling {
    pub fn new(folders: impl IntoIterator<Item = PathBuf>) -> Spelling {
        let with_real = |folder: PathBuf| Some((folder.canonicalize().ok()?, folder));
        Spelling { folders: folders.into_iter().filter_map(with_real).collect() }
    }

    pub fn apply(&self, path: &mut PathBuf) {
        let holders = self.folders.iter().filter(|(real, _)| path.starts_with(real));
        if self.folders.iter().all(|(_, folder)| !path.starts_with(folder))
            && let Some((real, folder)) = holders.max_by_key(|(real, _)| real.components().count())
            && let Ok(rest) = path.strip_prefix(real)
        {
            *path = folder.join(rest);
        }
    }
}
