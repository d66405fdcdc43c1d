//! Renames a state's variables in the order that a walk from the roots meets them.
//!
//! Guarantees a state with the same meaning, or a weaker one where facts about variables that
//! nothing mentions are dropped. States that differ only in names then mostly compare equal.

use super::{Block, Expr, State, Var};

struct Walk {
    order: Vec<usize>,
    renamed: Vec<Option<u32>>,
}

impl Walk {
    fn enter(&mut self, block: &Block) {
        self.meet(&block.size);
        block.cells.iter().for_each(|cell| self.meet(&cell.value));
        block.runs.iter().for_each(|run| self.meet(&run.length));
    }

    fn meet(&mut self, value: &Expr) {
        for index in value.vars().filter_map(Var::index) {
            if self.renamed[index].is_none() {
                self.renamed[index] = Some(self.order.len() as u32);
                self.order.push(index);
            }
        }
    }
}

impl State {
    /// Returns the old index of each variable.
    pub fn canonicalise(&mut self) -> Vec<usize> {
        let mut walk = Walk { order: Vec::new(), renamed: vec![None; self.numbers.count()] };
        self.roots.iter().for_each(|root| walk.meet(&root.value));
        for (_, block) in self.blocks.iter().filter(|entry| entry.0.index().is_none()) {
            walk.enter(block);
        }
        let mut rest = std::mem::take(&mut self.preds);
        let mut next = 0;
        loop {
            while let Some(&index) = walk.order.get(next) {
                next += 1;
                let var = Var::Local(index as u32);
                if let Some(block) = self.block(var) {
                    walk.enter(block);
                }
                for pred in rest.extract_if(.., |pred| pred.start[0].mentions(var)) {
                    pred.args().chain([&pred.length]).for_each(|value| walk.meet(value));
                    pred.name.into_iter().for_each(|name| walk.meet(&name.into()));
                    self.preds.push(pred);
                }
            }
            // What no pointer leads to from the front comes last.
            let is_met = |var: Var| var.index().is_none_or(|index| walk.renamed[index].is_some());
            let touched = rest.iter().position(|pred| pred.args().flat_map(Expr::vars).any(is_met));
            if let Some(index) = touched.or((!rest.is_empty()).then_some(0)) {
                let pred = rest.remove(index);
                pred.args().chain([&pred.length]).for_each(|value| walk.meet(value));
                pred.name.into_iter().for_each(|name| walk.meet(&name.into()));
                self.preds.push(pred);
            } else if let Some(&(var, _)) = self.blocks.iter().find(|entry| !is_met(entry.0)) {
                walk.meet(&var.into());
            } else {
                break;
            }
        }

        self.rename_all(|var| {
            var.index().map_or(Some(var), |index| walk.renamed[index].map(Var::Local))
        });
        self.blocks.sort_unstable_by_key(|entry| entry.0);
        self.numbers.eliminate(|var| var.index().is_some_and(|at| walk.renamed[at].is_none()));
        self.numbers = self.numbers.renumbered(&walk.order, &walk.renamed);
        walk.order
    }
}
