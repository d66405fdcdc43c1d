//! Typed places and values, and the code that reads, writes and projects them.

use std::rc::Rc;

use shapecheck_ir::{
    Access, Address, BinaryOp, ChoiceKind, Code, Comparison, FunctionBuilder, Op, Operand, Reg,
    SlotId, Terminator, Text, UnaryOp,
};

use super::layout::Layout;
use super::types::{Metadata, pointee};
use super::{Lowered, Lowerer, reason};
use crate::model::{Ty, TyKind};

/// Writes code into one function.
pub struct Emitter<'e, 'a> {
    pub cx: &'e mut Lowerer<'a>,
    pub out: &'e mut FunctionBuilder,
    /// The slots that [`Emitter::leave_temporaries`] ends.
    temporaries: Vec<SlotId>,
}

/// Somewhere that holds a value of a type. It may be a value that can only be read.
#[derive(Clone, Debug)]
pub struct Place {
    pub ty: Ty,
    pub(super) location: Location,
    /// The length or the vtable of an unsized place.
    pub(super) metadata: Option<Operand>,
    pub(super) reached: Reached,
}

#[derive(Clone, Debug)]
pub(super) enum Location {
    /// Of a zero-sized type.
    Nowhere,
    Value(Operand),
    /// An address and its metadata.
    Wide(Operand, Operand),
    Register(Reg),
    Memory(Address),
}

/// How much the compiler vouches for a place, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reached {
    Directly,
    /// A variable whose address is taken.
    Borrowed,
    ByReference,
    ByUnion,
    ByRawPointer,
}

impl Place {
    pub(super) fn new(ty: Ty, location: Location) -> Place {
        Place { ty, location, metadata: None, reached: Reached::Directly }
    }

    pub fn value(ty: Ty, value: Operand) -> Place {
        Place::new(ty, Location::Value(value))
    }

    pub fn unit() -> Place {
        Place::new(Ty::unit(), Location::Nowhere)
    }

    pub(super) fn is_register(&self) -> bool {
        matches!(self.location, Location::Register(_))
    }

    /// The same bytes, at a type of the same size.
    pub(super) fn as_type(&self, ty: Ty) -> Place {
        Place { ty, ..self.clone() }
    }

    pub(super) fn pointer(ty: Ty, address: Operand, metadata: Option<Operand>) -> Place {
        Place::new(
            ty,
            metadata.map_or(Location::Value(address), |metadata| Location::Wide(address, metadata)),
        )
    }
}

