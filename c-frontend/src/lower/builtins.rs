//! Lowers the compiler's built-in functions, which the typed tree holds as nodes of their own.

use rucc_ast::BinaryOp as Operator;
use rucc_sema::{AtomicOp, BitCount, ExprId, ExprKind, OverflowOp, Rmw};
use rucc_types::TypeId;
use shapecheck_ir::{
    Address, Allocator, BinaryOp, BlockId, ChoiceKind, Code, Comparison, Op, Operand, Terminator,
    UnaryOp,
};

use super::arithmetic::truncate;
use super::{Lowerer, Value};
use crate::folded::Folded;

impl Lowerer<'_, '_> {
    pub fn builtin(&mut self, kind: ExprKind, ty: TypeId) -> Value {
        match kind {
            ExprKind::VaStart { list } => self.va_start(list),
            ExprKind::VaCopy { dst, src } => self.va_copy(dst, src),
            ExprKind::VaEnd { list: operand } | ExprKind::Prefetch { address: operand, .. } => {
                self.discard(operand);
            }
            ExprKind::VaArg { list } => return self.va_arg(list, ty),
            ExprKind::Trap => self.builder.terminate(Terminator::Halt),
            ExprKind::Unreachable => {
                self.fail(Code::InvalidValue, "`__builtin_unreachable` is reached".into());
            }
            _ => return Value::Scalar(self.scalar_builtin(kind, ty)),
        }
        Value::Void
    }

    pub fn fail(&mut self, code: Code, message: String) {
        self.builder.emit(Op::Assert {
            condition: Operand::Const(0),
            code,
            message: message.into(),
        });
        self.builder.terminate(Terminator::Halt);
    }

    fn scalar_builtin(&mut self, kind: ExprKind, ty: TypeId) -> Operand {
        let Some((_, size)) = self.unit.number(ty) else {
            return self.unsupported("this built-in function");
        };
        match kind {
            ExprKind::Expect { value, hint, .. } => {
                let value = self.scalar_as(value, ty);
                self.discard(hint);
                value
            }
            ExprKind::Alloca { size } => {
                let size = self.word_sized(size);
                self.allocate_block(Allocator::Stack, size, Operand::Const(16), false)
            }
            ExprKind::ConstantP { .. } => self.optimisers_answer(Folded::ConstantP, size, 0),
            ExprKind::ObjectSize { kind, .. } => {
                let unseen = if kind & 2 == 0 { truncate(u128::MAX, size) } else { 0 };
                self.optimisers_answer(Folded::ObjectSize, size, unseen)
            }
            ExprKind::ByteSwap { operand } => {
                let value = self.scalar_as(operand, ty);
                self.builder.unary(UnaryOp::SwapBytes, value, size, size)
            }
            ExprKind::Abs { operand } => {
                let value = self.scalar_as(operand, ty);
                let sign = self.sign_mask(value, size);
                let flipped = self.binary(BinaryOp::Xor, size, value, sign);
                self.operate(Operator::Sub, (flipped, ty), (sign, ty), ty)
            }
            ExprKind::BitCount { operand, count } => self.bit_count(count, operand, size),
            ExprKind::Overflow { op, at, args, stores } => {
                let overflows = self.overflow(op, at, &self.tast[args], stores);
                self.resize(overflows, 1, size, false)
            }
            ExprKind::Classify { lhs, rhs, .. } | ExprKind::Sign { lhs, rhs, .. } => {
                let operands: Vec<_> =
                    [lhs].into_iter().chain(rhs).map(|e| self.typed(e)).collect();
                self.unknown(size, &operands)
            }
            ExprKind::FpClassify { value, .. } => {
                let value = self.typed(value);
                self.unknown(size, &[value])
            }
            ExprKind::CpuModel { .. } | ExprKind::TimeStamp { aux: None } => {
                self.unknown(size, &[])
            }
            ExprKind::Jump { .. } => self.unsupported("`__builtin_setjmp`"),
            _ => self.unsupported("this built-in function"),
        }
    }

    /// A constant, unless it is what the tree has for a question that only the optimiser can answer.
    pub fn unfolded(&mut self, expr: ExprId, constant: Operand) -> Operand {
        match (self.unit.folded_call(expr), constant) {
            (Some(call @ Folded::ConstantP), Operand::Const(plain @ 0))
            | (Some(call @ Folded::ObjectSize), Operand::Const(plain)) => {
                let size = self.scalar_size(self.ty(expr));
                self.optimisers_answer(call, size, plain)
            }
            _ => constant,
        }
    }

