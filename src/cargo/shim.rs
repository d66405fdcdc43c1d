//! The C compiler shim. It runs the user's compiler, preprocesses the same file at once and in the
//! same environment, and files both under the contents of the object that was made. So a record is
//! found only for an object that is really linked: those of probes, and of earlier builds, are
//! never looked up.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use shapecheck_c_frontend::{self as frontend, CompileCommand};
use shapecheck_driver::{Inputs, digest};

use super::context::BuildContext;
use super::{read_record, write_record};
use crate::c::{compiler_words, other_language};
use crate::error::{Context, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    C,
    Cxx,
}

impl Language {
    pub const ALL: [Language; 2] = [Language::C, Language::Cxx];

    pub fn variable(self) -> &'static str {
        if self == Language::C { "CC" } else { "CXX" }
    }

    /// `chosen` is the value of its variable.
    pub fn compiler(self, chosen: Option<&str>) -> Vec<String> {
        compiler_words(chosen, if self == Language::C { "cc" } else { "c++" })
    }
}

/// The text of a file after preprocessing, or why there is none.
pub type Preprocessed = std::result::Result<Vec<u8>, frontend::Error>;

/// How an object was made.
#[derive(Serialize, Deserialize)]
pub struct Capture {
    pub language: Language,
    pub command: CompileCommand,
    /// The check during which it was made.
    run: String,
    /// The digest of the text, which lies beside this record.
    text: std::result::Result<String, frontend::Error>,
    /// For a source in `OUT_DIR`, the files outside that folder which it includes.
    outside: Option<Inputs>,
}

pub enum Found {
    Current(Box<Capture>, Preprocessed),
    /// The same command would make another object now, or the record is damaged.
    Stale,
    /// Something other than the shim made the object.
    Unknown,
}

impl Capture {
    /// `run` is the present check.
    pub fn find(out_dir: &Path, object: &[u8], run: &str) -> Found {
        let path = record_path(out_dir, object);
        let Some(capture) = read_record::<Capture>(&path) else {
            return if path.exists() { Found::Stale } else { Found::Unknown };
        };
        // Some builds copy their sources into `OUT_DIR`, and delete the copies when they are done.
        let was_tidied_away = !capture.command.path().exists()
            && capture.outside.as_ref().is_some_and(Inputs::are_current);
        let text = match &capture.text {
            // Only the preprocessor knows all that it looks for, and what its compiler now defines.
            _ if capture.run != run && !was_tidied_away => preprocess(&capture.command),
            Ok(_) => Ok(std::fs::read(path.with_extension("i")).unwrap_or_default()),
            Err(error) => Err(error.clone()),
        };
        match outline(&text) == capture.text {
            true => Found::Current(Box::new(capture), text),
            false => Found::Stale,
        }
    }
}

fn preprocess(command: &CompileCommand) -> Preprocessed {
    match other_language(&command.file) {
        Some(reason) => Err(frontend::Error::Unreadable { file: command.path(), reason }),
        None => command.preprocess(),
    }
}

/// Stands for the text, and is small.
pub fn outline(text: &Preprocessed) -> std::result::Result<String, frontend::Error> {
    text.as_ref().map(|text| digest([text])).map_err(Clone::clone)
}

/// Beside `OUT_DIR`, which a build script may empty. Some archivers pad a member with newlines.
fn record_path(out_dir: &Path, object: &[u8]) -> PathBuf {
    let length = object.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1);
    out_dir.with_file_name("shapecheck").join(digest([&object[..length]])).with_extension("json")
}

pub fn run(language: Language) -> Result<ExitStatus> {
    let (start, context) = (SystemTime::now(), BuildContext::receive());
    let chosen = context.as_ref().and_then(|context| {
        let of_target = std::env::var("TARGET").ok().and_then(|it| context.c_compilers.get(&it));
        of_target.or(context.c_compilers.values().next())?[language as usize].as_deref()
    });
    let compiler = language.compiler(chosen);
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
    let (Some(context), Some(out_dir), true) = (context, std::env::var_os("OUT_DIR"), made_objects)
    else {
        return Ok(status);
    };
    let directory = std::env::current_dir().cannot("find", ".")?;
    let set = context.set_variables().into_iter().map(|(name, value)| (name, Some(value)));
    let env: Vec<_> = set.chain(context.removed_variables().map(|name| (name, None))).collect();
    let output = super::wrapper::values(&flags, "-o").last();
    let output = output.or_else(|| flags.iter().find_map(|flag| flag.strip_prefix("-o")));
    for file in files {
        let default = Path::new(file.file_name().unwrap_or_default()).with_extension("o");
        let object = output.map_or(default, PathBuf::from);
        if let Some(Ok(object)) = object.is_file().then(|| std::fs::read(object)) {
            let (compiler, flags, directory) = (compiler.clone(), flags.clone(), directory.clone());
            let command = CompileCommand {
                compiler,
                flags,
                env: env.clone(),
                directory,
                file,
                side_file: None,
            };
            let (text, path) = (preprocess(&command), record_path(out_dir.as_ref(), &object));
            let outside = included_from_outside(&command, &text, out_dir.as_ref(), start);
            let (run, digest) = (context.run.clone(), outline(&text));
            write_record(&path, &Capture { language, command, run, text: digest, outside })?;
            crate::files::write(&path.with_extension("i"), text.unwrap_or_default())?;
        }
    }
    Ok(status)
}

fn included_from_outside(
    command: &CompileCommand,
    text: &Preprocessed,
    out_dir: &Path,
    start: SystemTime,
) -> Option<Inputs> {
    let out_dir = out_dir.canonicalize().ok()?;
    let is_inside = |file: &PathBuf| file.canonicalize().is_ok_and(|it| it.starts_with(&out_dir));
    is_inside(&command.path()).then(|| {
        let (mut inputs, files) =
            (Inputs::default(), command.files_in(text.as_deref().unwrap_or(&[])));
        inputs.add_files(files.into_iter().filter(|file| !is_inside(file)), start);
        inputs
    })
}

/// An `@file` stands for the words in it, and a build may delete it as soon as it has been used.
fn expand(argument: &str) -> Vec<String> {
    let text = argument.strip_prefix('@').and_then(|file| std::fs::read_to_string(file).ok());
    text.and_then(|text| shlex::split(&text)).unwrap_or_else(|| vec![argument.to_owned()])
}
