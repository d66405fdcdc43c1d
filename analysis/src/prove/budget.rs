//! Counts steps, so that giving up does not depend on the machine. A step is about the work of
//! copying one cell of a state.

use rustc_hash::FxHashMap;
use shapecheck_ir::FunctionId;

/// What part of the budget an operation may use, over all its calls and without the operations that
/// it runs. One costly operation is then left out before it can starve the others.
const OPERATION_SHARE: u64 = 4;
/// The same where there are many operations, of which several may be hopeless.
const SHARE_AMONG_MANY: u64 = 16;
/// Until one has proved hopeless, there is no sign that others will.
const FIRST_SHARE_AMONG_MANY: u64 = 8;
pub const MANY_OPERATIONS: usize = 60;

/// In overtime, what part of the steps that are left an operation may have used.
const OVERTIME_SHARE: u64 = 16;

pub struct Budget {
    limit: u64,
    /// Steps beyond the limit, in which ever cheaper operations are left out so that the rest can finish.
    overtime: u64,
    share: u64,
    is_crowded: bool,
    total: u64,
    operations: FxHashMap<FunctionId, u64>,
}

impl Budget {
    pub fn of(limit: u64, has_overtime: bool, operations: usize) -> Budget {
        let is_crowded = has_overtime && operations >= MANY_OPERATIONS;
        let share = if is_crowded { FIRST_SHARE_AMONG_MANY } else { OPERATION_SHARE };
        let overtime = if has_overtime { limit / 3 } else { 0 };
        Budget { limit, overtime, share, is_crowded, total: 0, operations: FxHashMap::default() }
    }

    /// The steps that were spent stay spent, and any overtime starts after them.
    pub fn lower(&mut self, limit: u64) {
        self.limit = limit.max(self.total).min(self.limit);
        self.overtime = self.overtime.min(self.limit / 3);
    }

    /// Returns whether the analysis of `operation`, or else of the root, may go on.
    pub fn spend(&mut self, steps: u64, operation: Option<FunctionId>) -> bool {
        self.total += steps;
        let own = operation.map_or(0, |operation| {
            let own = self.operations.entry(operation).or_default();
            *own += steps;
            *own
        });
        let share = match self.total > self.limit {
            true => (self.limit + self.overtime).saturating_sub(self.total) / OVERTIME_SHARE,
            false => self.limit / self.share,
        };
        if self.is_crowded && own > share {
            self.share = SHARE_AMONG_MANY;
        }
        !self.is_spent() && own <= share
    }

    /// Whether it is the long attempt at a client with many operations.
    pub fn is_crowded(&self) -> bool {
        self.is_crowded
    }

    /// Whether the whole root must be given up.
    pub fn is_spent(&self) -> bool {
        self.total > self.limit + self.overtime
    }

    pub fn spent(&self) -> u64 {
        self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn among_many_operations_the_share_shrinks_once_one_is_given_up() {
        let mut budget = Budget::of(1600, true, MANY_OPERATIONS);
        let mut spend = |steps, id| budget.spend(steps, Some(FunctionId::from_u32(id)));
        assert!(spend(200, 0));
        assert!(!spend(201, 1));
        assert!(spend(100, 2));
        assert!(!spend(101, 3));
    }
}
