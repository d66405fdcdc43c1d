//! Decides which instances of which types and functions get steps, starting from nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{Op, Role, Text};

use super::context::{Kind, Variable};
use super::instances::Call;
use super::roots::prepend;
use super::steps::Heading;
use super::{EntryId, Writer};
use crate::api::{adt_of, peel};
use crate::lowering::{Arguments, Cases, Flavour, Lowered, Unfit};
use crate::model::{DefId, ItemKind, Ty, TyKind};

/// A generic method may give a new instance of its own type each time. So many are followed.
const MOST_INSTANCES: usize = 4;

impl Writer<'_, '_> {
    pub(super) fn write_steps(&mut self) {
        let (mut shapes, mut instances) = (FxHashSet::default(), FxHashMap::default());
        for adt in self.checked_types() {
            for entry in self.most_general_first(adt) {
                self.seed_cases(entry, adt, &mut shapes, &mut instances);
            }
        }
        for (id, entry) in self.api.entries.iter().enumerate() {
            // Safe code can spoil a static that unsafe code relies on.
            let matters = || {
                self.api.is_checked(entry.def) || self.api.graph.may(entry.def, |it| it.conjures)
            };
            if entry.is_internal == self.is_internal
                && entry.subjects.is_empty()
                && !self.covered.contains(&id)
                && !self.api.safe_callers.contains_key(&entry.def)
                && matters()
            {
                self.begin(Vec::new());
                self.start_with(id, None);
                self.explore();
            }
        }
        if !self.is_internal {
            self.begin(Vec::new());
            self.drop_plain_types();
            self.use_exported_statics();
            self.name_constants();
            self.explore();
        }
    }

    /// Writes the steps of each case of the most general instance of `adt` for which the entry exists. `instances`
    /// has the first step of each case so far, by its exact shape.
    fn seed_cases(
        &mut self,
        entry: EntryId,
        adt: DefId,
        shapes: &mut FxHashSet<Ty>,
        instances: &mut FxHashMap<Ty, usize>,
    ) {
        let item = self.store.item(self.api.entries[entry].def);
        let (arguments, mut case, mut choices) = self.first_case(&item.generics, &[]);
        let (mut cases, mut pending) = (Cases::new(&case), Some(arguments));
        let (first_step, mut seeded) = (self.steps.all.len(), 0);
        let (first, mut first_end, mut twin) = (case.clone(), None, None);
        while let Some(arguments) = pending.take() {
            self.needs_copy = false;
            match arguments.map(|it| self.instance(entry, adt, it)) {
                Ok(None) => return,
                Ok(Some((ty, assumptions))) => {
                    let is_unfit = !self.covered.contains(&entry) && self.is_unfit_so_far(entry);
                    if !shapes.insert(self.shape(&ty)) && seeded == 0 && !is_unfit {
                        return;
                    }
                    // The parameters of a method alone are varied where it is called.
                    choices.keep_those_of(&ty);
                    if seeded == 0 && is_unfit {
                        instances.clear();
                    }
                    // Two cases may come to one type, as when the usual flavour of one is the pick of the other.
                    let next_step = self.steps.all.len();
                    let start = *instances.entry(self.lowerer.shape(&ty)).or_insert(next_step);
                    if start == next_step || seeded == 0 {
                        self.seed(&ty, assumptions, shapes);
                    }
                    first_end.get_or_insert(self.steps.all.len());
                    if case.is_symbolic_twin_of(&first) && !ty.symbols().is_empty() {
                        twin = Some(start);
                    }
                    seeded += 1;
                }
                Err(Unfit::Never) => {}
                Err(unfit) if seeded == 0 => return self.note_unfit(entry, &unfit),
                Err(unfit) => cases.fail(unfit),
            }
            cases.vary(self.lowerer, &case, &choices);
            if self.needs_copy {
                cases.add_copy(&case, &choices);
            }
            if let Some(next) = cases.pop() {
                let arguments;
                (arguments, choices) = self.lowerer.arguments_of_case(&item.generics, &[], &next);
                (pending, case) = (Some(arguments), next);
            }
        }
        if let Some((first_end, twin)) = first_end.zip(twin) {
            self.steps.note_subsumed(first_step..first_end, twin);
        }
        let is_observed = cases.has_observed();
        if let Some(text) = cases.finish(self.lowerer) {
            for step in self.steps.all[first_step..].iter().filter(|step| step.start.is_none()) {
                let assume = Op::Assumption(text.clone());
                prepend(self.lowerer.program, step.function, |out, _| out.emit(assume));
            }
        }
        if !self.is_internal && (is_observed || self.lowerer.has_samples(&item.generics, &[])) {
            self.sampled.push((entry, Some(adt)));
        }
    }

