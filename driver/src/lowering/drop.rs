//! Drop glue. When one part of a value panics as it is dropped, the rest are still dropped.

use shapecheck_ir::{BinaryOp, BlockId, Op, Operand, Terminator};

use super::instance::Instance;
use super::opaque::Opaque;
use super::place::Location;
use super::traits::or_unknown;
use super::types::unknown_part;
use super::{Callee, Emitter, Lowered, Lowerer, Place};
use crate::model::{DefId, Ty, TyKind};

enum Step {
    /// `Drop::drop`.
    Custom(Callee, Place),
    Drop(Place),
    /// The fields of whichever variant is there.
    Variant(Place),
    /// What is left of a value that held uncounted ones.
    Forget(Place),
}

impl Lowerer<'_> {
    /// A type that is not understood needs dropping, and its glue is unsupported.
    pub fn needs_drop(&mut self, ty: &Ty) -> bool {
        if let Some(&answer) = self.needs_drop.get(ty) {
            return answer;
        }
        let answer = match ty.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Never
            | TyKind::Ref { .. }
            | TyKind::Ptr { .. }
            | TyKind::FnItem(_)
            | TyKind::FnPtr(_) => false,
            TyKind::Array(_, length) if *length.kind() == TyKind::Const(0) => false,
            TyKind::Array(element, _) | TyKind::Slice(element) => self.needs_drop(element),
            TyKind::StandIn { .. } => self.needs_drop(&self.behind(ty)),
            _ if self.drop_impl(ty).is_some() => true,
            _ if let Some(kind) = self.opaque(ty) => kind == Opaque::Token,
            _ if self.keeps_fields(ty) => false,
            _ => self.variants(ty).map_or(true, |variants| {
                variants
                    .iter()
                    .flatten()
                    .any(|field| self.nested(|cx| cx.needs_drop(field)).unwrap_or(true))
            }),
        };
        self.needs_drop.insert(ty.clone(), answer);
        answer
    }

    /// Whether the fields of the type are never dropped with it.
    fn keeps_fields(&mut self, ty: &Ty) -> bool {
        &*self.std_name(ty) == "mem::ManuallyDrop"
            || self.layout(ty).is_ok_and(|layout| layout.is_union)
    }

    /// The bounds of an impl of `Drop` are those of its type, so they need no check.
    pub(super) fn drop_impl(&mut self, ty: &Ty) -> Option<(DefId, Vec<Ty>)> {
        let TyKind::Adt { .. } = ty.kind() else { return None };
        let trait_ref = self.std_trait("ops::Drop", vec![ty.clone()]);
        let impls = self.store.trait_impls(&trait_ref);
        let found = impls
            .iter()
            .find_map(|&def| Some((def, or_unknown(&self.match_header(def, &trait_ref)?))));
        // An impl that could not be read may be this type's.
        let is_unread = |&def: &DefId| {
            self.store
                .item(def)
                .as_impl()
                .is_none_or(|header| unknown_part(&header.self_ty).is_some())
        };
        found.or_else(|| Some((impls.into_iter().find(is_unread)?, Vec::new())))
    }

    pub(super) fn drop_function(&mut self, ty: &Ty) -> Callee {
        let name = format!("drop_in_place::<{}>", self.store.display(ty));
        self.declare(
            Instance::DropGlue(ty.clone()),
            name,
            vec![Ty::pointer(true, ty.clone())],
            Ty::unit(),
        )
    }
}

impl Emitter<'_, '_> {
    pub fn drop(&mut self, place: &Place, unwind: Option<BlockId>) -> Lowered<()> {
        if !self.cx.needs_drop(&place.ty) {
            return Ok(());
        }
        let glue = self.cx.drop_function(&place.ty);
        let pointer = self.borrow(place, true)?;
        self.call(&glue, &[pointer], &Place::unit(), unwind)
    }

    pub(super) fn drop_glue(&mut self, place: &Place) -> Lowered<()> {
        let ty = &place.ty;
        match ty.kind() {
            _ if !self.cx.needs_drop(ty) => return Ok(()),
            TyKind::Adt { .. } if self.cx.is_opaque(ty) && !self.cx.is_plain_token(ty) => {
                return Err(self.cx.no_model(ty));
            }
            _ if let Some(model) = self.cx.representation(ty) => {
                return self.drop_glue(&place.as_type(model));
            }
            TyKind::Dyn { .. } => return self.drop_virtual(place),
            TyKind::Array(..) | TyKind::Slice(_) => return self.drop_elements(place),
            _ => {}
        }
        let variant_count = self.cx.variants(ty)?.len();
        let mut steps = Vec::new();
        if &*self.cx.std_name(ty) == "boxed::Box" {
            steps.push(Step::Drop(self.deref(place)?));
        }
        if let Some((def, args)) = self.cx.drop_impl(ty) {
            let method =
                self.cx.store.item(def).member("drop").ok_or_else(|| self.cx.no_model(ty))?;
            steps.push(Step::Custom(self.cx.item_function(method, args, None)?, place.clone()));
        }
        match variant_count {
            _ if self.cx.keeps_fields(ty) => {}
            1 => steps.extend(self.field_steps(place, 0)?),
            _ => steps.push(Step::Variant(place.clone())),
        }
        steps.extend(self.cx.has_uncounted(ty).then(|| Step::Forget(place.clone())));
        self.run_steps(&steps, None)
    }

