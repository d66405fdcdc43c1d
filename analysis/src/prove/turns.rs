//! The order in which a client's loop runs its operations: a chaotic iteration (Cousot and Cousot,
//! 1977) that lets the few which grow the invariant settle before the many others see it.
//!
//! Guarantees that, once `is_done`, each target has been given every disjunct of the invariant.

use shapecheck_ir::{Block, BlockId, ChoiceKind, Terminator};

use super::invariant::Invariant;
use crate::domain::State;

/// With fewer targets, running all of them in each round costs little.
const FEWEST_TARGETS: usize = 6;

pub(super) struct Turns {
    /// Each with the latest version of the invariant that it was given. The first leaves the loop.
    targets: Vec<(BlockId, u32)>,
    /// The targets that have changed the invariant, the latest first.
    growers: Vec<usize>,
    /// How far the round over all the others has come.
    position: usize,
    latest: Option<usize>,
}

impl Turns {
    /// For a loop head that does nothing but choose among many operations.
    pub fn at(head: &Block) -> Option<Turns> {
        let Terminator::Choice { kind: ChoiceKind::Repeat, targets } = &head.terminator else {
            return None;
        };
        (head.insts.is_empty() && targets.len() >= FEWEST_TARGETS).then(|| Turns {
            targets: targets.iter().map(|&target| (target, 0)).collect(),
            growers: Vec::new(),
            position: 1,
            latest: None,
        })
    }

    pub fn is_done(&self, invariant: &Invariant) -> bool {
        self.targets.iter().all(|target| target.1 == invariant.version())
    }

    /// The target whose turn it is, and the disjuncts that are new to it.
    pub fn next(&mut self, invariant: &Invariant) -> Option<(BlockId, Vec<State>)> {
        let version = invariant.version();
        let is_behind = |index: &usize| self.targets[*index].1 < version;
        if let Some(grower) = self.latest.take().filter(is_behind) {
            self.growers.retain(|&other| other != grower);
            self.growers.insert(0, grower);
        }
        let round = (self.position..self.targets.len()).chain(1..self.position);
        let index = self.growers.iter().copied().chain(round).chain([0]).find(is_behind)?;
        if index > 0 {
            self.latest = Some(index);
            if !self.growers.contains(&index) {
                self.position = index;
            }
        }
        let (target, seen) = &mut self.targets[index];
        Some((*target, invariant.added_after(std::mem::replace(seen, version))))
    }
}
