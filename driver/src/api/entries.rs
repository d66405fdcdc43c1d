//! Finds the functions that a caller may call with any arguments.
//!
//! Privacy is what lets unsafe code rely on a field, so these are the safe functions that are visible
//! outside their module. Any other function is checked in the contexts in which it is called.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::lifetimes::{leaves, peel};
use super::{Api, adt_of, adts_in, field_types, is_raw_pointer};
use crate::model::{DefId, ItemKind, LocalDecl, Signature, Ty, TyKind, Visibility};
use crate::store::CrateKind;

#[derive(Clone, Debug)]
pub struct Entry {
    pub def: DefId,
    pub signature: Signature,
    /// The inputs that are values of abstract types or references to them, each with that type.
    pub subjects: Vec<(usize, DefId)>,
    /// The abstract types anywhere in its signature.
    pub types: BTreeSet<DefId>,
    /// The abstract types whose insides it uses other than through their own entries.
    pub opens: BTreeSet<DefId>,
    /// Whether only the library's own code can call it.
    pub is_internal: bool,
}

impl Api<'_> {
    pub(super) fn find_entries(&mut self) {
        let private_apis = self.private_apis();
        let is_abstract = |&&adt: &&DefId| {
            let item = self.store.item(adt);
            let is_reachable =
                item.visibility != Visibility::Private || private_apis.contains(&adt);
            item.as_adt().is_some()
                && is_reachable
                && (self.has_hidden_field(adt) || self.is_sensitive(adt) || self.holds_state(adt))
        };
        self.abstract_types = self.items.iter().filter(is_abstract).copied().collect();

        let is_candidate = |def: &DefId| self.is_candidate(*def, &private_apis);
        let mut candidates: Vec<DefId> =
            self.functions.iter().copied().filter(is_candidate).collect();
        // All callers of a function that is not exported are in sight, so one whose arguments no
        // other caller could make is left to them. That may in turn take away a constructor.
        loop {
            let set = candidates.iter().copied().collect();
            self.entries = candidates.iter().filter_map(|&def| self.entry(def, &set)).collect();
            self.find_obtainable();
            let is_kept = |entry: &&Entry| {
                self.is_exported(entry.def) && !self.is_for_c(entry)
                    || self.is_callable(entry) && (!entry.is_internal || self.stands_alone(entry))
            };
            let kept: Vec<DefId> =
                self.entries.iter().filter(is_kept).map(|entry| entry.def).collect();
            if kept.len() == candidates.len() {
                return;
            }
            candidates = kept;
        }
    }

    /// Whether an internal function can be tried apart from its real callers: its types are internal
    /// too, and no code but that of their own entries uses their insides.
    fn stands_alone(&self, entry: &Entry) -> bool {
        let is_tampered_with = |adt: &DefId| {
            let mut others = self.entries.iter().filter(|other| !other.types.contains(adt));
            others.any(|other| other.opens.contains(adt))
        };
        entry.types.iter().all(|adt| self.is_internal(*adt) && !is_tampered_with(adt))
    }

    /// Whether the type has methods, and fields with hidden state. Those either borrow, as the `Entry` of a
    /// map does, or its own unsafe code may rely on them.
    fn holds_state(&self, adt: DefId) -> bool {
        let mut held: Vec<DefId> = field_types(self.store, adt).iter().filter_map(adt_of).collect();
        held.retain(|&it| self.is_selected(it) && self.has_hidden_field(it));
        let has_view = held.iter().any(|&it| self.has_lifetimes(it));
        let mut methods = self.functions.iter().filter(|&&def| self.self_type(def) == Some(adt));
        !held.is_empty() && methods.any(|&def| has_view || self.holds_unsafe(def))
    }

    /// Whether the type only carries values of its parameters to the caller, as an error may. Nothing holds one,
    /// and only its own safe methods take one, so no unsafe code can rely on it.
    pub fn is_carrier(&self, adt: DefId) -> bool {
        let is_param = |ty: &Ty| matches!(ty.kind(), TyKind::Param { .. });
        let holds_it = |&def: &DefId| {
            self.store.item(def).as_adt().is_some()
                && field_types(self.store, def).iter().any(|it| adts_in(it).contains(&adt))
        };
        let relies = |&def: &DefId| {
            let item = self.store.item(def);
            let inputs = item.as_function().into_iter().flat_map(|it| &it.signature.inputs);
            let is_own = self.self_type(def) == Some(adt);
            match is_own {
                true => self.reaches_unsafe.contains(&def),
                false => inputs.flat_map(adts_in).any(|it| it == adt),
            }
        };
        let fields = field_types(self.store, adt);
        !fields.is_empty()
            && fields.iter().all(is_param)
            && !self.items.iter().any(holds_it)
            && !self.functions.iter().any(relies)
    }

    /// Whether an abstract type can also be taken apart.
    pub fn is_composite(&self, ty: &Ty) -> bool {
        adt_of(ty).is_some_and(|adt| self.is_plain_data(adt) && self.abstract_types.contains(&adt))
    }

    /// Whether only its symbol makes the function visible.
    fn is_for_c(&self, entry: &Entry) -> bool {
        let item = self.store.item(entry.def);
        item.as_function().is_some_and(|function| function.symbol.is_some())
            && !self.exported.contains(&entry.def)
    }

    pub fn is_main(&self, def: DefId) -> bool {
        self.store.crate_kind(self.store.crate_of(def)) == CrateKind::Binary
            && self.store.function_name(def) == "main"
    }

    fn is_candidate(&self, def: DefId, private_apis: &FxHashSet<DefId>) -> bool {
        let item = self.store.item(def);
        if item.as_function().is_none_or(|function| function.signature.is_unsafe) {
            return false;
        }
        let is_visible = |def: DefId| {
            !self.is_selected(def)
                || self.store.item(def).visibility != Visibility::Private
                || private_apis.contains(&def)
        };
        let Some(container) = item.parent.map(|parent| self.store.item(parent)) else {
            return false;
        };
        match &container.kind {
            ItemKind::Impl(definition) => {
                let implemented = definition.trait_ref.as_ref().map(|trait_ref| trait_ref.def);
                let is_private_api = || {
                    adt_of(&definition.self_ty).is_some_and(|adt| {
                        private_apis.contains(&adt) && self.is_used_from_outside(def, adt)
                    })
                };
                implemented != Some(self.store.std_type("ops::Drop"))
                    && implemented.into_iter().chain(adts_in(&definition.self_ty)).all(is_visible)
                    && (is_visible(def) || is_private_api())
            }
            ItemKind::Trait(_) => is_visible(container.def),
            ItemKind::Module => is_visible(def) || self.is_main(def) || self.store.is_test(def),
            _ => false,
        }
    }

    /// The visible constants and statics that hold an abstract type and make it from its fields.
    pub fn literal_values(&self) -> Vec<(DefId, DefId)> {
        let mut values = Vec::new();
        for &def in &self.items {
            let item = self.store.item(def);
            let is_value =
                matches!(item.kind, ItemKind::Const { has_body: true } | ItemKind::Static(_));
            let Some(body) = (is_value && item.visibility != Visibility::Private)
                .then(|| self.store.body(def).ok())
                .flatten()
            else {
                continue;
            };
            let is_entry = |def| self.entries.iter().any(|entry| entry.def == def);
            let inside = self.graph.reach([def], |def| self.is_selected(def) && !is_entry(def));
            let is_made = |adt: &DefId| {
                self.abstract_types.contains(adt)
                    && self.is_sensitive(*adt)
                    && inside.iter().any(|&body| self.opens(body).contains(adt))
            };
            values.extend(
                adts_in(&body.locals[0].ty).into_iter().filter(is_made).map(|adt| (def, adt)),
            );
        }
        values
    }

    /// The types of which other crates can make any value from its fields.
    pub fn exported_plain_types(&self) -> Vec<DefId> {
        let is_plain = |def: &DefId| {
            self.store.item(*def).as_adt().is_some() && !self.abstract_types.contains(def)
        };
        self.items
            .iter()
            .copied()
            .filter(|def| self.exported.contains(def))
            .filter(is_plain)
            .collect()
    }

    /// The statics that other crates can change in safe code.
    pub fn exported_statics(&self) -> Vec<DefId> {
        let is_open = |def: &DefId| match &self.store.item(*def).kind {
            ItemKind::Static(own) => {
                !own.mutable && self.is_exported(*def) && self.shows_cell(&own.ty)
            }
            _ => false,
        };
        self.items.iter().copied().filter(is_open).collect()
    }

    /// The exported constants and statics through which other crates can call code with unsafe
    /// operations, by a function pointer or a trait object.
    pub fn exported_callables(&self) -> Vec<DefId> {
        let is_callable = |def: &DefId| {
            let is_value = matches!(
                self.store.item(*def).kind,
                ItemKind::Const { has_body: true } | ItemKind::Static(_)
            );
            let makes_code = |local: &LocalDecl| {
                local.ty.any(&mut |part| match part.kind() {
                    TyKind::FnPtr(signature) => !signature.is_unsafe,
                    kind => matches!(kind, TyKind::Dyn { .. }),
                })
            };
            is_value
                && self.is_exported(*def)
                && self.store.body(*def).is_ok_and(|body| body.locals.iter().any(makes_code))
        };
        self.items.iter().copied().filter(is_callable).collect()
    }

    /// The items that call `def`.
    fn callers(&self, def: DefId) -> Vec<DefId> {
        let calls = |function: &DefId| {
            *function != def
                && self
                    .with_closures(*function)
                    .into_iter()
                    .any(|body| self.graph.effects(body).callees.contains(&def))
        };
        self.functions.iter().copied().filter(calls).collect()
    }

    /// Whether a private method is called by code that is not the type's own, or not at all.
    fn is_used_from_outside(&self, method: DefId, adt: DefId) -> bool {
        let (callers, own) = (self.callers(method), self.with_results(adt));
        callers.is_empty()
            || callers.into_iter().any(|caller| !self.serves(caller, &own, &mut Vec::new()))
    }

    /// Whether the function is a method of one of `types`, or is only there for such methods.
    fn serves(&self, function: DefId, types: &BTreeSet<DefId>, seen: &mut Vec<DefId>) -> bool {
        if seen.contains(&function)
            || self.self_type(function).is_some_and(|adt| types.contains(&adt))
        {
            return true;
        }
        seen.push(function);
        let callers = self.callers(function);
        !callers.is_empty()
            && self.store.item(function).visibility == Visibility::Private
            && callers.into_iter().all(|caller| self.serves(caller, types, seen))
    }

    /// The type, and the types of its crate that its methods return, such as its iterators.
    fn with_results(&self, adt: DefId) -> BTreeSet<DefId> {
        let (mut types, mut pending) = (BTreeSet::new(), vec![adt]);
        while let Some(adt) = pending.pop() {
            if self.is_selected(adt) && types.insert(adt) {
                for &method in
                    self.functions.iter().filter(|&&def| self.self_type(def) == Some(adt))
                {
                    let item = self.store.item(method);
                    let results = item
                        .as_function()
                        .map(|function| leaves(self.store, &function.signature.output));
                    pending.extend(results.iter().flatten().filter_map(adt_of));
                }
            }
        }
        types
    }

    /// The private types of a program that the code beside them uses only through their methods.
    /// Nothing but habit protects those, and they are checked as if they had a module of their own.
    fn private_apis(&self) -> FxHashSet<DefId> {
        let mut apis = FxHashSet::default();
        for &adt in &self.items {
            let is_program = self.store.crate_kind(self.store.crate_of(adt)) == CrateKind::Binary;
            if !is_program || !self.is_sensitive(adt) || self.has_lifetimes(adt) {
                continue;
            }
            let own = self.with_results(adt);
            let holds_it = |other: &DefId| {
                !own.contains(other)
                    && field_types(self.store, *other).iter().any(|ty| adts_in(ty).contains(&adt))
            };
            let opens_it = |function: &&DefId| {
                self.with_closures(**function)
                    .into_iter()
                    .any(|body| self.opens(body).contains(&adt))
            };
            let is_part = self.sensitive.iter().any(holds_it);
            let is_in_own_module = self.store.item(adt).visibility != Visibility::Private
                && self.store.parent(adt).and_then(|module| self.store.parent(module)).is_some();
            if !is_part
                && !is_in_own_module
                && self
                    .functions
                    .iter()
                    .filter(opens_it)
                    .all(|&def| self.serves(def, &own, &mut Vec::new()))
            {
                apis.extend(own);
            }
        }
        apis
    }

    /// The types whose invariants the body could break, or relies on.
    fn opens(&self, body: DefId) -> BTreeSet<DefId> {
        let effects = self.graph.effects(body);
        if self.holds_unsafe(body) {
            &(&effects.writes | &effects.reads) | &effects.exposes
        } else {
            effects.writes.clone()
        }
    }

    fn entry(&self, def: DefId, entries: &FxHashSet<DefId>) -> Option<Entry> {
        let item = self.store.item(def);
        let signature = item.as_function()?.signature.clone();
        let inside = self.graph.reach([def], |def| {
            self.is_selected(def) && !entries.contains(&def) && !self.is_abstract_destructor(def)
        });
        let mut opens: BTreeSet<DefId> = inside.iter().flat_map(|&body| self.opens(body)).collect();
        // What is read from a field may be handed to unsafe code in a private function.
        if inside.iter().any(|&body| self.holds_unsafe(body)) {
            opens.extend(inside.iter().flat_map(|&body| self.graph.effects(body).reads.clone()));
        }
        opens.extend(self.self_type(def));
        opens.retain(|adt| self.abstract_types.contains(adt));

        let is_internal = self.is_internal(def);
        // To other crates, an internal type behind `impl Trait` is just that trait.
        let is_visible = |adt: &DefId| {
            self.abstract_types.contains(adt) && (is_internal || !self.is_internal(*adt))
        };
        let subject = |(position, input)| Some((position, adt_of(peel(input)).filter(is_visible)?));
        let subjects = signature.inputs.iter().enumerate().filter_map(subject).collect();
        let mentioned = signature.inputs.iter().chain([&signature.output]).flat_map(adts_in);
        let types = mentioned.filter(is_visible).collect();
        Some(Entry { def, signature, subjects, types, opens, is_internal })
    }

    fn find_obtainable(&mut self) {
        self.obtainable.clear();
        loop {
            let callable = self.entries.iter().filter(|entry| self.is_callable(entry));
            let mut new: Vec<DefId> =
                callable.flat_map(|it| adts_in(&it.signature.output)).collect();
            let composites = self.obtainable.iter().filter(|&&adt| self.is_plain_data(adt));
            new.extend(
                composites
                    .flat_map(|&adt| field_types(self.store, adt))
                    .flat_map(|it| adts_in(&it)),
            );
            new.retain(|adt| !self.obtainable.contains(adt));
            if new.is_empty() {
                return;
            }
            self.obtainable.extend(new);
        }
    }

    fn is_callable(&self, entry: &Entry) -> bool {
        entry.signature.inputs.iter().all(|input| self.may_be_made(input, &mut Vec::new()))
    }

    /// False for a type of which a caller surely cannot make every value.
    pub(super) fn may_be_made(&self, ty: &Ty, seen: &mut Vec<DefId>) -> bool {
        !ty.any(&mut |part| match part.kind() {
            _ if is_raw_pointer(self.store, part) => true,
            TyKind::Adt { def, .. } if self.abstract_types.contains(def) => {
                !self.obtainable.contains(def)
            }
            TyKind::Adt { def, .. }
                if self.store.crate_of(*def) != self.store.models() && !seen.contains(def) =>
            {
                seen.push(*def);
                self.has_hidden_field(*def)
                    || !field_types(self.store, *def)
                        .iter()
                        .all(|field| self.may_be_made(field, seen))
            }
            TyKind::Dyn { .. } | TyKind::FnPtr(_) | TyKind::Unknown(_) => true,
            _ => false,
        })
    }
}
