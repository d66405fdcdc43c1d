//! Operators and numeric casts. The results of floating-point ones are not modelled.

use shapecheck_ir::{BinaryOp, Comparison, Operand};

use super::place::constant;
use super::types::pointee;
use super::{Emitter, Lowered, Place};
use crate::model::{BinOp, Ty, TyKind, UnOp};

pub(super) fn is_signed(ty: &Ty) -> bool {
    matches!(ty.kind(), TyKind::Int(int) if int.signed)
}

pub(super) fn is_float(ty: &Ty) -> bool {
    matches!(ty.kind(), TyKind::Float(_))
}

impl Emitter<'_, '_> {
    pub(super) fn binary(
        &mut self,
        dest: &Place,
        op: BinOp,
        left: &Place,
        right: &Place,
    ) -> Lowered<()> {
        use BinOp::*;
        if is_float(&left.ty) {
            return self.make_unknown(dest);
        }
        if pointee(&left.ty).is_some_and(|target| self.cx.is_unsized(target)) {
            return self.compare_wide(dest, op, left, right);
        }
        let (size, signed) = (self.scalar_size(&left.ty)?, is_signed(&left.ty));
        let (a, mut b) = (self.scalar(left)?, self.scalar(right)?);
        if matches!(op, Shl | Shr | ShlUnchecked | ShrUnchecked) {
            let count_size = self.scalar_size(&right.ty)?;
            if matches!(op, ShlUnchecked | ShrUnchecked) {
                let fits = self.out.compare(
                    Comparison::Lt { signed: false },
                    count_size,
                    b,
                    constant(8 * u64::from(size)),
                );
                self.require(fits, "an unchecked shift overflows");
            }
            b = self.resize(b, count_size, false, size);
        }
        let (less, at_most) = (Comparison::Lt { signed }, Comparison::Le { signed });
        let value = match op {
            Add | AddUnchecked | AddWithOverflow => self.out.binary(BinaryOp::Add, size, a, b),
            Sub | SubUnchecked | SubWithOverflow => self.out.binary(BinaryOp::Sub, size, a, b),
            Mul | MulUnchecked | MulWithOverflow => self.out.binary(BinaryOp::Mul, size, a, b),
            Div => self.out.binary(BinaryOp::Div { signed }, size, a, b),
            Rem => self.out.binary(BinaryOp::Rem { signed }, size, a, b),
            BitAnd => self.out.binary(BinaryOp::And, size, a, b),
            BitOr => self.out.binary(BinaryOp::Or, size, a, b),
            BitXor => self.out.binary(BinaryOp::Xor, size, a, b),
            Shl | ShlUnchecked => self.out.binary(BinaryOp::Shl, size, a, b),
            Shr | ShrUnchecked => self.out.binary(BinaryOp::Shr { signed }, size, a, b),
            Eq => self.out.compare(Comparison::Eq, size, a, b),
            Ne => self.out.compare(Comparison::Ne, size, a, b),
            Lt => self.out.compare(less, size, a, b),
            Le => self.out.compare(at_most, size, a, b),
            Gt => self.out.compare(less, size, b, a),
            Ge => self.out.compare(at_most, size, b, a),
            Cmp => {
                let (above, below) =
                    (self.out.compare(less, size, b, a), self.out.compare(less, size, a, b));
                self.out.binary(BinaryOp::Sub, 1, above, below)
            }
            Offset => {
                let target = pointee(&left.ty).ok_or_else(|| self.cx.no_model(&left.ty))?;
                let stride = self.sized_layout(target)?.size;
                let bytes = self.word_op(BinaryOp::Mul, b, constant(stride));
                self.word_op(BinaryOp::Add, a, bytes)
            }
        };
        match op {
            AddWithOverflow | SubWithOverflow | MulWithOverflow => {
                let overflows =
                    Place::value(Ty::new(TyKind::Bool), self.overflows(op, left, right)?);
                self.build(dest, 0, &[Place::value(left.ty.clone(), value), overflows])
            }
            AddUnchecked | SubUnchecked | MulUnchecked => {
                let overflows = self.overflows(op, left, right)?;
                let fits = self.negate(overflows);
                self.require(fits, "unchecked arithmetic overflows");
                self.set(dest, value)
            }
            _ => self.set(dest, value),
        }
    }

