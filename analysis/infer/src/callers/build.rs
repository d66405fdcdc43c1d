//! Writes code that makes any value that meets an inferred need.
//!
//! Guarantees that the runs of that code make every such value, in blocks that share nothing. A proof
//! takes the bytes of a `Fill` from an input to be unrelated, so those stand for any bytes.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shapecheck_ir::{
    Access, Address, Allocator, BinaryOp, ChoiceKind, Comparison, FunctionBuilder, FunctionId, Op,
    Operand, Program, Role, SpanId, Terminator, UnaryOp,
};

use super::footprint::Signature;
use super::needs::{Count, Need, Needs, Shape, ShapeId, ShapeKind};

const NULL: Operand = Operand::Const(0);

pub struct Builder<'a> {
    pub program: &'a mut Program,
    pub needs: &'a Needs,
    pub span: SpanId,
    /// The cells whose values were left to inference, and whether they may then be null.
    pub inferred: BTreeSet<(ShapeId, i64, bool)>,
    /// Whether it made a structure or an array, where the function may have expected another.
    pub guesses: bool,
    /// By shape, and by whether the caller keeps pointers to its parts.
    functions: FxHashMap<(ShapeId, bool), FunctionId>,
}

/// What surrounds a value that is being made.
#[derive(Clone, Copy)]
pub struct Context {
    /// The block that will hold it, or null.
    pub holder: Operand,
    /// The number, and its size, that says how long an array is.
    pub count: Option<(Operand, u8)>,
    /// Where links end.
    pub end: Operand,
    /// Whether the caller keeps a pointer of its own to it. It keeps none into a recursive structure.
    pub is_kept: bool,
}

impl Context {
    pub fn within(holder: Operand) -> Context {
        Context { holder, count: None, end: NULL, is_kept: false }
    }
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a mut Program, needs: &'a Needs, span: SpanId) -> Builder<'a> {
        let (inferred, functions) = Default::default();
        Builder { program, needs, span, inferred, guesses: false, functions }
    }

    pub fn word(&self) -> u8 {
        self.program.target.pointer_size
    }

    pub fn declare(&mut self, name: String) -> FunctionId {
        let function = self.program.declare_function(name);
        self.program.functions[function].role = Role::Caller { guesses: true };
        function
    }

    /// The cell beside a value that says how long it is.
    pub fn count_cell(&self, need: Need) -> Option<i64> {
        match self.needs.shapes[need.shape?].kind {
            ShapeKind::Array(count) => Some(count.cell),
            ShapeKind::Record | ShapeKind::String | ShapeKind::Function(_) => None,
        }
    }

    pub fn value(
        &mut self,
        out: &mut FunctionBuilder,
        need: Need,
        mut context: Context,
    ) -> Operand {
        let Some(id) = need.shape else { return out.define(need.size, |dest| Op::Input { dest }) };
        let shape = &self.needs.shapes[id];
        let starts_ring = shape.ring.filter(|_| !need.is_link);
        if !need.is_link {
            context.end =
                starts_ring.map_or(NULL, |offset| self.offset(out, context.holder, offset));
        }
        if !need.may_be_null && starts_ring.is_none() {
            return self.pointer(out, need, id, context);
        }
        let (dest, none, some, end) =
            (out.register(need.size), out.block(), out.block(), out.block());
        let kind = if shape.is_recursive { ChoiceKind::Repeat } else { ChoiceKind::Even };
        out.terminate(Terminator::Choice { kind, targets: vec![none, some] });
        for block in [none, some] {
            out.switch_to(block);
            let value =
                if block == none { context.end } else { self.pointer(out, need, id, context) };
            out.emit(Op::Assign { dest, value });
            out.jump(end);
        }
        out.switch_to(end);
        dest.into()
    }

