//! The first half of a check of Cargo packages: all that comes before their code is read.

use std::collections::BTreeMap;
use std::path::Path;

use cargo_metadata::BuildScript;

use super::build::{Crate, Workspace};
use super::{Toolchain, selection, wrapper};
use crate::cache::Stamp;
use crate::cli::{CargoArgs, Options};
use crate::error::Result;
use crate::output::Terminal;
use crate::project::Member;
use crate::published;
use crate::settings::Settings;

/// These decide which C compiler runs, and which headers it finds.
const C_VARIABLES: [&str; 4] = ["PATH", "CPATH", "C_INCLUDE_PATH", "SDKROOT"];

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
        let copy =
            arguments.published.as_ref().map(|it| published::copy(it, arguments)).transpose()?;
        let arguments = copy.as_ref().unwrap_or(arguments);
        let (toolchain, workspace) = rayon::join(Toolchain::find, || Workspace::open(arguments));
        let (toolchain, workspace) = (toolchain?, workspace?);
        let built = workspace.check(arguments, options, &toolchain, terminal)?;
        let crates = selection::select(&workspace, arguments, built.crates)?;
        let mut settings = Settings::of_packages(&workspace.metadata, |package| {
            crates.iter().any(|it| it.invocation.selected && it.artifact.package_id == package.id)
        })?;
        if copy.is_some() {
            settings.put_under_review();
        }
        Ok(Prepared { toolchain, workspace, crates, scripts: built.scripts, settings })
    }

    /// Our own part of the target directory.
    pub fn folder(&self) -> &Path {
        self.workspace.scratch.parent().unwrap_or(&self.workspace.scratch)
    }

    pub fn members(&self) -> Vec<Member> {
        let selected = self.crates.iter().filter(|it| it.invocation.selected);
        let members = selected.map(|Crate { artifact, invocation }| {
            let member = Member {
                name: wrapper::variable(invocation, "CARGO_PKG_NAME").map(str::to_owned),
                folder: artifact.manifest_path.parent().map(Into::into).unwrap_or_default(),
                features: artifact.features.clone(),
                is_under_review: self.settings.is_under_review(),
            };
            (&artifact.package_id, member)
        });
        members.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// How the crates are built and set up, and the state of what cargo made of them. Cargo writes
    /// a crate's metadata anew whenever its sources, its build script or its compiler change.
    pub fn fingerprint(&self) -> (String, Vec<Stamp>) {
        let invocations: Vec<_> = self.crates.iter().map(|it| &it.invocation).collect();
        let variables = C_VARIABLES.map(std::env::var_os);
        let made = self.crates.iter().flat_map(|it| &it.artifact.filenames);
        (
            format!("{:?}", (invocations, variables, &self.settings, &self.toolchain.release)),
            made.map(|path| Stamp::of(path.as_ref())).collect(),
        )
    }
}