    /// Runs get the answer of a compiler that does not optimise, and proofs cover any.
    fn optimisers_answer(&mut self, call: Folded, size: u8, plain: u128) -> Operand {
        let dest = self.builder.register(size);
        self.builder.emit(Op::Assign { dest, value: Operand::Const(plain) });
        self.in_proofs(|this| {
            let value = match call {
                Folded::ConstantP => this.unknown_truth(size, &[]),
                _ => this.unknown(size, &[]),
            };
            this.builder.emit(Op::Assign { dest, value });
        });
        dest.into()
    }

    /// All ones for a negative value, else zero.
    fn sign_mask(&mut self, value: Operand, size: u8) -> Operand {
        let top = Operand::Const(8 * u128::from(size) - 1);
        self.binary(BinaryOp::Shr { signed: true }, size, value, top)
    }

    fn bit_count(&mut self, count: BitCount, operand: ExprId, result_size: u8) -> Operand {
        let (mut value, size) = (self.scalar(operand), self.scalar_size(self.ty(operand)));
        let op = match count {
            BitCount::Leading | BitCount::RedundantSign => UnaryOp::LeadingZeros,
            BitCount::Trailing | BitCount::FirstSet => UnaryOp::TrailingZeros,
            BitCount::Ones | BitCount::Parity => UnaryOp::CountOnes,
        };
        if count == BitCount::RedundantSign {
            let sign = self.sign_mask(value, size);
            value = self.binary(BinaryOp::Xor, size, value, sign);
        }
        let (counted, one) = (self.builder.unary(op, value, size, size), Operand::Const(1));
        let result = match count {
            BitCount::Leading | BitCount::Trailing | BitCount::Ones => counted,
            BitCount::Parity => self.binary(BinaryOp::And, size, counted, one),
            BitCount::RedundantSign => self.binary(BinaryOp::Sub, size, counted, one),
            BitCount::FirstSet => {
                let position = self.binary(BinaryOp::Add, size, counted, one);
                let any = self.is_nonzero(value, size);
                let any = self.resize(any, 1, size, false);
                self.binary(BinaryOp::Mul, size, position, any)
            }
        };
        self.resize(result, size, result_size, false)
    }

    /// Computes in `wide`, which holds every value of the three types, then narrows.
    fn overflow(&mut self, op: OverflowOp, wide: TypeId, args: &[ExprId], stores: bool) -> Operand {
        let &[left, right, result] = args else { return self.unsupported("this overflow check") };
        let narrow = self.unit.pointee(self.ty(result)).unwrap_or(self.ty(result));
        let (size, signed) = (self.scalar_size(wide), self.unit.is_signed(wide));
        let (left, right) = (self.scalar_as(left, wide), self.scalar_as(right, wide));
        let (operation, test) = match op {
            OverflowOp::Add => (BinaryOp::Add, Comparison::AddOverflows { signed }),
            OverflowOp::Sub => (BinaryOp::Sub, Comparison::SubOverflows { signed }),
            OverflowOp::Mul => (BinaryOp::Mul, Comparison::MulOverflows { signed }),
        };
        let mut overflows = self.builder.compare(test, size, left, right);
        let exact = self.binary(operation, size, left, right);
        let narrowed = self.convert(exact, wide, narrow);
        if self.unit.number(narrow) != self.unit.number(wide) {
            let widened = self.convert(narrowed, narrow, wide);
            let is_changed = self.builder.compare(Comparison::Ne, size, widened, exact);
            overflows = self.binary(BinaryOp::Or, 1, overflows, is_changed);
        }
        if stores {
            let place = self.dereference(result, narrow);
            self.write(&place, Value::Scalar(narrowed));
        }
        overflows
    }

    /// With one thread, an atomic access is a plain one.
    pub fn atomic(&mut self, call: ExprId, op: AtomicOp, args: &[ExprId]) -> Value {
        let Some((&pointer, rest)) = args.split_first() else { return Value::Void };
        let Some(pointee) = self.unit.pointee(self.ty(pointer)) else {
            return Value::Scalar(self.unsupported("this atomic operation"));
        };
        let place = self.dereference(pointer, pointee);
        let value = self.atomic_access(call, op, (place.address.clone(), pointee), rest);
        self.check_alignment(&place);
        value
    }

