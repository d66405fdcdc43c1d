//! Makes an end of a step: takes its result apart, ends each lifetime that can end, and hands what is
//! left to the invariants of its contexts.
//!
//! Guarantees that every variable is used up, or consumed as part of one context, and that the proof
//! fails unless different contexts share no memory that either can change.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, ChoiceKind, Comparison, FunctionBuilder, Op, Operand};

use super::context::{Hold, Kind};
use super::overlaps::holds_exclusive;
use super::scene::{Id, Scene, State};
use super::{Access, Writer, choose, give_up_proof};
use crate::api::{adt_of, mutability, peel};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};

/// A result of nested enums has an ending for each combination of variants.
const MOST_ENDINGS: usize = 400;

impl Writer<'_, '_> {
    /// Ends the open block.
    pub(super) fn consume(&mut self, out: &mut FunctionBuilder, mut scene: Scene) -> Lowered<()> {
        self.draft.endings += 1;
        if self.draft.endings > MOST_ENDINGS {
            return Err("its result has too many forms".into());
        }
        while let Some(&id) = scene.ids(|it| it.state == State::Returned).first() {
            let ty = scene.get(id).variable.ty.clone();
            if self.is_plain(&ty) {
                self.use_up(out, &mut scene, id)?;
            } else if !self.is_abstract(&ty)
                && self.has_visible_fields(&ty)
                && self.destructor(&ty).is_none()
            {
                return self.take_apart(out, scene, id);
            } else {
                self.receive(out, &mut scene, id)?;
            }
        }
        self.return_handles(out, &mut scene)?;
        // What a result does not borrow is gone by the time that the result is used.
        // What was stored ends before any lender, which it may have been stored in.
        let lenders = scene.free(|it| matches!(it.variable.kind, Kind::Lender { .. }));
        let stored = scene.free(|it| it.variable.kind == Kind::Stored);
        if let Some(&id) = stored.last().or(lenders.last()) {
            self.release(out, &mut scene, id)?;
            return self.consume(out, scene);
        }
        if self.settle_items(out, &mut scene)? || self.settle_views(out, &mut scene)? {
            return self.consume(out, scene);
        }
        self.hand_over(out, scene)
    }

    pub(super) fn take_apart(
        &mut self,
        out: &mut FunctionBuilder,
        scene: Scene,
        id: Id,
    ) -> Lowered<()> {
        let whole = scene.get(id).clone();
        let (ty, layout) = (&whole.place.ty, self.lowerer.layout(&whole.place.ty)?);
        let is_wrapper = crate::api::leaves(self.store, ty) != [ty.clone()];
        for (variant, block) in self.variants(out, &whole.place)? {
            out.switch_to(block);
            let mut scene = scene.clone();
            self.script_match(out, ty, &whole.spelling, variant, Access::Owned);
            for index in 0..layout.fields[variant].len() {
                let field = self.lowerer.emitter(out).field(&whole.place, variant, index)?;
                let spelling = self.spell_field(ty, &whole.spelling, variant, index);
                let is_error =
                    adt_of(ty) == Some(self.store.std_type("result::Result")) && variant == 1;
                let declared = whole.declared.as_ref().filter(|_| is_wrapper);
                let declared = declared.and_then(|it| {
                    super::produce::declared_part(it, ty, index + usize::from(is_error))
                });
                let part = self.add_part(
                    out,
                    &mut scene,
                    &field,
                    &spelling,
                    declared.cloned(),
                    whole.variable.loans.clone(),
                )?;
                if let (Kind::Item { .. }, Kind::Item { .. }) =
                    (whole.variable.kind, scene.get(part).variable.kind)
                {
                    scene.get_mut(part).variable.kind = whole.variable.kind;
                }
            }
            self.remove(out, &mut scene, id);
            self.consume(out, scene)?;
        }
        Ok(())
    }

