//! Reads, writes and copies in arrays of unknown size (Cousot, Cousot and Logozzo, 2011).
//!
//! Guarantees that the states that come out cover an access that was found to be in bounds. A copy
//! of elements that own memory moves them: their source is forgotten.

mod indices;
mod layout;
mod text;

use shapecheck_ir::{Address, Op, Operand};
use shapecheck_logic::{Block, Cell, Expr, Fill, Hint, Piece, Read, Run, State, Unaligned, Var};

use super::access::{Place, is_whole_value};
use super::{Prover, Stop};
pub(super) use indices::{Steps, relate};
pub(super) use layout::FEW_ELEMENTS;

/// Folding keeps far fewer, unless it finds no pattern.
const MOST_RUNS: usize = 48;
/// A constant with more cells is not split into runs.
const LONGEST_TEXT: usize = 256;
/// A copy of one element, or of no more bytes than this, is taken cell by cell.
const WIDEST_SCALAR: u64 = 8;

type Cases<T> = Result<Vec<(State, T)>, Unaligned>;

impl Prover<'_> {
    /// A run cannot say which sets its elements are members of.
    pub(super) fn has_runs(&self) -> bool {
        !self.grammar.detail.sets
    }

    /// Carries out `op` at `places`, in the order read and written. If they are no arrays, it gives
    /// the state back instead.
    pub(super) fn access_array(
        &mut self,
        op: &Op,
        mut state: State,
        places: &[(&Address, &Place)],
        length: &Expr,
        out: &mut Vec<State>,
    ) -> Result<Option<State>, Stop> {
        let source = places[0].1;
        if matches!(op, Op::Load { .. })
            && source.constant.is_none()
            && self.keeps_cells(source.block(&state))
        {
            return Ok(Some(state));
        }
        if let Op::Load { dest, from } = op
            && self.skims_text(&state, from, source)
        {
            let byte = state.unknown();
            self.assign(&mut state, *dest, Some(byte));
            out.push(state);
            return Ok(None);
        }
        if self.starts_text(op, &state)? {
            self.note_step(&mut state, source.var, 1);
        }
        // A copy of so many records shows that they are elements, and that the first is no header.
        if let Op::Copy { to, length: Operand::Reg(_), .. } = op
            && let Some(ty) = to.access.pointee
            && places[1].1.block(&state).is_buffer()
        {
            self.note_step(&mut state, places[1].1.var, self.program.types[ty].size);
        }
        let pins = places[0].0.access.is_pinned;
        let only_looks = matches!(op, Op::Touch { .. } | Op::IsText { .. }) && !pins;
        for (address, place) in places.iter().filter(|_| !only_looks) {
            state = self.find_arrays(state, address, place)?;
        }
        let (first, last) = (places[0].1, places[places.len() - 1].1);
        let constant_cells = first.constant.as_ref().map_or(0, |block| block.cells.len());
        let is_long = constant_cells > LONGEST_TEXT;
        // Runs know where a string ends, but a table's cells know its least and greatest entry.
        let has_no_end = || self.constant_bytes(first).is_some_and(|bytes| !bytes.contains(0));
        let is_table = matches!(op, Op::Load { .. })
            && first.constant.is_some()
            && (is_long || length.as_constant() != Some(1) || has_no_end());
        let is_easy =
            is_table || matches!(op, Op::Touch { .. }) && !pins && !self.vacates(&state, places[0]);
        let is_text = matches!(op, Op::AssumeText { .. } | Op::IsText { .. });
        let needs_runs = is_text || matches!(op, Op::Withhold { .. });
        if is_easy || !needs_runs && places.iter().all(|place| is_plain(&state, place.1)) {
            return Ok(Some(state));
        }
        if is_long && !first.is_exact && !is_text {
            return Err(self.unaligned());
        }
        let cases = match *op {
            Op::Load { dest, .. } => self.fetch(state, first, length, true).map(|cases| {
                let load = |(mut state, pieces): (State, Vec<Piece>)| {
                    let value = match state.read(&pieces[0].as_block(), 0, self.size_of(dest)) {
                        Read::Junk => None,
                        Read::Opaque => Some(state.unknown()),
                        Read::Exact(value) => Some(value),
                    };
                    self.assign(&mut state, dest, value);
                    state
                };
                cases.into_iter().map(load).collect()
            }),
            Op::Store { size, value, .. } => {
                let size = size.into();
                let cells = self.stored_cells(&state, value, size)?;
                self.put_cells(state, last, Piece::window(cells, size, 1))
            }
            Op::Copy { ref from, .. } => {
                let is_shift = self.is_shift(&state, from, [first, last], length);
                self.copy_runs(state, [first, last], length, is_shift)
            }
            Op::Fill { byte, .. } => {
                let byte = self.value(&state, byte, 1)?;
                self.fill_runs(state, last, length, byte)
            }
            Op::AssumeText { .. } | Op::IsText { .. } => self.access_text(op, state, first, length),
            Op::Touch { .. } if pins => self.pin(state, first, length),
            Op::Touch { .. } => self
                .take_runs(state, first.var, &first.offset, length, true)
                .map(|cases| cases.into_iter().map(|case| case.0).collect()),
            Op::Withhold { .. } => self.withhold(state, last, length),
            _ => return Err(self.stop("an instruction was taken for a memory access")),
        };
        let cases = cases.map_err(|Unaligned| self.unaligned())?;
        for mut state in cases {
            self.spend(2 * state.weight())?;
            if !state.settle(&self.grammar) {
                continue;
            }
            for var in [first.var, last.var] {
                state.tidy_array(var, &self.grammar);
                if state.block(var).is_some_and(|block| block.runs.len() > MOST_RUNS) {
                    return Err(self.give_up("no pattern was found in the elements of an array"));
                }
            }
            out.push(state);
        }
        Ok(None)
    }

    fn unaligned(&mut self) -> Stop {
        self.give_up("the analysis cannot tell which elements of an array are accessed")
    }

    /// The `length` bytes at `from`. Those of one element, or of a `scalar`, come as one window.
    fn fetch(
        &self,
        mut state: State,
        from: &Place,
        length: &Expr,
        scalar: bool,
    ) -> Cases<Vec<Piece>> {
        let width = length.as_constant().and_then(|width| u64::try_from(width).ok());
        if let Some(width) = width.filter(|_| is_plain(&state, from)) {
            let cells =
                from.block(&state)
                    .part(from.start, width)
                    .slice(from.start, width, &mut || state.unknown());
            return Ok(vec![(state, vec![Piece::window(cells, width, 1)])]);
        }
        let width = width.filter(|_| scalar);
        let Some(constant) = &from.constant else {
            return self.fetch_runs(state, from.var, &from.offset, (length, width));
        };
        // A constant is in no state, so it is lent to this one as a string.
        let var = state.numbers.fresh_address();
        state.add_block(var, (**constant).clone());
        state.edit_pieces(var, |pieces| pieces[0].run.fill = Fill::Window);
        state.tidy_array(var, &self.grammar);
        let mut cases = self.fetch_runs(state, var, &from.offset, (length, width))?;
        cases.iter_mut().for_each(|case| case.0.blocks.retain(|entry| entry.0 != var));
        Ok(cases)
    }

    /// A read that may begin or end inside a character leaves a run of text as it was.
    fn fetch_runs(
        &self,
        mut state: State,
        var: Var,
        at: &Expr,
        (length, width): (&Expr, Option<u64>),
    ) -> Cases<Vec<Piece>> {
        state.edit_pieces(var, |_| {});
        if !state.has_text(var) {
            return self.cut_out(state, var, at, (length, width));
        }
        let mut cases = Vec::new();
        if length.as_constant() == Some(1) {
            for (state, byte) in state.read_text(var, at) {
                match byte {
                    Some(byte) => cases.push((state, vec![Piece::of_byte(byte, 1)])),
                    None => cases.extend(self.cut_out(state, var, at, (length, width))?),
                }
            }
            return Ok(cases);
        }
        let whole = state.array(var).clone();
        cases = self.cut_out(state, var, at, (length, width))?;
        if whole.runs.iter().all(|run| !matches!(run.fill, Fill::Elements(_))) {
            let blocks = cases.iter_mut().filter_map(|case| case.0.block_mut(var));
            blocks.for_each(|block| *block = whole.clone());
        }
        Ok(cases)
    }

    fn cut_out(
        &self,
        state: State,
        var: Var,
        at: &Expr,
        (length, width): (&Expr, Option<u64>),
    ) -> Cases<Vec<Piece>> {
        // A number could not say what holds of each of its bytes.
        let is_text = state
            .array(var)
            .runs
            .iter()
            .any(|it| (it.fill == Fill::NonZero || it.fill.is_text()) && it.stride == 1);
        let narrow = || narrow_width(&state, var, at, length).filter(|&it| it == 1 || !is_text);
        if let Some(width) = width.or_else(narrow) {
            let read = |(mut state, (index, start)): (State, (usize, u64))| {
                let cells = state.array(var).clone().slice(start, width, &mut || state.unknown());
                state.edit_pieces(var, |pieces| pieces[index].run.is_read = Hint(true));
                (state, vec![Piece::window(cells, width, 1)])
            };
            return Ok(state
                .spell_out(var, at, width, &self.grammar)?
                .into_iter()
                .map(read)
                .collect());
        }
        self.take_runs(state, var, at, length, false)
    }

    /// The runs that own memory leave junk behind, and so do all elements if they `are_moved`.
    fn take_runs(
        &self,
        state: State,
        var: Var,
        at: &Expr,
        length: &Expr,
        are_moved: bool,
    ) -> Cases<Vec<Piece>> {
        let take = |(mut state, runs): (State, std::ops::Range<usize>)| {
            let taken = state.edit_pieces(var, |pieces| {
                let taken = pieces[runs.clone()].to_vec();
                for Piece { run, cells } in &mut pieces[runs] {
                    run.is_read = Hint(true);
                    let is_element = !matches!(run.fill, Fill::Fields(_) | Fill::Withheld);
                    if run.fill.owns(&self.grammar) || are_moved && is_element {
                        (run.fill, *cells) = (Fill::Junk, Vec::new());
                    }
                }
                taken
            });
            (state, taken)
        };
        Ok(state.isolate(var, at, length, &self.grammar)?.into_iter().map(take).collect())
    }

    /// Writes the cells of a window, cell by cell.
    fn put_cells(&self, mut state: State, to: &Place, new: Piece) -> Result<Vec<State>, Unaligned> {
        let width = new.run.width().unwrap_or(0);
        let cases = if is_plain(&state, to) {
            vec![(state, (usize::MAX, to.start))]
        } else {
            state.edit_pieces(to.var, |_| {});
            state.spell_out(to.var, &to.offset, width, &self.grammar)?
        };
        let write = |(mut state, (index, start)): (State, (usize, u64))| {
            let mut block = state.array(to.var).clone();
            block.replace(start, width, new.cells.clone(), &mut || state.unknown());
            block.runs.get_mut(index).into_iter().for_each(|run| run.is_read = Hint(false));
            *state.block_mut(to.var).expect("a constant is never written") = block;
            state
        };
        Ok(cases.into_iter().map(write).collect())
    }

    fn pin(&self, state: State, at: &Place, length: &Expr) -> Result<Vec<State>, Unaligned> {
        let width = narrow_width(&state, at.var, &at.offset, length).ok_or(Unaligned)?;
        let pin = |(mut state, (index, _)): (State, (usize, u64))| {
            state.edit_pieces(at.var, |pieces| pieces[index].run.is_pinned = Hint(true));
            state
        };
        let cases = state.spell_out(at.var, &at.offset, width, &self.grammar)?;
        Ok(cases.into_iter().map(pin).collect())
    }

    /// Whether to forget the elements that a touch says were moved out. Those of an array that is lent stay.
    fn vacates(&mut self, state: &State, (address, place): (&Address, &Place)) -> bool {
        let is_own = |block: &Block| !block.is_frozen() && !block.is_lent();
        let vacates = address.access.is_moved
            && !self.settings.keeps_values
            && state.block(place.var).is_some_and(is_own)
            && !is_plain(state, place)
            && place.block(state).is_array();
        self.proof.forgot_values |= vacates;
        vacates
    }

    /// Whether to forget the source of a copy, as that of owning elements always is. Stale elements beside the
    /// real ones would make a case for each way in which the two ranges can overlap.
    fn is_shift(
        &mut self,
        state: &State,
        source: &Address,
        [from, to]: [&Place; 2],
        length: &Expr,
    ) -> bool {
        let is_stale = |run: &Run| run.fill != Fill::Junk && !run.fill.owns(&self.grammar);
        let block = from.block(state);
        let is_shift = source.access.is_moved
            && !self.settings.keeps_values
            && from.var == to.var
            && narrow_width(state, from.var, &from.offset, length).is_none()
            && block.areas().iter().flat_map(|area| &block.runs[area.runs.clone()]).any(is_stale);
        self.proof.forgot_values |= is_shift;
        is_shift
    }

    fn copy_runs(
        &self,
        mut state: State,
        [from, to]: [&Place; 2],
        length: &Expr,
        is_shift: bool,
    ) -> Result<Vec<State>, Unaligned> {
        self.inherit_layout(&mut state, [from, to], length);
        let is_record = !from.block(&state).is_indexed && from.block(&state).ty.is_some();
        let mut cases = Vec::new();
        let fetched = match is_shift {
            true => self.take_runs(state, from.var, &from.offset, length, true)?,
            false => self.fetch(state, from, length, false)?,
        };
        for (mut state, mut pieces) in fetched {
            let is_narrow = narrow_width(&state, to.var, &to.offset, length).is_some();
            if let [window] = &pieces[..]
                && window.run.fill.has_cells()
                && window.run.length == *length
                && (is_narrow || is_plain(&state, to))
            {
                cases.extend(self.put_cells(state, to, pieces.remove(0))?);
                continue;
            }
            let area = state.array(to.var).area_at(to.start.into());
            // Fields stay fields, unless they land in the middle of an array.
            let shift = to.offset.minus(&from.offset).as_constant();
            let shift = shift.filter(|&shift| shift == 0 || area.is_none());
            // One variant of an enum may have an array where another has fields.
            let is_variant = is_whole_value(length) && to.is_exact;
            let is_header = (is_record && shift.is_some() || is_variant) && is_plain(&state, from);
            if let Some(ty) =
                from.block(&state).ty.filter(|_| is_header && !is_variant && from.start == 0)
            {
                split_off_room(&mut pieces, self.program.types[ty].size);
            }
            for Piece { run, .. } in &mut pieces {
                run.is_read = Hint(false);
                run.fill = match run.fill {
                    Fill::Fields(offset) => shift
                        .and_then(|shift| u64::try_from(shift + i128::from(offset)).ok())
                        .map_or(Fill::Window, Fill::Fields),
                    Fill::Window if is_header => Fill::Fields(to.start),
                    fill => fill,
                };
                if let Some(area) = area.as_ref().filter(|_| !matches!(run.fill, Fill::Elements(_)))
                {
                    run.stride = area.stride;
                }
            }
            state.edit_pieces(to.var, |_| {});
            for (mut state, runs) in state.isolate(to.var, &to.offset, length, &self.grammar)? {
                state.splice(to.var, runs, pieces.clone());
                if let Some(block) = state.block_mut(to.var).filter(|_| is_variant) {
                    block.is_indexed &= !block.areas().is_empty();
                }
                cases.push(state);
            }
        }
        Ok(cases)
    }

    fn withhold(
        &self,
        mut state: State,
        at: &Place,
        length: &Expr,
    ) -> Result<Vec<State>, Unaligned> {
        state.edit_pieces(at.var, |_| {});
        let stride = state.array(at.var).area_at(at.start.into()).map_or(1, |area| area.stride);
        let withhold = |(mut state, runs): (State, std::ops::Range<usize>)| {
            state.splice(
                at.var,
                runs,
                vec![Run::new(Fill::Withheld, length.clone(), stride).into()],
            );
            state
        };
        Ok(state
            .isolate(at.var, &at.offset, length, &self.grammar)?
            .into_iter()
            .map(withhold)
            .collect())
    }

    fn fill_runs(
        &self,
        mut state: State,
        to: &Place,
        length: &Expr,
        byte: Option<Expr>,
    ) -> Result<Vec<State>, Unaligned> {
        let window = |state: &mut State, width: u64| {
            Piece::window(Self::filled_cells(state, byte.as_ref(), width), width, 1)
        };
        if let Some(width) = narrow_width(&state, to.var, &to.offset, length) {
            let window = window(&mut state, width);
            return self.put_cells(state, to, window);
        }
        let cells = Vec::from_iter(byte.clone().map(|value| Cell { offset: 0, size: 1, value }));
        let fill = state.plain_fill(&Piece::window(cells, 1, 1), &self.grammar);
        state.edit_pieces(to.var, |_| {});
        let write = |(mut state, runs): (State, std::ops::Range<usize>)| {
            let old = state.array(to.var).runs[runs.clone()].to_vec();
            let piece = |run: Run| match (run.fill, run.width()) {
                (Fill::Fields(_), Some(width)) => Piece { run, ..window(&mut state, width) },
                // Zeros make a value of the same type, but what is cleared may become another variant.
                (Fill::Withheld, _) if byte.is_some() => run.into(),
                _ => Run::new(fill, run.length, run.stride).into(),
            };
            let pieces = old.into_iter().map(piece).collect();
            state.splice(to.var, runs, pieces);
            state
        };
        let cases = state.isolate(to.var, &to.offset, length, &self.grammar)?;
        Ok(cases.into_iter().map(write).collect())
    }
}

/// What follows a header of this size, and was never written, is room for elements.
fn split_off_room(pieces: &mut Vec<Piece>, size: u64) {
    if let [header] = &mut pieces[..]
        && let Some(room @ 1..) = header.run.width().and_then(|width| width.checked_sub(size))
        && header.cells.iter().all(|cell| cell.end() <= size)
    {
        header.run.length = i128::from(size).into();
        pieces.push(Run::new(Fill::Junk, i128::from(room).into(), 1).into());
    }
}

fn is_plain(state: &State, place: &Place) -> bool {
    place.is_exact && place.block(state).has_fields_at(place.start, place.length)
}

/// The length of an access that is to one element or number.
fn narrow_width(state: &State, var: Var, offset: &Expr, length: &Expr) -> Option<u64> {
    let area = state.array(var).area_at(state.range(offset).lo);
    let widest = area.map_or(0, |area| area.stride).max(WIDEST_SCALAR);
    u64::try_from(length.as_constant()?).ok().filter(|&width| width <= widest)
}
