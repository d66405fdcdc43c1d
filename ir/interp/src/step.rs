//! Runs one instruction.

use cranelift_entity::EntityRef;
use shapecheck_ir::arithmetic::{to_signed, truncate};
use shapecheck_ir::{
    Address, Allocator, BinaryOp, Code, FunctionId, Language, ListQuery, Op, Operand, SlotId, Use,
    Violation,
};

use super::contracts::Contract;
use super::{End, Environment, Machine, Site, Value};

/// Bulk operations cost a step for this many bytes.
const BYTES_PER_STEP: u64 = 64;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn execute(
        &mut self,
        op: &Op,
        site: Site,
        environment: &mut dyn Environment,
    ) -> Result<(), End> {
        let registers = &self.body().registers;
        match *op {
            Op::Assign { dest, value } => {
                let value = self.value(value)?;
                self.set(dest, value);
            }
            Op::Unary { dest, op, size, value } => {
                let value = self.value(value)?.unary(op, size, registers[dest].size);
                self.set(dest, value);
            }
            Op::Binary { dest, op, left, right } => {
                let size = registers[dest].size;
                if op.divides() {
                    self.decided(right, size)?;
                }
                let (first, second) = (self.value(left)?, self.value(right)?);
                let mut value = first.binary(op, second, size).ok_or(End::Halted)?;
                if op == BinaryOp::WithProvenance {
                    value.is_bare =
                        self.lacks_provenance(value, second, right == Operand::Const(0));
                } else if first.is_bare {
                    // Further away, it may have come back to the block that it was derived from.
                    value.is_bare = self.object_at(value) == self.object_at(first);
                }
                self.set(dest, value);
            }
            Op::Compare { dest, op, size, left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.note_comparison(left, right);
                self.set(dest, left.compare(op, right, size));
            }
            Op::Input { dest } => {
                let bits = self.input(site, registers[dest].size, environment);
                self.set(dest, Value::of(bits));
            }
            Op::Unknown { dest } => {
                let bits = self.input(site, registers[dest].size, environment);
                self.set(dest, Value { guessed: true, ..Value::of(bits) });
            }
            Op::Load { dest, ref from } => {
                let size = registers[dest].size;
                let (block, offset) = self.access(from, size.into(), Use::Read)?;
                self.set(dest, self.memory.blocks[block].read(offset, size));
            }
            Op::Store { ref to, size, value } => {
                let value = self.value(value)?;
                let (block, offset) = self.access(to, size.into(), Use::Write)?;
                self.memory.blocks[block].write(offset, size, value);
            }
            Op::Copy { ref to, ref from, length } => {
                let length = self.length(length)?;
                if length != 0 {
                    let from = self.access(from, length, Use::Read)?;
                    let to = self.access(to, length, Use::Write)?;
                    self.memory.copy(to, from, length);
                    self.steps += length / BYTES_PER_STEP;
                }
            }
            Op::Fill { ref to, byte, length } => {
                let (byte, length) = (self.value(byte)?, self.length(length)?);
                if length != 0 {
                    let (block, offset) = self.access(to, length, Use::Write)?;
                    self.memory.blocks[block].fill(offset..offset + length, byte);
                    self.steps += length / BYTES_PER_STEP;
                }
            }
            Op::Touch { ref at, length } => {
                let length = self.length(length)?;
                if length != 0 {
                    self.access(at, length, Use::Borrow)?;
                }
            }
            Op::Enter(slot) => {
                self.leave(slot);
                let declared = &self.body().slots[slot];
                let size = self.program.types[declared.ty].size;
                let block = self.allocate(Allocator::Stack, size, declared.align)?;
                self.memory.blocks[block].ty = Some(declared.ty);
                self.frame.slots[slot.index()] = Some(block);
            }
            Op::Leave(slot) => self.leave(slot),
            Op::Alloc { dest, allocator, size, align, zeroed } => {
                let (size, align) = (self.length(size)?, self.length(align)?);
                let block = self.allocate(allocator, size, align)?;
                if zeroed {
                    self.memory.blocks[block].fill(0..size, Value::of(0));
                }
                if allocator == Allocator::Stack {
                    self.frame.stack_allocations.push(block);
                }
                self.set(dest, Value::of(self.memory.blocks[block].start.into()));
            }
            Op::Free { pointer, allocator, layout } => {
                let index = self.heap_block(pointer, allocator)?;
                if let Some((size, align)) = layout {
                    let given = (self.length(size)?, self.length(align)?);
                    let block = &self.memory.blocks[index];
                    if given != (block.size, block.align) {
                        return Err(self.fail(Violation::WrongLayout, None, Some(index)));
                    }
                }
                self.frame.stack_allocations.retain(|&block| block != index);
                self.memory.blocks[index].freed_in =
                    self.frame.operation.filter(|_| allocator.is_heap());
                self.memory.release(index, self.place());
            }
            Op::BlockSize { dest, pointer, allocator } => {
                let index = self.heap_block(pointer, allocator)?;
                self.set(dest, Value::of(self.memory.blocks[index].size.into()));
            }
            Op::List { dest, query: ListQuery::Pick, .. } => self.set(dest, Value::of(0)),
            Op::List { dest, query: ListQuery::Length, first } => {
                let length = self.list(first)?.len();
                self.set(dest, Value::of(length as u128));
            }
            Op::List { dest, query: ListQuery::Holds(block), first } => {
                let block = self.value(block)?.bits;
                let holds = self.list(first)?.into_iter().any(|it| u128::from(it) == block);
                self.set(dest, Value::of(holds.into()));
            }
            Op::Assume(condition) => {
                if self.decided(condition, 1)? == 0 {
                    return Err(End::Infeasible);
                }
            }
            Op::Assert { condition, code, ref message } => {
                if self.decided(condition, 1)? == 0 {
                    if code == Code::AssertionFailure && self.lacks_memory {
                        self.leaks_excused = true;
                        return Err(End::Halted);
                    }
                    let violation = Violation::Asserted { code, message: message.clone() };
                    return Err(self.fail(violation, None, None));
                }
            }
            Op::BeginContract => self.contract = Some(Contract::at(self.stack())),
            Op::EndContract { condition, ref subject } => {
                let holds = self.decided(condition, 1)? != 0;
                self.end_contract(holds, subject)?;
            }
            Op::Withhold { .. } | Op::AssumeText { .. } | Op::IsText { .. } => {
                return Err(End::Halted);
            }
            Op::Claim { ref at, .. } => {
                let cell = self.access(at, 1, Use::Read)?;
                self.claim(cell)?;
            }
            Op::Refute { ref at } => {
                let cell = self.access(at, 1, Use::Read).ok();
                self.refute(cell);
            }
            Op::AssertInit { value, size } => {
                if self.value(value)?.truncated(size).uninit != 0
                    && !self.place().is_some_and(|place| environment.tolerates(place))
                {
                    return Err(self.fail(Violation::UninitValue, None, None));
                }
            }
            Op::AssertAligned { ref at, align } => {
                if self.value(at.base)?.truncated(self.program.target.pointer_size).uninit == 0 {
                    let address = self.length(at.base)?.wrapping_add_signed(at.offset);
                    if !address.is_multiple_of(align) {
                        let name = at.access.pointer.as_ref();
                        return Err(self.fail(Violation::Misaligned(align), name, None));
                    }
                }
            }
            Op::AssertWithin { ref from, count, signed, stride } => {
                let (size, count) = (self.program.target.pointer_size, self.length(count)?);
                let count = if signed { to_signed(count.into(), size) } else { count.into() };
                if count != 0 {
                    let (block, start) = self.access(from, 0, Use::Offset)?;
                    let end = i128::from(start) + count * i128::from(stride);
                    if !(0..=self.memory.blocks[block].size.into()).contains(&end) {
                        return Err(self.fail(
                            Violation::OutOfBounds(Use::Offset),
                            None,
                            Some(block),
                        ));
                    }
                }
            }
            Op::AssertSignature { callee, ref signature } => {
                let function = self.value(callee).map(|it| self.function_at(it.bits as u64))?;
                if let Some(wrong) =
                    function.and_then(|it| self.program.wrong_signature(it, signature))
                {
                    return Err(self.fail(wrong, None, None));
                }
            }
            Op::AssertApart { left, right, length } => {
                if self.length(left)?.abs_diff(self.length(right)?) < self.length(length)? {
                    return Err(self.fail(Violation::Overlap, None, None));
                }
            }
            Op::AssertUnaliased([left, right]) => {
                let (first, second) = (self.length(left.0)?, self.length(right.0)?);
                let first_end = first.saturating_add(self.length(left.1)?);
                let second_end = second.saturating_add(self.length(right.1)?);
                if first.max(second) < first_end.min(second_end) {
                    return Err(self.fail(Violation::Aliased, None, None));
                }
            }
            Op::Share { pointer, is_lent } => {
                let pointer = self.value(pointer)?;
                if let Some(index) = self.memory.live_target(pointer) {
                    self.memory.blocks[index].is_lent = is_lent;
                }
            }
            Op::Expire(pointer) => {
                let pointer = self.value(pointer)?;
                if let Some(index) = self.memory.live_target(pointer) {
                    self.memory.blocks[index].has_expired = true;
                    self.memory.release(index, self.place());
                }
            }
            Op::ExcuseLeaks => self.leaks_excused = true,
            Op::OutOfMemory => self.lacks_memory = true,
            Op::Disown(pointer) => {
                let pointer = self.value(pointer)?;
                if let Some(index) = self.memory.live_target(pointer) {
                    self.memory.blocks[index].disowned = true;
                }
            }
            Op::Approximate => self.approximate = true,
            Op::RequireSeparate { .. }
            | Op::Assumption(_)
            | Op::Narrate { .. }
            | Op::Prolong
            | Op::Returned => {}
        }
        Ok(())
    }

    /// The block, or else the function, that a value is the address of.
    fn object_at(&self, value: Value) -> (Option<usize>, Option<FunctionId>) {
        (self.memory.nearest(value.bits as u64), self.function_at(value.bits as u64))
    }

    /// An origin that has strayed from its block no longer shows which that is, so it may be any.
    fn lacks_provenance(&self, address: Value, origin: Value, has_no_origin: bool) -> bool {
        let (own, origins) = (self.object_at(address), self.object_at(origin));
        let has_strayed = origin.is_bare || origins == (None, None);
        own != (None, None) && (has_no_origin || !has_strayed && own != origins)
    }

    /// What a run would do with a broken list is not modelled.
    fn list(&mut self, first: Operand) -> Result<Vec<u64>, End> {
        let first = self.value(first)?;
        let list = self.memory.list(first);
        self.approximate |= list.is_none();
        Ok(list.unwrap_or_default())
    }

    fn length(&mut self, operand: Operand) -> Result<u64, End> {
        Ok(self.decided(operand, self.program.target.pointer_size)? as u64)
    }

    #[inline(always)]
    fn access(&mut self, address: &Address, length: u64, how: Use) -> Result<(usize, u64), End> {
        let name = address.access.pointer.as_ref();
        let base = self.pointer(address.base, how, name)?;
        let sum = base.wrapping_add_signed(address.offset);
        let at = truncate(sum.into(), self.program.target.pointer_size) as u64;
        match self.memory.locate(at, length, how) {
            Ok((block, offset)) => {
                self.memory.blocks[block].note_access(self.program, offset, &address.access);
                Ok((block, offset))
            }
            Err(_) if let Some(reason) = self.unknown_global_at(at) => {
                Err(End::Unsupported(reason))
            }
            Err(_) if base == 0 => Err(self.fail(Violation::Null(how), name, None)),
            Err((Violation::Null(_), _)) if base.is_power_of_two() && self.is_in_rust() => {
                Err(self.fail(Violation::Dangling(how), name, None))
            }
            Err((violation, block)) => Err(self.fail(violation, name, block)),
        }
    }

    fn is_in_rust(&self) -> bool {
        let source = self.place().and_then(|span| self.program.spans[span].function);
        source.is_some_and(|it| self.program.source_functions[it].language == Language::Rust)
    }

    fn allocate(&mut self, allocator: Allocator, size: u64, align: u64) -> Result<usize, End> {
        let index = self.memory.allocate(allocator, size, align).ok_or(End::Exhausted)?;
        self.memory.blocks[index].created = self.place();
        self.steps += size / BYTES_PER_STEP;
        Ok(index)
    }

    fn leave(&mut self, slot: SlotId) {
        if let Some(index) = self.frame.slots[slot.index()].take() {
            self.end_scope(index, self.place());
        }
    }

    /// The block that `pointer` is the start of, if `allocator` may free it.
    fn heap_block(&mut self, pointer: Operand, allocator: Allocator) -> Result<usize, End> {
        let address = self.pointer(pointer, Use::Free, None)?;
        let (index, offset) = self
            .memory
            .locate(address, 0, Use::Free)
            .map_err(|(violation, block)| self.fail(violation, None, block))?;
        let allocated = self.memory.blocks[index].allocator;
        let violation = if offset != 0 || !allocated.is_heap() && allocated != allocator {
            Violation::NotAllocated
        } else if allocated != allocator {
            Violation::WrongAllocator { allocated, freed: allocator }
        } else {
            return Ok(index);
        };
        Err(self.fail(violation, None, Some(index)))
    }
}
