//! Makes programs of runs. The compiler vouches for each, and `--emit-tests` writes it as a test that a
//! sanitizer fails.

mod c;
mod export;
mod libc;
mod program;
mod referee;
mod replies;
mod rust;
mod story;
mod transcript;

use std::path::{Path, PathBuf};

use shapecheck_analysis::{Outcome, Replay};
use shapecheck_c_frontend::CompileCommand;
use shapecheck_ir::Code;

use self::export::Call;
use self::program::Reproducer;
pub use self::referee::Rustc;
pub use self::transcript::Transcript;
use crate::error::{Context, Result};
use crate::files;
use crate::project::{Member, Project};
use crate::rerun::Programs;
use crate::results::{Finding, Results};

struct Writer<'a> {
    programs: &'a Programs<'a>,
    results: &'a Results,
    project: &'a Project<'a>,
    /// The folder that the user asked for.
    folder: Option<PathBuf>,
}

/// A test, before it has a name.
struct Draft<'a> {
    folder: PathBuf,
    extension: &'static str,
    complete: Box<Complete<'a>>,
}

/// From a test's name and path to its text and the command that runs it.
type Complete<'a> = dyn Fn(&str, &Path) -> (String, String) + 'a;

/// Gives the lines of status that tell what became of each finding.
pub fn write(
    programs: &Programs,
    outcome: &Outcome,
    results: &Results,
    project: &Project,
    folder: Option<&Path>,
) -> Result<Vec<(&'static str, String)>> {
    let folder = folder.map(|it| std::path::absolute(it).cannot("find", it)).transpose()?;
    let writer = Writer { programs, results, project, folder };
    let members = project.members();
    let commands = match project {
        Project::C(arguments, _) => crate::c::commands(arguments)?,
        Project::Cargo(_) => Vec::new(),
    };
    let replays = outcome.findings.iter().map(|finding| &finding.replay);
    let confirmed =
        results.findings.iter().zip(replays).filter(|it| it.0.certainty_name() == "confirmed");
    let mut lines = Vec::new();
    for (finding, replay) in confirmed {
        let draft = match (replay, finding.code) {
            (_, Code::BrokenInvariant) => Err("no build runs a contract".into()),
            (None, _) | (_, Code::FfiMismatch) => {
                Err("no sanitizer sees this kind of fault".into())
            }
            (Some(replay), _) if commands.is_empty() => writer.rust(finding, replay, &members),
            (Some(replay), _) => writer.c(finding, replay, &commands),
        };
        let (file, line) = (results.relative(&finding.place.file), finding.place.start.line);
        let subject = format!("the `{}` at {file}:{line}", finding.code);
        match draft {
            Ok(draft) => {
                let (path, command) = draft.save(finding)?;
                lines.push(("Wrote", format!("{} for {subject}", results.relative(&path))));
                lines.push(("Run", command));
            }
            Err(reason) => lines.push(("No test", format!("for {subject}: {reason}"))),
        }
    }
    Ok(lines)
}

type Drafted<'a> = std::result::Result<Draft<'a>, String>;