    /// Writes steps for further instances, which are no obligations and give no function a gap.
    pub(super) fn write_samples(&mut self) {
        let (mut shapes, covered) = (FxHashSet::default(), self.covered.clone());
        let mut sampled = std::mem::take(&mut self.sampled);
        // What a debug build adds is mostly checks that panic, which is not worth all samples again.
        let krate = |entry: EntryId| self.store.crate_of(self.api.entries[entry].def);
        sampled.retain(|it| !self.store.is_debug_variant(krate(it.0)));
        let samples = |&(entry, adt): &(EntryId, Option<DefId>)| {
            self.lowerer.samples(&self.generics(entry)).map(move |sample| (sample, entry, adt))
        };
        let mut samples = Vec::from_iter(sampled.iter().flat_map(samples));
        samples.sort_by_key(|it| it.0);
        for (sample, entry, adt) in samples {
            self.sample = Some(sample);
            match adt {
                Some(adt) => {
                    let generics = &self.store.item(self.api.entries[entry].def).generics;
                    if let Ok(arguments) =
                        self.lowerer.complete_arguments(generics, &[], Flavour::Sample(sample))
                        && let Some((ty, _)) = self.instance(entry, adt, arguments)
                        && shapes.insert(self.shape(&ty))
                    {
                        self.seed(&ty, Vec::new(), &mut shapes);
                    }
                }
                None => {
                    self.begin(Vec::new());
                    if let Some(call) = self.sample_call(entry, &[], sample) {
                        self.start_call(&call);
                    }
                    self.explore();
                }
            }
        }
        (self.sample, self.covered) = (None, covered);
    }

    fn begin(&mut self, assumptions: Vec<Text>) {
        (self.contexts.earlier, self.contexts.first_step) =
            (self.contexts.all.len(), self.steps.all.len());
        (self.instances, self.assumptions, self.needs_copy) = (Vec::new(), assumptions, false);
    }

    fn seed(&mut self, ty: &Ty, assumptions: Vec<Text>, shapes: &mut FxHashSet<Ty>) {
        self.begin(assumptions);
        _ = self.require(ty);
        self.explore();
        for id in self.contexts.earlier..self.contexts.all.len() {
            for variable in self.contexts.all[id].clone().iter() {
                let types = match self.family_with_pool(&variable.ty) {
                    Some(family) => family.types().cloned().collect(),
                    None => vec![peel(&variable.ty).clone()],
                };
                types.iter().for_each(|ty| _ = shapes.insert(self.shape(ty)));
            }
        }
    }

    /// Sees to it that every way to come by a value of the type has its steps.
    pub(super) fn require(&mut self, ty: &Ty) -> Lowered<()> {
        let Some(adt) = adt_of(ty).filter(|_| !self.instances.contains(ty)) else { return Ok(()) };
        if self.instances.iter().filter(|it| adt_of(it) == Some(adt)).count() >= MOST_INSTANCES {
            return Err("its types have no end".into());
        }
        self.instances.push(ty.clone());
        for id in self.entries_of(adt) {
            let entry = &self.api.entries[id];
            let mut signature = entry.signature.inputs.iter().chain([&entry.signature.output]);
            let is_shown = signature.any(|it| self.shows(it, adt));
            let Some(pattern) = self.pattern(id, adt).filter(|_| is_shown) else { continue };
            // No unsafe code relies on a carrier, so it does not matter which ones other types give.
            if self.api.is_carrier(adt) && entry.types.iter().any(|&other| other != adt) {
                continue;
            }
            if entry.subjects.is_empty() {
                self.start_with(id, Some((&pattern, ty)));
            } else if entry.subjects.iter().all(|&(_, subject)| subject != adt) {
                for call in self.calls(id, Some((&pattern, ty))).unwrap_or_default() {
                    self.require(peel(&call.callee.inputs[entry.subjects[0].0]))?;
                }
            }
        }
        Ok(())
    }

