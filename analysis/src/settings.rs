//! What can be switched off, to measure its effect, and what is measured.

use serde::{Deserialize, Serialize};

use std::time::Duration;

/// The switches are on by default. Another choice may cost time or proofs, but never soundness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Techniques {
    /// Joins states whose silhouettes are similar, and not only those with the same one.
    pub clumping: bool,
    /// Lets a join supply the empty segments that only one of its states has.
    pub guided_join: bool,
    /// Keeps a disjunction for each independent part of the heap.
    pub decomposition: bool,
    pub set_domain: SetDomain,
}

/// Scales every budget of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    pub percent: u32,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { percent: 100 }
    }
}

/// How a state keeps the sets that its member pointers lie in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SetDomain {
    /// A union of disjoint parts for each pointer.
    #[default]
    Linear,
    /// One Boolean function of all pointers and parts, as a binary decision diagram.
    Bdd,
}

impl Default for Techniques {
    fn default() -> Techniques {
        Techniques {
            clumping: true,
            guided_join: true,
            decomposition: true,
            set_domain: SetDomain::Linear,
        }
    }
}

/// What one attempt at a proof took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// The most states that any loop head kept.
    pub disjuncts: usize,
    /// How often states arrived at a loop head.
    pub iterations: u64,
    pub steps: u64,
}

impl Effort {
    pub(crate) fn note_loop_head(&mut self, disjuncts: usize) {
        self.disjuncts = self.disjuncts.max(disjuncts);
        self.iterations += 1;
    }
}

/// What the check of one root took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootStats {
    pub root: String,
    /// That of the attempt which counted.
    pub effort: Effort,
    pub attempts: u32,
    /// A root with none of its own counts as one.
    pub obligations: usize,
    /// Those that needed no new proof.
    pub reused: usize,
    /// For all attempts and concrete runs.
    pub time: Duration,
}
