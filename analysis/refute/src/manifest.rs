//! Tells the faults of an export from those of a wrong guess at its precondition.
//!
//! A fault is *manifest* (Le et al., "Finding Real Bugs in Big Programs with Incorrectness Logic", 2022)
//! if some way of deciding what the function itself leaves open shows it, whatever the caller passes.
//! That is tested on other callers. It only ever withholds a finding.

use shapecheck_interp::{End, Failure};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Code, Export, Violation};

use crate::trials::{Outcome, Trial, Trials};

/// How many callers are tried to show a fault again, and then how many to avoid it.
const SHOWING_CALLERS: u64 = 24;
const AVOIDING_CALLERS: u64 = 160;
/// How many of those that showed it must stand before it is given up.
const MOST_CANDIDATES: usize = 4;
const VACUITY_CALLERS: u64 = 2000;

/// The callers that the root of an export can play.
pub struct Callers<'a>(Trials<'a>);

impl<'a> Callers<'a> {
    pub fn new(facts: &Facts<'a>, export: &'a Export) -> Callers<'a> {
        Callers(Trials::new(facts, export))
    }

    pub fn all_meet(&self, failure: &Failure) -> bool {
        is_manifest(&self.0, failure)
    }

    /// Whether one is seen to get as far as the export.
    pub fn any_enters(&self) -> bool {
        (0..VACUITY_CALLERS).any(|seed| self.0.run(Trial::of(seed), None).has_entered)
    }
}

fn is_manifest(trials: &Trials<'_>, failure: &Failure) -> bool {
    if failure.stack.last() == Some(&trials.export.span) {
        return false;
    }
    let showing = (0..SHOWING_CALLERS).map(Trial::of).flat_map(|plain| {
        let failing = trials.run(plain, None).failure_points.into_iter();
        [plain].into_iter().chain(failing.map(move |point| Trial { fails: Some(point), ..plain }))
    });
    let mut tried = Vec::new();
    let mut candidates = showing.filter(|&trial| {
        let is_new = !tried.contains(&trial.fails)
            && is_own_doing(trial, &trials.run(trial, Some(failure)), failure);
        tried.extend(is_new.then_some(trial.fails));
        is_new
    });
    candidates.by_ref().take(MOST_CANDIDATES).any(|trial| !is_avoidable(trials, trial, failure))
}

/// Whether the run has the fault, in a way that no other guess at the precondition would prevent.
fn is_own_doing(trial: Trial, outcome: &Outcome, failure: &Failure) -> bool {
    let provenance = outcome.run.provenance;
    outcome.has_fault
        && match failure.fault.violation {
            Violation::Leak | Violation::Freed(_) | Violation::OutOfScope(_) => true,
            Violation::Null(_)
            | Violation::Dangling(_)
            | Violation::UninitPointer(_)
            | Violation::UninitValue => {
                !provenance.latest_is_guessed
                    && (trial.fails.is_some() || provenance.decisions == 0)
            }
            _ => !provenance.latest_is_guessed && provenance.decisions == 0,
        }
}

/// Whether some caller gets as far as the cause of the fault, and yet through the call without it.
fn is_avoidable(trials: &Trials<'_>, shown: Trial, failure: &Failure) -> bool {
    let is_leak = failure.fault.code() == Code::MemoryLeak;
    (0..AVOIDING_CALLERS).any(|index| {
        let seed = SHOWING_CALLERS + index;
        let other = match index % 2 {
            0 => Trial { mutation: Some(seed), ..shown },
            _ => Trial { heap: seed, numbers: seed, ..shown },
        };
        let outcome = trials.run(other, Some(failure));
        let is_concerned = match shown.fails {
            Some(_) => outcome.has_failed && (!is_leak || outcome.has_passed),
            None => outcome.has_passed,
        };
        let has_ended = matches!(outcome.run.end, End::Returned(_) | End::Halted | End::Unwound);
        // A real caller may pass one block where the guess was two.
        let tests_the_guess =
            outcome.run.provenance.comparisons > outcome.comparisons_before_failing;
        is_concerned && (has_ended && !outcome.has_fault || tests_the_guess)
    })
}
