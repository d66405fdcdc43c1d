//! The ways in which the client makes an end of a value.

use super::calls::Call;
use super::invoke::Ending;
use super::roots::choose;
use super::routines::{Heading, Routine};
use super::{Access, Client, Subject, Target};
use crate::lowering::{Lowered, Place};
use crate::model::{DefId, Ty, TyKind};
use crate::survey::{Tie, adt_of};
use shapecheck_ir::{ChoiceKind, FunctionBuilder, Op, SpanId};

impl Client<'_, '_> {
    /// Makes an end of an owned subject in any way: by dropping it, forgetting it or consuming it,
    /// or by dropping it while something that came out of it is still in use.
    ///
    /// `is_built` says that it came from `build`, as the arguments of constructors do.
    pub(super) fn finish(
        &mut self,
        out: &mut FunctionBuilder,
        target: &Target,
        is_built: bool,
    ) -> Lowered<()> {
        let subject = &target.subject;
        let mut endings = Vec::new();
        if self.survey.is_composite(&subject.ty) {
            endings.push(self.match_fields(subject, Access::Owned));
        }
        for (call, position) in self.operations(subject) {
            if is_built
                && call.callee.inputs[position] == subject.ty
                && !self.survey.entries[call.entry].constructs.is_empty()
            {
                self.note_returned(&call);
                continue;
            }
            for ending in self.endings(&call, position, subject) {
                endings.push(self.operation(&call, position, subject, ending));
            }
        }
        let may_forget = subject.lender.is_some() && self.lowerer.needs_drop(&subject.ty);
        let blocks = choose(out, ChoiceKind::Even, 1 + endings.len() + usize::from(may_forget));
        let end = out.block();
        for (index, block) in blocks.into_iter().enumerate() {
            out.switch_to(block);
            let name = self.variable_name(&subject.ty);
            if index == 0 {
                self.drop_named(out, &target.place, &name)?;
            } else if let Some(&routine) = endings.get(index - 1) {
                self.run(out, routine, target)?;
            } else {
                self.narrate(out, format!("std::mem::forget({name});"));
                out.emit(Op::ExcuseLeaks);
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }

    fn endings(&mut self, call: &Call, position: usize, subject: &Subject) -> Vec<Ending> {
        let is_borrowed = matches!(call.callee.inputs[position].kind(), TyKind::Ref { .. });
        let tie = self.lifetimes(call, |lifetimes| lifetimes.tie(position));
        let mut endings = Vec::new();
        if !is_borrowed || self.borrows_for_ever(call, position) {
            endings.push(Ending::Consume);
        } else if matches!(tie, Tie::Lender | Tie::Free)
            && self.may_dangle(&call.callee.output, tie)
        {
            // Nothing that reads a shared structure can spoil what an earlier read gave.
            let is_frozen = subject.lender.as_ref().is_some_and(|lender| {
                lender.is_shared
                    && adt_of(&lender.ty).is_some_and(|adt| self.survey.meddlers(adt).is_empty())
            });
            if tie == Tie::Free || !is_frozen || !self.is_inert(&subject.ty) {
                endings.push(Ending::Outlive);
            }
        }
        if let Some(lender) = subject.lender.as_ref().filter(|lender| lender.is_replaceable)
            && crate::survey::leaves(self.store, &call.callee.output).contains(&lender.ty)
        {
            endings.push(Ending::Adopt);
        }
        endings
    }

    /// Drops the value, and goes on whether or not that panics.
    pub(super) fn drop_value(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        if !self.lowerer.needs_drop(&place.ty) {
            return Ok(());
        }
        if !self.survey.is_abstract(&place.ty) {
            return self.drop_here(out, place);
        }
        let name = match self.destructor(&place.ty) {
            Some(destructor) => self.store.function_name(destructor),
            None => format!("drop::<{}>", self.store.display(&place.ty)),
        };
        let heading = Heading {
            name: name.into(),
            span: self.type_span(&place.ty),
            is_operation: true,
            has_result: false,
        };
        let (routine, subject) = (Routine::Drop(place.ty.clone()), Subject::owned(&place.ty));
        let is_new = !self.routines.contains_key(&routine);
        let id = self.routine(routine, heading, &subject, None, |client, out, target| {
            client.drop_here(out, &target.place)
        });
        if is_new {
            let source = self.destructor(&place.ty).and_then(|def| self.source(def));
            self.clients.operations.push(super::statics::Operation {
                function: id,
                callee: id,
                source,
            });
        }
        self.run(out, id, &Target { subject, place: place.clone(), lender: None })
    }

    fn drop_here(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        let (panicked, next) = (out.block(), out.block());
        self.lowerer.emitter(out).drop(place, Some(panicked))?;
        out.jump(next);
        out.switch_to(panicked);
        self.narrate(out, "// A destructor panics, and the panic is caught.");
        out.jump(next);
        out.switch_to(next);
        Ok(())
    }

    pub(super) fn drop_named(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        name: &str,
    ) -> Lowered<()> {
        if self.lowerer.needs_drop(&place.ty) {
            let span = std::mem::replace(&mut out.span, self.type_span(&place.ty));
            self.narrate(out, format!("drop({name});"));
            out.span = span;
        }
        self.drop_value(out, place)
    }

    /// The type's own `Drop::drop`.
    pub(super) fn destructor(&self, ty: &Ty) -> Option<DefId> {
        let is_own = |def: &DefId| {
            let header = self.store.parent(*def).map(|parent| self.store.item(parent));
            header.is_some_and(|header| {
                header.as_impl().is_some_and(|definition| adt_of(&definition.self_ty) == adt_of(ty))
            })
        };
        self.survey.graph.destructors(ty).into_iter().find(is_own)
    }

    /// Where to place what the client does to a value other than by a method: at the type's
    /// destructor, or else at the first function that makes or takes one.
    pub(super) fn type_span(&mut self, ty: &Ty) -> SpanId {
        let first_entry = || Some(self.survey.entries[*self.entries_of(adt_of(ty)?).first()?].def);
        let def = self.destructor(ty).or_else(first_entry).or(adt_of(ty));
        self.span(def.unwrap_or(self.survey.functions[0]))
    }
}
