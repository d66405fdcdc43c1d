//! Chooses the generic arguments with which an entry is called.

use std::rc::Rc;

use shapecheck_ir::{SpanId, Text};

use super::{Client, EntryId};
use crate::lowering::{Arguments, Callee, Flavour, Unfit};
use crate::model::{Bound, DefId, Generics, TraitRef, Ty, TyKind, ValuePath};
use crate::survey::{adt_of, leaves, peel};

/// One instance of an entry.
pub struct Call {
    pub entry: EntryId,
    /// As the report has it.
    pub name: Text,
    pub span: SpanId,
    pub callee: Callee,
    pub assumptions: Vec<Text>,
}

impl Client<'_, '_> {
    /// The instances of an entry that take or make a `ty`; of a standalone entry, all that matter.
    pub(super) fn calls(&mut self, entry: EntryId, ty: Option<&Ty>) -> Vec<Rc<Call>> {
        let key = (entry, ty.cloned());
        if let Some(calls) = self.calls.get(&key) {
            return calls.clone();
        }
        let calls = self.instantiate_entry(entry, ty).unwrap_or_else(|unfit| {
            self.note_unfit(entry, unfit);
            Vec::new()
        });
        self.calls.insert(key, calls.clone());
        calls
    }

    /// The type in the entry's signature that makes it an operation or a constructor of `adt`.
    pub(super) fn pattern(&self, entry: EntryId, adt: DefId) -> Option<Ty> {
        let entry = &self.survey.entries[entry];
        let subject = entry.subjects.iter().find(|(_, subject)| *subject == adt);
        let result = || {
            leaves(self.store, &entry.signature.output)
                .into_iter()
                .find(|leaf| adt_of(leaf) == Some(adt))
        };
        match subject {
            Some(&(position, _)) if !entry.constructs.contains(&adt) => {
                Some(peel(&entry.signature.inputs[position]).clone())
            }
            _ => result(),
        }
    }

    fn instantiate_entry(
        &mut self,
        entry: EntryId,
        ty: Option<&Ty>,
    ) -> Result<Vec<Rc<Call>>, Unfit> {
        let generics = self.generics(entry);
        let mut known = vec![None; generics.params.len()];
        let mut alike = known.clone();
        if let Some(ty) = ty {
            let pattern = adt_of(ty).and_then(|adt| self.pattern(entry, adt));
            if !pattern.is_some_and(|pattern| pattern.matches(ty, &mut known)) {
                return Err(Unfit::Never);
            }
            // Were `List<U>` in `List<T>::eq` a new type each time, there would be no end of them.
            alike = known.clone();
            let signature = &self.survey.entries[entry].signature;
            for part in signature.inputs.iter().chain([&signature.output]) {
                part.walk(&mut |part| {
                    let mut attempt = alike.clone();
                    if adt_of(part) == adt_of(ty) && part.matches(ty, &mut attempt) {
                        alike = attempt;
                    }
                });
            }
        }
        let (known, arguments) = match self.complete(&generics, &alike) {
            Err(Unfit::Never) if alike != known => (&known, self.complete(&generics, &known)?),
            result => (&alike, result?),
        };
        let chosen: Vec<Ty> = arguments
            .types
            .iter()
            .zip(known)
            .filter(|(_, known)| known.is_none())
            .map(|(ty, _)| ty.clone())
            .collect();
        let mut calls = vec![self.call(entry, arguments)?];
        if chosen.iter().any(|ty| matches!(ty.kind(), TyKind::Const(_)))
            || self.observes_layout(&chosen)
        {
            for flavour in [Flavour::Copy, Flavour::Empty] {
                if let Ok(arguments) = self.lowerer.complete_arguments(&generics, known, flavour) {
                    calls.push(self.call(entry, arguments)?);
                }
            }
        }
        Ok(calls)
    }

    /// A method of a trait also needs `Self` to implement that trait.
    fn generics(&self, entry: EntryId) -> Generics {
        let item = self.store.item(self.survey.entries[entry].def);
        let mut generics = item.generics.clone();
        if let Some(parent) = item
            .parent
            .map(|parent| self.store.item(parent))
            .filter(|parent| parent.as_trait().is_some())
        {
            let trait_ref = TraitRef { def: parent.def, args: parent.generics.identity() };
            generics.bounds.insert(0, Bound { trait_ref, bindings: Vec::new() });
        }
        generics
    }

    /// Fills in the parameters that are not known, with types that own memory if they may.
    pub(super) fn complete(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
    ) -> Result<Arguments, Unfit> {
        match self.lowerer.complete_arguments(generics, known, Flavour::Owning) {
            Err(Unfit::NeedsCopy) => {
                self.lowerer.complete_arguments(generics, known, Flavour::Copy)
            }
            result => result,
        }
    }

    /// Whether the code lowered so far depends on the size of a stand-in in one of these types.
    pub(super) fn observes_layout(&mut self, types: &[Ty]) -> bool {
        let stand_ins: Vec<Ty> = types.iter().flat_map(stand_ins).collect();
        if !stand_ins.is_empty() {
            self.lowerer.drain();
        }
        stand_ins.iter().any(|stand_in| self.lowerer.is_layout_observed(stand_in))
    }

    fn call(&mut self, entry: EntryId, arguments: Arguments) -> Result<Rc<Call>, Unfit> {
        let def = self.survey.entries[entry].def;
        let callee = self
            .lowerer
            .function(&ValuePath::Item { def, args: arguments.types })
            .map_err(Unfit::Unsupported)?;
        if callee.inputs.len() != self.survey.entries[entry].signature.inputs.len() {
            return Err(Unfit::Unsupported("its signature could not be read".into()));
        }
        let (name, span) = (self.store.function_name(def).into(), self.span(def));
        Ok(Rc::new(Call { entry, name, span, callee, assumptions: arguments.assumptions }))
    }
}

/// Each once, from left to right.
pub fn stand_ins(ty: &Ty) -> Vec<Ty> {
    let mut found = Vec::new();
    ty.walk(&mut |part| {
        if matches!(part.kind(), TyKind::StandIn { .. }) && !found.contains(part) {
            found.push(part.clone());
        }
    });
    found
}
