//! Shows the tests the invariants of a root's own loops.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use shapecheck_ir::BlockId;

use super::Prover;
use super::invariant::Invariant;
use crate::domain::{Grammar, State};

#[derive(Default)]
pub struct Record {
    pub heads: FxHashMap<BlockId, Head>,
    pub grammar: Grammar,
}

pub struct Head {
    pub disjuncts: Vec<State>,
    /// The states that they were made to cover.
    pub arrivals: Vec<State>,
}

thread_local! {
    /// Of the latest proof on this thread.
    pub static RECORD: RefCell<Record> = RefCell::default();
}

impl Prover<'_> {
    pub(super) fn record(&self, invariants: &FxHashMap<BlockId, Invariant>) {
        let head = |invariant: &Invariant| Head {
            disjuncts: invariant.states().cloned().collect(),
            arrivals: invariant.arrivals().cloned().collect(),
        };
        if self.running.len() == 1 {
            let heads = invariants.iter().map(|(&block, invariant)| (block, head(invariant)));
            RECORD.with_borrow_mut(|record| record.heads = heads.collect());
        }
    }
}
