//! Guesses which bytes of a block are an array, and how large its elements are, from types and
//! from how it is indexed.
//!
//! Guarantees a state that includes the old one, whatever it guesses.

use shapecheck_ir::{Address, Operand, Program, TypeId, TypeKind};
use shapecheck_logic::{Block, Expr, Fill, Hint, Piece, Range, Run, State, Unaligned, Var};

use crate::access::Place;
use crate::{Precision, Prover, Stop};

/// An array that is declared with no more elements is taken an index at a time.
pub(crate) const FEW_ELEMENTS: u64 = 4;
const LARGEST_ELEMENT: u64 = 1 << 16;

/// Where an array starts, where it ends if its block goes on, and the size of its elements.
type Extent = (u64, Option<u64>, u64);

impl Prover<'_> {
    /// A new block of unknown size is an array, until a header is accessed.
    pub(crate) fn lay_out_new(&self, state: &mut State, var: Var, zeroed: bool) {
        let size = state.array(var).size.clone();
        let largest = Range::at_most(Range::of_type(self.pointer_size(), true).hi);
        // No allocator grants more, so the runs that ask for it do not matter.
        let _ =
            state.clone().numbers.assume(&size, largest) && state.numbers.assume(&size, largest);
        let stride = size.common_factor().clamp(1, LARGEST_ELEMENT);
        let run = Run::new(if zeroed { Fill::Zero } else { Fill::Junk }, size, stride);
        state.edit_pieces(var, |pieces| *pieces = vec![run.into()]);
    }

    /// A `step` over some elements shows where an array starts, and its stride, while nothing lies there yet. It must
    /// lead from one end of a fresh block to the other, or start after a header.
    pub(crate) fn note_span(
        &self,
        state: &mut State,
        from: &Address,
        step: Operand,
        stride: i64,
    ) -> Result<(), Stop> {
        let size = self.pointer_size();
        let values = self.value(state, from.base, size)?.zip(self.value(state, step, size)?);
        let Some((pointer, count)) = values else { return Ok(()) };
        let start = u64::try_from(pointer.constant + i128::from(from.offset)).ok();
        let stride = u64::try_from(stride).ok().filter(|it| (1..=LARGEST_ELEMENT).contains(it));
        let (Some(var), Some(start), Some(stride)) = (pointer.base(), start, stride) else {
            return Ok(());
        };
        let Some(block) = state.block(var).filter(|it| it.is_live() && it.allocator.is_heap())
        else {
            return Ok(());
        };
        // Code that steps over a header by bytes says where the array starts, but not what it holds.
        let is_past_header = |&end: &u64| {
            let header = block.ty.and_then(|ty| header_size(self.program, ty, 0));
            start == 0 && stride == 1 && header.is_some_and(|size| size <= end)
        };
        let end = count.unmarked().as_constant().and_then(|it| u64::try_from(it).ok());
        let end = end.filter(is_past_header);
        let start = end.unwrap_or(start);
        let rest = block.size.clone().offset(-i128::from(start));
        let is_spanned = rest.minus(&count.unmarked().times(stride as i64)).wrapped(size).is_zero();
        let has_header = !block.cells.is_empty()
            && (stride > 1 || end.is_some() || !matches!(step, Operand::Const(_)));
        let is_fresh = block.cells.iter().all(|cell| cell.end() <= start)
            && block.runs.iter().all(|run| matches!(run.fill, Fill::Junk | Fill::Fields(0)));
        let is_laid_out = block.areas().pop().is_some_and(|area| {
            area.start == start && end.is_some()
                || area.stride == stride
                    && end.is_none()
                    && start.checked_sub(area.start).is_some_and(|it| it % stride == 0)
        });
        if (if start == 0 { is_spanned } else { has_header && !is_laid_out })
            && is_fresh
            && rest.phase(stride) == Some(0)
            && state.entails(&rest, Range::at_least(0))
        {
            let run = Run::new(Fill::Fields(0), i128::from(start).into(), 1);
            let header = (start > 0).then(|| Piece { run, cells: block.cells.clone() });
            let elements = Run::new(Fill::Junk, rest, stride).into();
            state.edit_pieces(var, |pieces| {
                *pieces = header.into_iter().chain([elements]).collect()
            });
            // Its first element is no header, though it is accessed as a record at the start of the block.
            state.block_mut(var).filter(|_| start == 0).into_iter().for_each(|it| it.step = stride);
        }
        Ok(())
    }

    /// Notes that a pointer into `var` has moved by elements of `step` bytes.
    pub(crate) fn note_step(&self, state: &mut State, var: Var, step: u64) {
        let Some(block) = state.block_mut(var).filter(|block| block.is_live()) else { return };
        block.is_indexed = true;
        if step > block.step && step <= LARGEST_ELEMENT {
            block.step = step;
            let is_blank = |run: &Run| matches!(run.fill, Fill::Junk | Fill::Fields(0));
            if block.size.as_constant().is_none()
                || block.is_buffer()
                || block.allocator.is_heap() && block.runs.iter().all(is_blank)
            {
                restride(block, step);
            }
        }
    }

    /// A fresh block that an array is copied into is the same kind of array.
    pub(super) fn inherit_layout(&self, state: &mut State, [from, to]: [&Place; 2], length: &Expr) {
        let source = from.block(state);
        let Some(area) = source.areas().pop().filter(|area| area.runs.end == source.runs.len())
        else {
            return;
        };
        let (is_indexed, step, is_whole) = (source.is_indexed, source.step, source.is_buffer());
        let header = if area.runs.start == 1 { i128::from(area.start) } else { 0 };
        let header = if state.range(&to.block(state).size).lo >= header { header } else { 0 };
        let Some(block) = state.block_mut(to.var) else { return };
        let is_fresh = block.allocator.is_heap()
            && block.cells.is_empty()
            && block.runs.iter().all(|run| run.fill == Fill::Junk)
            && (block.is_array()
                || block.size != *length
                || *length != i128::from(area.stride).into())
            && (is_whole || from.offset == to.offset);
        if is_fresh && block.step <= step {
            (block.is_indexed, block.step) = (block.is_indexed || is_indexed, step);
            let fields = (header > 0).then(|| Run::new(Fill::Fields(0), header.into(), 1));
            let elements = Run::new(Fill::Junk, block.size.clone().offset(-header), area.stride);
            block.set_pieces(fields.into_iter().chain([elements]).map(Piece::from).collect());
        }
    }

    /// Makes an array of the bytes around `place`, or fields of them, if they seem to be that.
    pub(super) fn find_arrays(
        &mut self,
        mut state: State,
        address: &Address,
        place: &Place,
    ) -> Result<State, Stop> {
        let Some(block) = state.block_mut(place.var) else { return Ok(state) };
        let is_at_start = place.offset.as_constant() == Some(address.access.offset.into());
        let seen = address.access.pointee.filter(|_| is_at_start);
        if !block.allocator.is_heap() {
            let size = block.size.as_constant().map_or(0, |size| size as u64);
            block.declared = Hint(self.program.larger_view(block.declared.0, seen, size));
        }
        if let Some(ty) = address.access.pointee {
            take_stride(block, &place.offset, self.program.types[ty].size);
        }
        let header = seen.filter(|_| seen == block.ty && block.is_buffer());
        let change =
            match header.and_then(|ty| Some((ty, header_size(self.program, ty, block.step)?))) {
                Some((ty, size)) if state.range(&state.array(place.var).size).lo >= size.into() => {
                    Ok(self.make_fields(state, place.var, ty, size))
                }
                _ => match self.extent_at(state.array(place.var), address, place) {
                    Some(extent) => self.make_array(state, place.var, extent),
                    None => return Ok(state),
                },
            };
        change.map_err(|Unaligned| self.unaligned())
    }

    /// Fine cases keep small indices apart, and cells say more of their values than runs do, such as that they are
    /// digits. So there only a write at an unknown index makes an array of a block of fixed size.
    pub(super) fn keeps_cells(&self, block: &Block) -> bool {
        let is_array = |ty: TypeId| matches!(self.program.types[ty].kind, TypeKind::Array { .. });
        let may_grow = block.allocator.is_heap() && !block.ty.is_some_and(is_array);
        self.precision == Precision::Fine
            && !may_grow
            && !block.is_array()
            && block.size.as_constant().is_some()
    }

    fn extent_at(&self, block: &Block, address: &Address, place: &Place) -> Option<Extent> {
        let is_wanted = block.is_indexed && !self.keeps_cells(block) || !place.is_exact;
        (is_wanted && block.has_fields_at(place.start, 1)).then_some(())?;
        let size_of = |ty: TypeId| self.program.types[ty].size;
        let element = address.access.pointee.map_or(1, size_of);
        let stride = if block.step > 0 { block.step } else { element };
        let ty = block.ty.or(block.declared.0);
        let is_declared = |ty: &TypeId| {
            matches!(self.program.types[*ty].kind, TypeKind::Array { .. })
                || header_size(self.program, *ty, block.step).is_some()
                || !block.allocator.is_heap() && block.size == i128::from(size_of(*ty)).into()
        };
        if let Some(ty) = ty.filter(is_declared) {
            let header = header_size(self.program, ty, 0).unwrap_or(size_of(ty));
            match array_in(self.program, ty, 0, place.start) {
                _ if place.start >= header => return Some((header, None, stride)),
                Some((start, Some(end), stride))
                    if stride > 1 && end - start <= FEW_ELEMENTS * stride =>
                {
                    return None;
                }
                Some(extent) => return Some(extent),
                None if place.is_exact || block.is_array() => return None,
                None => {}
            }
        }
        // A block of known size is left as fields if it has few elements, or if code stepped by bytes to a larger value.
        let has_few = |size: i128| {
            stride > 1 && size <= (FEW_ELEMENTS * stride).into() && !self.expects_arrays
        };
        let is_offset = place.is_exact && stride == 1 && element > 1;
        if !block.is_array()
            && block.size.as_constant().is_some_and(|size| has_few(size) || is_offset)
        {
            return None;
        }
        // What lies before an array is its header.
        (!(place.offset.as_constant().is_some()
            && block.areas().iter().any(|area| area.start > place.start)))
        .then_some(())?;
        let first = place.start.saturating_sub(address.access.offset);
        let is_aligned = block.size.phase(stride.max(1)) == Some(0);
        Some((if is_aligned { 0 } else { first % stride.max(1) }, None, stride))
    }

    fn make_array(&self, mut state: State, var: Var, extent: Extent) -> Result<State, Unaligned> {
        let (start, end, stride) = extent;
        let stride = if (1..=LARGEST_ELEMENT).contains(&stride) { stride } else { 1 };
        let size = state.array(var).size.clone();
        let end = end.map(|end| Expr::from(i128::from(end)));
        let end = end.filter(|end| state.range(&size.minus(end)).lo >= 0).unwrap_or(size);
        let start = Expr::from(i128::from(start));
        state.edit_pieces(var, |_| {});
        let (mut state, runs) =
            only(state.isolate(var, &start, &end.minus(&start), &self.grammar)?)?;
        state.edit_pieces(var, |pieces| {
            for run in pieces[runs].iter_mut().map(|piece| &mut piece.run) {
                if run.fill.has_cells() {
                    run.fill = Fill::Window;
                }
                if !matches!(run.fill, Fill::Elements(_)) {
                    run.stride = stride;
                }
            }
        });
        state.tidy_array(var, &self.grammar);
        Ok(state)
    }

    /// Makes fields of the first `size` bytes, but for the arrays that `ty` has among them. Where
    /// they cannot be spelled out in one way, they stay as they are.
    fn make_fields(&self, state: State, var: Var, ty: TypeId, size: u64) -> State {
        let stride = state.array(var).runs[0].stride;
        let with_fields = |mut own: State, (start, end): (u64, u64)| {
            let (at, length) = (Expr::from(i128::from(start)), i128::from(end - start).into());
            own = own.spell_out(var, &at, end - start, &self.grammar).and_then(only)?.0;
            let (mut own, runs) = own.isolate(var, &at, &length, &self.grammar).and_then(only)?;
            let is_window = runs.len() == 1 && own.array(var).runs[runs.start].fill.has_cells();
            is_window.then_some(()).ok_or(Unaligned)?;
            own.edit_pieces(var, |pieces| pieces[runs.start].run.fill = Fill::Fields(start));
            Ok(own)
        };
        let mut own = state.clone();
        own.block_mut(var).into_iter().for_each(|block| restride(block, 1));
        let gaps = between_arrays(self.program, ty, size);
        let Ok::<_, Unaligned>(mut own) = gaps.into_iter().try_fold(own, with_fields) else {
            return state;
        };
        let runs = own.block_mut(var).into_iter().flat_map(|block| &mut block.runs);
        runs.filter(|run| !matches!(run.fill, Fill::Elements(_)))
            .for_each(|run| run.stride = stride);
        own.tidy_array(var, &self.grammar);
        own
    }
}