pub(super) fn constant(value: u64) -> Operand {
    Operand::Const(value.into())
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn new(cx: &'e mut Lowerer<'a>, out: &'e mut FunctionBuilder) -> Emitter<'e, 'a> {
        Emitter { cx, out, temporaries: Vec::new() }
    }

    pub(super) fn sized_layout(&mut self, ty: &Ty) -> Lowered<Rc<Layout>> {
        match self.cx.metadata(ty)? {
            Metadata::None => self.cx.layout(ty),
            Metadata::Length | Metadata::Vtable => {
                Err(reason!("a value of the unsized type `{}`", self.cx.store.display(ty)))
            }
        }
    }

    /// A slot that has not been entered.
    pub(super) fn declare(&mut self, ty: &Ty, name: Option<Text>) -> Lowered<Place> {
        let layout = self.sized_layout(ty)?;
        if layout.size == 0 {
            return Ok(Place::new(ty.clone(), Location::Nowhere));
        }
        let slot = self.out.slot(layout.id, layout.align, name);
        Ok(Place::new(ty.clone(), Location::Memory(Address::new(Operand::Slot(slot), 0))))
    }

    /// A slot whose life starts here.
    pub fn variable(&mut self, ty: &Ty, name: Option<Text>) -> Lowered<Place> {
        let place = self.declare(ty, name)?;
        self.enter(&place);
        Ok(place)
    }

    /// Somewhere to put a value for the length of a statement.
    pub(super) fn temporary(&mut self, ty: &Ty) -> Lowered<Place> {
        let layout = self.sized_layout(ty)?;
        if layout.is_scalar {
            return Ok(Place::new(
                ty.clone(),
                Location::Register(self.out.register(layout.size as u8)),
            ));
        }
        self.temporary_slot(ty)
    }

    pub(super) fn temporary_slot(&mut self, ty: &Ty) -> Lowered<Place> {
        let place = self.variable(ty, None)?;
        self.temporaries.extend(slot_of(&place));
        Ok(place)
    }

    pub(super) fn leave_temporaries(&mut self) {
        for slot in std::mem::take(&mut self.temporaries) {
            self.out.emit(Op::Leave(slot));
        }
    }

    pub(super) fn enter(&mut self, variable: &Place) {
        if let Some(slot) = slot_of(variable) {
            self.out.emit(Op::Enter(slot));
        }
    }

    pub fn leave(&mut self, variable: &Place) {
        if let Some(slot) = slot_of(variable) {
            self.out.emit(Op::Leave(slot));
        }
    }

    /// What a thin pointer points to.
    pub fn at(&mut self, pointer: Operand, ty: &Ty) -> Place {
        let inner = self.cx.peel(ty);
        let pointee = self.sized_layout(&inner).ok().map(|layout| layout.id);
        let address =
            Address { base: pointer, offset: 0, access: Access { pointee, ..Access::default() } };
        Place { reached: Reached::ByReference, ..Place::new(ty.clone(), Location::Memory(address)) }
    }

    /// What a reference, a raw pointer or a `Box` points to.
    pub fn deref(&mut self, pointer: &Place) -> Lowered<Place> {
        let target = match pointer.ty.kind() {
            TyKind::Adt { args, .. } if &*self.cx.std_name(&pointer.ty) == "boxed::Box" => {
                args.first()
            }
            _ => pointee(&pointer.ty),
        };
        let target = target.ok_or_else(|| self.cx.no_model(&pointer.ty))?;
        let (address, metadata) = self.pointer_parts(pointer)?;
        let is_reference = matches!(pointer.ty.kind(), TyKind::Ref { .. });
        let reached = if is_reference { Reached::ByReference } else { Reached::ByRawPointer };
        // A run that only casts a pointer, as to take a tag off null, does not depend on the layout.
        if !is_reference && self.cx.is_unlaid(target) {
            self.out.emit(Op::Approximate);
        }
        Ok(Place { metadata, reached, ..self.at(address, target) })
    }

    /// The address in a pointer, or in a wrapper of one, and its metadata if it is wide.
    pub(super) fn pointer_parts(&mut self, pointer: &Place) -> Lowered<(Operand, Option<Operand>)> {
        let word = self.cx.word;
        match &pointer.location {
            Location::Wide(address, metadata) => Ok((*address, Some(*metadata))),
            Location::Memory(at) if self.cx.layout(&pointer.ty)?.size == 2 * u64::from(word) => Ok(
                (self.out.load(at.clone(), word), Some(self.out.load(at.plus(word.into()), word))),
            ),
            _ => Ok((self.scalar(pointer)?, None)),
        }
    }

    /// A reference to the place, as a value.
    pub fn borrow(&mut self, place: &Place, mutable: bool) -> Lowered<Place> {
        if place.metadata.is_none() && self.cx.is_unsized(&place.ty) {
            return Err(reason!(
                "a `{}` whose size is not known",
                self.cx.store.display(&place.ty)
            ));
        }
        Ok(Place::pointer(
            Ty::reference(mutable, place.ty.clone()),
            self.address(place)?,
            place.metadata,
        ))
    }

    pub fn address(&mut self, place: &Place) -> Lowered<Operand> {
        let Address { base, offset, .. } = self.memory(place)?;
        Ok(if offset == 0 {
            base
        } else {
            self.word_op(BinaryOp::Add, base, Operand::Const(offset as u128))
        })
    }

    /// Where the place is in memory. A value that is not there is put there.
    pub(super) fn memory(&mut self, place: &Place) -> Lowered<Address> {
        match &place.location {
            Location::Memory(address) => Ok(address.clone()),
            Location::Nowhere => Ok(Address::new(constant(self.cx.layout(&place.ty)?.align), 0)),
            Location::Value(_) | Location::Wide(..) | Location::Register(_) => {
                let spilled = self.temporary_slot(&place.ty)?;
                self.assign(&spilled, place)?;
                self.memory(&spilled)
            }
        }
    }

    /// The size of a type whose values are scalars.
    pub(super) fn scalar_size(&mut self, ty: &Ty) -> Lowered<u8> {
        let layout = self.cx.layout(ty)?;
        if layout.is_scalar {
            Ok(layout.size as u8)
        } else {
            Err(reason!("the use of a `{}` as a number", self.cx.store.display(ty)))
        }
    }

    pub fn scalar(&mut self, place: &Place) -> Lowered<Operand> {
        match place.location {
            Location::Value(value) => Ok(value),
            Location::Register(register) => Ok(register.into()),
            _ => {
                let (size, address) = (self.scalar_size(&place.ty)?, self.memory(place)?);
                Ok(self.out.load(address, size))
            }
        }
    }

    pub(super) fn set(&mut self, dest: &Place, value: Operand) -> Lowered<()> {
        self.assign(dest, &Place::value(dest.ty.clone(), value))
    }

    /// Copies the bytes of a value, which may have another type of the same size.
    pub fn assign(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        let (layout, source) = (self.sized_layout(&dest.ty)?, self.sized_layout(&from.ty)?);
        let size = layout.size;
        if size != source.size {
            let [to, from] = [dest, from].map(|place| self.cx.store.display(&place.ty));
            return Err(reason!("the use of a `{from}` as a `{to}`, whose layout is not known"));
        }
        let word = self.cx.word;
        match (&dest.location, &from.location) {
            _ if size == 0 => {}
            (Location::Register(register), Location::Memory(_) | Location::Wide(..)) => {
                let from = self.memory(from)?;
                self.out.emit(Op::Load { dest: *register, from });
            }
            (Location::Register(register), _) => {
                let value = self.scalar(from)?;
                self.out.emit(Op::Assign { dest: *register, value });
            }
            (Location::Memory(to), Location::Wide(address, metadata)) => {
                self.out.store(to.clone(), word, *address);
                self.out.store(to.plus(word.into()), word, *metadata);
            }
            (Location::Memory(to), Location::Memory(address))
                if !(layout.is_scalar && source.is_scalar) =>
            {
                self.out.emit(Op::Copy {
                    to: to.clone(),
                    from: address.clone(),
                    length: constant(size),
                });
            }
            (Location::Memory(to), _) => {
                let value = self.scalar(from)?;
                self.out.store(to.clone(), size as u8, value);
            }
            (Location::Nowhere | Location::Value(_) | Location::Wide(..), _) => {
                return Err("an assignment to a constant".into());
            }
        }
        Ok(())
    }

    /// Makes every byte of the place uninitialised.
    pub(super) fn clear(&mut self, place: &Place) -> Lowered<()> {
        let layout = self.sized_layout(&place.ty)?;
        match &place.location {
            Location::Memory(to) if !layout.is_scalar => {
                self.out.emit(Op::Fill {
                    to: to.clone(),
                    byte: Operand::Uninit,
                    length: constant(layout.size),
                });
                Ok(())
            }
            _ => self.set(place, Operand::Uninit),
        }
    }

    pub fn field(&mut self, place: &Place, variant: usize, index: usize) -> Lowered<Place> {
        let layout = self.cx.layout(&place.ty)?;
        let (offset, ty) = layout
            .fields
            .get(variant)
            .and_then(|fields| fields.get(index))
            .ok_or_else(|| self.cx.no_model(&place.ty))?;
        let mut field = match self.cx.metadata(ty)? {
            Metadata::None => self.part(place, *offset, ty)?,
            Metadata::Length => {
                Place { metadata: place.metadata, ..self.part(place, *offset, ty)? }
            }
            Metadata::Vtable => {
                let (_, align) = self.dynamic_layout(ty, place.metadata)?;
                let offset = self.round_up(constant(*offset), align);
                Place { metadata: place.metadata, ..self.shifted(place, offset, ty)? }
            }
        };
        if layout.is_union {
            field.reached = field.reached.max(Reached::ByUnion);
        }
        Ok(field)
    }

    /// The value of type `ty` that lies `offset` bytes into the place.
    pub(super) fn part(&mut self, place: &Place, offset: u64, ty: &Ty) -> Lowered<Place> {
        let location = match &place.location {
            Location::Memory(address) => Location::Memory(address.plus(offset)),
            _ if self.cx.layout(ty)?.size == 0 => Location::Nowhere,
            whole if self.cx.layout(ty)?.size == self.cx.layout(&place.ty)?.size => whole.clone(),
            _ => Location::Memory(self.memory(place)?.plus(offset)),
        };
        Ok(Place { reached: place.reached, ..Place::new(ty.clone(), location) })
    }

    /// The same, for an offset that is computed.
    pub(super) fn shifted(&mut self, place: &Place, offset: Operand, ty: &Ty) -> Lowered<Place> {
        let start = self.address(place)?;
        let address = self.word_op(BinaryOp::Add, start, offset);
        let mut part = Place { reached: place.reached, ..self.at(address, ty) };
        if let (Location::Memory(new), Location::Memory(old)) =
            (&mut part.location, &place.location)
        {
            new.access.pointer = old.access.pointer.clone();
        }
        Ok(part)
    }

    /// The element type and the length of an array or a slice.
    pub(super) fn elements(&mut self, place: &Place) -> Lowered<(Ty, Operand)> {
        match (place.ty.kind(), place.metadata) {
            (TyKind::Array(element, length), _) => {
                Ok((element.clone(), self.array_length(length)?))
            }
            (TyKind::Slice(element), Some(length)) => Ok((element.clone(), length)),
            _ => Err(self.cx.no_model(&place.ty)),
        }
    }

    pub(super) fn element(&mut self, place: &Place, index: Operand) -> Lowered<Place> {
        let (element, _) = self.elements(place)?;
        let stride = self.cx.layout(&element)?.size;
        match index {
            Operand::Const(index) if matches!(place.ty.kind(), TyKind::Array(..)) => {
                self.part(place, stride.wrapping_mul(index as u64), &element)
            }
            _ => {
                let offset = self.word_op(BinaryOp::Mul, index, constant(stride));
                self.shifted(place, offset, &element)
            }
        }
    }

    /// Writes a whole struct, tuple, closure or variant.
    pub fn build(&mut self, dest: &Place, variant: usize, fields: &[Place]) -> Lowered<()> {
        let layout = self.sized_layout(&dest.ty)?;
        if layout.fields.get(variant).is_none_or(|declared| declared.len() != fields.len()) {
            return Err(self.cx.no_model(&dest.ty));
        }
        // What another variant left behind would look like a live pointer.
        if layout.fields.len() > 1 && !layout.is_scalar {
            self.clear(dest)?;
        }
        for (index, value) in fields.iter().enumerate() {
            let field = self.field(dest, variant, index)?;
            self.assign(&field, value)?;
        }
        self.set_variant(dest, variant)?;
        if matches!(dest.reached, Reached::ByUnion | Reached::ByRawPointer | Reached::ByReference)
            && self.cx.is_punned(&dest.ty)
        {
            self.drop_what_a_copy_loses(dest)?;
        }
        Ok(())
    }

    /// The tag of an enum, or a niche, as an unsigned integer.
    pub(super) fn bits_at(&mut self, place: &Place, offset: u64, size: u8) -> Lowered<Place> {
        self.part(
            place,
            offset,
            &Ty::new(TyKind::Int(crate::model::IntTy { signed: false, size: Some(size) })),
        )
    }

    /// Ends the block with a fault, since no valid program gets here.
    pub(super) fn invalid(&mut self, message: &str) {
        self.require(constant(0), message);
        self.out.terminate(Terminator::Halt);
    }

    pub(super) fn require(&mut self, condition: Operand, message: &str) {
        self.out.emit(Op::Assert { condition, code: Code::InvalidValue, message: message.into() });
    }

    /// Either 0 or 1.
    pub(super) fn choice(&mut self, kind: ChoiceKind) -> Operand {
        let dest = self.out.register(1);
        let [no, yes, done] = [(); 3].map(|()| self.out.block());
        self.out.terminate(Terminator::Choice { kind, targets: vec![no, yes] });
        for (block, value) in [(no, 0), (yes, 1)] {
            self.out.switch_to(block);
            self.out.emit(Op::Assign { dest, value: constant(value) });
            self.out.jump(done);
        }
        self.out.switch_to(done);
        dest.into()
    }

    /// False in a run, and either answer in a proof.
    pub(super) fn guess(&mut self) -> Operand {
        let dest = self.out.register(1);
        self.out.emit(Op::Assign { dest, value: constant(0) });
        let (done, proof) = self.out.runs_and_proofs();
        self.out.switch_to(proof);
        let value = self.choice(ChoiceKind::Even);
        self.out.emit(Op::Assign { dest, value });
        self.out.jump(done);
        self.out.switch_to(done);
        dest.into()
    }

    /// Runs `step` for each index that `index` has yet to reach. The index is moved on first.
    pub(super) fn count_up(
        &mut self,
        index: Reg,
        end: Operand,
        step: impl FnOnce(&mut Self, Operand) -> Lowered<()>,
    ) -> Lowered<()> {
        let word = self.cx.word;
        let [head, body, done] = [(); 3].map(|()| self.out.block());
        self.out.jump(head);
        self.out.switch_to(head);
        let more = self.out.compare(Comparison::Lt { signed: false }, word, index.into(), end);
        self.out.branch(more, 1, body, done);
        self.out.switch_to(body);
        let current = self.out.define(word, |dest| Op::Assign { dest, value: index.into() });
        self.out.emit(Op::Binary {
            dest: index,
            op: BinaryOp::Add,
            left: current,
            right: constant(1),
        });
        step(self, current)?;
        self.out.jump(head);
        self.out.switch_to(done);
        Ok(())
    }

    pub(super) fn counter(&mut self) -> Reg {
        let dest = self.out.register(self.cx.word);
        self.out.emit(Op::Assign { dest, value: constant(0) });
        dest
    }

    pub(super) fn word_op(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.out.binary(op, self.cx.word, left, right)
    }

    pub(super) fn resize(
        &mut self,
        value: Operand,
        size: u8,
        signed: bool,
        new_size: u8,
    ) -> Operand {
        let op = if signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend };
        if size == new_size { value } else { self.out.unary(op, value, size, new_size) }
    }
}

fn slot_of(place: &Place) -> Option<SlotId> {
    match place.location {
        Location::Memory(Address { base: Operand::Slot(slot), .. }) => Some(slot),
        _ => None,
    }
}
