//! Arithmetic whose result C leaves undefined. None of it is a finding, and a proof that cannot rule it
//! out lists an assumption. An optimiser may answer `a + 1 < a` as if integers had no bounds, so after
//! an overflow both that answer and the wrapped one are possible.

use rucc_ast::BinaryOp as Operator;
use rucc_sema::{ExprId, ExprKind};
use rucc_types::TypeId;
use shapecheck_ir::{BinaryOp, BlockId, ChoiceKind, Comparison, Op, Operand, Terminator};

use super::Lowerer;
use super::arithmetic::{Typed, truncate};
use crate::types::Number;

/// A value, with the operation that gave it if that may overflow.
struct Term {
    value: Operand,
    operation: Option<(BinaryOp, Comparison, Box<[Term; 2]>)>,
}

impl Lowerer<'_, '_> {
    /// Any binary operator but `&&` and `||`.
    pub fn binary_expression(
        &mut self,
        op: Operator,
        [lhs, rhs]: [ExprId; 2],
        ty: TypeId,
    ) -> Operand {
        use Operator::{Eq, Ge, Gt, Le, Lt, Ne};
        let operands = self.ty(lhs);
        let size = self.unit.number(operands).map_or(0, |(_, size)| size);
        let may_differ = matches!(op, Eq | Ne | Lt | Le | Gt | Ge)
            && self.cannot_wrap(operands)
            && size <= 8
            && self.unit.number(operands) == self.unit.number(self.ty(rhs))
            && !self.has_fixed_meaning;
        if !may_differ {
            let (left, right) = (self.typed(lhs), self.typed(rhs));
            if let (Operator::Add, Some(element)) = (op, self.unit.pointee(ty)) {
                let (base, count) =
                    if self.unit.pointee(operands).is_some() { (lhs, right) } else { (rhs, left) };
                self.check_sum(base, count, element);
            }
            return self.operate(op, left, right, ty);
        }
        let (left, right) = (self.term(lhs), self.term(rhs));
        let wrapped = self.operate(op, (left.value, operands), (right.value, operands), ty);
        if left.operation.is_none() && right.operation.is_none() {
            return wrapped;
        }
        let result_size = self.scalar_size(ty);
        let dest = self.builder.register(result_size);
        self.builder.emit(Op::Assign { dest, value: wrapped });
        let [overflowed, exact, end] = [(); 3].map(|()| self.builder.block());
        self.leave_on_overflow(&left, size, overflowed);
        self.leave_on_overflow(&right, size, overflowed);
        self.builder.jump(end);
        self.builder.switch_to(overflowed);
        let targets = vec![end, exact];
        self.builder.terminate(Terminator::Choice { kind: ChoiceKind::Even, targets });
        self.builder.switch_to(exact);
        let (left, right) = (self.widened(&left, size), self.widened(&right, size));
        let (left, right) = if matches!(op, Gt | Ge) { (right, left) } else { (left, right) };
        let op = match op {
            Eq => Comparison::Eq,
            Ne => Comparison::Ne,
            Lt | Gt => Comparison::Lt { signed: true },
            _ => Comparison::Le { signed: true },
        };
        self.builder.emit(Op::Compare { dest, op, size: 2 * size, left, right });
        self.builder.jump(end);
        self.builder.switch_to(end);
        dest.into()
    }

    fn term(&mut self, expr: ExprId) -> Term {
        let (ty, signed) = (self.ty(expr), true);
        let ExprKind::Binary { op, lhs, rhs } = self.tast[expr].kind else {
            return Term { value: self.scalar(expr), operation: None };
        };
        let operation = match op {
            Operator::Add => Some((BinaryOp::Add, Comparison::AddOverflows { signed })),
            Operator::Sub => Some((BinaryOp::Sub, Comparison::SubOverflows { signed })),
            Operator::Mul => Some((BinaryOp::Mul, Comparison::MulOverflows { signed })),
            _ => None,
        };
        let is_plain = !self.evaluated.contains_key(&expr)
            && [lhs, rhs].iter().all(|&it| self.unit.number(self.ty(it)) == self.unit.number(ty));
        let Some((operation, test)) = operation.filter(|_| is_plain) else {
            return Term { value: self.scalar(expr), operation: None };
        };
        let terms = Box::new([self.term(lhs), self.term(rhs)]);
        let (left, right) = ((terms[0].value, ty), (terms[1].value, ty));
        let value = self.at(expr, |this| this.operate(op, left, right, ty));
        let is_constant = matches!(value, Operand::Const(_));
        Term { value, operation: (!is_constant).then_some((operation, test, terms)) }
    }

