//! How many steps a root may take.
//!
//! Guarantees that an allowance depends only on the program and the user's budget, never on time or on
//! the order of work.

use std::collections::BTreeSet;

use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Role, Root};

use shapecheck_prove::Proof;

use crate::Budget;

/// What the longest attempt at a root gets.
const FULL_STEPS: u64 = 240_000_000;
/// The same for each obligation of a root that has some.
const OBLIGATION_STEPS: u64 = 60_000_000;
/// What defeats the first case of a generic type mostly defeats the others.
const STEPS_AFTER_DEFEAT: u64 = 4_000_000;

/// The exports with an inferred precondition share these. A library has hundreds, and a wrong guess
/// makes any effort vain.
const GUESSED_STEPS: u64 = 128_000_000;
const LEAST_GUESSED_STEPS: u64 = 60_000;
const MOST_GUESSED_STEPS: u64 = 24_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allowance {
    /// For the longest attempt, at the default budget.
    most: u64,
    /// The same for the search.
    most_for_runs: u64,
    budget: Budget,
}

impl Allowance {
    /// One for each root of the program, in order.
    pub fn of_roots(facts: &Facts<'_>, budget: Budget) -> Vec<Allowance> {
        let roots = &facts.program.roots;
        let is_guessed = |root: &Root| {
            facts.program.functions[root.function].role == Role::Caller { guesses: true }
        };
        // A crate that is read twice, as for a debug build, has each root twice.
        let names: BTreeSet<_> =
            roots.iter().filter(|it| is_guessed(it)).map(|it| &it.name).collect();
        // Rounded, so that one more export seldom changes what the others get.
        let share = GUESSED_STEPS / names.len().next_power_of_two() as u64;
        let most = |root: &Root| match root {
            _ if is_guessed(root) => share.clamp(LEAST_GUESSED_STEPS, MOST_GUESSED_STEPS),
            _ if facts.operations_near(root.function) > 0 => OBLIGATION_STEPS,
            _ => FULL_STEPS,
        };
        roots.iter().map(most).map(|most| Allowance { most, most_for_runs: most, budget }).collect()
    }

    /// That of one of a type's further `cases`. Most faults show in the first, whose values own memory.
    pub fn for_further_case(self, first: &Proof, cases: usize) -> Allowance {
        let share = (2 * self.most / cases.next_power_of_two() as u64).max(STEPS_AFTER_DEFEAT);
        let is_defeated = first.ran_out
            || first.obligations.iter().all(|it| !it.holds() || !it.blockers.is_empty());
        let most = if is_defeated { STEPS_AFTER_DEFEAT } else { self.most };
        Allowance { most, most_for_runs: share.min(self.most), ..self }
    }

    /// For the longest attempt.
    pub fn most(self) -> u64 {
        self.steps(self.most)
    }

    /// What becomes of an attempt that would like this many steps.
    pub fn steps(self, wanted: u64) -> u64 {
        self.scaled(wanted.min(self.most))
    }

    /// The same for a search.
    pub fn steps_of_runs(self, wanted: u64) -> u64 {
        self.scaled(wanted.min(self.most_for_runs))
    }

    fn scaled(self, steps: u64) -> u64 {
        steps.saturating_mul(self.budget.percent.into()) / 100
    }
}
