//! What a proof asks of the heuristics.
//!
//! Guarantees that a guide cannot make a proof wrong. It never holds a real state but by shared
//! reference or through a [`Weakener`], and a state that it proposes counts only once inclusion shows
//! that it covers the real one.

use shapecheck_ir::facts::Flow;
use shapecheck_ir::{BlockId, Body, FunctionId, TypeId};

use crate::{Expr, Grammar, Group, Shape, State, Var, Weakener};

/// The function that is being analysed.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub function: FunctionId,
    pub body: &'a Body,
    pub flow: &'a Flow,
}

/// How to extrapolate a bound that has moved.
#[derive(Clone, Copy)]
pub enum Widening<'a> {
    /// Only as far as it moved.
    None,
    /// To the next of these constants, which are in order, or to the limit of its type.
    To(&'a [i128]),
    /// To the limit of its type. No bound is taken up that the old state lacks, so that it ends.
    Last,
}

/// Only states with the same hash are compared or joined (Li, 2018, ch. 8).
#[derive(Clone, Copy)]
pub struct Silhouette {
    pub hash: u64,
    /// How many blocks stay unfolded.
    pub materialised: usize,
}

/// A proposed join.
pub struct Joined {
    pub state: State,
    /// Whether its sides have different equalities, and neither's follow from the other's. Then it covers much that
    /// lies between them: `i = 0` for any `n`, and `n = 0` for any `i`, come to any `i` and any `n`.
    pub is_oblique: bool,
}

/// Picks the next block to unfold, until the state has all that should be unfolded.
pub type Materialiser<'a> = Box<dyn Fn(&State) -> Option<Var> + 'a>;

pub trait Guide {
    /// Whether blocks must be found in the middle of a predicate.
    fn needs_sets(&self) -> bool;

    /// The offsets of a type's links. A type with none is no node of a linked structure.
    fn links(&self, ty: Option<TypeId>) -> Vec<u64>;

    fn points_back(&self, ty: Option<TypeId>, offset: u64) -> bool;

    /// The blocks that stand for the missing children of trees.
    fn sentinels(&self, state: &State, grammar: &Grammar) -> Vec<Var>;

    /// Member pointers into a list that is being torn down, which should take over its blocks.
    fn torn_group(&self, state: &State) -> Option<Group>;

    /// Shows it a state, which may have pointers that it has not seen.
    fn learn(&mut self, state: &State, grammar: &Grammar);

    /// Forgets how the keys in linked blocks compare.
    fn forget_keys(&self, state: &mut Weakener<'_>);

    /// Forgets the elements that a read-only walk has taken off its stack.
    fn forget_popped(&self, state: &mut Weakener<'_>);

    /// Forgets links of trees that seem stale, before a call or at a loop's `head`. Returns whether it did.
    fn forget_stale_links(
        &mut self,
        state: &mut Weakener<'_>,
        scope: Scope<'_>,
        head: Option<BlockId>,
        grammar: &Grammar,
    ) -> bool;

    /// Weakens a state that is about to be folded. Returns whether it forgot a link.
    fn prepare_to_fold(
        &self,
        state: &mut Weakener<'_>,
        may_forget: bool,
        grammar: &Grammar,
    ) -> bool;

    fn materialiser<'a>(&'a self, state: &State, grammar: &'a Grammar) -> Materialiser<'a>;

    fn silhouette(&mut self, state: &State, scope: Scope<'_>, grammar: &Grammar) -> Silhouette;

    /// Proposes a state with fewer blocks that covers `state`.
    fn fold(&self, state: &State, grammar: &mut Grammar) -> State;

    /// Proposes a state that covers two folded ones. `old` is the earlier iterate.
    fn join(
        &mut self,
        old: &State,
        new: &State,
        widening: Widening<'_>,
        grammar: &mut Grammar,
    ) -> Option<Joined>;

    /// How many sizes and bounds in a state follow from no value that the program holds.
    fn loose_ends(&self, state: &State, grammar: &Grammar) -> usize;

    /// Whether the join of two states says nearly all that they do.
    fn loses_little(&self, joined: &State, sides: [&State; 2]) -> bool;

    /// Whether a number that `old` has as the length of its elements may be more than that in `joined`.
    fn overruns(&self, joined: &State, old: &State) -> bool;

    /// The least number that `disjunct` seems to allow in the word at this place of `state`, if the two are alike.
    /// `variables` are those of the disjunct, as `state` has them.
    fn least_count(
        &self,
        disjunct: &State,
        state: &State,
        variables: &[Var],
        place: (Var, u64),
    ) -> Option<Expr>;

    /// Shows it a disjunct of an invariant, at this depth of calls.
    fn note_invariant(&mut self, disjunct: &State, depth: usize, grammar: &Grammar);

    /// The structures of those disjuncts, for people to read.
    fn shapes(&self, grammar: &mut Grammar) -> Vec<Shape>;
}
