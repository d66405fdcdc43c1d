//! Shows an outcome: diagnostics in the chosen format, the summary, and the report.

mod diagnostic;
mod json;
mod report;
mod sources;
mod terminal;
mod text;

use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use colored::Colorize;
use shapecheck_analysis::{Effort, Outcome, RootStats, Verdict};

use self::diagnostic::Diagnostic;
pub use self::json::Package;
pub use self::report::Build;
use self::sources::Sources;
pub use self::terminal::Terminal;
use crate::check::Subject;
use crate::cli::{MessageFormat, Request};
use crate::error::Result;
use crate::levels::{Level, Levels};
use crate::settings::Settings;
use crate::shapes;

/// Returns whether anything was at the level of an error.
pub fn present(
    subject: &Subject,
    outcome: &Outcome,
    request: &Request,
    settings: &Settings,
    time: Duration,
) -> Result<bool> {
    let options = &request.options;
    let sources = Sources::new(&subject.program, &subject.root);
    if let Some(path) = &options.report {
        report::write(
            path,
            &sources,
            &subject.build,
            outcome,
            &levels(subject, request, settings),
        )?;
    }
    let diagnostics =
        diagnostic::collect(outcome, &levels(subject, request, settings), options.verbose > 0);
    let has_error = show(subject, &diagnostics, options.message_format);
    if options.verbose > 0 {
        let assumptions = outcome.functions.iter().flat_map(|function| &function.assumptions);
        assumptions.collect::<BTreeSet<_>>().into_iter().for_each(|text| status("Assuming", text));
    }
    if !options.quiet {
        summarise(outcome, time);
    }
    Ok(has_error)
}

fn levels<'a>(subject: &'a Subject, request: &'a Request, settings: &'a Settings) -> Levels<'a> {
    Levels { flags: &request.levels, settings, program: &subject.program }
}

/// Standard output gets source and nothing else.
pub fn present_shapes(
    subject: &Subject,
    outcome: &Outcome,
    request: &Request,
    settings: &Settings,
    time: Duration,
) -> Result<()> {
    if let Some(path) = &request.options.report {
        let sources = Sources::new(&subject.program, &subject.root);
        report::write(
            path,
            &sources,
            &subject.build,
            outcome,
            &levels(subject, request, settings),
        )?;
    }
    let source = shapes::print(&subject.program, &outcome.shapes);
    let is_proved = outcome.functions.iter().all(|function| function.verdict == Verdict::Proved);
    let note = |text| to_stderr(&format!("{} {text}", "note:".green().bold()));
    if source.is_empty() {
        note("no linked structure was inferred");
    } else {
        to_stdout(source.trim_end());
        if !is_proved {
            note("not everything is proved, so a structure may have other forms as well");
        }
    }
    if !request.options.quiet {
        summarise(outcome, time);
    }
    Ok(())
}

pub fn present_stats(outcome: &Outcome) {
    for RootStats { root, effort, attempts, time } in &outcome.stats {
        let Effort { disjuncts, iterations, steps } = effort;
        let seconds = time.as_secs_f64();
        let counts = format!("disjuncts={disjuncts} iterations={iterations} steps={steps}");
        status("Stats", &format!("{root}: {counts} attempts={attempts} time={seconds:.3}s"));
    }
}

pub fn present_invalid_checkers(subject: &Subject, outcome: &Outcome, format: MessageFormat) {
    let checkers = outcome.invalid_checkers.iter();
    show(subject, &checkers.map(diagnostic::of_invalid_checker).collect::<Vec<_>>(), format);
}

/// Returns whether any is an error.
fn show(subject: &Subject, diagnostics: &[Diagnostic], format: MessageFormat) -> bool {
    let sources = Sources::new(&subject.program, &subject.root);
    let has_error = diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error);
    let is_coloured = colored::control::SHOULD_COLORIZE.should_colorize();
    for diagnostic in diagnostics {
        let human = |is_coloured| text::human(&sources, diagnostic, is_coloured);
        let as_json =
            |text| to_stdout(&json::message(&sources, &subject.packages, diagnostic, text));
        match format {
            MessageFormat::Human => to_stderr(&(human(is_coloured) + "\n")),
            MessageFormat::Short => to_stderr(&text::short(&sources, diagnostic, is_coloured)),
            MessageFormat::Json => as_json(human(false) + "\n\n"),
            MessageFormat::JsonDiagnosticRenderedAnsi => as_json(human(true) + "\n\n"),
            MessageFormat::JsonDiagnosticShort => {
                as_json(text::short(&sources, diagnostic, false) + "\n")
            }
        }
    }
    if !matches!(format, MessageFormat::Human | MessageFormat::Short) {
        to_stdout(&json::finished(!has_error));
    }
    has_error
}

fn summarise(outcome: &Outcome, time: Duration) {
    let count = |verdict| outcome.functions.iter().filter(|it| it.verdict == verdict).count();
    let (proved, faulty) = (count(Verdict::Proved), count(Verdict::Faulty));
    let (unproved, seconds) = (outcome.functions.len() - proved - faulty, time.as_secs_f64());
    status(
        "Finished",
        &format!("{proved} proved, {faulty} faulty, {unproved} unproved in {seconds:.2}s"),
    );
}

fn status(verb: &str, text: &str) {
    to_stderr(&format!("{} {text}", format!("{verb:>12}").green().bold()));
}

/// A closed pipe is no reason to stop: the report and the exit status still count.
pub fn to_stdout(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub fn to_stderr(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
