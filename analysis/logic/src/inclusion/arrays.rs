//! Inclusion between arrays: each run of the larger one takes some consecutive runs of the smaller
//! one (the order on segmentations of Cousot, Cousot and Logozzo, 2011).
//!
//! Guarantees that every run of the smaller one is taken once, by a run whose fill admits it.

use std::rc::Rc;

use super::{Attempt, Goal, Search, read};
use crate::{
    Args, Block, DefId, EXACT, Expr, Fill, Piece, Range, Rule, Run, Tags, Tie, Tiling, Var,
};

/// An array of the small state that is partly matched.
#[derive(Clone)]
pub(super) struct Tiles {
    wanted: Rc<[Wanted]>,
    block: usize,
    /// The next wanted run, and the next run of the block.
    next: (usize, usize),
    /// How many bytes the next wanted run has taken so far.
    taken: Expr,
}

struct Wanted {
    /// The length of a rule's run is not used.
    piece: Piece,
    range: Range,
    /// For a rule's run: what divides its length, and its ties with their counts.
    span: Option<(u64, Vec<(Tie, Expr)>)>,
}

impl Attempt {
    fn add_tiles(&mut self, wanted: Vec<Wanted>, block: usize) {
        self.tiles.push(Tiles { wanted: wanted.into(), block, next: (0, 0), taken: 0.into() });
    }
}

