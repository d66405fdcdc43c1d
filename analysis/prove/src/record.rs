//! Shows the tests the invariants of a root's own loops.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use shapecheck_ir::BlockId;
use shapecheck_logic::{Grammar, State};

use super::Prover;
use super::invariant::Invariant;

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
    /// Of the latest proof on this thread, once a test has put a record here.
    pub static RECORD: RefCell<Option<Record>> = RefCell::default();
}

impl Prover<'_> {
    pub(super) fn record(&self, invariants: &FxHashMap<BlockId, Invariant>) {
        let head = |invariant: &Invariant| Head {
            disjuncts: invariant.states().cloned().collect(),
            arrivals: invariant.arrivals().cloned().collect(),
        };
        RECORD.with_borrow_mut(|record| {
            if let Some(record) = record.as_mut().filter(|_| self.running.len() == 1) {
                record.heads = invariants.iter().map(|(&block, it)| (block, head(it))).collect();
            }
        });
    }

    pub(super) fn record_grammar(&mut self) {
        RECORD.with_borrow_mut(|record| {
            if let Some(record) = record {
                record.grammar = std::mem::take(&mut self.grammar);
            }
        });
    }
}
