//! The proofs that a baseline records, and whether they still stand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use shapecheck_analysis::{CauseKind, Verdict};

use super::baseline::{File, lost};
use super::coverage::{Coverage, Presence, Site};
use super::scope::Scope;
use crate::output::Diagnostic;
use crate::results::{Function, Results};

#[derive(Serialize, Deserialize)]
pub struct Proof {
    #[serde(flatten)]
    site: Site,
    assumptions: BTreeSet<String>,
    #[serde(flatten)]
    scope: Scope,
}

/// A macro may give several functions the same file and name.
type BySite<'r> = BTreeMap<Site, Vec<&'r Function>>;

fn by_site<'r>(results: &Results, functions: &[&'r Function]) -> BySite<'r> {
    let mut named = BySite::new();
    for &function in functions {
        let site = Site::of(results, &function.place);
        named
            .entry(Site { function: Some(function.name.clone()), ..site })
            .or_default()
            .push(function);
    }
    named
}

/// Today's proofs, and the earlier ones that this run did not check.
pub fn record(earlier: Vec<Proof>, functions: &[&Function], coverage: &Coverage) -> Vec<Proof> {
    let named = by_site(coverage.sources.results, functions);
    let is_proved = |all: &[&Function]| all.iter().all(|it| it.verdict == Verdict::Proved);
    let mut proofs: BTreeMap<_, _> = earlier.into_iter().map(|it| (it.site.clone(), it)).collect();
    proofs.retain(|site, proof| {
        named.get(site).is_some_and(|all| is_proved(all)) || !proof.is_checked(&named, coverage)
    });
    for (site, all) in named.into_iter().filter(|(_, all)| is_proved(all)) {
        let assumptions: BTreeSet<_> = all.iter().flat_map(|it| it.assumptions.clone()).collect();
        let scope = coverage.scope.clone();
        match proofs.get_mut(&site) {
            // The targets that a narrower run leaves out may be those that need an assumption.
            Some(proof) if proof.scope.includes(&scope) && !scope.includes(&proof.scope) => {
                proof.assumptions.extend(assumptions)
            }
            _ => _ = proofs.insert(site.clone(), Proof { site, assumptions, scope }),
        }
    }
    proofs.into_values().collect()
}

pub fn compare(recorded: &[Proof], functions: &[&Function], baseline: &File) -> Vec<Diagnostic> {
    let named = by_site(baseline.coverage.sources.results, functions);
    let mut diagnostics = Vec::new();
    for Proof { site, assumptions, .. } in
        recorded.iter().filter(|proof| proof.is_checked(&named, baseline.coverage))
    {
        let (file, name) = (&site.file, site.function.as_ref().unwrap_or(&site.file));
        let in_file = |name: &str| {
            named.get(&Site { file: file.clone(), function: Some(name.into()) }).cloned()
        };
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

impl Proof {
    /// Whether this run would have made the proof again, if it still holds.
    fn is_checked(&self, named: &BySite, coverage: &Coverage) -> bool {
        match coverage.presence(&self.site, &self.scope) {
            Presence::Gone => true,
            // To become unreadable or excluded is to lose a proof, whatever was selected.
            Presence::Skipped => coverage.is_unread(&self.site) || coverage.is_excluded(&self.site),
            Presence::Compiled if !self.scope.is_known() => true,
            // Its only callers may be in the targets that were left out.
            Presence::Compiled => {
                coverage.scope.includes(&self.scope) || !self.is_unreached(named, coverage)
            }
        }
    }

    fn is_unreached(&self, named: &BySite, coverage: &Coverage) -> bool {
        let results = coverage.sources.results;
        let mut unlisted = results.unlisted.iter().filter(|it| it.needs_proof);
        // C is only listed if it is exported, and then it needs no caller to be checked.
        let lacks_caller = |function: &&Function| {
            let cause = function.root_cause.as_ref();
            function.is_rust && cause.is_some_and(|it| it.kind == CauseKind::Unreached)
        };
        match named.get(&self.site) {
            Some(listed) => listed.iter().all(lacks_caller),
            None => unlisted.any(|it| Site::of(results, &it.place) == self.site),
        }
    }
}
