//! Shows the results: diagnostics in the chosen format, the summary, and the files for other tools.

mod diagnostic;
mod json;
pub mod report;
pub mod sarif;
mod sources;
mod terminal;
mod text;

use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use cargo_metadata::Message;
use colored::Colorize;
use shapecheck_analysis::{Effort, RootStats};

pub use self::diagnostic::Diagnostic;
pub use self::json::Package;
pub use self::report::Build;
pub use self::sources::Sources;
pub use self::terminal::Terminal;
use crate::cli::{MessageFormat, Options};
use crate::judgement::Judgement;
use crate::levels::Level;
use crate::results::Results;

/// Returns whether any is an error.
pub fn diagnostics(sources: &Sources, diagnostics: &[Diagnostic], format: MessageFormat) -> bool {
    let has_error = diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error);
    let is_coloured = colored::control::SHOULD_COLORIZE.should_colorize();
    for diagnostic in diagnostics {
        let human = |is_coloured| text::human(sources, diagnostic, is_coloured);
        let as_json = |text| to_stdout(&json::message(sources, diagnostic, text));
        match format {
            MessageFormat::Human => to_stderr(&(human(is_coloured) + "\n")),
            MessageFormat::Short => to_stderr(&text::short(sources, diagnostic, is_coloured)),
            MessageFormat::Json => as_json(human(false) + "\n\n"),
            MessageFormat::JsonDiagnosticRenderedAnsi => as_json(human(true) + "\n\n"),
            MessageFormat::JsonDiagnosticShort => {
                as_json(text::short(sources, diagnostic, false) + "\n")
            }
        }
    }
    if !matches!(format, MessageFormat::Human | MessageFormat::Short) {
        to_stdout(&json::finished(!has_error));
    }
    has_error
}

/// Shows a diagnostic of rustc's, if those are wanted.
pub fn forward(message: &Message, options: &Options) {
    let (Message::CompilerMessage(inner), true) = (message, options.compiler_messages) else {
        return;
    };
    match options.message_format {
        MessageFormat::Human | MessageFormat::Short => to_stderr(&inner.message.to_string()),
        _ => to_stdout(&serde_json::to_string(message).unwrap_or_default()),
    }
}

pub fn assumptions(results: &Results) {
    let assumptions = results.functions.iter().flat_map(|function| &function.assumptions);
    assumptions.collect::<BTreeSet<_>>().into_iter().for_each(|text| status("Assuming", text));
}

/// Standard output gets source and nothing else.
pub fn shapes(source: &str, results: &Results) {
    if source.is_empty() {
        return note("no linked structure was inferred");
    }
    to_stdout(source.trim_end());
    if results.count("proved") < results.functions.len() {
        note("not everything is proved, so a structure may have other forms as well");
    }
}

pub fn stats(stats: &[RootStats]) {
    for RootStats { root, effort, attempts, time } in stats {
        let Effort { disjuncts, iterations, steps } = effort;
        let seconds = time.as_secs_f64();
        let counts = format!("disjuncts={disjuncts} iterations={iterations} steps={steps}");
        status("Stats", &format!("{root}: {counts} attempts={attempts} time={seconds:.3}s"));
    }
}

pub fn summary(results: &Results, judgement: &Judgement, time: Duration) {
    let findings = &judgement.complaints[..results.findings.len()];
    match findings.iter().filter(|complaint| complaint.suppression.is_some()).count() {
        0 => {}
        1 => status("Suppressed", "1 finding"),
        count => status("Suppressed", &format!("{count} findings")),
    }
    let [proved, faulty, unproved] = ["proved", "faulty", "unproved"].map(|it| results.count(it));
    let seconds = time.as_secs_f64();
    status(
        "Finished",
        &format!("{proved} proved, {faulty} faulty, {unproved} unproved in {seconds:.2}s"),
    );
}

pub fn status(verb: &str, text: &str) {
    to_stderr(&format!("{} {text}", format!("{verb:>12}").green().bold()));
}

pub fn note(text: &str) {
    to_stderr(&format!("{} {text}", "note:".green().bold()));
}

/// A closed pipe is no reason to stop: the report and the exit status still count.
pub fn to_stdout(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub fn to_stderr(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
