//! What a recursive call is shown of the heap. Back pointers, sentinels and the owner of a structure
//! all lead to every caller's cursor, so with them a recursion would never meet the same heap twice.
//!
//! Any choice is sound. A callee that needs what it was not shown loses track of a pointer, and a
//! later attempt shows it everything.

use shapecheck_ir::FunctionId;
use shapecheck_logic::{Expr, Frame, Name, Reachability, State, Var};

use super::Prover;

/// With more cutpoints than arguments by this many, the callers' cursors are piling up.
const SPARE_CUTPOINTS: usize = 1;

impl Prover<'_> {
    pub(super) fn split_for(
        &self,
        callee: FunctionId,
        state: State,
        args: Vec<(Name, u64, Option<Expr>)>,
        names_globals: bool,
    ) -> (State, Frame) {
        if !self.settings.descends || self.is_checking || !self.is_running(callee) {
            return state.split(args, names_globals, Reachability::Maybe, &self.grammar);
        }
        let points_back = |ty, offset| self.guide.points_back(ty, offset);
        let mut shut = self.guide.sentinels(&state, &self.grammar);
        let targets: Vec<Var> =
            args.iter().filter_map(|arg| state.address_in(arg.2.as_ref()?)).collect();
        let reach = state.reach(
            targets.iter().copied(),
            Reachability::Avoiding(&points_back, &shut),
            &self.grammar,
        );
        let is_inherited = |var: &Var| {
            state
                .roots
                .iter()
                .any(|root| matches!(root.name, Name::Ghost(_)) && root.value.mentions(*var))
        };
        let cutpoints = reach
            .vars
            .iter()
            .filter(|&var| {
                is_inherited(var)
                    && state.block(*var).is_some_and(|it| !self.guide.links(it.ty).is_empty())
            })
            .count();
        if cutpoints > targets.len() + SPARE_CUTPOINTS {
            shut.extend(targets.into_iter().filter(is_inherited));
        }
        state.split(args, names_globals, Reachability::Avoiding(&points_back, &shut), &self.grammar)
    }
}
