//! Lowers expressions. Operands whose order cannot matter are evaluated from left to right, except
//! that the right side of an assignment comes before the left.

use rucc_ast::{BinaryOp as Operator, UnaryOp as Unary};
use rucc_sema::{Base, Category, Const, Conversion, ExprId, ExprKind};
use rucc_types::{IntKind, TypeId};
use shapecheck_ir::{BinaryOp, BlockId, Op, Operand};

use super::arithmetic::{Typed, truncate};
use super::place::Place;
use super::{Lowerer, Value, label_address};
use crate::types::{Class, Number};

impl Lowerer<'_, '_> {
    pub fn value(&mut self, expr: ExprId) -> Value {
        match self.evaluated.get(&expr) {
            Some(known) => known.clone(),
            None if !self.is_ordered => self.value_in_any_order(expr),
            None => {
                let outer = std::mem::take(&mut self.takes_address);
                let value = self.at(expr, |this| this.evaluate(expr));
                self.takes_address = outer;
                value
            }
        }
    }

    pub fn scalar(&mut self, expr: ExprId) -> Operand {
        let value = self.value(expr);
        self.at(expr, |this| this.expect_scalar(value, this.ty(expr)))
    }

    pub fn expect_scalar(&mut self, value: Value, ty: TypeId) -> Operand {
        match value {
            Value::Scalar(value) => value,
            Value::Void | Value::Memory(_) => self.unsupported_type(ty),
        }
    }

    pub fn typed(&mut self, expr: ExprId) -> Typed {
        (self.scalar(expr), self.ty(expr))
    }

    pub fn scalar_as(&mut self, expr: ExprId, ty: TypeId) -> Operand {
        let value = self.scalar(expr);
        self.convert(value, self.ty(expr), ty)
    }

    /// An integer or a pointer, at the given size.
    pub fn sized(&mut self, expr: ExprId, size: u8) -> Operand {
        let (value, ty) = self.typed(expr);
        let from = self.scalar_size(ty);
        self.resize(value, from, size, self.unit.is_signed(ty))
    }

    pub fn word_sized(&mut self, expr: ExprId) -> Operand {
        self.sized(expr, self.word)
    }

    /// Evaluates an expression for its effects and its faults.
    pub fn discard(&mut self, expr: ExprId) {
        match self.tast[expr].kind {
            ExprKind::Convert { kind: Conversion::Lvalue, operand }
                if matches!(self.tast[operand].kind, ExprKind::Decl(_)) => {}
            _ => _ = self.value(expr),
        }
    }

    /// The expression without the conversions around it.
    pub fn unconverted(&self, expr: ExprId) -> ExprId {
        self.conversions(expr).last().unwrap_or(expr)
    }

    pub fn conversions(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        std::iter::successors(Some(expr), |&expr| match self.tast[expr].kind {
            ExprKind::Convert { operand, .. } => Some(operand),
            _ => None,
        })
    }