    /// Whether a caller has a value of `adt` in a `ty`, and not just an abstract type that may hide one.
    fn shows(&self, ty: &Ty, adt: DefId) -> bool {
        let mut shows = adt_of(ty) == Some(adt);
        if !self.is_abstract(ty) {
            ty.for_each_child(&mut |part| shows |= self.shows(part, adt));
        }
        shows
    }

    /// Writes the steps of an entry that has no subject.
    fn start_with(&mut self, id: EntryId, given: Option<(&Ty, &Ty)>) {
        match self.calls(id, given) {
            Ok(calls) => {
                for call in calls {
                    self.start_call(&call);
                }
            }
            Err(unfit) => self.fail_step(None, id, unfit),
        }
    }

    fn start_call(&mut self, call: &Call) {
        if self.started.insert(call.callee.id) {
            let heading = self.entry_heading(call.entry, Some(call));
            self.step(None, heading, |writer, out, scene, _| writer.call(out, scene, call, &[]));
            if self.api.is_main(self.api.entries[call.entry].def) {
                self.make_program(call.entry);
            }
        }
    }

    /// Nothing comes before or after `main`, so the latest step is a root that is proved as a whole.
    fn make_program(&mut self, main: EntryId) {
        let Some(step) = self.steps.all.pop() else { return };
        self.lowerer.program.functions[step.function].role = Role::Ordinary;
        let api = self.api;
        // What it does to a type only through its entries, that type's own steps do too.
        let opened = &api.entries[main].opens;
        let is_closed =
            |entry: &&crate::api::Entry| entry.types.is_disjoint(opened) && !api.is_main(entry.def);
        let entries = api.entries.iter().filter(is_closed);
        let destructors = entries.clone().flat_map(|entry| &entry.types);
        let destructors = destructors.filter_map(|&adt| self.destructor(&api.generic_type(adt)));
        let trusts = entries.map(|entry| entry.def).chain(destructors);
        let trusts = trusts.filter_map(|def| self.source(def)).collect();
        self.steps.programs.push(shapecheck_ir::Root {
            trusts,
            ..shapecheck_ir::Root::new(step.name, step.function)
        });
    }

    /// An entry that cannot be called is an obligation that fails.
    pub(super) fn fail_step(&mut self, start: Option<usize>, id: EntryId, unfit: Unfit) {
        if let Unfit::Unsupported(reason) = unfit {
            let heading = self.entry_heading(id, None);
            self.step(start, heading, |_, _, _, _| {
                Err(format!("it is not called, because of {reason}").into())
            });
        }
    }

    /// Whether the entry was tried on instances of its types, and exists for none of them.
    fn is_unfit_so_far(&self, entry: EntryId) -> bool {
        self.calls.iter().any(|(key, calls)| key.0 == entry && calls.is_err())
    }

    /// Drops any value of each type that has only public fields.
    fn drop_plain_types(&mut self) {
        for adt in self.api.exported_plain_types() {
            let generic = self.api.generic_type(adt);
            if !self.destructor(&generic).is_some_and(|def| self.api.is_checked(def)) {
                continue;
            }
            let heading = self.drop_heading(&generic);
            self.step(None, heading, |writer, out, scene, _| {
                let generics = &writer.store.item(adt).generics;
                let arguments = writer.complete(generics, &[]);
                let arguments = arguments.map_err(|_| "no type was found that meets its bounds")?;
                arguments.assumptions.into_iter().for_each(|it| out.emit(Op::Assumption(it)));
                let place = writer.make_any(out, &Ty::adt(adt, arguments.types))?;
                let phrase = writer.describe(out, &place);
                writer.say(out, phrase.within("drop(", ");"));
                writer.drop_value(out, &place)?;
                out.emit(Op::Returned);
                writer.consume(out, scene)
            });
        }
    }

    /// Other crates can change a static that shows a cell.
    fn use_exported_statics(&mut self) {
        for def in self.api.exported_statics() {
            let item = self.store.item(def);
            let ItemKind::Static(declared) = &item.kind else { continue };
            let uses =
                |function: &&DefId| self.api.graph.effects(**function).callees.contains(&def);
            let Some(&user) = self.api.functions.iter().find(uses) else { continue };
            let ty = self.lowerer.normalise(&declared.ty);
            let heading =
                Heading { def: user, span: self.span(user), ..self.type_heading("use", &ty) };
            self.step(None, heading, |writer, out, mut scene, _| {
                let kind = Kind::Item { origin: None, is_watched: false };
                let reference = Variable::new(Ty::reference(false, ty.clone()), kind);
                let spelling = format!("(&{})", writer.store.path(def));
                let id = writer.declare(out, &mut scene, reference, Some(&spelling))?;
                let global = writer.lowerer.static_global(def)?;
                let mut emitter = writer.lowerer.emitter(out);
                let place = emitter.at(shapecheck_ir::Operand::Global(global), &ty);
                let reference = emitter.borrow(&place, false)?;
                emitter.assign(&scene.get(id).place, &reference)?;
                writer.use_up(out, &mut scene, id)?;
                writer.consume(out, scene)
            });
        }
    }

