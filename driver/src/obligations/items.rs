//! Decides how long the caller keeps the references in a result.
//!
//! An item that nothing could spoil is used at once. Any other stays in the context while further
//! steps are made, as the `&mut T` from an iterator does while that goes on. One result is kept at a
//! time: a second is checked against the first and used at once, since it is kept in its own turn.

use std::collections::BTreeSet;

use shapecheck_ir::{ChoiceKind, FunctionBuilder, Op, Operand, SpanId, Terminator};

use super::context::{Hold, Kind, Variable};
use super::overlaps::{Conflict, Noted};
use super::scene::{Id, Live, Scene, State};
use super::uses::{Usage, Value};
use super::{Access, EntryId, Writer, choose, give_up_proof};
use crate::api::{adt_of, mutability, peel};
use crate::lowering::{Lowered, Place};

fn is_item(live: &Live) -> bool {
    matches!(live.variable.kind, Kind::Item { .. })
}

impl Writer<'_, '_> {
    /// Returns whether it has used up or kept some item.
    pub(super) fn settle_items(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
    ) -> Lowered<bool> {
        let new = scene.free(|it| is_item(it) && it.state == State::New);
        let kept =
            scene.free(|it| is_item(it) && !matches!(it.state, State::New | State::Lingering));
        if new.is_empty() {
            let Some(&idle) = kept.iter().find(|&&id| !self.is_at_risk(scene, id)) else {
                return Ok(false);
            };
            self.use_up(out, scene, idle)?;
            return Ok(true);
        }
        self.compare_items(out, scene, &[&new[..], &kept].concat())?;
        // An item may outlive a variable that changes nothing. It need not be tried beside one.
        let mut passive = scene.free(|it| it.variable.kind == Kind::Abstract);
        passive.retain(|&id| self.is_passive(&scene.get(id).variable));
        let may_keep = kept.is_empty() && !scene.is_nested();
        if may_keep && !passive.is_empty() {
            let blocks = choose(out, ChoiceKind::Even, 2);
            out.switch_to(blocks[0]);
            let mut used = scene.clone();
            new.iter().try_for_each(|&id| self.use_up(out, &mut used, id))?;
            self.consume(out, used)?;
            out.switch_to(blocks[1]);
            for id in passive {
                if scene.get(id).variable.loans.is_empty() {
                    // The other branch goes on with it, and so answers for what it owns.
                    out.emit(Op::ExcuseLeaks);
                }
                self.outlive(out, scene, id)?;
            }
            return Ok(true);
        }
        for &id in &new {
            let own = scene.component(id);
            for other in scene.components().iter().filter(|it| **it != own) {
                let holds_more = other.iter().any(|&it| !is_item(scene.get(it)));
                if holds_more && (may_keep || other.iter().any(|it| !passive.contains(it))) {
                    self.require_separate(out, scene, &BTreeSet::from([id]), other)?;
                }
            }
        }
        let at_risk: Vec<Id> =
            new.iter().copied().filter(|&id| may_keep && self.is_at_risk(scene, id)).collect();
        new.iter().try_for_each(|&id| self.require_apart_from_statics(out, scene, id))?;
        let has_others = new.iter().any(|&id| scene.get(id).variable.loans.is_empty())
            || scene.components().len() > 1;
        if may_keep && at_risk.is_empty() && has_others {
            // If a proof gets past here, nothing else can spoil them. A run may keep them to show that it can.
            let ((runs, at_once), later) = (out.runs_and_proofs(), out.block());
            out.switch_to(runs);
            out.terminate(Terminator::Choice {
                kind: ChoiceKind::Even,
                targets: vec![at_once, later],
            });
            out.switch_to(later);
            let mut lingering = Scene { is_run: true, ..scene.clone() };
            for &id in &new {
                let kept = self.keep(out, &mut lingering, id)?;
                lingering.get_mut(kept).state = State::Lingering;
            }
            self.consume(out, lingering)?;
            out.switch_to(at_once);
        }
        for id in new {
            match at_risk.contains(&id) {
                true => self.keep(out, scene, id).map(drop),
                false => self.use_up(out, scene, id),
            }?;
        }
        Ok(true)
    }

    /// Items may give references that overlap, and one may end what another refers to. So the caller may also use them
    /// all together, the last first, and stop.
    fn compare_items(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        ids: &[Id],
    ) -> Lowered<()> {
        let may_interfere = |id: &Id| {
            let ty = &scene.get(*id).place.ty;
            self.holds_references(ty)
                || mutability(ty) == Some(true) && self.lowerer.needs_drop(peel(ty))
        };
        if ids.len() > 1 && ids.iter().any(may_interfere) {
            let (blocks, end) =
                (choose(out, ChoiceKind::Even, 2), self.lowerer.emitter(out).abort_block());
            out.switch_to(blocks[1]);
            self.use_together(out, &mut scene.clone(), &Vec::from_iter(ids.iter().rev().copied()))?;
            out.jump(end);
            out.switch_to(blocks[0]);
        }
        Ok(())
    }

