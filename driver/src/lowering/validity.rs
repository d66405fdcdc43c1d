//! Checks what a value's type promises, where unsafe code could have broken the promise.
//!
//! Guarantees a fault wherever a value is made that Rust's reference calls invalid: by a transmute, by a
//! read through a raw pointer or a union, or by any read of a [punned](super::puns) type.

use shapecheck_ir::{Comparison, Op, Operand, Terminator};

use super::layout::{Fidelity, Layout, Tag, largest};
use super::place::{Reached, constant};
use super::puns::Pun;
use super::types::{Metadata, pointee};
use super::{Emitter, Lowered, Place, reason};
use crate::model::{Ty, TyKind};

/// A longer array is checked by a loop.
pub(super) const UNROLLED_ELEMENTS: u64 = 16;

/// The second field of the model `stand_in::Large`.
const MARK_OFFSET: u64 = 2;
const MARK: u64 = 0x5aa5;

#[derive(Clone, Copy, PartialEq)]
enum Rigour {
    /// The parts whose types are punned must be valid.
    Punned,
    /// Beyond that, all must be initialised.
    Initialised,
    Valid,
}

impl Emitter<'_, '_> {
    /// Reads a place as MIR's `copy` and `move` do. The result may be the place itself.
    pub(super) fn read(&mut self, place: Place) -> Lowered<Place> {
        let layout = self.sized_layout(&place.ty)?;
        let reached = place.reached;
        let value = if layout.is_scalar {
            Place::value(place.ty.clone(), self.scalar(&place)?)
        } else {
            place
        };
        match reached {
            Reached::Directly => return Ok(value),
            Reached::Borrowed => self.distrust(&value)?,
            Reached::ByReference if !layout.is_scalar => self.distrust(&value)?,
            Reached::ByReference | Reached::ByUnion | Reached::ByRawPointer => {
                self.require_initialised(&value)?
            }
        }
        if !self.cx.is_punned(&value.ty) || !self.cx.copy_may_lose(&value.ty) {
            return Ok(value);
        }
        let copy = self.temporary(&value.ty)?;
        self.assign(&copy, &value)?;
        self.drop_what_a_copy_loses(&copy)?;
        Ok(copy)
    }

    /// Faults if a pun has made some part of the value invalid.
    pub(super) fn distrust(&mut self, place: &Place) -> Lowered<()> {
        self.check(place, Rigour::Punned)
    }

    /// The same for the tag of an enum, but not its fields.
    pub(super) fn distrust_tag(&mut self, place: &Place) -> Lowered<()> {
        let layout = self.cx.layout(&place.ty)?;
        if !layout.is_inhabited {
            self.require_inhabited(&place.ty);
        } else if place.reached > Reached::Directly && self.cx.is_punned(&place.ty) {
            self.check_tag(place, &layout)?;
        }
        Ok(())
    }

    /// Faults unless every byte that is not padding, and not inside a union, is initialised.
    pub(super) fn require_initialised(&mut self, place: &Place) -> Lowered<()> {
        self.check(place, Rigour::Initialised)
    }

    /// Faults unless the place holds a value of its type.
    pub(super) fn require_valid(&mut self, place: &Place) -> Lowered<()> {
        self.check(place, Rigour::Valid)
    }

    /// Checks an argument or a result, if the other side may have had another type for it.
    pub(super) fn require_passed(&mut self, place: &Place, is_foreign: bool) -> Lowered<()> {
        if is_foreign || self.cx.has_pun(Pun::Passed(place.ty.clone())) {
            // Whether a number is initialised shows where it is used.
            self.cx.add_punned(&place.ty);
            self.distrust(place)?;
        }
        Ok(())
    }

    /// Writes the bytes of `from` to a place of another type, which they must be a value of.
    pub(super) fn transmute(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        let is_alike = self.cx.element_of(&dest.ty) == self.cx.element_of(&from.ty);
        let fidelity = self.cx.layout(&dest.ty)?.fidelity.max(self.cx.layout(&from.ty)?.fidelity);
        if fidelity != Fidelity::Exact && !is_alike {
            let [to, from] = [dest, from].map(|place| self.cx.store.display(&place.ty));
            return Err(reason!(
                "a transmute from `{from}` to `{to}`, whose bytes are not modelled"
            ));
        }
        self.assign(dest, from)?;
        if !is_alike {
            self.separate_integers_from_pointers(dest, &from.ty)?;
        }
        self.check(dest, Rigour::Valid)?;
        if self.cx.is_punned(&dest.ty) { self.drop_what_a_copy_loses(dest) } else { Ok(()) }
    }

