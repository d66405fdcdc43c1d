//! Checks that a program is well formed, so that later stages may index without looking.
//!
//! It checks that:
//! - every id is in range, a type is made of earlier types, and a span is inlined into an earlier one;
//! - every value has 1, 2, 4, 8 or 16 bytes, and every operand has the size that its use asks for;
//! - fields lie inside their records, data inside its global, and alignments are powers of two;
//! - a body has a block, distinct parameters, and returns a value exactly if it has a result;
//! - a choice has a target, and nothing allocates a static or frees one;
//! - a root takes no parameter, and the function that computes a global takes one pointer.
//!
//! It does not check that a call fits its callee (a misfit is unsupported when it is reached), that
//! a register is set before use (it starts uninitialised), or that a slot has been entered.

use std::fmt;

use crate::{
    Address, Allocator, BlockId, Body, Contents, FunctionId, Global, ListQuery, Op, Operand,
    Program, Reg, SlotId, SourceFunctionId, SpanId, Terminator, Type, TypeId, TypeKind,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The item at fault and, in a body, the instruction.
    pub place: String,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.place, self.message)
    }
}

impl std::error::Error for VerifyError {}

type Check = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if $condition { Ok(()) } else { Err(format!($($message)*)) }
    };
}

fn at(check: Check, place: impl FnOnce() -> String) -> Result<(), VerifyError> {
    check.map_err(|message| VerifyError { place: place(), message })
}

/// Returns the first fault of form.
pub fn verify(program: &Program) -> Result<(), VerifyError> {
    let tables = Tables(program);
    at(value_size(program.target.pointer_size), || "the target".into())?;
    for (id, ty) in &program.types {
        at(tables.type_definition(id, ty), || format!("type `{}`", ty.name))?;
    }
    for id in program.spans.keys() {
        at(tables.span_definition(id), || id.to_string())?;
    }
    for source in program.source_functions.values() {
        at(tables.span(source.span), || format!("source function `{}`", source.name))?;
    }
    for function in program.functions.values() {
        let place = || format!("function `{}`", function.name);
        at(function.source.map_or(Ok(()), |source| tables.source(source)), place)?;
        let Some(body) = &function.body else { continue };
        let checker = BodyChecker { tables, body, pointer: program.target.pointer_size };
        at(checker.declarations(), place)?;
        for (id, block) in &body.blocks {
            for inst in &block.insts {
                let check = tables.span(inst.span).and_then(|()| checker.op(&inst.op));
                at(check, || format!("{}, {id}, {:?}", place(), inst.op))?;
            }
            let check =
                tables.span(block.span).and_then(|()| checker.terminator(&block.terminator));
            at(check, || format!("{}, {id}, {:?}", place(), block.terminator))?;
        }
    }
    for global in program.globals.values() {
        at(tables.global(global), || format!("global `{}`", global.name))?;
    }
    for root in &program.roots {
        let trusts = root.trusts.iter().try_for_each(|&source| tables.source(source));
        at(trusts.and(tables.takes(root.function, &[])), || format!("root `{}`", root.name))?;
    }
    Ok(())
}

fn value_size(size: u8) -> Check {
    require!(size.is_power_of_two() && size <= 16, "no value has {size} bytes")
}

fn alignment(align: u64) -> Check {
    require!(align.is_power_of_two(), "the alignment {align} is not a power of two")
}

fn inside(offset: u64, length: u64, size: u64) -> Check {
    let fits = offset.checked_add(length).is_some_and(|end| end <= size);
    require!(fits, "{length} bytes at offset {offset} do not fit in {size}")
}

#[derive(Clone, Copy)]
struct Tables<'a>(&'a Program);

