//! Overlaid structures: a second doubly linked list through blocks that a first structure owns (Lee,
//! Yang and Petersen, 2011, describe the problem).
//!
//! Two cells that point to each other's hooks may both forget where they point, and become *paired*.
//! Guarantees that, unless the state has `lost_partner`, each paired cell has a partner of its own in
//! another block of the state. So the list needs no predicate, and its order is free. Only `unpair`
//! may touch such a cell.

use serde::{Deserialize, Serialize};

use super::garbage::Reach;
use super::{Block, Cell, Content, Expr, Grammar, Rule, State, Term, Var};

const UNIT: i64 = 4;

/// A cell at address `x` that holds `p` has its partner at `p + other`, which holds `x - own`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pairing {
    /// Tells lists apart.
    pub ring: u8,
    own: i8,
    other: i8,
}

impl Pairing {
    /// `None` for offsets that it cannot hold.
    pub fn new(ring: u8, own: i64, other: i64) -> Option<Pairing> {
        let units = |offset: i64| i8::try_from(offset / UNIT).ok().filter(|_| offset % UNIT == 0);
        Some(Pairing { ring, own: units(own)?, other: units(other)? })
    }

    pub fn inverse(self) -> Pairing {
        Pairing { own: self.other, other: self.own, ..self }
    }

    /// What the partner of the cell at `offset` in `block` holds.
    fn hook(self, block: Var, offset: u64) -> Expr {
        Expr::from(block).offset(offset).offset(-UNIT * i64::from(self.own))
    }

    fn of(value: &Expr) -> Option<Pairing> {
        if let Some(Var::Paired(pairing)) = value.base() { Some(pairing) } else { None }
    }
}

impl Cell {
    /// Whoever drops such a cell must set `lost_partner`.
    pub fn is_paired(&self) -> bool {
        Pairing::of(&self.value).is_some()
    }
}

impl Block {
    pub fn paired_cells(&self) -> impl Iterator<Item = (&Cell, Pairing)> {
        self.cells.iter().filter_map(|cell| Some((cell, Pairing::of(&cell.value)?)))
    }
}

impl Rule {
    pub(super) fn pairings(&self) -> impl Iterator<Item = Pairing> {
        self.cells.iter().filter_map(|cell| match &cell.2 {
            Content::Is(Term::Fixed(value)) => Pairing::of(value),
            Content::Is(_) | Content::Within(_) | Content::Partial(_) => None,
        })
    }
}

impl State {
    pub(super) fn has_paired_cells(&self, grammar: &Grammar) -> bool {
        self.blocks.iter().any(|entry| entry.1.paired_cells().count() > 0)
            || self.preds.iter().any(|pred| grammar.has_pairs(pred.def))
    }

    /// Adds all the parts with paired cells to `reach`, if it has one of them. Gives where those start
    /// that it lacked, or `None` if it lacked nothing.
    pub(super) fn reach_partners(&self, reach: &mut Reach, grammar: &Grammar) -> Option<Vec<Var>> {
        let blocks = (self.blocks.iter().zip(&mut reach.blocks))
            .filter(|(entry, _)| entry.1.paired_cells().count() > 0)
            .map(|(entry, is_reached)| (Some(entry.0), is_reached));
        let preds = (self.preds.iter().zip(&mut reach.preds))
            .filter(|(pred, _)| grammar.has_pairs(pred.def))
            .map(|(pred, is_reached)| (pred.start[0].base(), is_reached));
        let (reached, mut missing): (Vec<_>, Vec<_>) =
            blocks.chain(preds).partition(|part| *part.1);
        (!reached.is_empty() && !missing.is_empty()).then_some(())?;
        missing.iter_mut().for_each(|part| *part.1 = true);
        Some(missing.into_iter().filter_map(|part| part.0).collect())
    }

    /// False if some paired cell is sure to have no partner.
    pub fn can_pair_up(&self, grammar: &Grammar) -> bool {
        let cells = || {
            self.blocks
                .iter()
                .flat_map(|(var, block)| block.paired_cells().map(move |cell| (*var, cell.1)))
        };
        let has_partner = |(block, pairing): (Var, Pairing)| {
            cells().any(|other| other.0 != block && other.1 == pairing.inverse())
        };
        self.lost_partner
            || self.preds.iter().any(|pred| grammar.has_pairs(pred.def))
            || cells().all(has_partner)
    }

    fn pointer_cell(&mut self, block: Var, offset: u64) -> Option<&mut Expr> {
        let size = self.pointer_size;
        let mut cells = self.block_mut(block)?.cells.iter_mut();
        cells.find(|cell| (cell.offset, cell.size) == (offset, size)).map(|cell| &mut cell.value)
    }

    /// Pairs the cell at `offset` in `block`, if it has a partner in another block.
    pub fn pair(&mut self, block: Var, offset: u64, pairing: Pairing) -> Option<()> {
        let value = self.pointer_cell(block, offset)?.clone();
        let target = value.base().filter(|&target| target != block)?;
        let at =
            u64::try_from(value.constant + i128::from(UNIT * i64::from(pairing.other))).ok()?;
        let partner =
            self.pointer_cell(target, at).filter(|held| **held == pairing.hook(block, offset))?;
        *partner = Var::Paired(pairing.inverse()).into();
        *self.pointer_cell(block, offset)? = Var::Paired(pairing).into();
        Some(())
    }

    /// A case for each cell that may be the partner of the paired one at `offset` in `block`. In
    /// each, both hold plain pointers again.
    pub fn unpair(mut self, block: Var, offset: u64, grammar: &Grammar, out: &mut Vec<State>) {
        let Some(pairing) = self.pointer_cell(block, offset).and_then(|held| Pairing::of(held))
        else {
            return out.push(self);
        };
        let Some(candidates) = self.partners(grammar).filter(|_| !self.lost_partner) else {
            let unknown = self.unknown();
            self.pointer_cell(block, offset).into_iter().for_each(|held| *held = unknown.clone());
            self.lost_partner = true;
            return out.push(self);
        };
        for (state, other) in candidates.into_iter().filter(|candidate| candidate.1 != block) {
            let cells = state.block(other).into_iter().flat_map(Block::paired_cells);
            for (cell, inverse) in cells.filter(|cell| cell.1 == pairing.inverse()) {
                let mut case = state.clone();
                let pointers = [
                    (block, offset, inverse.hook(other, cell.offset)),
                    (other, cell.offset, pairing.hook(block, offset)),
                ];
                for (var, at, pointer) in pointers {
                    case.pointer_cell(var, at).into_iter().for_each(|held| *held = pointer.clone());
                }
                out.extend(case.can_pair_up(grammar).then_some(case));
            }
        }
    }

    /// Cases that each name one of the blocks with paired cells. `None` if some cannot be named.
    fn partners(&self, grammar: &Grammar) -> Option<Vec<(State, Var)>> {
        let blocks = self.blocks.iter().filter(|entry| entry.1.paired_cells().count() > 0);
        let mut cases: Vec<_> = blocks.map(|entry| (self.clone(), entry.0)).collect();
        for (index, pred) in
            self.preds.iter().enumerate().filter(|pred| grammar.has_pairs(pred.1.def))
        {
            let mut nested = grammar[pred.def]
                .rules
                .iter()
                .flat_map(|rule| &rule.calls)
                .filter_map(|call| call.def);
            (!nested.any(|def| grammar.has_pairs(def))).then_some(())?;
            cases.extend(self.clone().any_block_of(index, grammar)?);
        }
        Some(cases)
    }
}
