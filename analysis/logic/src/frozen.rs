//! Memory that a callee has been lent only to read.
//!
//! Guarantees that a block is frozen exactly if it was in a state that was frozen. The mark is a spare
//! bit of the alignment, so folding, unfolding and inclusion keep it as they keep that.

use rustc_hash::FxHashMap;

use super::{Block, DefId, Definition, Fill, Grammar, Rule, State};

const FROZEN: u64 = 1 << 63;
/// The like for one block that the program itself lends, and takes back.
const LENT: u64 = 1 << 62;

impl Block {
    pub fn is_frozen(&self) -> bool {
        self.align & FROZEN != 0
    }

    pub fn alignment(&self) -> u64 {
        self.align & !(FROZEN | LENT)
    }

    pub fn is_lent(&self) -> bool {
        self.align & LENT != 0
    }

    pub fn set_lent(&mut self, is_lent: bool) {
        self.align = self.align & !LENT | if is_lent { LENT } else { 0 };
    }
}

impl Grammar {
    pub fn is_frozen(&self, def: DefId) -> bool {
        let rules = &self[def].rules;
        !rules.is_empty() && rules.iter().all(|rule| rule.align & FROZEN != 0)
    }

    /// Whether an instance is one block, of a kind that the program need not free.
    pub fn is_runtime_block(&self, def: DefId) -> bool {
        self[def].rules.iter().all(|it| it.allocator.needs_no_free() && it.owns_nothing())
    }
}

impl Fill {
    /// Whether its elements own memory that could leak.
    pub fn owns_thawed(self, grammar: &Grammar) -> bool {
        let Fill::Elements(def) = self else { return false };
        let is_lent = |rule: &Rule| {
            let never_leaks = |def| grammar.is_frozen(def) || grammar.is_runtime_block(def);
            rule.calls.iter().all(|call| call.def.is_some_and(never_leaks))
                && rule
                    .tilings
                    .iter()
                    .all(|tiling| tiling.buffer.is_some_and(|own| own.align & FROZEN != 0))
        };
        !grammar[def].rules.iter().all(is_lent)
    }
}

impl State {
    /// `known` has the frozen form of each definition so far.
    pub fn freeze(&mut self, grammar: &mut Grammar, known: &mut FxHashMap<DefId, DefId>) {
        self.blocks.iter_mut().for_each(|entry| entry.1.align |= FROZEN);
        for run in self.blocks.iter_mut().flat_map(|entry| &mut entry.1.runs) {
            run.fill = frozen_fill(run.fill, grammar, known);
        }
        self.preds.iter_mut().for_each(|pred| pred.def = frozen(pred.def, grammar, known));
    }
}

fn frozen(def: DefId, grammar: &mut Grammar, known: &mut FxHashMap<DefId, DefId>) -> DefId {
    if let Some(&frozen) = known.get(&def) {
        return frozen;
    }
    let mut definition = with_frozen_parts(def, grammar, known);
    definition.rules.iter_mut().for_each(|rule| rule.align |= FROZEN);
    let frozen = grammar.add(definition);
    known.insert(def, frozen);
    frozen
}

/// An element is no block, so its array bears its mark.
fn frozen_fill(fill: Fill, grammar: &mut Grammar, known: &mut FxHashMap<DefId, DefId>) -> Fill {
    let Fill::Elements(def) = fill else { return fill };
    let definition = with_frozen_parts(def, grammar, known);
    Fill::Elements(grammar.add(definition))
}

fn with_frozen_parts(
    def: DefId,
    grammar: &mut Grammar,
    known: &mut FxHashMap<DefId, DefId>,
) -> Definition {
    let mut definition = grammar[def].clone();
    for rule in &mut definition.rules {
        rule.calls
            .iter_mut()
            .for_each(|call| call.def = call.def.map(|def| frozen(def, grammar, known)));
        for tiling in &mut rule.tilings {
            tiling.buffer.iter_mut().for_each(|buffer| buffer.align |= FROZEN);
            for span in &mut tiling.spans {
                span.fill = frozen_fill(span.fill, grammar, known);
            }
        }
    }
    definition
}
