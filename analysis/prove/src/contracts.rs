//! Decides whether a checker's definition holds in a state.
//!
//! The definition is run on a copy of the state, where each cell that it claims is forgotten. So a
//! second visit fails, and the summaries of its recursive calls are the induction hypotheses of a
//! cyclic proof (Brotherston, Gorogiannis and Petersen, 2012). Guarantees that `true` is only given
//! alone if the definition holds in every concrete heap of the state.

use shapecheck_ir::{FunctionId, Violation};
use shapecheck_logic::{Name, State};

use super::Prover;

impl Prover<'_> {
    /// The answers that `definition` may give from `entry`.
    pub(super) fn answers(&mut self, definition: FunctionId, mut entry: State) -> &'static [bool] {
        // A search is checked inside another check.
        let was_checking = std::mem::replace(&mut self.is_checking, true);
        entry.roots.retain(|root| !matches!(root.name, Name::Ghost(_)));
        self.collect_garbage(&mut entry);
        entry.canonicalise();
        let summaries = self.summaries_for(definition, entry);
        self.is_checking = was_checking;

        let (mut may_fail, mut is_imprecise) = (false, summaries.is_err());
        for summary in summaries.iter().flatten() {
            let is_true = |exit: &State| {
                exit.get(Name::Result).is_some_and(|result| exit.numbers.is_nonzero(result))
            };
            may_fail |= !summary.exits.returns.iter().all(is_true)
                || summary.alarms.iter().any(|alarm| !alarm.is_imprecise);
            is_imprecise |= summary.alarms.iter().any(|alarm| alarm.is_imprecise);
        }
        if !may_fail && !is_imprecise {
            return &[true];
        }
        // The checker may have faulted, which costs a proof whatever the contract makes of its answer.
        self.doubt(Violation::Contract { subject: "a contract".into(), why: None });
        self.doubts_contract |= !may_fail;
        &[true, false]
    }

    /// A block whose links are claimed need not lead back to the blocks that callers still wait on.
    pub(super) fn cut_back_pointers(&self, state: &mut State) {
        for (_, block) in &mut state.blocks {
            if self
                .guide
                .links(block.ty)
                .into_iter()
                .any(|link| !block.is_initialised(link, state.pointer_size))
            {
                let ty = block.ty;
                block
                    .cells
                    .retain(|cell| cell.is_paired() || !self.guide.points_back(ty, cell.offset));
            }
        }
    }
}
