//! How many steps each root may take.
//!
//! Guarantees that an allowance depends only on the program and the user's budget, never on time or on
//! the order of work. Costly programs and exports share a pool, so that a large program takes a bounded time.

use std::collections::BTreeSet;

use shapecheck_ir::{FunctionId, Role};

use crate::Budget;
use crate::facts::Facts;

/// What the longest attempt at a root gets, unless it has to share.
const FULL_STEPS: u64 = 240_000_000;
/// The same for each obligation of a root that has some.
const OBLIGATION_STEPS: u64 = 60_000_000;

/// In instructions that it may reach.
const LARGE_ROOT: usize = 600;

struct Pool {
    steps: u64,
    least: u64,
    most: u64,
}

const LARGE_ROOTS: Pool = Pool { steps: 8 * FULL_STEPS, least: 2_000_000, most: FULL_STEPS };
/// A library has many, and a wrong guess at a precondition makes any effort vain.
const GUESSED_ROOTS: Pool = Pool { steps: 128_000_000, least: 60_000, most: 24_000_000 };

impl Pool {
    /// Rounded, so that one more root seldom changes what the others get.
    fn share(&self, members: usize) -> u64 {
        (self.steps / members.next_power_of_two() as u64).clamp(self.least, self.most)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allowance {
    /// For the longest attempt, at the default budget.
    most: u64,
    budget: Budget,
}

impl Allowance {
    /// One for each root of the program, in order.
    pub fn of_roots(facts: &Facts<'_>, budget: Budget) -> Vec<Allowance> {
        let is_guessed =
            |root| facts.program.functions[root].role == Role::Caller { guesses: true };
        let is_large_root = |root: FunctionId| {
            !is_guessed(root)
                && facts.operations_near(root) == 0
                && facts.instructions_near(root) >= LARGE_ROOT
        };
        let roots = || facts.program.roots.iter().map(|root| root.function);
        // A crate that is read twice, as for a debug build, has each root twice. The second reading
        // must not cost the first its proofs or its findings.
        let count = |is_member: &dyn Fn(FunctionId) -> bool| {
            let members = facts.program.roots.iter().filter(|root| is_member(root.function));
            members.map(|root| &root.name).collect::<BTreeSet<_>>().len()
        };
        let other = LARGE_ROOTS.share(count(&is_large_root));
        let guessed = GUESSED_ROOTS.share(count(&is_guessed));
        let most = |root| match root {
            _ if is_guessed(root) => guessed,
            _ if facts.operations_near(root) > 0 => OBLIGATION_STEPS,
            _ if is_large_root(root) => other,
            _ => FULL_STEPS,
        };
        roots().map(|root| Allowance { most: most(root), budget }).collect()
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