impl Tables<'_> {
    fn span(self, id: SpanId) -> Check {
        require!(self.0.spans.is_valid(id), "{id} is out of range")
    }

    fn source(self, id: SourceFunctionId) -> Check {
        require!(self.0.source_functions.is_valid(id), "{id} is out of range")
    }

    fn ty(self, id: TypeId) -> Check {
        require!(self.0.types.is_valid(id), "{id} is out of range")
    }

    fn item(self, operand: Operand) -> Check {
        match operand {
            Operand::Global(id) => require!(self.0.globals.is_valid(id), "{id} is out of range"),
            Operand::Function(id) => {
                require!(self.0.functions.is_valid(id), "{id} is out of range")
            }
            _ => Err(format!("{operand:?} is neither a global nor a function")),
        }
    }

    fn takes(self, function: FunctionId, sizes: &[u8]) -> Check {
        self.item(Operand::Function(function))?;
        let Some(body) = &self.0.functions[function].body else { return Ok(()) };
        let found: Vec<u8> = body.params.iter().map(|&reg| body.registers[reg].size).collect();
        require!(found == sizes, "its function has parameters of sizes {found:?}, not {sizes:?}")
    }

    fn span_definition(self, id: SpanId) -> Check {
        let span = &self.0.spans[id];
        require!(self.0.files.is_valid(span.file), "{} is out of range", span.file)?;
        span.function.map_or(Ok(()), |source| self.source(source))?;
        require!(span.inlined_at.is_none_or(|call| call < id), "it is inlined into a later span")
    }

    fn type_definition(self, id: TypeId, ty: &Type) -> Check {
        let part = |part: TypeId, offset, count: u64| {
            require!(part < id, "{part} is not an earlier type")?;
            inside(offset, self.0.types[part].size.saturating_mul(count), ty.size)
        };
        match &ty.kind {
            TypeKind::Scalar => value_size(u8::try_from(ty.size).unwrap_or(u8::MAX)),
            TypeKind::Pointer => {
                let pointer = u64::from(self.0.target.pointer_size);
                require!(ty.size == pointer, "a pointer has {pointer} bytes, not {}", ty.size)
            }
            TypeKind::Record(fields) => {
                fields.iter().try_for_each(|field| part(field.ty, field.offset, 1))
            }
            TypeKind::Array { element, count } => part(*element, 0, *count),
            TypeKind::Opaque => Ok(()),
        }
    }

    fn global(self, global: &Global) -> Check {
        alignment(global.align)?;
        let pointer = self.0.target.pointer_size;
        match &global.contents {
            Contents::Data { bytes, pointers, uninit } => {
                inside(0, bytes.len() as u64, global.size)?;
                for &(offset, target, _) in pointers {
                    self.item(target)?;
                    inside(offset, pointer.into(), global.size)?;
                }
                uninit.iter().try_for_each(|range| inside(0, range.end, global.size))
            }
            Contents::Computed(function) => self.takes(*function, &[pointer]),
            Contents::Unknown(_) => Ok(()),
        }
    }
}

struct BodyChecker<'a> {
    tables: Tables<'a>,
    body: &'a Body,
    pointer: u8,
}

