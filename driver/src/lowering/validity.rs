//! Checks what a value's type promises, where unsafe code could have broken the promise.

use shapecheck_ir::{BinaryOp, Code, Comparison, Op, Operand, Terminator};

use super::layout::Tag;
use super::place::{Location, Reached, constant};
use super::types::array_length;
use super::{Emitter, Lowered, Place, reason};
use crate::model::{Ty, TyKind};

/// Elements past this many are checked only when they are used.
const CHECKED_ELEMENTS: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Rigour {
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
        if reached > Reached::ByReference || reached == Reached::ByReference && layout.is_scalar {
            self.require_initialised(&value)?;
        }
        Ok(value)
    }

    /// Faults unless every byte that is not padding, and not inside a union, is initialised.
    pub(super) fn require_initialised(&mut self, place: &Place) -> Lowered<()> {
        self.check(place, Rigour::Initialised)
    }

    /// Faults unless the place holds a value of its type.
    pub(super) fn require_valid(&mut self, place: &Place) -> Lowered<()> {
        self.check(place, Rigour::Valid)
    }

    /// Writes the bytes of `from` to a place of another type, which they must be a value of.
    pub(super) fn transmute(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        let is_guaranteed =
            self.cx.layout(&dest.ty)?.is_guaranteed && self.cx.layout(&from.ty)?.is_guaranteed;
        if !is_guaranteed && !self.laid_out_alike(&dest.ty, &from.ty) {
            let [to, from] = [dest, from].map(|place| self.cx.store.display(&place.ty));
            return Err(reason!(
                "a transmute from `{from}` to `{to}`, whose layouts the compiler may choose"
            ));
        }
        self.assign(dest, from)?;
        self.check(dest, Rigour::Valid)
    }

    fn laid_out_alike(&mut self, left: &Ty, right: &Ty) -> bool {
        let (left, right) = (self.cx.peel(left), self.cx.peel(right));
        match (left.kind(), right.kind()) {
            (TyKind::Array(left, _), TyKind::Array(right, _)) => self.laid_out_alike(left, right),
            _ => left == right,
        }
    }

    /// Faults as making a reference to the place would, unless the compiler vouches for it.
    pub(super) fn require_referable(&mut self, place: &Place) -> Lowered<()> {
        if place.reached == Reached::ByRawPointer {
            self.touch(place)?;
            self.require_aligned(place)?;
        }
        Ok(())
    }

    pub(super) fn require_aligned(&mut self, place: &Place) -> Lowered<()> {
        let Location::Memory(at) = &place.location else { return Ok(()) };
        match self.dynamic_layout(&place.ty, place.metadata)?.1 {
            Operand::Const(..=1) => {}
            Operand::Const(align) => {
                self.out.emit(Op::AssertAligned { at: at.clone(), align: align as u64 })
            }
            align => {
                let (address, mask) =
                    (self.address(place)?, self.word_op(BinaryOp::Sub, align, constant(1)));
                let rest = self.word_op(BinaryOp::And, address, mask);
                let condition = self.out.compare(Comparison::Eq, self.cx.word, rest, constant(0));
                let message =
                    "use of a pointer that is not aligned for the type behind its `dyn`".into();
                self.out.emit(Op::Assert { condition, code: Code::Misaligned, message });
            }
        }
        Ok(())
    }

    /// To take the address of a field or an element is pointer arithmetic.
    pub(super) fn require_part_of(&mut self, whole: &Place, part: &Place) -> Lowered<()> {
        let (from, to) = (self.memory(whole)?, self.memory(part)?);
        let count = if from.base == to.base {
            constant(to.offset.wrapping_sub(from.offset) as u64)
        } else {
            let (start, end) = (self.address(whole)?, self.address(part)?);
            self.word_op(BinaryOp::Sub, end, start)
        };
        self.out.emit(Op::AssertWithin { from, count, signed: false, stride: 1 });
        Ok(())
    }

    pub(super) fn touch(&mut self, place: &Place) -> Lowered<()> {
        let Location::Memory(at) = &place.location else { return Ok(()) };
        let (length, _) = self.dynamic_layout(&place.ty, place.metadata)?;
        self.out.emit(Op::Touch { at: at.clone(), length });
        if matches!(length, Operand::Const(1..)) {
            return Ok(());
        }
        let (word, next, null) = (self.cx.word, self.out.block(), self.out.block());
        let is_set = self.out.compare(Comparison::Ne, word, at.base, constant(0));
        self.out.branch(is_set, 1, next, null);
        // Bytes that could be touched are not at null, even where a proof cannot tell that.
        self.out.switch_to(null);
        let is_empty = self.out.compare(Comparison::Eq, word, length, constant(0));
        self.out.emit(Op::Assume(is_empty));
        self.invalid("a null pointer is made into a reference");
        self.out.switch_to(next);
        Ok(())
    }

    fn check(&mut self, place: &Place, rigour: Rigour) -> Lowered<()> {
        let layout = self.sized_layout(&place.ty)?;
        let name = |this: &Self| this.cx.store.display(&place.ty);
        if !layout.is_inhabited && rigour == Rigour::Valid {
            self.require(constant(0), &format!("a `{}` is made, which has no values", name(self)));
            return Ok(());
        }
        if layout.size == 0 || layout.is_union {
            return Ok(());
        }
        let word = self.cx.word;
        match (place.ty.kind(), layout.tag) {
            (TyKind::StandIn { .. }, _) if !layout.is_scalar => {
                return self.check(&place.as_type(self.cx.behind(&place.ty)), rigour);
            }
            // Which bytes are a value of such a type is not known, so null may be one.
            (TyKind::Adt { .. }, _) if self.cx.representation(&place.ty).is_some() => {
                let address = self.initialised_bits(place, 0, word)?;
                if rigour == Rigour::Valid {
                    let (next, null) = (self.out.block(), self.out.block());
                    self.out.branch(address, word, next, null);
                    self.out.switch_to(null);
                    self.out.terminate(Terminator::Unsupported(self.cx.no_model(&place.ty)));
                    self.out.switch_to(next);
                }
                return Ok(());
            }
            (TyKind::Array(_, length), _) => {
                for index in 0..array_length(length)?.min(CHECKED_ELEMENTS) {
                    let element = self.element(place, constant(index))?;
                    self.check(&element, rigour)?;
                }
            }
            (_, Tag::Niche { niche, .. }) => {
                self.initialised_bits(place, niche.offset, niche.size)?;
            }
            (_, Tag::Direct { size, .. }) => {
                let tag = self.initialised_bits(place, 0, size)?;
                if rigour == Rigour::Valid {
                    let mut is_known = constant(0);
                    for &value in &layout.discriminants {
                        let is_this =
                            self.out.compare(Comparison::Eq, size, tag, Operand::Const(value));
                        is_known = self.out.binary(BinaryOp::Or, 1, is_known, is_this);
                    }
                    self.require(
                        is_known,
                        &format!("a `{}` is made that is none of its variants", name(self)),
                    );
                }
            }
            (_, Tag::Single(variant)) if !layout.fields[variant].is_empty() => {
                for index in 0..layout.fields[variant].len() {
                    let field = self.field(place, variant, index)?;
                    self.check(&field, rigour)?;
                }
            }
            (TyKind::Ref { .. } | TyKind::Ptr { .. }, _) if !layout.is_scalar => {
                self.initialised_bits(place, 0, word)?;
                self.initialised_bits(place, word.into(), word)?;
            }
            (kind, _) => {
                let size = self.scalar_size(&place.ty)?;
                let value = self.initialised_bits(place, 0, size)?;
                let largest = match kind {
                    TyKind::Bool => Some(1),
                    TyKind::Char => Some(0x10ffff),
                    _ => None,
                };
                if let Some(largest) = largest.filter(|_| rigour == Rigour::Valid) {
                    let is_in_range = self.out.compare(
                        Comparison::Le { signed: false },
                        size,
                        value,
                        constant(largest),
                    );
                    self.require(
                        is_in_range,
                        &format!("a `{}` is made from a number that is too large", name(self)),
                    );
                }
                if *kind == TyKind::Char && rigour == Rigour::Valid {
                    self.require_no_surrogate(value);
                }
            }
        }
        // A niche that belongs to a field has been checked with that field.
        let owns_niche = layout.fields.concat().is_empty()
            || matches!(&*self.cx.std_name(&place.ty), "ptr::NonNull" | "num::NonZero");
        if let Some(niche) = layout.niche.filter(|_| rigour == Rigour::Valid && owns_niche) {
            let bits = self.bits_at(place, niche.offset, niche.size)?;
            let bits = self.scalar(&bits)?;
            let is_set = self.out.compare(Comparison::Ne, niche.size, bits, constant(0));
            self.require(is_set, &format!("a null `{}` is made", name(self)));
        }
        if rigour == Rigour::Valid && matches!(place.ty.kind(), TyKind::Ref { .. }) {
            let target = Place { reached: Reached::ByRawPointer, ..self.deref(place)? };
            self.require_referable(&target)?;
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
