//! `// shapecheck: allow(CODE) reason`.

use std::ops::Range;

use super::{Complaint, Suppression};
use crate::levels::{Level, Lint};
use crate::output::{Diagnostic, Sources};
use crate::results::Place;
use crate::settings::Settings;
use crate::tokens::{self, Kind, Token};

const PREFIX: &str = "shapecheck:";
const FORM: &str = "write `// shapecheck: allow(CODE) reason`";

/// Suppresses what the comments allow, and reports those that allow nothing.
pub fn apply(
    sources: &Sources,
    settings: &Settings,
    complaints: &mut [Complaint],
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for file in &sources.results.files {
        let source = sources.text(file);
        if !source.text.contains(PREFIX) {
            continue;
        }
        let tokens = tokens::split(&source.text, tokens::is_rust(file));
        for (index, token) in tokens.iter().enumerate() {
            let Some(directive) = directive(token) else { continue };
            let scope = scope(&source.text, &tokens, index);
            let mut allow = |lint: Lint| {
                let covered = complaints.iter_mut().filter(|complaint| {
                    let is_inside = |place: &Place| {
                        place.file == *file
                            && source.range(place).is_some_and(|it| scope.contains(&it.start))
                    };
                    let Complaint { subject, .. } = complaint;
                    subject.lint() == lint
                        && (is_inside(subject.place()) || is_inside(subject.cause()))
                });
                covered.map(|complaint| complaint.suppress(Suppression::Comment)).count()
            };
            let messages = match lints(directive) {
                Err(why) => vec![format!("this comment allows nothing: {why}")],
                Ok(lints) => (lints.into_iter().filter(|&lint| allow(lint) == 0))
                    .map(|lint| format!("there is no `{}` here to allow", lint.name()))
                    .collect(),
            };
            let Range { start, end } = token.range();
            let place = Place::at(file, source.position(start), source.position(end));
            diagnostics.extend(messages.into_iter().filter(|_| !settings.excludes(file)).map(
                |message| {
                    Diagnostic::new(Lint::UnusedAllow, Level::Warning, &message, place.clone())
                },
            ));
        }
    }
    diagnostics
}

/// What follows the prefix, in a comment that starts with it.
fn directive<'a>(token: &Token<'a>) -> Option<&'a str> {
    let text = token.text.get(2..).filter(|_| token.kind == Kind::Comment)?;
    let rest = text.trim_end_matches("*/").trim().strip_prefix(PREFIX)?;
    // `shapecheck::requires!` is a path, in code that is commented out.
    (!rest.starts_with(':')).then(|| rest.trim_start())
}

fn lints(directive: &str) -> Result<Vec<Lint>, String> {
    let (names, reason) =
        directive.strip_prefix("allow(").and_then(|it| it.split_once(')')).ok_or(FORM)?;
    let lint = |name: &str| match name.trim().parse()? {
        lint @ (Lint::Code(_) | Lint::Unproved) => Ok(lint),
        other => Err(format!("`{}` is neither a code nor `unproved`", other.name())),
    };
    let lints = names.split(',').map(lint).collect::<Result<_, String>>()?;
    match reason.contains(char::is_alphanumeric) {
        true => Ok(lints),
        false => Err(format!("it gives no reason; {FORM}")),
    }
}

/// After code, a comment covers its own line. Otherwise it covers the next statement or item.
fn scope(text: &str, tokens: &[Token], index: usize) -> Range<usize> {
    let start = tokens[index].start;
    let line = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let mut earlier = tokens[..index].iter().rev().take_while(|token| token.range().end > line);
    if earlier.any(|token| token.kind != Kind::Comment) {
        return line..text[start..].find('\n').map_or(text.len(), |at| start + at);
    }
    tokens::extent(&tokens[index..]).unwrap_or_default()
}
