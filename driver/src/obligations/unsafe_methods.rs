//! Tries an exported unsafe method that has no contract on every value of its type's invariant.
//!
//! The rest of its precondition is a guess: a number that it takes for an index is less than the length, or else the
//! safe method that does the same with a check gives `Some`.
//! Guarantees that such a step lists all that it takes for granted, and adds nothing to any invariant.

use std::collections::BTreeSet;

use shapecheck_ir::{Comparison, FunctionBuilder, Op, Terminator, Text, only_where};

use super::Writer;
use super::context::{ContextId, Kind};
use super::roots::prepend;
use super::steps::Heading;
use crate::api::{adt_of, mutability, peel};
use crate::lowering::{Callee, Lowered, Place, Unfit};
use crate::model::{
    Body, DefId, Local, Rvalue, StatementKind, TerminatorKind, Ty, TyKind, ValuePath,
};

/// The unsafe methods of std whose argument counts elements.
const INDEXING: &[&str] = &["add", "get_unchecked", "get_unchecked_mut", "offset"];

impl Writer<'_, '_> {
    pub(super) fn try_unsafe_methods(&mut self, exports: &[DefId]) {
        let (contexts, before) = (self.steps.proved_contexts(), self.lowerer.sightings());
        for &def in exports {
            let Some(receiver) = self.receiver_to_try(def) else { continue };
            let first = self.steps.all.len();
            let is_whole = contexts.iter().all(|&start| self.try_on(def, &receiver, start));
            self.lowerer.drain();
            if !is_whole {
                self.steps.all.truncate(first);
            } else if !self.lowerer.needs_no_more_than(&before) {
                let text = only_where("the type arguments have the layouts that were tried");
                for step in &self.steps.all[first..] {
                    let assume = Op::Assumption(text.clone());
                    prepend(self.lowerer.program, step.function, |out, _| out.emit(assume));
                }
            }
        }
        self.lowerer.restore_sightings(before);
    }

    /// The type of `self`, if it owns all that it holds, and the other arguments are mere data.
    fn receiver_to_try(&mut self, def: DefId) -> Option<Ty> {
        let (item, body) = (self.store.item(def), self.store.body(def).ok()?);
        let receiver = peel(item.as_function().filter(|it| it.has_self)?.signature.inputs.first()?);
        let is_apt = self.is_abstract(receiver)
            && !self.api.has_lifetimes(adt_of(receiver)?)
            && crate::contracts::markers(self.store, &body).next().is_none()
            && !self.api.graph.may(def, |effects| effects.conjures || effects.calls_foreign);
        is_apt.then(|| receiver.clone())
    }

    /// Gives false if the context holds such a value, and no step could be written for it.
    fn try_on(&mut self, def: DefId, receiver: &Ty, start: ContextId) -> bool {
        let (context, generics) =
            (self.contexts.all[start].clone(), &self.store.item(def).generics);
        let mut known = vec![None; generics.params.len()];
        let [variable] = &context[..] else { return true };
        if variable.kind != Kind::Abstract
            || variable.is_busy
            || !receiver.matches(&variable.ty, &mut known)
        {
            return true;
        }
        let arguments = match self.complete(generics, &known) {
            Ok(arguments) => arguments,
            Err(unfit) => return unfit == Unfit::Never,
        };
        let path = ValuePath::Item { def, args: arguments.types };
        let Ok(callee) = self.lowerer.function(&path) else { return false };
        let heading = Heading {
            name: self.store.function_name(def).into(),
            span: self.span(def),
            def,
            entry: None,
            callee: Some(callee.id),
            calls_def: true,
            is_reader: false,
            is_ending: true,
            is_obligation: true,
        };
        self.step(Some(start), heading, |writer, out, scene, ids| {
            arguments.assumptions.into_iter().for_each(|it| out.emit(Op::Assumption(it)));
            writer.call_unsafe_method(out, def, &callee, &scene.get(ids[0]).place)
        });
        let Some(step) = self.steps.all.last_mut() else { return false };
        // No run takes it, since a fault may be that of the guess.
        step.is_symbolic = true;
        step.establishes.clear();
        step.obligation.iter_mut().for_each(|it| it.is_guessed = true);
        step.is_written
    }

    fn call_unsafe_method(
        &mut self,
        out: &mut FunctionBuilder,
        def: DefId,
        callee: &Callee,
        this: &Place,
    ) -> Lowered<()> {
        let body = self.store.body(def)?;
        let mut facts = vec!["`self` is a value that safe code can hold".to_owned()];
        if adt_of(&this.ty).is_some_and(|adt| self.api.has_shared_writers(adt)) {
            facts.push("no other code uses it during the call".into());
        }
        let mut args = vec![match mutability(&callee.inputs[0]) {
            Some(is_mutable) => self.lowerer.emitter(out).borrow(this, is_mutable)?,
            None => this.clone(),
        }];
        let unguessed = facts.len();
        for (local, ty) in (2..).zip(&callee.inputs[1..]) {
            if !self.is_plain(ty) {
                return Err("an argument that is more than data".into());
            }
            let arg = self.make_any(out, ty)?;
            if *ty == Ty::usize()
                && is_index(&body, local)
                && let Some((length, spelling)) = self.length_of(out, this, "self")?
            {
                let mut emitter = self.lowerer.emitter(out);
                let (index, length) = (emitter.scalar(&arg)?, emitter.scalar(&length)?);
                let less = Comparison::Lt { signed: false };
                let is_within = out.compare(less, self.pointer_size(), index, length);
                out.emit(Op::Assume(is_within));
                let name = body.locals[local].name.as_deref().unwrap_or("_");
                facts.push(format!("`{name} < {spelling}.len()`"));
            }
            args.push(arg);
        }
        if facts.len() == unguessed
            && let Some((checked, name)) = self.checked_form(def, callee, &this.ty)
        {
            self.assume_some(out, &checked, &args)?;
            let names = (2..=args.len()).map(|at| body.locals[at].name.as_deref().unwrap_or("_"));
            facts.push(format!("`self.{name}({})` is `Some`", Vec::from_iter(names).join(", ")));
        }
        let name = self.store.function_name(def);
        let text = format!("when `{name}` is called, {} (inferred)", facts.join("; "));
        out.emit(Op::Assumption(Text::from(text)));
        let mut emitter = self.lowerer.emitter(out);
        let (result, end) = (emitter.variable(&callee.output, None)?, emitter.abort_block());
        emitter.call(callee, &args, &result, Some(end))?;
        out.emit(Op::Returned);
        out.terminate(Terminator::Jump(end));
        Ok(())
    }

