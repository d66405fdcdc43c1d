//! All that a caller can do with the variables of a context. Each is a step.

use std::collections::BTreeSet;
use std::rc::Rc;

use shapecheck_ir::{BlockId, FunctionBuilder, Op, Text, only_where};

use super::context::{ContextId, Hold, Kind, Loan, Variable};
use super::instances::Call;
use super::scene::{Id, Scene, State};
use super::steps::Heading;
use super::{Access, EntryId, Writer};
use crate::api::{adt_of, leaves, mutability, peel};
use crate::lowering::{Lowered, Place};
use crate::model::{AdtKind, Ty, Visibility};

/// Each case of a method has a step in each context, and may itself leave a context. After so many steps, only the
/// first case has one.
const MOST_STEPS_OF_A_TYPE: usize = 2_000;

/// The first instance of a method that has a proof, which then says that there are others. A sample has none.
fn first_only(calls: Vec<Rc<Call>>) -> Vec<Rc<Call>> {
    let first = calls.iter().find(|it| !it.is_sample).filter(|_| calls.len() > 1);
    let Some(first) = first else { return calls };
    let mut call = Call::clone(first);
    call.assumptions.push(only_where("the type arguments are the first that were tried"));
    vec![Rc::new(call)]
}

impl Writer<'_, '_> {
    /// Writes the steps of every context that has none yet.
    pub(super) fn explore(&mut self) {
        while let Some(context) = self.contexts.all.get(self.contexts.explored).cloned() {
            let start = self.contexts.explored;
            self.contexts.explored += 1;
            // Only the loans of this scene are looked at.
            let mut out = FunctionBuilder::new(None, self.nowhere());
            let mut scene = Scene::new(out.block());
            let blocks = vec![shapecheck_ir::Operand::Uninit; context.len()];
            let Ok(ids) = self.admit_context(&mut out, &mut scene, &context, &blocks) else {
                continue;
            };
            // The first step that ends something is the one that runs end with.
            self.use_items(start, &scene);
            for (index, &id) in ids.iter().enumerate().rev() {
                match (context[index].kind, scene.access(id)) {
                    (Kind::Abstract, Some(access)) => {
                        self.act_on_value(start, &scene, (index, id), access)
                    }
                    (Kind::Pool, _) => self.act_on_pool(start, &scene, (index, id)),
                    (Kind::Lender { .. }, Some(_)) if self.api.shows_cell(&context[index].ty) => {
                        let heading = self.type_heading("change", &context[context.len() - 1].ty);
                        self.step(Some(start), heading, |writer, out, mut scene, ids| {
                            writer.use_shared(out, &mut scene, ids[index])?;
                            writer.consume(out, scene)
                        });
                    }
                    (
                        Kind::Abstract | Kind::Stored | Kind::Lender { .. } | Kind::Item { .. },
                        _,
                    ) => {}
                }
            }
        }
    }

    fn use_items(&mut self, start: ContextId, scene: &Scene) {
        let items = |scene: &Scene| scene.free(|it| matches!(it.variable.kind, Kind::Item { .. }));
        let Some(&first) = items(scene).first() else { return };
        let heading = match scene.get(first).variable.kind {
            Kind::Item { origin: Some(entry), .. } => self.entry_heading(entry, None),
            _ => self.type_heading("use", &self.contexts.all[start][0].ty.clone()),
        };
        let heading =
            Heading { is_ending: true, is_reader: false, calls_def: false, entry: None, ..heading };
        self.step(Some(start), heading, |writer, out, mut scene, _| {
            items(&scene).into_iter().try_for_each(|id| writer.use_up(out, &mut scene, id))?;
            writer.consume(out, scene)
        });
    }