impl Search<'_> {
    /// Asks that the runs of `wanted` cover those of the small block at `index`.
    pub(super) fn want_runs(&self, attempt: &mut Attempt, wanted: &Block, index: usize) -> bool {
        if wanted.is_array() {
            let want = |piece: Piece| {
                let range = self.large.numbers.range(&piece.run.length);
                Wanted { piece, range, span: None }
            };
            attempt.add_tiles(wanted.pieces().into_iter().map(want).collect(), index);
        }
        wanted.is_array() == self.small.blocks[index].1.is_array()
    }

    /// The same for a tiling of `rule`, which describes `owner`.
    pub(super) fn want_tiling(
        &self,
        attempt: &mut Attempt,
        (rule, tiling): (&Rule, &Tiling),
        owner: &Block,
        index: usize,
    ) -> Option<()> {
        let block = &self.small.blocks[index].1;
        if let Some(buffer) = tiling.buffer {
            let fits = block.is_live()
                && block.is_buffer()
                && (block.allocator, block.align) == (buffer.allocator, buffer.align)
                && buffer.size.covers(self.small.range(&block.size))
                && !std::mem::replace(&mut attempt.used_blocks[index], true);
            fits.then_some(())?;
        }
        let mut counted = |ties: &[Tie]| -> Option<Vec<(Tie, Expr)>> {
            let count = |tie: &Tie| {
                let cell = rule.cells.iter().find(|c| (c.0, c.1) == (tie.offset, tie.size))?;
                let value = read(attempt, owner, tie.offset, tie.size)?;
                let shift = self.small.range(&value).shift_into(cell.2.as_number()?, tie.size)?;
                Some((*tie, value.offset(shift)))
            };
            ties.iter().map(count).collect()
        };
        self.ties_hold(&block.size, &counted(&tiling.size)?).then_some(())?;
        let mut wanted = Vec::new();
        for (at, span) in tiling.spans.iter().enumerate() {
            let unit = if tiling.is_rest(at) { 1 } else { span.stride };
            wanted.push(Wanted {
                piece: Run::new(span.fill, span.length.lo.into(), span.stride).into(),
                range: span.length,
                span: Some((unit, counted(&span.ties)?)),
            });
        }
        attempt.add_tiles(wanted, index);
        Some(())
    }

    fn ties_hold(&self, amount: &Expr, ties: &[(Tie, Expr)]) -> bool {
        ties.iter().all(|(tie, count)| {
            let (excess, allowed) = tie.excess(amount, count);
            self.small.entails(&excess, allowed)
        })
    }

    /// Run by run, which is cheaper, or else by the bounds.
    pub(super) fn match_array(&mut self, mut attempt: Attempt, tiles: Tiles) -> bool {
        let (wanted, index) = (tiles.wanted.clone(), tiles.block);
        if tiles.next != (0, 0) || wanted.iter().any(|it| it.span.is_some()) {
            return self.match_tiles(attempt, tiles);
        }
        if self.tilings.is_none() && self.match_tiles(attempt.clone(), tiles.clone()) {
            return true;
        }
        let (runs, before) = (
            wanted.iter().map(|it| &it.piece.run),
            self.tilings.is_some().then(|| attempt.clone()),
        );
        self.steps += wanted.len() as u32;
        match self.place_runs(&mut attempt, runs, &self.small.blocks[index].1) {
            Some(runs) => {
                attempt.tilings.push((index, runs));
                self.solve(attempt)
            }
            None => before.is_some_and(|attempt| self.match_tiles(attempt, tiles)),
        }
    }

    fn match_tiles(&mut self, mut attempt: Attempt, mut tiles: Tiles) -> bool {
        let block = &self.small.blocks[tiles.block].1;
        let is_empty = |run: &Run| !run.fill.has_cells() && self.small.is_zero(&run.length);
        while block.runs.get(tiles.next.1).is_some_and(is_empty) {
            tiles.next.1 += 1;
        }
        let own = (tiles.next.1 < block.runs.len()).then(|| block.piece(tiles.next.1));
        let all = tiles.wanted.clone();
        let Some(wanted) = all.get(tiles.next.0) else {
            return own.is_none() && self.solve(attempt);
        };
        if wanted.piece.run.fill.has_cells() {
            let holds = own.is_some_and(|own| self.match_cells(&mut attempt, &wanted.piece, &own));
            attempt.tiles.push(Tiles { next: (tiles.next.0 + 1, tiles.next.1 + 1), ..tiles });
            return holds && self.solve(attempt);
        }
        if let Some(own) = own {
            let (mut next, taken) = (attempt.clone(), tiles.taken.plus(&own.run.length));
            let is_short = self.small.range(&taken).lo <= wanted.range.hi;
            next.tiles.push(Tiles {
                next: (tiles.next.0, tiles.next.1 + 1),
                taken,
                ..tiles.clone()
            });
            if is_short && self.take(next, &wanted.piece.run, own) {
                return true;
            }
        }
        let taken = std::mem::take(&mut tiles.taken);
        let range = self.length_range(&taken);
        let holds = match &wanted.span {
            Some((unit, ties)) => {
                self.small.numbers.entails(&taken, range, wanted.range)
                    && taken.divided(*unit as i64).is_some()
                    && self.ties_hold(&block.bound(tiles.next.1), ties)
            }
            None => {
                self.small.numbers.entails(&taken, range, Range::at_least(wanted.range.lo))
                    && self.equate(&mut attempt, &wanted.piece.run.length, &taken, EXACT)
            }
        };
        attempt.tiles.push(Tiles { next: (tiles.next.0 + 1, tiles.next.1), ..tiles });
        holds && self.solve(attempt)
    }

    /// Fields are matched with the rest of their block, so only windows have cells to look at.
    fn match_cells(&self, attempt: &mut Attempt, wanted: &Piece, own: &Piece) -> bool {
        let block = own.as_block();
        (wanted.run.fill, &wanted.run.length) == (own.run.fill, &own.run.length)
            && (wanted.run.fill != Fill::Window
                || wanted.cells.iter().all(|cell| {
                    let value = read(attempt, &block, cell.offset, cell.size);
                    value.is_some_and(|value| self.equate(attempt, &cell.value, &value, cell.size))
                }))
    }

    /// Goes on if `own` can be part of `wanted`.
    fn take(&mut self, attempt: Attempt, wanted: &Run, own: Piece) -> bool {
        let mut run = own.run.clone();
        if run.fill == Fill::Window {
            if let Fill::Elements(def) = wanted.fill
                && run.width() == Some(wanted.stride)
            {
                return self.match_element(&attempt, def, &own.as_block());
            }
            run.fill = self.small.plain_fill(&own, self.grammar);
        }
        run.fits(wanted.fill, wanted.stride, self.grammar) && self.solve(attempt)
    }

    fn match_element(&mut self, attempt: &Attempt, def: DefId, element: &Block) -> bool {
        let definition = &self.grammar[def];
        if definition.is_recursive() || !definition.params.is_empty() {
            return false;
        }
        definition.rules.iter().any(|rule| {
            let mut next = attempt.clone();
            let (this, tally) = (next.unknown(), next.tallies.len());
            next.tallies.push((Expr::default(), Range::ANY));
            next.owners.push(None);
            let start = Args::from_iter([Expr::default()]);
            let goal = Goal { def, start, end: None, first: Tags::default(), tally };
            let this: Var = this.base().expect("an unknown is a variable");
            self.steps += 1;
            self.match_rule(&mut next, &goal, rule, (this, element), false).is_some()
                && self.solve(next)
        })
    }
}
