//! What a check found, with no reference to the program. Every output is made from this, and the
//! cache keeps it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shapecheck_analysis::{self as analysis, Certainty, Outcome, RootCause, StepKind, Verdict};
use shapecheck_ir::{Code, Language, Origin, Program, SpanId};

use crate::check::Subject;
use crate::output::{Build, Package};

#[derive(Clone, Serialize, Deserialize)]
pub struct Results {
    pub build: Build,
    /// Paths are shown relative to this.
    pub root: PathBuf,
    pub packages: Vec<Package>,
    /// The user's own source files.
    pub files: Vec<PathBuf>,
    /// Those that were left unread, for want of any unsafe code.
    pub safe_files: Vec<PathBuf>,
    pub findings: Vec<Finding>,
    pub functions: Vec<Function>,
    pub unlisted: Vec<Unlisted>,
}

/// A function of the user's that was compiled, and has no verdict.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unlisted {
    pub place: Place,
    /// Whether it would have one if something reached it.
    pub needs_proof: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub certainty: Certainty,
    pub message: String,
    pub label: String,
    pub place: Place,
    /// Where an earlier call broke an invariant, if that is the cause.
    pub broken_at: Option<Place>,
    /// The source file of a dependency, if the fault is in a call of that.
    pub dependency: Option<PathBuf>,
    pub trace: Vec<Step>,
    /// Why the run in its trace confirms nothing.
    pub objection: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub is_rust: bool,
    pub place: Place,
    pub verdict: Verdict,
    pub root_cause: Option<RootCause>,
    /// The functions that it only waits for.
    pub blocked_by: Vec<String>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    pub start: Position,
    /// Exclusive.
    pub end: Position,
    /// The function that answers for this code.
    pub function: Option<String>,
}

/// Both count from 1. A column counts Unicode scalar values.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Results {
    pub fn new(subject: &Subject, outcome: &Outcome) -> Results {
        let program = &subject.program;
        let step = |step: &analysis::Step| Step {
            kind: step.kind,
            place: Place::of(program, step.span),
            message: step.message.clone(),
        };
        let findings = outcome.findings.iter().map(|finding| Finding {
            code: finding.code,
            certainty: finding.certainty,
            message: finding.message.clone(),
            label: finding.label.clone(),
            place: Place::of(program, finding.span),
            trace: finding.trace.iter().map(step).collect(),
            broken_at: finding.broken_at.map(|span| Place::of(program, span)),
            dependency: finding.dependency.map(|file| program.files[file].path.clone()),
            objection: finding.objection.clone(),
        });
        let functions = outcome.functions.iter().map(|function| {
            let source = &program.source_functions[function.function];
            Function {
                name: source.name.to_string(),
                is_rust: source.language == Language::Rust,
                place: Place::of(program, source.span),
                verdict: function.verdict.clone(),
                root_cause: function.root_cause.clone(),
                blocked_by: function
                    .blocked_by
                    .iter()
                    .map(|&id| program.source_functions[id].name.to_string())
                    .collect(),
                assumptions: function.assumptions.clone(),
            }
        });
        let listed: BTreeSet<_> = outcome.functions.iter().map(|it| it.function).collect();
        let unlisted = program.source_functions.iter().filter(|(id, _)| !listed.contains(id));
        let unlisted = unlisted.map(|(_, it)| Unlisted {
            place: Place::of(program, it.span),
            needs_proof: it.checked,
        });
        let files = program.files.values().filter(|file| file.origin == Origin::User);
        let mut files: Vec<_> = files.map(|file| file.path.clone()).collect();
        files.sort();
        Results {
            build: subject.build.clone(),
            root: subject.root.clone(),
            packages: subject.packages.clone(),
            files,
            safe_files: subject.safe_files.clone(),
            findings: findings.collect(),
            functions: functions.collect(),
            unlisted: unlisted.collect(),
        }
    }

    pub fn verdict(&self) -> &'static str {
        if self.findings.iter().any(|it| it.certainty == Certainty::Confirmed) {
            "faulty"
        } else if self.findings.is_empty() && self.count("proved") == self.functions.len() {
            "proved"
        } else {
            "unproved"
        }
    }

    /// How many functions have the verdict.
    pub fn count(&self, verdict: &str) -> usize {
        self.functions.iter().filter(|function| function.verdict_name() == verdict).count()
    }

    /// The path as it is shown.
    pub fn relative(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy().into_owned()
    }
}

impl Finding {
    /// A place in the function that is to blame.
    pub fn cause(&self) -> &Place {
        self.broken_at.as_ref().unwrap_or(&self.place)
    }

    pub fn certainty_name(&self) -> &'static str {
        match self.certainty {
            Certainty::Confirmed => "confirmed",
            Certainty::Possible => "possible",
        }
    }
}

impl Function {
    pub fn verdict_name(&self) -> &'static str {
        match self.verdict {
            Verdict::Proved => "proved",
            Verdict::Faulty => "faulty",
            Verdict::Unproved(_) => "unproved",
        }
    }

    /// Why it is unproved.
    pub fn reason(&self) -> Option<&str> {
        if let Verdict::Unproved(reason) = &self.verdict { Some(reason) } else { None }
    }
}

impl Place {
    pub fn of(program: &Program, span: SpanId) -> Place {
        let span = &program.spans[span];
        let position = |at: shapecheck_ir::Position| Position { line: at.line, column: at.column };
        Place {
            file: program.files[span.file].path.clone(),
            start: position(span.start),
            end: position(span.end),
            function: span.function.map(|id| program.source_functions[id].name.to_string()),
        }
    }

    pub fn at(file: &Path, start: Position, end: Position) -> Place {
        Place { file: file.to_owned(), start, end, function: None }
    }
}
