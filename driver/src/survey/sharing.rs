//! Which methods change memory that others may be looking at.

use std::collections::BTreeSet;

use super::fresh::fresh_callees;
use super::{Survey, adt_of, adts_in, field_types};
use crate::model::{DefId, TyKind};

impl Survey<'_> {
    /// Whether the function may change memory other than that of values which it has to itself.
    pub fn mutates(&self, function: DefId) -> bool {
        // To call a method that takes `&mut self`, it must own the value or have cast a pointer.
        let is_exclusive = |def: DefId| {
            let entry = self.entries.iter().find(|entry| entry.def == def);
            let has_owner = entry.is_some_and(|entry| {
                !entry.is_standalone()
                    && entry.subjects.iter().all(|&(position, adt)| {
                        !self.has_lifetimes(adt)
                            && !matches!(
                                entry.signature.inputs[position].kind(),
                                TyKind::Ref { mutable: false, .. }
                            )
                    })
            });
            has_owner || self.is_abstract_destructor(def)
        };
        let effects = self.graph.effects(function);
        let finds_memory = self.graph.may(function, |effects| {
            effects.conjures || effects.calls_foreign || effects.is_partly_unread
        });
        let fresh = match self.store.body(function) {
            Ok(body) if !finds_memory => fresh_callees(self.store, &body),
            _ => BTreeSet::new(),
        };
        let callees = effects.callees.difference(&fresh).copied().filter(|&def| !is_exclusive(def));
        let reached = self.graph.reach(callees, |def| !is_exclusive(def));
        effects.mutates || reached.into_iter().any(|def| self.graph.effects(def).mutates)
    }

    /// The entries that take the type by shared reference and may yet change it, by their index.
    pub fn meddlers(&self, adt: DefId) -> Vec<usize> {
        let meddles = |&id: &usize| {
            let entry = &self.entries[id];
            let is_shared = |&(position, subject): &(usize, DefId)| {
                subject == adt
                    && matches!(
                        entry.signature.inputs[position].kind(),
                        TyKind::Ref { mutable: false, .. }
                    )
            };
            let lends = || {
                adts_in(&entry.signature.output)
                    .into_iter()
                    .any(|view| view != adt && self.is_view(view) && !self.only_reads(view))
            };
            entry.subjects.iter().any(is_shared) && (self.mutates(entry.def) || lends())
        };
        self.meddlers
            .borrow_mut()
            .entry(adt)
            .or_insert_with(|| (0..self.entries.len()).filter(meddles).collect())
            .clone()
    }

    /// Whether some code may leave the type, or one that it holds, in a state that its own
    /// constructors and operations do not, as a wrapper in the same module can.
    pub fn is_tampered_with(&self, adt: DefId) -> bool {
        let (mut held, mut pending) = (BTreeSet::new(), vec![adt]);
        while let Some(adt) = pending.pop() {
            if self.is_selected(adt) && held.insert(adt) {
                pending.extend(field_types(self.store, adt).iter().flat_map(adts_in));
            }
        }
        let mut entries =
            self.entries.iter().filter(|entry| entry.types().all(|own| !self.is_view(own)));
        entries.any(|entry| {
            entry.opens.iter().any(|opened| {
                held.contains(opened) && entry.types().all(|own| own != *opened && own != adt)
            })
        })
    }

    /// Whether the function does nothing to the crate's types that a caller outside could not.
    pub fn uses_only_entries(&self, function: DefId) -> bool {
        let is_inside = |def: DefId| {
            self.is_selected(def)
                && !self.is_abstract_destructor(def)
                && self.entries.iter().all(|entry| entry.def != def)
        };
        self.graph.reach([function], is_inside).into_iter().all(|body| {
            let effects = self.graph.effects(body);
            !self.holds_unsafe(body)
                && !effects.is_partly_unread
                && effects.reads.union(&effects.writes).all(|&adt| !self.is_sensitive(adt))
        })
    }

    fn is_view(&self, adt: DefId) -> bool {
        self.abstract_types.contains(&adt) && self.has_lifetimes(adt)
    }

    /// Whether no operation of the type, nor its destructor, changes memory outside the value.
    pub fn only_reads(&self, adt: DefId) -> bool {
        let operations = self
            .entries
            .iter()
            .filter(|entry| entry.subjects.iter().any(|&(_, subject)| subject == adt));
        let mut functions = operations
            .map(|entry| entry.def)
            .chain(self.graph.destructors(&self.generic_type(adt)));
        !functions.any(|def| self.mutates(def))
    }

    pub fn is_abstract_destructor(&self, def: DefId) -> bool {
        let container = self.store.parent(def).map(|parent| self.store.item(parent));
        container.as_ref().and_then(|container| container.as_impl()).is_some_and(|definition| {
            let implemented = definition.trait_ref.as_ref().map(|trait_ref| trait_ref.def);
            implemented == Some(self.store.std_type("ops::Drop"))
                && adt_of(&definition.self_ty).is_some_and(|adt| self.abstract_types.contains(&adt))
        })
    }
}
