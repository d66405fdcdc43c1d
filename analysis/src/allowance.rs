//! How many steps a root may take.
//!
//! Guarantees that an allowance depends only on the program and the user's budget, never on time or on
//! the order of work.

use std::collections::BTreeSet;

use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Role, Root};

use crate::Budget;

/// What the longest attempt at a root gets.
const FULL_STEPS: u64 = 240_000_000;
/// The same for each obligation of a root that has some.
const OBLIGATION_STEPS: u64 = 60_000_000;
/// The cases of one generic type share these, since what defeats one mostly defeats all.
const CASE_STEPS: u64 = 2 * OBLIGATION_STEPS;
const LEAST_CASE_STEPS: u64 = 4_000_000;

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
            _ if facts.operations_near(root.function) > 0 => {
                let is_case = |it: &&Root| it.name == root.name && !it.obligations.is_empty();
                let cases = roots.iter().filter(is_case).count().next_power_of_two() as u64;
                (CASE_STEPS / cases).clamp(LEAST_CASE_STEPS, OBLIGATION_STEPS)
            }
            _ => FULL_STEPS,
        };
        // Most faults show in a type's first case, whose values own memory.
        let mut seen = BTreeSet::new();
        let mut allowances = Vec::new();
        for root in roots {
            let is_first = !root.obligations.is_empty() && seen.insert(&root.name);
            let most = most(root);
            let most_for_runs = if is_first { most.max(OBLIGATION_STEPS) } else { most };
            allowances.push(Allowance { most, most_for_runs, budget });
        }
        allowances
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
