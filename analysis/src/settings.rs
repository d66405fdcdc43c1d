//! How much a check may take, and how much it took.

use std::time::Duration;

use shapecheck_prove::Effort;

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
