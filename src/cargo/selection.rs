//! Picks out the crates that the user selected, and those that they link.
//!
//! `CARGO_PRIMARY_PACKAGE` cannot say which: a crate that is still fresh keeps the record of an
//! earlier run, with that run's selection.

use std::path::Path;

use cargo_metadata::Artifact;
use rustc_hash::FxHashMap;
use shapecheck_driver::{CrateCommand, Expansion, Invocation};

use super::build::{Built, cargo, output_of};
use super::workspace::Workspace;
use super::wrapper;
use crate::cli::CargoArgs;
use crate::error::{Error, Result};

/// A crate that was checked and not compiled, as all are that the selected ones link.
pub struct Crate {
    pub artifact: Artifact,
    pub invocation: Invocation,
}

impl Crate {
    /// None for the host, unless the user named that.
    pub fn target(&self) -> Option<&str> {
        wrapper::values(&self.invocation.args, "--target").next()
    }
}

pub fn select(workspace: &Workspace, arguments: &CargoArgs, built: &Built) -> Result<Vec<Crate>> {
    let mut crates = Vec::new();
    for (artifact, compilation) in &built.crates {
        if matches!(&artifact.filenames[..], [only] if only.extension() == Some("rmeta")) {
            let (name, directory) = (&artifact.target.name, workspace.directory.display());
            let lost =
                || format!("the record of how `{name}` was built is lost; delete `{directory}`");
            let invocation =
                compilation.as_ref().ok_or_else(lost).map_err(Error::new)?.invocation.clone();
            crates.push(Crate { artifact: artifact.clone(), invocation });
        }
    }
    let specs = |texts: &[String]| -> Result<Vec<Spec>> {
        texts.iter().map(|text| Spec::parse(text, arguments)).collect()
    };
    let (included, excluded) = (specs(&arguments.package)?, specs(&arguments.exclude)?);
    let metadata = &workspace.metadata;
    for built in &mut crates {
        let id = &built.artifact.package_id;
        let is_member = metadata.workspace_members.contains(id);
        let matches = |specs: &[Spec]| specs.iter().any(|spec| spec.matches(built, is_member));
        built.invocation.selected = match (arguments.workspace, included.is_empty()) {
            (true, _) => is_member && !matches(&excluded),
            (false, true) => metadata.workspace_default_members.contains(id),
            (false, false) => matches(&included),
        };
        // It was a mere dependency when it was built.
        if built.invocation.selected && built.invocation.expansion.is_none() {
            built.invocation.expansion = Expansion::of(&CrateCommand::new(&built.invocation));
        }
    }

    let by_file: FxHashMap<&Path, usize> = (crates.iter().enumerate())
        .flat_map(|(index, built)| {
            built.artifact.filenames.iter().map(move |it| (it.as_ref(), index))
        })
        .collect();
    let mut pending: Vec<_> =
        (0..crates.len()).filter(|&it| crates[it].invocation.selected).collect();
    if pending.is_empty() {
        return Err(Error::new("these flags select no target, so there is nothing to check"));
    }
    let mut is_linked = vec![false; crates.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_linked[index], true) {
            let externs = wrapper::values(&crates[index].invocation.args, "--extern");
            pending.extend(externs.filter_map(|it| by_file.get(Path::new(it.split_once('=')?.1))));
        }
    }
    Ok(crates
        .into_iter()
        .zip(is_linked)
        .filter_map(|(built, keep)| keep.then_some(built))
        .collect())
}

/// What `-p` and `--exclude` take. Cargo has already refused one that is ambiguous.
enum Spec {
    Id(String),
    Pattern(glob::Pattern),
    /// With a version, which may lack its last parts.
    Name(String, Option<String>),
}

impl Spec {
    fn parse(text: &str, arguments: &CargoArgs) -> Result<Spec> {
        Ok(if text.contains("://") {
            Spec::Id(output_of(cargo("pkgid", arguments).arg(text))?.trim().to_owned())
        } else if text.contains(['*', '?', '[']) {
            Spec::Pattern(glob::Pattern::new(text).map_err(Error::new)?)
        } else if let Some((name, version)) = text.split_once(['@', ':']) {
            Spec::Name(name.to_owned(), Some(version.to_owned()))
        } else {
            Spec::Name(text.to_owned(), None)
        })
    }

    fn matches(&self, built: &Crate, is_member: bool) -> bool {
        let variable = |name| wrapper::variable(&built.invocation, name).unwrap_or_default();
        match self {
            Spec::Id(id) => *id == built.artifact.package_id.repr,
            Spec::Pattern(pattern) => is_member && pattern.matches(variable("CARGO_PKG_NAME")),
            Spec::Name(name, version) => {
                let fits = |version: &String| {
                    let rest = variable("CARGO_PKG_VERSION").strip_prefix(version);
                    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
                };
                name == variable("CARGO_PKG_NAME") && version.as_ref().is_none_or(fits)
            }
        }
    }
}