    /// Ends a variable that has no destructor.
    fn outlive(&mut self, out: &mut FunctionBuilder, scene: &mut Scene, id: Id) -> Lowered<()> {
        let live = scene.get(id);
        if mutability(&live.variable.ty).is_none() {
            self.narrate(out, format!("drop({});", live.spelling));
        }
        self.remove(out, scene, id);
        Ok(())
    }

    /// Whether some step that is allowed while the item lives can change memory that it may refer to.
    fn is_at_risk(&mut self, scene: &Scene, item: Id) -> bool {
        scene.component(item).into_iter().any(|id| {
            let variable = &scene.get(id).variable;
            match (variable.kind, scene.hold(id)) {
                (Kind::Pool, _) => true,
                (_, Some(Hold::Mutable)) | (Kind::Stored | Kind::Item { .. }, _) => false,
                (Kind::Lender { .. }, _) => self.api.shows_cell(&variable.ty),
                (Kind::Abstract, None) => !self.is_passive(variable),
                (Kind::Abstract, Some(_)) => {
                    adt_of(peel(&variable.ty)).is_some_and(|adt| self.api.has_shared_writers(adt))
                }
            }
        })
    }

    /// What a `&` refers to must not change while it is kept, nor what a `&mut` does that borrows
    /// nothing. Other references are compared by their addresses.
    fn keep(&mut self, out: &mut FunctionBuilder, scene: &mut Scene, id: Id) -> Lowered<Id> {
        self.name(out, scene, id);
        scene.get_mut(id).state = State::Changed;
        let live = scene.get(id).clone();
        let (Kind::Item { origin, .. }, Some(is_mutable)) =
            (live.variable.kind, mutability(&live.place.ty))
        else {
            return Ok(id);
        };
        let referent = self.lowerer.emitter(out).deref(&live.place)?;
        if is_mutable && !live.variable.loans.is_empty() {
            return Ok(id);
        }
        if !self.lowerer.is_comparable(&referent.ty) {
            self.share_in_proofs(out, &referent, !is_mutable)?;
            return Ok(id);
        }
        let variable = Variable { kind: Kind::Item { origin, is_watched: true }, ..live.variable };
        let watched = self.declare(out, scene, variable, Some(&live.spelling))?;
        let copy = self.copy_beside(out, scene.get(watched))?;
        let span = self.blame(out, origin, true);
        self.script_watch(out, format!("let {0}_before = bytes(&*{0});", live.spelling));
        let mut emitter = self.lowerer.emitter(out);
        emitter.assign(&scene.get(watched).place, &live.place)?;
        emitter.assign(&copy, &referent)?;
        out.span = span;
        self.remove(out, scene, id);
        Ok(watched)
    }

    /// A whole block is lent, of which other steps may rightly write a part. So a run does not do this.
    fn share_in_proofs(
        &mut self,
        out: &mut FunctionBuilder,
        referent: &Place,
        is_lent: bool,
    ) -> Lowered<()> {
        if !self.api.shows_cell(&referent.ty) {
            let (end, proofs) = out.runs_and_proofs();
            out.switch_to(proofs);
            let pointer = self.lowerer.emitter(out).address(referent)?;
            out.emit(Op::Share { pointer, is_lent });
            out.jump(end);
            out.switch_to(end);
        }
        Ok(())
    }

    fn copy_beside(&mut self, out: &mut FunctionBuilder, live: &Live) -> Lowered<Place> {
        let storage = self.storage(&live.variable)?;
        let mut emitter = self.lowerer.emitter(out);
        let whole = emitter.at(live.block, &storage);
        emitter.field(&whole, 0, 1)
    }

