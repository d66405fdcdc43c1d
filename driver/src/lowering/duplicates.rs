//! Notices code that may duplicate a value of a type parameter.
//!
//! Values with no size are told apart only by their count, which no invariant of a vector of `Option`s can state.
//! But the compiler and std drop each value once. So the count matters only where other code gets round them.
//! Guarantees that a stand-in is counted if such code makes a value that holds one, or changes how many a
//! container holds. That leaves a pointer to the remains of a value, so a proof forgets those.

use shapecheck_ir::{Address, Allocator, Op, Operand};

use super::body::BodyLowering;
use super::place::constant;
use super::types::pointee;
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{self, AdtKind, CastKind, Ty, TyKind, ValuePath};

/// The unsafe functions of std that give only pointers, references, or what they were given. Through a
/// `&mut T`, safe code takes out no value without putting one in.
const CONSERVING: &[&str] = &[
    "add",
    "as_mut",
    "as_ref",
    "get_unchecked",
    "get_unchecked_mut",
    "new_unchecked",
    "offset",
    "offset_from",
    "sub",
    "unwrap_unchecked",
];

impl Lowerer<'_> {
    /// Notes that the bytes of the type cannot be trusted to say how many values it holds. Gives whether some of
    /// those may be uncounted.
    fn distrust_count(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::StandIn { .. } => {
                self.observed_mut(ty).is_duplicated = true;
                self.has_uncounted(ty)
            }
            TyKind::Dyn { .. } => self.distrust_all_counts(),
            _ if pointee(ty).is_some_and(|it| self.is_weightless(it)) => false,
            _ => {
                let mut is_uncounted = false;
                ty.for_each_child(&mut |part| is_uncounted |= self.distrust_count(part));
                is_uncounted
            }
        }
    }

    fn distrust_all_counts(&mut self) -> bool {
        self.observations.seen.duplicates_any = true;
        !self.stand_ins.uncounted.is_empty()
    }

    /// Whether it has no bytes where its stand-ins have none, so that nothing can be forged in it.
    fn is_weightless(&mut self, ty: &Ty) -> bool {
        !ty.any(&mut |it| matches!(it.kind(), TyKind::Dyn { .. })) && self.may_be_empty(ty)
    }

    fn is_conserving(&mut self, path: &ValuePath) -> bool {
        match path {
            ValuePath::Item { def, .. } if self.is_model(*def) => {
                self.std_path(*def).starts_with("slice::from_raw_parts")
            }
            // Its own body is looked at. One in C takes no parameter without a cast.
            ValuePath::Item { .. } | ValuePath::Constructor { .. } => true,
            ValuePath::Trait { trait_ref, .. } => !self.is_model(trait_ref.def),
            ValuePath::Inherent { name, .. } => CONSERVING.contains(&&**name),
        }
    }
}

