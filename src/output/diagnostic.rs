//! What is said about the results, in a form that every format is made from.

use shapecheck_analysis::{Certainty, StepKind};

use crate::levels::{Level, Lint};
use crate::results::{Finding, Function, Place};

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
        let mut safe_code = String::new();
        for step in &finding.trace {
            let label = Label { place: step.place.clone(), text: step.message.clone() };
            if step.kind == StepKind::SafeCode {
                safe_code += &format!("\n    {}", step.message);
            } else if label != this.primary && !this.secondary.contains(&label) {
                this.secondary.push(label.clone());
            }
            this.flow.push(label);
        }
        if !safe_code.is_empty() {
            this.notes.push(format!("safe code can trigger this:{safe_code}"));
        }
        if finding.certainty == Certainty::Possible {
            this.notes
                .push("the proof fails here, but no run was found that shows the fault".into());
        }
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
