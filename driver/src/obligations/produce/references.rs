//! Makes the references that a safe caller could pass, and what they point to.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, ChoiceKind, FunctionBuilder, Op, Operand};

use super::{Argument, Lending, Need, Passed};
use crate::api::{Carriers, adt_of, carriers, mutability, outer_carriers, peel, slots};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};
use crate::obligations::context::{Hold, Kind, Variable};
use crate::obligations::overlaps::holds_exclusive;
use crate::obligations::scene::{Id, Scene, State};
use crate::obligations::story::Phrase;
use crate::obligations::{Writer, choose, give_up_proof};

impl Writer<'_, '_> {
    /// A reference to new data.
    pub(super) fn produce_reference(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        lending: &mut Lending,
        (ty, declared): (&Ty, &Ty),
    ) -> Lowered<Argument> {
        let (pointee, is_mutable) = (peel(ty), mutability(ty) == Some(true));
        let from = outer_carriers(declared);
        let need = self.need(lending, &from);
        let is_unsized = self.lowerer.is_unsized(pointee);
        // Only a box can be seen to be freed, and only a variable can be passed twice.
        let inputs = &lending.call.callee.inputs;
        let is_named = need != Need::Call
            || inputs.iter().filter(|input| *input == ty && !is_mutable).count() > 1
            || is_mutable && !is_unsized && !self.is_plain(pointee) && !self.is_formatter(pointee)
            || !is_unsized && holds_exclusive(pointee)
            || self.holds_abstract(pointee)
            || self.api.shows_cell(pointee);
        let owner = match pointee.kind() {
            TyKind::Slice(element) if self.is_abstract(element) => {
                let vector = self.produce_vector(out, &self.owner_type("vec::Vec", element))?;
                let place = self.call_method(
                    out,
                    &vector.place.ty.clone(),
                    "into_boxed_slice",
                    &[vector.place],
                )?;
                Argument { place, phrase: vector.phrase.within("", ".into_boxed_slice()") }
            }
            _ if is_unsized => {
                let place = self.make_any(out, &self.owner_type("boxed::Box", pointee))?;
                if pointee.any(&mut |part| mutability(part).is_some())
                    && self.may_keep_arguments(lending.call)
                {
                    give_up_proof(
                        out,
                        "what the references inside an argument refer to is never freed",
                    );
                }
                let referent = self.lowerer.emitter(out).deref(&place)?;
                let phrase = self.describe(out, &referent);
                Argument {
                    place,
                    phrase: if is_named { phrase.told_within("Box::from(", ")") } else { phrase },
                }
            }
            _ => {
                let value = self.produce(out, scene, lending, (pointee, peel(declared)))?;
                if is_named { self.boxed(out, value)? } else { value }
            }
        };
        let is_boxed = is_named || is_unsized;
        let kind = Kind::Lender { is_mutable };
        let variable = Variable::new(owner.place.ty.clone(), kind);
        let id = self.declare(out, scene, variable, (!is_named).then_some(&owner.phrase.text))?;
        let live = scene.get(id).clone();
        self.lowerer.emitter(out).assign(&live.place, &owner.place)?;
        // The story reads a value with no name from where it was made, once the call is told.
        if is_boxed {
            self.lowerer.emitter(out).leave(&owner.place);
        }
        let referent = if is_boxed {
            self.lowerer.emitter(out).deref(&live.place)?
        } else {
            live.place.clone()
        };
        let may_change = self.api.shows_cell(pointee)
            || self.holds_abstract(pointee)
            || lending.closures.writes_cells && !pointee.stand_ins().is_empty();
        if !is_mutable && !may_change {
            self.share(out, &referent, true)?;
        }

        let is_data = !is_mutable && self.is_plain(pointee);
        if need == Need::Ever || need == Need::Stored && is_data {
            if !is_data && self.holds_abstract(pointee) {
                give_up_proof(out, "it borrows a value for good, after which no call is modelled");
            }
            let address = self.lowerer.emitter(out).address(&referent)?;
            out.emit(Op::Disown(address));
            self.remove(out, scene, id);
            if need == Need::Stored {
                self.disown_contents(out, &referent, address);
                let stored = self.perhaps_follow(out, scene, address)?;
                lending.lend(&from, stored, Hold::Shared);
            }
            let phrase = owner.phrase.leaked(address);
            return self.lend(out, &referent, is_mutable, phrase);
        }
        for loan in lending
            .flow
            .loans(&carriers(peel(declared)), None)
            .filter(|_| !self.is_plain(pointee))
            .collect::<Vec<_>>()
        {
            scene.borrow(id, loan);
        }
        let hold = if is_mutable { Hold::Mutable } else { Hold::Shared };
        lending.lend(&from, id, hold);
        let stores = if self.is_plain(pointee) { Vec::new() } else { self.stores(declared) };
        lending.passed.push(Passed { id, hold: Some(hold), stores, lenders: BTreeSet::new() });
        let phrase = if is_boxed { owner.phrase } else { owner.phrase.boxed() };
        let is_watched = !is_mutable && !may_change && self.is_plain(pointee);
        let phrase = if is_watched { phrase.watched() } else { phrase };
        let phrase = match is_named {
            true => {
                self.say(out, phrase.within(&format!("let mut {} = ", live.spelling), ";"));
                Phrase::new(format!("*{}", live.spelling))
            }
            false => phrase.contents(),
        };
        self.lend(out, &referent, is_mutable, phrase)
    }

