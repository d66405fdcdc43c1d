//! The abstract effect of each instruction (Li, 2018, section 2.4).
//!
//! Guarantees that the states that come out cover every run that goes in and does not fault.

use shapecheck_ir::{Address, Allocator, Code, Fault, Op, Operand, Reg, SlotId, Use, Violation};
use shapecheck_logic::{Block, Expr, Hint, Life, Name, Range, Reachability, State, Var};

use super::access::Place;
use super::addresses::forget_bare;
use super::statics::constant_cells;
use super::{Precision, Prover, Stop};

impl Prover<'_> {
    pub(super) fn execute(
        &mut self,
        op: &Op,
        mut state: State,
        out: &mut Vec<State>,
    ) -> Result<(), Stop> {
        match *op {
            Op::Assign { dest, value } => {
                let value = self.raw_value(&state, value, self.size_of(dest))?;
                self.assign(&mut state, dest, value);
            }
            Op::Unary { dest, op, size, value } => {
                return self.unary(state, dest, op, (value, size.into()), out);
            }
            Op::Binary { dest, op, left, right } => {
                return self.binary(state, dest, op, [left, right], out);
            }
            Op::Compare { dest, op, size, left, right } => {
                return self.compare(state, dest, op, ([left, right], size.into()), out);
            }
            // A word is mostly a size. Were it given its range only in a callee, the caller's copies would not follow.
            Op::Input { dest } if self.size_of(dest) == 8 => {
                let value = state.number_within(Range::of_type(8, false));
                self.assign(&mut state, dest, Some(value));
            }
            Op::Input { dest } | Op::Unknown { dest } => {
                let value = state.unknown();
                self.assign(&mut state, dest, Some(value));
            }
            Op::Load { .. }
            | Op::Store { .. }
            | Op::Copy { .. }
            | Op::Fill { .. }
            | Op::Touch { .. } => {
                return self.access_memory(op, state, out);
            }
            Op::Claim { ref at, length } => {
                return self.access_memory(
                    &Op::Fill { to: at.clone(), byte: Operand::Uninit, length },
                    state,
                    out,
                );
            }
            Op::Withhold { .. } if !self.has_runs() => {
                return Err(self.give_up("an array whose length is a const parameter"));
            }
            Op::AssumeText { .. } if !self.grammar.detail.text => self.proof.forgot_values = true,
            Op::IsText { dest, .. } if !self.grammar.detail.text => {
                self.assign(&mut state, dest, Some(0.into()))
            }
            Op::Withhold { .. } | Op::AssumeText { .. } => {
                return self.access_memory(op, state, out);
            }
            Op::IsText { dest, .. } => {
                // An empty range is text.
                self.assign(&mut state, dest, Some(1.into()));
                return self.access_memory(op, state, out);
            }
            Op::Enter(slot) => self.enter_slot(&mut state, slot),
            Op::Leave(slot) => leave_slot(&mut state, slot),
            Op::Alloc { dest, allocator, size, align, zeroed } => {
                let address = self.allocate(&mut state, allocator, [size, align], zeroed)?;
                self.assign(&mut state, dest, Some(address));
            }
            Op::Free { pointer, allocator, layout } => {
                for mut state in
                    self.unpair(self.focus(state, &[pointer]), pointer, 0, Operand::Uninit)
                {
                    let Some(var) = self.heap_block(&mut state, pointer, allocator)? else {
                        continue;
                    };
                    if self.has_layout(&mut state, var, layout)? {
                        state.end_block(&var.into());
                        state.roots.retain(|root| {
                            !(matches!(root.name, Name::Stacked(_)) && root.value.mentions(var))
                        });
                        out.push(state);
                    }
                }
                return Ok(());
            }
            Op::BlockSize { dest, pointer, allocator } => {
                for mut state in self.focus(state, &[pointer]) {
                    let Some(var) = self.heap_block(&mut state, pointer, allocator)? else {
                        continue;
                    };
                    let size = state.block(var).map(|block| block.size.clone());
                    self.assign(&mut state, dest, size);
                    out.push(state);
                }
                return Ok(());
            }
            Op::List { dest, query, first } => {
                self.require_all_in_sight(&state)?;
                return self.query_list(state, dest, query, first, out);
            }
            Op::Assume(condition)
            | Op::Assert { condition, .. }
            | Op::EndContract { condition, .. } => {
                self.require_initialised(&mut state, condition, 1)?;
                for (state, is_false) in
                    self.test_equal(state, [condition, Operand::Const(0)], 1)?
                {
                    match op {
                        _ if !is_false => out.push(state),
                        Op::EndContract { subject, .. } => {
                            let violation =
                                Violation::Contract { subject: subject.clone(), why: None };
                            if self.doubts_contract {
                                self.doubt(violation)
                            } else {
                                self.alarm(violation)
                            }
                        }
                        Op::Assert { code, message, .. } => {
                            self.note_counterexample(&state);
                            let violation =
                                Violation::Asserted { code: *code, message: message.clone() };
                            // A count of tokens is only a lower bound, and none adds up those of a nested array.
                            if *code == Code::DoubleFree {
                                self.doubt(violation)
                            } else {
                                self.alarm(violation)
                            }
                        }
                        _ => {}
                    }
                }
                return Ok(());
            }
            Op::AssertInit { value, size } => {
                drop(self.require_initialised(&mut state, value, size.into())?)
            }
            Op::AssertAligned { ref at, align } => {
                for state in self.focus(state, &[at.base]) {
                    self.require_aligned(&state, at, align)?;
                    out.push(state);
                }
                return Ok(());
            }
            Op::AssertWithin { ref from, count, signed, stride } => {
                for case in self.focus(state.clone(), &[from.base]) {
                    self.require_within(&case, from, (count, signed), stride)?;
                }
                if self.has_runs() {
                    self.note_span(&mut state, from, count, stride)?;
                }
            }
            Op::AssertSignature { callee, ref signature } => {
                let callee = self.value(&state, callee, self.pointer_size())?;
                // The call that follows gives up on a callee that is not known.
                if let Some(Var::Function(callee)) = callee.and_then(|it| it.base())
                    && let Some(wrong) = self.program.wrong_signature(callee, signature)
                {
                    self.alarm(wrong);
                    return Ok(());
                }
            }
            Op::AssertApart { left, right, length } => {
                if self.may_overlap(&mut state, [(left, length), (right, length)])? {
                    self.doubt(Violation::Overlap);
                }
            }
            Op::AssertUnaliased(ranges) => {
                for mut state in self.focus(state, &ranges.map(|range| range.0)) {
                    if self.may_overlap(&mut state, ranges)? {
                        self.doubt(Violation::Aliased);
                    }
                    out.push(state);
                }
                return Ok(());
            }
            Op::Share { pointer, is_lent } => {
                for mut state in self.focus(state, &[pointer]) {
                    let var = state.held(pointer).and_then(|pointer| state.address_in(pointer));
                    var.and_then(|var| state.block_mut(var))
                        .into_iter()
                        .for_each(|it| it.set_lent(is_lent));
                    out.push(state);
                }
                return Ok(());
            }
            Op::Expire(pointer) => {
                for mut state in self.focus(state, &[pointer]) {
                    let held = state.held(pointer).cloned();
                    match held.as_ref().and_then(|pointer| state.address_in(pointer)) {
                        Some(var) => state.end_block(&var.into()),
                        None if held.is_some_and(|it| it.as_constant().is_some()) => {}
                        None => return Err(self.stop("it is not known what a reference refers to")),
                    }
                    out.push(state);
                }
                return Ok(());
            }
            Op::Prolong => state.prolong_callers_variables(),
            Op::Returned => self.proof.has_returned = true,
            Op::ExcuseLeaks => state.excused = true,
            Op::OutOfMemory if self.settings.has_memory => return Ok(()),
            Op::OutOfMemory => self.proof.may_lack_memory = true,
            Op::Disown(pointer) => {
                for mut state in self.focus(state, &[pointer]) {
                    let var = state.held(pointer).and_then(|pointer| state.address_in(pointer));
                    if let Some(block) = var.and_then(|var| state.block_mut(var))
                        && block.is_live()
                        && block.allocator.is_heap()
                    {
                        block.life = Life::Disowned;
                    }
                    out.push(state);
                }
                return Ok(());
            }
            Op::RequireSeparate { left, right, ref reason } => {
                self.require_all_in_sight(&state)?;
                if self.share_memory(&state, [left, right])? {
                    self.proof.leaves_shared = true;
                    return Err(self.stop(reason.clone()));
                }
            }
            Op::Assumption(ref text) => drop(self.proof.assumptions.insert(text.clone())),
            // These only concern concrete runs.
            Op::Approximate | Op::BeginContract | Op::Refute { .. } | Op::Narrate { .. } => {}
        }
        out.push(state);
        Ok(())
    }

    pub(super) fn size_of(&self, reg: Reg) -> u64 {
        self.current().body.registers[reg].size.into()
    }

    pub(super) fn assign(&self, state: &mut State, dest: Reg, value: Option<Expr>) {
        state.set(Name::Reg(dest), self.size_of(dest), value);
    }

    /// `None` if it may be uninitialised.
    pub(super) fn value(
        &self,
        state: &State,
        operand: Operand,
        size: u64,
    ) -> Result<Option<Expr>, Stop> {
        Ok(match operand {
            Operand::Slot(_) if state.held(operand).is_none() => {
                return Err(self.stop("a variable is used outside its scope"));
            }
            Operand::Reg(_) | Operand::Slot(_) | Operand::Uninit => {
                let is_set = |it: &&Expr| it.uninit_bits() == 0 && !state.is_label(it, size);
                state.held(operand).filter(is_set).cloned()
            }
            Operand::Const(bits) => Some(Expr::of_bits(bits, size)),
            Operand::Global(id) => Some(Var::Global(id).into()),
            Operand::Function(id) => Some(Var::Function(id).into()),
        })
    }

    /// The operand's value on the runs where it has one.
    pub(super) fn require_initialised(
        &mut self,
        state: &mut State,
        operand: Operand,
        size: u64,
    ) -> Result<Expr, Stop> {
        if let Some(value) = self.value(state, operand, size)? {
            return Ok(value);
        }
        self.doubt(Violation::UninitValue);
        let value = state.unknown();
        if let Operand::Reg(reg) = operand {
            self.assign(state, reg, Some(value.clone()));
        }
        Ok(value)
    }

    /// A size or a length, as the unsigned integer that it is.
    fn amount(&mut self, state: &mut State, operand: Operand) -> Result<Expr, Stop> {
        let size = self.pointer_size();
        let value = self.require_initialised(state, operand, size)?;
        Ok(state.as_integer(&value.unmarked(), size, false))
    }

    fn access_memory(
        &mut self,
        op: &Op,
        mut state: State,
        out: &mut Vec<State>,
    ) -> Result<(), Stop> {
        if matches!(op, Op::Store { .. }) {
            forget_bare(&mut state);
        }
        let fixed = |size: u64| Operand::Const(size.into());
        let (read, written, length): (Option<&Address>, Option<&Address>, Operand) = match op {
            Op::Load { dest, from } => (Some(from), None, fixed(self.size_of(*dest))),
            Op::Store { to, size, .. } => (None, Some(to), fixed((*size).into())),
            Op::Copy { to, from, length } => (Some(from), Some(to), *length),
            Op::Fill { to, length, .. } => (None, Some(to), *length),
            Op::Withhold { at, length } => (None, Some(at), *length),
            Op::Touch { at, length }
            | Op::AssumeText { at, length }
            | Op::IsText { at, length, .. } => (Some(at), None, *length),
            _ => return Err(self.stop("an instruction was taken for a memory access")),
        };
        let base =
            |address: Option<&Address>| address.map_or(Operand::Uninit, |address| address.base);
        let reads = if matches!(op, Op::Touch { .. }) { Use::Borrow } else { Use::Read };
        let mut cases = self.focus_exactly(state, &[base(read), base(written), length]);
        for address in read.into_iter().chain(written).filter(|_| reads != Use::Borrow) {
            cases = self.unpair(cases, address.base, address.offset, length);
        }
        for mut state in cases {
            let length = self.amount(&mut state, length)?;
            if !state.numbers.is_nonzero(&length) {
                let mut empty = state.clone();
                if empty.assume_zero(&length) && empty.settle(&self.grammar) {
                    out.push(empty);
                }
                if !state.numbers.assume(&length, Range::at_least(1)) {
                    continue;
                }
            }
            let mut places = Vec::new();
            for (address, how) in
                read.map(|a| (a, reads)).into_iter().chain(written.map(|a| (a, Use::Write)))
            {
                places.push(self.locate(&mut state, address, &length, how)?);
                if places.iter().any(Option::is_none) {
                    break;
                }
            }
            for place in places.iter().flatten().filter(|_| reads != Use::Borrow) {
                self.require_in_sight(&state, place)?;
            }
            match self.access_table(op, state, &places, &length, out)? {
                Some(other) => state = other,
                None => continue,
            }
            if self.has_runs() && places.iter().all(Option::is_some) {
                let places: Vec<_> =
                    read.into_iter().chain(written).zip(places.iter().flatten()).collect();
                match self.access_array(op, state, &places, &length, out)? {
                    Some(plain) => state = plain,
                    None => continue,
                }
            }
            match (op, &places[..]) {
                (Op::Load { dest, .. }, [Some(from)]) => {
                    let byte =
                        (self.size_of(*dest) == 1).then(|| self.read_some_byte(&mut state, from));
                    let value = byte.flatten().or_else(|| self.read_ascii(&mut state, from));
                    let value = value.or_else(|| Self::read(&mut state, from));
                    self.assign(&mut state, *dest, value);
                }
                (&Op::Store { size, value, .. }, [Some(to)]) => {
                    let is_whole = self.value(&state, value, size.into())?.is_some();
                    let cells = self.stored_cells(&state, value, size.into())?;
                    self.write(&mut state, to, cells, is_whole)?;
                }
                (Op::Copy { .. }, [Some(from), Some(to)]) => self.copy(&mut state, to, from)?,
                (Op::Fill { byte, .. }, [Some(to)]) => {
                    let byte = self.value(&state, *byte, 1)?;
                    self.fill(&mut state, to, byte)?;
                }
                (Op::Touch { .. }, [Some(_)]) => {}
                // The access has raised its alarm.
                _ => continue,
            }
            if state.settle(&self.grammar) {
                out.push(state);
            }
        }
        Ok(())
    }

    fn enter_slot(&self, state: &mut State, id: SlotId) {
        leave_slot(state, id);
        let slot = &self.current().body.slots[id];
        let size = i128::from(self.program.types[slot.ty].size);
        let block = Block::new(Allocator::Stack, size.into(), slot.align);
        let var = state.allocate(Block { declared: Hint(Some(slot.ty)), ..block });
        state.set(Name::Slot(id), self.pointer_size(), Some(var.into()));
    }

    fn allocate(
        &mut self,
        state: &mut State,
        allocator: Allocator,
        [size, align]: [Operand; 2],
        zeroed: bool,
    ) -> Result<Expr, Stop> {
        // Code that works out a size from that of a parameter makes an array, also where its count is known.
        let is_worked_out = self.precision == Precision::Coarse
            && state.held(size).is_some_and(|it| it.measure().is_some());
        let size = self.amount(state, size)?;
        let align = self.amount(state, align)?.as_constant();
        let align =
            align.ok_or_else(|| self.stop("the alignment of an allocation is not a constant"))?;
        let least = state.range(&size).lo.clamp(0, 1 << 62) as u64;
        let mut block = Block::new(allocator, size, align as u64);
        block.created = Hint(self.program.user_span(self.current().span));
        if zeroed {
            block.cells = constant_cells(&[], least);
        }
        let is_array = block.size.as_constant().is_none() || is_worked_out && self.expects_arrays;
        let var = state.allocate(block);
        if is_array && self.has_runs() {
            self.lay_out_new(state, var, zeroed);
        }
        let address = Expr::from(var);
        if allocator == Allocator::Stack {
            let unused = (0..).map(Name::Stacked).find(|&name| state.get(name).is_none());
            state.set(
                unused.unwrap_or(Name::Stacked(0)),
                self.pointer_size(),
                Some(address.clone()),
            );
        }
        Ok(address)
    }

    /// The block that `pointer` is the start of, if `allocator` may free it.
    fn heap_block(
        &mut self,
        state: &mut State,
        pointer: Operand,
        allocator: Allocator,
    ) -> Result<Option<Var>, Stop> {
        let pointer = self.value(state, pointer, self.pointer_size())?;
        let fault = |violation, ty| Fault { violation, pointer: None, ty };
        let Some(Place { var, .. }) =
            self.live_target(state, pointer.as_ref(), Use::Free, &fault)?
        else {
            return Ok(None);
        };
        let offset = pointer.unwrap_or_default().without(var);
        if let Some(block) = state.block(var).filter(|block| block.is_lent()) {
            self.alarm(fault(Violation::Lent(Use::Free), block.ty));
            return Ok(None);
        }
        match state.block(var).map(|block| (block.allocator, block.ty)) {
            Some((allocated, ty))
                if (allocated.is_heap() || allocated == allocator) && offset.is_zero() =>
            {
                if allocated == allocator {
                    return Ok(Some(var));
                }
                self.alarm(fault(Violation::WrongAllocator { allocated, freed: allocator }, ty));
            }
            _ if offset.as_constant().is_none() => self.lose_track(Violation::NotAllocated),
            _ => self.alarm(Violation::NotAllocated),
        }
        Ok(None)
    }

    /// Whether the block may have the layout that it is freed with.
    fn has_layout(
        &mut self,
        state: &mut State,
        var: Var,
        layout: Option<(Operand, Operand)>,
    ) -> Result<bool, Stop> {
        let Some((size, align)) = layout else { return Ok(true) };
        let given = [self.amount(state, size)?, self.amount(state, align)?];
        let Some(block) = state.block(var) else { return Ok(false) };
        let gaps =
            [given[0].minus(&block.size), given[1].minus(&i128::from(block.alignment()).into())];
        let fault = Fault { violation: Violation::WrongLayout, pointer: None, ty: block.ty };
        if gaps.iter().any(|gap| state.numbers.is_nonzero(gap)) {
            self.alarm(fault);
            return Ok(false);
        }
        if gaps.iter().any(|gap| state.range(gap).single().is_none()) {
            self.doubt(fault);
        }
        Ok(true)
    }

    /// An access to both has succeeded, so different addresses mean different blocks.
    fn may_overlap(
        &mut self,
        state: &mut State,
        ranges: [(Operand, Operand); 2],
    ) -> Result<bool, Stop> {
        let size = self.pointer_size();
        let lengths = [self.amount(state, ranges[0].1)?, self.amount(state, ranges[1].1)?];
        let left = self.require_initialised(state, ranges[0].0, size)?;
        let distance =
            left.minus(&self.require_initialised(state, ranges[1].0, size)?).wrapped(size);
        let is_beyond = |distance: &Expr, length: &Expr| {
            state.entails(&distance.minus(length), Range::at_least(0))
        };
        // Two elements whose indices differ may lie either way round.
        let can_meet = || {
            let (mut numbers, some) = (state.numbers.clone(), Range::at_least(1));
            !Range::of_type(size, true).covers(state.range(&distance))
                || numbers.assume(&distance.plus(&lengths[0]), some)
                    && numbers.assume(&lengths[1].minus(&distance), some)
        };
        Ok(state.address_in(&distance).is_none()
            && !lengths.iter().any(Expr::is_zero)
            && !is_beyond(&distance.times(-1), &lengths[0])
            && !is_beyond(&distance, &lengths[1])
            && can_meet())
    }

    fn share_memory(&self, state: &State, operands: [Operand; 2]) -> Result<bool, Stop> {
        let reach = |state: &State, operand: Operand| {
            let seed = self
                .value(state, operand, self.pointer_size())?
                .and_then(|value| state.address_in(&value));
            Ok(state.reach(seed, Reachability::Maybe, &self.grammar))
        };
        let (left, right) = (reach(state, operands[0])?, reach(state, operands[1])?);
        // What both reach only by way of a block that the caller has lent is the caller's too.
        let mut cut = state.clone();
        cut.blocks.iter_mut().filter(|it| it.1.is_lent()).for_each(|it| it.1.cells.clear());
        let own = [reach(&cut, operands[0])?, reach(&cut, operands[1])?];
        let is_heap = |index: usize| {
            let (var, block) = &state.blocks[index];
            let is_start = [&left, &right].iter().any(|reach| reach.vars.first() == Some(var));
            let owns = block.runs.iter().any(|run| run.fill.owns(&self.grammar));
            (block.allocator.is_heap() || owns || is_start) && block.is_live() && !block.is_lent()
        };
        let block =
            |at: usize| left.blocks[at] && right.blocks[at] && own.iter().any(|it| it.blocks[at]);
        let pred =
            |at: usize| left.preds[at] && right.preds[at] && own.iter().any(|it| it.preds[at]);
        Ok((0..state.blocks.len()).any(|at| block(at) && is_heap(at))
            || (0..state.preds.len()).any(pred))
    }
}

fn leave_slot(state: &mut State, slot: SlotId) {
    if let Some(address) = state.get(Name::Slot(slot)).cloned() {
        state.end_block(&address);
        state.set(Name::Slot(slot), 0, None);
    }
}
