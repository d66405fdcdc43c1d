//! Cuts the runs of an array at a symbolic offset, and spells out its elements (the splitting of
//! segments in Cousot, Cousot and Logozzo, 2011).
//!
//! Guarantees that the cases together describe all runs in which the bytes asked for lie within
//! the block. No variable is replaced, so the caller's values keep their meaning.

use super::text::ASCII;
use super::{Fill, Piece, Run};
use crate::{Block, Cell, Expr, Grammar, Life, Range, State, Var};

const MOST_CASES: usize = 64;

/// An offset cannot be placed among the elements of an array.
pub struct Unaligned;

/// What is known of the place of a cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    Anywhere,
    BetweenCharacters,
}

type Cases<T> = Result<Vec<(State, T)>, Unaligned>;

impl State {
    /// Cases in which the `width` bytes at `offset` are spelled out. Each gives the run that holds
    /// them, and the offset that its cells know them by.
    pub fn spell_out(
        self,
        var: Var,
        offset: &Expr,
        width: u64,
        grammar: &Grammar,
    ) -> Cases<(usize, u64)> {
        // Folding wants whole elements.
        let whole = self.array(var).area_at(self.range(offset).lo).and_then(|area| {
            let phase = offset.clone().offset(-i128::from(area.start)).phase(area.stride)?;
            let extent = (phase + width).next_multiple_of(area.stride);
            let room = area.end.minus(offset).offset(i128::from(phase) - i128::from(extent));
            (self.range(&room).lo >= 0).then_some((phase, extent))
        });
        let (phase, extent) = whole.unwrap_or((0, width));
        let start = offset.clone().offset(-i128::from(phase));
        let mut cases = Vec::new();
        for (state, (index, within)) in self.seek(Cut::Anywhere, var, 0, &start, grammar)? {
            for (state, ()) in state.gather(var, index, within + extent, grammar)? {
                let origin = state.array(var).runs[index].origin(index);
                cases.push((state, (index, origin + within + phase)));
            }
        }
        Ok(cases)
    }

    /// Cases in which the `length` bytes at `offset` are whole runs, with their indices.
    pub fn isolate(
        self,
        var: Var,
        offset: &Expr,
        length: &Expr,
        grammar: &Grammar,
    ) -> Cases<std::ops::Range<usize>> {
        self.isolate_by(Cut::Anywhere, var, offset, length, grammar)
    }

    pub(super) fn isolate_by(
        self,
        cut: Cut,
        var: Var,
        offset: &Expr,
        length: &Expr,
        grammar: &Grammar,
    ) -> Cases<std::ops::Range<usize>> {
        let mut cases = Vec::new();
        for (mut state, place) in self.seek(cut, var, 0, offset, grammar)? {
            let first = state.cut_window(var, place);
            for (mut state, place) in state.seek(cut, var, first, &offset.plus(length), grammar)? {
                let end = state.cut_window(var, place);
                cases.push((state, first..end));
            }
        }
        Ok(cases)
    }

    /// Puts `pieces`, which are as long, in the place of some runs. What those owned is kept as
    /// garbage, so that it counts as a leak.
    pub fn splice(&mut self, var: Var, runs: std::ops::Range<usize>, pieces: Vec<Piece>) {
        let old: Vec<Piece> = self.edit_pieces(var, |own| own.splice(runs, pieces).collect());
        let lost = old.into_iter().map(|piece| piece.run);
        let runs: Vec<Run> = lost.filter(|run| matches!(run.fill, Fill::Elements(_))).collect();
        if !runs.is_empty() {
            let block = Block::new(self.array(var).allocator, 0.into(), 1);
            let var = self.numbers.fresh_address();
            self.add_block(var, Block { life: Life::Ended, runs, ..block });
        }
    }