    /// The body of this check is written when the statics are known.
    fn require_apart_from_statics(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        id: Id,
    ) -> Lowered<()> {
        let (live, program) = (scene.get(id), &mut *self.lowerer.program);
        let known = self.draft.apart_from_statics.first().copied();
        let check = known.unwrap_or_else(|| program.declare_function("apart from the statics"));
        self.draft.apart_from_statics.insert(check);
        let (end, proofs) = out.runs_and_proofs();
        out.switch_to(proofs);
        let ty = &live.place.ty;
        let lasting = match live.variable.loans.is_empty()
            && mutability(ty) == Some(false)
            && !self.api.shows_cell(ty)
        {
            true => self.lowerer.emitter(out).extent(&live.place)?.0,
            false => Operand::Const(0),
        };
        out.call(None, Operand::Function(check), vec![live.block, lasting], None);
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// A new reference must be to live memory, and must not overlap another if either is mutable.
    pub(super) fn check_reference(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        id: Id,
    ) -> Lowered<()> {
        let live = scene.get(id);
        let is_mutable = mutability(&live.place.ty) == Some(true);
        let span = self.blame(out, None, true);
        let lenders = scene.lenders(id);
        self.script_touch(out, &live.spelling);
        let own = self.lowerer.emitter(out).extent(&live.place)?;
        for (&other, held) in
            scene.variables.iter().filter(|it| *it.0 != id && !lenders.contains(it.0))
        {
            if let Some(conflict) = self.conflict(&live.place.ty, is_mutable, scene, other) {
                if conflict == Conflict::Certain {
                    self.script_touch(out, &held.spelling);
                    let (new, old) = (&live.spelling, &held.spelling);
                    self.script_check(out, format!("apart(&*{new}, &*{old});"));
                }
                let extent = self.lowerer.emitter(out).extent(&held.place)?;
                // It is the older reference whose promise is broken.
                let origin = Usage { scene, id: other, noted: None }.origin();
                let span = self.blame(out, origin, true);
                conflict.forbid(out, [own, extent]);
                out.span = span;
            }
        }
        out.span = span;
        self.check_lent_variance(out, scene, id);
        Ok(())
    }

    /// A covariant view of a mutable borrow would let its caller store a value that lives too briefly.
    fn check_lent_variance(&mut self, out: &mut FunctionBuilder, scene: &Scene, id: Id) {
        let live = scene.get(id);
        let entry =
            self.draft.heading.as_ref().and_then(|it| it.entry).map(|it| &self.api.entries[it]);
        let (Some(entry), Some(declared)) = (entry, live.declared.as_ref()) else { return };
        let written = crate::api::carriers(peel(declared));
        let borrows_mutably = |lender: &Id| scene.hold(*lender) == Some(Hold::Mutable);
        for &(position, adt) in entry.subjects.iter().filter(|_| mutability(declared) == Some(true))
        {
            let lifetimes = self.store.item(adt).generics.lifetimes.len();
            let slots = crate::api::slots(peel(&entry.signature.inputs[position]));
            let mut slots = slots.into_iter().zip(self.api.covariance(adt)).skip(lifetimes);
            let is_own = |it: &Id| adt_of(peel(&scene.get(*it).variable.ty)) == Some(adt);
            if lifetimes > 0
                && slots.any(|(names, is_covariant)| is_covariant && !names.is_disjoint(&written))
                && scene.lenders(id).iter().filter(|it| !is_own(it)).any(borrows_mutably)
            {
                let name = self.store.short_name(adt);
                give_up_proof(
                    out,
                    format!("`{name}` is covariant, yet lends a `&mut` to what it borrows"),
                );
            }
        }
    }

    /// Does all that safe code could with an item, and ends it.
    pub(super) fn use_up(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
    ) -> Lowered<()> {
        self.use_together(out, scene, &[id])
    }

    pub(super) fn use_item(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
        noted: Option<&Noted>,
    ) -> Lowered<()> {
        let live = scene.get(id).clone();
        let Kind::Item { origin, is_watched } = live.variable.kind else { return Ok(()) };
        // Only unsafe code can have made a token from nothing.
        let is_at_source =
            !self.is_plain(&live.place.ty) || self.lowerer.has_tokens(&live.place.ty);
        let span = self.blame(out, origin, is_at_source);
        if is_watched {
            let copy = self.copy_beside(out, &live)?;
            let referent = self.lowerer.emitter(out).deref(&live.place)?;
            self.script_read(out, &referent.ty, &format!("*{}", live.spelling), Access::Shared);
            self.script_watch(out, format!("unchanged(&*{0}, &{0}_before);", live.spelling));
            // What the caller took from it earlier, such as an element, is read too.
            let mut emitter = self.lowerer.emitter(out);
            emitter.extent(&live.place)?;
            emitter.observe(&copy)?;
            emitter.require_unchanged(&referent, &copy)?;
        } else if live.state != State::New
            && live.state != State::Returned
            && mutability(&live.place.ty) == Some(false)
        {
            let referent = self.lowerer.emitter(out).deref(&live.place)?;
            self.share_in_proofs(out, &referent, false)?;
        }
        let ty = &live.place.ty;
        let only_reads =
            mutability(ty) == Some(false) && !self.api.shows_cell(ty) || self.is_plain(ty);
        if !only_reads && live.variable.loans.iter().any(|it| it.hold == Hold::Mutable)
            || self.api.shows_cell(ty)
        {
            scene.change_component(id);
        }
        self.use_part(out, Value::of(&live, Access::Owned), &Usage { scene, id, noted })?;
        out.span = span;
        self.remove(out, scene, id);
        Ok(())
    }

    /// Changes the cells in data that is lent as shared.
    pub(super) fn use_shared(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
    ) -> Lowered<()> {
        scene.change_component(id);
        let value = Value::of(scene.get(id), Access::Shared);
        self.use_part(out, value, &Usage { scene, id, noted: None })
    }

    /// Places what follows in `origin`, or else in the function that answers for the step: at its
    /// signature, or at the unsafe code that gives its result. Gives the former place.
    pub(super) fn blame(
        &mut self,
        out: &mut FunctionBuilder,
        origin: Option<EntryId>,
        is_at_source: bool,
    ) -> SpanId {
        let def = origin.map(|entry| self.api.entries[entry].def).or(self
            .draft
            .heading
            .as_ref()
            .map(|it| it.def));
        let Some(def) = def else { return out.span };
        let span = match self.api.unsafe_source(def).filter(|_| is_at_source) {
            Some(span) => {
                let source = self.source(def);
                self.lowerer.sources.span(self.lowerer.program, &span, source)
            }
            None => self.span(def),
        };
        std::mem::replace(&mut out.span, span)
    }
}