    /// `op` is some kind of addition, subtraction or multiplication.
    pub(super) fn overflows(&mut self, op: BinOp, left: &Place, right: &Place) -> Lowered<Operand> {
        let signed = is_signed(&left.ty);
        let test = match op {
            _ if is_float(&left.ty) => return Ok(constant(0)),
            BinOp::Add | BinOp::AddUnchecked | BinOp::AddWithOverflow => {
                Comparison::AddOverflows { signed }
            }
            BinOp::Sub | BinOp::SubUnchecked | BinOp::SubWithOverflow => {
                Comparison::SubOverflows { signed }
            }
            _ => Comparison::MulOverflows { signed },
        };
        let (size, a, b) = (self.scalar_size(&left.ty)?, self.scalar(left)?, self.scalar(right)?);
        Ok(self.out.compare(test, size, a, b))
    }

    fn compare_wide(
        &mut self,
        dest: &Place,
        op: BinOp,
        left: &Place,
        right: &Place,
    ) -> Lowered<()> {
        let ((a, Some(a_metadata)), (b, Some(b_metadata)), BinOp::Eq | BinOp::Ne) =
            (self.pointer_parts(left)?, self.pointer_parts(right)?, op)
        else {
            return Err("the ordering of wide pointers".into());
        };
        let word = self.cx.word;
        let same_address = self.out.compare(Comparison::Eq, word, a, b);
        let same_metadata = self.out.compare(Comparison::Eq, word, a_metadata, b_metadata);
        let same = self.out.binary(BinaryOp::And, 1, same_address, same_metadata);
        let value = if op == BinOp::Eq { same } else { self.negate(same) };
        self.set(dest, value)
    }

    fn negate(&mut self, condition: Operand) -> Operand {
        self.out.compare(Comparison::Eq, 1, condition, constant(0))
    }

    pub(super) fn unary(&mut self, dest: &Place, op: UnOp, operand: &Place) -> Lowered<()> {
        let question = match op {
            UnOp::SizeOf => Some(("size_of", Vec::new())),
            UnOp::AlignOf => Some(("align_of", Vec::new())),
            UnOp::OffsetOf { variant, field } => Some(("offset_of", vec![variant, field])),
            UnOp::Not | UnOp::Neg | UnOp::PtrMetadata => None,
        };
        if let (Some((name, numbers)), TyKind::Ptr { pointee, .. }) = (question, operand.ty.kind())
        {
            let number = |it: u32| Place::value(Ty::usize(), constant(it.into()));
            let args: Vec<_> = numbers.into_iter().map(number).collect();
            return self.builtin(name, std::slice::from_ref(pointee), &args, None, dest, None);
        }
        if op == UnOp::PtrMetadata {
            return self
                .pointer_parts(operand)?
                .1
                .map_or(Ok(()), |metadata| self.set(dest, metadata));
        }
        let (size, value) = (self.scalar_size(&operand.ty)?, self.scalar(operand)?);
        let result = match (op, operand.ty.kind()) {
            (_, TyKind::Float(_)) => {
                self.out.binary(BinaryOp::Xor, size, value, Operand::Const(1 << (8 * size - 1)))
            }
            (UnOp::Not, TyKind::Bool) => self.negate(value),
            (UnOp::Not, _) => {
                self.out.binary(BinaryOp::Xor, size, value, Operand::Const(u128::MAX))
            }
            _ => self.out.binary(BinaryOp::Sub, size, constant(0), value),
        };
        self.set(dest, result)
    }

    /// `as`, between numbers and thin pointers.
    pub(super) fn convert(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        if dest.ty != from.ty && (is_float(&dest.ty) || is_float(&from.ty)) {
            return self.make_unknown(dest);
        }
        let (size, new_size) = (self.scalar_size(&from.ty)?, self.scalar_size(&dest.ty)?);
        let value = self.scalar(from)?;
        let value = self.resize(value, size, is_signed(&from.ty), new_size);
        self.set(dest, value)
    }
}
