//! Reads and writes the files that users keep.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Context, Error, Result};
use crate::output::escape;

/// A reader sees the old contents or the new, even if this is interrupted.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let existing = path.metadata().ok();
    // A pipe or a device, such as `/dev/stdout`, cannot be replaced.
    if existing.as_ref().is_some_and(|it| !it.is_file()) || path.starts_with("/dev") {
        return std::fs::write(path, contents).cannot("write", path);
    }
    // A link stays a link.
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let replace = || -> io::Result<()> {
        // The temporary file gets a name that is free, and the usual permissions of a new file.
        let folder = real.parent().unwrap_or(&real);
        let mut partial = tempfile::Builder::new()
            .suffix(".partial")
            .make_in(folder, |it| File::create_new(it))?;
        partial.as_file_mut().write_all(contents.as_ref())?;
        if let Some(existing) = existing {
            partial.as_file().set_permissions(existing.permissions())?;
        }
        partial.persist(&real)?;
        Ok(())
    };
    replace().cannot("write", path)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).cannot("write", path)?;
    // The file may be standard output, or be printed by a later step of a CI job.
    write(path, escape::json(&text) + "\n")
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).cannot("create", path)
}

/// Whether something has the name. Unlike for `Path::exists`, a link to nothing counts.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Reads UTF-8, or what a byte order mark announces, as Windows' editors and shells write.
pub fn read_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&std::fs::read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(io::Error::other(format!("it is not valid {}; save it as UTF-8", encoding.name())))
        }
    }
}

/// Reads a `kind` of file whose field `format` is at most `newest`.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, kind: &str, newest: u64) -> Result<T> {
    let action = format!("read the {kind}");
    let text = read_text(path).cannot(&action, path)?;
    let value: serde_json::Value = serde_json::from_str(&text).cannot(&action, path)?;
    match value["format"].as_u64() {
        None | Some(0) => {
            Err(format!("it is no {kind}: it has no `format` that is a whole number from 1"))
                .cannot(&action, path)
        }
        Some(format) if format > newest => Err(Error::new(format!(
            "the {kind} `{}` has format {format}, and this release reads up to {newest}; \
             install a newer cargo-shapecheck",
            path.display()
        ))),
        Some(_) => serde_json::from_str(&text).cannot(&action, path),
    }
}
