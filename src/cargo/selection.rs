//! Picks out the crates that the user selected, and those that they link.
//!
//! `CARGO_PRIMARY_PACKAGE` cannot say which: a crate that is still fresh keeps the record of an
//! earlier run, with that run's selection.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::build::{Crate, Workspace, cargo, output_of};
use super::wrapper;
use crate::cli::CargoArgs;
use crate::error::{Error, Result};

pub fn select(
    workspace: &Workspace,
    arguments: &CargoArgs,
    mut crates: Vec<Crate>,
) -> Result<Vec<Crate>> {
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
