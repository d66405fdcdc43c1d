//! Records what a safe caller could do that the client does not.
//!
//! The function concerned gets a gap, so it is never proved. The proofs of other functions list
//! the matter as an assumption.

use std::collections::BTreeSet;

use shapecheck_ir::{FunctionBuilder, Op, Text};

use super::calls::Call;
use super::{Client, EntryId, Target};
use crate::lowering::Unfit;
use crate::model::{DefId, Ty, TyKind};
use crate::survey::{adt_of, adts_in, is_open};

impl Client<'_, '_> {
    /// Notes that the client calls the entry, but does less with it than a caller could.
    pub(super) fn leave_out(&mut self, out: &mut FunctionBuilder, entry: EntryId, reason: &str) {
        if self.matters(entry) {
            let name = self.store.function_name(self.survey.entries[entry].def);
            out.emit(Op::Assumption(
                format!("`{name}` is used only as far as it is modelled").into(),
            ));
            self.gap(entry, reason);
        }
    }

    /// Whether unsafe code could suffer from how the entry is used.
    fn matters(&self, entry: EntryId) -> bool {
        let entry = &self.survey.entries[entry];
        self.survey.is_checked(entry.def) || entry.types().any(|adt| self.survey.is_sensitive(adt))
    }

    pub(super) fn gap(&mut self, entry: EntryId, reason: impl Into<Text>) {
        if self.forwards(entry) {
            return;
        }
        let entry_def = self.survey.entries[entry].def;
        // What only reads a value through `&self`, in safe code, cannot do it any harm.
        let signature = &self.survey.entries[entry].signature;
        let gives_nothing = !signature.output.any(&mut |part| {
            matches!(part.kind(), TyKind::Ref { .. } | TyKind::Opaque { .. } | TyKind::Dyn { .. })
        });
        let takes_no_callback = !signature.inputs.iter().skip(1).any(is_open);
        if self.survey.is_checked(entry_def)
            || self.matters(entry) && !(gives_nothing && takes_no_callback)
        {
            self.set_gap(entry_def, &reason.into());
        }
    }

    fn set_gap(&mut self, def: DefId, reason: &Text) {
        if let Some(source) = self.source(def) {
            self.lowerer.program.source_functions[source].gap.get_or_insert_with(|| reason.clone());
        }
    }

    /// Gives a gap to every checked function that is an entry of the type.
    pub(super) fn gap_in_type(&mut self, adt: DefId, reason: String) {
        let entries = self.entries_of(adt).into_iter().map(|entry| self.survey.entries[entry].def);
        let functions: Vec<DefId> =
            entries.chain(self.destructor(&self.survey.generic_type(adt))).collect();
        for def in functions.into_iter().filter(|&def| self.survey.is_checked(def)) {
            self.gap_below(def, &reason);
        }
    }

    /// Gives a gap to a function that is never run, and to the checked functions that it calls.
    pub(super) fn gap_below(&mut self, def: DefId, reason: &str) {
        let survey = self.survey;
        let inherited =
            format!("it is called by `{}`, and {reason}", self.store.function_name(def)).into();
        if survey.is_checked(def) {
            self.set_gap(def, &reason.into());
        }
        // Other entries are checked for every caller anyway.
        let is_entry = |callee: DefId| survey.entries.iter().any(|entry| entry.def == callee);
        for callee in
            survey.graph.reach([def], |callee| survey.is_selected(callee) && !is_entry(callee))
        {
            if survey.is_checked(survey.enclosing_item(callee))
                && !survey.is_abstract_destructor(callee)
            {
                self.set_gap(callee, &inherited);
            }
        }
    }

    pub(super) fn note_unfit(&mut self, entry: EntryId, unfit: Unfit) {
        match unfit {
            _ if self.forwards(entry) => {}
            Unfit::NeedsCopy => self.current.needs_copy = true,
            Unfit::Never => {}
            Unfit::Unsupported(reason) => drop(self.failed.entry(entry).or_insert(reason)),
        }
    }

    /// The client keeps one value of each type, which does not do for one that can be copied.
    pub(super) fn check_sharing(&mut self, out: &mut FunctionBuilder, ty: &Ty) {
        if let Some(adt) =
            adt_of(ty).filter(|&adt| self.survey.is_sensitive(adt) && !self.survey.only_reads(adt))
            && self.lowerer.is_copy(ty)
        {
            let name = self.store.short_name(adt);
            out.emit(Op::Assumption(format!("no `{name}` is used after it is copied").into()));
            self.gap_in_type(
                adt,
                format!("copies of a `{name}` share memory, which is not modelled"),
            );
        }
    }