    /// The reader that is to an unsafe method as `get` is to `get_unchecked`, with its name.
    fn checked_form(&mut self, def: DefId, callee: &Callee, ty: &Ty) -> Option<(Callee, String)> {
        let own = self.store.short_name(def);
        let output = Ty::adt(self.store.std_type("option::Option"), vec![callee.output.clone()]);
        self.entries_of(adt_of(ty)?).into_iter().find_map(|id| {
            let entry = &self.api.entries[id];
            let (name, receiver) =
                (self.store.short_name(entry.def), entry.signature.inputs.first()?);
            (own.starts_with(&*name) && mutability(receiver) == Some(false)).then_some(())?;
            let checked = self.calls(id, Some((peel(receiver), ty))).ok()?.first()?.callee.clone();
            let are_copied = checked.inputs.iter().all(|it| self.lowerer.is_copy(it));
            (are_copied
                && !self.api.mutates(entry.def)
                && (&checked.inputs, &checked.output) == (&callee.inputs, &output)
                && !self.lowerer.needs_drop(&output))
            .then(|| (checked, name.to_string()))
        })
    }

    /// Goes on only if the call gives `Some`.
    fn assume_some(
        &mut self,
        out: &mut FunctionBuilder,
        callee: &Callee,
        args: &[Place],
    ) -> Lowered<()> {
        let mut emitter = self.lowerer.emitter(out);
        let (result, abort) = (emitter.variable(&callee.output, None)?, emitter.abort_block());
        emitter.call(callee, args, &result, Some(abort))?;
        let reference = emitter.borrow(&result, false)?;
        let is_some = self.call_method(out, &callee.output, "is_some", &[reference])?;
        let is_some = self.lowerer.emitter(out).scalar(&is_some)?;
        out.emit(Op::Assume(is_some));
        Ok(())
    }

    /// The length of the first vector among the fields of a value, or else what its own `len` gives. With how to
    /// spell what it is the length of.
    fn length_of(
        &mut self,
        out: &mut FunctionBuilder,
        value: &Place,
        spelling: &str,
    ) -> Lowered<Option<(Place, String)>> {
        let (ty, vector) = (&value.ty, self.store.std_type("vec::Vec"));
        let fields = if self.is_enum(ty) { 0 } else { self.lowerer.layout(ty)?.fields[0].len() };
        for index in 0..fields {
            let mut emitter = self.lowerer.emitter(out);
            let field = emitter.field(value, 0, index)?;
            if adt_of(&field.ty) == Some(vector) {
                let reference = emitter.borrow(&field, false)?;
                let length = self.call_method(out, &field.ty, "len", &[reference])?;
                return Ok(Some((length, self.spell_field(ty, spelling, 0, index))));
            }
        }
        let TyKind::Adt { def, .. } = ty.kind() else { return Ok(None) };
        for id in self.entries_of(*def) {
            let entry = &self.api.entries[id];
            if let [receiver] = &entry.signature.inputs[..]
                && &*self.store.short_name(entry.def) == "len"
                && (mutability(receiver), &entry.signature.output) == (Some(false), &Ty::usize())
                && let Some(call) =
                    self.calls(id, Some((peel(receiver), ty))).unwrap_or_default().first()
            {
                let mut emitter = self.lowerer.emitter(out);
                let (reference, abort) = (emitter.borrow(value, false)?, emitter.abort_block());
                let length = emitter.variable(&Ty::usize(), None)?;
                emitter.call(&call.callee, &[reference], &length, Some(abort))?;
                return Ok(Some((length, spelling.into())));
            }
        }
        Ok(None)
    }
}

/// Whether the body steps by the parameter, or by a copy of it, without a check.
fn is_index(body: &Body, parameter: Local) -> bool {
    let mut copies = BTreeSet::from([parameter]);
    let is_copy = |copies: &BTreeSet<Local>, operand: &crate::model::Operand| {
        operand.place().is_some_and(|it| it.projections.is_empty() && copies.contains(&it.local))
    };
    body.blocks.iter().any(|block| {
        for statement in &block.statements {
            if let StatementKind::Assign(dest, Rvalue::Use(operand) | Rvalue::Cast { operand, .. }) =
                &statement.kind
                && is_copy(&copies, operand)
            {
                copies.insert(dest.local);
            }
        }
        let TerminatorKind::Call { callee, args, .. } = &block.terminator.kind else { return false };
        matches!(body.operand_ty(callee).kind(), TyKind::FnItem(ValuePath::Inherent { name, .. }) if INDEXING.contains(&&**name))
            && args.get(1).is_some_and(|arg| is_copy(&copies, arg))
    })
}
