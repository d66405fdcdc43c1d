//! Records what a safe caller could do that no step does.
//!
//! Where a step is concerned, its proof fails. Any other function gets a gap, so it is never proved.

use std::collections::BTreeSet;

use shapecheck_ir::{FunctionBuilder, Text};

use super::instances::Call;
use super::{EntryId, Writer, give_up_proof};
use crate::api::{adt_of, adts_in, is_open};
use crate::lowering::Unfit;
use crate::model::{Bound, DefId, ItemKind, Ty, TyKind};

impl Writer<'_, '_> {
    fn set_gap(&mut self, def: DefId, reason: &Text) {
        if let Some(source) = self.source(def).filter(|_| self.sample.is_none()) {
            self.lowerer.program.source_functions[source].gap.get_or_insert_with(|| reason.clone());
        }
    }

    /// Gives a gap to every checked function that is an entry of the type.
    pub(super) fn gap_in_type(&mut self, adt: DefId, reason: String) {
        let entries = self.entries_of(adt).into_iter().map(|entry| self.api.entries[entry].def);
        let functions: Vec<DefId> =
            entries.chain(self.destructor(&self.api.generic_type(adt))).collect();
        for def in functions.into_iter().filter(|&def| self.api.is_checked(def)) {
            self.gap_below(def, &reason);
        }
    }

    /// Gives a gap to a function that is never run, and to the checked functions that it calls.
    pub(super) fn gap_below(&mut self, def: DefId, reason: &str) {
        let api = self.api;
        let inherited =
            format!("it is called by `{}`, and {reason}", self.store.function_name(def)).into();
        if api.is_checked(def) {
            self.set_gap(def, &reason.into());
        }
        // Other entries are checked for every caller anyway.
        let is_entry =
            |callee: DefId| api.entries.iter().any(|it| it.def == callee && !it.is_internal);
        for callee in api.graph.reach([def], |callee| api.is_selected(callee) && !is_entry(callee))
        {
            if api.is_checked(api.enclosing_item(callee)) && !api.is_abstract_destructor(callee) {
                self.set_gap(callee, &inherited);
            }
        }
    }

    pub(super) fn note_unfit(&mut self, entry: EntryId, unfit: &Unfit) {
        match unfit {
            _ if self.api.safe_callers.contains_key(&self.api.entries[entry].def) => {}
            Unfit::NeedsCopy => self.needs_copy = true,
            Unfit::Never => {}
            Unfit::Unsupported(reason) => _ = self.failed.entry(entry).or_insert(reason.clone()),
        }
    }

