//! Chooses the generic arguments with which an entry is called.

use std::rc::Rc;

use shapecheck_ir::Text;

use super::{EntryId, Writer};
use crate::api::{adt_of, peel};
use crate::lowering::{Arguments, Callee, Case, Cases, Choices, Flavour, Unfit};
use crate::model::{Bound, DefId, Generics, TraitRef, Ty, TyKind, ValuePath};

/// One instance of an entry.
#[derive(Clone)]
pub struct Call {
    pub entry: EntryId,
    /// As the report has it.
    pub name: Text,
    pub callee: Callee,
    /// Its generic arguments.
    pub arguments: Vec<Ty>,
    pub assumptions: Vec<Text>,
    /// Whether only runs make it.
    pub is_sample: bool,
}

impl Writer<'_, '_> {
    /// The instances of an entry that matter. `given` has a type of its signature, and what that is.
    pub(super) fn calls(
        &mut self,
        entry: EntryId,
        given: Option<(&Ty, &Ty)>,
    ) -> Result<Vec<Rc<Call>>, Unfit> {
        let key = (entry, given.map(|(pattern, ty)| (pattern.clone(), ty.clone())));
        if let Some(calls) = self.calls.get(&key) {
            return calls.clone();
        }
        let calls = match self.instantiate_entry(entry, given) {
            // It is called on another instance, which has what it needs.
            Err(Unfit::Unsupported(_)) if given.is_some() && self.needs_promise(entry, given) => {
                Err(Unfit::Never)
            }
            calls => calls.inspect_err(|unfit| self.note_unfit(entry, unfit)),
        };
        self.calls.insert(key, calls.clone());
        calls
    }

    /// Whether the entry needs an unsafe trait of a stand-in in `given`, and some real type has that.
    fn needs_promise(&mut self, entry: EntryId, given: Option<(&Ty, &Ty)>) -> bool {
        let generics = self.generics(entry);
        let mut known = vec![None; generics.params.len()];
        given.inspect(|(pattern, ty)| _ = pattern.matches(ty, &mut known));
        let is_chosen = |(ty, known): (&Ty, &Option<Ty>)| {
            known.as_ref().is_some_and(|it| matches!(it.kind(), TyKind::StandIn { .. }))
                && !matches!(ty.kind(), TyKind::StandIn { .. })
        };
        self.complete(&generics, &[]).is_ok_and(|free| free.types.iter().zip(&known).any(is_chosen))
    }

    /// The first use of `adt` in the entry's signature.
    pub(super) fn pattern(&self, entry: EntryId, adt: DefId) -> Option<Ty> {
        let entry = &self.api.entries[entry];
        let subjects =
            entry.subjects.iter().map(|&(position, _)| peel(&entry.signature.inputs[position]));
        let mut found = None;
        for ty in subjects.chain([&entry.signature.output]).chain(&entry.signature.inputs) {
            ty.walk(&mut |part| {
                found = found.take().or((adt_of(part) == Some(adt)).then(|| part.clone()))
            });
        }
        found
    }