    /// Checks what holds of a part of a result from the start.
    fn receive(&mut self, out: &mut FunctionBuilder, scene: &mut Scene, id: Id) -> Lowered<()> {
        scene.get_mut(id).state = State::New;
        let live = scene.get(id).clone();
        if crate::api::is_raw_pointer(self.store, &live.place.ty) {
            return self.use_up(out, scene, id);
        }
        if mutability(&live.place.ty).is_some() {
            self.check_reference(out, scene, id)?;
        }
        if live.variable.kind != Kind::Abstract {
            return Ok(());
        }
        // A method that returns its receiver, and no other borrow, gives the caller nothing that it did not have.
        let parts = scene.ids(|it| {
            matches!(it.state, State::Returned | State::New) && !it.variable.loans.is_empty()
        });
        let is_alone =
            parts.iter().all(|&part| part == id || self.is_plain(&scene.get(part).variable.ty));
        let is_receiver = |&lender: &Id| {
            is_alone
                && mutability(&live.place.ty).is_some()
                && peel(&scene.get(lender).variable.ty) == peel(&live.place.ty)
        };
        if let Some(lender) = scene.lenders(id).into_iter().rfind(is_receiver) {
            let addresses = [&live, scene.get(lender)].map(|it| {
                let (place, _) = self.referent(out, it)?;
                self.lowerer.emitter(out).address(&place)
            });
            let [own, lent] = addresses;
            let is_same = out.compare(Comparison::Eq, self.pointer_size(), own?, lent?);
            let (same, other) = (out.block(), out.block());
            out.branch(is_same, 1, same, other);
            out.switch_to(same);
            let mut without = scene.clone();
            self.remove(out, &mut without, id);
            self.consume(out, without)?;
            out.switch_to(other);
        }
        self.name(out, scene, id);
        // All that a caller can do with it is to read and drop what it carries.
        if let TyKind::Adt { def, args, .. } = live.place.ty.kind()
            && self.api.is_carrier(*def)
            && args.iter().all(|arg| self.is_plain(arg))
        {
            self.lowerer.emitter(out).observe(&live.place)?;
            return self.drop_variable(out, scene, id);
        }
        Ok(())
    }

    /// Ends data that nothing borrows any more. A callee may have left anything in it.
    pub(super) fn release(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
    ) -> Lowered<()> {
        let live = scene.get(id).clone();
        let Kind::Lender { is_mutable } = live.variable.kind else {
            let address = self.lowerer.emitter(out).scalar(&live.place)?;
            self.narrate(out, "// What an earlier argument borrowed ends here.");
            out.emit(Op::Expire(address));
            self.remove(out, scene, id);
            return Ok(());
        };
        let is_named = shapecheck_interp::names::is_placeholder(&live.spelling);
        let is_box = adt_of(&live.place.ty) == Some(self.store.std_type("boxed::Box"));
        let data =
            if is_box { self.lowerer.emitter(out).deref(&live.place)? } else { live.place.clone() };
        // A `dyn` referent cannot be replaced, so it is still the stand-in.
        let is_object = matches!(data.ty.kind(), TyKind::Dyn { .. });
        let may_differ = (is_mutable || self.api.shows_cell(&data.ty)) && !is_object;
        if !is_mutable && (!may_differ || !is_named || self.is_plain(&data.ty)) {
            self.share(out, &data, false)?;
            self.share(out, &live.place, false)?;
        }
        let is_exclusive = holds_exclusive(&data.ty) && !is_object;
        if (may_differ || is_exclusive) && is_named && !self.is_plain(&data.ty) {
            // It may refer to what other variables own or refer to, as a result may.
            let origin = self.draft.heading.as_ref().and_then(|heading| heading.entry);
            let own = scene.get_mut(id);
            (own.variable.kind, own.state) = (Kind::Item { origin, is_watched: false }, State::New);
            return Ok(());
        }
        let span = self.blame(out, None, !scene.has_panicked);
        if may_differ {
            if is_named {
                self.script_read(out, &data.ty, &format!("*{}", live.spelling), Access::Shared);
            }
            self.lowerer.emitter(out).observe(&data)?;
        }
        if is_named {
            self.narrate(out, format!("drop({});", live.spelling));
        }
        self.drop_value(out, &live.place)?;
        out.span = span;
        self.remove(out, scene, id);
        Ok(())
    }