    /// Finds `offset` among the runs from `first` on. Each case gives a run and how far into it the
    /// offset lies, which is zero unless the run has cells.
    fn seek(
        self,
        cut: Cut,
        var: Var,
        first: usize,
        offset: &Expr,
        grammar: &Grammar,
    ) -> Cases<(usize, u64)> {
        let block = self.array(var);
        let count = block.runs.len();
        let gap_to = |index: usize| offset.minus(&block.bound(index));
        if let Some(index) = (first..=count).find(|&index| self.is_zero(&gap_to(index))) {
            return Ok(vec![(self, (index, 0))]);
        }
        let mut cases = Vec::new();
        for (index, run) in block.runs.iter().enumerate().skip(first) {
            let gap = gap_to(index);
            let rest = run.length.minus(&gap);
            let least = i128::from(index + 1 < count);
            if self.entails(&gap, Range::at_most(-1))
                || self.entails(&rest, Range::at_most(least - 1))
            {
                continue;
            }
            let mut state = self.clone();
            if !(state.numbers.assume(&gap, Range::at_least(0))
                && state.numbers.assume(&rest, Range::at_least(least)))
            {
                continue;
            }
            if let Some(width) = run.width() {
                let values = Range::new(0, i128::from(width) - least);
                for (state, within) in state.each_value(&gap, values)? {
                    cases.push((state, if within == width { (count, 0) } else { (index, within) }));
                }
                continue;
            }
            let is_whole = matches!(run.fill, Fill::Elements(_));
            let phase = if is_whole { gap.phase(run.stride).ok_or(Unaligned)? } else { 0 };
            state.split_run(cut, var, index, gap.offset(-i128::from(phase)));
            if phase == 0 {
                cases.push((state, (index + 1, 0)));
            } else {
                let opened = state.open_element(var, index + 1, grammar);
                cases.extend(opened.into_iter().map(|state| (state, (index + 1, phase))));
            }
        }
        Ok(cases)
    }

    /// A case for each value in `range` that `amount` may have.
    fn each_value(&self, amount: &Expr, range: Range) -> Cases<u64> {
        let range = range.meet(self.range(amount));
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let step = i128::from(amount.common_factor().max(1));
        let first = range.lo + (amount.constant - range.lo).rem_euclid(step);
        if (range.hi - first) / step > MOST_CASES as i128 {
            return Err(Unaligned);
        }
        let case = |value: i128| {
            let mut state = self.clone();
            state.numbers.assume(amount, Range::point(value)).then_some((state, value as u64))
        };
        Ok((first..=range.hi).step_by(step as usize).filter_map(case).collect())
    }

    /// Makes two runs of one that has no cells.
    fn split_run(&mut self, cut: Cut, var: Var, index: usize, length: Expr) {
        let Run { fill, length: whole, .. } = &self.array(var).runs[index];
        let is_empty = |part: &Expr| self.entails(part, Range::at_most(0));
        let may_halve = *fill == Fill::Text
            && cut == Cut::Anywhere
            && !is_empty(&length)
            && !is_empty(&whole.minus(&length));
        self.edit_pieces(var, |pieces| {
            if may_halve {
                pieces[index].run.fill = Fill::Data;
            }
            let mut rest = pieces[index].clone();
            rest.run.length = rest.run.length.minus(&length);
            pieces[index].run.length = length;
            pieces.insert(index + 1, rest);
        })
    }

    /// Gives the index of the run that then starts there.
    fn cut_window(&mut self, var: Var, (index, within): (usize, u64)) -> usize {
        if within == 0 {
            return index;
        }
        let whole = self.array(var).piece(index);
        let parts = [(0, within), (within, whole.run.width().unwrap_or(within))]
            .map(|(start, end)| self.part_of(&whole, start, end));
        self.edit_pieces(var, |pieces| drop(pieces.splice(index..=index, parts)));
        index + 1
    }

    pub(super) fn part_of(&mut self, whole: &Piece, start: u64, end: u64) -> Piece {
        let cells = whole.as_block().slice(start, end - start, &mut || self.unknown());
        let fill = match whole.run.fill {
            Fill::Fields(offset) => Fill::Fields(offset + start),
            fill => fill,
        };
        Piece { run: Run { fill, length: i128::from(end - start).into(), ..whole.run }, cells }
    }

