//! Reads and writes the tags of enums.

use shapecheck_ir::{BinaryOp, BlockId, Comparison, Field, Op, Operand, Terminator, TypeKind};

use super::layout::{Tag, TagField};
use super::place::constant;
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{IntTy, Ty, TyKind};

impl Lowerer<'_> {
    /// Tells the clean-up passes that the rest of a widened tag is no padding, where it is written.
    pub(super) fn complete_tags(&mut self) {
        let layouts =
            self.layouts.iter().filter_map(|(ty, it)| Some((ty.clone(), it.clone().ok()?)));
        let mut layouts = Vec::from_iter(layouts);
        layouts.sort_by_key(|(_, layout)| layout.id);
        for (ty, layout) in layouts {
            let rest = layout.tag.field().filter(|_| self.is_known_punned(&ty));
            for (offset, size) in rest.into_iter().flat_map(TagField::rest) {
                let int = Ty::new(TyKind::Int(IntTy { signed: false, size: Some(size) }));
                if let Ok(int) = self.layout(&int)
                    && let TypeKind::Record(fields) = &mut self.program.types[layout.id].kind
                {
                    fields.push(Field {
                        name: shapecheck_ir::DISCRIMINANT.into(),
                        offset,
                        ty: int.id,
                    });
                }
            }
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn set_variant(&mut self, place: &Place, variant: usize) -> Lowered<()> {
        let layout = self.cx.layout(&place.ty)?;
        let Some((field, value)) = layout.tag.field().zip(layout.tags[variant]) else {
            return Ok(());
        };
        // A proof keeps states apart by their flags, which are bytes. Only a pun can see the rest.
        if field.size < field.full_size && self.cx.is_punned(&place.ty) {
            for (offset, size) in field.rest() {
                let rest = self.bits_at(place, offset, size)?;
                self.set(&rest, constant(0))?;
            }
        }
        let tag = self.bits_at(place, field.offset, field.size)?;
        self.set(&tag, Operand::Const(value))
    }

    fn tag(&mut self, place: &Place, field: TagField) -> Lowered<Operand> {
        let tag = self.bits_at(place, field.offset, field.size)?;
        self.scalar(&tag)
    }

    /// The discriminant of the variant that the place holds, in `size` bytes.
    pub(super) fn discriminant(&mut self, place: &Place, size: u8) -> Lowered<Operand> {
        let layout = self.cx.layout(&place.ty)?;
        if self.cx.is_open_enum(&place.ty) {
            self.require_initialised(place)?;
            return Ok(self.out.define(size, |dest| Op::Unknown { dest }));
        }
        if let TyKind::Adt { def, .. } = place.ty.kind()
            && self.cx.store.item(*def).as_adt().is_none()
        {
            return Err(self.cx.no_model(&place.ty));
        }
        self.distrust_tag(place)?;
        let discriminant = |variant: usize| layout.discriminants.get(variant).copied().unwrap_or(0);
        let tagged =
            layout.tags.iter().enumerate().filter_map(|(index, tag)| Some((index, (*tag)?)));
        match (layout.tag, &tagged.collect::<Vec<_>>()[..]) {
            (Tag::Single(only), _) => Ok(Operand::Const(discriminant(only))),
            (Tag::Direct { field, signed }, _) => {
                let tag = self.tag(place, field)?;
                Ok(self.resize(tag, field.size, signed, size))
            }
            (Tag::Niche { field, untagged }, &[(other, value)]) => {
                let (left, right) = (self.tag(place, field)?, Operand::Const(value));
                let op = if other < untagged { Comparison::Ne } else { Comparison::Eq };
                let is_high = self.out.define(size, |dest| Op::Compare {
                    dest,
                    op,
                    size: field.size,
                    left,
                    right,
                });
                let [low, high] = [other.min(untagged), other.max(untagged)].map(discriminant);
                if (low, high) == (0, 1) {
                    return Ok(is_high);
                }
                let step = Operand::Const(high.wrapping_sub(low));
                let distance = self.out.binary(BinaryOp::Mul, size, is_high, step);
                Ok(self.out.binary(BinaryOp::Add, size, distance, Operand::Const(low)))
            }
            (Tag::Niche { .. }, _) => {
                let (dest, done) = (self.out.register(size), self.out.block());
                for (variant, block) in self.match_variant(place)? {
                    self.out.switch_to(block);
                    self.out
                        .emit(Op::Assign { dest, value: Operand::Const(discriminant(variant)) });
                    self.out.jump(done);
                }
                self.out.switch_to(done);
                Ok(dest.into())
            }
        }
    }

    /// Writes what `visit` does for each field of the variant that the place holds.
    pub(super) fn for_each_field(
        &mut self,
        place: &Place,
        mut visit: impl FnMut(&mut Self, &Place) -> Lowered<()>,
    ) -> Lowered<()> {
        let (layout, done) = (self.cx.layout(&place.ty)?, self.out.block());
        for (variant, block) in self.match_variant(place)? {
            self.out.switch_to(block);
            for index in 0..layout.fields[variant].len() {
                let field = self.field(place, variant, index)?;
                visit(self, &field)?;
            }
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }

    /// Ends the block with a switch, and gives the block for each variant that can exist.
    pub fn match_variant(&mut self, place: &Place) -> Lowered<Vec<(usize, BlockId)>> {
        let layout = self.cx.layout(&place.ty)?;
        let (field, untagged) = match layout.tag {
            Tag::Single(only) => (None, Some(only)),
            Tag::Direct { field, .. } => (Some(field), None),
            Tag::Niche { field, untagged } => (Some(field), Some(untagged)),
        };
        let (value, size) = match field {
            Some(field) => (self.tag(place, field)?, field.size),
            None => (constant(0), 1),
        };
        let (mut arms, mut cases, default) = (Vec::new(), Vec::new(), self.out.block());
        for (variant, tag) in layout.tags.iter().enumerate() {
            if let Some(tag) = tag {
                let block = self.out.block();
                arms.push((variant, block));
                cases.push((*tag, block));
            } else if Some(variant) == untagged {
                arms.push((variant, default));
            }
        }
        let is_covered = arms.len() > cases.len();
        self.out.terminate(Terminator::Switch { value, size, cases, default });
        if !is_covered {
            self.out.switch_to(default);
            self.invalid("an enum holds none of its variants");
        }
        Ok(arms)
    }
}
