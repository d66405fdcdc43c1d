//! One spelling for each file of a package, the one that cargo uses.
//!
//! If the manifest is named through a symbolic link, cargo keeps the link in its paths, and a compiler
//! that asks for its current directory does not. Reports, baselines and settings go by cargo's.

use std::path::{Path, PathBuf};

use shapecheck_ir::Program;

/// `folders` are as cargo spells them.
pub fn respell(program: &mut Program, folders: impl IntoIterator<Item = PathBuf>) {
    let with_real = |folder: PathBuf| Some((folder.canonicalize().ok()?, folder));
    let folders: Vec<(PathBuf, PathBuf)> = folders.into_iter().filter_map(with_real).collect();
    let respelt = |path: &Path| {
        let holders = folders.iter().filter(|(real, _)| path.starts_with(real));
        let (real, folder) = holders.max_by_key(|(real, _)| real.components().count())?;
        Some(folder.join(path.strip_prefix(real).ok()?))
    };
    for file in program.files.values_mut() {
        let is_spelt_so = folders.iter().any(|(_, folder)| file.path.starts_with(folder));
        if let Some(path) = respelt(&file.path).filter(|_| !is_spelt_so) {
            file.path = path;
        }
    }
}