    fn evaluate(&mut self, expr: ExprId) -> Value {
        let ty = self.ty(expr);
        match self.tast[expr].kind {
            ExprKind::Const(constant) => {
                let constant = self.constant(self.tast[constant], ty);
                Value::Scalar(self.unfolded(expr, constant))
            }
            ExprKind::Str(_)
            | ExprKind::Decl(_)
            | ExprKind::Member { .. }
            | ExprKind::Subscript { .. }
            | ExprKind::CompoundLiteral(_)
            | ExprKind::Unary { op: Unary::Deref, .. } => {
                let place = self.place(expr);
                match self.tast[expr].category {
                    Category::Function => Value::Void,
                    _ => self.read(&place),
                }
            }
            ExprKind::Call { callee, args } => self.call(callee, &self.tast[args], ty),
            ExprKind::Unary { op, operand } => Value::Scalar(self.unary(expr, op, operand)),
            ExprKind::Binary { op: Operator::LogAnd | Operator::LogOr, .. } => {
                Value::Scalar(self.truth(expr))
            }
            ExprKind::Binary { op, lhs, rhs } => {
                Value::Scalar(self.binary_expression(op, [lhs, rhs], ty))
            }
            ExprKind::Assign { op: None, lhs, rhs, .. } => {
                let value = match self.unit.class(ty) {
                    Class::Scalar(_) => Value::Scalar(self.scalar_as(rhs, self.ty(lhs))),
                    Class::Void | Class::Memory => self.value(rhs),
                };
                let place = self.place(lhs);
                self.write(&place, value)
            }
            ExprKind::Assign { op: Some(op), computation, lhs, rhs } => {
                let (right, place) = (self.typed(rhs), self.place(lhs));
                Value::Scalar(self.update(&place, op, right, computation).1)
            }
            ExprKind::Cond { cond, then, otherwise } => self.conditional(cond, then, otherwise, ty),
            ExprKind::Comma { lhs, rhs } => {
                self.discard(lhs);
                self.value(rhs)
            }
            ExprKind::Cast(operand) => {
                self.evaluate_lengths(ty);
                self.cast(operand, ty)
            }
            ExprKind::Convert { kind, operand } => match kind {
                Conversion::Lvalue => self.value(operand),
                Conversion::ArrayDecay | Conversion::FunctionDecay => {
                    Value::Scalar(self.address_of(operand))
                }
                Conversion::Arithmetic
                | Conversion::Pointer
                | Conversion::Bool
                | Conversion::NullPointer
                | Conversion::Void => self.cast(operand, ty),
                Conversion::Broadcast | Conversion::Hardbool => {
                    Value::Scalar(self.unsupported_type(ty))
                }
            },
            ExprKind::StmtExpr(block) => self.statement_expression(block, ty),
            ExprKind::LabelAddr(label) => Value::Scalar(Operand::Const(label_address(label))),
            ExprKind::Atomic { op, args, .. } => self.atomic(expr, op, &self.tast[args]),
            builtin => self.builtin(builtin, ty),
        }
    }

    fn constant(&mut self, constant: Const, ty: TypeId) -> Operand {
        let size = self.scalar_size(ty);
        let bits = match constant {
            Const::Int(value) => value as u128,
            Const::Float(value) => value.to_bits(),
            Const::Apart { to, from } => label_address(to).wrapping_sub(label_address(from)),
            Const::Address(address) if address.base == Base::Absolute => address.offset as u128,
            Const::Address(_) | Const::Complex { .. } | Const::ComplexInt { .. } => {
                return self.unsupported("this constant");
            }
        };
        Operand::Const(truncate(bits, size))
    }

    fn address_of(&mut self, object: ExprId) -> Operand {
        let address = self.location(object);
        self.pointer_to(&address)
    }

    fn cast(&mut self, operand: ExprId, ty: TypeId) -> Value {
        match self.unit.class(ty) {
            Class::Void => {
                self.discard(operand);
                Value::Void
            }
            Class::Scalar(_) => {
                let idiom = self.filled_allocation(operand, ty);
                let idiom = idiom.or_else(|| self.container_of(operand, ty));
                Value::Scalar(idiom.unwrap_or_else(|| self.scalar_as(operand, ty)))
            }
            Class::Memory if self.unit.kind(ty) == self.unit.kind(self.ty(operand)) => {
                self.value(operand)
            }
            Class::Memory => Value::Scalar(self.unsupported_type(ty)),
        }
    }

    fn unary(&mut self, expr: ExprId, op: Unary, operand: ExprId) -> Operand {
        let ty = self.ty(expr);
        match op {
            Unary::AddrOf => self.address_of(operand),
            Unary::Plus => self.scalar_as(operand, ty),
            Unary::Minus => {
                let value = self.scalar_as(operand, ty);
                self.operate(Operator::Sub, (Operand::Const(0), ty), (value, ty), ty)
            }
            Unary::BitNot => {
                let (value, size) = (self.scalar_as(operand, ty), self.scalar_size(ty));
                let ones = Operand::Const(truncate(u128::MAX, size));
                let flipped = self.binary(BinaryOp::Xor, size, value, ones);
                self.wrap(flipped, ty)
            }
            Unary::Not => {
                let value = self.typed(operand);
                self.operate(Operator::Eq, value, (Operand::Const(0), value.1), ty)
            }
            Unary::PreInc => self.step(operand, Operator::Add).1,
            Unary::PreDec => self.step(operand, Operator::Sub).1,
            Unary::PostInc => self.step(operand, Operator::Add).0,
            Unary::PostDec => self.step(operand, Operator::Sub).0,
            Unary::Real | Unary::Imag | Unary::Deref => self.unsupported_type(self.ty(operand)),
        }
    }

