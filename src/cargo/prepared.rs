//! The first half of a check of Cargo packages: all that comes before their code is read.

use cargo_metadata::BuildScript;

use super::build::{Crate, Workspace};
use super::{Toolchain, selection};
use crate::cli::{CargoArgs, Options};
use crate::error::Result;
use crate::output::Terminal;
use crate::settings::Settings;

/// A finished `cargo check`.
pub struct Prepared {
    pub(super) toolchain: Toolchain,
    pub(super) workspace: Workspace,
    /// The selected crates, and those that they link.
    pub(super) crates: Vec<Crate>,
    pub(super) scripts: Vec<BuildScript>,
    pub settings: Settings,
}

impl Prepared {
    pub fn new(arguments: &CargoArgs, options: &Options, terminal: &Terminal) -> Result<Prepared> {
        terminal.status("Building", "");
        let toolchain = Toolchain::find()?;
        let workspace = Workspace::open(arguments)?;
        let built = workspace.check(arguments, options, &toolchain.host, terminal)?;
        let crates = selection::select(&workspace, arguments, built.crates)?;
        let settings = Settings::of_packages(&workspace.metadata, |package| {
            crates.iter().any(|it| it.invocation.selected && it.artifact.package_id == package.id)
        })?;
        Ok(Prepared { toolchain, workspace, crates, scripts: built.scripts, settings })
    }
}
