//! Which methods change memory that others may be looking at.

use std::collections::BTreeSet;

use super::{Api, Entry, adt_of, adts_in, is_cell, mutability};
use crate::model::{DefId, Ty, Visibility};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Mutates,
    HidesParameter,
    WritesShared,
    HasSharedWriters,
    IsPassive,
    IsPresumedReader,
}

impl Api<'_> {
    /// Whether the function may change memory other than that of values which it has to itself.
    pub fn mutates(&self, function: DefId) -> bool {
        self.remember(Question::Mutates, function, || {
            let is_inside = |def: DefId| !self.is_exclusive(def) && !self.is_presumed_reader(def);
            let mut reached = self.graph.reach([function], is_inside).into_iter();
            !self.is_presumed_reader(function) && reached.any(|def| self.graph.effects(def).mutates)
        })
    }

    /// Each step of a type asks the same again.
    pub(super) fn remember(
        &self,
        question: Question,
        def: DefId,
        answer: impl FnOnce() -> bool,
    ) -> bool {
        if let Some(&known) = self.answers.borrow().get(&(question, def)) {
            return known;
        }
        let answer = answer();
        self.answers.borrow_mut().insert((question, def), answer);
        answer
    }

    /// To call a method that takes `&mut self`, code must own the value or have cast a pointer.
    pub(super) fn is_exclusive(&self, def: DefId) -> bool {
        let entry = self.entries.iter().find(|entry| entry.def == def);
        let has_owner = entry.is_some_and(|entry| {
            entry.types.iter().any(|adt| entry.opens.contains(adt))
                && entry.subjects.iter().all(|&(position, adt)| {
                    !self.has_lifetimes(adt)
                        && mutability(&entry.signature.inputs[position]) != Some(false)
                })
        });
        has_owner || self.is_abstract_destructor(def)
    }

    /// Whether the entry, or what it returns, may change what it is given by shared reference.
    pub fn writes_shared(&self, entry: &Entry) -> bool {
        // Code that it calls back could run a writer, and then nothing stays frozen.
        let has_writers = || entry.subjects.iter().any(|it| self.has_shared_writers(it.1));
        self.seems_to_write(entry) || self.is_presumed_reader(entry.def) && has_writers()
    }

    fn seems_to_write(&self, entry: &Entry) -> bool {
        let output = &entry.signature.output;
        let is_writer = |view: DefId| self.is_view(view) && !self.only_reads(view);
        self.remember(Question::WritesShared, entry.def, || {
            self.mutates(entry.def)
                || self.shows_cell(output)
                || output.any(&mut |part| mutability(part) == Some(true))
                || adts_in(output).into_iter().any(is_writer)
        })
    }

    /// Whether safe code can change a value of the type through a shared reference to it.
    pub fn has_shared_writers(&self, adt: DefId) -> bool {
        self.remember(Question::HasSharedWriters, adt, || {
            self.shows_cell(&self.generic_type(adt))
                || self.entries.iter().any(|entry| {
                    let is_shared = |&(position, subject): &(usize, DefId)| {
                        subject == adt
                            && mutability(&entry.signature.inputs[position]) == Some(false)
                    };
                    entry.subjects.iter().any(is_shared) && self.seems_to_write(entry)
                })
        })
    }

    /// Whether safe code can get at a cell in a value of the type, without a method of the crate's.
    pub fn shows_cell(&self, ty: &Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty.clone()], BTreeSet::new());
        while let Some(ty) = pending.pop() {
            for adt in adts_in(&ty).into_iter().filter(|&adt| seen.insert(adt)) {
                let item = self.store.item(adt);
                if is_cell(self.store, &self.generic_type(adt))
                    && !matches!(&*item.name, "Arc" | "Weak" | "Ordering")
                {
                    return true;
                }
                let variants = item.as_adt().into_iter().flat_map(|adt| &adt.variants);
                let visible = variants
                    .flat_map(|it| &it.fields)
                    .filter(|it| it.visibility == Visibility::Public);
                pending.extend(visible.map(|field| field.ty.clone()));
            }
        }
        false
    }

    /// Whether making a value of the type, using it and dropping it change nothing but that value.
    pub fn is_passive(&self, adt: DefId) -> bool {
        let lends = |entry: &&Entry| {
            !entry.subjects.is_empty() && adts_in(&entry.signature.output).contains(&adt)
        };
        self.remember(Question::IsPassive, adt, || {
            self.only_reads(adt)
                && !self.shows_cell(&self.generic_type(adt))
                && !self.entries.iter().filter(lends).any(|entry| self.mutates(entry.def))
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
        !functions.any(|def| self.mutates(def) || self.is_presumed_reader(def))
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