/// The stretches of the first `size` bytes of a record that are in none of its longer arrays.
fn between_arrays(program: &Program, ty: TypeId, size: u64) -> Vec<(u64, u64)> {
    let TypeKind::Record(fields) = &program.types[ty].kind else { return Vec::new() };
    let (mut gaps, mut start) = (Vec::new(), 0);
    for field in fields {
        let own = &program.types[field.ty];
        if matches!(own.kind, TypeKind::Array { count, .. } if count > FEW_ELEMENTS) {
            gaps.push((start, field.offset));
            start = start.max(field.offset + own.size);
        }
    }
    gaps.into_iter().chain([(start, size)]).filter(|gap| gap.0 < gap.1).collect()
}

fn only<T>(mut cases: Vec<T>) -> Result<T, Unaligned> {
    cases.pop().filter(|_| cases.is_empty()).ok_or(Unaligned)
}

/// The first access to bytes that follow a header shows the size of their elements, if code stepped there by bytes.
fn take_stride(block: &mut Block, offset: &Expr, size: u64) {
    let Some(area) = block.areas().pop().filter(|area| area.start > 0 && area.stride == 1) else {
        return;
    };
    let is_whole = |end: &Expr| end.clone().offset(-i128::from(area.start)).phase(size) == Some(0);
    if (2..=LARGEST_ELEMENT).contains(&size)
        && block.allocator.is_heap()
        && offset.constant >= area.start.into()
        && block.runs[area.runs.clone()].iter().all(|run| run.fill == Fill::Junk)
        && is_whole(offset)
        && is_whole(&area.end)
    {
        block.step = size;
        restride(block, size);
    }
}

