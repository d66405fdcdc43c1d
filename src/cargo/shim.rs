//! The C compiler shim. It runs the user's compiler, then files the command under the contents of
//! the object that it made. So a record is found only for an object that is really linked: those
//! of probes, and of earlier builds, are never looked up.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use serde::{Deserialize, Serialize};
use shapecheck_c_frontend::CompileCommand;

use super::configuration::Configuration;
use super::{digest, read_record, write_record};
use crate::c::compiler_words;
use crate::error::{Context, Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    C,
    Cxx,
}

impl Language {
    pub fn variable(self) -> &'static str {
        if self == Language::C { "CC" } else { "CXX" }
    }

    /// Where the shim finds the user's compiler.
    pub fn saved_variable(self) -> String {
        format!("SHAPECHECK_{}", self.variable())
    }

    /// What the `cc` crate would find. Empty for the default.
    pub fn users_compiler(self, configuration: &Configuration, host: &str, target: &str) -> String {
        let (name, side) = (self.variable(), if host == target { "HOST" } else { "TARGET" });
        let underscored = target.replace(['-', '.'], "_");
        [
            format!("{name}_{target}"),
            format!("{name}_{underscored}"),
            format!("{side}_{name}"),
            name.into(),
        ]
        .into_iter()
        .find_map(|variable| configuration.variable(&variable))
        .unwrap_or_default()
    }
}

/// How an object was made.
#[derive(Serialize, Deserialize)]
pub struct Capture {
    pub language: Language,
    compiler: Vec<String>,
    flags: Vec<String>,
    directory: PathBuf,
    file: PathBuf,
}

impl Capture {
    pub fn find(out_dir: &Path, object: &[u8]) -> Option<Capture> {
        read_record(&record_path(out_dir, object))
    }

    pub fn into_command(self) -> CompileCommand {
        let Capture { compiler, flags, directory, file, .. } = self;
        CompileCommand { compiler, flags, directory, file, side_file: None }
    }
}

/// Beside `OUT_DIR`, which a build script may empty. Some archivers pad a member with newlines.
fn record_path(out_dir: &Path, object: &[u8]) -> PathBuf {
    let length = object.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1);
    out_dir.with_file_name("shapecheck").join(digest(&object[..length])).with_extension("json")
}

pub fn run(language: Language) -> Result<ExitStatus> {
    let saved = std::env::var(language.saved_variable()).ok();
    let compiler =
        compiler_words(saved.as_deref(), if language == Language::C { "cc" } else { "c++" });
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let status = Command::new(&compiler[0]).args(&compiler[1..]).args(&arguments).status();
    let status = status.map_err(|error| {
        let (program, variable) = (&compiler[0], language.variable());
        Error::new(format!(
            "cannot run `{program}`: {error}; install it, or name a compiler in `{variable}`"
        ))
    })?;

    let arguments: Vec<_> = arguments.iter().flat_map(|it| expand(&it.to_string_lossy())).collect();
    let (flags, files) = CompileCommand::split_arguments(&arguments);
    let made_objects = status.success() && flags.iter().any(|flag| flag == "-c");
    let Some(out_dir) = std::env::var_os("OUT_DIR").filter(|_| made_objects) else {
        return Ok(status);
    };
    let directory = std::env::current_dir().cannot("find", ".")?;
    let output = super::wrapper::values(&flags, "-o").last();
    let output = output.or_else(|| flags.iter().find_map(|flag| flag.strip_prefix("-o")));
    for file in files {
        let default = Path::new(file.file_name().unwrap_or_default()).with_extension("o");
        let object = output.map_or(default, PathBuf::from);
        if let Some(Ok(object)) = object.is_file().then(|| std::fs::read(object)) {
            let (compiler, flags, directory) = (compiler.clone(), flags.clone(), directory.clone());
            let capture = Capture { language, compiler, flags, directory, file };
            write_record(&record_path(out_dir.as_ref(), &object), &capture)?;
        }
    }
    Ok(status)
}

/// An `@file` stands for the words in it, and a build may delete it as soon as it has been used.
fn expand(argument: &str) -> Vec<String> {
    let text = argument.strip_prefix('@').and_then(|file| std::fs::read_to_string(file).ok());
    text.and_then(|text| shlex::split(&text)).unwrap_or_else(|| vec![argument.to_owned()])
}
