//! Writes the files that users keep.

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
    let partial = real.with_added_extension(format!("{}.partial", std::process::id()));
    let written = std::fs::write(&partial, contents)
        .and_then(|()| {
            existing.map_or(Ok(()), |it| std::fs::set_permissions(&partial, it.permissions()))
        })
        .and_then(|()| std::fs::rename(&partial, &real));
    written.inspect_err(|_| _ = std::fs::remove_file(&partial)).cannot("write", path)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).cannot("write", path)?;
    // The file may be standard output, or be printed by a later step of a CI job.
    write(path, escape::json(&text) + "\n")
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).cannot("create", path)
}

/// Reads a `kind` of file whose field `format` is at most `newest`.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, kind: &str, newest: u64) -> Result<T> {
    let action = format!("read the {kind}");
    let bytes = std::fs::read(path).cannot(&action, path)?;
    let value: serde_json::Value = serde_json::from_slice(&bytes).cannot(&action, path)?;
    match value["format"].as_u64() {
        None | Some(0) => Err(format!("it is no {kind}: it has no `format`")).cannot(&action, path),
        Some(format) if format > newest => Err(Error::new(format!(
            "the {kind} `{}` has format {format}, and this release reads up to {newest}; \
             install a newer cargo-shapecheck",
            path.display()
        ))),
        Some(_) => serde_json::from_slice(&bytes).cannot(&action, path),
    }
}
