//! Conversions and operators on scalars.

use rucc_ast::BinaryOp as Operator;
use rucc_sema::{ExprId, ExprKind};
use rucc_types::TypeId;
use shapecheck_ir::{Address, BinaryOp, Comparison, Op, Operand, UnaryOp};

use super::Lowerer;
use crate::types::{Class, Number};

/// A scalar and its type.
pub type Typed = (Operand, TypeId);

pub fn truncate(value: u128, size: u8) -> u128 {
    value & (u128::MAX >> (128 - 8 * u32::from(size)))
}

pub fn sign_extend(value: u128, size: u8) -> i128 {
    let unused = 128 - 8 * u32::from(size);
    (value << unused) as i128 >> unused
}

impl Lowerer<'_, '_> {
    fn number(&mut self, ty: TypeId) -> (Number, u8) {
        self.unit.number(ty).unwrap_or_else(|| {
            self.unsupported_type(ty);
            (Number::Float, 1)
        })
    }

    pub fn scalar_size(&mut self, ty: TypeId) -> u8 {
        self.number(ty).1
    }

    /// Folds what sizes and offsets are made of, so that they stay constants.
    pub fn binary(&mut self, op: BinaryOp, size: u8, left: Operand, right: Operand) -> Operand {
        use BinaryOp::{Add, Mul, Or, Shl, Shr, Sub};
        use Operand::Const;
        match (op.wrapping(), left, right) {
            (Add, Const(left), Const(right)) => Const(truncate(left.wrapping_add(right), size)),
            (Sub, Const(left), Const(right)) => Const(truncate(left.wrapping_sub(right), size)),
            (Mul, Const(left), Const(right)) => Const(truncate(left.wrapping_mul(right), size)),
            (Add | Sub | Or | Shl | Shr { .. }, value, Const(0))
            | (Or, Const(0), value)
            | (Mul | BinaryOp::Div { .. }, value, Const(1)) => value,
            _ => self.builder.binary(op, size, left, right),
        }
    }

    pub fn resize(&mut self, value: Operand, from: u8, to: u8, signed: bool) -> Operand {
        match value {
            _ if from == to => value,
            Operand::Const(bits) if signed => {
                Operand::Const(truncate(sign_extend(bits, from) as u128, to))
            }
            Operand::Const(bits) => Operand::Const(truncate(bits, to)),
            _ if signed && from < to => self.builder.unary(UnaryOp::SignExtend, value, from, to),
            _ => self.builder.unary(UnaryOp::ZeroExtend, value, from, to),
        }
    }

    /// Extends the low `bits` of a value over the rest.
    pub fn keep_bits(&mut self, value: Operand, size: u8, bits: u32, signed: bool) -> Operand {
        let unused = (8 * u32::from(size)).saturating_sub(bits);
        if unused == 0 {
            value
        } else if signed {
            let raised = self.binary(BinaryOp::Shl, size, value, Operand::Const(unused.into()));
            self.binary(BinaryOp::Shr { signed }, size, raised, Operand::Const(unused.into()))
        } else {
            self.binary(BinaryOp::And, size, value, Operand::Const((1 << bits) - 1))
        }
    }

    /// Brings the result of an operation into the range of its type.
    pub fn wrap(&mut self, value: Operand, ty: TypeId) -> Operand {
        match self.number(ty) {
            (Number::Integer { signed, bits }, size) => self.keep_bits(value, size, bits, signed),
            (Number::Bool | Number::Float, _) => value,
        }
    }

    pub fn is_nonzero(&mut self, value: Operand, size: u8) -> Operand {
        match value {
            Operand::Const(bits) => Operand::Const((bits != 0).into()),
            _ => self.builder.compare(Comparison::Ne, size, value, Operand::Const(0)),
        }
    }

    /// Any value of the type.
    pub fn input(&mut self, ty: TypeId) -> Operand {
        let (number, size) = self.number(ty);
        let value = self.builder.define(size, |dest| Op::Input { dest });
        if number == Number::Bool { self.is_nonzero(value, size) } else { self.wrap(value, ty) }
    }

