//! Picks the steps that are first proved with [tickets](crate::lowering) for the values that they pass around.
//!
//! Those are the calls that make a record of such values from plain data, as a parser does. Guarantees that a type has
//! tickets only if its invariant says all there is to know of a value.

use std::collections::BTreeSet;

use shapecheck_ir::FunctionId;

use super::Writer;
use super::context::Kind;
use crate::api::adt_of;
use crate::contracts;
use crate::lowering::{Conduct, Ticketed};
use crate::model::{AdtKind, DefId, Ty};

impl Writer<'_, '_> {
    /// Call this once the steps' code has been lowered.
    pub(super) fn sketch_steps(&mut self) {
        let api = self.api;
        if api.functions.iter().any(|&def| contracts::is_invariant(self.store, def)) {
            return;
        }
        for index in 0..self.steps.all.len() {
            let step = &self.steps.all[index];
            let Some(entry) = step.entry.map(|id| &api.entries[id]) else { continue };
            let is_maker = step.obligation.is_some()
                && step.is_written
                && !step.is_internal
                && step.start.is_none()
                && step.produces.is_empty()
                && self.store.item(entry.def).generics.params.is_empty()
                && !api.finds_memory(entry.def);
            if !is_maker {
                continue;
            }
            let (function, held) = (step.function, api.held_by_records(&entry.signature.output));
            let bodies = api.graph.reach([entry.def], |def| api.is_selected(def));
            let mentioned: BTreeSet<DefId> =
                bodies.into_iter().flat_map(|it| api.graph.effects(it).mentions.clone()).collect();
            let types = Vec::from_iter(mentioned.into_iter().filter_map(|adt| self.ticketed(adt)));
            if types.iter().any(|it| adt_of(&it.1.ty).is_some_and(|adt| held.contains(&adt))) {
                self.sketch_step(index, function, types);
            }
        }
    }

    fn sketch_step(&mut self, index: usize, function: FunctionId, types: Vec<(usize, Ticketed)>) {
        let api = self.api;
        let (contexts, types): (BTreeSet<usize>, Vec<Ticketed>) = types.into_iter().unzip();
        let adts: BTreeSet<DefId> = types.iter().filter_map(|it| adt_of(&it.ty)).collect();
        let is_apart = |id: &&usize| {
            self.contexts.all[**id].iter().all(|it| api.held_by(&it.ty).is_disjoint(&adts))
        };
        let others = self.steps.all[index].next.iter().filter(is_apart);
        let others = Vec::from_iter(others.copied());
        let mut unread = self.unread_enums(function);
        let mut boundaries = Vec::new();
        for id in others {
            let variables = self.contexts.all[id].clone();
            let held = BTreeSet::from_iter(variables.iter().flat_map(|it| api.held_by(&it.ty)));
            let is_held = |ty: &Ty| adt_of(ty).is_some_and(|adt| held.contains(&adt));
            let mut record = None;
            match &variables[..] {
                [only]
                    if adt_of(&only.ty).is_some()
                        && self.storage(only).is_ok_and(|it| it == only.ty)
                        && held.iter().all(|&it| api.has_plain_fields(it))
                        && unread.iter().any(is_held) =>
                {
                    record = Some(only.ty.clone())
                }
                _ => unread.retain(|it| !is_held(it)),
            }
            boundaries.push((self.steps.boundaries[id].consume, record));
        }
        let conduct = |def: DefId| {
            let effects = api.graph.effects(def);
            match () {
                () if !api.is_selected(def) => Conduct::PassesOn,
                () if effects.is_partly_unread
                    || !effects.reads.is_disjoint(&adts)
                    || !effects.writes.is_disjoint(&adts) =>
                {
                    Conduct::LooksInside
                }
                () if !api.is_checked(def) && !api.graph.may(def, |it| it.may_leak) => {
                    Conduct::IsSafe
                }
                () => Conduct::PassesOn,
            }
        };
        if self.lowerer.sketch(function, &types, &boundaries, unread, &conduct).is_ok() {
            let step = &mut self.steps.all[index];
            step.produces.extend(&contexts);
            step.proved.extend(&contexts);
        }
    }

    /// The enums of plain numbers whose variants a step does not tell apart.
    fn unread_enums(&mut self, step: FunctionId) -> Vec<Ty> {
        let (api, store) = (self.api, self.store);
        let (own, others): (Vec<DefId>, Vec<DefId>) =
            self.lowerer.bodies_under(step).into_iter().partition(|&it| api.is_selected(it));
        // That is the only way for generic code to tell them.
        if others.iter().any(|&it| store.short_name(it).starts_with("discriminant")) {
            return Vec::new();
        }
        let effects = Vec::from_iter(own.into_iter().map(|it| api.graph.effects(it)));
        let mentioned = BTreeSet::from_iter(effects.iter().flat_map(|it| &it.mentions).copied());
        let is_unread = |adt: &DefId| {
            let item = store.item(*adt);
            item.as_adt().is_some_and(|it| it.kind == AdtKind::Enum)
                && item.generics.params.is_empty()
                && api.is_selected(*adt)
                && !api.has_lifetimes(*adt)
                && effects.iter().all(|it| {
                    !it.is_partly_unread && !it.reads.contains(adt) && !it.exposes.contains(adt)
                })
        };
        let types = mentioned.into_iter().filter(is_unread).map(|adt| Ty::adt(adt, Vec::new()));
        types.filter(|it| !self.lowerer.needs_drop(it)).collect()
    }

    /// With the context that holds a value of the type alone.
    fn ticketed(&mut self, adt: DefId) -> Option<(usize, Ticketed)> {
        let (item, ty) = (self.store.item(adt), Ty::adt(adt, Vec::new()));
        let is_closed = self.api.is_abstract(&ty)
            && self.api.is_exported(adt)
            && self.api.has_only_hidden_fields(adt)
            && item.generics.params.is_empty()
            && !self.api.has_lifetimes(adt);
        (is_closed && self.lowerer.needs_drop(&ty) && self.family_of(&ty).is_none())
            .then_some(())?;
        let offset = self.lowerer.scalars(&ty)?.into_iter().find(|it| it.is_address)?.offset;
        let variable = super::context::Variable::new(ty.clone(), Kind::Abstract);
        (self.storage(&variable).ok()? == ty).then_some(())?;
        let id = *self.contexts.ids.get(&vec![variable])?;
        let boundary = &self.steps.boundaries[id];
        Some((id, Ticketed { ty, offset, consume: boundary.consume, produce: boundary.produce[0] }))
    }
}
