//! Runs the user's C compiler, to preprocess a file or to ask whether it is valid.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde::{Deserialize, Serialize};

use crate::source_map::SourceMap;
use crate::{Error, limits};

/// How one file is compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CompileCommand {
    /// The program and any leading arguments, as in `ccache gcc`.
    pub compiler: Vec<String>,
    /// Flags that ask for outputs are ignored.
    pub flags: Vec<String>,
    /// The variables that are set, or removed, on top of this process's environment.
    pub env: Vec<(String, Option<String>)>,
    /// Absolute. Relative paths start here.
    pub directory: PathBuf,
    pub file: PathBuf,
    /// Checkers and contracts that are read as if they were at the end of the file. Absolute.
    pub side_file: Option<PathBuf>,
}

/// Flags whose value is the next argument.
const WITH_VALUE: &[&str] = &[
    "-o",
    "-x",
    "-I",
    "-D",
    "-U",
    "-MF",
    "-MT",
    "-MQ",
    "-MJ",
    "-include",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-isysroot",
    "-iprefix",
    "-target",
    "-arch",
    "--sysroot",
    "--param",
    "-Xclang",
    "-Xassembler",
    "-Xlinker",
    "-Xpreprocessor",
    "-mllvm",
    "-L",
    "-l",
    "-B",
];

impl CompileCommand {
    /// Splits a compiler's arguments into its flags and its input files.
    pub fn split_arguments(arguments: &[String]) -> (Vec<String>, Vec<PathBuf>) {
        let (mut flags, mut inputs) = (Vec::new(), Vec::new());
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            if argument == "--" {
                inputs.extend(arguments.by_ref().map(PathBuf::from));
            } else if argument.starts_with(['-', '@']) {
                flags.push(argument.clone());
                if WITH_VALUE.contains(&argument.as_str()) {
                    flags.extend(arguments.next().cloned());
                }
            } else {
                inputs.push(argument.into());
            }
        }
        (flags, inputs)
    }

    pub fn path(&self) -> PathBuf {
        absolute(&self.directory, &self.file)
    }

    /// The preprocessed text, with line markers and every `#define`. The same input gives the same text.
    pub fn preprocess(&self) -> Result<Vec<u8>, Error> {
        for name in std::iter::once(&self.file).chain(&self.side_file) {
            // Opening alone succeeds on a directory.
            let file = File::open(self.directory.join(name));
            if let Err(error) = file.and_then(|mut file| file.read(&mut [0])) {
                return Err(Error::Invalid(format!("cannot read `{}`: {error}", name.display())));
            }
        }
        // Fortified wrappers and the table behind <ctype.h> would hide the calls that have models.
        let text = self.run(&["-E", "-dD", "-U_FORTIFY_SOURCE", "-D__NO_CTYPE"])?;
        match limits::exceeded(&text) {
            Some(reason) => Err(Error::Unreadable { file: self.path(), reason }),
            None => Ok(text),
        }
    }

    /// Every file that `preprocessed` was made of, system headers too.
    pub fn files_in(&self, preprocessed: &[u8]) -> Vec<PathBuf> {
        SourceMap::new(preprocessed, &self.directory, self.path()).files_read()
    }

    pub(crate) fn check_syntax(&self) -> Result<(), Error> {
        self.run(&["-fsyntax-only"]).map(drop)
    }

    /// What the compiler prints. It is stopped if that is over the limit.
    fn run(&self, mode: &[&str]) -> Result<Vec<u8>, Error> {
        let Some((program, leading)) = self.compiler.split_first() else {
            return Err(Error::Invalid("the C compiler's name is empty; set `CC`".into()));
        };
        let header = tempfile::tempdir().and_then(|folder| {
            std::fs::write(folder.path().join("shapecheck.h"), shapecheck::HEADER).map(|()| folder)
        });
        let header = header.map_err(|error| {
            Error::Invalid(format!("cannot write to the folder for temporary files: {error}"))
        })?;
        let mut compiler = Command::new(program);
        // `__DATE__` and `__TIME__` would make each text differ from the last.
        compiler.env("SOURCE_DATE_EPOCH", "0");
        for (name, value) in &self.env {
            match value {
                Some(value) => compiler.env(name, value),
                None => compiler.env_remove(name),
            };
        }
        compiler.args(leading).args(self.input_flags());
        compiler.args(["-D__SHAPECHECK__", "-idirafter"]).arg(header.path());
        if self.side_file.is_some() {
            compiler.arg("-include").arg(self.path());
        }
        let input = self.side_file.as_ref().unwrap_or(&self.file);
        let output = compiler
            .args(mode)
            .args(["-w", "-fdiagnostics-color=never", "-x", "c"])
            .arg(input)
            .current_dir(&self.directory)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .and_then(output_within_limit)
            .map_err(|error| {
                Error::Invalid(format!(
                    "cannot run the C compiler `{program}`: {error}; install one, or name it in `CC`"
                ))
            })?;
        if output.status.success() || output.stdout.len() > limits::LARGEST_TEXT {
            let random_name = header.path().file_name().unwrap_or_default().as_encoded_bytes();
            return Ok(bstr::ByteSlice::replace(&output.stdout[..], random_name, "include"));
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let first =
            messages.lines().find(|line| line.contains("error")).or(messages.lines().next());
        let cause = first
            .map_or_else(|| format!("`{program}` ended with {}", output.status), str::to_owned);
        let (file, with) =
            (self.file.display(), self.side_file.as_ref().map(|_| " with its side file"));
        Err(Error::Invalid(format!("`{file}` does not compile{}: {cause}", with.unwrap_or(""))))
    }

    /// The flags, less those that write files or change the form of the preprocessed text.
    fn input_flags(&self) -> Vec<&str> {
        let mut kept = Vec::new();
        let mut flags = self.flags.iter().map(String::as_str);
        while let Some(flag) = flags.next() {
            let value = WITH_VALUE.contains(&flag).then(|| flags.next()).flatten();
            let prefixes =
                ["-o", "-M", "-x", "-g", "-Wp,-M", "-save-temps", "-std=c++", "-std=gnu++"];
            let is_dropped = prefixes.iter().any(|prefix| flag.starts_with(prefix))
                || ["-c", "-S", "-E", "-P", "-C", "-CC", "-dM", "-fdirectives-only"]
                    .contains(&flag);
            if !is_dropped {
                kept.push(flag);
                kept.extend(value);
            }
        }
        kept
    }
}

fn output_within_limit(mut child: Child) -> std::io::Result<Output> {
    let pipe = child.stdout.take();
    std::thread::scope(|scope| {
        // The compiler ends when its output is closed.
        let reader = scope.spawn(|| {
            let mut text = Vec::new();
            let limit = limits::LARGEST_TEXT as u64 + 1;
            pipe.map(|pipe| pipe.take(limit).read_to_end(&mut text)).transpose().map(|_| text)
        });
        let output = child.wait_with_output()?;
        let stdout = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Output { stdout, ..output })
    })
}

/// One spelling for each file, so that a header that two units reach by two routes is one file.
pub(crate) fn absolute(directory: &Path, file: &Path) -> PathBuf {
    let path: PathBuf = directory.join(file).components().collect();
    match path.components().any(|component| component == Component::ParentDir) {
        true => path.canonicalize().unwrap_or(path),
        false => path,
    }
}
