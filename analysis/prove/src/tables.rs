//! Reads a constant table at an index that is not known.
//!
//! Guarantees that the cases cover what each row has there. A number lies between the least and the greatest of its
//! column. Pointers make a case each or, if they are many, lead to one block that stands for any of their targets.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, Allocator, Contents, Op, Operand, Reg};
use shapecheck_logic::{Block, Cell, Expr, Fill, Piece, Range, Read, Run, State, Var};

use super::access::Place;
use super::{Prover, Stop};

const MOST_TARGETS: usize = 8;
/// A longer copy is not taken word by word.
const LONGEST_ROW: u64 = 256;
const ROWS_PER_STEP: u64 = 16;

/// A load that the instruction at hand follows directly. The length of a slice is loaded so, after its pointer.
#[derive(Clone, Copy)]
pub(super) struct PreviousLoad {
    dest: Reg,
    base: Operand,
    offset: i64,
}

impl PreviousLoad {
    pub fn of(op: &Op) -> Option<PreviousLoad> {
        let &Op::Load { dest, ref from } = op else { return None };
        (from.base != Operand::Reg(dest)).then_some(PreviousLoad {
            dest,
            base: from.base,
            offset: from.offset,
        })
    }
}

/// The places at which an access to a table may start.
struct Column<'a> {
    table: &'a Block,
    offsets: Vec<u64>,
}

impl Column<'_> {
    /// What each row has, `by` bytes further on. `None` if some row has no value there.
    fn values(&self, by: i64, size: u64) -> Option<Vec<Expr>> {
        let value = |at: &u64| match self.table.read(at.checked_add_signed(by)?, size) {
            Read::Exact(value) if value.uninit_bits() == 0 => Some(value),
            Read::Exact(_) | Read::Opaque | Read::Junk => None,
        };
        self.offsets.iter().map(value).collect()
    }
}

