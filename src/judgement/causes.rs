//! Makes one diagnostic of all the findings that have one cause.

use std::cmp::Reverse;

use super::{Complaint, Subject};
use crate::levels::Level;
use crate::output::Diagnostic;
use crate::results::{Finding, Results};

/// The report has the rest.
const MOST_NOTES: usize = 8;

pub fn diagnostics(results: &Results, complaints: &[Complaint]) -> Vec<Diagnostic> {
    let mut groups: Vec<Vec<(&Finding, Level)>> = Vec::new();
    for Complaint { subject, level, .. } in complaints.iter().filter(|it| it.level != Level::Allow)
    {
        let Subject::Finding(finding) = subject else { continue };
        match groups.iter_mut().find(|group| have_one_cause(group[0].0, finding)) {
            Some(group) => group.push((finding, *level)),
            None => groups.push(vec![(finding, *level)]),
        }
    }
    groups.into_iter().map(|group| diagnostic(results, group)).collect()
}

/// Two files may each have a static function of one name.
fn have_one_cause(left: &Finding, right: &Finding) -> bool {
    let (left, right) = (left.cause(), right.cause());
    left.function.is_some() && (&left.function, &left.file) == (&right.function, &right.file)
}

/// The gravest finding leads, and of those the one with the shortest story.
fn diagnostic(results: &Results, mut group: Vec<(&Finding, Level)>) -> Diagnostic {
    let rank = |(finding, level): &(&Finding, Level)| {
        (Reverse(*level), finding.certainty, finding.trace.len())
    };
    let first = (0..group.len()).min_by_key(|&index| rank(&group[index])).unwrap_or(0);
    let (lead, level) = group.remove(first);
    let mut diagnostic = Diagnostic::of_finding(lead, level);
    for (Finding { code, message, place, .. }, _) in group.iter().take(MOST_NOTES) {
        let (file, line) = (results.relative(&place.file), place.start.line);
        diagnostic.notes.push(format!("also `{code}` at {file}:{line}: {message}"));
    }
    if group.len() > MOST_NOTES {
        diagnostic
            .notes
            .push(format!("and {} more, which `--report` lists", group.len() - MOST_NOTES));
    }
    diagnostic
}
