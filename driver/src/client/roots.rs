//! Decides which roots there are: one for each instance of a type that matters, and one for each
//! function that belongs to no such type.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use shapecheck_ir::{ChoiceKind, FunctionBuilder, FunctionId, Op, Role, Root, Terminator, Text};

use super::calls::stand_ins;
use super::statics::Standalone;
use super::{Client, EntryId, RootNotes, Subject, Target};
use crate::lowering::{Flavour, Lowered};
use crate::model::{DefId, Ty, TyKind};
use crate::survey::adts_in;

pub struct Draft {
    name: Text,
    function: FunctionId,
    /// The types whose every use it stands for.
    family: BTreeSet<DefId>,
    /// The entries that it is there to check.
    entries: BTreeSet<EntryId>,
}

impl Client<'_, '_> {
    pub(super) fn write_roots(&mut self) -> Vec<Draft> {
        let (mut drafts, mut shapes) = (Vec::new(), FxHashSet::default());
        for adt in self.root_types() {
            for entry in self.most_general_first(adt) {
                let Some((ty, assumptions)) = self.instance(entry, adt, Flavour::Owning) else {
                    continue;
                };
                let is_settled = self.covered.contains(&entry) || self.failed.contains_key(&entry);
                if !shapes.insert(self.shape(&ty)) && is_settled {
                    continue;
                }
                drafts.extend(self.type_root(adt, &ty, assumptions, &mut shapes));
                let needs_copy = self.current.needs_copy;
                let has_constants = self
                    .store
                    .item(adt)
                    .generics
                    .params
                    .iter()
                    .any(|param| param.const_ty.is_some());
                let is_observed = has_constants || self.observes_layout(&[ty]);
                for (flavour, matters) in
                    [(Flavour::Copy, needs_copy || is_observed), (Flavour::Empty, is_observed)]
                {
                    if let Some((ty, assumptions)) =
                        self.instance(entry, adt, flavour).filter(|_| matters)
                        && shapes.insert(self.shape(&ty))
                    {
                        drafts.extend(self.type_root(adt, &ty, assumptions, &mut shapes));
                    }
                }
            }
        }
        for (id, entry) in self.survey.entries.iter().enumerate() {
            if entry.is_standalone() && self.survey.is_checked(entry.def) {
                drafts.extend(self.standalone_root(id));
            }
        }
        for adt in self.survey.exported_plain_types() {
            let Some(destructor) = self
                .destructor(&self.survey.generic_type(adt))
                .filter(|&def| self.survey.is_checked(def))
            else {
                continue;
            };
            match self.destructor_root(adt, destructor) {
                Ok(draft) => drafts.push(draft),
                Err(reason) => {
                    self.gap_below(destructor, &format!("it is not called, because of {reason}"))
                }
            }
        }
        drafts
    }

