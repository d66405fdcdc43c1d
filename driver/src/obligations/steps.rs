//! Writes the function of one step, and notes what it starts from and leads to.

use std::collections::BTreeSet;

use shapecheck_ir::{
    FunctionBuilder, FunctionId, Obligation, Op, Operand, Role, SpanId, Terminator, Text,
};

use super::context::{ContextId, Kind, is_busy};
use super::instances::Call;
use super::roots::Step;
use super::scene::{Id, Scene};
use super::{EntryId, Writer};
use crate::api::{adt_of, adts_in, mutability, peel};
use crate::lowering::Lowered;
use crate::model::{DefId, TerminatorKind, Ty};

/// What a step is called, and who answers for it.
#[derive(Clone)]
pub struct Heading {
    pub name: Text,
    pub span: SpanId,
    pub def: DefId,
    /// The function that it is a call of, if it is one. An entry that cannot be called has no callee.
    pub entry: Option<EntryId>,
    pub callee: Option<FunctionId>,
    pub calls_def: bool,
    /// Whether it changes nothing that it starts from, as far as the callee's code shows.
    pub is_reader: bool,
    /// Whether it makes an end of a variable.
    pub is_ending: bool,
    /// Whether proofs need it. If not, it only does what a series of other steps can.
    pub is_obligation: bool,
}

/// What the step that is being written has come across.
#[derive(Default)]
pub struct Draft {
    /// Whether it leaves values that no context holds.
    pub loses_values: bool,
    pub heading: Option<Heading>,
    /// How many variables and other names it has.
    pub names: usize,
    /// How many ways to end it has.
    pub endings: usize,
    /// How many parts of the value in use have been gone through.
    pub parts_used: usize,
    pub start: Vec<Id>,
    pub changes_start: bool,
    /// Whether only a guess says that its callee leaves the start as it is.
    pub freezes_start: bool,
    /// The symbols that have their values. No run can take a step that has any.
    pub symbols: Vec<Ty>,
    /// The contexts that it leads to, those that it does in a proof, and those of its arguments.
    pub next: BTreeSet<ContextId>,
    pub proved: BTreeSet<ContextId>,
    pub produces: BTreeSet<ContextId>,
    /// The borrowing types among its arguments, each with the context that it is taken from.
    pub views: Vec<(Ty, ContextId)>,
    /// Requires that a block shares no memory with any mutable static.
    pub apart_from_statics: BTreeSet<FunctionId>,
}

impl Writer<'_, '_> {
    /// `write` is given the variables of `start`, and must consume them.
    pub(super) fn step(
        &mut self,
        start: Option<ContextId>,
        heading: Heading,
        write: impl FnOnce(&mut Self, &mut FunctionBuilder, Scene, &[Id]) -> Lowered<()>,
    ) {
        let context = start.map(|id| self.contexts.all[id].clone()).unwrap_or_default();
        let draft = Draft { heading: Some(heading.clone()), ..Draft::default() };
        let outer = std::mem::replace(&mut self.draft, draft);
        let word = self.pointer_size();
        let begin = || {
            let mut out = FunctionBuilder::new(None, heading.span);
            let blocks: Vec<Operand> = context.iter().map(|_| out.param(word).into()).collect();
            (out, blocks)
        };
        let (mut out, blocks) = begin();
        let exit = out.block();
        let mut scene = Scene::new(exit);
        for assumption in self.assumptions.iter().filter(|_| start.is_none()) {
            out.emit(Op::Assumption(assumption.clone()));
        }
        let written = self.admit_context(&mut out, &mut scene, &context, &blocks).and_then(|ids| {
            self.draft.start.clone_from(&ids);
            write(self, &mut out, scene, &ids)
        });
        out.switch_to(exit);
        out.terminate(Terminator::Return(None));
        if let Err(reason) = &written {
            out = begin().0;
            out.terminate(Terminator::Unsupported(reason.clone()));
            if let Some(callee) = heading.callee {
                // Never run, but all that it leads to waits for this step.
                let register = out.register(word);
                out.emit(Op::Assign { dest: register, value: Operand::Function(callee) });
            }
        }
        let draft = std::mem::replace(&mut self.draft, outer);
        let function = self.lowerer.program.declare_function(format!("step: {}", heading.name));
        self.lowerer.program.functions[function].body = Some(out.finish());
        self.lowerer.program.functions[function].role = Role::Operation(heading.name.clone());
        self.covered.extend(heading.entry);
        self.add_step(function, start, &heading, draft, written.is_ok());
    }