/// Sets the size of the elements of the last array, unless a definition has fixed it.
fn restride(block: &mut Block, stride: u64) {
    let runs = block.areas().pop().map_or(0..0, |area| area.runs);
    let runs = &mut block.runs[runs];
    if runs.iter().all(|run| !matches!(run.fill, Fill::Elements(_))) {
        runs.iter_mut().for_each(|run| run.stride = stride);
    }
}

/// The size of a record without its flexible array, unless it seems to be an element itself.
fn header_size(program: &Program, ty: TypeId, step: u64) -> Option<u64> {
    let TypeKind::Record(fields) = &program.types[ty].kind else { return None };
    let is_flexible = |ty: TypeId| {
        program.types[ty].size == 0 && !matches!(program.types[ty].kind, TypeKind::Record(_))
    };
    let size = match fields.last().filter(|last| is_flexible(last.ty)) {
        Some(last) => last.offset,
        None => Some(program.types[ty].size).filter(|&size| step < size)?,
    };
    Some(size).filter(|&size| size > 0)
}

/// The outermost array that holds the byte at `offset`, in a `ty` that lies at `start`.
fn array_in(program: &Program, ty: TypeId, start: u64, offset: u64) -> Option<Extent> {
    let end = start + program.types[ty].size;
    match &program.types[ty].kind {
        _ if !(start..end).contains(&offset) => None,
        TypeKind::Array { element, .. } => Some((start, Some(end), program.types[*element].size)),
        TypeKind::Record(fields) => fields
            .iter()
            .find_map(|field| array_in(program, field.ty, start + field.offset, offset)),
        TypeKind::Scalar | TypeKind::Pointer | TypeKind::Opaque => None,
    }
}
