//! The proofs that a baseline records, and whether they still stand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use shapecheck_analysis::Verdict;

use super::baseline::{File, lost, portable};
use crate::output::Diagnostic;
use crate::results::{Function, Results};

#[derive(Serialize, Deserialize)]
pub struct Proof {
    file: String,
    function: String,
    assumptions: BTreeSet<String>,
}

/// By file and name. A macro may give several functions the same ones.
fn by_name<'r>(
    results: &Results,
    functions: &[&'r Function],
) -> BTreeMap<(String, String), Vec<&'r Function>> {
    let mut named = BTreeMap::<_, Vec<_>>::new();
    for &function in functions {
        let key = (portable(results, &function.place), function.name.clone());
        named.entry(key).or_default().push(function);
    }
    named
}

pub fn record(results: &Results, functions: &[&Function]) -> Vec<Proof> {
    let named = by_name(results, functions).into_iter();
    let proved = named.filter(|(_, all)| all.iter().all(|it| it.verdict == Verdict::Proved));
    let proof = |((file, function), all): (_, Vec<&Function>)| {
        let assumptions = all.iter().flat_map(|it| it.assumptions.clone()).collect();
        Proof { file, function, assumptions }
    };
    proved.map(proof).collect()
}

pub fn compare(recorded: &[Proof], functions: &[&Function], baseline: &File) -> Vec<Diagnostic> {
    let named = by_name(baseline.sources.results, functions);
    let mut diagnostics = Vec::new();
    for Proof { file, function: name, assumptions } in recorded {
        let in_file = |name: &str| named.get(&(file.clone(), name.to_owned())).cloned();
        // A file that cannot be read is listed under its own name, in place of its functions.
        let unread = || in_file(Path::new(file).file_name()?.to_str()?);
        let moved = || Some(functions.iter().copied().filter(|it| it.name == *name).collect());
        let today: Vec<_> = in_file(name).or_else(unread).or_else(moved).unwrap_or_default();
        if today.is_empty() {
            let message =
                format!("the baseline records a proof of `{name}`, which is no longer listed");
            diagnostics.push(baseline.stale(name, &message));
        }
        for function in today {
            let gained = function.assumptions.iter().filter(|it| !assumptions.contains(*it));
            let gained = gained.map(String::as_str).collect::<Vec<_>>().join("; ");
            let message = match &function.verdict {
                Verdict::Proved if gained.is_empty() => continue,
                Verdict::Proved => format!("the proof of `{name}` now assumes more: {gained}"),
                Verdict::Faulty => format!("`{name}` was proved, and is now faulty"),
                Verdict::Unproved(reason) => format!("`{name}` is no longer proved: {reason}"),
            };
            diagnostics.push(lost(&message, function.place.clone()));
        }
    }
    diagnostics
}
