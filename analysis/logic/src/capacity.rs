//! What follows from the size of the address space. Guarantees to drop no state that fits in it.

use super::{Expr, Range, State};

impl State {
    /// Passes the limit on lengths to the numbers that they bound, so that an index into a list is known
    /// not to wrap. Returns false if a structure cannot fit.
    pub fn bound_by_memory(&mut self) -> bool {
        // A bound that only followed from others may have gone with them.
        let mut runs = self.blocks.iter().flat_map(|entry| &entry.1.runs);
        if !runs.all(|run| self.numbers.assume(&run.length, Range::at_least(0))) {
            return false;
        }
        let is_bounding = |length: &&Expr| {
            length.vars().any(|var| {
                self.numbers.bounds.iter().any(|bound| {
                    bound.0.mentions(var)
                        && bound
                            .0
                            .vars()
                            .any(|other| self.preds.iter().all(|pred| !pred.length.mentions(other)))
                })
            })
        };
        let lengths: Vec<Expr> =
            self.preds.iter().map(|pred| &pred.length).filter(is_bounding).cloned().collect();
        lengths.iter().all(|length| {
            let range = self.range(length);
            !range.is_empty() && self.numbers.assume(length, range)
        })
    }
}