    pub(super) fn require_inhabited(&mut self, ty: &Ty) {
        let mut target = ty;
        while let TyKind::Ref { pointee, .. } = target.kind() {
            target = pointee;
        }
        if self.cx.layout(target).is_ok_and(|layout| !layout.is_inhabited) {
            let name = self.cx.store.display(target);
            self.require(constant(0), &format!("a `{name}` is made, which has no values"));
        }
    }

    /// Whether a check has anything to do. A part may be punned though the whole is not.
    fn needs_check(&mut self, ty: &Ty, rigour: Rigour) -> bool {
        let Ok(layout) = self.cx.layout(ty) else { return true };
        match ty.kind() {
            _ if !layout.is_inhabited => true,
            _ if layout.size == 0 || layout.is_union => false,
            _ if rigour != Rigour::Punned => match ty.kind() {
                TyKind::Array(element, _) => self.needs_check(element, rigour),
                _ => true,
            },
            TyKind::Array(element, _) => self.needs_check(element, rigour),
            TyKind::StandIn { .. } => self.may_be_forged(ty),
            _ if self.cx.representation(ty).is_some() => false,
            _ => {
                let has_vtable =
                    pointee(ty).is_some_and(|it| self.cx.metadata(it) == Ok(Metadata::Vtable));
                (has_vtable || layout.valid.is_some() || layout.tag.field().is_some())
                    && self.cx.is_punned(ty)
                    || layout
                        .fields
                        .iter()
                        .flatten()
                        .any(|(_, field)| self.needs_check(field, rigour))
            }
        }
    }

    fn check(&mut self, place: &Place, rigour: Rigour) -> Lowered<()> {
        let (ty, layout) = (&place.ty, self.sized_layout(&place.ty)?);
        if !self.needs_check(ty, rigour) {
            return Ok(());
        }
        if !layout.is_inhabited {
            self.require_inhabited(ty);
            return Ok(());
        }
        let word = self.cx.word;
        let is_strict = rigour == Rigour::Valid
            || self.cx.representation(ty).is_none() && self.cx.is_punned(ty);
        match ty.kind() {
            TyKind::StandIn { .. } => {
                self.check(&place.as_type(self.cx.behind(ty)), rigour)?;
                return self.require_unforged(place);
            }
            // Which bytes are a value of such a type is not known, so null may be one.
            TyKind::Adt { .. } if self.cx.representation(ty).is_some() => {
                let address = self.initialised_bits(place, 0, word)?;
                if is_strict {
                    let (next, null) = (self.out.block(), self.out.block());
                    self.out.branch(address, word, next, null);
                    self.out.switch_to(null);
                    self.out.terminate(Terminator::Unsupported(self.cx.no_model(ty)));
                    self.out.switch_to(next);
                }
                return Ok(());
            }
            TyKind::Array(_, length) if self.cx.has_witnesses(length) => {
                return self.for_witnesses(place, |this, it| this.check(it, rigour));
            }
            TyKind::Array(_, length) => {
                let count = self.array_length(length)?;
                return self.check_elements(place, count, rigour);
            }
            TyKind::Ref { .. } | TyKind::Ptr { .. } if !layout.is_scalar => {
                self.initialised_bits(place, 0, word)?;
                self.initialised_bits(place, word.into(), word)?;
            }
            TyKind::Adt { .. } | TyKind::Tuple(_) | TyKind::Closure { .. }
                if !self.cx.is_inert(ty) =>
            {
                self.check_fields(place, &layout, rigour, is_strict)?
            }
            _ => {
                let size = self.scalar_size(ty)?;
                self.initialised_bits(place, 0, size)?;
            }
        }
        if is_strict { self.check_own_rules(place, &layout) } else { Ok(()) }
    }

    /// One stand-in for each parameter whose bytes are used has bytes that are no value of it.
    fn may_be_forged(&mut self, ty: &Ty) -> bool {
        self.cx.is_marked(ty) && self.cx.is_punned(ty)
    }

