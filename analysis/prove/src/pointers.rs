//! What a pointer must be like, apart from any access through it: aligned, and inside its block.
//!
//! Guarantees an alarm wherever that may not hold. Nothing is assumed from these checks.

use shapecheck_ir::{Address, Fault, Operand, Use, Violation};
use shapecheck_logic::{Expr, LARGEST_COEFFICIENT, Range, State, Var};

use super::access::is_whole_value;
use super::{Prover, Stop};

impl Prover<'_> {
    /// An address is a multiple of its block's alignment, and of nothing more.
    pub(super) fn require_aligned(
        &mut self,
        state: &State,
        at: &Address,
        align: u64,
    ) -> Result<(), Stop> {
        let Some(pointer) = self.value(state, at.base, self.pointer_size())? else { return Ok(()) };
        let alignment = |var: Var| match var {
            Var::Global(id) => self.program.globals[id].align,
            _ => state.block(var).map_or(1, |block| block.alignment()),
        };
        let aligned = pointer.vars().filter(|&var| alignment(var) >= align);
        let rest = aligned.fold(pointer.clone(), |rest, var| rest.without(var)).offset(at.offset);
        let rest = state.range(&rest).single().map_or(rest, Expr::from);
        let violation = Violation::Misaligned(align);
        let fault = Fault { violation, pointer: at.access.pointer.clone(), ty: None };
        match rest.phase(align) {
            Some(0) => {}
            Some(_) => self.alarm(fault),
            None => self.doubt(fault),
        }
        Ok(())
    }

    pub(super) fn require_within(
        &mut self,
        state: &State,
        from: &Address,
        (count, signed): (Operand, bool),
        stride: i64,
    ) -> Result<(), Stop> {
        let (size, mut state) = (self.pointer_size(), state.clone());
        let count = self.require_initialised(&mut state, count, size)?;
        let count = state.as_integer(&count.unmarked(), size, signed);
        let least = if signed { Range::ANY } else { Range::at_least(1) };
        let pointer = self.value(&state, from.base, size)?;
        let is_dangling = pointer.as_ref().is_none_or(|it| state.address_in(it).is_none());
        // An empty buffer has a dangling pointer, to which zero may be added.
        if state.entails(&count, Range::point(0))
            || is_dangling && !state.numbers.assume(&count, least)
        {
            return Ok(());
        }
        let fault = |violation, ty| Fault { violation, pointer: from.access.pointer.clone(), ty };
        let Some(place) = self.live_target(&state, pointer.as_ref(), Use::Offset, &fault)? else {
            return Ok(());
        };
        let (ty, room) = (place.block(&state).ty, place.block(&state).size.clone());
        let fault = fault(Violation::OutOfBounds(Use::Offset), ty);
        if stride.unsigned_abs() > LARGEST_COEFFICIENT {
            self.doubt(fault);
            return Ok(());
        }
        // No allocator grants half the address space.
        if !state.numbers.assume(&room, Range::at_most(Range::of_type(size, true).hi)) {
            return Ok(());
        }
        let start =
            pointer.unwrap_or_default().without(place.var).offset(from.offset).wrapped(size);
        let start = state.as_integer(&start, size, true);
        let end = start.plus_times(&count, stride);
        if !is_whole_value(&end.minus(&start)) && !state.has_bytes(place.var, [&start, &end]) {
            self.doubt(fault.clone());
        }
        for gap in [room.minus(&end), end, room.minus(&start), start] {
            if state.range(&gap).hi < 0 {
                self.alarm(fault.clone());
            } else if !state.entails(&gap, Range::at_least(0)) {
                self.doubt(fault.clone());
            }
        }
        Ok(())
    }
}
