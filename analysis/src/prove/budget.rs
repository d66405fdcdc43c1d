//! Counts steps, so that giving up does not depend on the machine. A step is about the work of
//! copying one cell of a state.

use rustc_hash::FxHashMap;
use shapecheck_ir::FunctionId;

/// What part of the budget an operation may use, over all its calls and without the operations that
/// it runs. One costly operation is then left out before it can starve the others.
const OPERATION_SHARE: u64 = 4;

pub struct Budget {
    limit: u64,
    total: u64,
    operations: FxHashMap<FunctionId, u64>,
}

impl Budget {
    pub fn of(limit: u64) -> Budget {
        Budget { limit, total: 0, operations: FxHashMap::default() }
    }

    /// Returns whether the analysis of `operation`, or else of the root, may go on.
    pub fn spend(&mut self, steps: u64, operation: Option<FunctionId>) -> bool {
        self.total += steps;
        let own = operation.map_or(0, |operation| {
            let own = self.operations.entry(operation).or_default();
            *own += steps;
            *own
        });
        !self.is_spent() && own <= self.limit / OPERATION_SHARE
    }

    /// Whether the whole root must be given up.
    pub fn is_spent(&self) -> bool {
        self.total > self.limit
    }

    pub fn spent(&self) -> u64 {
        self.total
    }
}
