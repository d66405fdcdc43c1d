//! Shows the results: diagnostics in the chosen format, the summary, and the files for other tools.

mod diagnostic;
pub mod escape;
mod json;
pub mod report;
pub mod sarif;
mod sources;
mod streams;
mod terminal;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use cargo_metadata::Message;
use colored::Colorize;
use shapecheck_analysis::{Effort, RootStats};

pub use self::diagnostic::Diagnostic;
pub use self::json::Package;
pub use self::report::Build;
pub use self::sources::Sources;
pub use self::streams::{finish, start_log, to_stderr, to_stdout, usage};
use self::streams::{json_to_stdout, styled_to_stderr, tagged_to_stderr};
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
        let render = |is_coloured| match format.is_short {
            true => text::short(sources, diagnostic, is_coloured),
            false => text::human(sources, diagnostic, is_coloured) + "\n",
        };
        if format.has_json_diagnostics {
            // Tools print this field as it is.
            let rendered = escape::styled(&render(format.is_ansi)) + "\n";
            json_to_stdout(&json::message(sources, diagnostic, rendered));
        } else {
            styled_to_stderr(&render(is_coloured));
        }
    }
    if format.is_json {
        json_to_stdout(&json::finished(!has_error));
    }
    has_error
}

/// Shows a diagnostic of rustc's, if those are wanted.
pub fn forward(message: &Message, options: &Options) {
    let (Message::CompilerMessage(inner), true) = (message, options.compiler_messages) else {
        return;
    };
    match options.message_format.has_json_diagnostics {
        true => json_to_stdout(&serde_json::to_string(message).unwrap_or_default()),
        false => to_stderr(&inner.message.to_string()),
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
    for RootStats { root, effort, attempts, time, .. } in stats {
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
        &format!(
            "{proved} proved, {faulty} faulty, {unproved} unproved{} in {seconds:.2}s",
            waiting(results)
        ),
    );
}

/// ` (12 only wait for `push` and 1 more)`, naming the function that the most wait for.
fn waiting(results: &Results) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for name in results.functions.iter().flat_map(|function| &function.blocked_by) {
        *counts.entry(name).or_default() += 1;
    }
    let Some((first, _)) = counts.iter().rev().max_by_key(|entry| entry.1) else {
        return String::new();
    };
    let count = results.functions.iter().filter(|it| !it.blocked_by.is_empty()).count();
    let verb = if count == 1 { "waits" } else { "wait" };
    match counts.len() - 1 {
        0 => format!(" ({count} only {verb} for `{first}`)"),
        more => format!(" ({count} only {verb} for `{first}` and {more} more)"),
    }
}

pub fn status(verb: &str, text: &str) {
    tagged_to_stderr(format!("{verb:>12}").green().bold(), &escape::line(text));
}

pub fn note(text: &str) {
    tagged_to_stderr("note:".green().bold(), text);
}
