//! The first half of a check of Cargo packages: all that comes before their code is read.

use std::collections::BTreeMap;
use std::path::Path;

use shapecheck_driver::{Inputs, digest};

use super::build::Built;
use super::freshness::Freshness;
use super::native::Native;
use super::selection::{self, Crate};
use super::workspace::{self, Workspace};
use super::{Toolchain, wrapper};
use crate::cli::{CargoArgs, Options};
use crate::error::Result;
use crate::output::{self, Terminal};
use crate::project::Member;
use crate::published;
use crate::settings::Settings;

/// A finished `cargo check`, of which nothing was made from other content than there is now.
pub struct Prepared {
    pub(super) toolchain: Toolchain,
    pub(super) workspace: Workspace,
    /// The selected crates, and those that they link.
    pub(super) crates: Vec<Crate>,
    pub(super) native: Native,
    pub settings: Settings,
    /// Stands for all that was compiled. None if some of that is in doubt.
    pub contents: Option<String>,
}

impl Prepared {
    pub fn new(arguments: &CargoArgs, options: &Options, terminal: &Terminal) -> Result<Prepared> {
        terminal.status("Building", "");
        let copy =
            arguments.published.as_ref().map(|it| published::copy(it, arguments)).transpose()?;
        let arguments = copy.as_ref().unwrap_or(arguments);
        let (toolchain, metadata) =
            rayon::join(|| Toolchain::find(arguments), || workspace::metadata(arguments));
        let toolchain = toolchain?;
        let workspace = Workspace::open(metadata?, &toolchain, arguments)?;

        let mut freshness = Freshness::new(&workspace);
        let (built, crates, mut native) = loop {
            let mut built = workspace.check(arguments, options, &toolchain, terminal)?;
            // A stale dependency may be why the build failed.
            if freshness.delete_stale(&built)? {
                continue;
            }
            if let Some(failure) = built.failure.take() {
                built.messages.iter().for_each(|message| output::forward(message, options));
                return Err(failure);
            }
            let crates = selection::select(&workspace, arguments, &built)?;
            terminal.status("Reading", "C");
            let (native, stale) = Native::find(&crates, &built.scripts, &workspace.context.run)?;
            if !freshness.delete_runs(&stale)? {
                break (built, crates, native);
            }
        };
        built.messages.iter().for_each(|message| output::forward(message, options));
        if arguments.timings.is_some() && !options.quiet {
            let report = workspace.directory.join("cargo-timings").join("cargo-timing.html");
            output::status("Timing", &format!("report saved to {}", report.display()));
        }

        let mut settings = Settings::of_packages(&workspace.metadata, |package| {
            crates.iter().any(|it| it.invocation.selected && it.artifact.package_id == package.id)
        })?;
        if copy.is_some() {
            settings.put_under_review();
        }
        native.attach(&settings.side_files())?;
        let contents = contents(&built, &crates, &native);
        Ok(Prepared { toolchain, workspace, crates, native, settings, contents })
    }

    /// Our own part of the target directory.
    pub fn folder(&self) -> &Path {
        self.workspace.folder()
    }

    pub fn members(&self) -> Vec<Member> {
        let members = self.selected().map(|Crate { artifact, invocation }| {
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

    /// `name@version` of the package that has this library, unless it is checked.
    pub fn dependency(&self, library: &str) -> Option<String> {
        let is_named = |it: &&Crate| it.artifact.target.name.replace('-', "_") == library;
        let invocation = &self
            .crates
            .iter()
            .filter(is_named)
            .max_by_key(|it| it.invocation.selected)?
            .invocation;
        let [name, version] =
            ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|it| wrapper::variable(invocation, it));
        (!invocation.selected).then_some(format!("{}@{}", name?, version?))
    }

    /// What is checked, and with which settings. An edit does not change it.
    pub fn request(&self) -> String {
        let selected: Vec<_> = self.selected().map(|it| &it.artifact.filenames).collect();
        format!("{:?}", (selected, &self.settings))
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = &Crate> {
        self.crates.iter().filter(|it| it.invocation.selected)
    }
}

fn contents(built: &Built, crates: &[Crate], native: &Native) -> Option<String> {
    let mut parts = vec![native.describe()];
    for (_, compilation) in &built.crates {
        let compilation = compilation.as_ref()?;
        compilation.inputs.as_ref().filter(|inputs| !inputs.is_doubtful())?;
        parts.push(format!("{compilation:?}"));
    }
    for Crate { artifact, invocation } in crates {
        let inputs = invocation.expansion.as_ref().map(|expansion| &expansion.inputs);
        (!inputs.is_some_and(Inputs::is_doubtful)).then_some(())?;
        parts.push(format!("{:?}", (&artifact.target, &artifact.features, &invocation.expansion)));
    }
    Some(digest(parts))
}