impl Prover<'_> {
    /// Carries out a load, or a copy to a known place, from some row of a table. Otherwise it gives the state back.
    pub(super) fn access_table(
        &mut self,
        op: &Op,
        state: State,
        places: &[Option<Place>],
        length: &Expr,
        out: &mut Vec<State>,
    ) -> Result<Option<State>, Stop> {
        let width = length.as_constant().and_then(|it| u64::try_from(it).ok());
        let (Some(Some(from)), Some(width @ 2..=LONGEST_ROW)) = (places.first(), width) else {
            return Ok(Some(state));
        };
        let Some(table) = from.constant.as_deref().filter(|_| !from.is_exact) else {
            return Ok(Some(state));
        };
        let stride = from.offset.common_factor().max(1);
        let first = from.start
            + (from.offset.constant - i128::from(from.start)).rem_euclid(stride.into()) as u64;
        let offsets =
            (first..=(from.start + from.length).saturating_sub(width)).step_by(stride as usize);
        let column = Column { table, offsets: offsets.collect() };
        self.spend(column.offsets.len() as u64 * width.div_ceil(8) / ROWS_PER_STEP)?;
        let cases = match (op, places) {
            (&Op::Load { dest, ref from }, _) if width <= 8 => {
                let before = self.word_before(&state, from);
                let Some(cases) = self.read_column(&state, &column, (0, width), before.as_ref())
                else {
                    return Ok(Some(state));
                };
                let load = |(mut state, value)| {
                    self.assign(&mut state, dest, Some(value));
                    state
                };
                cases.into_iter().map(load).collect()
            }
            (Op::Copy { .. }, [_, Some(to)])
                if to.is_exact
                    && to.block(&state).has_fields_at(to.start, width)
                    && stride >= width =>
            {
                let mut cases = Vec::new();
                for (mut state, cells) in self.read_row(state, &column, width)? {
                    self.write(&mut state, to, cells, false)?;
                    cases.push(state);
                }
                cases
            }
            _ => return Ok(Some(state)),
        };
        out.extend(
            cases.into_iter().filter_map(|mut it: State| it.settle(&self.grammar).then_some(it)),
        );
        Ok(None)
    }

    /// The word before `at`, if the previous instruction has loaded it.
    fn word_before(&self, state: &State, at: &Address) -> Option<Expr> {
        let (load, word) = (self.previous_load?, self.pointer_size());
        let is_before =
            load.base == at.base && load.offset.checked_add_unsigned(word) == Some(at.offset);
        state
            .held(Operand::Reg(load.dest))
            .filter(|_| is_before && self.size_of(load.dest) == word)
            .cloned()
    }

    /// Each piece is as wide as all the rows allow. Padding is in none.
    fn read_row(
        &mut self,
        state: State,
        column: &Column<'_>,
        width: u64,
    ) -> Result<Vec<(State, Vec<Cell>)>, Stop> {
        let (word, mut cases, mut offset) =
            (self.pointer_size(), vec![(state, Vec::<Cell>::new())], 0);
        while offset < width {
            let fits = |&size: &u64| {
                offset % size == 0
                    && offset + size <= width
                    && column.values(offset as i64, size).is_some()
            };
            let Some(size) = [word, 4, 2, 1].into_iter().find(fits) else {
                offset += 1;
                continue;
            };
            let mut longer = Vec::new();
            for (state, cells) in cases {
                self.spend(state.weight())?;
                let before = cells
                    .last()
                    .filter(|it| (it.end(), it.size) == (offset, word))
                    .map(|it| &it.value);
                let read = self.read_column(&state, column, (offset as i64, size), before);
                let read = read.unwrap_or_else(|| {
                    let mut state = state.clone();
                    let value = state.unknown();
                    vec![(state, value)]
                });
                let add = |(state, value)| {
                    (state, [&cells[..], &[Cell { offset, size, value }]].concat())
                };
                longer.extend(read.into_iter().map(add));
            }
            (cases, offset) = (longer, offset + size);
        }
        Ok(cases)
    }

    /// `before` is what this state has found in the word before, in the same row.
    fn read_column(
        &self,
        state: &State,
        column: &Column<'_>,
        (by, size): (i64, u64),
        before: Option<&Expr>,
    ) -> Option<Vec<(State, Expr)>> {
        let (mut values, word) = (column.values(by, size)?, self.pointer_size());
        if let Some((before, earlier)) = before.zip(column.values(by - word as i64, word)) {
            if let Some(length) = self.length_of_target(state, before, &earlier, &values) {
                return Some(vec![(state.clone(), length)]);
            }
            if earlier.contains(before) {
                let mut earlier = earlier.iter();
                values.retain(|_| earlier.next() == Some(before));
            }
        }
        let (numbers, pointers): (Vec<Expr>, Vec<Expr>) =
            values.into_iter().partition(|it| it.terms().is_empty());
        let mut targets: Vec<Expr> = pointers.clone();
        targets.sort_unstable();
        targets.dedup();
        let mut cases = Vec::new();
        if let Some(range) =
            numbers.iter().map(|it| state.typed_range(it, size, false)).reduce(Range::hull)
        {
            let mut state = state.clone();
            let number = state.number_within(range);
            cases.push((state, number));
        }
        match targets.len() {
            ..=MOST_TARGETS => cases.extend(targets.into_iter().map(|it| (state.clone(), it))),
            _ => cases.push(self.any_target(state.clone(), &targets)?),
        }
        Some(cases)
    }

    /// The bytes from a pointer to the end of its constant, with their alignment, if they are all numbers.
    fn target(&self, pointer: &Expr) -> Option<(Vec<u8>, u64)> {
        let Var::Global(id) = pointer.base()? else { return None };
        let (global, start) = (&self.program.globals[id], u64::try_from(pointer.constant).ok()?);
        let Contents::Data { bytes, pointers, uninit } = &global.contents else { return None };
        (global.read_only && pointers.is_empty() && uninit.is_empty()).then_some(())?;
        let rest = (start..global.size).map(|at| bytes.get(at as usize).copied().unwrap_or(0));
        Some((rest.collect(), 1 << (global.align | start).trailing_zeros()))
    }

    /// A pointer to a new block, which holds no more than is true of each of the targets.
    fn any_target(&self, mut state: State, pointers: &[Expr]) -> Option<(State, Expr)> {
        let targets: Vec<_> = pointers.iter().map(|it| self.target(it)).collect::<Option<_>>()?;
        let all = |test: fn(&[u8]) -> bool| targets.iter().all(|it| test(&it.0));
        let sizes = || targets.iter().map(|it| it.0.len() as u64);
        let unit = sizes().fold(0, shapecheck_logic::gcd).max(1);
        let counts = sizes().map(|it| Range::point((it / unit).into())).reduce(Range::hull)?;
        let size = state.number_within(counts).times(unit as i64);
        let fill = match self.grammar.detail.text {
            true if all(<[u8]>::is_ascii) => Fill::Ascii,
            true if all(|it| str::from_utf8(it).is_ok()) => Fill::Text,
            _ => Fill::Data,
        };
        let runs = match all(|it| it.last() == Some(&0)) && fill != Fill::Text {
            true => {
                vec![Run::new(fill, size.clone().offset(-1), 1), Run::new(Fill::Zero, 1.into(), 1)]
            }
            false => vec![Run::new(fill, size.clone(), 1)],
        };
        let mut block = Block::new(Allocator::Static, size, targets.iter().map(|it| it.1).min()?);
        block.set_pieces(runs.into_iter().map(Piece::from).collect());
        block.set_lent(true);
        let var = self.has_runs().then(|| state.allocate(block))?;
        Some((state, var.into()))
    }

    /// If `pointer` is to a block that stands for the targets among `pointers`, and each of `lengths` counts the
    /// elements of its target, what counts those of that block.
    fn length_of_target(
        &self,
        state: &State,
        pointer: &Expr,
        pointers: &[Expr],
        lengths: &[Expr],
    ) -> Option<Expr> {
        let block = state
            .block(pointer.base()?)
            .filter(|_| matches!(pointer.base(), Some(Var::Local(_))))?;
        let mut sizes = BTreeSet::new();
        for (pointer, length) in pointers.iter().zip(lengths).filter(|it| !it.0.terms().is_empty())
        {
            sizes.insert((self.target(pointer)?.0.len() as i128, length.as_constant()?));
        }
        let each = sizes
            .iter()
            .find(|it| it.1 > 0)
            .map(|(size, length)| size / length)
            .filter(|&it| it > 0)?;
        sizes.iter().all(|&(size, length)| length.checked_mul(each) == Some(size)).then_some(())?;
        block.size.divided(i64::try_from(each).ok()?)
    }
}