    pub(super) fn require_unforged(&mut self, place: &Place) -> Lowered<()> {
        if self.may_be_forged(&place.ty) {
            let mark = self.initialised_bits(place, MARK_OFFSET, 2)?;
            let is_kept = self.out.compare(Comparison::Eq, 2, mark, constant(MARK));
            let name = self.cx.store.display(&place.ty);
            self.require(
                is_kept,
                &format!("a `{name}` is made from bytes, which it may not allow"),
            );
        }
        Ok(())
    }

    fn check_fields(
        &mut self,
        place: &Place,
        layout: &Layout,
        rigour: Rigour,
        is_strict: bool,
    ) -> Lowered<()> {
        if let Some(field) = layout.tag.field() {
            self.initialised_bits(place, field.offset, field.size)?;
            if is_strict {
                self.check_tag(place, layout)?;
            }
            // The tag is all of it.
            if layout.is_scalar && !self.needs_field_check(layout, rigour) {
                return Ok(());
            }
        }
        self.for_each_field(place, |this, field| this.check(field, rigour))
    }

    /// For an enum that is one scalar, whose tag has been checked. A pointer in it may still dangle.
    fn needs_field_check(&mut self, layout: &Layout, rigour: Rigour) -> bool {
        let rigour = if rigour == Rigour::Valid { rigour } else { Rigour::Punned };
        layout.fields.iter().flatten().any(|(_, field)| {
            let is_address = &*self.cx.std_name(field) == "ptr::NonNull"
                || matches!(field.kind(), TyKind::FnPtr(_));
            !is_address && self.needs_check(field, rigour)
        })
    }

    fn check_tag(&mut self, place: &Place, layout: &Layout) -> Lowered<()> {
        let Some(field) = layout.tag.field() else { return Ok(()) };
        let message = format!(
            "a `{}` is made that is none of its variants",
            self.cx.store.display(&place.ty)
        );
        let tag = self.initialised_bits(place, field.offset, field.size)?;
        let is_widened = self.cx.is_punned(&place.ty);
        for (offset, size) in field.rest().filter(|_| is_widened) {
            let rest = self.initialised_bits(place, offset, size)?;
            let is_zero = self.out.compare(Comparison::Eq, size, rest, constant(0));
            self.require(is_zero, &message);
        }
        let (done, other) = (self.out.block(), self.out.block());
        let cases = layout.tags.iter().flatten().map(|&value| (value, done)).collect();
        self.out.terminate(Terminator::Switch {
            value: tag,
            size: field.size,
            cases,
            default: other,
        });
        self.out.switch_to(other);
        match layout.tag {
            Tag::Niche { untagged, .. } => {
                self.check_niche(place, layout, untagged, field.offset)?;
                self.out.jump(done);
            }
            Tag::Direct { .. } | Tag::Single(_) => self.invalid(&message),
        }
        self.out.switch_to(done);
        Ok(())
    }

    /// Checks the number at `offset` by the rules of the field of `variant` that holds it.
    fn check_niche(
        &mut self,
        place: &Place,
        layout: &Layout,
        variant: usize,
        offset: u64,
    ) -> Lowered<()> {
        for (index, (start, ty)) in layout.fields[variant].iter().enumerate() {
            let inner = self.cx.layout(ty)?;
            if !(*start..start + inner.size).contains(&offset) {
                continue;
            }
            let field = self.field(place, variant, index)?;
            return match inner.tag {
                _ if inner.valid.is_some() && offset == *start => self.check_range(&field, &inner),
                Tag::Single(only) => self.check_niche(&field, &inner, only, offset - start),
                Tag::Direct { .. } | Tag::Niche { .. } => self.check_tag(&field, &inner),
            };
        }
        Ok(())
    }