    fn act_on_value(
        &mut self,
        start: ContextId,
        scene: &Scene,
        (index, id): (usize, Id),
        access: Access,
    ) {
        let variable = &scene.get(id).variable;
        let ty = peel(&variable.ty);
        let is_free = scene.hold(id).is_none();
        // Whatever else it can do, it can do without the others, in a smaller context.
        let is_focus =
            is_free && scene.free(|it| matches!(it.variable.kind, Kind::Item { .. })).is_empty();
        if is_free && !variable.is_busy {
            self.end_value(start, variable, index);
        }
        for (entry, position) in
            self.methods(ty, access, scene.variables.len() == 1 && !variable.is_busy)
        {
            if !is_focus && !self.may_interfere(entry, position, scene) {
                continue;
            }
            let pattern = peel(&self.api.entries[entry].signature.inputs[position]);
            let calls = match self.calls(entry, Some((pattern, ty))) {
                Ok(calls) => calls,
                Err(unfit) => {
                    self.fail_step(Some(start), entry, unfit);
                    continue;
                }
            };
            let is_crowded = self.steps.all.len() - self.contexts.first_step > MOST_STEPS_OF_A_TYPE;
            for call in if is_crowded { first_only(calls) } else { calls } {
                let is_ending = call.callee.inputs[position] == *ty
                    && !leaves(self.store, &call.callee.output).contains(ty);
                for pools in self.ways_to_pass_handles(&call, position, variable) {
                    let heading = Heading { is_ending, ..self.entry_heading(entry, Some(&call)) };
                    self.step(Some(start), heading, |writer, out, scene, ids| {
                        writer.call_with_handles(out, scene, &call, (position, ids[index]), &pools)
                    });
                }
            }
        }
        self.use_fields_of(start, ty, index, access);
        if is_focus && !variable.is_busy {
            self.relocate(
                start,
                variable,
                index,
                access,
                scene
                    .lenders(id)
                    .iter()
                    .any(|&it| self.api.is_composite(&scene.get(it).variable.ty)),
            );
        }
    }

    /// The entries that a value can be given to, each with its place among the arguments.
    pub(super) fn methods(&self, ty: &Ty, access: Access, is_alone: bool) -> Vec<(EntryId, usize)> {
        let Some(adt) = adt_of(ty) else { return Vec::new() };
        let mut methods = Vec::new();
        for id in self.entries_of(adt) {
            let entry = &self.api.entries[id];
            // A value that borrows nothing can be produced for the steps of another argument.
            let leader = entry.subjects.iter().find(|it| self.api.has_lifetimes(it.1));
            let leader = leader.or(entry.subjects.first());
            for subject @ &(position, _) in entry.subjects.iter().filter(|it| it.1 == adt) {
                let needed = match mutability(&entry.signature.inputs[position]) {
                    Some(false) => Access::Shared,
                    Some(true) => Access::Mutable,
                    None => Access::Owned,
                };
                let is_produced = is_alone || leader.is_some_and(|it| self.api.has_lifetimes(it.1));
                if needed <= access && (leader == Some(subject) || !is_produced) {
                    methods.push((id, position));
                }
            }
        }
        methods
    }

    /// Whether the call could spoil what other variables refer to, or give a second way to it.
    pub(super) fn may_interfere(&mut self, id: EntryId, position: usize, scene: &Scene) -> bool {
        let entry = &self.api.entries[id];
        let is_exclusive = |live: &super::scene::Live| {
            matches!(live.variable.kind, Kind::Item { .. })
                && mutability(&live.variable.ty) != Some(false)
        };
        let lends = || {
            let mut regions = 0;
            entry.signature.output.map_regions(&mut |region| {
                regions += 1;
                region.clone()
            });
            regions > 0
        };
        mutability(&entry.signature.inputs[position]) != Some(false)
            || self.api.writes_shared(entry)
            || !scene.ids(is_exclusive).is_empty() && lends()
    }

