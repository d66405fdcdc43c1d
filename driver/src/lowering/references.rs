//! What a reference promises while it lives: memory of its own, and a referent that does not change.

use shapecheck_ir::{Code, Comparison, Op, Operand};

use super::layout::Tag;
use super::place::constant;
use super::types::{array_length, pointee};
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{Ty, TyKind};

const MOST_COMPARED_BYTES: u64 = 256;
const MOST_COMPARED_ELEMENTS: u64 = 8;
const CHANGED: &str = "what a reference refers to has changed while safe code holds it";

impl Lowerer<'_> {
    /// Whether no byte of a value lies in a cell. That is not known of a trait object, or of a type with no model.
    pub fn is_freeze(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Str | TyKind::StandIn { .. } => true,
            TyKind::Array(element, _) | TyKind::Slice(element) => self.is_freeze(element),
            TyKind::Dyn { .. } => false,
            _ if &*self.std_name(ty) == "cell::UnsafeCell" || self.is_opaque(ty) => false,
            _ => self.layout(ty).is_ok_and(|layout| {
                layout.fields.iter().flatten().all(|(_, field)| self.is_freeze(field))
            }),
        }
    }

    /// Whether [`Emitter::require_unchanged`] covers all of a value that lies outside its cells.
    pub fn is_comparable(&mut self, ty: &Ty) -> bool {
        let ty = self.behind(ty);
        let Some(layout) = self.layout(&ty).ok().filter(|_| !self.is_unsized(&ty)) else {
            return false;
        };
        match ty.kind() {
            _ if layout.size > MOST_COMPARED_BYTES => false,
            TyKind::Array(element, length) => {
                array_length(length).is_ok_and(|it| it <= MOST_COMPARED_ELEMENTS)
                    && self.is_comparable(element)
            }
            _ => layout.fields.concat().iter().all(|(_, field)| self.is_comparable(field)),
        }
    }
}

impl Emitter<'_, '_> {
    /// The address and the size of what a reference refers to, which must be live.
    pub fn extent(&mut self, reference: &Place) -> Lowered<(Operand, Operand)> {
        let referent = self.deref(reference)?;
        self.touch(&referent)?;
        let (size, _) = self.dynamic_layout(&referent.ty, referent.metadata)?;
        Ok((self.address(&referent)?, size))
    }

    /// Faults with `aliasing` unless the value is as its earlier `copy` is, but for its cells.
    pub fn require_unchanged(&mut self, value: &Place, copy: &Place) -> Lowered<()> {
        let ty = self.cx.behind(&value.ty);
        let (value, copy) = (value.as_type(ty.clone()), copy.as_type(ty.clone()));
        let layout = self.cx.layout(&ty)?;
        if layout.size == 0 || layout.is_union || &*self.cx.std_name(&ty) == "cell::UnsafeCell" {
            return Ok(());
        }
        if let TyKind::Array(_, length) = ty.kind() {
            return (0..array_length(length)?).try_for_each(|index| {
                let parts =
                    (self.element(&value, constant(index))?, self.element(&copy, constant(index))?);
                self.require_unchanged(&parts.0, &parts.1)
            });
        }
        if layout.fields.concat().is_empty() {
            let size = if pointee(&ty).is_some() { self.cx.word } else { layout.size as u8 };
            return (0..layout.size).step_by(size.into()).try_for_each(|offset| {
                let parts =
                    (self.bits_at(&value, offset, size)?, self.bits_at(&copy, offset, size)?);
                let (left, right) = (self.scalar(&parts.0)?, self.scalar(&parts.1)?);
                self.require_equal(left, right, size);
                Ok(())
            });
        }
        if !matches!(layout.tag, Tag::Single(_)) {
            let (left, right) = (self.discriminant(&value, 4)?, self.discriminant(&copy, 4)?);
            self.require_equal(left, right, 4);
        }
        let done = self.out.block();
        for (variant, block) in self.match_variant(&value)? {
            self.out.switch_to(block);
            for index in 0..layout.fields[variant].len() {
                let parts =
                    (self.field(&value, variant, index)?, self.field(&copy, variant, index)?);
                self.require_unchanged(&parts.0, &parts.1)?;
            }
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }

    fn require_equal(&mut self, left: Operand, right: Operand, size: u8) {
        let condition = self.out.compare(Comparison::Eq, size, left, right);
        self.out.emit(Op::Assert { condition, code: Code::Aliasing, message: CHANGED.into() });
    }
}
