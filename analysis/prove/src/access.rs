//! Reads and writes of memory (Laviron, Chang and Rival, 2010).
//!
//! Guarantees an alarm for each access that may fault. An access at a known offset is exact; one at
//! an unknown offset forgets the bytes that it may have changed.

use std::rc::Rc;

use shapecheck_ir::{Address, Contents, Fault, Operand, ROOM, TypeId, Use, Violation};
use shapecheck_logic::{Block, Cell, Expr, Range, Read, State, Var};

use super::addresses::is_coded;
use super::arrays::FEW_ELEMENTS;
use super::bits::lone_byte;
use super::statics::constant_cells;
use super::{Prover, Stop};

/// An index with no more values than this is taken one value at a time.
const MOST_CASES: i128 = 32;
/// No cell lies beyond this offset.
const FARTHEST: i128 = 1 << 62;
const NULL_PAGE: Range = Range { lo: 0, hi: 4095 };
const LONGEST_PATTERN: u64 = 4096;

/// Where an access that is in bounds lies.
pub(super) struct Place {
    pub var: Var,
    /// The block, if it is a read-only global.
    pub constant: Option<Rc<Block>>,
    pub offset: Expr,
    /// The bytes that it may touch.
    pub start: u64,
    pub length: u64,
    pub is_exact: bool,
}

impl Place {
    fn start_of(var: Var, constant: Option<Rc<Block>>) -> Place {
        Place { var, constant, offset: Expr::default(), start: 0, length: 0, is_exact: false }
    }

    pub fn block<'a>(&'a self, state: &'a State) -> &'a Block {
        self.constant.as_deref().or(state.block(self.var)).expect("a place lies in a block")
    }
}

/// Only the size of a type can be such a constant, and a value of that type may have bytes that are withheld.
pub(super) fn is_whole_value(length: &Expr) -> bool {
    length.as_constant().is_some_and(|it| it.abs() >= ROOM.into())
}

/// The values of the bytes of a place, if each is a cell that holds a number.
fn single_bytes(state: &State, place: &Place) -> Option<Range> {
    let block = Some(place.block(state)).filter(|block| !block.is_array())?;
    let is_number = |cell: &&Cell| {
        (place.start..place.start + place.length).contains(&cell.offset)
            && cell.size == 1
            && cell.value.vars().all(|var| !state.numbers.is_address(var))
    };
    let cells = block.cells.iter().filter(is_number);
    (cells.clone().count() as u64 == place.length).then_some(())?;
    cells.map(|cell| state.typed_range(&cell.value, 1, false)).reduce(Range::hull)
}

