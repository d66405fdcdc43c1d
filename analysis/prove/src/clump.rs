//! Keeps the number of cases down between loop heads (Li, 2018, ch. 10).
//!
//! Guarantees that the states that come out cover those that went in.

use rustc_hash::FxHashSet;
use shapecheck_ir::BlockId;
use shapecheck_logic::{State, Weakener};

use super::invariant::{Invariant, Joins};
use super::{Precision, Prover, Stop};

/// Where paths meet, more states than this are folded and joined as at a loop head.
pub(super) const MOST_EXACT_STATES: usize = 200;

/// Each exit multiplies the caller's work.
const MOST_EXACT_EXITS: usize = 24;

/// Each access to an array makes a case for each run that it may meet, and most of those differ only in bounds.
const FEW_ARRAY_STATES: usize = 4;

/// Following a member pointer makes cases that folding takes back at once.
const MOST_EXITS_WITH_SETS: usize = 1;
const MOST_STATES_WITH_SETS: usize = 16;

impl Prover<'_> {
    /// How many states may pass where paths meet, or leave a function, as they are.
    pub(super) fn most_exact(&self, is_exit: bool) -> usize {
        match (self.precision, is_exit) {
            (Precision::Coarse, true) if self.grammar.detail.sets => MOST_EXITS_WITH_SETS,
            (Precision::Coarse, false) if self.grammar.detail.sets => MOST_STATES_WITH_SETS,
            (Precision::Coarse, true) => MOST_EXACT_EXITS,
            (Precision::Coarse, false) | (Precision::Fine, _) => MOST_EXACT_STATES,
        }
    }

    /// Drops repeats from canonical states, and folds and joins them if more than `most` are left.
    pub(super) fn condense(
        &mut self,
        mut states: Vec<State>,
        most: usize,
    ) -> Result<Vec<State>, Stop> {
        if states.len() < 2 {
            return Ok(states);
        }
        states.sort_by_key(|state| state.excused);
        let excuses: Vec<bool> =
            states.iter_mut().map(|it| std::mem::take(&mut it.excused)).collect();
        let mut seen = FxHashSet::default();
        let is_new: Vec<bool> = states.iter().map(|state| seen.insert(state)).collect();
        let kept = states.into_iter().zip(excuses).zip(is_new).filter(|entry| entry.1);
        let states: Vec<_> = kept.map(|((state, excused), _)| State { excused, ..state }).collect();
        // To fold a node that is half made would give its structure a rule for such nodes.
        let has_node =
            |state: &State| state.blocks.iter().any(|it| !self.guide.links(it.1.ty).is_empty());
        let is_gentle = self.precision == Precision::Coarse
            && states.len() > FEW_ARRAY_STATES
            && states.iter().any(State::has_array)
            && !states.iter().any(has_node);
        let states = if is_gentle { self.clump(states, Joins::Gentle)? } else { states };
        if states.len() > most { self.clump(states, Joins::Acyclic) } else { Ok(states) }
    }

    fn clump(&mut self, states: Vec<State>, joins: Joins) -> Result<Vec<State>, Stop> {
        if !self.settings.clumps {
            return Ok(states);
        }
        // A block that is lost is no leak yet, since a panic may excuse it.
        let has_lost = |state: &State| !state.clone().collect_garbage(&self.grammar).is_empty();
        // Where a character starts may matter before any variable says so.
        let waits = |state: &State| has_lost(state) || state.has_cut_text();
        let (waiting, states): (Vec<_>, _) =
            states.into_iter().partition(|it| joins == Joins::Gentle && waits(it));
        let mut invariant = Invariant::of(joins);
        for mut state in states {
            self.collect_garbage(&mut state);
            self.cover(&mut invariant, state)?;
        }
        Ok([invariant.take_new(), waiting].concat())
    }

    /// Drops the links of trees that seem stale before a call, or at a loop's `head`.
    pub(super) fn forget_stale_links(&mut self, state: &mut State, head: Option<BlockId>) {
        let state = &mut Weakener::of(state);
        if self.reading.is_on && self.expects_arrays && head.is_some() {
            self.guide.forget_popped(state);
        }
        if self.settings.forgets_links && !self.is_checking {
            let scope = self.scope();
            self.proof.forgot_links |=
                self.guide.forget_stale_links(state, scope, head, &self.grammar);
        }
    }
}
