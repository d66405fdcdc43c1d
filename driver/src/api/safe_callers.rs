//! Finds the methods that do nothing that a safe caller in another crate could not do.
//!
//! Guarantees that a *safe caller* has no unsafe code, cannot leak, and uses the crate's types only through
//! entries, or through fields that only such code touches. So it is safe if the entries that it calls
//! are safe for every caller, and needs no proof of its own.

use std::collections::{BTreeMap, BTreeSet};

use super::{Api, field_types, is_raw_pointer};
use crate::contracts;
use crate::model::{AdtKind, DefId, ItemKind, Ty, TyKind};

/// The code of an entry or a destructor, up to the others that it calls.
#[derive(Default)]
struct Inside {
    bodies: Vec<DefId>,
    callees: BTreeSet<DefId>,
    /// The types with hidden state whose fields it uses.
    touched: BTreeSet<DefId>,
    /// The types of which it may hold a value.
    held: BTreeSet<DefId>,
}

pub struct SafeCaller {
    /// Itself, and the private code that it runs.
    pub bodies: Vec<DefId>,
    /// The entries and destructors that it may call.
    pub callees: BTreeSet<DefId>,
}

impl Api<'_> {
    pub(super) fn find_safe_callers(&self) -> BTreeMap<DefId, SafeCaller> {
        // A stated invariant is checked after every method.
        if self.functions.iter().any(|&def| contracts::is_invariant(self.store, def)) {
            return BTreeMap::new();
        }
        let destructors = self.functions.iter().filter(|&&def| self.is_abstract_destructor(def));
        let entries = self.entries.iter().map(|entry| &entry.def);
        let doors: BTreeSet<DefId> =
            entries.chain(destructors).copied().filter(|&def| !self.is_internal(def)).collect();
        let insides = doors.iter().map(|&def| (def, self.inside(def, &doors)));
        let (mut safe, mut others): (Vec<_>, Vec<_>) =
            insides.partition(|(_, inside)| self.is_plainly_safe(inside));

        // What other code makes or takes may be in a state that no entry gives.
        let mut suspect: BTreeSet<DefId> = self.sensitive.iter().copied().collect();
        loop {
            suspect.extend(others.drain(..).flat_map(|(_, inside)| inside.held));
            others.extend(safe.extract_if(.., |(_, inside)| !inside.touched.is_disjoint(&suspect)));
            if others.is_empty() {
                break;
            }
        }
        // Other free functions get obligations, which also search them for faults.
        let is_async =
            |def: DefId| self.store.item(def).as_function().is_some_and(|it| it.is_async);
        let is_method = |def: DefId| match self.entries.iter().find(|entry| entry.def == def) {
            Some(entry) => {
                let mut signature = entry.signature.inputs.iter().chain([&entry.signature.output]);
                !entry.types.is_empty()
                    || is_async(def)
                    || signature.any(|it| !self.held_by_records(it).is_empty())
            }
            None => self.self_type(def).is_some_and(|adt| !suspect.contains(&adt)),
        };
        let methods = safe.into_iter().filter(|(def, _)| is_method(*def));
        methods
            .map(|(def, Inside { bodies, callees, .. })| (def, SafeCaller { bodies, callees }))
            .collect()
    }

    fn inside(&self, door: DefId, doors: &BTreeSet<DefId>) -> Inside {
        // A `Name(Buffer)` is dropped by the destructor of `Buffer`, which the obligations of `Name` run. That will do
        // for code that has no `Buffer` but those in a `Name`.
        let inside =
            self.up_to(door, |def| doors.contains(&def) || self.is_abstract_destructor(def));
        let mentions =
            inside.bodies.iter().flat_map(|&body| self.graph.effects(body).mentions.clone());
        let is_open = |adt: &DefId| self.is_internal(*adt) || !self.abstract_types.contains(adt);
        let own = self.held_through(mentions.collect(), is_open);
        let drops_own = |def: &DefId| {
            !doors.contains(def) && self.self_type(*def).is_some_and(|adt| own.contains(&adt))
        };
        match inside.callees.iter().any(drops_own) {
            true => self.up_to(door, |def| doors.contains(&def)),
            false => inside,
        }
    }

    fn up_to(&self, door: DefId, is_door: impl Fn(DefId) -> bool) -> Inside {
        let bodies = self.graph.reach([door], |def| self.is_selected(def) && !is_door(def));
        let (mut inside, mut pending) = (Inside::default(), Vec::new());
        for effects in bodies.iter().map(|&body| self.graph.effects(body)) {
            inside.callees.extend(effects.callees.iter().filter(|def| !bodies.contains(def)));
            inside.touched.extend(effects.reads.iter().chain(&effects.writes));
            pending.extend(&effects.mentions);
        }
        // No state of mere numbers and addresses can make a read of them fault.
        let effects = || bodies.iter().map(|&body| self.graph.effects(body));
        if effects().all(|it| !it.calls_back) && self.gives_only_data(door) {
            let is_written = |adt: &DefId| effects().any(|it| it.writes.contains(adt));
            inside.touched.retain(|adt| is_written(adt) || !self.is_numbers(*adt));
        }
        inside.touched.retain(|&adt| {
            self.is_sensitive(adt) || self.abstract_types.contains(&adt) && !self.is_plain_data(adt)
        });
        Inside { bodies, held: self.held_through(pending, |_| true), ..inside }
    }

    /// Whether its result borrows nothing, and has no type of the selected crates.
    fn gives_only_data(&self, door: DefId) -> bool {
        self.store.item(door).as_function().is_some_and(|function| {
            !function.signature.output.any(&mut |part| match part.kind() {
                TyKind::Adt { def, .. } => self.is_selected(*def) || self.has_lifetimes(*def),
                kind => !matches!(kind, TyKind::Bool | TyKind::Int(_) | TyKind::Tuple(_)),
            })
        })
    }

    /// Whether its fields are integers, raw pointers, and internal types that have only those.
    fn is_numbers(&self, adt: DefId) -> bool {
        fn holds(api: &Api, ty: &Ty) -> bool {
            match ty.kind() {
                TyKind::Array(element, _) => holds(api, element),
                TyKind::Adt { def, .. } if api.is_selected(*def) => {
                    api.is_internal(*def) && api.is_numbers(*def)
                }
                kind => matches!(kind, TyKind::Int(_)) || is_raw_pointer(api.store, ty),
            }
        }
        self.store.item(adt).as_adt().is_some_and(|it| it.kind == AdtKind::Struct)
            && field_types(self.store, adt).iter().all(|field| holds(self, field))
    }

    fn is_plainly_safe(&self, inside: &Inside) -> bool {
        // Code that is not read, or that finds memory by itself, may touch any state that the crate has.
        let is_static = |&def: &DefId| matches!(self.store.item(def).kind, ItemKind::Static(_));
        let has_state = !self.abstract_types.is_empty()
            || !self.sensitive.is_empty()
            || self.items.iter().any(is_static);
        let is_safe = |&body: &DefId| {
            let effects = self.graph.effects(body);
            !(self.holds_unsafe(body)
                || has_state && (effects.is_partly_unread || effects.conjures)
                || effects.may_leak)
        };
        inside.bodies.iter().all(is_safe)
            && inside.callees.iter().all(|&def| self.is_selected(def) && self.takes_anything(def))
    }

    /// If not, the function has no proof, though a caller of it may have one.
    fn takes_anything(&self, def: DefId) -> bool {
        let Some(entry) = self.entries.iter().find(|entry| entry.def == def) else { return true };
        let is_unsafe = |def: DefId| {
            self.is_selected(def) && self.store.item(def).as_trait().is_some_and(|it| it.is_unsafe)
        };
        entry.signature.inputs.iter().all(|input| self.may_be_made(input, &mut Vec::new()))
            && !self.store.item(def).generics.bounds.iter().any(|it| is_unsafe(it.trait_ref.def))
    }
}