    fn field_steps(&mut self, place: &Place, variant: usize) -> Lowered<Vec<Step>> {
        let mut steps = Vec::new();
        for (index, (_, ty)) in self.cx.layout(&place.ty)?.fields[variant].iter().enumerate() {
            if self.cx.needs_drop(ty) {
                steps.push(Step::Drop(self.field(place, variant, index)?));
            }
        }
        Ok(steps)
    }

    /// With an `abort` block, a panic is already under way, and a second one goes there.
    fn run_steps(&mut self, steps: &[Step], abort: Option<BlockId>) -> Lowered<()> {
        if abort.is_some() || steps.len() <= 1 {
            return steps.iter().try_for_each(|step| self.run_step(step, abort, abort));
        }
        let cleanups: Vec<BlockId> = steps.iter().map(|_| self.out.block()).collect();
        for (step, &cleanup) in steps.iter().zip(&cleanups) {
            self.run_step(step, Some(cleanup), None)?;
        }
        let done = self.out.current();
        let abort = Some(self.abort_block());
        for (index, &cleanup) in cleanups.iter().enumerate() {
            self.out.switch_to(cleanup);
            match steps.get(index + 1) {
                Some(next) => {
                    self.run_step(next, abort, abort)?;
                    self.out.jump(cleanups[index + 1]);
                }
                None => self.out.terminate(Terminator::Unwind),
            }
        }
        self.out.switch_to(done);
        Ok(())
    }

    fn run_step(
        &mut self,
        step: &Step,
        unwind: Option<BlockId>,
        abort: Option<BlockId>,
    ) -> Lowered<()> {
        match step {
            Step::Custom(callee, place) => {
                let this = self.borrow(place, true)?;
                self.call(callee, &[this], &Place::unit(), unwind)
            }
            Step::Drop(place) => self.drop(place, unwind),
            Step::Forget(place) => self.forget_uncounted(place),
            // No destructor comes after this step, so its panics need no clean-up but its own.
            Step::Variant(place) => {
                let done = self.out.block();
                for (variant, block) in self.match_variant(place)? {
                    self.out.switch_to(block);
                    let steps = self.field_steps(place, variant)?;
                    self.run_steps(&steps, abort)?;
                    self.out.jump(done);
                }
                self.out.switch_to(done);
                Ok(())
            }
        }
    }

    /// A proof forgets the bytes of an element that was dropped or moved out of. Otherwise the `None`s and empty
    /// vectors that stay behind would make a run of their own between each two that owned memory.
    pub(super) fn forget_remains(&mut self, element: &Place) -> Lowered<()> {
        let (runs, proofs) = self.out.runs_and_proofs();
        self.out.switch_to(proofs);
        self.clear(element)?;
        self.out.jump(runs);
        self.out.switch_to(runs);
        Ok(())
    }

    /// Tells a proof that values of a parameter have probably left `count` such places. Stale copies of them would
    /// make more runs, and seem to share what the values own. A parameter that must be `Copy` keeps its values.
    pub(super) fn vacate(&mut self, place: &Place, count: Operand) -> Lowered<()> {
        let parts = self.cx.inline_stand_ins(&place.ty);
        if parts.is_empty()
            || !parts.iter().all(|it| self.cx.stand_ins.may_own.contains(it))
            || self.cx.has_room(&place.ty)
        {
            return Ok(());
        }
        let Location::Memory(mut at) = place.location.clone() else { return Ok(()) };
        at.access.is_moved = true;
        let (size, _) = self.dynamic_layout(&place.ty, place.metadata)?;
        let length = self.word_op(BinaryOp::Mul, count, size);
        self.out.emit(Op::Touch { at, length });
        Ok(())
    }

    fn drop_elements(&mut self, place: &Place) -> Lowered<()> {
        let (_, length) = self.elements(place)?;
        let index = self.counter();
        let drop_rest = |this: &mut Self, unwind| {
            this.count_up(index, length, |this, current| {
                let element = this.element(place, current)?;
                let (panicked, next) = (this.out.block(), this.out.block());
                this.drop(&element, Some(panicked))?;
                for (block, target) in [(this.out.current(), next), (panicked, unwind)] {
                    this.out.switch_to(block);
                    this.forget_remains(&element)?;
                    this.out.jump(target);
                }
                this.out.switch_to(next);
                Ok(())
            })
        };
        let (cleanup, abort) = (self.out.block(), self.abort_block());
        drop_rest(self, cleanup)?;
        let done = self.out.current();
        self.out.switch_to(cleanup);
        drop_rest(self, abort)?;
        self.out.terminate(Terminator::Unwind);
        self.out.switch_to(done);
        Ok(())
    }
}