    /// Code that the caller supplies is modelled as doing nothing to the crate's own values.
    pub(super) fn check_callbacks(
        &mut self,
        out: &mut FunctionBuilder,
        call: &Call,
        subject: Option<(usize, &Target)>,
    ) {
        let survey = self.survey;
        let entry = &survey.entries[call.entry];
        let item = self.store.item(entry.def);
        let is_guarded = |part: &Ty| adt_of(part).is_some_and(|adt| survey.is_sensitive(adt));
        let mut callbacks = item.generics.bounds.clone();
        callbacks.retain(|bound| is_open(bound.trait_ref.self_ty()));
        for input in &entry.signature.inputs {
            input.walk(&mut |part| {
                if let TyKind::Dyn { bounds, .. } = part.kind() {
                    callbacks.extend(bounds.iter().cloned());
                }
            });
        }
        let gets_guarded = callbacks.iter().any(|bound| {
            let mut given = bound.trait_ref.args[1..].to_vec();
            if survey.is_selected(bound.trait_ref.def)
                && let Some(definition) = self.store.item(bound.trait_ref.def).as_trait()
            {
                for (_, method) in &definition.items {
                    given.extend(
                        self.store
                            .item(*method)
                            .as_function()
                            .into_iter()
                            .flat_map(|method| method.signature.inputs.clone()),
                    );
                }
            }
            given.iter().any(|ty| ty.any(&mut |part| is_guarded(part)))
        });
        if gets_guarded {
            self.leave_out(
                out,
                call.entry,
                "what a callback can do with the values that it is given is not modelled",
            );
        }

        let Some((position, target)) = subject else { return };
        let is_shared =
            matches!(call.callee.inputs[position].kind(), TyKind::Ref { mutable: false, .. });
        let lender = target
            .subject
            .lender
            .as_ref()
            .filter(|lender| lender.is_shared)
            .map(|lender| &lender.ty);
        for adt in
            is_shared.then_some(&target.subject.ty).into_iter().chain(lender).filter_map(adt_of)
        {
            let Some(&meddler) = survey.meddlers(adt).first() else { continue };
            let keeps_callbacks = self
                .entries_of(adt)
                .into_iter()
                .any(|each| survey.entries[each].signature.inputs.iter().any(is_open));
            if survey.graph.may(entry.def, |effects| {
                effects.calls_back || effects.calls_foreign && keeps_callbacks
            }) {
                let meddler = self.store.function_name(survey.entries[meddler].def);
                self.leave_out(out, call.entry, &format!("code that it calls back could call `{meddler}` meanwhile, which is not modelled"));
            }
        }
    }

    /// A type behind `impl Trait` or `dyn Trait` is only iterated or dereferenced.
    pub(super) fn check_hidden_methods(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        call: Option<&Call>,
    ) {
        let (survey, Some(call)) = (self.survey, call) else { return };
        let mut hidden = adts_in(ty);
        if ty.any(&mut |part| matches!(part.kind(), TyKind::Dyn { .. })) {
            let bodies =
                survey.graph.reach([survey.entries[call.entry].def], |def| survey.is_selected(def));
            hidden.extend(
                bodies.into_iter().flat_map(|body| survey.graph.effects(body).mentions.clone()),
            );
        }
        let is_missed = |def: &DefId| {
            !matches!(
                &*self.store.short_name(*def),
                "next" | "next_back" | "deref" | "deref_mut" | "drop"
            ) && survey.entries.iter().all(|entry| entry.def != *def)
                && survey.is_checked(*def)
        };
        let missed =
            hidden.into_iter().flat_map(|adt| survey.graph.trait_methods(adt)).find(is_missed);
        if let Some(method) = missed {
            let reason =
                format!("`{}` is not called on its result", self.store.function_name(method));
            self.leave_out(out, call.entry, &reason);
        }
    }

    /// Lowering stops at what it does not model, so the IR may lack calls that the source has.
    fn record_dependants(&mut self) {
        let survey = self.survey;
        let entries: BTreeSet<DefId> = survey.entries.iter().map(|entry| entry.def).collect();
        let is_dependant = |def: DefId| {
            survey.is_selected(def)
                && !entries.contains(&def)
                && !survey.is_abstract_destructor(def)
        };
        for &function in &survey.functions {
            let callees = survey.graph.reach([function], is_dependant);
            let Some(caller) = self.source(function) else { continue };
            let sources: BTreeSet<_> = callees
                .into_iter()
                .filter_map(|def| self.source(def))
                .filter(|&source| source != caller)
                .collect();
            self.lowerer.program.dependants.insert(caller, sources);
        }
    }

    pub(super) fn record_forwarders(&mut self) {
        for forwarder in self.survey.forwarders.values() {
            let callees: Vec<_> =
                forwarder.callees.iter().filter_map(|&it| self.source(it)).collect();
            for &body in &forwarder.bodies {
                if let Some(source) = self.source(body) {
                    self.lowerer.program.forwarders.entry(source).or_default().extend(&callees);
                }
            }
        }
    }

    /// Accounts for the code that no operation runs.
    pub(super) fn record_gaps(&mut self) {
        self.record_dependants();
        let survey = self.survey;
        for (id, entry) in survey.entries.iter().enumerate() {
            let reason = match self.failed.get(&id) {
                Some(reason) => format!("it is not called, because of {reason}"),
                None if self.covered.contains(&id) || self.forwards(id) => continue,
                None => "no way was found to make the values that it is called with".to_owned(),
            };
            self.gap_below(entry.def, &reason);
        }
        for (constant, adt) in survey.literal_values() {
            let name = self.store.function_name(constant);
            self.gap_in_type(
                adt,
                format!("the value of `{name}`, which no constructor makes, is not checked"),
            );
        }
        for value in survey.exported_callables() {
            self.gap_below(value, "calls through an exported constant or static are not modelled");
        }
    }

    /// Unsafe code is listed even if no root turns out to reach it. This comes last, since it must
    /// not make a private function count as an export.
    pub(super) fn list_unsafe_code(&mut self) {
        for &def in self.survey.functions.iter().filter(|&&def| self.store.holds_unsafe_code(def)) {
            if let Some(source) = self.source(def) {
                let function = &mut self.lowerer.program.source_functions[source];
                (function.checked, function.exported) = (true, true);
            }
        }
    }
}