    /// A run checks each element, and a proof any one.
    fn check_elements(&mut self, place: &Place, count: Operand, rigour: Rigour) -> Lowered<()> {
        let check = |this: &mut Self, index| {
            let element = this.element(place, index)?;
            this.check(&element, rigour)
        };
        if let Operand::Const(count) = count
            && count <= UNROLLED_ELEMENTS.into()
        {
            return (0..count).try_for_each(|index| check(self, Operand::Const(index)));
        }
        let ((runs, proofs), done) = (self.out.runs_and_proofs(), self.out.block());
        self.out.switch_to(runs);
        let index = self.counter();
        self.count_up(index, count, check)?;
        self.out.jump(done);
        self.out.switch_to(proofs);
        let word = self.cx.word;
        let index = self.out.define(word, |dest| Op::Unknown { dest });
        let is_inside = self.out.compare(Comparison::Lt { signed: false }, word, index, count);
        let inside = self.out.block();
        // An array whose length is a symbol may be empty.
        match count {
            Operand::Const(_) => self.out.emit(Op::Assume(is_inside)),
            _ => {
                self.out.branch(is_inside, 1, inside, done);
                self.out.switch_to(inside);
            }
        }
        check(self, index)?;
        self.out.jump(done);
        self.out.switch_to(done);
        Ok(())
    }

    /// What the type asks beyond what its fields do.
    fn check_own_rules(&mut self, place: &Place, layout: &Layout) -> Lowered<()> {
        self.check_range(place, layout)?;
        // A model may move a reference that dangles, as std's collections may when they are dropped.
        let is_pointer =
            pointee(&place.ty).is_some() || &*self.cx.std_name(&place.ty) == "boxed::Box";
        let is_thin_and_raw = matches!(place.ty.kind(), TyKind::Ptr { .. }) && layout.is_scalar;
        if !is_pointer || is_thin_and_raw || !self.cx.is_lowering_source() {
            return Ok(());
        }
        let target = Place { reached: Reached::ByRawPointer, ..self.deref(place)? };
        self.require_vtable(&target)?;
        if matches!(place.ty.kind(), TyKind::Ptr { .. }) {
            Ok(())
        } else {
            self.require_referable(&target)
        }
    }

    fn check_range(&mut self, place: &Place, layout: &Layout) -> Lowered<()> {
        let Some((size, (least, most))) = layout.valid else { return Ok(()) };
        let (name, value) =
            (self.cx.store.display(&place.ty), self.initialised_bits(place, 0, size)?);
        if least > 0 {
            let is_set = self.out.compare(Comparison::Ne, size, value, constant(0));
            self.require(is_set, &format!("a null `{name}` is made"));
        }
        if most < largest(size) {
            let fits = self.out.compare(
                Comparison::Le { signed: false },
                size,
                value,
                Operand::Const(most),
            );
            self.require(fits, &format!("a `{name}` is made from a number that is too large"));
        }
        if *place.ty.kind() == TyKind::Char {
            self.require_no_surrogate(value);
        }
        Ok(())
    }

    /// The size of a slice must not wrap, or it would look like that of a short one.
    pub(super) fn require_fitting(&mut self, place: &Place) -> Lowered<()> {
        let tail = self.cx.tail(&place.ty);
        let (TyKind::Slice(element), Some(length)) = (tail.kind(), place.metadata) else {
            return Ok(());
        };
        let (word, stride) = (self.cx.word, self.cx.layout(element)?.size);
        let start = self.cx.layout(&place.ty)?.size;
        if stride > 1 || stride == 1 && start > 0 {
            let most = Operand::Const((largest(word) - u128::from(start)) / u128::from(stride));
            let fits = self.out.compare(Comparison::Le { signed: false }, word, length, most);
            self.require(fits, "a number of elements is too large for the address space");
        }
        Ok(())
    }

    fn require_no_surrogate(&mut self, code: Operand) {
        let (high, next) = (self.out.block(), self.out.block());
        let below = Comparison::Lt { signed: false };
        let is_low = self.out.compare(below, 4, code, constant(0xd800));
        self.out.branch(is_low, 1, next, high);
        self.out.switch_to(high);
        let is_past = self.out.compare(below, 4, constant(0xdfff), code);
        self.require(is_past, "a `char` is made from a surrogate");
        self.out.jump(next);
        self.out.switch_to(next);
    }

    fn initialised_bits(&mut self, place: &Place, offset: u64, size: u8) -> Lowered<Operand> {
        let bits = self.bits_at(place, offset, size)?;
        let value = self.scalar(&bits)?;
        self.out.emit(Op::AssertInit { value, size });
        Ok(value)
    }
}
