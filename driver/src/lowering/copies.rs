//! What a copy at a type does not keep: its padding, and the provenance of its integers.

use std::ops::Range;

use shapecheck_ir::{Op, Operand};

use super::layout::Tag;
use super::place::constant;
use super::puns::Pun;
use super::validity::UNROLLED_ELEMENTS;
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{Ty, TyKind};

impl Lowerer<'_> {
    pub(super) fn copy_may_lose(&mut self, ty: &Ty) -> bool {
        let Ok(layout) = self.layout(ty) else { return false };
        match ty.kind() {
            _ if layout.size == 0 || self.representation(ty).is_some() => false,
            TyKind::Int(_) => layout.size == u64::from(self.word) && self.has_pun(Pun::Addresses),
            TyKind::Array(element, _) => self.copy_may_lose(element),
            TyKind::Adt { .. } | TyKind::Tuple(_) if layout.is_union => {
                !self.gaps(ty, 0).is_empty()
            }
            TyKind::Adt { .. } | TyKind::Tuple(_) if !self.is_inert(ty) => {
                (0..layout.fields.len()).any(|variant| !self.gaps(ty, variant).is_empty())
                    || layout.fields.iter().flatten().any(|(_, field)| self.copy_may_lose(field))
            }
            _ => false,
        }
    }

    /// The bytes that neither the tag nor a field of the variant covers.
    fn gaps(&mut self, ty: &Ty, variant: usize) -> Vec<Range<u64>> {
        let Ok(layout) = self.layout(ty) else { return Vec::new() };
        let tag = layout.tag.field().map(|it| it.offset..it.offset + u64::from(it.full_size));
        let mut used = Vec::from_iter(tag);
        for (start, field) in &layout.fields[variant] {
            let Ok(inner) = self.layout(field) else { continue };
            let mut from = *start;
            // A union keeps only the bytes that some field does. A `MaybeUninit` keeps all that it holds.
            let is_record = matches!(field.kind(), TyKind::Tuple(_) | TyKind::Adt { .. })
                && inner.fields.len() == 1
                && !inner.fields[0].is_empty();
            if layout.is_union && is_record && self.std_name(ty).is_empty() {
                for gap in self.gaps(field, 0) {
                    used.push(from..start + gap.start);
                    from = start + gap.end;
                }
            }
            used.push(from..start + inner.size);
        }
        used.sort_by_key(|range| range.start);
        let (mut gaps, mut end) = (Vec::new(), 0);
        for range in used
            .into_iter()
            .filter(|it| !it.is_empty())
            .chain(std::iter::once(layout.size..layout.size))
        {
            gaps.extend((end < range.start).then_some(end..range.start));
            end = end.max(range.end);
        }
        gaps
    }
}

impl Emitter<'_, '_> {
    /// The place holds a valid value.
    pub(super) fn drop_what_a_copy_loses(&mut self, place: &Place) -> Lowered<()> {
        if !self.cx.copy_may_lose(&place.ty) {
            return Ok(());
        }
        let layout = self.cx.layout(&place.ty)?;
        let in_element = |this: &mut Self, index| {
            let element = this.element(place, index)?;
            this.drop_what_a_copy_loses(&element)
        };
        match place.ty.kind() {
            TyKind::Int(_) => return self.strip(place, 0),
            TyKind::Array(_, length) => {
                return match self.array_length(length)? {
                    Operand::Const(count) if count <= UNROLLED_ELEMENTS.into() => {
                        (0..count).try_for_each(|index| in_element(self, Operand::Const(index)))
                    }
                    count => {
                        let index = self.counter();
                        self.count_up(index, count, in_element)
                    }
                };
            }
            _ => {}
        }
        let done = self.out.block();
        for (variant, block) in self.match_variant(place)? {
            self.out.switch_to(block);
            for gap in self.cx.gaps(&place.ty, variant).into_iter().filter(|_| !layout.is_scalar) {
                let (to, length) =
                    (self.memory(place)?.plus(gap.start), constant(gap.end - gap.start));
                self.out.emit(Op::Fill { to, byte: Operand::Uninit, length });
            }
            for index in (0..layout.fields[variant].len()).filter(|_| !layout.is_union) {
                let field = self.field(place, variant, index)?;
                self.drop_what_a_copy_loses(&field)?;
            }
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }

    /// After a transmute: an integer has no provenance, and so gives none to a pointer.
    pub(super) fn separate_integers_from_pointers(
        &mut self,
        dest: &Place,
        from: &Ty,
    ) -> Lowered<()> {
        let (old, mut new) = (self.cx.words(from), self.cx.words(&dest.ty));
        if let Tag::Direct { field, .. } = self.cx.layout(&dest.ty)?.tag {
            new.extend((field.full_size == self.cx.word).then_some((field.offset, false)));
        }
        let is_only = |words: &[(u64, bool)], (offset, kind): (u64, bool)| {
            words.contains(&(offset, kind)) && !words.contains(&(offset, !kind))
        };
        for &(offset, is_pointer) in &new {
            if is_only(&new, (offset, is_pointer)) && is_only(&old, (offset, !is_pointer)) {
                self.strip(dest, offset)?;
            }
        }
        Ok(())
    }

    fn strip(&mut self, place: &Place, offset: u64) -> Lowered<()> {
        // A register has no parts to write to.
        if self.cx.layout(&place.ty)?.size > u64::from(self.cx.word) && place.is_register() {
            return Ok(());
        }
        let word = self.bits_at(place, offset, self.cx.word)?;
        let address = self.scalar(&word)?;
        let address = self.without_provenance(address);
        self.set(&word, address)
    }
}
