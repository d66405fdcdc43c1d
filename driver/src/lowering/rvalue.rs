//! Lowers MIR's assignments.

use shapecheck_ir::{BinaryOp, Op, Operand};

use super::body::{BodyLowering, Purpose};
use super::choices::give_up_proof;
use super::opaque::Opaque;
use super::place::{Location, Reached, constant};
use super::puns::Pun;
use super::types::{Metadata, pointee};
use super::{Lowered, Place, reason};
use crate::model::{self, AggregateKind, CastKind, Projection, Rvalue, Ty};

/// A longer array is filled by a loop.
const UNROLLED_ELEMENTS: u128 = 16;

impl BodyLowering<'_, '_, '_> {
    pub fn operand(&mut self, operand: &model::Operand) -> Lowered<Place> {
        match operand {
            model::Operand::Copy(place) | model::Operand::Move(place) => {
                let place = self.place(place)?;
                // Both copies would seem to own one block.
                if matches!(operand, model::Operand::Copy(_))
                    && self.e.cx.opaque(&place.ty) == Some(Opaque::Token)
                    && !self.e.cx.has_known_destructor(&place.ty)
                {
                    return Err(reason!("a copy of {}", self.e.cx.no_model(&place.ty)));
                }
                self.e.read(place)
            }
            model::Operand::Const(constant) => {
                self.e.constant(constant, self.args, self.initialising.is_some())
            }
        }
    }

    pub fn assign(&mut self, written: &model::Place, rvalue: &Rvalue) -> Lowered<()> {
        let dest = &self.place(written)?;
        match rvalue {
            Rvalue::Use(operand) => {
                let value = self.operand(operand)?;
                self.e.assign(dest, &value)?;
                self.vacate(operand, written)
            }
            Rvalue::Repeat(operand, count) => {
                let (value, count) = (self.operand(operand)?, self.ty(count));
                let count = self.e.array_length(&count)?;
                if self.e.cx.has_room(&dest.ty) {
                    self.e.clear(dest)?;
                    self.e.withhold_room(dest)?;
                }
                self.repeat(dest, &value, count)
            }
            Rvalue::Ref { place, .. } | Rvalue::RawPtr { place, .. } => {
                let is_reference = matches!(rvalue, Rvalue::Ref { .. });
                let purpose = if is_reference { Purpose::Reference } else { Purpose::Address };
                let target = self.borrowed_place(place, purpose)?;
                // The compiler has checked the references in a constant.
                if is_reference && self.initialising.is_none() {
                    self.e.require_referable(&target)?;
                    self.distrust_reborrow(place, &target)?;
                }
                let pointer = self.e.borrow(&target, false)?;
                self.e.assign(dest, &pointer)
            }
            // To a run, which has one thread, it is a static. A proof would have to cover its end.
            Rvalue::ThreadLocal(def) => {
                let global = self.e.cx.static_global(*def)?;
                self.e.cx.thread_locals.insert(global);
                give_up_proof(self.e.out, "a thread-local");
                self.e.assign(dest, &Place::value(dest.ty.clone(), Operand::Global(global)))
            }
            // A proof covers both builds. A run keeps to a release build, since no real one
            // makes some of these checks and leaves out others.
            Rvalue::DebugAssertions => {
                let is_debug = self.e.guess();
                self.e.assign(dest, &Place::value(dest.ty.clone(), is_debug))
            }
            Rvalue::Cast { kind, operand, .. } => {
                let value = self.operand(operand)?;
                self.note_duplicating_cast(*kind, operand, [&value.ty, &dest.ty])?;
                self.cast(dest, *kind, &value)
            }
            Rvalue::Binary(op, left, right) => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                self.note_address_use(&left.ty);
                self.e.binary(dest, *op, &left, &right)
            }
            Rvalue::Unary(op, operand) => {
                let value = self.operand(operand)?;
                self.e.unary(dest, *op, &value)
            }
            Rvalue::Discriminant(place) => {
                let (place, size) = (self.place(place)?, self.e.scalar_size(&dest.ty)?);
                let value = self.e.discriminant(&place, size)?;
                self.e.set(dest, value)
            }
            Rvalue::Aggregate(kind, operands) => {
                let fields = operands
                    .iter()
                    .map(|operand| self.operand(operand))
                    .collect::<Lowered<Vec<_>>>()?;
                self.aggregate(dest, kind, &fields)?;
                operands.iter().try_for_each(|operand| self.vacate(operand, written))
            }
            Rvalue::Unknown(reason) => Err(reason.clone()),
        }
    }

    /// The borrow checker does not know when a reference that came from a raw pointer dangles.
    fn distrust_reborrow(&mut self, written: &model::Place, target: &Place) -> Lowered<()> {
        let (cx, pun) = (&mut *self.e.cx, Pun::Unbounded(target.ty.clone()));
        match (target.reached, written.projections.last()) {
            _ if cx.is_model(self.def) => {}
            (Reached::ByRawPointer, _) => _ = cx.add_pun(pun),
            (Reached::ByReference, Some(Projection::Deref)) if cx.has_pun(pun) => {
                self.e.touch(target)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Forgets what a variable held once it is moved out, so that it points into no structure.
    /// Unsafe code may still read one whose address was taken.
    fn vacate(&mut self, operand: &model::Operand, dest: &model::Place) -> Lowered<()> {
        let model::Operand::Move(moved) = operand else { return Ok(()) };
        if moved.local != dest.local && self.usage[moved.local].borrowed {
            let place = self.place(moved)?;
            self.e.forget_uncounted(&place)?;
        }
        let is_variable = self.source.is_some() && self.body.locals[moved.local].name.is_some();
        if !is_variable
            || !moved.projections.is_empty()
            || self.usage[moved.local].borrowed
            || moved.local == dest.local
        {
            return Ok(());
        }
        let place = self.place(moved)?;
        if self.e.cx.needs_drop(&place.ty) { self.e.clear(&place) } else { Ok(()) }
    }

    fn borrowed_place(&mut self, written: &model::Place, purpose: Purpose) -> Lowered<Place> {
        if !self.is_global(written.local) || written.projections.contains(&Projection::Deref) {
            return self.project(self.locals[written.local].clone()?, written, purpose);
        }
        let global = self.e.cx.local_global(self.def, self.args, written.local)?;
        let ty = self.locals[written.local].clone()?.ty;
        let base = self.e.at(Operand::Global(global), &ty);
        self.project(base, written, purpose)
    }

    fn repeat(&mut self, dest: &Place, value: &Place, count: Operand) -> Lowered<()> {
        let write = |e: &mut super::Emitter, index| {
            let element = e.element(dest, index)?;
            e.assign(&element, value)
        };
        let size = self.e.cx.layout(&value.ty)?.size;
        let byte = match value.location {
            Location::Value(byte) if size == 1 || byte == constant(0) => Some(byte),
            _ => None,
        };
        match byte {
            _ if size == 0 => Ok(()),
            _ if let Operand::Const(count @ ..=UNROLLED_ELEMENTS) = count => {
                (0..count).try_for_each(|index| write(self.e, Operand::Const(index)))
            }
            Some(byte) => {
                let (to, length) =
                    (self.e.memory(dest)?, self.e.word_op(BinaryOp::Mul, count, constant(size)));
                self.e.out.emit(Op::Fill { to, byte, length });
                Ok(())
            }
            None => {
                let index = self.e.counter();
                self.e.count_up(index, count, write)
            }
        }
    }

    fn aggregate(&mut self, dest: &Place, kind: &AggregateKind, fields: &[Place]) -> Lowered<()> {
        match (kind, fields) {
            (AggregateKind::Array, _) => (0..).zip(fields).try_for_each(|(index, value)| {
                let element = self.e.element(dest, constant(index))?;
                self.e.assign(&element, value)
            }),

            (AggregateKind::Adt { .. }, _) if self.e.cx.is_opaque(&dest.ty) => {
                self.e.make_named(dest, self.initialising.is_some())
            }
            (AggregateKind::Adt { variant }, _) => self.e.build(dest, *variant, fields),
            (AggregateKind::Tuple | AggregateKind::Closure, _) => self.e.build(dest, 0, fields),
            (AggregateKind::Union { field }, [value]) => {
                self.e.clear(dest)?;
                let field = self.e.field(dest, 0, *field)?;
                self.e.assign(&field, value)
            }
            (AggregateKind::RawPtr, [address, metadata]) => {
                let address = self.e.scalar(address)?;
                let metadata =
                    if metadata.ty == Ty::unit() { None } else { Some(self.e.scalar(metadata)?) };
                self.e.assign(dest, &Place::pointer(dest.ty.clone(), address, metadata))
            }
            (AggregateKind::Union { .. } | AggregateKind::RawPtr, _) => {
                Err(self.e.cx.no_model(&dest.ty))
            }
        }
    }

    fn cast(&mut self, dest: &Place, kind: CastKind, value: &Place) -> Lowered<()> {
        match kind {
            CastKind::IntToInt
            | CastKind::IntToFloat
            | CastKind::FloatToInt
            | CastKind::FloatToFloat => self.e.convert(dest, value),
            // The models use these only for numbers, and for pointers to nothing.
            CastKind::PtrToInt | CastKind::IntToPtr if self.e.cx.is_model(self.def) => {
                self.e.convert(dest, value)
            }
            CastKind::PtrToInt => {
                self.e.cx.add_punned(&value.ty);
                self.note_address_use(&value.ty);
                let pointer = self.e.scalar(value)?;
                let address = self.e.expose(pointer);
                self.e.convert(dest, &Place::value(Ty::usize(), address))
            }
            CastKind::IntToPtr => {
                self.e.convert(dest, value)?;
                if matches!(value.location, Location::Value(Operand::Const(_))) {
                    return Ok(());
                }
                self.e.cx.add_punned(&dest.ty);
                let address = self.e.scalar(dest)?;
                if !self.e.cx.is_model(self.def) {
                    self.e.cx.add_pun(Pun::Wildcard);
                }
                let pointer = self.e.with_exposed_provenance(address);
                self.e.set(dest, pointer)
            }
            CastKind::PtrToPtr => {
                let (address, metadata) = self.e.pointer_parts(value)?;
                let is_wide = match pointee(&dest.ty) {
                    Some(target) => self.e.cx.metadata(target)? != Metadata::None,
                    None => false,
                };
                if is_wide && metadata.is_none() {
                    return Err("a cast from a thin pointer to a wide one".into());
                }
                if let (Some(from), Some(to)) = (pointee(&value.ty), pointee(&dest.ty)) {
                    self.note_cast(from, to);
                }
                self.e.assign(
                    dest,
                    &Place::pointer(dest.ty.clone(), address, metadata.filter(|_| is_wide)),
                )
            }
            CastKind::Transmute => {
                if !self.e.cx.is_model(self.def) {
                    self.note_transmute(&value.ty, &dest.ty);
                }
                self.e.transmute(dest, value)
            }
            CastKind::Unsize => self.e.unsize(dest, value),
            CastKind::ReifyFnPointer | CastKind::ClosureFnPointer => {
                let function = self.e.reify(&value.ty, &dest.ty)?;
                self.e.set(dest, function)
            }
        }
    }
}