    fn end_value(&mut self, start: ContextId, variable: &Variable, index: usize) {
        let (ty, is_view) = (&variable.ty, !variable.loans.is_empty());
        let is_reference = mutability(ty).is_some();
        let heading = match is_reference {
            true => Heading { is_ending: true, ..self.type_heading("stop using", peel(ty)) },
            false => self.drop_heading(ty),
        };
        let is_obligation = heading.is_obligation && !(is_view && self.is_passive(variable));
        self.step(
            Some(start),
            Heading { is_obligation, ..heading },
            |writer, out, mut scene, ids| {
                writer.drop_variable(out, &mut scene, ids[index])?;
                writer.consume(out, scene)
            },
        );
        if !is_reference {
            self.drop_late(start, variable, index);
        }
        if is_view && self.lowerer.needs_drop(ty) {
            // The destructor does not run, so it is not to blame.
            let mut heading = Heading { is_ending: true, ..self.type_heading("forget", ty) };
            if let Some(def) = self.first_unsafe_entry(ty) {
                (heading.def, heading.span) = (def, self.span(def));
            }
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                writer.forget(out, &mut scene, ids[index]);
                writer.consume(out, scene)
            });
        }
        if !is_reference && self.api.is_composite(ty) && self.destructor(ty).is_none() {
            let heading = Heading { is_ending: true, ..self.type_heading("take apart", ty) };
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                scene.change_component(ids[index]);
                writer.take_apart(out, scene, ids[index])
            });
        }
    }

    /// Moves the value, copies it, or swaps it for another. One that `is_field` of a type with no
    /// invariant can be taken out of that anyway.
    fn relocate(
        &mut self,
        start: ContextId,
        variable: &Variable,
        index: usize,
        access: Access,
        is_field: bool,
    ) {
        let ty = peel(&variable.ty);
        if access == Access::Owned {
            let heading = self.type_heading("move", ty);
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                let old = scene.get(ids[index]).clone();
                let name = &old.spelling;
                writer.narrate(out, format!("let mut {name} = *Box::new({name});"));
                let new = writer.declare(out, &mut scene, old.variable, Some(name))?;
                writer.lowerer.emitter(out).assign(&scene.get(new).place, &old.place)?;
                writer.remove(out, &mut scene, ids[index]);
                writer.consume(out, scene)
            });
        }
        if self.lowerer.is_copy(ty) && !(access == Access::Owned && self.is_passive(variable)) {
            let heading = self.type_heading("copy", ty);
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                let old = scene.get(ids[index]).clone();
                let (place, spelling) = writer.referent(out, &old)?;
                let loans =
                    old.variable.loans.iter().filter(|it| it.slot.is_some()).copied().collect();
                let copy = Variable { loans, ..Variable::new(ty.clone(), Kind::Abstract) };
                let copy = writer.declare(out, &mut scene, copy, Some(&spelling))?;
                writer.lowerer.emitter(out).assign(&scene.get(copy).place, &place)?;
                writer.name(out, &mut scene, copy);
                writer.consume(out, scene)
            });
        }
        if access == Access::Mutable && !is_field {
            let heading = self.type_heading("swap", ty);
            self.step(Some(start), heading, |writer, out, scene, ids| {
                writer.swap(out, scene, start, ids[index])
            });
        }
    }

    /// Swaps what a `&mut` refers to with a value from a constructor, or else with one that another
    /// such reference refers to.
    fn swap(
        &mut self,
        out: &mut FunctionBuilder,
        mut scene: Scene,
        start: ContextId,
        id: Id,
    ) -> Lowered<()> {
        let own = scene.get(id).clone();
        let ty = peel(&own.variable.ty);
        let adt = adt_of(ty).ok_or("a swap of values with no abstract type")?;
        if self.api.has_lifetimes(adt) {
            return Err(format!(
                "a `&mut {}` lets its caller swap two borrows",
                self.store.display(ty)
            )
            .into());
        }
        let constructs = |&entry: &EntryId| {
            leaves(self.store, &self.api.entries[entry].signature.output)
                .iter()
                .any(|it| adt_of(it) == Some(adt))
        };
        let other = match self.entries_of(adt).iter().any(constructs) {
            true => self.produce_abstract(out, &mut scene, ty, false)?,
            false => {
                let position = scene.variables.keys().position(|&each| each == id).unwrap_or(0);
                self.produce_context(out, &mut scene, start, false)?[position]
            }
        };
        let ((left, own_name), (right, other_name)) =
            (self.referent(out, &own)?, self.referent(out, &scene.get(other).clone())?);
        self.narrate(out, format!("std::mem::swap(&mut {own_name}, &mut {other_name});"));
        let old = self.exchange(out, &left, &right)?;
        self.lowerer.emitter(out).assign(&right, &old)?;
        self.lowerer.emitter(out).leave(&old);
        scene.change_component(id);
        self.consume(out, scene)
    }

    /// The fields that other crates see, each with its variant and its name.
    pub(super) fn public_fields(&self, ty: &Ty) -> Vec<((usize, usize), Text)> {
        let Some(item) =
            adt_of(ty).filter(|&adt| self.api.is_exported(adt)).map(|it| self.store.item(it))
        else {
            return Vec::new();
        };
        let declared = item.as_adt().filter(|it| it.kind != AdtKind::Union);
        let mut public = Vec::new();
        for (variant, declared) in declared.into_iter().flat_map(|it| &it.variants).enumerate() {
            let fields = declared.fields.iter().enumerate();
            let fields = fields.filter(|it| it.1.visibility == Visibility::Public);
            public.extend(fields.map(|(index, field)| ((variant, index), field.name.clone())));
        }
        public
    }

    /// Borrows each of those.
    fn use_fields_of(&mut self, start: ContextId, ty: &Ty, index: usize, access: Access) {
        let Some(adt) = adt_of(ty) else { return };
        let is_privileged = |&id: &EntryId| {
            let entry = &self.api.entries[id];
            entry.subjects.iter().any(|it| it.1 == adt)
                && !self.api.safe_callers.contains_key(&entry.def)
        };
        // To take it apart does as well, if nothing is gained by putting it together again.
        let is_taken_apart = access == Access::Owned
            && self.api.is_composite(ty)
            && self.destructor(ty).is_none()
            && !self.entries_of(adt).iter().any(is_privileged);
        for (field, name) in if is_taken_apart { Vec::new() } else { self.public_fields(ty) } {
            let heading = self.type_heading(&format!("use `{name}` of"), ty);
            self.step(Some(start), heading, |writer, out, scene, ids| {
                writer.borrow_field(out, scene, ids[index], field, access)
            });
        }
    }

    pub(super) fn borrow_field(
        &mut self,
        out: &mut FunctionBuilder,
        scene: Scene,
        id: Id,
        (variant, field): (usize, usize),
        access: Access,
    ) -> Lowered<()> {
        let (place, spelling) = self.referent(out, scene.get(id))?;
        let is_mutable = access != Access::Shared;
        for (each, block) in self.variants(out, &place)? {
            out.switch_to(block);
            let mut scene = scene.clone();
            if each == variant {
                let access = if is_mutable { Access::Mutable } else { Access::Shared };
                self.script_match(out, &place.ty, &spelling, variant, access);
                let spelling = self.spell_field(&place.ty, &spelling, variant, field);
                let spelling = format!("(&{}{spelling})", if is_mutable { "mut " } else { "" });
                let mut emitter = self.lowerer.emitter(out);
                let field = emitter.field(&place, variant, field)?;
                let reference = emitter.borrow(&field, is_mutable)?;
                let hold = if is_mutable { Hold::Mutable } else { Hold::Shared };
                let loans = BTreeSet::from([Loan { lender: id, slot: None, hold }]);
                scene.change_component(id);
                let part = self.add_part(out, &mut scene, &reference, &spelling, None, loans)?;
                self.stay_in_callback(out, &scene, part)?;
            }
            self.consume(out, scene)?;
        }
        Ok(())
    }

    /// Ends the block, and gives the one in which the value is of each variant.
    pub(super) fn variants(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
    ) -> Lowered<Vec<(usize, BlockId)>> {
        match self.is_enum(&place.ty) {
            true => self.lowerer.emitter(out).match_variant(place),
            false => Ok(vec![(0, out.current())]),
        }
    }

    pub(super) fn is_enum(&self, ty: &Ty) -> bool {
        adt_of(ty).is_some_and(|def| {
            self.store.item(def).as_adt().is_some_and(|it| it.kind == AdtKind::Enum)
        })
    }

    pub(super) fn forget(&mut self, out: &mut FunctionBuilder, scene: &mut Scene, id: Id) {
        self.narrate(out, format!("std::mem::forget({});", scene.get(id).spelling));
        out.emit(Op::ExcuseLeaks);
        scene.change_component(id);
        self.remove(out, scene, id);
    }

    /// Drops a variable of an abstract type.
    pub(super) fn drop_variable(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
    ) -> Lowered<()> {
        let live = scene.get(id).clone();
        if !self.is_passive(&live.variable) {
            scene.change_component(id);
        }
        if self.lowerer.needs_drop(&live.place.ty) {
            self.narrate(out, format!("drop({});", live.spelling));
            scene.get_mut(id).state = State::Changed;
            self.drop_value(out, &live.place)?;
            self.note_return(out, scene);
        }
        self.remove(out, scene, id);
        Ok(())
    }

    /// Drops the value, and goes on whether or not that panics.
    pub(super) fn drop_value(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        if !self.lowerer.needs_drop(&place.ty) {
            return Ok(());
        }
        let (panicked, next) = (out.block(), out.block());
        self.lowerer.emitter(out).drop(place, Some(panicked))?;
        out.jump(next);
        out.switch_to(panicked);
        self.narrate(out, "// A destructor panics, and the panic is caught.");
        out.jump(next);
        out.switch_to(next);
        Ok(())
    }
}
