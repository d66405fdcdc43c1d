//! How many steps a root may take.
//!
//! Guarantees that an allowance depends only on the root's own code and the user's budget, never on
//! time, on the order of work or on other roots.

use shapecheck_ir::facts::Facts;
use shapecheck_ir::{FunctionId, Role};

use crate::Budget;

/// What the longest attempt at a root gets.
const FULL_STEPS: u64 = 240_000_000;
/// The same for each obligation of a root that has some.
const OBLIGATION_STEPS: u64 = 60_000_000;

/// A library has many exports, and a wrong guess at a precondition makes any effort vain. The more code
/// one reaches the likelier that is, so it gets these steps divided by the number of its instructions.
const GUESSED_STEPS: u64 = 8_000_000_000;
const LEAST_GUESSED_STEPS: u64 = 60_000;
const MOST_GUESSED_STEPS: u64 = 24_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allowance {
    /// For the longest attempt, at the default budget.
    most: u64,
    budget: Budget,
}

impl Allowance {
    pub fn of_root(facts: &Facts<'_>, root: FunctionId, budget: Budget) -> Allowance {
        let most = if facts.program.functions[root].role == (Role::Caller { guesses: true }) {
            let instructions = facts.instructions_near(root).max(1) as u64;
            (GUESSED_STEPS / instructions).clamp(LEAST_GUESSED_STEPS, MOST_GUESSED_STEPS)
        } else if facts.operations_near(root) > 0 {
            OBLIGATION_STEPS
        } else {
            FULL_STEPS
        };
        Allowance { most, budget }
    }

    /// For the longest attempt.
    pub fn most(self) -> u64 {
        self.steps(self.most)
    }

    /// What becomes of an attempt that would like this many steps.
    pub fn steps(self, wanted: u64) -> u64 {
        wanted.min(self.most).saturating_mul(self.budget.percent.into()) / 100
    }
}