    fn instantiate_entry(
        &mut self,
        entry: EntryId,
        given: Option<(&Ty, &Ty)>,
    ) -> Result<Vec<Rc<Call>>, Unfit> {
        let generics = self.generics(entry);
        let mut known = vec![None; generics.params.len()];
        if given.is_some_and(|(pattern, ty)| !pattern.matches(ty, &mut known)) {
            return Err(Unfit::Never);
        }
        // Were `List<U>` in `List<T>::eq` a new type each time, there would be no end of them.
        let mut alike = known.clone();
        let signature = &self.api.entries[entry].signature;
        for ty in given.map(|it| it.1).into_iter().chain(&self.instances) {
            for part in signature.inputs.iter().chain([&signature.output]) {
                part.walk(&mut |part| {
                    let mut attempt = alike.clone();
                    if adt_of(part) == adt_of(ty) && part.matches(ty, &mut attempt) {
                        alike = attempt;
                    }
                });
            }
        }
        // A `Name` may come from a `Keys<T>` or an `IntoIter<T>`, and one `T` does for all of those.
        if given.is_some_and(|it| it.1.stand_ins().is_empty()) {
            let earlier = Vec::from_iter(self.instances.iter().flat_map(Ty::stand_ins));
            for (slot, param) in alike.iter_mut().zip(&generics.params).take(generics.parent_count)
            {
                let is_namesake = |ty: &&Ty| matches!(ty.kind(), TyKind::StandIn { name, .. } if *name == param.name);
                *slot = slot.take().or_else(|| earlier.iter().find(is_namesake).cloned());
            }
        }
        let known = match self.first_case(&generics, &alike) {
            (Err(_), ..) if alike != known => (&known, self.first_case(&generics, &known)),
            first => (&alike, first),
        };
        let (known, (arguments, mut case, mut choices)) = known;
        let (mut cases, mut instances) = (Cases::new(&case), vec![arguments]);
        let (mut found, mut unfit) = (Vec::new(), None);
        let may_hide = |ty: &&Ty| adt_of(ty).is_some_and(|adt| self.api.may_hide_parameter(adt));
        let hider = given.map(|it| it.1).filter(may_hide);
        while let Some(arguments) = instances.pop() {
            if let (Some(hider), Ok(arguments)) = (hider, &arguments) {
                self.lowerer.note_hidden(&arguments.types, hider);
            }
            match arguments.and_then(|it| self.instance_of(entry, it, false)) {
                Ok(call) => found.push(call),
                // An impl of one trait need not have the others.
                Err(Unfit::Never) => _ = unfit.get_or_insert(Unfit::Never),
                Err(other) if found.is_empty() => return Err(other),
                Err(other) => cases.fail(other),
            }
            if self.sample.is_none() {
                cases.vary(self.lowerer, &case, &choices);
            }
            if let Some(next) = cases.pop() {
                let arguments;
                (arguments, choices) = self.lowerer.arguments_of_case(&generics, known, &next);
                instances.push(arguments);
                case = next;
            }
        }
        // Only witnesses can follow an array of references, so its instances with numbers are left to runs.
        let has_witnesses =
            |call: &Call| call.arguments.iter().any(|it| self.lowerer.has_witnesses(it));
        if found.iter().any(has_witnesses) {
            found.iter_mut().for_each(|call| {
                call.is_sample = call.arguments.iter().all(|it| it.symbols().is_empty())
            });
        }
        let left_out = cases.finish(self.lowerer);
        found.iter_mut().for_each(|call| call.assumptions.extend(left_out.clone()));
        let mut calls = Vec::from_iter(found.into_iter().map(Rc::new));
        if let (true, Some(unfit)) = (calls.is_empty(), unfit) {
            return Err(unfit);
        }
        let is_real = self.sample.is_none() && !self.is_internal && known.contains(&None);
        if is_real
            && (calls.len() > 1
                || self
                    .lowerer
                    .has_samples(&self.store.item(self.api.entries[entry].def).generics, known))
        {
            match given {
                None => self.sampled.push((entry, None)),
                // A sample that brought a new type would have that proved.
                Some(_) => {
                    let samples = self
                        .lowerer
                        .samples(&generics)
                        .filter_map(|it| self.sample_call(entry, known, it));
                    let samples: Vec<_> = samples.collect();
                    let types = self.abstract_parts(&calls[0]);
                    calls.extend(samples.into_iter().filter(|it| self.abstract_parts(it) == types));
                }
            }
        }
        Ok(calls)
    }

    pub(super) fn sample_call(
        &mut self,
        entry: EntryId,
        known: &[Option<Ty>],
        sample: u8,
    ) -> Option<Rc<Call>> {
        let arguments =
            self.lowerer.complete_arguments(&self.generics(entry), known, Flavour::Sample(sample));
        self.instance_of(entry, arguments.ok()?, true).ok().map(Rc::new)
    }

    fn abstract_parts(&self, Call { callee, .. }: &Call) -> Vec<Ty> {
        let mut parts = Vec::new();
        for ty in callee.inputs.iter().chain([&callee.output]) {
            ty.walk(&mut |part| parts.extend(self.is_abstract(part).then(|| part.clone())));
        }
        parts
    }

    /// A method of a trait also needs `Self` to implement that trait.
    pub(super) fn generics(&self, entry: EntryId) -> Generics {
        let item = self.store.item(self.api.entries[entry].def);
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
    pub(super) fn first_case(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
    ) -> (Result<Arguments, Unfit>, Case, Choices) {
        let mut with = |flavour: Flavour| {
            let (arguments, choices) =
                self.lowerer.arguments_of_case(generics, known, &flavour.into());
            (arguments, flavour.into(), choices)
        };
        match with(Flavour::Owning) {
            (Err(Unfit::NeedsCopy), ..) => with(Flavour::Large),
            first => first,
        }
    }

    /// The same, where no other case is tried.
    pub(super) fn complete(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
    ) -> Result<Arguments, Unfit> {
        let (arguments, _, choices) = self.first_case(generics, known);
        arguments.map(|it| it.into_only_case(&choices))
    }

    fn instance_of(
        &mut self,
        entry: EntryId,
        arguments: Arguments,
        is_sample: bool,
    ) -> Result<Call, Unfit> {
        let def = self.api.entries[entry].def;
        let callee = self
            .lowerer
            .function(&ValuePath::Item { def, args: arguments.types.clone() })
            .map_err(Unfit::Unsupported)?;
        if callee.inputs.len() != self.api.entries[entry].signature.inputs.len() {
            return Err(Unfit::Unsupported("its signature could not be read".into()));
        }
        let lasting =
            callee.inputs.iter().filter(|it| self.holds_abstract(it)).flat_map(Ty::symbols);
        let lasting: Vec<Ty> = lasting.collect();
        self.lowerer.add_witnesses(&callee.output, &lasting);
        let name = self.store.function_name(def).into();
        Ok(Call {
            entry,
            name,
            callee,
            arguments: arguments.types,
            assumptions: arguments.assumptions,
            is_sample,
        })
    }
}