    /// A result that is not modelled. It is uninitialised if one of `operands` is.
    pub fn unknown(&mut self, size: u8, operands: &[Typed]) -> Operand {
        let mut result = self.builder.define(size, |dest| Op::Unknown { dest });
        for &(operand, ty) in
            operands.iter().filter(|(value, _)| !matches!(value, Operand::Const(_)))
        {
            // An x87 number leaves six of its sixteen bytes unused, so only the first are looked at.
            let from = self.scalar_size(ty);
            let low = self.resize(operand, from, from.min(8), false);
            let bit = self.is_nonzero(low, from.min(8));
            let bit = self.resize(bit, 1, size, false);
            result = self.binary(BinaryOp::Add, size, result, bit);
        }
        result
    }

    /// A truth value of `size` bytes that is not modelled.
    pub fn unknown_truth(&mut self, size: u8, operands: &[Typed]) -> Operand {
        let unknown = self.unknown(1, operands);
        let truth = self.is_nonzero(unknown, 1);
        self.resize(truth, 1, size, false)
    }

    pub fn convert(&mut self, value: Operand, from: TypeId, to: TypeId) -> Operand {
        let ((source, source_size), (target, size)) = (self.number(from), self.number(to));
        match (source, target) {
            _ if (source, source_size) == (target, size) => value,
            (Number::Float, Number::Bool) => self.unknown_truth(size, &[(value, from)]),
            (Number::Float, _) | (_, Number::Float) => {
                let unknown = self.unknown(size, &[(value, from)]);
                self.wrap(unknown, to)
            }
            (_, Number::Bool) => self.is_nonzero(value, source_size),
            (_, Number::Integer { .. }) => {
                let resized = self.resize(value, source_size, size, self.unit.is_signed(from));
                self.wrap(resized, to)
            }
        }
    }

    /// Whether arithmetic in this type is undefined if it overflows.
    pub fn cannot_wrap(&self, ty: TypeId) -> bool {
        let Some((number, size @ 4..)) = self.unit.number(ty) else { return false };
        !self.unit.dialect.wraps_signed
            && number == Number::Integer { signed: true, bits: 8 * u32::from(size) }
    }

    /// Any binary operator but `&&` and `||`, with a result of type `ty`.
    pub fn operate(&mut self, op: Operator, left: Typed, right: Typed, ty: TypeId) -> Operand {
        let ((number, size), result_size) = (self.number(left.1), self.scalar_size(ty));
        let (right_size, signed) = (self.scalar_size(right.1), self.unit.is_signed(left.1));
        let operation = match op {
            Operator::Add => BinaryOp::Add,
            Operator::Sub => BinaryOp::Sub,
            Operator::Mul => BinaryOp::Mul,
            Operator::Div => BinaryOp::Div { signed },
            Operator::Rem => BinaryOp::Rem { signed },
            Operator::Shl => BinaryOp::Shl,
            Operator::Shr => BinaryOp::Shr { signed },
            Operator::BitAnd => BinaryOp::And,
            Operator::BitXor => BinaryOp::Xor,
            Operator::BitOr => BinaryOp::Or,
            Operator::Eq => return self.compare(Comparison::Eq, left, right, result_size),
            Operator::Ne => return self.compare(Comparison::Ne, left, right, result_size),
            Operator::Lt => {
                return self.compare(Comparison::Lt { signed }, left, right, result_size);
            }
            Operator::Le => {
                return self.compare(Comparison::Le { signed }, left, right, result_size);
            }
            Operator::Gt => {
                return self.compare(Comparison::Lt { signed }, right, left, result_size);
            }
            Operator::Ge => {
                return self.compare(Comparison::Le { signed }, right, left, result_size);
            }
            Operator::LogAnd | Operator::LogOr => return self.unsupported("this logical operator"),
        };
        match (self.unit.pointee(left.1), self.unit.pointee(right.1)) {
            (Some(element), Some(_)) => {
                let bytes = self.binary(operation, size, left.0, right.0);
                let element = self.size_of(element);
                let count = self.binary(BinaryOp::Div { signed: true }, size, bytes, element);
                self.resize(count, size, result_size, true)
            }
            (Some(element), None) => self.displace(operation, left.0, element, right),
            (None, Some(element)) => self.displace(operation, right.0, element, left),
            (None, None) if number == Number::Float => self.unknown(result_size, &[left, right]),
            (None, None) => {
                if matches!(operation, BinaryOp::Shl | BinaryOp::Shr { .. }) {
                    self.note_shift(right, left.1);
                }
                let right = self.resize(right.0, right_size, size, self.unit.is_signed(right.1));
                let cannot_wrap = self.cannot_wrap(left.1);
                let operation = match operation {
                    BinaryOp::Add if cannot_wrap => BinaryOp::SignedAdd,
                    BinaryOp::Sub if cannot_wrap => BinaryOp::SignedSub,
                    BinaryOp::Mul if cannot_wrap => BinaryOp::SignedMul,
                    other => other,
                };
                let result = match operation.divides() {
                    true => self.divide(operation, size, left.0, right),
                    false => self.binary(operation, size, left.0, right),
                };
                let result = self.resize(result, size, result_size, signed);
                self.wrap(result, ty)
            }
        }
    }

