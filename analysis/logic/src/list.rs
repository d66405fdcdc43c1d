//! Reads a singly linked list off a state, without unfolding it.
//!
//! Guarantees that, in every heap of the state, the stretches of a list hold exactly the blocks that
//! are met by following the first word of each from its first block to null.

use super::{Content, Definition, Expr, Grammar, Read, Rule, State, Term, Var};

/// A part of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stretch {
    Block(Var),
    /// All the own blocks of the predicate at this index.
    Pred(usize),
}

impl State {
    /// `None` unless the list is known to end in null.
    pub fn list_from(&self, first: &Expr, grammar: &Grammar) -> Option<Vec<Stretch>> {
        let (mut link, mut stretches) = (first.clone(), Vec::new());
        while !link.is_zero() {
            let var = link.base().filter(|_| link.constant == 0)?;
            let stretch = match self.block(var) {
                Some(block) => {
                    let Read::Exact(next) = block.read(0, self.pointer_size) else { return None };
                    link = next;
                    Stretch::Block(var)
                }
                None => {
                    let index = self.preds.iter().position(|pred| pred.start[0] == link)?;
                    let pred = &self.preds[index];
                    grammar[pred.def].is_list(self.pointer_size).then_some(())?;
                    link = pred.end.as_ref().map_or(Expr::default(), |end| end[0].clone());
                    Stretch::Pred(index)
                }
            };
            (!stretches.contains(&stretch)).then_some(())?;
            stretches.push(stretch);
        }
        Some(stretches)
    }

    pub fn length_of(&self, stretches: &[Stretch]) -> Expr {
        stretches.iter().fold(Expr::default(), |length, stretch| match *stretch {
            Stretch::Block(_) => length.offset(1),
            Stretch::Pred(index) => length.plus(&self.preds[index].length),
        })
    }
}

impl Definition {
    /// Whether the first word of each block leads to all the own blocks that follow it.
    fn is_list(&self, pointer_size: u64) -> bool {
        let is_linked = |rule: &Rule| {
            let link = rule.cells.first().filter(|cell| (cell.0, cell.1) == (0, pointer_size));
            let Some((.., Content::Is(link))) = link else { return false };
            let mut onward = rule.calls.iter().filter(|call| call.def.is_none());
            match (onward.next(), onward.next()) {
                (Some(call), None) => call.start[0] == *link,
                (None, _) => *link == Term::Fixed(Expr::default()),
                (Some(_), Some(_)) => false,
            }
        };
        self.entry == 0 && !self.has_sentinel() && self.rules.iter().all(is_linked)
    }
}