    fn leave_on_overflow(&mut self, term: &Term, size: u8, overflowed: BlockId) {
        let Some((_, test, terms)) = &term.operation else { return };
        terms.iter().for_each(|inner| self.leave_on_overflow(inner, size, overflowed));
        let overflows = self.builder.compare(*test, size, terms[0].value, terms[1].value);
        let next = self.builder.block();
        self.builder.branch(overflows, 1, overflowed, next);
        self.builder.switch_to(next);
    }

    /// The term, computed at twice its size.
    fn widened(&mut self, term: &Term, size: u8) -> Operand {
        let Some((op, _, terms)) = &term.operation else {
            return self.resize(term.value, size, 2 * size, true);
        };
        let (left, right) = (self.widened(&terms[0], size), self.widened(&terms[1], size));
        self.binary(*op, 2 * size, left, right)
    }

    /// Lists an assumption if a value of type `shifted` may be shifted by its width or more.
    pub fn note_shift(&mut self, (count, count_type): Typed, shifted: TypeId) {
        let Some((Number::Integer { bits, .. }, _)) = self.unit.number(shifted) else { return };
        let width = u128::from(bits);
        if self.has_fixed_meaning || matches!(count, Operand::Const(count) if count < width) {
            return;
        }
        self.in_proofs(|this| {
            let [oversized, end] = [(); 2].map(|()| this.builder.block());
            let (below, size) = (Comparison::Lt { signed: false }, this.scalar_size(count_type));
            let fits = this.builder.compare(below, size, count, Operand::Const(width));
            this.builder.branch(fits, 1, end, oversized);
            this.builder.switch_to(oversized);
            this.builder.emit(Op::Assumption("shifts in C are by less than the width".into()));
            this.builder.jump(end);
            this.builder.switch_to(end);
        });
    }

    /// A quotient or a remainder, which is undefined if the divisor is zero or the quotient overflows.
    pub fn divide(&mut self, op: BinaryOp, size: u8, left: Operand, right: Operand) -> Operand {
        let signed = matches!(op, BinaryOp::Div { signed: true } | BinaryOp::Rem { signed: true });
        let (least, minus_one) = (1 << (8 * size - 1), truncate(u128::MAX, size));
        let by_zero = (&[(right, 0)][..], "no divisor in C is zero");
        let overflows =
            (&[(right, minus_one), (left, least)][..], "signed quotients in C do not overflow");
        let may_be = |&(operand, value): &(Operand, u128)| !matches!(operand, Operand::Const(known) if known != value);
        let mut cases = Vec::from_iter([by_zero].into_iter().chain(signed.then_some(overflows)));
        cases.retain(|(equations, _)| equations.iter().all(may_be));
        if self.has_fixed_meaning || cases.is_empty() {
            return self.binary(op, size, left, right);
        }
        let (dest, end) = (self.builder.register(size), self.builder.block());
        for (equations, assumption) in cases {
            let default = self.builder.block();
            for &(value, wanted) in equations {
                let next = self.builder.block();
                let cases = vec![(wanted, next)];
                self.builder.terminate(Terminator::Switch { value, size, cases, default });
                self.builder.switch_to(next);
            }
            self.builder.emit(Op::Assumption(assumption.into()));
            if self.unit.dialect.division_traps {
                self.builder.terminate(Terminator::Halt);
            } else {
                self.builder.emit(Op::Unknown { dest });
                self.builder.jump(end);
            }
            self.builder.switch_to(default);
        }
        self.builder.emit(Op::Binary { dest, op, left, right });
        self.builder.jump(end);
        self.builder.switch_to(end);
        dest.into()
    }
}