impl Prover<'_> {
    /// Cases in which no operand points into a predicate.
    pub(super) fn focus(&self, state: State, operands: &[Operand]) -> Vec<State> {
        state.expose(&self.grammar, |state| {
            let held = operands.iter().filter_map(|operand| state.held(*operand));
            held.filter_map(|value| state.address_in(value))
                .find(|&var| state.is_folded(var, &self.grammar))
        })
    }

    /// Like `focus`, and also splits on indices and lengths that have few values.
    pub(super) fn focus_exactly(&self, state: State, operands: &[Operand]) -> Vec<State> {
        let mut pending = self.focus(state, operands);
        let mut cases = Vec::new();
        while let Some(state) = pending.pop() {
            let vars =
                operands.iter().filter_map(|operand| state.held(*operand)).flat_map(Expr::vars);
            let ranges = vars.map(|var| (var, state.numbers.range_of_var(var)));
            let most = self.most_cases(&state, operands);
            let is_narrow = |range: Range| range.is_finite() && range.hi - range.lo < most;
            let narrow = ranges.into_iter().find(|found| is_narrow(found.1));
            let Some((var, range)) = narrow else {
                cases.push(state);
                continue;
            };
            for value in range.lo..=range.hi {
                let mut case = state.clone();
                if case.substitute(var, &value.into()) && case.settle(&self.grammar) {
                    pending.push(case);
                }
            }
        }
        cases
    }

    /// An array that has runs, or will have, needs no case for each index.
    fn most_cases(&self, state: &State, operands: &[Operand]) -> i128 {
        let held = operands.iter().filter(|_| self.has_runs()).filter_map(|own| state.held(*own));
        let most = |pointer: &Expr| match state.block(state.address_in(pointer)?)? {
            block if block.is_array() => Some(0),
            _ => Some(FEW_ELEMENTS.into()),
        };
        held.filter_map(most).min().unwrap_or(MOST_CASES)
    }

    /// Cases in which no cell is paired among the `length` bytes at `offset` from `pointer`; or in
    /// its whole block, unless all three are known.
    pub(super) fn unpair(
        &self,
        mut pending: Vec<State>,
        pointer: Operand,
        offset: i64,
        length: Operand,
    ) -> Vec<State> {
        if !self.grammar.detail.sets {
            return pending;
        }
        let mut cases = Vec::new();
        while let Some(state) = pending.pop() {
            let constant =
                |operand| self.value(&state, operand, self.pointer_size()).ok().flatten();
            let paired = constant(pointer).and_then(|pointer| {
                let var = state.address_in(&pointer)?;
                let start = pointer.without(var).offset(offset).as_constant();
                let span = start.zip(constant(length).and_then(|length| length.as_constant()));
                let is_touched = |cell: &Cell| {
                    span.is_none_or(|(start, length)| {
                        length < 0
                            || start < cell.end().into() && start + length > cell.offset.into()
                    })
                };
                Some((
                    var,
                    state.block(var)?.paired_cells().find(|cell| is_touched(cell.0))?.0.offset,
                ))
            });
            match paired {
                Some((var, offset)) => state.unpair(var, offset, &self.grammar, &mut pending),
                None => cases.push(state),
            }
        }
        cases
    }

    /// Checks an access of a positive `length`. `None` if the state does not go on.
    pub(super) fn locate(
        &mut self,
        state: &mut State,
        address: &Address,
        length: &Expr,
        how: Use,
    ) -> Result<Option<Place>, Stop> {
        let size = self.pointer_size();
        let fault =
            |violation, ty| Fault { violation, pointer: address.access.pointer.clone(), ty };
        let base = self.value(state, address.base, size)?;
        let Some(mut place) = self.live_target(state, base.as_ref(), how, &fault)? else {
            return Ok(None);
        };
        let var = place.var;
        let (ty, block_size) = (place.block(state).ty, place.block(state).size.clone());

        // No allocator grants half the address space.
        if !state.numbers.assume(&block_size, Range::at_most(Range::of_type(size, true).hi)) {
            return Ok(None);
        }
        let offset = base.unwrap_or_default().without(var).offset(address.offset).wrapped(size);
        let out_of_bounds = || fault(Violation::OutOfBounds(how), ty);
        let Some(offset) = state.unwrapped(&offset, Range::of_type(size, true), size) else {
            self.lose_track(out_of_bounds());
            return Ok(None);
        };
        for room in [offset.clone(), block_size.minus(&offset).minus(length)] {
            let range = state.range(&room);
            if range.hi < 0 {
                self.alarm(out_of_bounds());
            } else if !state.numbers.entails(&room, range, Range::at_least(0)) {
                let mut beyond = state.clone();
                if beyond.numbers.assume(&room, Range::at_most(-1)) {
                    self.note_counterexample(&beyond);
                }
                self.doubt(out_of_bounds());
            }
            if range.lo < 0 && !state.numbers.assume(&room, Range::at_least(0)) || range.hi < 0 {
                return Ok(None);
            }
        }
        if !is_whole_value(length) && !state.has_bytes(var, [&offset, &offset.plus(length)]) {
            self.doubt(out_of_bounds());
            return Ok(None);
        }
        if how == Use::Write && place.constant.is_some() {
            self.alarm(fault(Violation::ReadOnly, ty));
            return Ok(None);
        }
        if how == Use::Write && place.block(state).is_lent() {
            self.alarm(fault(Violation::Lent(how), ty));
            return Ok(None);
        }

        let start = state.range(&offset).lo.clamp(0, FARTHEST);
        let end = state.range(&offset.plus(length)).hi.clamp(start, FARTHEST);
        (place.start, place.length) = (start as u64, (end - start) as u64);
        place.is_exact =
            offset.as_constant().is_some() && length.as_constant().is_some() && end < FARTHEST;
        if offset.as_constant() == Some(address.access.offset.into()) {
            let room = state.range(&block_size).hi.clamp(0, FARTHEST) as u64;
            if let Some(block) = state.block_mut(var).filter(|block| block.allocator.is_heap()) {
                block.ty = self.program.larger_view(block.ty, address.access.pointee, room);
            }
        }
        place.offset = offset;
        Ok(Some(place))
    }

    /// The start of the live block that `pointer` points into.
    pub(super) fn live_target(
        &mut self,
        state: &State,
        pointer: Option<&Expr>,
        how: Use,
        fault: &dyn Fn(Violation, Option<TypeId>) -> Fault,
    ) -> Result<Option<Place>, Stop> {
        let Some(pointer) = pointer else {
            self.lose_track(fault(Violation::UninitPointer(how), None));
            return Ok(None);
        };
        let var = state.address_in(pointer).filter(|&var| pointer.coefficient(var) == 1);
        let var = var.filter(|&var| !is_coded(state, var));
        match (var, var.and_then(|var| state.block(var))) {
            (Some(var), Some(block)) if block.is_live() => {
                return Ok(Some(Place::start_of(var, None)));
            }
            (_, Some(block)) if block.allocator.is_heap() => {
                self.alarm(fault(Violation::Freed(how), block.ty))
            }
            (_, Some(block)) => self.alarm(fault(Violation::OutOfScope(how), block.ty)),
            (Some(var @ Var::Global(id)), None) => {
                let block = self
                    .constant(id)
                    .ok_or_else(|| self.stop(self.program.globals[id].why_unknown()))?;
                return Ok(Some(Place::start_of(var, Some(block))));
            }
            // `container_of` moves a null pointer backwards.
            _ if NULL_PAGE.hull(NULL_PAGE.times(-1)).covers(state.range(pointer)) => {
                self.alarm(fault(Violation::Null(how), None));
            }
            _ => self.lose_track(fault(Violation::Wild(how), None)),
        }
        Ok(None)
    }

    pub(super) fn read(state: &mut State, place: &Place) -> Option<Expr> {
        match state.read(place.block(state), place.start, place.length) {
            Read::Junk if place.is_exact => {
                lone_byte(place.block(state), place.start, place.length)
            }
            Read::Junk => None,
            Read::Exact(value) if place.is_exact => Some(value),
            Read::Exact(value) if value.is_zero() => Some(value),
            Read::Exact(value)
                if value.uninit_bits() != 0 || state.is_label(&value, place.length) =>
            {
                None
            }
            Read::Exact(_) | Read::Opaque => Some(state.unknown()),
        }
    }

    /// A byte at an unknown index lies between the least and the greatest of those that it may be.
    pub(super) fn read_some_byte(&self, state: &mut State, place: &Place) -> Option<Expr> {
        (!place.is_exact).then_some(())?;
        let range = self.constant_bytes(place).or_else(|| single_bytes(state, place))?;
        Some(state.number_within(range))
    }

    pub(super) fn constant_bytes(&self, place: &Place) -> Option<Range> {
        let Var::Global(id) = place.var else { return None };
        let Contents::Data { bytes, pointers, uninit } = &self.program.globals[id].contents else {
            return None;
        };
        (place.constant.is_some() && pointers.is_empty() && uninit.is_empty()).then_some(())?;
        let bytes = bytes.get(place.start as usize..(place.start + place.length) as usize)?;
        Some(Range::new((*bytes.iter().min()?).into(), (*bytes.iter().max()?).into()))
    }

    /// Writes `cells`, which are all initialised if `is_whole`. Only at an exact place do their
    /// offsets and values count.
    pub(super) fn write(
        &mut self,
        state: &mut State,
        place: &Place,
        mut cells: Vec<Cell>,
        is_whole: bool,
    ) -> Result<(), Stop> {
        if !place.is_exact {
            let old = place.block(state).slice(place.start, place.length, &mut Expr::default);
            if old.iter().chain(&cells).any(|cell| state.address_in(&cell.value).is_some()) {
                return Err(self.give_up("arrays of pointers are not modelled at unknown indices"));
            }
            let stays_initialised =
                is_whole && place.block(state).is_initialised(place.start, place.length);
            let cell = Cell { offset: 0, size: place.length, value: state.unknown() };
            cells = Vec::from_iter(stays_initialised.then_some(cell));
        }
        if let Some(index) = state.block_index(place.var) {
            let State { blocks, numbers, .. } = state;
            blocks[index].1.replace(place.start, place.length, cells, &mut || {
                numbers.fresh(Range::ANY).into()
            });
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, state: &mut State, to: &Place, from: &Place) -> Result<(), Stop> {
        let source = from.block(state).part(from.start, from.length);
        let is_whole = source.is_initialised(from.start, from.length)
            && !source.cells.iter().any(|cell| state.is_label(&cell.value, cell.size));
        let mut cells = source.slice(from.start, from.length, &mut || state.unknown());
        if to.is_exact && !from.is_exact {
            let cell = Cell { offset: 0, size: to.length, value: state.unknown() };
            cells = Vec::from_iter(is_whole.then_some(cell));
        }
        self.write(state, to, cells, is_whole)
    }

    pub(super) fn fill(
        &mut self,
        state: &mut State,
        to: &Place,
        byte: Option<Expr>,
    ) -> Result<(), Stop> {
        let cells = Self::filled_cells(state, byte.as_ref(), to.length);
        self.write(state, to, cells, byte.is_some())
    }

    pub(super) fn filled_cells(state: &mut State, byte: Option<&Expr>, size: u64) -> Vec<Cell> {
        match byte.map(Expr::as_constant) {
            None => Vec::new(),
            Some(Some(0)) => constant_cells(&[], size),
            Some(Some(byte)) if size <= LONGEST_PATTERN => {
                constant_cells(&vec![byte as u8; size as usize], size)
            }
            Some(_) => vec![Cell { offset: 0, size, value: state.unknown() }],
        }
    }
}
