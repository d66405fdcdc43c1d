//! Evaluates the constants that types depend on: array lengths, const arguments, discriminants.

use super::Store;
use crate::model::{
    BinOp, Body, CastKind, ConstValue, IntTy, Operand, Projection, Rvalue, StatementKind,
    TerminatorKind, Ty, TyKind, UnOp, ValuePath,
};

impl Store {
    /// The constant's value if integer arithmetic gives it, or else the constant unevaluated.
    pub(super) fn constant_in_type(&self, path: ValuePath) -> Ty {
        Ty::new(match self.evaluate(&path) {
            Some(value) => TyKind::Const(value),
            None => TyKind::Unevaluated(path),
        })
    }

    fn evaluate(&self, path: &ValuePath) -> Option<u128> {
        match path {
            ValuePath::Item { def, .. } => self.nested(|| self.run(&*self.body(*def).ok()?)),
            ValuePath::Inherent { self_ty, name, .. } => self.integer_limit(self_ty, name),
            ValuePath::Trait { .. } | ValuePath::Constructor { .. } => None,
        }
    }

    /// `MIN`, `MAX` or `BITS` of an integer type.
    pub(super) fn integer_limit(&self, ty: &Ty, name: &str) -> Option<u128> {
        let TyKind::Int(int) = ty.kind() else { return None };
        let max = u128::MAX >> (128 - self.bits(*int) + u32::from(int.signed));
        match name {
            "MAX" => Some(max),
            "MIN" => Some(if int.signed { !max } else { 0 }),
            "BITS" => Some(self.bits(*int).into()),
            _ => None,
        }
    }

    fn bits(&self, int: IntTy) -> u32 {
        8 * u32::from(int.size.unwrap_or(self.target.pointer_size))
    }

    /// Follows code without branches. The crate compiles, so no check in it fails.
    fn run(&self, body: &Body) -> Option<u128> {
        let mut locals = vec![None; body.locals.len()];
        let mut block = body.blocks.first()?;
        for _ in 0..body.blocks.len() {
            for statement in &block.statements {
                match &statement.kind {
                    StatementKind::Assign(place, value) if place.projections.is_empty() => {
                        // A borrowed local could change behind our back.
                        if matches!(value, Rvalue::Ref { .. } | Rvalue::RawPtr { .. }) {
                            return None;
                        }
                        locals[place.local] = self.rvalue(value, body, &locals);
                    }
                    StatementKind::StorageLive(_) | StatementKind::StorageDead(_) => {}
                    _ => return None,
                }
            }
            block = match block.terminator.kind {
                TerminatorKind::Goto(target) | TerminatorKind::Assert { target, .. } => {
                    &body.blocks[target]
                }
                TerminatorKind::Return => return locals[0],
                _ => return None,
            };
        }
        None
    }

    fn rvalue(&self, rvalue: &Rvalue, body: &Body, locals: &[Option<u128>]) -> Option<u128> {
        let value = |operand: &Operand| match operand {
            Operand::Copy(place) | Operand::Move(place) => match place.projections[..] {
                // Of a result and its overflow flag, the local holds the result.
                [] | [Projection::Field(0, _)] => locals[place.local],
                _ => None,
            },
            Operand::Const(constant) => match &constant.value {
                ConstValue::Scalar(value) => Some(*value),
                ConstValue::Path(path) => self.evaluate(path),
                _ => None,
            },
        };
        let (result, ty) = match rvalue {
            Rvalue::Use(operand) => return value(operand),
            Rvalue::Cast { kind: CastKind::IntToInt, operand, ty } => (value(operand)?, ty.clone()),
            Rvalue::Unary(UnOp::Neg, operand) => {
                (value(operand)?.wrapping_neg(), body.operand_ty(operand))
            }
            Rvalue::Unary(UnOp::Not, operand) => (!value(operand)?, body.operand_ty(operand)),
            Rvalue::Binary(op, left, right) => {
                (arithmetic(*op, value(left)?, value(right)?)?, body.operand_ty(left))
            }
            _ => return None,
        };
        let TyKind::Int(int) = ty.kind() else { return None };
        let unused = 128 - self.bits(*int);
        Some(if int.signed {
            ((result << unused) as i128 >> unused) as u128
        } else {
            result << unused >> unused
        })
    }
}

fn arithmetic(op: BinOp, left: u128, right: u128) -> Option<u128> {
    let non_negative = (left | right) >> 127 == 0;
    match op {
        BinOp::Add | BinOp::AddWithOverflow => Some(left.wrapping_add(right)),
        BinOp::Sub | BinOp::SubWithOverflow => Some(left.wrapping_sub(right)),
        BinOp::Mul | BinOp::MulWithOverflow => Some(left.wrapping_mul(right)),
        BinOp::BitAnd => Some(left & right),
        BinOp::BitOr => Some(left | right),
        BinOp::BitXor => Some(left ^ right),
        BinOp::Shl => left.checked_shl(right.try_into().ok()?),
        BinOp::Shr if non_negative => left.checked_shr(right.try_into().ok()?),
        BinOp::Div if non_negative => left.checked_div(right),
        BinOp::Rem if non_negative => left.checked_rem(right),
        _ => None,
    }
}
