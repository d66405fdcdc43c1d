//! The findings that a baseline accepts, and which of them a run can speak for.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::baseline::File;
use super::coverage::{Coverage, Presence, Site};
use super::scope::Scope;
use super::{Complaint, Subject};
use crate::levels::{Level, Lint};
use crate::output::Diagnostic;
use crate::results::Results;

pub type Complaints<'a, 'r> = BTreeMap<Identity, Vec<&'a mut Complaint<'r>>>;

#[derive(Serialize, Deserialize)]
pub struct Accepted {
    #[serde(flatten)]
    pub identity: Identity,
    pub count: usize,
    /// The other functions in which its stories start. A fault in a library may only show when a
    /// test or an example calls it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    from: BTreeSet<Site>,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    #[serde(flatten)]
    site: Site,
    code: String,
    /// A possible finding that becomes confirmed is news.
    certainty: Option<String>,
}

impl Identity {
    pub fn of(results: &Results, cause: Subject) -> Identity {
        let site = Site::of(results, cause.place());
        let (site, certainty) = match cause {
            Subject::Finding(finding) => (site, Some(finding.certainty_name().into())),
            Subject::Unproved(it) => (Site { function: Some(it.name.clone()), ..site }, None),
        };
        Identity { site, code: cause.lint().name().into(), certainty }
    }
}

/// Today's entries, and the earlier ones that this run did not check.
pub fn record(
    earlier: Vec<Accepted>,
    complaints: &Complaints,
    coverage: &Coverage,
) -> Vec<Accepted> {
    let mut entries: BTreeMap<_, _> =
        earlier.into_iter().map(|entry| (entry.identity.clone(), entry)).collect();
    entries.retain(|identity, it| complaints.contains_key(identity) || !it.is_checked(coverage));
    for (identity, all) in complaints {
        let today = Accepted::new(identity, all, coverage);
        match entries.get_mut(identity) {
            // An entry stays while its cause does, even if this run's levels hide that.
            Some(entry) => entry.update(today, coverage),
            None if matches!(all[0].level, Level::Warning | Level::Error) => {
                entries.insert(identity.clone(), today);
            }
            None => {}
        }
    }
    entries.into_values().collect()
}

impl Accepted {
    fn new(identity: &Identity, complaints: &[&mut Complaint], coverage: &Coverage) -> Accepted {
        let starts = complaints.iter().filter_map(|complaint| match complaint.subject {
            Subject::Finding(finding) => finding.trace.first(),
            Subject::Unproved(_) => None,
        });
        let starts = starts.map(|step| Site::of(coverage.sources.results, &step.place));
        let from = starts.filter(|site| *site != identity.site).collect();
        let (count, scope) = (complaints.len(), coverage.scope.clone());
        Accepted { identity: identity.clone(), count, from, scope }
    }

    fn update(&mut self, today: Accepted, coverage: &Coverage) {
        if self.starts_in_skipped_code(coverage) {
            self.count = self.count.max(today.count);
        } else if today.count >= self.count || self.is_checked(coverage) {
            // A narrower run that sees the same leaves the entry as it is.
            if today.count != self.count || !self.scope.includes(&today.scope) || self.is_unproved()
            {
                *self = today;
            }
        }
    }

    pub fn staleness(&self, complaints: &Complaints, baseline: &File) -> Option<Diagnostic> {
        let Accepted { identity: Identity { site, code, .. }, count, .. } = self;
        let left = complaints.get(&self.identity).map_or(0, Vec::len);
        (left < *count && self.is_checked(baseline.coverage)).then(|| {
            let name = site.function.as_ref().unwrap_or(&site.file);
            let left = if left == 0 { "none".into() } else { left.to_string() };
            let message =
                format!("the baseline accepts {count} `{code}` in `{name}`, which now has {left}");
            baseline.stale(name, &message)
        })
    }

    /// Whether this run would have found all that the entry stands for.
    fn is_checked(&self, coverage: &Coverage) -> bool {
        match coverage.presence(&self.identity.site, &self.scope) {
            Presence::Skipped => false,
            Presence::Gone => !coverage.is_unread(&self.identity.site),
            Presence::Compiled if self.starts_in_skipped_code(coverage) => false,
            Presence::Compiled if !self.scope.is_known() => true,
            // Any target that calls a function can cost it its proof, and no story says which did.
            Presence::Compiled if self.is_unproved() => coverage.scope.includes(&self.scope),
            Presence::Compiled => coverage.scope.has_conditions_of(&self.scope),
        }
    }

    fn starts_in_skipped_code(&self, coverage: &Coverage) -> bool {
        self.from.iter().any(|site| {
            coverage.presence(site, &self.scope) == Presence::Skipped || coverage.is_unread(site)
        })
    }

    fn is_unproved(&self) -> bool {
        self.identity.code == Lint::Unproved.name()
    }
}
