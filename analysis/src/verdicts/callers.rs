//! Decides which faults in the runs of an export's root are faults of the export.
//!
//! A contract makes each state that it allows a fair one. An inferred precondition does not, so there
//! a fault must be *manifest* (Le et al., "Finding Real Bugs in Big Programs with Incorrectness
//! Logic", 2022): it is shown by some way of deciding what the function itself leaves open, whatever
//! the caller passes. That is tested on other callers. It only ever withholds a finding.

use shapecheck_ir::interp::{End, Failure};
use shapecheck_ir::references::References;
use shapecheck_ir::{Code, Export, Language, Program, Role, Root, Violation};

use super::trials::{Outcome, Trial, Trials};
use crate::Finding;
use crate::confirm::Witness;
use crate::root::RootResult;

/// How many callers are tried to show a fault again, and then how many to avoid it.
const SHOWING_CALLERS: u64 = 24;
const AVOIDING_CALLERS: u64 = 160;
/// How many of those that showed it must stand before it is given up.
const MOST_CANDIDATES: usize = 4;
const VACUITY_CALLERS: u64 = 2000;

/// What a root's results count for.
pub struct Standing<'a> {
    pub root: &'a Root,
    pub export: Option<&'a Export>,
    /// Those that may be reported.
    pub witnesses: Vec<&'a Witness>,
    /// Whether no run was seen to get as far as the export, so that its proof may say nothing.
    pub is_vacuous: bool,
    guesses: bool,
}

impl<'a> Standing<'a> {
    pub fn of(
        program: &'a Program,
        references: &References,
        root: &'a Root,
        result: &'a RootResult,
    ) -> Standing<'a> {
        let export = program.library.exports.iter().find(|export| export.caller == root.function);
        let guesses = program.functions[root.function].role == Role::Caller { guesses: true };
        let witnesses = result.witnesses.iter().collect();
        let mut standing = Standing { root, export, witnesses, is_vacuous: false, guesses };
        let Some(export) = export else { return standing };
        if result.witnesses.is_empty() && !result.proof.is_complete() {
            return standing;
        }
        let trials = Trials::new(program, references, export);
        standing.witnesses.retain(|Witness { failure, .. }| {
            !guesses && is_fair(program, export, failure) || is_manifest(&trials, failure)
        });
        let enters = |seed| trials.run(Trial::of(seed), None).has_entered;
        standing.is_vacuous = result.proof.is_complete() && !(0..VACUITY_CALLERS).any(enters);
        standing
    }

    /// Whether a fault that no run confirmed is worth a warning.
    pub fn may_report(&self, program: &Program, finding: &Finding) -> bool {
        !self.guesses
            && self.export.is_none_or(|export| is_c(program, export) && finding.span != export.span)
    }

    /// What to add to the reason why a proof failed.
    pub fn caveat(&self) -> String {
        match self.guesses {
            true => format!(
                ", given the inferred precondition of `{}`; a contract can say more",
                self.root.name
            ),
            false => String::new(),
        }
    }
}

/// No contract says how large a block is, or what Rust's types promise of their values. The root's own
/// code is not the user's.
fn is_fair(program: &Program, export: &Export, failure: &Failure) -> bool {
    match failure.fault.violation {
        Violation::Leak if is_c(program, export) => true,
        _ if failure.stack.last() == Some(&export.span) => false,
        Violation::Null(_) | Violation::Contract { .. } => true,
        Violation::Wild(_) => false,
        Violation::OutOfBounds(_) if failure.created == Some(export.span) => false,
        _ => is_c(program, export),
    }
}

fn is_c(program: &Program, export: &Export) -> bool {
    let source = program.functions[export.function].source;
    source.is_some_and(|source| program.source_functions[source].language == Language::C)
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
            Violation::Null(_) | Violation::UninitPointer(_) | Violation::UninitValue => {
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