    /// The entries that need a proof. The first root also takes in what the type's methods return, and
    /// builds the most general instance for that anyway.
    fn most_general_first(&self, adt: DefId) -> Vec<EntryId> {
        let mut entries = self.entries_of(adt);
        entries.retain(|&entry| !self.forwards(entry));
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

    pub(super) fn entries_of(&self, adt: DefId) -> Vec<EntryId> {
        let entries = self.survey.entries.iter().enumerate();
        entries
            .filter(|(_, entry)| entry.types().any(|each| each == adt))
            .map(|(id, _)| id)
            .collect()
    }

    /// The types that can be made and that lead to checked code. Those that are made from others
    /// come last, since the roots of the others take them in.
    fn root_types(&self) -> Vec<DefId> {
        let survey = self.survey;
        let is_checked = |adt: DefId| {
            let methods = self.entries_of(adt).into_iter().map(|entry| survey.entries[entry].def);
            let destructors = survey.graph.destructors(&survey.generic_type(adt));
            methods.chain(destructors).any(|def| survey.is_selected(def) && survey.is_checked(def))
        };
        let mut types = Vec::new();
        for from_nothing in [true, false] {
            for entry in &survey.entries {
                let takes_nothing = !entry
                    .signature
                    .inputs
                    .iter()
                    .any(|input| input.any(&mut |part| survey.is_abstract(part)));
                for &adt in entry.constructs.iter().filter(|_| takes_nothing == from_nothing) {
                    if !types.contains(&adt) {
                        types.push(adt);
                    }
                }
            }
        }
        types.retain(|&adt| {
            survey.is_constructible(&survey.generic_type(adt))
                && survey.family(adt).into_iter().any(is_checked)
        });
        types
    }

    /// The most general instance of `adt` for which the entry exists.
    fn instance(
        &mut self,
        entry: EntryId,
        adt: DefId,
        flavour: Flavour,
    ) -> Option<(Ty, Vec<Text>)> {
        let item = self.store.item(self.survey.entries[entry].def);
        let unknown = vec![None; item.generics.params.len()];
        let arguments = match flavour {
            Flavour::Owning => self.complete(&item.generics, &unknown),
            _ => self.lowerer.complete_arguments(&item.generics, &unknown, flavour),
        };
        let arguments = arguments.map_err(|unfit| self.note_unfit(entry, unfit)).ok()?;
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
        for (position, stand_in) in (0..).zip(stand_ins(ty)) {
            let is_empty = self.lowerer.layout(&stand_in).is_ok_and(|layout| layout.size == 0);
            let class = 4 * position
                + 2 * u128::from(is_empty)
                + u128::from(self.lowerer.is_copy(&stand_in));
            table.push((stand_in, Ty::new(TyKind::Const(class))));
        }
        replace(ty, &table)
    }

    fn type_root(
        &mut self,
        adt: DefId,
        ty: &Ty,
        assumptions: Vec<Text>,
        shapes: &mut FxHashSet<Ty>,
    ) -> Option<Draft> {
        self.current = RootNotes::default();
        let mut uses = vec![self.use_of(ty).ok()?];
        for member in self.family_of(ty).iter().flat_map(|family| family.types()) {
            shapes.insert(self.shape(member));
        }
        while let Some(returned) = self.current.returned.pop() {
            if shapes.insert(self.shape(&returned)) {
                uses.extend(self.use_of(&returned));
            }
        }
        let name = Text::from(self.store.display(ty));
        let function = self.choose_one(&name, adt, assumptions, &uses);
        let family = self.survey.family(adt);
        let entries = family.iter().flat_map(|&adt| self.entries_of(adt)).collect();
        Some(Draft { name, function, family, entries })
    }

    /// A function that builds a value of the type, and makes an end of it.
    fn use_of(&mut self, ty: &Ty) -> Lowered<FunctionId> {
        let mut out = FunctionBuilder::new(None, self.type_span(ty));
        if let Some(family) = self.family_of(ty) {
            self.use_family(&mut out, &family)?;
        } else {
            let build = self.build(ty)?;
            let place = self.lowerer.emitter(&mut out).variable(ty, None)?;
            self.construct_into(&mut out, build, &place)?;
            self.finish(
                &mut out,
                &Target { subject: Subject::owned(ty), place, lender: None },
                true,
            )?;
        }
        out.terminate(Terminator::Return(None));
        let function =
            self.lowerer.program.declare_function(format!("use {}", self.store.display(ty)));
        self.lowerer.program.functions[function].body = Some(out.finish());
        Ok(function)
    }

    /// Drops any value of a type that has only public fields.
    fn destructor_root(&mut self, adt: DefId, destructor: DefId) -> Lowered<Draft> {
        let generics = &self.store.item(adt).generics;
        let arguments = self.complete(generics, &[]).map_err(|_| "the bounds of its type")?;
        let mut out = FunctionBuilder::new(None, self.span(destructor));
        arguments
            .assumptions
            .into_iter()
            .for_each(|assumption| out.emit(Op::Assumption(assumption)));
        let place = self.make_any(&mut out, &Ty::adt(adt, arguments.types))?;
        let phrase = self.describe(&mut out, &place, None);
        self.say(&mut out, phrase.within("drop(", ");"));
        self.drop_value(&mut out, &place)?;
        out.terminate(Terminator::Return(None));
        let name = Text::from(self.store.function_name(destructor));
        let function = self.lowerer.program.declare_function(format!("client of {name}"));
        self.lowerer.program.functions[function].body = Some(out.finish());
        let source = self.source(destructor);
        self.clients.operations.push(super::statics::Operation {
            function,
            callee: function,
            source,
        });
        Ok(Draft { name, function, family: BTreeSet::new(), entries: BTreeSet::new() })
    }

    fn standalone_root(&mut self, entry: EntryId) -> Option<Draft> {
        let def = self.survey.entries[entry].def;
        self.current = RootNotes::default();
        let calls = self.calls(entry, None);
        let name = calls.first()?.name.clone();
        let operations: Vec<FunctionId> = calls.iter().map(|call| self.standalone(call)).collect();
        let function = self.choose_one(&name, def, Vec::new(), &operations);
        if self.survey.is_main(def) {
            // Nothing comes before or after `main`, so there is no proof to go on with without it.
            for &operation in &operations {
                self.lowerer.program.functions[operation].role = Role::Ordinary;
            }
            self.clients.mains.extend(self.source(def));
        } else if !self.store.is_test(def)
            && !self.survey.graph.may(def, |effects| effects.calls_back)
        {
            self.clients.standalone.push(Standalone { root: function, source: self.source(def) });
        }
        Some(Draft { name, function, family: BTreeSet::new(), entries: BTreeSet::from([entry]) })
    }

    fn choose_one(
        &mut self,
        name: &str,
        def: DefId,
        assumptions: Vec<Text>,
        functions: &[FunctionId],
    ) -> FunctionId {
        let mut out = FunctionBuilder::new(None, self.span(def));
        assumptions.into_iter().for_each(|assumption| out.emit(Op::Assumption(assumption)));
        let end = out.block();
        for (block, &function) in
            choose(&mut out, ChoiceKind::Even, functions.len()).into_iter().zip(functions)
        {
            out.switch_to(block);
            out.call(None, shapecheck_ir::Operand::Function(function), Vec::new(), None);
            out.jump(end);
        }
        out.switch_to(end);
        out.terminate(Terminator::Return(None));
        let root = self.lowerer.program.declare_function(format!("client of {name}"));
        self.lowerer.program.functions[root].body = Some(out.finish());
        root
    }

    pub(super) fn add_roots(&mut self, drafts: Vec<Draft>) {
        for draft in &drafts {
            let survey = self.survey;
            let opened: BTreeSet<DefId> = draft
                .entries
                .iter()
                .flat_map(|&entry| survey.entries[entry].opens.clone())
                .collect();
            let mut trusts = Vec::new();
            // What a root does to a type only through its entries, that type's own root does too.
            for other in drafts.iter().filter(|other| other.family.is_disjoint(&opened)) {
                let entries = other
                    .entries
                    .difference(&draft.entries)
                    .filter(|entry| self.covered.contains(entry));
                let entries = entries.map(|&entry| &survey.entries[entry]);
                let entries = entries.filter(|entry| {
                    entry
                        .signature
                        .inputs
                        .iter()
                        .flat_map(adts_in)
                        .all(|adt| !opened.contains(&adt))
                });
                let destructors = other
                    .family
                    .iter()
                    .filter_map(|&adt| self.destructor(&survey.generic_type(adt)));
                trusts.extend(
                    entries
                        .map(|entry| entry.def)
                        .chain(destructors)
                        .filter_map(|def| self.source(def)),
                );
            }
            // A library's tests have a copy of each of its functions, under the same name.
            let own: Vec<_> = draft
                .entries
                .iter()
                .filter_map(|&entry| self.source(survey.entries[entry].def))
                .collect();
            let own_destructors: Vec<_> = draft
                .family
                .iter()
                .filter_map(|&adt| self.source(self.destructor(&survey.generic_type(adt))?))
                .collect();
            trusts.retain(|source| !own.contains(source) && !own_destructors.contains(source));
            trusts.sort();
            trusts.dedup();

            let missed = survey.entries.iter().enumerate().filter(|(id, entry)| {
                let is_run = self.covered.contains(id)
                    && !self.failed.contains_key(id)
                    && !self.unsupported.contains(id);
                !is_run
                    && !self.forwards(*id)
                    && (draft.entries.contains(id) || !entry.opens.is_disjoint(&draft.family))
            });
            let names: Vec<String> =
                missed.map(|(_, entry)| self.store.function_name(entry.def)).collect();
            for name in names {
                super::statics::assume(
                    self.lowerer.program,
                    draft.function,
                    format!("`{name}` is not called"),
                );
            }
            self.lowerer.program.roots.push(Root {
                name: draft.name.clone(),
                function: draft.function,
                trusts,
            });
        }
    }
}

/// Ends the open block with a choice between `count` new ones.
pub fn choose(
    out: &mut FunctionBuilder,
    kind: ChoiceKind,
    count: usize,
) -> Vec<shapecheck_ir::BlockId> {
    let targets: Vec<_> = (0..count).map(|_| out.block()).collect();
    out.terminate(match targets[..] {
        [only] => Terminator::Jump(only),
        _ => Terminator::Choice { kind, targets: targets.clone() },
    });
    targets
}