    fn atomic_access(
        &mut self,
        call: ExprId,
        op: AtomicOp,
        (object, object_type): (Address, TypeId),
        rest: &[ExprId],
    ) -> Value {
        let size = match self.unit.size(object_type) {
            _ if op == AtomicOp::TestAndSet => 1,
            Some(size @ (1 | 2 | 4 | 8 | 16)) => size as u8,
            _ => return Value::Scalar(self.unsupported("this atomic operation")),
        };
        let (result, result_size) = match (op, rest) {
            (AtomicOp::Load, []) => (self.builder.load(object, size), size),
            (AtomicOp::Store, &[value]) => {
                let value = self.sized(value, size);
                self.builder.store(object, size, value);
                return Value::Void;
            }
            (AtomicOp::LoadInto, &[to]) => {
                let (to, value) = (self.target_of(to), self.builder.load(object, size));
                self.builder.store(to, size, value);
                return Value::Void;
            }
            (AtomicOp::Exchange | AtomicOp::ExchangeInto | AtomicOp::TestAndSet, _) => {
                let new = rest.first().map_or(Operand::Const(1), |&new| self.sized(new, size));
                let to = rest.get(1).map(|&to| self.target_of(to));
                let old = self.builder.load(object.clone(), size);
                self.builder.store(object, size, new);
                to.into_iter().for_each(|to| self.builder.store(to, size, old));
                (if op == AtomicOp::TestAndSet { self.is_nonzero(old, size) } else { old }, size)
            }
            (AtomicOp::Fetch(change) | AtomicOp::Update(change), &[operand]) => {
                let operand = self.sized(operand, size);
                let old = self.builder.load(object.clone(), size);
                let new = self.modified(change, size, old, operand);
                self.builder.store(object, size, new);
                (if matches!(op, AtomicOp::Fetch(_)) { old } else { new }, size)
            }
            (
                AtomicOp::CompareExchange | AtomicOp::SwapBool | AtomicOp::SwapValue,
                &[expected, new],
            ) => {
                let report = (op == AtomicOp::CompareExchange).then(|| self.target_of(expected));
                let expected = match report.clone() {
                    Some(from) => self.builder.load(from, size),
                    None => self.sized(expected, size),
                };
                let (new, old) = (self.sized(new, size), self.builder.load(object.clone(), size));
                let [same, different, end] = [(); 3].map(|()| self.builder.block());
                if op == AtomicOp::CompareExchange
                    && self.unit.folded_call(call) != Some(Folded::StrongExchange)
                {
                    self.fail_spuriously(different);
                }
                let is_same = self.builder.compare(Comparison::Eq, size, old, expected);
                self.builder.branch(is_same, 1, same, different);
                let dest = self.builder.register(1);
                for (block, to, value) in [(same, Some(object), new), (different, report, old)] {
                    self.builder.switch_to(block);
                    to.into_iter().for_each(|to| self.builder.store(to, size, value));
                    let value = Operand::Const((block == same).into());
                    self.builder.emit(Op::Assign { dest, value });
                    self.builder.jump(end);
                }
                self.builder.switch_to(end);
                if op == AtomicOp::SwapValue { (old, size) } else { (dest.into(), 1) }
            }
            _ => (self.unsupported("this atomic operation"), size),
        };
        match self.unit.number(self.ty(call)) {
            Some((_, size)) => Value::Scalar(self.resize(result, result_size, size, false)),
            None => Value::Void,
        }
    }

    /// A proof may always go to `failed`, and a run only on a processor that really does.
    fn fail_spuriously(&mut self, failed: BlockId) {
        let fail = |this: &mut Self| {
            let next = this.builder.block();
            let targets = vec![next, failed];
            this.builder.terminate(Terminator::Choice { kind: ChoiceKind::Failure, targets });
            this.builder.switch_to(next);
        };
        if self.unit.dialect.exchange_may_fail { fail(self) } else { self.in_proofs(fail) }
    }

    fn modified(&mut self, change: Rmw, size: u8, old: Operand, operand: Operand) -> Operand {
        let op = match change {
            Rmw::Add => BinaryOp::Add,
            Rmw::Sub => BinaryOp::Sub,
            Rmw::And | Rmw::Nand => BinaryOp::And,
            Rmw::Or => BinaryOp::Or,
            Rmw::Xor => BinaryOp::Xor,
        };
        let new = self.binary(op, size, old, operand);
        match change {
            Rmw::Nand => {
                self.binary(BinaryOp::Xor, size, new, Operand::Const(truncate(u128::MAX, size)))
            }
            _ => new,
        }
    }
}