    fn compare(&mut self, op: Comparison, left: Typed, right: Typed, result_size: u8) -> Operand {
        let ((number, left_size), right_size) = (self.number(left.1), self.scalar_size(right.1));
        if number == Number::Float {
            return self.unknown_truth(result_size, &[left, right]);
        }
        // The sizes differ only where a pointer is compared with an integer.
        let size = left_size.max(right_size);
        let left = self.resize(left.0, left_size, size, self.unit.is_signed(left.1));
        let right = self.resize(right.0, right_size, size, self.unit.is_signed(right.1));
        self.builder.define(result_size, |dest| Op::Compare { dest, op, size, left, right })
    }

    pub fn as_word(&mut self, (value, ty): Typed) -> Operand {
        let from = self.scalar_size(ty);
        self.resize(value, from, self.word, self.unit.is_signed(ty))
    }

    /// Moves a pointer by a number of elements.
    fn displace(
        &mut self,
        op: BinaryOp,
        pointer: Operand,
        element: TypeId,
        count: Typed,
    ) -> Operand {
        let (count, size) = (self.as_word(count), self.size_of(element));
        self.check_displacement(Address::new(pointer, 0), op, count, size);
        let bytes = self.binary(BinaryOp::Mul, self.word, count, size);
        self.binary(op, self.word, pointer, bytes)
    }

    /// A proof requires that a pointer stays in its object. A run goes on, as the compiled code does.
    pub fn check_displacement(
        &mut self,
        from: Address,
        op: BinaryOp,
        count: Operand,
        size: Operand,
    ) {
        let is_exempt = self.linker.options.sv_comp
            || self.linker.is_model(self.unit_id)
            || matches!(from.base, Operand::Const(_))
            || count == Operand::Const(0);
        if is_exempt {
            return;
        }
        let (count, size) = match size {
            Operand::Const(size) => (count, size as i64),
            _ => (self.binary(BinaryOp::Mul, self.word, count, size), 1),
        };
        let stride = if op == BinaryOp::Sub { -size } else { size };
        self.in_proofs(|this| {
            this.builder.emit(Op::AssertWithin { from, count, signed: true, stride });
        });
    }

    /// Lowers `(struct T *)(bytes - offset)`, if that is what `operand` is cast by. Where the offset is a constant
    /// within `T` the result may leave the block, as when it leads from a list's head to a node that is not there.
    pub fn container_of(&mut self, mut operand: ExprId, ty: TypeId) -> Option<Operand> {
        let record = self.unit.pointee(ty)?;
        // Some macros go by way of `void *`, to quieten a warning about alignment.
        while let ExprKind::Cast(inner) = self.tast[operand].kind
            && self
                .unit
                .pointee(self.ty(operand))
                .is_some_and(|it| self.unit.class(it) == Class::Void)
            && !self.evaluated.contains_key(&operand)
        {
            operand = inner;
        }
        let ExprKind::Binary { op: Operator::Sub, lhs, rhs } = self.tast[operand].kind else {
            return None;
        };
        let element = self.unit.pointee(self.ty(operand))?;
        let is_bytes =
            self.unit.class(element) == Class::Void || self.unit.size(element) == Some(1);
        if !is_bytes || self.evaluated.contains_key(&operand) {
            return None;
        }
        let size = self.unit.size(record).filter(|_| self.unit.class(record) == Class::Memory);
        let is_within = |offset: u128| size.is_some_and(|size| offset <= size.into());
        let (member, offset) = (self.scalar(lhs), self.word_sized(rhs));
        if !matches!(offset, Operand::Const(offset) if is_within(offset)) {
            let from = Address::new(member, 0);
            self.at(operand, |this| {
                this.check_displacement(from, BinaryOp::Sub, offset, Operand::Const(1));
            });
        }
        Some(self.binary(BinaryOp::Sub, self.word, member, offset))
    }
}