    /// Code that the caller supplies is modelled as doing nothing to the crate's own values.
    pub(super) fn check_callbacks(&mut self, out: &mut FunctionBuilder, call: &Call) {
        let api = self.api;
        let entry = &api.entries[call.entry];
        let item = self.store.item(entry.def);
        let is_guarded = |part: &Ty| adt_of(part).is_some_and(|adt| api.is_sensitive(adt));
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
            if api.is_selected(bound.trait_ref.def)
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
            give_up_proof(
                out,
                "what a callback can do with the values that it is given is not modelled",
            );
        }
    }

    /// A type behind `impl Trait` or `dyn Trait` is only iterated or dereferenced.
    pub(super) fn check_hidden_methods(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        origin: Option<EntryId>,
    ) {
        let (api, Some(entry)) = (self.api, origin) else { return };
        let mut hidden = adts_in(ty);
        if ty.any(&mut |part| matches!(part.kind(), TyKind::Dyn { .. })) {
            let bodies = api.graph.reach([api.entries[entry].def], |def| api.is_selected(def));
            hidden.extend(
                bodies.into_iter().flat_map(|body| api.graph.effects(body).mentions.clone()),
            );
        }
        let is_missed = |def: &DefId| {
            !matches!(
                &*self.store.short_name(*def),
                "next" | "next_back" | "deref" | "deref_mut" | "drop"
            ) && api.entries.iter().all(|entry| entry.def != *def || entry.is_internal)
                && api.is_checked(*def)
        };
        let missed =
            hidden.into_iter().flat_map(|adt| api.graph.trait_methods(adt)).find(is_missed);
        if let Some(method) = missed {
            let reason =
                format!("`{}` is not called on its result", self.store.function_name(method));
            give_up_proof(out, reason);
        }
    }

    /// A `dyn Error` is only formatted and asked for its source. It might also be cast down to a type that the
    /// caller can name, or be asked for its `cause`.
    pub(super) fn check_hidden_errors(&mut self, out: &mut FunctionBuilder) {
        let api = self.api;
        for def in api.impls_of(self.store.std_type("error::Error")) {
            let item = self.store.item(def);
            let Some(definition) = item.as_impl() else { continue };
            let is_named = adt_of(&definition.self_ty)
                .is_some_and(|it| api.is_exported(it) && api.is_sensitive(it));
            if is_named
                || definition.items.iter().any(|it| &*it.0 != "source" && api.is_checked(it.1))
            {
                let name = self.store.display(&definition.self_ty);
                give_up_proof(
                    out,
                    format!(
                        "the `dyn Error` that it gives may be a `{name}`, which has further uses"
                    ),
                );
            }
        }
    }

    /// Whether the methods of a `dyn` result, such as a `dyn Error`, can run no checked code. They can
    /// then only read it.
    pub(super) fn hides_only_safe_code(&self, ty: &Ty, origin: EntryId) -> bool {
        let (api, entry) = (self.api, &self.api.entries[origin]);
        let may_run_checked = |&adt: &DefId| {
            api.is_selected(adt)
                && !api.graph.trait_methods(adt).is_empty()
                && (api.is_sensitive(adt)
                    || !self.store.item(adt).generics.params.is_empty()
                    || api.graph.trait_methods(adt).into_iter().any(|it| api.is_checked(it)))
        };
        let is_harmless = |body: DefId| {
            matches!(self.store.item(body).kind, ItemKind::Function(_) | ItemKind::Const { .. })
                && !api.graph.effects(body).mentions.iter().any(may_run_checked)
        };
        let TyKind::Dyn { bounds, .. } = ty.kind() else { return false };
        let is_inert = |bound: &Bound| {
            let path = self.store.path(bound.trait_ref.def);
            ["std::error::", "std::fmt::", "std::marker::"].iter().any(|it| path.starts_with(it))
                && !path.ends_with("::Write")
        };
        bounds.iter().all(is_inert)
            && !entry.signature.inputs.iter().any(|it| self.holds_functions(it, &mut Vec::new()))
            && api
                .graph
                .reach([entry.def], |def| api.is_selected(def))
                .into_iter()
                .filter(|&it| api.is_selected(it))
                .all(is_harmless)
    }

    /// Lowering stops at what it does not model, so the IR may lack calls that the source has.
    fn record_dependants(&mut self) {
        let api = self.api;
        let entries: BTreeSet<DefId> =
            api.entries.iter().filter(|it| !it.is_internal).map(|entry| entry.def).collect();
        let is_dependant = |def: DefId| {
            api.is_selected(def) && !entries.contains(&def) && !api.is_abstract_destructor(def)
        };
        for &function in &api.functions {
            let callees = api.graph.reach([function], is_dependant);
            let Some(caller) = self.source(function) else { continue };
            let sources: BTreeSet<_> = callees
                .into_iter()
                .filter_map(|def| self.source(def))
                .filter(|&source| source != caller)
                .collect();
            self.lowerer.program.dependants.insert(caller, sources);
        }
    }

    pub(super) fn record_safe_callers(&mut self) {
        for (promise, functions) in self.api.promises() {
            let functions = Vec::from_iter(functions.into_iter().filter_map(|it| self.source(it)));
            if let Some(source) = self.source(promise) {
                self.lowerer.program.safe_callers.entry(source).or_default().extend(functions);
            }
        }
        for caller in self.api.safe_callers.values() {
            let callees: Vec<_> = caller.callees.iter().filter_map(|&it| self.source(it)).collect();
            for &body in &caller.bodies {
                if let Some(source) = self.source(body) {
                    self.lowerer.program.safe_callers.entry(source).or_default().extend(&callees);
                }
            }
        }
    }

    /// Accounts for the code that no step runs.
    pub(super) fn record_gaps(&mut self) {
        self.record_dependants();
        let api = self.api;
        for (id, entry) in api.entries.iter().enumerate().filter(|it| !it.1.is_internal) {
            let reason = match self.failed.get(&id) {
                _ if api.safe_callers.contains_key(&entry.def) => continue,
                Some(reason) => format!("it is not called, because of {reason}"),
                None if self.covered.contains(&id) => continue,
                None => "no way was found to make the values that it is called with".to_owned(),
            };
            self.gap_below(entry.def, &reason);
        }
        for (constant, adt) in api.literal_values() {
            if self.constant_type(constant).is_some() {
                continue;
            }
            let name = self.store.function_name(constant);
            self.gap_in_type(
                adt,
                format!("the value of `{name}`, which no constructor makes, is not checked"),
            );
        }
        for value in api.exported_callables() {
            self.gap_below(value, "calls through an exported constant or static are not modelled");
        }
    }

    /// Unsafe code is listed even if no root turns out to reach it. This comes last, since it must
    /// not make a private function count as an export.
    pub(super) fn list_unsafe_code(&mut self) {
        for &def in self.api.functions.iter().filter(|&&def| self.store.holds_unsafe_code(def)) {
            if let Some(source) = self.source(def) {
                let function = &mut self.lowerer.program.source_functions[source];
                (function.checked, function.exported) = (true, true);
            }
        }
    }
}