    fn step(&mut self, object: ExprId, op: Operator) -> (Operand, Operand) {
        let (place, int) = (self.place(object), self.unit.types.int(IntKind::Int));
        let computation = match self.unit.number(place.ty) {
            Some((Number::Bool, _)) => int,
            _ => place.ty,
        };
        self.update(&place, op, (Operand::Const(1), int), computation)
    }

    /// Does `place op= right`, and returns the values before and after.
    fn update(
        &mut self,
        place: &Place,
        op: Operator,
        right: Typed,
        computation: TypeId,
    ) -> (Operand, Operand) {
        let old = self.read(place);
        let old = self.expect_scalar(old, place.ty);
        let left = (self.convert(old, place.ty, computation), computation);
        let result = self.operate(op, left, right, computation);
        let result = self.convert(result, computation, place.ty);
        let new = self.write(place, Value::Scalar(result));
        (old, self.expect_scalar(new, place.ty))
    }

    fn conditional(&mut self, cond: ExprId, then: ExprId, otherwise: ExprId, ty: TypeId) -> Value {
        let shared = self.conversions(then).find(|&a| self.conversions(cond).any(|b| a == b));
        if let Some(shared) = shared {
            let value = self.scalar(shared);
            self.evaluated.insert(shared, Value::Scalar(value));
        }
        let destination = self.destination(ty);
        let [yes, no, end] = [(); 3].map(|()| self.builder.block());
        self.branch_on(cond, yes, no);
        for (block, arm) in [(yes, then), (no, otherwise)] {
            self.builder.switch_to(block);
            self.deliver(&destination, arm, ty);
            self.builder.jump(end);
        }
        self.builder.switch_to(end);
        destination
    }

    /// The value of a condition, as 1 or 0.
    fn truth(&mut self, cond: ExprId) -> Operand {
        let size = self.scalar_size(self.ty(cond));
        let [yes, no] = [(); 2].map(|()| self.builder.block());
        self.branch_on(cond, yes, no);
        let (dest, end) = (self.builder.register(size), self.builder.block());
        for (block, value) in [(yes, 1), (no, 0)] {
            self.builder.switch_to(block);
            self.builder.emit(Op::Assign { dest, value: Operand::Const(value) });
            self.builder.jump(end);
        }
        self.builder.switch_to(end);
        dest.into()
    }

    pub fn branch_on(&mut self, cond: ExprId, yes: BlockId, no: BlockId) {
        let is_evaluated = self.evaluated.contains_key(&cond);
        match self.tast[cond].kind {
            _ if is_evaluated => self.branch_on_value(cond, yes, no),
            ExprKind::Convert { kind: Conversion::Bool, operand } => {
                self.branch_on(operand, yes, no)
            }
            ExprKind::Unary { op: Unary::Not, operand } => self.branch_on(operand, no, yes),
            ExprKind::Binary { op: op @ (Operator::LogAnd | Operator::LogOr), lhs, rhs } => {
                let next = self.builder.block();
                match op {
                    Operator::LogAnd => self.branch_on(lhs, next, no),
                    _ => self.branch_on(lhs, yes, next),
                }
                self.builder.switch_to(next);
                self.branch_on(rhs, yes, no);
            }
            _ => {
                if self.branch_on_choice(cond, yes, no).is_none() {
                    self.branch_on_value(cond, yes, no);
                }
            }
        }
    }

    fn branch_on_value(&mut self, cond: ExprId, yes: BlockId, no: BlockId) {
        self.at(cond, |this| {
            let (value, ty) = this.typed(cond);
            let (value, size) = match this.unit.number(ty) {
                Some((Number::Integer { .. } | Number::Bool, size)) => (value, size),
                _ => (this.unknown_truth(1, &[(value, ty)]), 1),
            };
            match value {
                Operand::Const(0) => this.builder.jump(no),
                Operand::Const(_) => this.builder.jump(yes),
                _ => this.builder.branch(value, size, yes, no),
            }
        });
    }
}
