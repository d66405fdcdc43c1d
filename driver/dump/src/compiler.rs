//! Asks rustc whether a program that uses the checked crates compiles, through monomorphisation.
//!
//! That evaluates the assertions in generic code, so it needs the bodies of each library, which
//! `cargo check` leaves out. They are built here, once. Nothing is ever linked or run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::{CrateCommand, Invocation, cannot_run, cannot_write, digest, file_digest, sealed};

pub struct Compiler {
    commands: Vec<CrateCommand>,
    folder: PathBuf,
    /// For each command, without and with debug assertions.
    libraries: Vec<[OnceLock<Result<Library, String>>; 2]>,
}

struct Library {
    /// Stands for all that it was built from.
    state: String,
    file: PathBuf,
    /// The folders of its own file, and of those of all that it depends on.
    folders: BTreeSet<PathBuf>,
    /// A checked crate changes with each edit, so it is not kept.
    _scratch: Option<TempDir>,
}

pub struct Source<'a> {
    pub text: &'a str,
    /// The libraries that it names.
    pub crates: Vec<&'a str>,
    /// The crate and the file that it is a module of, if it uses what is not exported.
    pub host: Option<(&'a str, &'a str)>,
    pub is_debug: bool,
}

pub enum Answer {
    Accepted,
    /// With rustc's first error.
    Rejected(String),
}

impl Compiler {
    pub fn new(invocations: &[Invocation], folder: &Path) -> Compiler {
        let mut commands: Vec<_> = invocations.iter().map(CrateCommand::new).collect();
        let direct: BTreeSet<PathBuf> = (commands.iter().filter(|it| it.is_selected))
            .flat_map(|it| it.externs().map(|path| path.with_extension("")))
            .collect();
        // Of two releases of a library, a program means the one that the checked crates use.
        commands.sort_by_key(|it| {
            (!it.is_selected, it.library().is_none_or(|it| !direct.contains(&it)))
        });
        let libraries = commands.iter().map(|_| Default::default()).collect();
        Compiler { commands, folder: folder.into(), libraries }
    }

    /// Fails only if the question could not be put.
    pub fn compile(&self, source: &Source) -> Result<Answer, String> {
        let scratch =
            tempfile::tempdir().map_err(|it| cannot_write(&tempfile::env::temp_dir(), it))?;
        let file = scratch.path().join("lib.rs");
        std::fs::write(&file, source.text).map_err(|error| cannot_write(&file, error))?;
        let mut candidates = Vec::new();
        match source.host {
            None => candidates.push(self.outside(scratch.path())?),
            Some((name, host)) => {
                let is_host = |it: &&CrateCommand| {
                    it.is_selected
                        && it.crate_name() == Some(name)
                        && it.sources().contains(&it.absolute(host))
                };
                for command in self.commands.iter().filter(is_host) {
                    candidates.push(self.inside(command, host, &file, source.is_debug)?);
                }
            }
        }
        let mut answer = Answer::Rejected("no crate holds the file that it must be part of".into());
        for mut rustc in candidates {
            let given: Vec<String> =
                rustc.get_args().map(|it| it.to_string_lossy().into()).collect();
            for name in &source.crates {
                let is_named = |it: &CrateCommand| it.crate_name() == Some(name) && is_library(it);
                let is_given = given.iter().any(|it| it.starts_with(&format!("{name}=")));
                if let Some(index) = self.commands.iter().position(is_named).filter(|_| !is_given) {
                    let library = self.library(index, source.is_debug)?;
                    rustc.arg("--extern").arg(format!("{name}={}", library.file.display()));
                    search(&mut rustc, &library.folders);
                }
            }
            rustc.args(["--emit=mir", "-Cdebuginfo=0", "--out-dir"]).arg(scratch.path());
            answer = ask(rustc)?;
            if matches!(answer, Answer::Accepted) {
                break;
            }
        }
        Ok(answer)
    }

    fn outside(&self, folder: &Path) -> Result<Command, String> {
        let first = self.commands.first().ok_or("no crate was compiled")?;
        let mut rustc = first.for_library(folder, "shapecheck_reproducer", "2021").side_run();
        // The procedural macros that the libraries use are where cargo put them.
        let args = self.commands.iter().flat_map(CrateCommand::kept_args);
        for folder in BTreeSet::from_iter(args.filter(|it| it.starts_with("dependency="))) {
            rustc.args(["-L", folder]);
        }
        Ok(rustc)
    }

