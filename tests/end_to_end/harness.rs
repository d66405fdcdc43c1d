//! Runs the built command on a scratch project, and judges its report.
//!
//! In a source, `//~ CODE` marks a line where the fault may show; `|` separates several codes. A
//! source with no marker is correct.

use std::cell::Cell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::marks::{self, Mark};
pub use crate::twins::twins;

pub const MANIFEST: &str =
    "[package]\nname = \"input\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[workspace]\n";

/// A folder of sources, and the arguments that check it.
pub struct Project {
    pub root: PathBuf,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    marks: Vec<Mark>,
}

impl Project {
    /// Its path depends only on the test, so dependencies stay built from one run to the next.
    pub fn empty() -> Project {
        thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });
        let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
        let name = format!("{test}-{}", COUNT.replace(COUNT.get() + 1));
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects").join(name);
        if root.exists() {
            std::fs::remove_dir_all(&root).unwrap();
        }
        std::fs::create_dir_all(&root).unwrap();
        Project { root, arguments: Vec::new(), variables: Vec::new(), marks: Vec::new() }
    }

    pub fn c(source: &str) -> Project {
        Project::empty().file("input.c", source).args(&["c", "input.c"])
    }

    pub fn library(source: &str) -> Project {
        Project::empty().file("Cargo.toml", MANIFEST).file("src/lib.rs", source)
    }

    pub fn binary(source: &str) -> Project {
        Project::empty().file("Cargo.toml", MANIFEST).file("src/main.rs", source)
    }

    /// A C file, a library's source or a crate's folder, by its path in the repository.
    pub fn at(path: impl AsRef<Path>) -> Project {
        Project::form_at(path.as_ref(), 0)
    }

    /// The faulty and the mended form of such a program.
    pub fn twins_at(path: impl AsRef<Path>) -> [Project; 2] {
        [0, 1].map(|form| Project::form_at(path.as_ref(), form))
    }

    fn form_at(path: &Path, form: usize) -> Project {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("c") => Project::c(&twins(&read(&path))[form]),
            Some("rs") => Project::library(&twins(&read(&path))[form]),
            _ => Project::empty().folder(&path, Path::new(""), form),
        }
    }

    fn folder(mut self, from: &Path, to: &Path, form: usize) -> Project {
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_file() {
                self = self.file(to, &twins(&read(&from))[form]);
            } else if entry.file_name() != "target" {
                self = self.folder(&from, &to, form);
            }
        }
        self
    }

    /// Adds a header, by its path in the repository.
    pub fn header(self, path: &str) -> Project {
        self.file(Path::new(path).file_name().unwrap(), &read(path))
    }

    /// Writes a file, without its markers.
    pub fn file(mut self, path: impl AsRef<Path>, text: &str) -> Project {
        let path = self.root.join(path);
        let (text, marks) = marks::strip(&path, text);
        self.marks.retain(|mark| !path.ends_with(&mark.file_name));
        self.marks.extend(marks);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self
    }

    /// Adds arguments to every run.
    pub fn args(mut self, arguments: &[&str]) -> Project {
        self.arguments.extend(arguments.iter().map(|&argument| argument.into()));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Project {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Runs `cargo shapecheck` with the project's arguments and then these.
    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"))
            .arg("shapecheck")
            .args(&self.arguments)
            .args(arguments)
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("target"))
            .env_remove("CARGO_TERM_COLOR")
            .envs(self.variables.iter().cloned())
            .output()
            .unwrap();
        Run {
            status: output.status.code().expect("it was not killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Report {
        let run = self.run(&[&["--report", "report.json"], arguments].concat());
        assert!(run.status < 2, "exit status {}\n{}", run.status, run.stderr);
        serde_json::from_slice(&std::fs::read(self.root.join("report.json")).unwrap()).unwrap()
    }

    /// With no marker, everything must be proved. Otherwise a marked fault must be confirmed.
    #[track_caller]
    pub fn assert_as_marked(&self) -> Report {
        self.assert_as_marked_with(&[])
    }

    #[track_caller]
    pub fn assert_as_marked_with(&self, arguments: &[&str]) -> Report {
        let report = self.report(arguments);
        if self.marks.is_empty() {
            let is_proved = report.verdict == "proved" && !report.functions.is_empty();
            assert!(is_proved, "{} is not proved\n{report}", self.root.display());
        } else {
            let is_found = report.confirmed().any(|finding| self.is_marked(finding));
            assert!(is_found, "the fault in {} is not confirmed\n{report}", self.root.display());
        }
        report
    }

    pub fn is_marked(&self, finding: &Finding) -> bool {
        let Location { file, line, .. } = &finding.location;
        self.marks.iter().any(|mark| mark.matches(file, *line, &finding.code))
    }
}

/// A file of the repository.
pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Report {
    pub verdict: String,
    pub build: serde_json::Value,
    pub findings: Vec<Finding>,
    pub functions: Vec<Function>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Finding {
    pub code: String,
    pub certainty: String,
    pub level: String,
    pub message: String,
    pub function: Option<String>,
    pub location: Location,
    pub trace: Vec<Step>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Step {
    pub line: u32,
    pub message: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Function {
    pub name: String,
    pub language: String,
    pub location: Location,
    pub verdict: String,
    pub reason: Option<String>,
    pub blocked_by: Vec<String>,
    pub assumptions: Vec<String>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Report {
    pub fn confirmed(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.certainty == "confirmed")
    }

    pub fn names(&self) -> Vec<&str> {
        self.functions.iter().map(|function| &*function.name).collect()
    }

    #[track_caller]
    pub fn function(&self, name: &str) -> &Function {
        let function = self.functions.iter().find(|function| function.name == name);
        function.unwrap_or_else(|| panic!("`{name}` is not listed\n{self}"))
    }

    /// The function is unproved for a reason that has these words, and nothing is called a fault.
    #[track_caller]
    pub fn assert_unproved(&self, name: &str, words: &str) {
        let reason = self.function(name).reason.as_deref().unwrap_or_default();
        assert!(reason.contains(words) && self.verdict == "unproved", "{self}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { certainty, code, message, location, .. } in &self.findings {
            writeln!(out, "{}:{}: {certainty} {code}: {message}", location.file, location.line)?;
        }
        for Function { verdict, name, reason, .. } in &self.functions {
            writeln!(out, "{verdict} {name} {}", reason.as_deref().unwrap_or_default())?;
        }
        Ok(())
    }
}