    /// Cases in which the run at `index` has cells, and is at least `width` bytes long.
    fn gather(self, var: Var, index: usize, width: u64, grammar: &Grammar) -> Cases<()> {
        let (mut pending, mut cases) = (vec![self], Vec::new());
        while let Some(mut state) = pending.pop() {
            let runs = &state.array(var).runs;
            let held = runs.get(index).and_then(Run::width);
            let Some(missing @ 1..) = width.checked_sub(held.unwrap_or(0)) else {
                cases.push((state, ()));
                continue;
            };
            if cases.len() + pending.len() > 4 * MOST_CASES {
                return Err(Unaligned);
            }
            let next = index + usize::from(held.is_some());
            let Some(run) = runs.get(next).cloned() else { continue };
            if run.width().is_some() {
                state.edit_pieces(var, |pieces| {
                    let next = pieces.remove(next);
                    pieces[index].append(next)
                });
                pending.push(state);
                continue;
            }
            let is_whole = matches!(run.fill, Fill::Elements(_));
            let short = Range::new(0, if is_whole { 0 } else { i128::from(missing) - 1 });
            for (mut state, width) in state.each_value(&run.length, short)? {
                let window = (width > 0).then(|| state.window_of(&run, width));
                state.edit_pieces(var, |pieces| drop(pieces.splice(next..=next, window)));
                pending.push(state);
            }
            if is_whole {
                pending.extend(state.open_element(var, next, grammar));
            } else if state.numbers.assume(&run.length, Range::at_least(missing.into())) {
                let window = state.window_of(&run, missing);
                state.put_first(var, next, window);
                pending.push(state);
            }
        }
        Ok(cases)
    }

    /// The first bytes of a run that has neither cells nor a definition.
    fn window_of(&mut self, run: &Run, width: u64) -> Piece {
        let value = match run.fill {
            Fill::Zero => Some(Expr::default()),
            Fill::NonZero if width == 1 => Some(self.numbers.fresh(Range::new(1, 255)).into()),
            Fill::Ascii if width == 1 => Some(self.numbers.fresh(ASCII).into()),
            Fill::NonZeroAscii if width == 1 => {
                Some(self.numbers.fresh(Range { lo: 1, ..ASCII }).into())
            }
            Fill::NonZeroAscii | Fill::NonZero | Fill::Ascii | Fill::Text | Fill::Data => {
                Some(self.unknown())
            }
            Fill::Junk | Fill::Withheld | Fill::Fields(_) | Fill::Window | Fill::Elements(_) => {
                None
            }
        };
        let cells = Vec::from_iter(value.map(|value| Cell { offset: 0, size: width, value }));
        Piece::window(cells, width, run.stride)
    }

    /// Lets `window` take the place of the first bytes of the run at `index`.
    fn put_first(&mut self, var: Var, index: usize, window: Piece) {
        self.edit_pieces(var, |pieces| {
            let rest = &mut pieces[index].run;
            rest.length = rest.length.minus(&window.run.length);
            if rest.fill == Fill::Text {
                rest.fill = Fill::Data;
            }
            pieces.insert(index, window);
        })
    }

    /// The cases in which the run of elements at `index` has a first one, which becomes a window.
    fn open_element(mut self, var: Var, index: usize, grammar: &Grammar) -> Vec<State> {
        let run = self.array(var).runs[index].clone();
        let Fill::Elements(def) = run.fill else { unreachable!("the run has elements") };
        if !self.numbers.assume(&run.length, Range::at_least(run.stride.into())) {
            return Vec::new();
        }
        let open = |(mut state, cells): (State, Vec<Cell>)| {
            let mut window = Piece::window(cells, run.stride, run.stride);
            window.run.created = run.created;
            state.put_first(var, index, window);
            state
        };
        self.unfold_element(def, run.created, grammar).into_iter().map(open).collect()
    }
}
