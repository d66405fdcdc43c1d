//! Memory that a callee has been lent only to read.
//!
//! Guarantees that a block is frozen exactly if it was in a state that was frozen. The mark is a spare
//! bit of the alignment, so folding, unfolding and inclusion keep it as they keep that.

use rustc_hash::FxHashMap;

use super::{Block, DefId, Grammar, State};

const FROZEN: u64 = 1 << 63;

impl Block {
    pub fn is_frozen(&self) -> bool {
        self.align & FROZEN != 0
    }

    pub fn alignment(&self) -> u64 {
        self.align & !FROZEN
    }
}

impl State {
    /// `known` has the frozen form of each definition so far.
    pub fn freeze(&mut self, grammar: &mut Grammar, known: &mut FxHashMap<DefId, DefId>) {
        self.blocks.iter_mut().for_each(|entry| entry.1.align |= FROZEN);
        self.preds.iter_mut().for_each(|pred| pred.def = frozen(pred.def, grammar, known));
    }
}

fn frozen(def: DefId, grammar: &mut Grammar, known: &mut FxHashMap<DefId, DefId>) -> DefId {
    if let Some(&frozen) = known.get(&def) {
        return frozen;
    }
    let mut definition = grammar[def].clone();
    for rule in &mut definition.rules {
        rule.align |= FROZEN;
        rule.calls
            .iter_mut()
            .for_each(|call| call.def = call.def.map(|def| frozen(def, grammar, known)));
    }
    let frozen = grammar.add(definition);
    known.insert(def, frozen);
    frozen
}