    fn add_step(
        &mut self,
        function: FunctionId,
        start: Option<ContextId>,
        heading: &Heading,
        draft: Draft,
        is_written: bool,
    ) {
        let source = self.source(heading.def);
        let only_reads =
            start.is_some() && (heading.is_reader || draft.freezes_start) && !draft.changes_start;
        let is_presumed = heading.calls_def && self.api.is_presumed_reader(heading.def);
        if draft.freezes_start && !only_reads {
            super::roots::prepend(self.lowerer.program, function, |out, _| {
                super::give_up_proof(out, "it cannot be shown to leave its arguments as they are")
            });
        }
        let obligation =
            source.filter(|_| heading.is_obligation && self.sample.is_none()).map(|source| {
                Obligation {
                    function,
                    source,
                    calls_source: heading.calls_def,
                    start: start.map(|id| self.steps.boundaries[id].name.clone()),
                    only_reads,
                    establishes: Vec::new(),
                    may_return: self.may_return(heading.def),
                    is_guessed: false,
                }
            });
        // A step that is not all there may leave values in states that no invariant covers.
        let (mut unmade, is_whole) = (BTreeSet::new(), is_written && !draft.loses_values);
        if let Some(entry) = heading.entry.map(|id| &self.api.entries[id]).filter(|_| !is_whole) {
            let is_changed = |input: &&Ty| mutability(input) != Some(false) || !heading.is_reader;
            let inputs = entry.signature.inputs.iter().filter(is_changed);
            unmade.extend(inputs.chain([&entry.signature.output]).flat_map(adts_in));
        }
        self.steps.all.push(Step {
            function,
            name: heading.name.clone(),
            entry: heading.entry,
            start,
            next: if is_written { draft.next } else { BTreeSet::new() },
            proved: draft.proved,
            produces: draft.produces,
            establishes: start
                .into_iter()
                .filter(|_| !is_whole && !heading.is_reader || is_presumed)
                .collect(),
            obligation,
            is_sample: self.sample.is_some(),
            is_symbolic: !draft.symbols.is_empty(),
            is_written,
            may_write: !heading.is_reader
                || self.api.graph.may(heading.def, |effects| effects.mutates),
            is_ending: heading.is_ending,
            is_internal: self.is_internal,
            apart_from_statics: draft.apart_from_statics,
            unmade,
            views: draft.views,
        });
    }

    fn may_return(&self, def: DefId) -> bool {
        self.store.body(def).is_ok_and(|body| {
            body.blocks.iter().any(|it| matches!(it.terminator.kind, TerminatorKind::Return))
        })
    }

