//! Makes one diagnostic of all the findings that have one cause.

use std::cmp::Reverse;

use shapecheck_ir::Code;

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

fn have_one_cause(left: &Finding, right: &Finding) -> bool {
    // A dependency that makes an uninitialised value does so whoever calls it.
    let maker = |it: &Finding| {
        it.dependency.clone().filter(|_| it.code == Code::UninitRead && it.broken_at.is_none())
    };
    let has_one_maker = maker(left).is_some() && maker(left) == maker(right);
    let (left, right) = (left.cause(), right.cause());
    // Two files may each have a static function of one name, and a macro may write several at one place.
    let is_one_function = left.function.is_some() && left.function == right.function;
    has_one_maker
        || left.file == right.file
            && (is_one_function || (left.start, left.end) == (right.start, right.end))
}

/// The gravest finding leads, and of those the one with the shortest story.
fn diagnostic(results: &Results, mut group: Vec<(&Finding, Level)>) -> Diagnostic {
    let rank = |(finding, level): &(&Finding, Level)| {
        (Reverse(*level), finding.certainty, finding.trace.len())
    };
    let first = (0..group.len()).min_by_key(|&index| rank(&group[index])).unwrap_or(0);
    let (lead, level) = group.remove(first);
    let mut diagnostic = Diagnostic::of_finding(lead, level);
    let dependency = lead.dependency.as_deref().map(|file| results.relative(file));
    diagnostic
        .notes
        .extend(dependency.map(|file| format!("the fault is in a dependency, in {file}")));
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