impl BodyLowering<'_, '_, '_> {
    /// Notes a function that is called, or made into a pointer.
    pub fn note_duplicating_call(&mut self, written: &model::Operand) -> Lowered<()> {
        let function = self.body.operand_ty(written);
        let TyKind::FnItem(path) = function.kind() else { return Ok(()) };
        let is_cast = matches!(path, ValuePath::Inherent { name, .. } if &**name == "cast");
        let is_safe = self.body.safe_functions.contains(path) && !is_cast;
        match path {
            ValuePath::Item { def, .. }
                if self.e.cx.std_path(*def).starts_with("ptr::with_exposed_provenance") =>
            {
                self.note_duplicates(None)
            }
            _ if is_safe || self.e.cx.is_conserving(path) => Ok(()),
            ValuePath::Inherent { self_ty, .. } if let Some(target) = pointee(self_ty) => {
                let types = [self.ty(&function), self.ty(target)];
                self.note_duplicates(Some(&types))
            }
            _ => {
                let types = [self.ty(&function)];
                self.note_duplicates(Some(&types))
            }
        }
    }

    pub fn note_duplicating_cast(
        &mut self,
        kind: CastKind,
        written: &model::Operand,
        [from, to]: [&Ty; 2],
    ) -> Lowered<()> {
        match kind {
            CastKind::ReifyFnPointer => self.note_duplicating_call(written),
            CastKind::IntToPtr if written.place().is_some() => self.note_duplicates(None),
            // That is how rustc dereferences a `Box`, too.
            CastKind::PtrToPtr | CastKind::Transmute if from == to || self.is_alias(from, to) => {
                Ok(())
            }
            CastKind::PtrToPtr | CastKind::Transmute => {
                self.note_duplicates(Some(&[from.clone(), to.clone()]))
            }
            CastKind::IntToInt
            | CastKind::IntToFloat
            | CastKind::FloatToInt
            | CastKind::FloatToFloat
            | CastKind::IntToPtr
            | CastKind::PtrToInt
            | CastKind::Unsize
            | CastKind::ClosureFnPointer => Ok(()),
        }
    }

    /// Notes the unions among the types of a body.
    pub fn note_unions(&mut self, types: &[Ty]) -> Lowered<()> {
        let (cx, mut unions) = (&*self.e.cx, Vec::new());
        let mut add = |part: &Ty| {
            if let TyKind::Adt { def, .. } = part.kind()
                && !cx.is_model(*def)
                && cx.store.item(*def).as_adt().is_some_and(|it| it.kind == AdtKind::Union)
            {
                unions.push(part.clone());
            }
        };
        types.iter().for_each(|ty| ty.walk(&mut add));
        self.note_duplicates(Some(&unions))
    }

    /// The code at hand may duplicate what values of these types hold, or else any value. No case with uncounted
    /// values is made for such code. But an unsafe method is tried on the cases of its type, as they are.
    fn note_duplicates(&mut self, types: Option<&[Ty]>) -> Lowered<()> {
        let cx = &mut *self.e.cx;
        let is_uncounted = match types {
            _ if cx.is_model(self.def) => false,
            Some(types) => types.iter().filter(|ty| cx.distrust_count(ty)).count() > 0,
            None => cx.distrust_all_counts(),
        };
        if is_uncounted {
            let callee = cx.model_function("stand_in::lose_count", Vec::new())?;
            self.e.call(&callee, &[], &Place::unit(), None)?;
        }
        Ok(())
    }

    /// Whether `to` points to what `from` does, without owning it.
    fn is_alias(&mut self, from: &Ty, to: &Ty) -> bool {
        let [before, after] = [from, to].map(|ty| self.e.cx.target(ty));
        before.is_some() && before == after && !self.e.cx.needs_drop(to)
    }
}

impl Emitter<'_, '_> {
    /// Whether the bytes of such a value would still say that it holds uncounted ones, once it is dropped or moved out.
    pub(super) fn leaves_remains(&mut self, ty: &Ty) -> bool {
        self.cx.has_uncounted(ty)
            && self.cx.needs_drop(ty)
            && self.sized_layout(ty).is_ok_and(|it| it.size > 0)
    }

    pub(super) fn forget_uncounted(&mut self, place: &Place) -> Lowered<()> {
        if self.leaves_remains(&place.ty) { self.forget_remains(place) } else { Ok(()) }
    }

    /// A copy of such values, of which a proof forgets the source. The two may overlap, so it goes by a third place.
    pub(super) fn move_uncounted(
        &mut self,
        to: Address,
        from: Address,
        length: Operand,
    ) -> Lowered<()> {
        let ((runs, proofs), some, end) =
            (self.out.runs_and_proofs(), self.out.block(), self.out.block());
        self.out.switch_to(runs);
        self.out.emit(Op::Copy { to: to.clone(), from: from.clone(), length });
        self.out.jump(end);
        self.out.switch_to(proofs);
        self.out.branch(length, self.cx.word, some, end);
        self.out.switch_to(some);
        let (allocator, align) = (Allocator::RUNTIME, constant(1));
        let block = self.out.define(self.cx.word, |dest| Op::Alloc {
            dest,
            allocator,
            size: length,
            align,
            zeroed: false,
        });
        let held = Address { base: block, offset: 0, access: from.access.clone() };
        self.out.emit(Op::Copy { to: held.clone(), from: from.clone(), length });
        self.out.emit(Op::Fill { to: from, byte: Operand::Uninit, length });
        self.out.emit(Op::Copy { to, from: held, length });
        self.out.emit(Op::Free { pointer: block, allocator, layout: Some((length, align)) });
        self.out.jump(end);
        self.out.switch_to(end);
        Ok(())
    }
}
