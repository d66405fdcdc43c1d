//! Guesses a fill that covers two others, for folding and joining. It guarantees nothing.

use super::Fill;
use crate::domain::join::Unite;
use crate::domain::{Content, DefId, Definition, Grammar, Range, Rule, Term};

impl Grammar {
    /// Also says whether the two are so alike that nothing is lost. Uninitialised bytes, and
    /// numbers beside owners, have nothing in common that is worth keeping.
    pub fn common_fill(
        &mut self,
        a: Fill,
        b: Fill,
        stride: u64,
        unite: &mut Unite<'_>,
    ) -> Option<(Fill, bool)> {
        let (a, b) = (a.min(b), a.max(b));
        match (a, b) {
            (Fill::Fields(_) | Fill::Window, _) => None,
            _ if a == b => Some((a, true)),
            (Fill::Junk, _) => None,
            (Fill::Elements(a), Fill::Elements(b)) => {
                let def = unite(self, a, b)?;
                let is_alike =
                    [a, b].iter().all(|&own| self[own].rules.len() == self[def].rules.len());
                Some((self.fill_of(def, stride), is_alike))
            }
            (Fill::Zero, Fill::Elements(def)) => {
                let zeros = self.filled_with(def, Content::Is(Term::Fixed(0.into())));
                let def = unite(self, def, zeros)?;
                Some((self.fill_of(def, stride), false))
            }
            (_, Fill::Elements(_)) if b.owns(self) => None,
            (_, Fill::Elements(_)) if b.implies(Fill::Data, stride, self) => {
                Some((Fill::Data, true))
            }
            (_, Fill::Elements(def)) => {
                let numbers = self.filled_with(def, Content::Within(Range::ANY));
                Some((Fill::Elements(unite(self, def, numbers)?), true))
            }
            _ => Some((Fill::Data, false)),
        }
    }

    /// Elements that are any numbers at all need no definition.
    pub fn fill_of(&self, def: DefId, stride: u64) -> Fill {
        let own = Fill::Elements(def);
        let is_data =
            own.implies(Fill::Data, stride, self) && Fill::Data.implies(own, stride, self);
        if is_data { Fill::Data } else { own }
    }

    /// Elements with the cells of those of `def`, which all have one content.
    fn filled_with(&mut self, def: DefId, content: Content) -> DefId {
        let definition = &self[def];
        let fullest = definition.rules.iter().max_by_key(|rule| rule.cells.len());
        let filled = |rule: &Rule| Rule {
            cells: rule.cells.iter().map(|cell| (cell.0, cell.1, content.clone())).collect(),
            calls: Vec::new(),
            tilings: Vec::new(),
            ..rule.clone()
        };
        let rules = Vec::from_iter(fullest.map(filled));
        self.add(Definition { rules, params: Vec::new(), ..*definition })
    }
}