impl Writer<'_> {
    fn rust<'a>(
        &'a self,
        finding: &'a Finding,
        replay: &Replay,
        members: &'a [Member],
    ) -> Drafted<'a> {
        let entry = finding.trace.first().map_or(&finding.place, |step| &step.place);
        let package = &members[Member::holding(members, &entry.file)];
        let mut transcript = Transcript::of(self.programs, replay, finding.code)?;
        if let Some(call) = Call::of(self.programs, replay, finding.code)? {
            transcript.call_export(&call, package.name.as_deref());
        }
        if let Some(what) = transcript.beyond_control {
            return Err(format!("its run needs {what}"));
        } else if transcript.statements.is_empty() {
            return Err("its run does not start in safe Rust".into());
        }
        let reproducer = Reproducer::new(transcript, finding.code);
        let results = self.results;
        let is_private = reproducer.host().is_some();
        // A dependency's sources are not ours to write to.
        let is_ours = package.folder.starts_with(&results.root);
        if is_private && !is_ours {
            return Err("it uses private items of a dependency; check that with `--crate`".into());
        }
        let home = if is_ours { &package.folder } else { &results.root };
        let (tests, is_found) = (home.join("tests"), finds_tests(home));
        // Cargo builds each file in `tests` as a crate, which a module is not.
        let folder = self.folder.clone().unwrap_or(if is_private {
            tests.join("shapecheck")
        } else {
            tests
        });
        let dependencies: Vec<String> = match self.project {
            Project::Cargo(prepared) if !is_ours => {
                reproducer.crates().iter().filter_map(|it| prepared.dependency(it)).collect()
            }
            Project::Cargo(_) | Project::C(..) => Vec::new(),
        };
        let complete = move |name: &str, path: &Path| {
            let dependencies = &dependencies[..];
            let test =
                rust::Test { results, finding, package, dependencies, reproducer: &reproducer };
            let preface = match (is_private, is_found) {
                (true, _) => "(after the step that the file starts with) ".into(),
                (false, false) => {
                    format!("(after adding a `[[test]]` with `name = \"{name}\"` to Cargo.toml) ")
                }
                (false, true) => String::new(),
            };
            (test.text(name, path), format!("{preface}{}", test.command(name)))
        };
        Ok(Draft { folder, extension: "rs", complete: Box::new(complete) })
    }

    fn c<'a>(
        &'a self,
        finding: &'a Finding,
        replay: &Replay,
        commands: &'a [CompileCommand],
    ) -> Drafted<'a> {
        let export = Call::of(self.programs, replay, finding.code)?;
        let mut world = c::World::new(&self.programs.raw, export);
        self.programs.rerun(replay, finding.code, &mut world)?;
        world.obstacle.take().map_or(Ok(()), Err)?;
        let results = self.results;
        let folder = self.folder.clone().unwrap_or_else(|| results.root.join("shapecheck-tests"));
        let header =
            c::mentioned_words(results).contains("shapecheck").then(|| folder.join("shapecheck.h"));
        if let Some(header) = header.filter(|it| !files::is_taken(it)) {
            let written = files::create_folder(&folder)
                .and_then(|()| files::write(&header, shapecheck::HEADER));
            written.map_err(|error| error.to_string())?;
        }
        let complete = move |_: &str, path: &Path| {
            let driver = c::Driver { results, finding, commands, world: &world };
            (driver.text(path), driver.command(path))
        };
        Ok(Draft { folder, extension: "c", complete: Box::new(complete) })
    }
}

impl Draft<'_> {
    /// A file with other contents may be one that the user has edited, so it is left alone.
    fn save(&self, finding: &Finding) -> Result<(PathBuf, String)> {
        files::create_folder(&self.folder)?;
        let function = finding.place.function.as_deref().unwrap_or_default().rsplit("::").next();
        let stem = format!("shapecheck_{}_in_{}", finding.code, function.unwrap_or_default());
        let stem = stem.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let mut name = stem.clone();
        for number in 2.. {
            let path = self.folder.join(&name).with_extension(self.extension);
            let (text, command) = (self.complete)(&name, &path);
            if !files::is_taken(&path)
                || std::fs::read(&path).is_ok_and(|old| old == text.as_bytes())
            {
                return files::write(&path, text).map(|()| (path, command));
            }
            name = format!("{stem}_{number}");
        }
        unreachable!("some name is free")
    }
}

/// Whether cargo finds the package's tests by itself.
fn finds_tests(package: &Path) -> bool {
    let text = files::read_text(&package.join("Cargo.toml")).unwrap_or_default();
    let manifest: serde_json::Value = toml::from_str(&text).unwrap_or_default();
    manifest["package"]["autotests"] != false
}

/// For a shell.
fn quoted(word: &str) -> String {
    match word.chars().all(|it| it.is_alphanumeric() || "-_./=,:+@".contains(it))
        && !word.is_empty()
    {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', "'\\''")),
    }
}
