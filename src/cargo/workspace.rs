//! Our own part of a workspace's target directory.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::{Metadata, MetadataCommand};
use shapecheck_driver::digest;

use super::build::{cargo, output_of};
use super::context::BuildContext;
use super::toolchain::Toolchain;
use crate::cli::CargoArgs;
use crate::error::{Context, Error, Result};

pub struct Workspace {
    pub metadata: Metadata,
    /// Cargo takes two packages of one name in two workspaces for one package, and does not notice
    /// that a compiler's program has changed. So each workspace and toolchain has its own.
    pub directory: PathBuf,
    pub context: BuildContext,
    /// When this check got the directory to itself.
    pub opened: SystemTime,
    /// Keeps another run from changing the build while this one reads it.
    _lock: File,
}

pub fn metadata(arguments: &CargoArgs) -> Result<Metadata> {
    let text = output_of(cargo("metadata", arguments).args(["--no-deps", "--format-version=1"]))?;
    MetadataCommand::parse(text).map_err(Error::new)
}

impl Workspace {
    pub fn open(
        metadata: Metadata,
        toolchain: &Toolchain,
        arguments: &CargoArgs,
    ) -> Result<Workspace> {
        let target = match &arguments.target_dir {
            Some(directory) => std::path::absolute(directory).cannot("find", directory)?,
            None => metadata.target_directory.clone().into(),
        };
        let key =
            [metadata.workspace_root.as_str(), env!("CARGO_PKG_VERSION"), &toolchain.identity];
        let directory = target.join("shapecheck").join(&digest(key)[..16]);
        crate::files::create_folder(&directory)?;
        let path = directory.join("lock");
        let lock = File::create(&path).cannot("create", &path)?;
        match lock.lock() {
            Err(error) if error.kind() == std::io::ErrorKind::Unsupported => {}
            result => result.cannot("lock", &path)?,
        }
        // What is there was left by a run that was killed.
        let temporary = directory.join("temporary");
        _ = std::fs::remove_dir_all(&temporary);
        crate::files::create_folder(&temporary)?;
        _ = tempfile::env::override_temp_dir(&temporary);
        let context = BuildContext::new(toolchain, &temporary);
        Ok(Workspace { metadata, directory, context, opened: SystemTime::now(), _lock: lock })
    }

    /// Workspaces that share a target directory share this.
    pub fn folder(&self) -> &Path {
        self.directory.parent().unwrap_or(&self.directory)
    }
}
