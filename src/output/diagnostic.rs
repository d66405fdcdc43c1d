//! What is said about the results, in a form that every format is made from.

use shapecheck_analysis::{Certainty, StepKind};

use crate::levels::{Level, Lint};
use crate::results::{Finding, Function, Place, Step};

pub struct Diagnostic {
    pub level: Level,
    /// None for an invalid checker, which no level applies to.
    pub lint: Option<Lint>,
    /// One line.
    pub message: String,
    pub primary: Label,
    pub secondary: Vec<Label>,
    pub notes: Vec<String>,
    /// The story that leads to the primary place, in order.
    pub flow: Vec<Label>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

impl Diagnostic {
    pub fn new(lint: Lint, level: Level, message: &str, place: Place) -> Diagnostic {
        Diagnostic {
            level,
            lint: Some(lint),
            // The problem matchers of CI systems expect the place on the line after the headline.
            message: message.lines().collect::<Vec<_>>().join(" "),
            primary: Label { place, text: String::new() },
            secondary: Vec::new(),
            notes: Vec::new(),
            flow: Vec::new(),
        }
    }

    pub fn with_note(mut self, note: &str) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    pub fn of_finding(finding: &Finding, level: Level) -> Diagnostic {
        let mut this = Diagnostic::new(
            Lint::Code(finding.code),
            level,
            &finding.message,
            finding.place.clone(),
        );
        this.primary.text = finding.label.clone();
        if let Some(place) = finding.broken_at.clone().filter(|it| *it != finding.place) {
            let name = place.function.as_deref().unwrap_or_default();
            this.message = format!("`{name}` leads to a fault in a later call: {}", this.message);
            let is_told = |it: &&Step| it.kind == StepKind::Block && it.place == place;
            let text = finding
                .trace
                .iter()
                .rfind(is_told)
                .map_or("the value is left broken here", |it| &it.message);
            this.secondary
                .push(std::mem::replace(&mut this.primary, Label { place, text: text.into() }));
        }
        let mut lines = Vec::new();
        for step in &finding.trace {
            let label = Label { place: step.place.clone(), text: step.message.clone() };
            if step.kind == StepKind::SafeCode {
                lines.push(&*step.message);
            } else if label != this.primary && !this.secondary.contains(&label) {
                this.secondary.push(label.clone());
            }
            this.flow.push(label);
        }
        let safe_code: String =
            shortened(&lines).iter().map(|line| format!("\n    {line}")).collect();
        let is_told = !safe_code.is_empty();
        this.notes.extend(match (&finding.objection, finding.certainty) {
            (Some(why), _) if is_told => {
                Some(format!("this code would trigger it, but {why}{safe_code}"))
            }
            (Some(why), _) => Some(format!("a run shows the fault, but {why}")),
            (None, _) if is_told => Some(format!("safe code can trigger this:{safe_code}")),
            (None, Certainty::Possible) => {
                Some("the proof fails here, but no run was found that shows the fault".into())
            }
            (None, Certainty::Confirmed) => None,
        });
        this
    }

    pub fn of_unproved(function: &Function, level: Level) -> Diagnostic {
        let reason = function.reason().unwrap_or_default();
        let message = format!("`{}` is not proved: {reason}", function.name);
        Diagnostic::new(Lint::Unproved, level, &message, function.place.clone())
    }

    pub fn of_invalid_checker(message: &str, place: Place) -> Diagnostic {
        Diagnostic { lint: None, ..Diagnostic::new(Lint::Warnings, Level::Error, message, place) }
            .with_note("a contract calls it, so nothing was checked")
    }

    /// With the tool's prefix.
    pub fn code(&self) -> String {
        format!("shapecheck::{}", self.lint.map_or("invalid-checker", Lint::name))
    }
}

/// Lines that differ only in their numbers are shown by the first two and the last.
fn shortened(lines: &[&str]) -> Vec<String> {
    let pattern = |line: &str| line.replace(|it: char| it.is_ascii_digit(), "");
    let alike = lines.chunk_by(|left, right| pattern(left) == pattern(right));
    let shorten = |lines: &[&str]| match lines {
        [first, second, rest @ .., last] if rest.len() > 3 => {
            [first, second, &&*format!("// {} more like that.", rest.len()), last]
                .map(|it| it.to_string())
                .to_vec()
        }
        _ => lines.iter().map(|it| it.to_string()).collect(),
    };
    alike.flat_map(shorten).collect()
}
