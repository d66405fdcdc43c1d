//! Uses the values of abstract types in a result: calls their methods, or goes on with them in the
//! place of the value that they came from.

use super::calls::Call;
use super::invoke::Sink;
use super::results::{Origin, Value};
use super::roots::choose;
use super::{Access, Client, Lender, Subject, Target};
use crate::lowering::{Lowered, Place};
use crate::model::Ty;
use crate::survey::{Tie, adt_of, leaves};
use shapecheck_ir::{Address, ChoiceKind, Comparison, FunctionBuilder, Op, Operand};

impl Client<'_, '_> {
    pub(super) fn use_borrowed_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        let (size, length) = (self.pointer_size(), self.lowerer.layout(ty)?.size);
        let address = self.lowerer.emitter(out).address(value.place)?;
        self.script_read(out, value);
        out.emit(Op::Touch { at: Address::new(address, 0), length: Operand::Const(length.into()) });
        let end = out.block();
        if let Some((subject, _)) = origin.subject.as_ref().filter(|(subject, access)| {
            subject.ty == *ty && (*access != Access::Shared || value.access == Access::Shared)
        }) {
            // A method that returns its receiver gives the client nothing that it did not have.
            let subject = self.lowerer.emitter(out).address(subject)?;
            let (is_subject, other) =
                (out.compare(Comparison::Eq, size, address, subject), out.block());
            out.branch(is_subject, 1, end, other);
            out.switch_to(other);
        }
        self.exercise_as(
            out,
            value,
            origin
                .lender
                .clone()
                .map(|(lender, place)| (Lender { is_replaceable: false, ..lender }, place)),
        )?;
        if value.access == Access::Mutable && self.survey.is_constructible(ty) {
            let blocks = choose(out, ChoiceKind::Even, 2);
            out.switch_to(blocks[1]);
            let new = self.make_named(out, ty, "other")?;
            self.narrate(
                out,
                format!("let taken = std::mem::replace(&mut {}, other);", value.spelling),
            );
            let old = self.exchange(out, value.place, &new)?;
            self.separate_from_neighbours(out, &old, origin)?;
            self.exercise_as(out, value.part(&old, Access::Owned, "taken"), None)?;
            out.jump(blocks[0]);
            out.switch_to(blocks[0]);
        }
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    pub(super) fn use_owned_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        origin: &Origin,
    ) -> Lowered<()> {
        let ty = &value.place.ty;
        let sink = origin.sink.filter(|sink| sink.place.ty == *ty);
        let has_lifetimes = adt_of(ty).is_some_and(|adt| self.survey.has_lifetimes(adt));
        if sink.is_none() && has_lifetimes && (origin.tie != Tie::Free || origin.lends_argument) {
            return self.exercise_as(out, value, origin.lender.clone());
        }
        // A second view is bound to share its lender.
        let lender = origin
            .lender
            .as_ref()
            .filter(|_| has_lifetimes && origin.tie == Tie::Lender)
            .map(|(lender, _)| &lender.ty);
        let mut origin = origin.clone();
        origin.neighbours.retain(|neighbour| Some(&neighbour.ty) != lender || neighbour.ty == *ty);
        self.separate_from_neighbours(out, value.place, &origin)?;
        if let Some(sink) = sink {
            return self.offer(out, value, sink);
        }
        let is_adopted = origin
            .lender
            .as_ref()
            .is_some_and(|(lender, _)| lender.ty == *ty && lender.is_replaceable);
        let is_built_alike = origin.call.is_some_and(|call| self.is_built_alike(call, ty));
        if is_adopted
            || is_built_alike
            || origin.subject.as_ref().is_some_and(|(subject, _)| subject.ty == *ty)
                && self.survey.is_constructible(ty)
        {
            if let Some(call) = origin.call {
                self.note_returned(call);
            }
            return self.drop_value(out, value.place);
        }
        self.exercise_as(out, value, None)
    }

    /// Whether whatever value of the type this call returns is one that `build` makes too.
    fn is_built_alike(&self, call: &Call, ty: &Ty) -> bool {
        let entry = &self.survey.entries[call.entry];
        let is_direct = leaves(self.store, &call.callee.output).contains(ty);
        adt_of(ty).is_some_and(|adt| {
            self.survey.is_constructible(ty)
                && (is_direct && entry.constructs.contains(&adt)
                    || !entry.opens.contains(&adt) && !self.survey.is_tampered_with(adt))
        })
    }

    /// Has the root build and use the types that this call is a constructor of.
    pub(super) fn note_returned(&mut self, call: &Call) {
        let constructs = &self.survey.entries[call.entry].constructs;
        let returned = leaves(self.store, &call.callee.output).into_iter();
        self.current.returned.extend(
            returned.filter(|leaf| adt_of(leaf).is_some_and(|adt| constructs.contains(&adt))),
        );
    }

    fn separate_from_neighbours(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        origin: &Origin,
    ) -> Lowered<()> {
        let Some(call) = origin.call else { return Ok(()) };
        origin
            .neighbours
            .iter()
            .try_for_each(|neighbour| self.require_separate(out, call, place, neighbour))
    }

    fn offer(&mut self, out: &mut FunctionBuilder, value: Value, sink: &Sink) -> Lowered<()> {
        let end = out.block();
        if sink.is_optional {
            let (declined, open) = (out.block(), out.block());
            out.branch(sink.is_filled.into(), 1, declined, open);
            out.switch_to(open);
            let accepted = out.block();
            out.terminate(shapecheck_ir::Terminator::Choice {
                kind: ChoiceKind::Even,
                targets: vec![declined, accepted],
            });
            out.switch_to(declined);
            self.drop_named(out, value.place, value.spelling)?;
            out.jump(end);
            out.switch_to(accepted);
        }
        if value.spelling != sink.name {
            self.narrate(out, format!("let mut {} = {};", sink.name, value.spelling));
        }
        self.lowerer.emitter(out).assign(&sink.place, value.place)?;
        out.emit(Op::Assign { dest: sink.is_filled, value: Operand::Const(1) });
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Goes on with an owned value whose state no constructor or operation of its type accounts for.
    pub(super) fn exercise_named(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        spelling: &str,
    ) -> Lowered<()> {
        self.exercise_as(out, Value { place, access: Access::Owned, spelling, depth: 0 }, None)
    }

    fn exercise_as(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
        lender: Option<(Lender, Place)>,
    ) -> Lowered<()> {
        let name = self.variable_name(&value.place.ty);
        let borrow = match value.access {
            Access::Shared => "&",
            Access::Mutable => "&mut ",
            Access::Owned => "",
        };
        if value.spelling != name {
            self.narrate(out, format!("let mut {name} = {borrow}{};", value.spelling));
        }
        let (lender, lender_place) = lender.unzip();
        let subject = Subject { ty: value.place.ty.clone(), access: value.access, lender };
        self.exercise(out, &Target { subject, place: value.place.clone(), lender: lender_place })
    }
}
