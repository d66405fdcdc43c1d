//! Answers the questions of one proof, from the roles of fields. It guarantees nothing.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use shapecheck_ir::{BlockId, FunctionId, Program, Reg, TypeId};
use shapecheck_logic::{
    Expr, Grammar, Group, Guide, Joined, Materialiser, Name, Scope, Shape, Silhouette, State, Var,
    Weakener, Widening,
};

use crate::catalogue::Catalogue;
use crate::counters::{counters, indices};
use crate::dead_stores::{Cell, overwritten_cells};
use crate::materialise::Materialised;
use crate::unite::History;
use crate::witnesses::phase;
use crate::{Roles, arrays, fold, join, members, overlay, payload, sentinel, stale, unite};

pub struct Heuristics<'p> {
    program: &'p Program,
    roles: Roles,
    /// Whether a join may supply the empty segments that only one of its states has.
    guides_joins: bool,
    history: History,
    catalogue: Catalogue,
    counters: FxHashMap<FunctionId, SecondaryMap<Reg, bool>>,
    indices: FxHashMap<FunctionId, SecondaryMap<Reg, bool>>,
    overwritten: FxHashMap<FunctionId, SecondaryMap<BlockId, Option<Vec<Cell>>>>,
}

impl<'p> Heuristics<'p> {
    pub fn new(program: &'p Program, roles: Roles, guides_joins: bool) -> Heuristics<'p> {
        Heuristics {
            program,
            roles,
            guides_joins,
            history: History::default(),
            catalogue: Catalogue::default(),
            counters: FxHashMap::default(),
            indices: FxHashMap::default(),
            overwritten: FxHashMap::default(),
        }
    }
}

impl Guide for Heuristics<'_> {
    fn needs_sets(&self) -> bool {
        self.roles.needs_sets()
    }

    fn links(&self, ty: Option<TypeId>) -> Vec<u64> {
        self.roles.links(ty).collect()
    }

    fn points_back(&self, ty: Option<TypeId>, offset: u64) -> bool {
        self.roles.points_back(ty, offset)
    }

    fn sentinels(&self, state: &State, grammar: &Grammar) -> Vec<Var> {
        sentinel::sentinels(state, &self.roles, grammar)
    }

    fn torn_group(&self, state: &State) -> Option<Group> {
        members::torn_group(state)
    }

    fn learn(&mut self, state: &State, grammar: &Grammar) {
        self.roles.learn_from_state(state, grammar);
    }

    fn forget_keys(&self, state: &mut Weakener<'_>) {
        payload::forget_payloads(state, &self.roles);
    }

    fn forget_popped(&self, state: &mut Weakener<'_>) {
        arrays::forget_popped(state);
    }

    fn forget_stale_links(
        &mut self,
        state: &mut Weakener<'_>,
        scope: Scope<'_>,
        head: Option<BlockId>,
        grammar: &Grammar,
    ) -> bool {
        if !self.roles.has_trees() {
            return false;
        }
        let mut has_forgotten = false;
        if let Some(head) = head {
            let cells = self.overwritten.entry(scope.function);
            let cells = cells.or_insert_with(|| overwritten_cells(scope.body, &scope.flow.order));
            for &(reg, offset) in cells[head].iter().flatten() {
                let cell = state.get(Name::Reg(reg)).and_then(|pointer| {
                    let offset = u64::try_from(pointer.constant + i128::from(offset)).ok()?;
                    Some((pointer.base()?, offset))
                });
                has_forgotten |= cell.is_some_and(|(var, offset)| {
                    stale::forget_overwritten_link(state, var, offset, &self.roles)
                });
            }
        }
        has_forgotten | stale::forget_links_of_removed(state, &self.roles, grammar)
    }

    fn prepare_to_fold(
        &self,
        state: &mut Weakener<'_>,
        may_forget: bool,
        grammar: &Grammar,
    ) -> bool {
        self.roles.spread_types(state);
        let has_forgotten =
            may_forget && stale::forget_back_pointers_of_spares(state, &self.roles, grammar);
        overlay::pair_cells(state, &self.roles);
        has_forgotten
    }

    fn materialiser<'a>(&'a self, state: &State, grammar: &'a Grammar) -> Materialiser<'a> {
        Box::new(Materialised::chooser(state, &self.roles, grammar))
    }

    fn silhouette(&mut self, state: &State, scope: Scope<'_>, grammar: &Grammar) -> Silhouette {
        let counters = self.counters.entry(scope.function).or_insert_with(|| counters(scope.body));
        let is_flag = |name: Name| matches!(name, Name::Reg(reg) if !counters[reg]);
        let materialised = Materialised::of(state, &self.roles);
        let mut hash = materialised.silhouette(
            state,
            (self.program, &self.roles),
            grammar.detail.tags,
            is_flag,
        );
        if state.has_witness() {
            let indices = self.indices.entry(scope.function).or_insert_with(|| indices(scope.body));
            hash ^= phase(state, |name| matches!(name, Name::Reg(reg) if indices[reg]));
        }
        Silhouette { hash, materialised: materialised.count() }
    }

    fn fold(&self, state: &State, grammar: &mut Grammar) -> State {
        fold::fold(state, self.program, &self.roles, grammar)
    }

    fn join(
        &mut self,
        old: &State,
        new: &State,
        widening: Widening<'_>,
        grammar: &mut Grammar,
    ) -> Option<Joined> {
        let unite = &mut |grammar: &mut Grammar, old, new| match grammar.detail.tags {
            false => self.history.widen(grammar, old, new),
            true if grammar.keeps_apart(old, new) => None,
            true => unite::unite(grammar, old, new),
        };
        join::join(old, new, widening, self.guides_joins, grammar, unite)
    }

    fn loose_ends(&self, state: &State, grammar: &Grammar) -> usize {
        arrays::loose_ends(state, grammar)
    }

    fn loses_little(&self, joined: &State, sides: [&State; 2]) -> bool {
        arrays::loses_little(joined, sides)
    }

    fn overruns(&self, joined: &State, old: &State) -> bool {
        arrays::overruns(joined, old)
    }

    fn least_count(
        &self,
        disjunct: &State,
        state: &State,
        variables: &[Var],
        place: (Var, u64),
    ) -> Option<Expr> {
        crate::counts::least_count(disjunct, state, variables, place)
    }

    fn note_invariant(&mut self, disjunct: &State, depth: usize, grammar: &Grammar) {
        self.catalogue.note(disjunct, depth, grammar);
    }

    fn shapes(&self, grammar: &mut Grammar) -> Vec<Shape> {
        self.catalogue.shapes(grammar)
    }
}