    /// The entries that need a proof. Those for the most general instance come first.
    fn most_general_first(&self, adt: DefId) -> Vec<EntryId> {
        let mut entries = self.entries_of(adt);
        entries.retain(|&id| {
            let entry = &self.api.entries[id];
            !self.api.safe_callers.contains_key(&entry.def)
                && (entry.subjects.is_empty() || entry.subjects.iter().any(|it| it.1 == adt))
        });
        entries.sort_by_cached_key(|&entry| {
            match self.pattern(entry, adt).as_ref().map(Ty::kind) {
                Some(TyKind::Adt { args, .. }) => {
                    args.iter().any(|arg| !matches!(arg.kind(), TyKind::Param { .. }))
                }
                _ => false,
            }
        });
        entries
    }

    /// Those that mention the type, and that the caller at hand can call.
    pub(super) fn entries_of(&self, adt: DefId) -> Vec<EntryId> {
        let entries = self.api.entries.iter().enumerate();
        let own =
            entries.filter(|(_, it)| it.is_internal == self.is_internal && it.types.contains(&adt));
        own.map(|(id, _)| id).collect()
    }

    /// The types that lead to checked code. Those that are made from others come last, since the
    /// steps of the others take them in.
    fn checked_types(&self) -> Vec<DefId> {
        let api = self.api;
        let is_checked = |adt: DefId| {
            let methods = self.entries_of(adt).into_iter().map(|entry| api.entries[entry].def);
            let destructors = api.graph.destructors(&api.generic_type(adt));
            methods.chain(destructors).any(|def| api.is_selected(def) && api.is_checked(def))
        };
        let mut entries: Vec<_> =
            api.entries.iter().filter(|it| it.is_internal == self.is_internal).collect();
        entries
            .sort_by_key(|entry| entry.signature.inputs.iter().any(|it| self.holds_abstract(it)));
        let mut seen = FxHashSet::default();
        let types =
            entries.into_iter().flat_map(|entry| &entry.types).filter(|&&adt| seen.insert(adt));
        types.copied().filter(|&adt| api.family(adt).into_iter().any(is_checked)).collect()
    }

    /// The instance of `adt` that the entry has with these arguments.
    fn instance(
        &mut self,
        entry: EntryId,
        adt: DefId,
        arguments: Arguments,
    ) -> Option<(Ty, Vec<Text>)> {
        let pattern = self.pattern(entry, adt)?;
        Some((self.lowerer.instantiate(&pattern, &arguments.types), arguments.assumptions))
    }

    /// The type with each stand-in reduced to what sets it apart from others.
    fn shape(&mut self, ty: &Ty) -> Ty {
        fn replace(ty: &Ty, table: &[(Ty, Ty)]) -> Ty {
            let replacement = table.iter().find(|(stand_in, _)| stand_in == ty);
            replacement.map_or_else(
                || ty.map_children(&mut |child| replace(child, table)),
                |(_, class)| class.clone(),
            )
        }
        let mut table = Vec::new();
        for (position, stand_in) in (0..).zip(ty.stand_ins()) {
            let size = self.lowerer.layout(&stand_in).map_or(1, |layout| layout.size);
            let is_empty = size == 0;
            // Proofs do not tell the other sizes apart.
            let class = (u128::from(if self.sample.is_some() { size } else { 0 }) << 32)
                + 4 * position
                + 2 * u128::from(is_empty)
                + u128::from(self.lowerer.is_copy(&stand_in));
            table.push((stand_in, Ty::new(TyKind::Const(class))));
        }
        let symbols = ty.symbols().into_iter().map(|it| (it, Ty::new(TyKind::Erased)));
        replace(ty, &Vec::from_iter(table.into_iter().chain(symbols)))
    }
}