    fn pointer(
        &mut self,
        out: &mut FunctionBuilder,
        need: Need,
        id: ShapeId,
        context: Context,
    ) -> Operand {
        let (needs, word) = (self.needs, self.word());
        let shape = &needs.shapes[id];
        let is_kept = context.is_kept && !shape.is_recursive;
        self.guesses |=
            shape.is_recursive || matches!(shape.kind, ShapeKind::String | ShapeKind::Array(_));
        let pointer = match &shape.kind {
            ShapeKind::Function(signature) => {
                return Operand::Function(self.callback(id, signature));
            }
            ShapeKind::String => self.string(out, shape),
            ShapeKind::Array(count) => self.array(out, shape, *count, context),
            ShapeKind::Record => {
                let before = match shape.back.map(|back| shape.cells[&back]) {
                    None => NULL,
                    Some(_) if need.is_link => context.holder,
                    Some(_) if shape.ring.is_some() => context.end,
                    Some(back) if back.may_be_null => NULL,
                    Some(back) => self.value(
                        out,
                        back,
                        Context { is_kept: context.is_kept, ..Context::within(NULL) },
                    ),
                };
                let (dest, callee) = (out.register(word), self.record(id, is_kept));
                out.call(Some(dest), Operand::Function(callee), vec![context.end], None);
                if let Some(back) = shape.back {
                    out.store(address(shape, dest.into(), back), word, before);
                }
                dest.into()
            }
        };
        if is_kept {
            out.emit(Op::Disown(pointer));
        }
        pointer
    }

    /// A function of where the block's links end. It leaves the back pointer null.
    fn record(&mut self, id: ShapeId, is_kept: bool) -> FunctionId {
        if let Some(&known) = self.functions.get(&(id, is_kept)) {
            return known;
        }
        let function = self.declare(format!("make shape {id}"));
        self.functions.insert((id, is_kept), function);
        let (shape, word) = (&self.needs.shapes[id], self.word());
        let mut out = FunctionBuilder::new(Some(word), self.span);
        let end = out.param(word).into();
        let holder = self.allocate(&mut out, shape);
        let used = shape.cells.iter().map(|(&offset, need)| (offset, need.size));
        self.fill_gaps(&mut out, shape, holder, used);

        let mut cells: Vec<_> = shape.cells.iter().collect();
        cells.sort_by_key(|&(&at, need)| {
            (need.is_link && shape.back != Some(at), need.shape.is_some())
        });
        let mut values = BTreeMap::new();
        for (&offset, &need) in cells {
            let count = self.count_cell(need).and_then(|cell| values.get(&cell).copied());
            let value = match shape.back == Some(offset) {
                true => NULL,
                false => self.value(&mut out, need, Context { holder, count, end, is_kept }),
            };
            out.store(address(shape, holder, offset), need.size, value);
            values.insert(offset, (value, need.size));
        }
        assume_limits(&mut out, &shape.limits, &values);
        out.terminate(Terminator::Return(Some(holder)));
        self.program.functions[function].body = Some(out.finish());
        function
    }

    /// A pointer to a new, uninitialised block of a record's shape.
    pub fn allocate(&self, out: &mut FunctionBuilder, shape: &Shape) -> Operand {
        let size = Operand::Const(shape.end.abs_diff(shape.start).into());
        let block = self.block(out, shape, size);
        self.offset(out, block, -shape.start)
    }

    pub fn offset(&self, out: &mut FunctionBuilder, base: Operand, offset: i64) -> Operand {
        match offset {
            0 => base,
            _ => {
                let offset = shapecheck_ir::arithmetic::truncate(offset as u128, self.word());
                out.binary(BinaryOp::Add, self.word(), base, Operand::Const(offset))
            }
        }
    }

    fn block(&self, out: &mut FunctionBuilder, shape: &Shape, size: Operand) -> Operand {
        let (allocator, align) = shape.freed.unwrap_or((Allocator::Malloc, None));
        let allocator = if allocator.is_heap() { allocator } else { Allocator::Malloc };
        let align =
            Operand::Const(align.unwrap_or(shape.align.max(2 * u64::from(self.word()))).into());
        out.define(self.word(), |dest| Op::Alloc { dest, allocator, size, align, zeroed: false })
    }

    /// Puts any bytes around the `used` cells, which come in order.
    pub fn fill_gaps(
        &self,
        out: &mut FunctionBuilder,
        shape: &Shape,
        base: Operand,
        used: impl Iterator<Item = (i64, u8)>,
    ) {
        for (start, length) in gaps(shape, used) {
            fill(out, address(shape, base, start), Operand::Const(length.into()));
        }
    }

    fn string(&self, out: &mut FunctionBuilder, shape: &Shape) -> Operand {
        let word = self.word();
        let length = out.define(word, |dest| Op::Input { dest });
        self.assume_fits(out, length, 1);
        let size = out.binary(BinaryOp::Add, word, length, Operand::Const(1));
        let block = self.block(out, shape, size);
        fill(out, Address::new(block, 0), length);
        let last = out.binary(BinaryOp::Add, word, block, length);
        out.store(Address::new(last, 0), 1, NULL);
        block
    }

