//! Holds the command's answer against what the markers say of a program.

use std::fmt;

use crate::marks::Mark;
use crate::program::Form;
use crate::report::{Finding, Report};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Proved,
    Unproved,
    FalseWarning,
    FalseError,
    CheckedNothing,
    Confirmed,
    ConfirmedElsewhere,
    Possible,
    Elsewhere,
    Missed,
    Unsound,
    Crash,
}

/// Each outcome, its name, and the form that can have it. Capitals mark a wrong answer, as opposed
/// to an imprecise one.
const OUTCOMES: [(Outcome, &str, Option<Form>); 12] = [
    (Outcome::Proved, "proved", Some(Form::Correct)),
    (Outcome::Unproved, "unproved", Some(Form::Correct)),
    (Outcome::FalseWarning, "false-warning", Some(Form::Correct)),
    (Outcome::FalseError, "FALSE-ERROR", Some(Form::Correct)),
    (Outcome::CheckedNothing, "CHECKED-NOTHING", Some(Form::Correct)),
    (Outcome::Confirmed, "confirmed", Some(Form::Faulty)),
    (Outcome::ConfirmedElsewhere, "confirmed-elsewhere", Some(Form::Faulty)),
    (Outcome::Possible, "possible", Some(Form::Faulty)),
    (Outcome::Elsewhere, "elsewhere", Some(Form::Faulty)),
    (Outcome::Missed, "missed", Some(Form::Faulty)),
    (Outcome::Unsound, "UNSOUND", Some(Form::Faulty)),
    (Outcome::Crash, "CRASH", None),
];

impl Outcome {
    pub fn of(report: Option<&Report>, marks: &[Mark]) -> Outcome {
        let Some(report) = report else { return Outcome::Crash };
        let is_marked = |finding: &&Finding| marks.iter().any(|mark| finding.is_at(mark));
        let marked: Vec<_> = report.findings.iter().filter(is_marked).collect();
        let has_error = report.findings.iter().any(Finding::is_confirmed);
        match marks.is_empty() {
            true if has_error => Outcome::FalseError,
            true if !report.findings.is_empty() => Outcome::FalseWarning,
            true if report.functions.is_empty() => Outcome::CheckedNothing,
            true if report.verdict == "proved" => Outcome::Proved,
            true => Outcome::Unproved,
            false if report.verdict == "proved" => Outcome::Unsound,
            false if marked.iter().any(|finding| finding.is_confirmed()) => Outcome::Confirmed,
            false if !marked.is_empty() => Outcome::Possible,
            false if has_error => Outcome::ConfirmedElsewhere,
            false if !report.findings.is_empty() => Outcome::Elsewhere,
            false => Outcome::Missed,
        }
    }

    pub fn parse_miss(name: &str) -> Result<Outcome, String> {
        let misses = || OUTCOMES.iter().filter(|row| !row.0.is_right());
        misses().find(|row| row.1 == name).map(|row| row.0).ok_or_else(|| {
            let names: Vec<_> = misses().map(|row| row.1).collect();
            format!("the outcome of a known miss is one of {}", names.join(", "))
        })
    }

    pub fn can_befall(self, form: Form) -> bool {
        self.row().2.is_none_or(|it| it == form)
    }

    fn is_right(self) -> bool {
        matches!(self, Outcome::Proved | Outcome::Confirmed)
    }

    fn row(self) -> (Outcome, &'static str, Option<Form>) {
        OUTCOMES.into_iter().find(|row| row.0 == self).expect("the table has every outcome")
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.row().1)
    }
}

/// The outcome must be the right one, unless a known miss names another for this form.
pub fn judge(outcome: Outcome, form: Form, known_misses: &[Outcome]) -> Result<(), String> {
    let known: Vec<_> = known_misses.iter().filter(|miss| miss.can_befall(form)).collect();
    match known[..] {
        [] if outcome.is_right() => Ok(()),
        [] => Err(format!(
            "The outcome of this {form} program is `{outcome}`. If that has to stay for now, add \
             `//@ known-miss: {outcome}: CAUSE`."
        )),
        [&miss] if miss == outcome => Ok(()),
        [miss] if outcome.is_right() => Err(format!(
            "The known miss `{miss}` is gone: the outcome is `{outcome}`. Delete its `//@ \
             known-miss` line, give the program a twin if it has none, and bless the snapshot."
        )),
        [miss] => Err(format!(
            "The known miss `{miss}` is now `{outcome}`. If that is better, change its `//@ \
             known-miss` line and bless the snapshot."
        )),
        _ => Err(format!("The {form} program has more than one known miss.")),
    }
}

/// A fault must be confirmed on each marked line, and on no other.
pub fn judge_every_marker(report: &Report, marks: &[Mark]) -> Result<(), String> {
    let confirmed = || report.findings.iter().filter(|finding| finding.is_confirmed());
    if let Some(mark) = marks.iter().find(|mark| !confirmed().any(|finding| finding.is_at(mark))) {
        return Err(format!("The fault at {}:{} is not confirmed.", mark.file_name, mark.line));
    }
    match confirmed().find(|finding| !marks.iter().any(|mark| finding.is_at(mark))) {
        Some(Finding { code, location, .. }) => {
            Err(format!("The `{code}` at {}:{} has no marker.", location.file, location.line))
        }
        None => Ok(()),
    }
}