    /// Keeps contexts small. A view that changes nothing is checked apart from any other such view,
    /// so only one of them goes on. Returns whether it ended a variable.
    fn settle_views(&mut self, out: &mut FunctionBuilder, scene: &mut Scene) -> Lowered<bool> {
        let is_view = |it: &super::scene::Live| {
            it.variable.kind == Kind::Abstract && !it.variable.loans.is_empty()
        };
        let views = scene.free(is_view);
        let Some(&new) = views.iter().rfind(|&&id| scene.get(id).state == State::New) else {
            return Ok(false);
        };
        let component = scene.component(new);
        let is_nested = component.iter().any(|&id| scene.get(id).state == State::Held);
        let has_item = scene
            .free(|it| matches!(it.variable.kind, Kind::Item { .. }))
            .iter()
            .any(|it| component.contains(it));
        let mut others: Vec<Id> =
            views.into_iter().filter(|id| *id != new && component.contains(id)).collect();
        let is_passive = self.is_passive(&scene.get(new).variable);
        if is_nested || has_item && is_passive || others.len() > 1 {
            if !is_passive {
                let name = self.store.display(&scene.get(new).variable.ty);
                give_up_proof(out, format!("it gives a `{name}` while too much else is borrowed"));
            }
            self.drop_variable(out, scene, new)?;
            return Ok(true);
        }
        others.retain(|&id| is_passive && self.is_passive(&scene.get(id).variable));
        let Some(&other) = others.first() else { return Ok(false) };
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[0]);
        let mut without = scene.clone();
        self.drop_variable(out, &mut without, new)?;
        self.consume(out, without)?;
        out.switch_to(blocks[1]);
        self.drop_variable(out, scene, other)?;
        Ok(true)
    }

    fn hand_over(&mut self, out: &mut FunctionBuilder, scene: Scene) -> Lowered<()> {
        let is_changed = |ids: &BTreeSet<Id>| {
            ids.iter().any(|&id| !matches!(scene.get(id).state, State::Unchanged | State::Held))
        };
        let mut components = scene.components();
        for (index, left) in components.iter().enumerate() {
            for right in &components[..index] {
                let changed = usize::from(is_changed(left)) + usize::from(is_changed(right));
                let is_passive =
                    left.union(right).all(|&id| self.is_passive(&scene.get(id).variable));
                if changed > usize::from(is_passive) {
                    self.require_separate(out, &scene, left, right)?;
                }
            }
        }
        for id in scene.ids(|it| it.variable.kind == Kind::Abstract && it.state != State::Unchanged)
        {
            if scene.hold(id) != Some(Hold::Mutable) {
                let (place, _) = self.referent(out, scene.get(id))?;
                self.check_invariant(out, &place)?;
                self.disown_references(out, &place)?;
            }
        }
        components.retain(|ids| ids.iter().all(|&id| scene.get(id).state != State::Held));
        let consumed = components.iter().filter(|ids| is_changed(ids) && !scene.is_run);
        self.hand_over_tokens(out, &scene, &Vec::from_iter(consumed))?;
        // Runs go on with the last, which is what the step started from if that is still there.
        for component in components.iter().rev() {
            let end = out.block();
            self.skip_if_empty(out, &scene, component, end)?;
            self.consume_component(out, &scene, component, is_changed(component) && !scene.is_run)?;
            out.jump(end);
            out.switch_to(end);
        }
        out.jump(scene.exit);
        Ok(())
    }

    /// A `&'static` in a field is how a block is leaked on purpose.
    fn disown_references(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        let Some(adt) = adt_of(&place.ty).filter(|_| !self.is_enum(&place.ty)) else {
            return Ok(());
        };
        for (index, field) in crate::api::field_types(self.store, adt).iter().enumerate() {
            if mutability(field).is_some()
                && crate::api::outer_carriers(field).contains(crate::api::STATIC)
            {
                let size = self.pointer_size();
                let mut emitter = self.lowerer.emitter(out);
                let field = emitter.field(place, 0, index)?;
                let address = emitter.address(&field)?;
                let pointer = out.load(Address::new(address, 0), size);
                out.emit(Op::Disown(pointer));
            }
        }
        Ok(())
    }

    /// A proof consumes it only if `is_proved`.
    fn consume_component(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        component: &BTreeSet<Id>,
        is_proved: bool,
    ) -> Lowered<()> {
        let (context, order) = scene.context(component, |ty| self.store.display(ty));
        let id = match self.context_id(context) {
            Ok(id) => id,
            Err(reason) => {
                self.draft.loses_values = true;
                out.terminate(shapecheck_ir::Terminator::Unsupported(reason));
                return Ok(());
            }
        };
        order.iter().for_each(|&id| self.bind(out, scene.get(id)));
        let blocks: Vec<Operand> = order.iter().map(|&id| scene.get(id).block).collect();
        let boundary = &self.steps.boundaries[id];
        self.draft.next.insert(id);
        if is_proved {
            self.draft.proved.insert(id);
            self.draft.changes_start |= order.iter().any(|id| self.draft.start.contains(id));
            out.call(None, Operand::Function(boundary.consume), blocks, None);
        } else {
            let (runs, end) = out.runs_and_proofs();
            out.switch_to(runs);
            out.call(None, Operand::Function(boundary.keep), blocks, None);
            out.jump(end);
            out.switch_to(end);
        }
        Ok(())
    }

    /// The caller goes on with each of two groups of variables by itself, which is only right if what
    /// is done to one cannot affect the other.
    pub(super) fn require_separate(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        left: &BTreeSet<Id>,
        right: &BTreeSet<Id>,
    ) -> Lowered<()> {
        for (left, right) in left.iter().flat_map(|&it| right.iter().map(move |&other| (it, other)))
        {
            let (left, right) = (scene.get(left), scene.get(right));
            let name = |ty: &Ty| {
                self.family_with_pool(ty)
                    .map_or_else(|| self.store.display(ty), |it| it.name.clone())
            };
            let reason = match (left.variable.kind, right.variable.kind) {
                (Kind::Pool, Kind::Pool) => format!(
                    "it leaves handles of `{}` that differ from each other and may share memory",
                    name(&left.variable.ty)
                ),
                _ => format!(
                    "the `{}` and the `{}` that it leaves may share memory",
                    name(&left.variable.ty),
                    name(&right.variable.ty)
                ),
            };
            out.emit(Op::RequireSeparate {
                left: left.block,
                right: right.block,
                reason: reason.into(),
            });
        }
        Ok(())
    }
}