    /// Stored data ends with no destructor, so what it owns must not count as a leak.
    pub(super) fn disown_contents(
        &mut self,
        out: &mut FunctionBuilder,
        data: &Place,
        address: Operand,
    ) {
        if !self.lowerer.needs_drop(&data.ty) {
            return;
        }
        let is_sized = !self.lowerer.is_unsized(&data.ty);
        let Some(scalars) = is_sized.then(|| self.lowerer.scalars(&data.ty)).flatten() else {
            return out.emit(Op::ExcuseLeaks);
        };
        for scalar in scalars.into_iter().filter(|it| it.is_address) {
            let pointer = out.load(Address::new(address, 0).plus(scalar.offset), scalar.size);
            out.emit(Op::Disown(pointer));
        }
    }

    /// Lends the data as shared, with the buffer that it owns, or takes it back.
    pub(in crate::obligations) fn share(
        &mut self,
        out: &mut FunctionBuilder,
        data: &Place,
        is_lent: bool,
    ) -> Lowered<()> {
        let address = self.lowerer.emitter(out).address(data)?;
        out.emit(Op::Share { pointer: address, is_lent });
        let owners = ["vec::Vec", "string::String", "boxed::Box", "ffi::CString"];
        if owners.iter().any(|path| adt_of(&data.ty) == Some(self.store.std_type(path))) {
            for scalar in
                self.lowerer.scalars(&data.ty).into_iter().flatten().filter(|it| it.is_address)
            {
                let pointer = out.load(Address::new(address, 0).plus(scalar.offset), scalar.size);
                out.emit(Op::Share { pointer, is_lent });
            }
        }
        Ok(())
    }

