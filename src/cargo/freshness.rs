//! Holds what cargo calls fresh against the content of its inputs. Cargo goes by timestamps, so it
//! misses a file that `mv`, `cp -p`, `tar` or `rsync` has put in place.
//!
//! Guarantees that whatever was made from other content is deleted, so that cargo makes it again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::{Artifact, BuildScript};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shapecheck_driver::{CrateCommand, Expansion, Inputs};

use super::build::Built;
use super::workspace::Workspace;
use super::wrapper::Compilation;
use super::{read_record, write_record};
use crate::error::{Context, Result};

pub struct Freshness<'a> {
    workspace: &'a Workspace,
    /// What has been made during this check. It is not deleted again, so the builds come to an end
    /// even if one of them changes its own inputs.
    remade: FxHashSet<PathBuf>,
}

/// One run of a build script.
#[derive(Serialize, Deserialize)]
struct ScriptRun {
    start: SystemTime,
    inputs: Inputs,
}

impl Freshness<'_> {
    pub fn new(workspace: &Workspace) -> Freshness<'_> {
        Freshness { workspace, remade: FxHashSet::default() }
    }

    /// Returns whether cargo must run again.
    pub fn delete_stale(&mut self, built: &Built) -> Result<bool> {
        let made = built.crates.iter().filter(|(artifact, _)| !artifact.fresh);
        self.remade.extend(made.flat_map(|(artifact, _)| outputs(artifact)));
        let stale_crates = built.crates.par_iter().filter(|(artifact, compilation)| {
            let is_remade = outputs(artifact).iter().all(|it| self.remade.contains(it));
            !is_remade && !compilation.as_ref().is_some_and(is_current)
        });
        let stale_scripts = built.scripts.par_iter().filter(|it| !self.is_run_current(it, built));
        let stale = stale_crates.flat_map(|(artifact, _)| outputs(artifact));
        self.delete(stale.chain(stale_scripts.map(run_folder)).collect())
    }

    /// Has these scripts run again. Returns whether any will.
    pub fn delete_runs(&mut self, scripts: &[&BuildScript]) -> Result<bool> {
        self.delete(scripts.iter().copied().map(run_folder).collect())
    }

    fn delete(&mut self, mut paths: Vec<PathBuf>) -> Result<bool> {
        let directory = &self.workspace.directory;
        paths.retain(|path| path.starts_with(directory) && self.remade.insert(path.clone()));
        for path in paths.iter().filter(|path| path.exists()) {
            let remove = if path.is_dir() { std::fs::remove_dir_all } else { std::fs::remove_file };
            remove(path).cannot("delete", path)?;
        }
        Ok(!paths.is_empty())
    }

    /// Records what the script depends on, if this is the first look at its last run.
    fn is_run_current(&self, script: &BuildScript, built: &Built) -> bool {
        let folder = run_folder(script);
        let log =
            ["output", "run/stdout"].map(|it| folder.join(it)).into_iter().find(|it| it.exists());
        let mut packages = built.crates.iter().map(|(artifact, _)| artifact);
        let package = packages.find(|it| it.package_id == script.package_id);
        // Cargo dates the log to the start of the run.
        let (Some(Ok(start)), Some(Ok(log)), Some(package)) = (
            log.as_ref().map(|log| log.metadata()?.modified()),
            log.as_ref().map(std::fs::read),
            package.and_then(|it| it.manifest_path.parent()),
        ) else {
            return false;
        };
        let files = self.watched_files(&String::from_utf8_lossy(&log), package.as_ref());
        let path = folder.join("shapecheck").join("run.json");
        if let Some(run) = read_record::<ScriptRun>(&path).filter(|run| run.start == start) {
            return files.iter().all(|file| run.inputs.has_file(file)) && run.inputs.are_current();
        }
        let mut inputs = Inputs::default();
        inputs.add_files(files, start);
        let is_current =
            (self.workspace.opened..=SystemTime::now()).contains(&start) || !inputs.is_doubtful();
        write_record(&path, &ScriptRun { start, inputs }).is_ok() && is_current
    }

    /// What a script names in `rerun-if-changed`. If it names nothing, cargo watches its package.
    fn watched_files(&self, log: &str, package: &Path) -> Vec<PathBuf> {
        let instructions = log.lines().filter_map(|line| {
            line.trim().strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rerun-if-")
        });
        let instructions: Vec<&str> = instructions.collect();
        let named = instructions.iter().filter_map(|it| it.strip_prefix("changed="));
        let mut roots: Vec<PathBuf> = named.map(|path| package.join(path)).collect();
        let is_whole_package = instructions.is_empty();
        roots.extend(is_whole_package.then(|| package.to_owned()));
        let ours = self.workspace.folder().to_owned();
        roots.retain(|root| !root.starts_with(&self.workspace.directory));
        let walk = |root: &PathBuf| {
            let ours = ours.clone();
            let is_input = move |entry: &ignore::DirEntry| {
                let holds = |name| entry.path().join(name).exists();
                let is_other = || holds("CACHEDIR.TAG") || is_whole_package && holds("Cargo.toml");
                entry.path() != ours && !(entry.path().is_dir() && is_other())
            };
            let mut walk = ignore::WalkBuilder::new(root);
            walk.standard_filters(is_whole_package).parents(false).follow_links(true);
            let entries = walk.filter_entry(is_input).build().flatten();
            entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file())
        };
        roots.iter().flat_map(walk).chain(roots.iter().cloned()).collect()
    }
}

fn is_current(compilation: &Compilation) -> bool {
    let Compilation { invocation, runs_macros, inputs } = compilation;
    let expands_alike = |then: &Expansion| match runs_macros {
        true => Expansion::of(&CrateCommand::new(invocation)).as_ref() == Some(then),
        false => then.inputs.are_current(),
    };
    inputs.as_ref().is_some_and(Inputs::are_current)
        && invocation.expansion.iter().all(expands_alike)
}

/// What cargo misses once it is deleted.
fn outputs(artifact: &Artifact) -> Vec<PathBuf> {
    let files = artifact.filenames.iter().map(|file| file.as_std_path());
    let output = |file: &Path| match artifact.target.is_custom_build() {
        // It names a link, which it would just make again.
        true => file.with_file_name(""),
        false => file.to_owned(),
    };
    files.map(output).collect()
}

/// It holds `OUT_DIR`, which goes too, because `make` also goes by timestamps.
fn run_folder(script: &BuildScript) -> PathBuf {
    script.out_dir.with_file_name("").into()
}