    /// Compiles a copy of the crate, in which `host` declares `module`.
    fn inside(
        &self,
        command: &CrateCommand,
        host: &str,
        module: &Path,
        is_debug: bool,
    ) -> Result<Command, String> {
        let copy_of = |file: &Path| {
            let names = file.components().filter(|it| matches!(it, Component::Normal(_)));
            module.with_file_name("copy").join(PathBuf::from_iter(names))
        };
        let sources = command.sources();
        for file in &sources {
            let mut bytes = std::fs::read(file)
                .map_err(|it| format!("cannot read `{}`: {it}", file.display()))?;
            if *file == command.absolute(host) {
                bytes
                    .extend(format!("\n#[path = {module:?}] mod shapecheck_reproducer;\n").bytes());
            }
            sealed::write_atomically(&copy_of(file), &bytes)
                .map_err(|it| cannot_write(module, it))?;
        }
        let (command, libraries) = self.with_bodies(command, is_debug)?;
        let command = command.map_args(|arg| {
            let file = command.absolute(arg);
            if sources.contains(&file) {
                copy_of(&file).to_string_lossy().into()
            } else {
                arg.into()
            }
        });
        let mut rustc = command.side_run();
        libraries.iter().for_each(|library| search(&mut rustc, &library.folders));
        Ok(rustc)
    }

    /// The command with libraries that have their bodies, and those libraries.
    fn with_bodies(
        &self,
        command: &CrateCommand,
        is_debug: bool,
    ) -> Result<(CrateCommand, Vec<&Library>), String> {
        let mut libraries = BTreeMap::new();
        for path in command.externs() {
            let is_it =
                |it: &CrateCommand| is_library(it) && it.library() == Some(path.with_extension(""));
            if let Some(index) = self.commands.iter().position(is_it) {
                libraries.insert(path, self.library(index, is_debug)?);
            }
        }
        let variant = (is_debug && command.is_selected).then(|| command.debug_variant()).flatten();
        let rebuilt =
            variant.as_ref().unwrap_or(command).map_args(|arg| match arg.split_once('=') {
                Some((name, path))
                    if let Some(library) = libraries.get(&command.absolute(path)) =>
                {
                    format!("{name}={}", library.file.display())
                }
                _ => arg.into(),
            });
        Ok((rebuilt, libraries.into_values().collect()))
    }

    fn library(&self, index: usize, is_debug: bool) -> Result<&Library, String> {
        let library = &self.libraries[index][usize::from(is_debug)];
        library
            .get_or_init(|| self.build(&self.commands[index], is_debug))
            .as_ref()
            .map_err(String::clone)
    }

    /// Other checks may share the folder, so a library is named by its state, and appears whole.
    fn build(&self, original: &CrateCommand, is_debug: bool) -> Result<Library, String> {
        let (command, dependencies) = self.with_bodies(original, is_debug)?;
        let name = original.crate_name().unwrap_or_default();
        let sources: Vec<_> = original.sources().iter().map(|it| file_digest(it)).collect();
        let states = dependencies.iter().map(|it| it.state.clone());
        let state =
            digest(states.chain([command.identity(), original.state(), format!("{sources:?}")]));
        let mut folders: BTreeSet<_> =
            dependencies.iter().flat_map(|it| it.folders.clone()).collect();
        let file = original.library().unwrap_or_default().with_extension("rmeta");
        let file = file.file_name().unwrap_or_default();
        let (mut folder, mut scratch) = (self.folder.join(format!("{name}-{state}")), None);
        if original.is_selected || !folder.join(file).is_file() {
            let made = std::fs::create_dir_all(&self.folder)
                .and_then(|()| tempfile::tempdir_in(&self.folder));
            let made = made.map_err(|error| cannot_write(&self.folder, error))?;
            let mut rustc = command.without(&["--crate-type"]).side_run();
            rustc.args(["--crate-type=lib", "--emit=metadata", "-Zalways-encode-mir"]);
            search(rustc.arg("--out-dir").arg(made.path()), &folders);
            if let Answer::Rejected(error) = ask(rustc)? {
                return Err(format!(
                    "rustc fails on `{name}` when it is asked for its bodies: {error}"
                ));
            }
            if original.is_selected || std::fs::rename(made.path(), &folder).is_err() {
                (folder, scratch) = (made.path().into(), Some(made));
            }
        }
        folders.insert(folder.clone());
        Ok(Library { state, file: folder.join(file), folders, _scratch: scratch })
    }
}

fn search(rustc: &mut Command, folders: &BTreeSet<PathBuf>) {
    folders.iter().for_each(|it| _ = rustc.arg("-L").arg(format!("dependency={}", it.display())));
}

fn is_library(command: &CrateCommand) -> bool {
    command.library().is_some() && !command.has_crate_type("proc-macro")
}

fn ask(mut rustc: Command) -> Result<Answer, String> {
    let output = rustc.arg("--error-format=json").output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(Answer::Accepted);
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let mut messages =
        errors.lines().filter_map(|it| serde_json::from_str::<serde_json::Value>(it).ok());
    let first = messages.find(|it| it["level"] == "error");
    let first = first.ok_or_else(|| format!("rustc failed, with {}: {errors}", output.status))?;
    log::info!("{}", first["rendered"].as_str().unwrap_or_default());
    Ok(Answer::Rejected(first["message"].as_str().unwrap_or_default().into()))
}