    /// Gives the variable that stands for all that is stored, which from here on may be `address`.
    fn perhaps_follow(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        address: Operand,
    ) -> Lowered<Id> {
        let value = Place::value(Ty::pointer(false, Ty::unit()), address);
        let Some(&id) =
            scene.ids(|it| it.variable.kind == Kind::Stored && it.state != State::Held).first()
        else {
            return self.follow(out, scene, address);
        };
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[0]);
        self.lowerer.emitter(out).assign(&scene.get(id).place, &value)?;
        out.jump(blocks[1]);
        out.switch_to(blocks[1]);
        scene.change(id);
        Ok(id)
    }

    fn follow(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        address: Operand,
    ) -> Lowered<Id> {
        let value = Place::value(Ty::pointer(false, Ty::unit()), address);
        let variable = Variable::new(value.ty.clone(), Kind::Stored);
        let id = self.declare(out, scene, variable, None)?;
        self.lowerer.emitter(out).assign(&scene.get(id).place, &value)?;
        Ok(id)
    }

    /// A value of a parameter may borrow, and its block stands for what it does. That matters where the
    /// callee may hide the value's type, or where a covariant type lets the caller shorten it.
    pub(super) fn follow_payload(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        lending: &mut Lending,
        value: &Place,
        declared: &Ty,
    ) -> Lowered<()> {
        let entry = &self.api.entries[lending.call.entry];
        let (TyKind::Param { name, .. }, TyKind::StandIn { .. }) =
            (declared.kind(), value.ty.kind())
        else {
            return Ok(());
        };
        let from = carriers(declared);
        let is_by_value = entry.signature.inputs[lending.position] == *declared;
        if !is_by_value
            || self.stand_in_model(&value.ty).as_deref() != Some("Owning")
            || self.need(lending, &from) == Need::Ever
        {
            return Ok(());
        }
        for &(position, adt) in entry.subjects.iter().filter(|it| it.0 < lending.position) {
            let input = &entry.signature.inputs[position];
            let mut slots = slots(peel(input)).into_iter().zip(self.api.covariance(adt));
            let Some(slot) =
                slots.position(|(names, is_covariant)| is_covariant && names.contains(name))
            else {
                continue;
            };
            let is_subject =
                |passed: &&Passed| adt_of(peel(&scene.get(passed.id).variable.ty)) == Some(adt);
            let Some(id) = lending.passed.iter().find(is_subject).map(|passed| passed.id) else {
                continue;
            };
            let variable = &scene.get(id).variable;
            let writes_lender = mutability(&variable.ty).is_none()
                && variable.loans.iter().any(|it| it.hold == Hold::Mutable);
            if writes_lender || mutability(input) == Some(false) && self.api.mutates(entry.def) {
                let payload = self.lowerer.emitter(out).scalar(value)?;
                let stored = self.perhaps_follow(out, scene, payload)?;
                lending.lend(&from, stored, Hold::Shared);
                lending.shortened.extend(writes_lender.then_some((stored, id, slot)));
                return Ok(());
            }
        }
        let signature = entry.signature.inputs.iter().chain([&entry.signature.output]);
        let is_argument =
            |ty: &Ty| ty.any(&mut |it| adt_of(it).is_some() && carriers(it).contains(name));
        if !signature.into_iter().any(is_argument)
            && self.api.graph.may(entry.def, |effects| effects.erases)
        {
            let payload = self.lowerer.emitter(out).scalar(value)?;
            let stored = match self.need(lending, &from) {
                Need::Stored => self.perhaps_follow(out, scene, payload)?,
                _ => self.follow(out, scene, payload)?,
            };
            lending.lend(&from, stored, Hold::Shared);
        }
        Ok(())
    }

    pub(in crate::obligations) fn lend(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        mutable: bool,
        phrase: Phrase,
    ) -> Lowered<Argument> {
        let place = self.lowerer.emitter(out).borrow(place, mutable)?;
        Ok(Argument { place, phrase: phrase.within(if mutable { "&mut " } else { "&" }, "") })
    }

    /// Two shared references may be to one value, as in `list == list`.
    pub(in crate::obligations) fn perhaps_alias(
        &mut self,
        out: &mut FunctionBuilder,
        lending: &mut Lending,
        arguments: &mut [Argument],
        position: usize,
        given: &[(usize, Id)],
    ) -> Lowered<()> {
        let ty = arguments[position].place.ty.clone();
        let is_settled = |other: usize| other < position || given.iter().any(|it| it.0 == other);
        let mut others =
            (0..arguments.len()).filter(|&it| is_settled(it) && arguments[it].place.ty == ty);
        let Some(other) = others.next().filter(|_| mutability(&ty) == Some(false)) else {
            return Ok(());
        };
        let declared = &self.api.entries[lending.call.entry].signature.inputs;
        let (own, first) = (outer_carriers(&declared[position]), outer_carriers(&declared[other]));
        // What lives for ever is no variable that could be named again, and a shorter borrow will not do.
        let is_lasting =
            |from: &Carriers| matches!(self.need(lending, from), Need::Ever | Need::Stored);
        if is_lasting(&own) || is_lasting(&first) {
            return Ok(());
        }
        for loan in lending.flow.loans(&first, None).collect::<Vec<_>>() {
            lending.lend(&own, loan.lender, loan.hold);
        }
        let name = self.placeholder("other");
        let place = self.lowerer.emitter(out).variable(&ty, None)?;
        let (blocks, end) = (choose(out, ChoiceKind::Even, 2), out.block());
        for (block, source) in blocks.into_iter().zip([position, other]) {
            out.switch_to(block);
            self.say_argument(out, &name, arguments[source].phrase.clone());
            self.lowerer.emitter(out).assign(&place, &arguments[source].place)?;
            out.jump(end);
        }
        out.switch_to(end);
        arguments[position] = Argument { place, phrase: Phrase::new(name) };
        Ok(())
    }
}
