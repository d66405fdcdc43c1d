//! The instructions that ask about a whole list, with which the models of containers need no walk.
//!
//! Guarantees the exact answer, or else any number, and a case for each block that can be picked.

use shapecheck_ir::{ListQuery, Operand, Reg};
use shapecheck_logic::{Expr, Range, State, Stretch};

use super::{Prover, Stop};

impl Prover<'_> {
    pub(super) fn query_list(
        &mut self,
        mut state: State,
        dest: Reg,
        query: ListQuery,
        first: Operand,
        out: &mut Vec<State>,
    ) -> Result<(), Stop> {
        let first = self.value(&state, first, self.pointer_size())?;
        let list = first.and_then(|first| state.list_from(&first, &self.grammar));
        let answers = match (query, list) {
            (ListQuery::Length, Some(list)) => vec![(state.length_of(&list), state)],
            (ListQuery::Length, None) => vec![(state.unknown(), state)],
            (ListQuery::Holds(block), list) => {
                let block = self.value(&state, block, self.pointer_size())?;
                let is_block = |stretch: &Stretch| match *stretch {
                    Stretch::Block(var) => block == Some(var.into()),
                    Stretch::Pred(_) => false,
                };
                match list.is_some_and(|list| list.iter().any(is_block)) {
                    true => vec![(1.into(), state)],
                    false => vec![(state.number_within(Range::new(0, 1)), state)],
                }
            }
            (ListQuery::Pick, list) => list
                .and_then(|list| self.picks(state, &list))
                .ok_or_else(|| self.stop("the contents of a collection are not known"))?,
        };
        for (answer, mut state) in answers {
            self.assign(&mut state, dest, Some(answer));
            out.push(state);
        }
        Ok(())
    }

    fn picks(&mut self, state: State, list: &[Stretch]) -> Option<Vec<(Expr, State)>> {
        let mut picks = Vec::new();
        for &stretch in list {
            match stretch {
                Stretch::Block(var) => picks.push((var.into(), state.clone())),
                Stretch::Pred(index) => {
                    self.grammar.add_paths(state.preds[index].def);
                    let cases = state.clone().any_block_of(index, &self.grammar)?;
                    picks.extend(cases.into_iter().map(|(state, var)| (var.into(), state)));
                }
            }
        }
        picks.push((Expr::default(), state));
        Some(picks)
    }
}
