//! The file of accepted findings and recorded proofs.
//!
//! Users commit it, so every later release must read format 1. It holds no line numbers: a finding
//! is known by its code, file and function, as in PHPStan's baselines.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::accepted::{self, Accepted, Complaints, Identity};
use super::coverage::Coverage;
use super::proofs::{self, Proof};
use super::{Complaint, Suppression};
use crate::cli::Options;
use crate::error::{Context, Error, Result};
use crate::files;
use crate::levels::{Level, Lint};
use crate::output::{self, Diagnostic};
use crate::project::Member;
use crate::results::{Function, Place, Position, Results};

const FORMAT: u64 = 1;
const CURE: &str = "`--update-baseline` records the present state";

#[derive(Serialize, Deserialize)]
struct Baseline {
    format: u64,
    builds: Vec<Section>,
}

#[derive(Serialize, Deserialize)]
struct Section {
    #[serde(flatten)]
    build: Build,
    findings: Vec<Accepted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    proofs: Option<Vec<Proof>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Build {
    package: Option<String>,
    target: Option<String>,
    features: Vec<String>,
}

/// The part of the results that belongs to one member.
struct Share<'a, 'r> {
    build: Build,
    complaints: Complaints<'a, 'r>,
    functions: Vec<&'a Function>,
}

/// Suppresses what the baseline accepts, after updating it if that is asked for. Reports its stale
/// entries and the proofs that were lost.
pub fn apply(
    path: &Path,
    coverage: &Coverage,
    members: &[Member],
    options: &Options,
    complaints: &mut [Complaint],
) -> Result<Vec<Diagnostic>> {
    let mut baseline = match (path.exists(), options.update_baseline) {
        (true, _) => files::read_versioned(path, "baseline", FORMAT)?,
        (false, true) => Baseline { format: FORMAT, builds: Vec::new() },
        (false, false) => {
            let path = path.display();
            return Err(Error::new(format!("there is no baseline `{path}`; {CURE}")));
        }
    };
    let mut shares = shares(coverage.sources.results, members, complaints);
    if options.update_baseline {
        let counts = shares.iter().map(|it| baseline.record(it, coverage, options.record_proofs));
        let (findings, proofs) = counts.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        files::write_json(path, &baseline)?;
        if !options.quiet {
            let path = path.display();
            output::status("Recorded", &format!("{findings} accepted, {proofs} proved in {path}"));
        }
    }
    let file = File { path: std::path::absolute(path).cannot("find", path)?, coverage };
    Ok(shares.iter_mut().flat_map(|share| baseline.compare(share, &file)).collect())
}

fn shares<'a, 'r>(
    results: &'a Results,
    members: &[Member],
    complaints: &'a mut [Complaint<'r>],
) -> Vec<Share<'a, 'r>> {
    let share = |member: &Member| Share {
        build: Build {
            package: member.name.clone(),
            target: results.build.target.clone(),
            features: member.features.clone(),
        },
        complaints: Complaints::new(),
        functions: Vec::new(),
    };
    let mut shares: Vec<_> = members.iter().map(share).collect();
    let owner = |place: &Place| Member::holding(members, &place.file);
    for function in &results.functions {
        shares[owner(&function.place)].functions.push(function);
    }
    for complaint in complaints.iter_mut().filter(|it| it.suppression.is_none()) {
        let (share, identity) =
            (owner(complaint.subject.place()), Identity::of(results, complaint.subject));
        shares[share].complaints.entry(identity).or_default().push(complaint);
    }
    shares
}

impl Baseline {
    /// Updates the section of one build. Gives how many findings and proofs it now has.
    fn record(&mut self, share: &Share, coverage: &Coverage, with_proofs: bool) -> (usize, usize) {
        let with_proofs = with_proofs || self.has_proofs(&share.build);
        let earlier = self.builds.extract_if(.., |it| it.build == share.build).last();
        let (findings, proofs) = earlier.map(|it| (it.findings, it.proofs)).unwrap_or_default();
        let findings = accepted::record(findings, &share.complaints, coverage);
        let proofs = with_proofs
            .then(|| proofs::record(proofs.unwrap_or_default(), &share.functions, coverage));
        let counts =
            (findings.iter().map(|it| it.count).sum(), proofs.as_ref().map_or(0, Vec::len));
        self.builds.push(Section { build: share.build.clone(), findings, proofs });
        self.builds.sort_by(|a, b| a.build.cmp(&b.build));
        counts
    }

    fn has_proofs(&self, build: &Build) -> bool {
        self.builds.iter().any(|it| it.build.package == build.package && it.proofs.is_some())
    }

    fn compare(&self, share: &mut Share, file: &File) -> Vec<Diagnostic> {
        let own = self.builds.iter().find(|it| it.build == share.build);
        // A build that was never recorded goes by what the others accept.
        let sections = self.builds.iter().filter(|it| own.is_none() || it.build == share.build);
        for Accepted { identity, count, .. } in sections.flat_map(|it| &it.findings) {
            // With more than were accepted, there is no telling which one is new.
            let complaints = share.complaints.get_mut(identity).filter(|it| it.len() <= *count);
            complaints.into_iter().flatten().for_each(|it| it.suppress(Suppression::Baseline));
        }

        let accepted = own.iter().flat_map(|it| &it.findings);
        let mut diagnostics: Vec<_> =
            accepted.filter_map(|it| it.staleness(&share.complaints, file)).collect();
        match own.and_then(|it| it.proofs.as_ref()) {
            Some(recorded) => diagnostics.extend(proofs::compare(recorded, &share.functions, file)),
            None if self.has_proofs(&share.build) => {
                let Build { package, target, features } = &share.build;
                let message = format!(
                    "the baseline records proofs, but none of `{}` for `{}` with the features [{}]",
                    package.as_deref().unwrap_or("the program"),
                    target.as_deref().unwrap_or("this target"),
                    features.join(", ")
                );
                diagnostics.push(lost(&message, file.place_of("builds")));
            }
            None => {}
        }
        diagnostics
    }
}

pub fn lost(message: &str, place: Place) -> Diagnostic {
    Diagnostic::new(Lint::LostProof, Level::Error, message, place).with_note(CURE)
}

/// The baseline as a place for diagnostics.
pub struct File<'a> {
    path: PathBuf,
    pub coverage: &'a Coverage<'a>,
}

impl File<'_> {
    pub fn stale(&self, name: &str, message: &str) -> Diagnostic {
        Diagnostic::new(Lint::StaleBaseline, Level::Warning, message, self.place_of(name))
            .with_note(CURE)
    }

    /// The first mention of a name.
    fn place_of(&self, name: &str) -> Place {
        let (source, quoted) =
            (self.coverage.sources.text(&self.path), serde_json::json!(name).to_string());
        let top = Position { line: 1, column: 1 };
        let (start, end) = source
            .text
            .find(&quoted)
            .map_or((top, top), |at| (source.position(at), source.position(at + quoted.len())));
        Place::at(&self.path, start, end)
    }
}
