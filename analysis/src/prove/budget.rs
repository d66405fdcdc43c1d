//! Counts steps, so that giving up does not depend on the machine. A step is about the work of
//! copying one cell of a state.

use rustc_hash::FxHashMap;
use shapecheck_ir::FunctionId;

const STEPS_PER_ROOT: u64 = 240_000_000;
/// Over all its calls, and without the operations that it runs. One costly operation is then left
/// out before it can starve the others.
const STEPS_PER_OPERATION: u64 = 60_000_000;

#[derive(Default)]
pub struct Budget {
    total: u64,
    operations: FxHashMap<FunctionId, u64>,
}

impl Budget {
    /// Returns whether the analysis of `operation`, or else of the root, may go on.
    pub fn spend(&mut self, steps: u64, operation: Option<FunctionId>) -> bool {
        self.total += steps;
        let own = operation.map_or(0, |operation| {
            let own = self.operations.entry(operation).or_default();
            *own += steps;
            *own
        });
        !self.is_spent() && own <= STEPS_PER_OPERATION
    }

    /// Whether the whole root must be given up.
    pub fn is_spent(&self) -> bool {
        self.total > STEPS_PER_ROOT
    }

    pub fn spent(&self) -> u64 {
        self.total
    }
}
