//! Decides what is said about the results: applies excluded paths, `allow` comments, the baseline
//! and the levels, in that order. None of them changes a verdict.

mod accepted;
mod baseline;
mod causes;
mod comments;
mod coverage;
mod proofs;
mod scope;

use shapecheck_analysis::Certainty;
use shapecheck_ir::Code;

use self::coverage::Coverage;
use self::scope::Scope;
use crate::cli::Request;
use crate::error::Result;
use crate::levels::{Level, Levels, Lint};
use crate::output::{Diagnostic, Sources};
use crate::project::Project;
use crate::results::{Finding, Function, Place};

pub struct Judgement<'r> {
    /// One for each finding, in order, and then one for each unproved function.
    pub complaints: Vec<Complaint<'r>>,
    /// All that is to be shown.
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Complaint<'r> {
    pub subject: Subject<'r>,
    pub level: Level,
    pub suppression: Option<Suppression>,
}

#[derive(Clone, Copy)]
pub enum Subject<'r> {
    Finding(&'r Finding),
    Unproved(&'r Function),
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Suppression {
    Excluded,
    Comment,
    Baseline,
}

pub fn judge<'r>(
    sources: &Sources<'r>,
    project: &Project,
    request: &Request,
) -> Result<Judgement<'r>> {
    let (results, options) = (sources.results, &request.options);
    let levels = Levels { flags: &request.levels, settings: project.settings() };
    let unproved = results.functions.iter().filter(|function| function.reason().is_some());
    let subjects =
        results.findings.iter().map(Subject::Finding).chain(unproved.map(Subject::Unproved));
    let mut complaints: Vec<_> =
        subjects.map(|subject| Complaint::new(subject, &levels, options.verbose > 0)).collect();

    let mut upkeep = Vec::new();
    if !levels.settings.is_under_review() {
        upkeep.extend(comments::apply(sources, levels.settings, &mut complaints));
    }
    if let Some(path) = &options.baseline {
        let coverage = Coverage::new(Scope::of(request), sources, levels.settings);
        let members = project.members();
        upkeep.extend(baseline::apply(path, &coverage, &members, options, &mut complaints)?);
    }
    for diagnostic in &mut upkeep {
        if let Some(lint) = diagnostic.lint {
            diagnostic.level = levels.of(lint, &diagnostic.primary.place.file, diagnostic.level);
        }
    }

    let unproved = complaints.iter().filter_map(|complaint| match complaint.subject {
        Subject::Finding(_) => None,
        Subject::Unproved(function) => Some(Diagnostic::of_unproved(function, complaint.level)),
    });
    let diagnostics =
        causes::diagnostics(results, &complaints).into_iter().chain(unproved).chain(upkeep);
    let diagnostics = diagnostics.filter(|it| it.level != Level::Allow).collect();
    Ok(Judgement { complaints, diagnostics })
}

impl<'r> Complaint<'r> {
    fn new(subject: Subject<'r>, levels: &Levels, is_verbose: bool) -> Complaint<'r> {
        let (default, trace) = match subject {
            Subject::Finding(Finding { certainty: Certainty::Confirmed, code, trace, .. })
                if *code != Code::MemoryLeak =>
            {
                (Level::Error, &trace[..])
            }
            Subject::Finding(finding) => (Level::Warning, &finding.trace[..]),
            Subject::Unproved(_) => (if is_verbose { Level::Note } else { Level::Allow }, &[][..]),
        };
        let level = levels.of(subject.lint(), &subject.place().file, default);
        let mut complaint = Complaint { subject, level, suppression: None };
        // A fault in excluded code is still shown if other code leads to it.
        let mut places = trace.iter().map(|step| &step.place).chain([subject.place()]);
        if places.all(|place| levels.settings.excludes(&place.file)) {
            complaint.suppress(Suppression::Excluded);
        }
        complaint
    }

    fn suppress(&mut self, how: Suppression) {
        self.level = Level::Allow;
        self.suppression.get_or_insert(how);
    }
}

impl<'r> Subject<'r> {
    fn lint(self) -> Lint {
        match self {
            Subject::Finding(finding) => Lint::Code(finding.code),
            Subject::Unproved(_) => Lint::Unproved,
        }
    }

    fn cause(self) -> &'r Place {
        match self {
            Subject::Finding(finding) => finding.cause(),
            Subject::Unproved(function) => &function.place,
        }
    }

    fn place(self) -> &'r Place {
        match self {
            Subject::Finding(finding) => &finding.place,
            Subject::Unproved(function) => &function.place,
        }
    }
}