    fn array(
        &self,
        out: &mut FunctionBuilder,
        shape: &Shape,
        count: Count,
        context: Context,
    ) -> Operand {
        let word = self.word();
        let any = |out: &mut FunctionBuilder| (out.define(word, |dest| Op::Input { dest }), word);
        let (mut length, size) = context.count.unwrap_or_else(|| any(out));
        if count.is_signed {
            let holds = out.compare(Comparison::Le { signed: true }, size, NULL, length);
            out.emit(Op::Assume(holds));
        }
        if size != word {
            let op = if count.is_signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend };
            length = out.unary(op, length, size, word);
        }
        self.assume_fits(out, length, count.stride);
        length = self.offset(out, length, count.is_index.into());
        let size = out.binary(BinaryOp::Mul, word, length, Operand::Const(count.stride.into()));
        let block = self.block(out, shape, size);
        fill(out, address(shape, block, 0), size);
        block
    }

    /// No block is larger than half of the address space.
    fn assume_fits(&self, out: &mut FunctionBuilder, count: Operand, stride: u64) {
        let most = (1_u128 << (8 * self.word() - 1)) / u128::from(stride);
        let fits = Comparison::Lt { signed: false };
        let holds = out.compare(fits, self.word(), count, Operand::Const(most));
        out.emit(Op::Assume(holds));
    }

    /// A function that returns anything that its caller could use, or never returns.
    fn callback(&mut self, id: ShapeId, signature: &Signature) -> FunctionId {
        if let Some(&known) = self.functions.get(&(id, true)) {
            return known;
        }
        let function = self.declare("a function that the caller provides".into());
        self.functions.insert((id, true), function);
        let mut out = FunctionBuilder::new(signature.result, self.span);
        for &(size, is_own) in &signature.args {
            let param = out.param(size.unwrap_or(self.word()));
            // A real one may keep such a block, or fill it in.
            if is_own {
                out.emit(Op::Disown(param.into()));
                out.emit(Op::Approximate);
            }
        }
        let (returns, leaves) = (out.block(), out.block());
        out.terminate(Terminator::Choice {
            kind: ChoiceKind::Failure,
            targets: vec![returns, leaves],
        });
        out.switch_to(leaves);
        out.emit(Op::ExcuseLeaks);
        out.terminate(Terminator::Halt);
        out.switch_to(returns);
        let need = self.needs.shapes[id].cells.get(&0).copied();
        let result = signature.result.map(|size| {
            let need = need.filter(|need| need.size == size).unwrap_or(Need::number(size));
            self.guesses |= need.shape.is_some();
            self.value(&mut out, need, Context { is_kept: true, ..Context::within(NULL) })
        });
        out.terminate(Terminator::Return(result));
        self.program.functions[function].body = Some(out.finish());
        function
    }
}

/// A cell of a block, with the type that names the block.
pub fn address(shape: &Shape, base: Operand, offset: i64) -> Address {
    let view = shape.view.filter(|view| view.1 <= offset);
    let within = view.map_or(0, |view| offset.abs_diff(view.1));
    let access = Access { pointee: view.map(|view| view.0), offset: within, ..Access::default() };
    Address { base, offset, access }
}

/// The start and length of each stretch of a block around the `used` cells, which come in order.
pub fn gaps(shape: &Shape, used: impl Iterator<Item = (i64, u8)>) -> Vec<(i64, u64)> {
    let (mut gaps, mut start) = (Vec::new(), shape.start);
    for (offset, size) in used.chain([(shape.end, 0)]) {
        gaps.extend((start < offset).then_some((start, offset.abs_diff(start))));
        start = start.max(offset + i64::from(size));
    }
    gaps
}

fn fill(out: &mut FunctionBuilder, to: Address, length: Operand) {
    let byte = out.define(1, |dest| Op::Input { dest });
    out.emit(Op::Fill { to, byte, length });
}

pub fn assume_limits(
    out: &mut FunctionBuilder,
    limits: &[(i64, i64)],
    values: &BTreeMap<i64, (Operand, u8)>,
) {
    for (lesser, greater) in limits {
        if let Some((lesser, greater)) = values.get(lesser).zip(values.get(greater)) {
            let holds =
                out.compare(Comparison::Le { signed: false }, lesser.1, lesser.0, greater.0);
            out.emit(Op::Assume(holds));
        }
    }
}
