//! The instructions that assume that bytes are UTF-8, and ask whether they are.
//!
//! Guarantees that the answer is yes only if they are in every run of the state.

use shapecheck_ir::{Address, Contents, Op};
use shapecheck_logic::{Expr, Fill, Read, State, Unaligned, Var};

use crate::access::Place;
use crate::{Prover, Stop};

impl Prover<'_> {
    /// Whether the block should have runs from here on. Cells forget how the bytes of a character are related
    /// once the character itself is gone.
    pub(super) fn starts_text(&self, op: &Op, state: &State) -> Result<bool, Stop> {
        Ok(match *op {
            Op::Store { size: 1, value, .. } if self.grammar.detail.text => {
                self.value(state, value, 1)?.is_some_and(|it| {
                    it.as_constant().is_none() && state.typed_range(&it, 1, false).lo >= 0xc0
                })
            }
            _ => matches!(op, Op::AssumeText { .. }),
        })
    }

    /// Whether to take any byte for one of a text. Each kind of character would be a case at each turn of a loop.
    pub(super) fn skims_text(&mut self, state: &State, from: &Address, at: &Place) -> bool {
        let runs = &at.block(state).runs;
        let skims = from.access.is_moved
            && !self.settings.keeps_values
            && runs.iter().any(|run| run.fill == Fill::Text)
            && runs.iter().all(|run| run.fill.is_text());
        self.proof.forgot_values |= skims;
        skims
    }

    /// A word that is made of single bytes of text, as a short string is that takes the place of a pointer.
    pub(crate) fn read_ascii(&self, state: &mut State, at: &Place) -> Option<Expr> {
        let is_word = self.grammar.detail.text && at.is_exact && (2..=8).contains(&at.length);
        (is_word && at.block(state).read(at.start, at.length) == Read::Opaque).then_some(())?;
        state.gather_ascii(at.var, at.start, at.length)
    }

    pub(super) fn access_text(
        &self,
        op: &Op,
        mut state: State,
        at: &Place,
        length: &Expr,
    ) -> Result<Vec<State>, Unaligned> {
        if let Op::IsText { dest, .. } = *op {
            let is_text = self.is_text(state.clone(), at, length);
            self.assign(&mut state, dest, Some(i128::from(is_text).into()));
        } else if at.constant.is_none() && at.block(&state).is_array() {
            return state.assume_text(at.var, &at.offset, length, &self.grammar);
        }
        Ok(vec![state])
    }

    fn is_text(&self, mut state: State, at: &Place, length: &Expr) -> bool {
        if let (Var::Global(id), Some(_)) = (at.var, &at.constant) {
            let Contents::Data { bytes, .. } = &self.program.globals[id].contents else {
                return false;
            };
            let bytes = bytes.get(at.start as usize..(at.start + at.length) as usize);
            return self.constant_bytes(at).is_some()
                && bytes
                    .is_some_and(|it| it.is_ascii() || at.is_exact && str::from_utf8(it).is_ok());
        }
        if !state.array(at.var).is_array() {
            state.edit_pieces(at.var, |pieces| {
                let fields = pieces.iter_mut().filter(|it| it.run.fill.has_cells());
                fields.for_each(|it| it.run.fill = Fill::Window)
            });
            state.tidy_array(at.var, &self.grammar);
        }
        state.is_text(at.var, &at.offset, length, &self.grammar)
    }
}
