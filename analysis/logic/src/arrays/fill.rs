//! What a run of an array holds (the segment abstraction of Cousot, Cousot and Logozzo, 2011).
//!
//! Guarantees that `implies` and `admits` only hold if all bytes of the one are bytes of the other,
//! and the two own the same memory.

use serde::{Deserialize, Serialize};

use super::text::ASCII;
use super::{Piece, Run};
use crate::{Content, DefId, Expr, Grammar, Range, Read, Rule, State, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fill {
    /// Not part of an array. Its cells lie at their own offsets, from this one on.
    Fields(u64),
    /// An element that is spelled out in cells.
    Window,
    /// Bytes that may be uninitialised.
    Junk,
    /// Initialised bytes.
    Data,
    Zero,
    /// Both of the next two.
    NonZeroAscii,
    /// No byte is zero.
    NonZero,
    /// No byte has its top bit set.
    Ascii,
    /// Whole characters of UTF-8. Unlike the other fills, it does not hold of each part of the run.
    Text,
    /// Bytes that are no part of the block, past the end of an array whose length is a symbol.
    Withheld,
    /// Each element follows a rule of the definition, and owns what that rule calls.
    Elements(DefId),
}

impl Rule {
    pub fn owns_nothing(&self) -> bool {
        self.calls.is_empty() && self.tilings.is_empty()
    }
}

impl Fill {
    pub fn has_cells(self) -> bool {
        matches!(self, Fill::Fields(_) | Fill::Window)
    }

    /// Whether it says that its bytes are UTF-8, and no more than which characters they are.
    pub fn is_text(self) -> bool {
        matches!(self, Fill::NonZeroAscii | Fill::Ascii | Fill::Text)
    }

    /// Whether its elements may own memory.
    pub fn owns(self, grammar: &Grammar) -> bool {
        matches!(self, Fill::Elements(def) if !grammar[def].rules.iter().all(Rule::owns_nothing))
    }

    /// For runs whose length is a multiple of `stride`, which is the size of any elements.
    pub fn implies(self, weak: Fill, stride: u64, grammar: &Grammar) -> bool {
        let allows = |def: DefId, values: Range| {
            let fits =
                |content: &Content| content.as_number().is_some_and(|own| own.covers(values));
            grammar[def].rules.iter().any(|rule| {
                rule.owns_nothing()
                    && rule.size.contains(stride.into())
                    && rule.cells.iter().all(|cell| fits(&cell.2))
            })
        };
        match (self, weak) {
            (Fill::Fields(_) | Fill::Window | Fill::Withheld, _) => self == weak,
            (_, Fill::Junk) => !self.owns(grammar),
            (Fill::NonZeroAscii, _) => {
                [self, Fill::NonZero].contains(&weak) || Fill::Ascii.implies(weak, stride, grammar)
            }
            (Fill::Zero | Fill::NonZero | Fill::Ascii | Fill::Text, Fill::Data) => true,
            (Fill::Zero | Fill::Ascii, Fill::Ascii | Fill::Text) => true,
            (Fill::Elements(def), Fill::Data) => (grammar[def].rules.iter())
                .all(|rule| rule.owns_nothing() && rule.holds_numbers(0, stride)),
            (Fill::Elements(strong), Fill::Elements(weak)) => grammar.implies(strong, weak),
            (Fill::Zero, Fill::Elements(def)) => allows(def, Range::point(0)),
            (Fill::Data | Fill::NonZero | Fill::Ascii | Fill::Text, Fill::Elements(def)) => {
                allows(def, Range::ANY)
            }
            _ => self == weak,
        }
    }
}

impl Run {
    /// Whether it can be part of a run with this fill and stride.
    pub fn fits(&self, fill: Fill, stride: u64, grammar: &Grammar) -> bool {
        match (self.fill, fill) {
            (Fill::Elements(_), Fill::Elements(_)) if self.stride != stride => false,
            (Fill::Elements(_), _) => self.fill.implies(fill, self.stride, grammar),
            (_, Fill::Elements(_)) if self.length.divided(stride as i64).is_none() => false,
            _ => self.fill.implies(fill, stride, grammar),
        }
    }
}

impl State {
    /// Whether no byte between these two offsets of a block is withheld. Either may be the lesser.
    pub fn has_bytes(&self, var: Var, ends: [&Expr; 2]) -> bool {
        let Some(block) = self.block(var) else { return true };
        let is_beside = |index: usize| {
            let (start, end) = (block.bound(index), block.bound(index + 1));
            ends.iter().all(|at| self.entails(&start.minus(at), Range::at_least(0)))
                || ends.iter().all(|at| self.entails(&at.minus(&end), Range::at_least(0)))
        };
        (0..block.runs.len()).filter(|&at| block.runs[at].fill == Fill::Withheld).all(is_beside)
    }

    /// Which of the runs of an array is the zeros that end a string, or a list of elements.
    pub fn terminator(&self, runs: &[Run]) -> Option<usize> {
        let is_there = |run: &Run| run.fill == Fill::Zero && self.range(&run.length).lo > 0;
        let index = runs.iter().position(is_there)?;
        let is_junk = |run: &Run| run.fill == Fill::Junk;
        let counts = match runs[index].stride {
            1 if runs.iter().any(|run| matches!(run.fill, Fill::Elements(_))) => false,
            1 => !runs[..index].iter().any(is_junk) || index + 1 == runs.len(),
            stride => {
                runs[index].length.as_constant() == Some(stride.into())
                    && runs[index + 1..].iter().all(is_junk)
            }
        };
        counts.then_some(index)
    }

    /// The strongest fill without a definition that admits a window, if its pointers are dropped. That ASCII is not
    /// zero is only worth a run of its own where code has looked.
    pub fn plain_fill(&self, window: &Piece, grammar: &Grammar) -> Fill {
        let width = window.run.width().unwrap_or(0);
        let is_nonzero = |byte| {
            self.address_in(byte).is_none()
                && Range::new(-255, 255).covers(self.range(byte))
                && self.numbers.is_nonzero(byte)
        };
        let is_ascii =
            |byte| self.address_in(byte).is_none() && self.unwrapped(byte, ASCII, 1).is_some();
        match &self.read(&window.as_block(), 0, width) {
            Read::Junk => Fill::Junk,
            Read::Exact(value) if value.uninit_bits() != 0 || self.is_label(value, width) => {
                Fill::Junk
            }
            Read::Exact(value) if value.is_zero() => Fill::Zero,
            Read::Exact(value) if width == 1 && grammar.detail.text && is_ascii(value) => {
                if window.run.is_read.0 && is_nonzero(value) {
                    Fill::NonZeroAscii
                } else {
                    Fill::Ascii
                }
            }
            Read::Exact(value) if self.is_ascii_word(value) => Fill::Ascii,
            Read::Exact(value) if width == 1 && is_nonzero(value) => Fill::NonZero,
            Read::Exact(_) | Read::Opaque => Fill::Data,
        }
    }
}
