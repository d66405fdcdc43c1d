//! The arrays of a folded block: its own, and the buffers that its cells own. A buffer belongs to
//! its owner's rule, so that its bounds can follow from the owner's `len` and `cap`.
//!
//! Guarantees that `implies` is a theorem, and that `lay_out` assumes only what inclusion checks.

use serde::{Deserialize, Serialize};
use shapecheck_ir::Allocator;

use super::{Fill, Run};
use crate::{Block, Expr, Grammar, Range, State};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tiling {
    /// `None` if it describes the rule's own block.
    pub buffer: Option<Buffer>,
    pub size: Vec<Tie>,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Buffer {
    /// The local of the rule that points to its start.
    pub local: u64,
    pub allocator: Allocator,
    pub align: u64,
    pub size: Range,
}

/// A run that is no window. Unless it is junk that ends its array, `stride` divides its length.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub fill: Fill,
    pub stride: u64,
    pub length: Range,
    /// Of the offset that it ends at.
    pub ties: Vec<Tie>,
}

/// An amount is `fixed + each * n`, or at least that, where a cell of the rule holds `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tie {
    pub offset: u64,
    pub size: u64,
    pub each: i64,
    pub fixed: i128,
    pub is_exact: bool,
}

impl Tie {
    /// By how much `amount` exceeds what it says, and by how much it may.
    pub fn excess(self, amount: &Expr, count: &Expr) -> (Expr, Range) {
        let excess = amount.plus_times(count, -self.each).offset(-self.fixed);
        (excess, if self.is_exact { Range::point(0) } else { Range::at_least(0) })
    }
}

impl Tiling {
    pub fn ties(&self) -> impl Iterator<Item = &Tie> {
        self.spans.iter().flat_map(|span| &span.ties).chain(&self.size)
    }

    /// Whether the span at `index` is whatever the others leave of its array.
    pub fn is_rest(&self, index: usize) -> bool {
        self.spans[index].fill == Fill::Junk
            && self.spans.get(index + 1).is_none_or(|next| matches!(next.fill, Fill::Fields(_)))
    }

    pub(crate) fn implies(&self, weak: &Tiling, grammar: &Grammar) -> bool {
        let has = |own: &[Tie], wanted: &[Tie]| wanted.iter().all(|tie| own.contains(tie));
        let span_holds = |index: usize| {
            let (own, wanted) = (&self.spans[index], &weak.spans[index]);
            let is_empty = own.length.hi == 0 && !own.fill.has_cells() && !wanted.fill.has_cells();
            own.stride == wanted.stride
                && self.is_rest(index) == weak.is_rest(index)
                && (is_empty || own.fill.implies(wanted.fill, own.stride, grammar))
                && wanted.length.covers(own.length)
                && has(&own.ties, &wanted.ties)
        };
        let buffer_holds = match (self.buffer, weak.buffer) {
            (Some(own), Some(wanted)) => {
                wanted.size.covers(own.size) && Buffer { size: wanted.size, ..own } == wanted
            }
            (own, wanted) => own == wanted,
        };
        buffer_holds
            && has(&self.size, &weak.size)
            && self.spans.len() == weak.spans.len()
            && (0..self.spans.len()).all(span_holds)
    }
}

impl State {
    /// Gives `block` the runs of `tiling`, whose ties are to the cells of `owner`. Returns false if
    /// there are none.
    pub(crate) fn lay_out(&mut self, block: &mut Block, tiling: &Tiling, owner: &Block) -> bool {
        let count = |tie: &Tie| {
            let mut cells = owner.cells.iter();
            Some(&cells.find(|cell| (cell.offset, cell.size) == (tie.offset, tie.size))?.value)
        };
        let follows = |ties: &[Tie]| {
            let mut exact = ties.iter().filter(|tie| tie.is_exact);
            exact.find_map(|tie| Some(count(tie)?.times(tie.each).offset(tie.fixed)))
        };
        let largest = Range::new(0, Range::of_type(self.pointer_size, true).hi);
        let mut facts = vec![(block.size.clone(), largest)];
        let tied = |amount: &Expr, ties: &[Tie]| -> Vec<(Expr, Range)> {
            ties.iter().filter_map(|tie| Some(tie.excess(amount, count(tie)?))).collect()
        };
        if let Some(size) = follows(&tiling.size) {
            facts.push((size.clone(), self.range(&block.size).meet(largest)));
            block.size = size;
        }
        facts.extend(tied(&block.size, &tiling.size));
        let mut start = Expr::default();
        for (index, span) in tiling.spans.iter().enumerate() {
            let length = match tiling.spans.get(index + 1).map(|next| next.fill) {
                Some(Fill::Fields(end)) => Expr::from(i128::from(end)).minus(&start),
                None if !span.fill.has_cells() => block.size.minus(&start),
                _ => (span.length.single().map(Expr::from))
                    .or_else(|| Some(follows(&span.ties)?.minus(&start)))
                    .unwrap_or_else(|| {
                        Expr::from(self.numbers.fresh(Range::ANY)).times(span.stride as i64)
                    }),
            };
            start = start.plus(&length);
            facts.push((length.clone(), span.length.meet(Range::at_least(0))));
            facts.extend(tied(&start, &span.ties));
            let run = Run { created: owner.created, ..Run::new(span.fill, length, span.stride) };
            block.runs.push(run);
        }
        block.is_indexed = true;
        block.step = block.areas().iter().map(|area| area.stride).max().unwrap_or(0);
        facts.iter().all(|(amount, range)| self.numbers.assume(amount, *range))
    }
}
