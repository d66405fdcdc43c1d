//! The rustc wrapper. Beside each crate that it compiles, it records the command and the content of
//! all that rustc read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::SystemTime;

use cargo_metadata::Artifact;
use serde::{Deserialize, Serialize};
use shapecheck_driver::{CrateCommand, Expansion, Inputs, Invocation};

use super::context::BuildContext;
use super::{read_record, write_record};
use crate::error::{Context, Error, Result};

const EXTENSION: &str = "shapecheck";

/// One run of rustc.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compilation {
    pub invocation: Invocation,
    /// Whether it is a procedural macro, or may use one.
    pub runs_macros: bool,
    /// None until rustc has succeeded.
    pub inputs: Option<Inputs>,
}

impl Compilation {
    pub fn of(artifact: &Artifact) -> Option<Compilation> {
        let made: &Path = artifact.filenames.first()?.as_ref();
        if !artifact.target.is_custom_build() {
            return Compilation::of_library(made);
        }
        // Cargo names a link to the executable, which has a folder to itself.
        let mut files = made.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
        read_record(&files.find(|file| file.extension().is_some_and(|it| it == EXTENSION))?)
    }

    fn of_library(file: &Path) -> Option<Compilation> {
        let stem = file.file_stem()?.to_str()?;
        let read = |stem: &str| read_record(&file.with_file_name(format!("{stem}.{EXTENSION}")));
        stem.strip_prefix("lib").and_then(read).or_else(|| read(stem))
    }
}

pub fn run() -> Result<ExitStatus> {
    let context = BuildContext::receive();
    let users_wrapper = context.as_ref().and_then(|it| it.rustc_wrapper.clone());
    let words: Vec<OsString> =
        users_wrapper.into_iter().map(Into::into).chain(std::env::args_os().skip(1)).collect();
    let Some((program, arguments)) = words.split_first() else {
        return Err(Error::new("the rustc wrapper is for cargo to run"));
    };
    let compile = || Command::new(program).args(arguments).status().cannot("run", program);
    let invocation = context.map(|context| invocation(&words, &context)).transpose()?;
    match invocation.filter(|it| emits(it, "dep-info")) {
        Some(invocation) => record(invocation, compile),
        // Cargo and build scripts also ask rustc questions.
        None => compile(),
    }
}

fn record(invocation: Invocation, compile: impl Fn() -> Result<ExitStatus>) -> Result<ExitStatus> {
    let (start, command) = (SystemTime::now(), CrateCommand::new(&invocation));
    let Some(dep_info) = command.dep_info() else { return compile() };
    let brings_macros =
        |file: PathBuf| Compilation::of_library(&file).is_none_or(|it| it.runs_macros);
    let uses_macros = command.externs().any(brings_macros);
    // Cargo caps the lints of what comes from a registry or a repository.
    let is_local = values(&invocation.args, "--cap-lints").next().is_none();
    let is_checked =
        variable(&invocation, "CARGO_PRIMARY_PACKAGE").is_some() && !emits(&invocation, "link");
    let expands = is_checked || is_local && uses_macros;

    // The crates that use this one start as soon as its metadata is there, and read the record.
    let runs_macros = uses_macros || command.has_crate_type("proc-macro");
    let mut record = Compilation { invocation, runs_macros, inputs: None };
    let path = dep_info.with_extension(EXTENSION);
    write_record(&path, &record)?;
    let (status, expansion) = std::thread::scope(|scope| {
        let expansion = scope.spawn(|| expands.then(|| Expansion::of(&command))?);
        (compile(), expansion.join().ok().flatten())
    });
    if let (Ok(status), Ok(listed)) = (&status, std::fs::read_to_string(&dep_info))
        && status.success()
    {
        let mut inputs = Inputs::of_run(&command, &listed, start);
        // Cargo does not watch a library that `RUSTFLAGS` names.
        inputs
            .add_files(command.externs().filter(|it| Compilation::of_library(it).is_none()), start);
        (record.inputs, record.invocation.expansion) = (Some(inputs), expansion);
        write_record(&path, &record)?;
    }
    status
}

fn invocation(words: &[OsString], context: &BuildContext) -> Result<Invocation> {
    let is_program = |word: &&OsString| !word.to_string_lossy().starts_with(['-', '@']);
    let mut wrappers: Vec<PathBuf> = words.iter().take_while(is_program).map(Into::into).collect();
    let mut args = Vec::new();
    for argument in words[wrappers.len()..].iter().map(|argument| argument.to_string_lossy()) {
        // Cargo deletes its argument files.
        match argument.strip_prefix('@') {
            Some(file) => {
                args.extend(
                    std::fs::read_to_string(file).cannot("read", file)?.lines().map(Into::into),
                );
            }
            None => args.push(argument.into_owned()),
        }
    }
    let (rustc, env) = (wrappers.pop().unwrap_or_default(), context.set_variables());
    let cwd = std::env::current_dir().cannot("find", ".")?;
    Ok(Invocation { wrappers, rustc, args, env, cwd, selected: false, expansion: None })
}

fn emits(invocation: &Invocation, kind: &str) -> bool {
    let lists = invocation.args.iter().filter_map(|argument| argument.strip_prefix("--emit="));
    lists.flat_map(|list| list.split(',')).any(|each| each == kind)
}

/// The argument after each `flag`, which is how cargo passes values.
pub fn values<'a>(args: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    args.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
}

pub fn variable<'a>(invocation: &'a Invocation, name: &str) -> Option<&'a str> {
    invocation.env.iter().find(|(other, _)| other == name).map(|(_, value)| &**value)
}