impl BodyChecker<'_> {
    fn declarations(&self) -> Check {
        let body = self.body;
        require!(!body.blocks.is_empty(), "it has no block")?;
        body.result.map_or(Ok(()), value_size)?;
        body.registers.values().try_for_each(|register| value_size(register.size))?;
        for (index, &param) in body.params.iter().enumerate() {
            self.register(param)?;
            require!(!body.params[..index].contains(&param), "{param} is a parameter twice")?;
        }
        body.slots.values().try_for_each(|slot| self.tables.ty(slot.ty).and(alignment(slot.align)))
    }

    fn register(&self, reg: Reg) -> Result<u8, String> {
        let register = self.body.registers.get(reg);
        register.map(|register| register.size).ok_or_else(|| format!("{reg} is out of range"))
    }

    fn slot(&self, id: SlotId) -> Check {
        require!(self.body.slots.is_valid(id), "{id} is out of range")
    }

    fn block(&self, id: BlockId) -> Check {
        require!(self.body.blocks.is_valid(id), "{id} is out of range")
    }

    /// The operand's size, if it has one of its own.
    fn operand(&self, operand: Operand) -> Result<Option<u8>, String> {
        match operand {
            Operand::Reg(reg) => return self.register(reg).map(Some),
            Operand::Const(_) | Operand::Uninit => return Ok(None),
            Operand::Slot(slot) => self.slot(slot)?,
            Operand::Global(_) | Operand::Function(_) => self.tables.item(operand)?,
        }
        Ok(Some(self.pointer))
    }

    fn sized(&self, size: u8, operands: &[Operand]) -> Check {
        value_size(size)?;
        operands.iter().try_for_each(|&operand| {
            let found = self.operand(operand)?.unwrap_or(size);
            require!(found == size, "{operand:?} has {found} bytes where {size} are needed")
        })
    }

    fn any_size(&self, operands: &[Operand]) -> Check {
        operands.iter().try_for_each(|&operand| self.operand(operand).map(drop))
    }

    fn words(&self, operands: &[Operand]) -> Check {
        self.sized(self.pointer, operands)
    }

    fn address(&self, address: &Address) -> Check {
        address.access.pointee.map_or(Ok(()), |ty| self.tables.ty(ty))?;
        self.words(&[address.base])
    }

    fn op(&self, op: &Op) -> Check {
        let not_static = |allocator| {
            require!(
                !matches!(allocator, Allocator::Static | Allocator::Address { .. }),
                "it names a static"
            )
        };
        match *op {
            Op::Assign { dest, value } => self.sized(self.register(dest)?, &[value]),
            Op::Unary { dest, size, value, .. } => {
                self.register(dest).and(self.sized(size, &[value]))
            }
            Op::Binary { dest, left, right, .. } => {
                self.sized(self.register(dest)?, &[left, right])
            }
            Op::Compare { dest, size, left, right, .. } => {
                self.register(dest).and(self.sized(size, &[left, right]))
            }
            Op::Input { dest } | Op::Unknown { dest } => self.register(dest).map(drop),
            Op::Load { dest, ref from } => self.register(dest).and(self.address(from)),
            Op::Store { ref to, size, value } => self.address(to).and(self.sized(size, &[value])),
            Op::Copy { ref to, ref from, length } => {
                self.address(to).and(self.address(from)).and(self.words(&[length]))
            }
            Op::Fill { ref to, byte, length } => {
                self.address(to).and(self.sized(1, &[byte])).and(self.words(&[length]))
            }
            Op::AssertSignature { callee, .. } => self.words(&[callee]),
            Op::AssertAligned { ref at, .. } => self.address(at),
            Op::Touch { ref at, length } | Op::AssertWithin { from: ref at, count: length, .. } => {
                self.address(at).and(self.words(&[length]))
            }
            Op::Enter(slot) | Op::Leave(slot) => self.slot(slot),
            Op::Alloc { dest, allocator, size, align, .. } => {
                not_static(allocator).and(self.words(&[dest.into(), size, align]))
            }
            Op::Free { pointer, allocator, layout } => {
                layout.map_or(Ok(()), |(size, align)| self.words(&[size, align]))?;
                not_static(allocator).and(self.words(&[pointer]))
            }
            Op::BlockSize { dest, pointer, allocator } => {
                not_static(allocator).and(self.words(&[dest.into(), pointer]))
            }
            Op::List { dest, first, query: ListQuery::Holds(block) } => {
                self.words(&[dest.into(), first, block])
            }
            Op::List { dest, first, .. } => self.words(&[dest.into(), first]),
            Op::Assume(condition)
            | Op::Assert { condition, .. }
            | Op::EndContract { condition, .. } => self.sized(1, &[condition]),
            Op::AssertInit { value, size } => self.sized(size, &[value]),
            Op::AssertApart { left, right, length } => self.words(&[left, right, length]),
            Op::AssertUnaliased([left, right]) => self.words(&[left.0, left.1, right.0, right.1]),
            Op::Disown(pointer) | Op::Expire(pointer) | Op::Share { pointer, .. } => {
                self.words(&[pointer])
            }
            Op::RequireSeparate { left, right, .. } => self.words(&[left, right]),
            Op::Narrate { ref values, .. } => self.any_size(values),
            Op::Claim { ref at, length }
            | Op::Withhold { ref at, length }
            | Op::AssumeText { ref at, length }
            | Op::IsText { ref at, length, .. } => self.words(&[at.base, length]),
            Op::Refute { ref at } => self.words(&[at.base]),
            Op::ExcuseLeaks
            | Op::OutOfMemory
            | Op::BeginContract
            | Op::Approximate
            | Op::Prolong
            | Op::Returned
            | Op::Assumption(_) => Ok(()),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> Check {
        match terminator {
            Terminator::Jump(target) => self.block(*target),
            Terminator::Switch { value, size, cases, default } => {
                cases.iter().try_for_each(|&(_, target)| self.block(target))?;
                self.block(*default).and(self.sized(*size, &[*value]))
            }
            Terminator::Choice { targets, .. } => {
                require!(!targets.is_empty(), "it has no target")?;
                targets.iter().try_for_each(|&target| self.block(target))
            }
            Terminator::Call { dest, callee, args, next, unwind } => {
                dest.map_or(Ok(()), |dest| self.register(dest).map(drop))?;
                unwind.map_or(Ok(()), |unwind| self.block(unwind))?;
                self.block(*next).and(self.words(&[*callee])).and(self.any_size(args))
            }
            Terminator::Return(value) => match (value, self.body.result) {
                (Some(value), Some(size)) => self.sized(size, &[*value]),
                (None, None) => Ok(()),
                (Some(_), None) => Err("the function has no result".into()),
                (None, Some(_)) => Err("the function has a result".into()),
            },
            Terminator::Unwind | Terminator::Halt | Terminator::Unsupported(_) => Ok(()),
        }
    }
}