    /// Does for each step what needs all the contexts to be known.
    pub(super) fn complete_steps(&mut self) {
        let holding = |test: &dyn Fn(&Ty) -> bool| -> Vec<ContextId> {
            let holds = |id: &ContextId| {
                let mut variables = self.contexts.all[*id].iter();
                variables.any(|it| match self.family_with_pool(&it.ty) {
                    Some(family) => family.types().any(test),
                    None => it.kind == Kind::Abstract && test(&it.ty),
                })
            };
            (0..self.contexts.all.len()).filter(holds).collect()
        };
        let mut updates = Vec::new();
        for step in &self.steps.all {
            let unmade = |ty: &Ty| adt_of(peel(ty)).is_some_and(|adt| step.unmade.contains(&adt));
            let establishes = if step.unmade.is_empty() { Vec::new() } else { holding(&unmade) };
            let has_other_home = |(view, home): &&(Ty, ContextId)| {
                let is_last = |&id: &ContextId| {
                    let context = &self.contexts.all[id];
                    !is_busy(context) && context.last().is_some_and(|it| it.ty == *view)
                };
                holding(&|ty| ty == view).iter().any(|id| id != home && is_last(id))
            };
            updates
                .push((establishes, step.views.iter().find(has_other_home).map(|it| it.0.clone())));
        }
        for (step, (establishes, view)) in self.steps.all.iter_mut().zip(updates) {
            step.establishes.extend(establishes);
            if let Some(view) = view {
                let name = self.store.display(&view);
                let reason =
                    format!("it takes a second `{name}`, which can be made in several ways");
                super::roots::prepend(self.lowerer.program, step.function, |out, _| {
                    super::give_up_proof(out, reason)
                });
            }
        }
    }

    pub(super) fn entry_heading(&mut self, id: EntryId, call: Option<&Call>) -> Heading {
        let entry = &self.api.entries[id];
        let is_exclusive =
            |input: &Ty| self.holds_abstract(input) && mutability(input) != Some(false);
        Heading {
            name: self.store.function_name(entry.def).into(),
            def: entry.def,
            entry: Some(id),
            callee: call.map(|call| call.callee.id),
            calls_def: true,
            is_reader: !entry.signature.inputs.iter().any(is_exclusive)
                && !self.api.writes_shared(entry),
            is_ending: false,
            is_obligation: !self.api.safe_callers.contains_key(&entry.def)
                && call.is_none_or(|it| !it.is_sample),
            span: self.span(entry.def),
        }
    }

    /// For what a caller does to a value other than by a method. The type's destructor answers for it,
    /// or else that of a field, or else the first function with unsafe code that makes or takes one.
    pub(super) fn type_heading(&mut self, verb: &str, ty: &Ty) -> Heading {
        let is_listed = |def: &DefId| self.source(*def).is_some();
        let inner = || self.api.graph.destructors(ty).into_iter().find(is_listed);
        let def = self
            .destructor(ty)
            .filter(is_listed)
            .or_else(inner)
            .or_else(|| self.first_unsafe_entry(ty));
        let def = def.unwrap_or(self.api.functions[0]);
        Heading {
            name: format!("{verb} {}", self.store.display(ty)).into(),
            span: self.span(def),
            def,
            entry: None,
            callee: None,
            calls_def: false,
            is_reader: false,
            is_ending: false,
            is_obligation: true,
        }
    }

    pub(super) fn first_unsafe_entry(&self, ty: &Ty) -> Option<DefId> {
        let entries =
            self.entries_of(adt_of(peel(ty))?).into_iter().map(|id| self.api.entries[id].def);
        entries.min_by_key(|&def| (!self.store.has_unsafe_block(def), !self.api.is_checked(def)))
    }

    /// The type's own `Drop::drop`.
    pub(super) fn destructor(&self, ty: &Ty) -> Option<DefId> {
        let is_own = |def: &DefId| {
            let header = self.store.parent(*def).map(|parent| self.store.item(parent));
            header.is_some_and(|header| {
                header.as_impl().is_some_and(|definition| adt_of(&definition.self_ty) == adt_of(ty))
            })
        };
        self.api.graph.destructors(ty).into_iter().find(is_own)
    }

    pub(super) fn drop_heading(&mut self, ty: &Ty) -> Heading {
        let heading = Heading { is_ending: true, ..self.type_heading("drop", ty) };
        match self.destructor(ty).filter(|&def| def == heading.def) {
            Some(def) => Heading {
                name: self.store.function_name(def).into(),
                calls_def: true,
                is_obligation: !self.api.safe_callers.contains_key(&def),
                ..heading
            },
            None => heading,
        }
    }
}
