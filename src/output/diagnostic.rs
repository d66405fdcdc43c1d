//! What is said about an outcome, in a form that every format is made from.

use shapecheck_analysis::{Certainty, Finding, Outcome, StepKind, Verdict};
use shapecheck_ir::{InvalidChecker, SpanId};

use crate::levels::{Level, Levels};

pub struct Diagnostic {
    pub level: Level,
    /// With the tool's prefix.
    pub code: String,
    /// One line.
    pub message: String,
    pub primary: Label,
    pub secondary: Vec<Label>,
    pub notes: Vec<String>,
}

#[derive(PartialEq, Eq)]
pub struct Label {
    pub span: SpanId,
    pub text: String,
}

/// The diagnostics that are not allowed: findings, then unproved functions.
pub fn collect(outcome: &Outcome, levels: &Levels, is_verbose: bool) -> Vec<Diagnostic> {
    let findings = outcome.findings.iter().map(|it| of_finding(it, levels.of_finding(it)));
    let unproved = outcome.functions.iter().filter_map(|function| {
        let Verdict::Unproved(reason) = &function.verdict else { return None };
        let source = &levels.program.source_functions[function.function];
        Some(Diagnostic {
            level: levels.of_unproved(source.span, is_verbose),
            code: "shapecheck::unproved".into(),
            message: one_line(&format!("`{}` is not proved: {reason}", source.name)),
            primary: Label { span: source.span, text: String::new() },
            secondary: Vec::new(),
            notes: Vec::new(),
        })
    });
    findings.chain(unproved).filter(|diagnostic| diagnostic.level != Level::Allow).collect()
}

/// No level applies to these: they keep the check from running.
pub fn of_invalid_checker(checker: &InvalidChecker) -> Diagnostic {
    Diagnostic {
        level: Level::Error,
        code: "shapecheck::invalid-checker".into(),
        message: one_line(&checker.message),
        primary: Label { span: checker.span, text: String::new() },
        secondary: Vec::new(),
        notes: vec!["a contract calls it, so nothing was checked".into()],
    }
}

fn of_finding(finding: &Finding, level: Level) -> Diagnostic {
    let primary = Label { span: finding.span, text: finding.label.clone() };
    let (mut secondary, mut client) = (Vec::new(), String::new());
    for step in &finding.trace {
        let label = Label { span: step.span, text: step.message.clone() };
        match step.kind {
            StepKind::Client => client += &format!("\n    {}", step.message),
            StepKind::Block | StepKind::Call if label == primary || secondary.contains(&label) => {}
            StepKind::Block | StepKind::Call => secondary.push(label),
        }
    }
    let mut notes = Vec::new();
    if !client.is_empty() {
        notes.push(format!("safe code can trigger this:{client}"));
    }
    if finding.certainty == Certainty::Possible {
        notes.push("the proof fails here, but no run was found that shows the fault".into());
    }
    let code = format!("shapecheck::{}", finding.code);
    Diagnostic { level, code, message: one_line(&finding.message), primary, secondary, notes }
}

/// The problem matchers of CI systems expect the place on the line after the headline.
fn one_line(text: &str) -> String {
    text.lines().collect::<Vec<_>>().join(" ")
}
