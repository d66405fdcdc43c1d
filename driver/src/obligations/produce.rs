//! Makes any value that a safe caller could pass, with all that it borrows.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, ChoiceKind, FunctionBuilder, Op, Operand};

use super::call::Flow;
use super::context::{ContextId, Hold, Kind, Variable};
use super::instances::{Call, stand_ins};
use super::scene::{Id, Scene, State};
use super::story::Phrase;
use super::{Writer, choose, give_up_proof, runs_and_proofs};
use crate::api::{
    Carriers, Lifetimes, STATIC, adt_of, carriers, mutability, outer_carriers, peel, slots,
};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind, ValuePath};

pub struct Argument {
    pub place: Place,
    pub phrase: Phrase,
}

/// What one call is lent.
pub struct Lending<'c> {
    pub call: &'c Call,
    lifetimes: Lifetimes,
    closures: super::closures::Closures,
    pub flow: Flow,
    pub passed: Vec<Passed>,
    /// The temporaries that were moved into the call.
    pub moved: Vec<Place>,
    /// A value whose lifetime a covariant view lets its caller shorten, with that view and its slot.
    pub shortened: Vec<(Id, Id, usize)>,
    /// The argument that is being made.
    position: usize,
}

/// A variable that the call is given.
pub struct Passed {
    pub id: Id,
    /// None if it is moved.
    pub hold: Option<Hold>,
    /// For each of its slots, the carriers of what the callee may store there.
    pub stores: Vec<Carriers>,
    /// What it borrowed from before the call.
    pub lenders: BTreeSet<Id>,
}

/// How long something that an argument refers to has to live.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Call,
    /// A result, or other data that the call is given, may borrow it.
    Later,
    /// A value of an abstract type may store it, as it may any number of others.
    Stored,
    Ever,
}

impl<'c> Lending<'c> {
    pub fn new(
        writer: &Writer,
        call: &'c Call,
        closures: super::closures::Closures,
    ) -> Lending<'c> {
        let (passed, moved, shortened) = Default::default();
        let lifetimes = writer.lifetimes(call);
        Lending {
            call,
            lifetimes,
            closures,
            flow: Flow::default(),
            passed,
            moved,
            shortened,
            position: 0,
        }
    }

    fn lend(&mut self, from: &Carriers, lender: Id, hold: Hold) {
        self.flow.sources.push((self.lifetimes.reach(from), lender, hold));
    }
}

impl Writer<'_, '_> {
    pub(super) fn lifetimes(&self, call: &Call) -> Lifetimes {
        let entry = &self.api.entries[call.entry];
        Lifetimes::new(self.store, &self.store.item(entry.def), &entry.signature)
    }

    /// The argument at `position`, which is `variable` if that is given.
    pub(super) fn argument(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        lending: &mut Lending,
        position: usize,
        variable: Option<Id>,
    ) -> Lowered<Argument> {
        let call = lending.call;
        let (ty, declared) = (
            &call.callee.inputs[position],
            &self.api.entries[call.entry].signature.inputs[position],
        );
        lending.position = position;
        match variable {
            Some(id) => self.pass(out, scene, lending, id, (ty, declared)),
            None => self.produce(out, scene, lending, (ty, declared)),
        }
    }

    /// For each slot of an argument, the carriers of what a callee may store there. Through a `&mut` that
    /// is all of them, and otherwise those that no caller can shorten.
    fn stores(&self, declared: &Ty) -> Vec<Carriers> {
        let is_mutable = mutability(declared) == Some(true);
        let Some(adt) = adt_of(peel(declared)).filter(|_| self.is_abstract(peel(declared))) else {
            let is_writable = is_mutable || self.api.shows_cell(declared);
            return Vec::from_iter(is_writable.then(|| carriers(peel(declared))));
        };
        let slots = slots(peel(declared)).into_iter().zip(self.api.covariance(adt));
        slots
            .map(
                |(names, is_covariant)| {
                    if is_mutable || !is_covariant { names } else { Carriers::new() }
                },
            )
            .collect()
    }

    fn need(&self, lending: &Lending, from: &Carriers) -> Need {
        let signature = &self.api.entries[lending.call.entry].signature;
        let reached = lending.lifetimes.reach(from);
        let is_stored_in =
            |input: &&Ty| self.stores(input).iter().any(|it| !it.is_disjoint(&reached));
        let holders: Vec<&Ty> = signature.inputs.iter().filter(is_stored_in).collect();
        if reached.contains(STATIC) {
            Need::Ever
        } else if holders.iter().any(|holder| self.is_abstract(peel(holder))) {
            Need::Stored
        } else if !holders.is_empty()
            || !carriers(&signature.output).is_disjoint(&reached)
            || !lending.closures.carriers().is_disjoint(&reached)
        {
            Need::Later
        } else {
            Need::Call
        }
    }

    /// Passes a variable of an abstract type, by value or by reference as `ty` has it.
    fn pass(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        lending: &mut Lending,
        id: Id,
        (ty, declared): (&Ty, &Ty),
    ) -> Lowered<Argument> {
        let live = scene.get(id).clone();
        let is_spelt_out = adt_of(peel(declared)) == adt_of(peel(ty));
        let names = slots(peel(declared));
        for loan in &live.variable.loans {
            if let Some(slot) = loan.slot {
                let own = names.get(slot).filter(|_| is_spelt_out).cloned();
                lending.lend(
                    &own.unwrap_or_else(|| carriers(peel(declared))),
                    loan.lender,
                    loan.hold,
                );
            }
        }
        let hold =
            mutability(ty).map(|is_mutable| if is_mutable { Hold::Mutable } else { Hold::Shared });
        let stores = if is_spelt_out { self.stores(declared) } else { Vec::new() };
        lending.passed.push(Passed { id, hold, stores, lenders: scene.lenders(id) });
        let (place, spelling) = self.referent(out, &live)?;
        let Some(hold) = hold else { return Ok(Argument { place, phrase: Phrase::new(spelling) }) };
        if lending.lifetimes.reach(&outer_carriers(declared)).contains(STATIC) {
            return Err("it borrows a value for good, after which no call is modelled".into());
        }
        lending.lend(&outer_carriers(declared), id, hold);
        self.lend(out, &place, hold == Hold::Mutable, Phrase::new(spelling))
    }

    fn produce(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        lending: &mut Lending,
        (ty, declared): (&Ty, &Ty),
    ) -> Lowered<Argument> {
        let store = self.store;
        let is = |path: &str| adt_of(ty) == Some(store.std_type(path));
        let has_parts = self.holds_abstract(ty) || ty.any(&mut |part| mutability(part).is_some());
        let part = |index: usize| declared_part(declared, ty, index).unwrap_or(declared).clone();
        match ty.kind() {
            _ if self.is_abstract(peel(ty)) => {
                let entry = &self.api.entries[lending.call.entry];
                let is_frozen = mutability(ty) == Some(false)
                    && !self.api.writes_shared(entry)
                    && self.need(lending, &outer_carriers(declared)) == Need::Call;
                let id = self.produce_abstract(out, scene, peel(ty), is_frozen)?;
                self.pass(out, scene, lending, id, (ty, declared))
            }
            TyKind::Ref { .. } => self.produce_reference(out, scene, lending, (ty, declared)),
            TyKind::Tuple(fields) if has_parts => {
                let types: Vec<(Ty, Ty)> =
                    (0..fields.len()).map(|at| (fields[at].clone(), part(at))).collect();
                let parts = types
                    .iter()
                    .map(|(ty, declared)| self.produce(out, scene, lending, (ty, declared)));
                let parts = parts.collect::<Lowered<Vec<_>>>()?;
                let mut emitter = self.lowerer.emitter(out);
                let place = emitter.variable(ty, None)?;
                emitter.build(
                    &place,
                    0,
                    &parts.iter().map(|it| it.place.clone()).collect::<Vec<_>>(),
                )?;
                Ok(Argument {
                    place,
                    phrase: Phrase::list(parts.iter().map(|it| &it.phrase)).within("(", ",)"),
                })
            }
            TyKind::Adt { args, .. } if has_parts && is("option::Option") => {
                let some = self.produce(out, scene, lending, (&args[0], &part(0)))?;
                self.perhaps_some(out, ty, some)
            }
            TyKind::Adt { args, .. }
                if has_parts && is("boxed::Box") && !self.lowerer.is_unsized(&args[0]) =>
            {
                let contents = self.produce(out, scene, lending, (&args[0], &part(0)))?;
                self.boxed(out, contents)
            }
            TyKind::Adt { args, .. } if is("vec::Vec") && self.is_abstract(&args[0]) => {
                self.produce_vector(out, ty)
            }
            _ => {
                let place = self.make_any(out, ty)?;
                if has_parts && self.may_keep_arguments(lending.call) {
                    give_up_proof(
                        out,
                        "what the references inside an argument refer to is never freed",
                    );
                }
                let phrase = self.describe(out, &place, Some((lending.call, lending.position)));
                self.follow_payload(out, scene, lending, &place, declared)?;
                lending.moved.push(place.clone());
                Ok(Argument { place, phrase })
            }
        }
    }

    fn may_keep_arguments(&mut self, call: &Call) -> bool {
        let entry = &self.api.entries[call.entry];
        let is_holder = |input: &Ty| {
            self.holds_abstract(input) || self.stores(input).iter().any(|it| !it.is_empty())
        };
        entry.signature.inputs.iter().any(is_holder)
            || self.api.graph.may(entry.def, |effects| effects.conjures || effects.calls_foreign)
            || !self.is_plain(&call.callee.output)
    }

    pub(super) fn can_make(&mut self, ty: &Ty) -> bool {
        !ty.any(&mut |part| self.api.is_abstract(part)) && self.lowerer.can_make(ty)
    }

    pub(super) fn make_any(&mut self, out: &mut FunctionBuilder, ty: &Ty) -> Lowered<Place> {
        if !self.can_make(ty) {
            return Err(format!(
                "no arbitrary `{}` can be made to call it with",
                self.store.display(ty)
            )
            .into());
        }
        let mut emitter = self.lowerer.emitter(out);
        let place = emitter.variable(ty, None)?;
        emitter.make_any(&place)?;
        Ok(place)
    }

    /// Adds any value of an abstract type to the scene, with its lenders.
    pub(super) fn produce_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        ty: &Ty,
        is_frozen: bool,
    ) -> Lowered<Id> {
        self.require(ty)?;
        if let Some(family) = self.family_of(ty).filter(|family| !family.is_borrowing) {
            return self.produce_handle(out, scene, &family, ty);
        }
        let home = match adt_of(ty).is_some_and(|adt| self.api.has_lifetimes(adt)) {
            true => {
                let is_home =
                    |&id: &ContextId| self.contexts.all[id].last().is_some_and(|it| it.ty == *ty);
                let home = (0..self.contexts.all.len()).find(is_home);
                let home = home.ok_or_else(|| {
                    format!("no `{}` can be made to call it with", self.store.display(ty))
                })?;
                self.draft.views.push((ty.clone(), home));
                home
            }
            false => self.context_id(vec![Variable {
                ty: ty.clone(),
                kind: Kind::Abstract,
                loans: BTreeSet::new(),
            }])?,
        };
        let is_frozen = is_frozen && self.contexts.all[home].len() == 1;
        let ids = self.produce_context(out, scene, home, is_frozen)?;
        Ok(ids[ids.len() - 1])
    }

    /// In a proof the variables have any state of the context's invariant. A run makes them by
    /// steps of its own.
    pub(super) fn produce_context(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: ContextId,
        is_frozen: bool,
    ) -> Lowered<Vec<Id>> {
        let (context, word) = (self.contexts.all[id].clone(), self.pointer_size());
        let blocks: Vec<_> = context.iter().map(|_| out.register(word)).collect();
        let ((runs, proofs), made) = (runs_and_proofs(out), out.block());
        out.switch_to(runs);
        out.call(None, Operand::Function(self.steps.boundaries[id].fetch), Vec::new(), None);
        for (index, &block) in (0..).zip(&blocks) {
            out.call(
                Some(block),
                Operand::Function(self.steps.stack().fetched),
                vec![Operand::Const(index)],
                None,
            );
        }
        out.jump(made);

        out.switch_to(proofs);
        for (variable, &dest) in context.iter().zip(&blocks) {
            let storage = self.storage(variable)?;
            let mut emitter = self.lowerer.emitter(out);
            let place = emitter.variable(&storage, None)?;
            let value = emitter.address(&place)?;
            out.emit(Op::Assign { dest, value });
        }
        let blocks: Vec<Operand> = blocks.into_iter().map(Operand::from).collect();
        let produce = self.steps.boundaries[id].produce[usize::from(is_frozen)];
        out.call(None, Operand::Function(produce), blocks.clone(), None);
        out.jump(made);

        out.switch_to(made);
        self.draft.produces.insert(id);
        let ids = self.admit_context(out, scene, &context, &blocks)?;
        ids.iter().filter(|_| !is_frozen).for_each(|&id| scene.change(id));
        Ok(ids)
    }

    fn produce_vector(&mut self, out: &mut FunctionBuilder, ty: &Ty) -> Lowered<Argument> {
        let TyKind::Adt { args, .. } = ty.kind() else {
            return Err("a vector with no element type".into());
        };
        let name = self.placeholder("items");
        self.narrate(out, format!("let mut {name} = Vec::new();"));
        let place = self.call_method(out, ty, "new", &[])?;
        let head = out.block();
        out.jump(head);
        out.switch_to(head);
        let blocks = choose(out, ChoiceKind::Repeat, 2);
        out.switch_to(blocks[1]);
        let mut scene = Scene::new(head);
        let element = self.produce_abstract(out, &mut scene, &args[0], false)?;
        if scene.variables.len() > 1 {
            return Err(format!(
                "no arbitrary `{}` can be made to call it with",
                self.store.display(ty)
            )
            .into());
        }
        self.narrate(out, format!("{name}.push({});", scene.get(element).spelling));
        let vector = self.lowerer.emitter(out).borrow(&place, true)?;
        self.call_method(out, ty, "push", &[vector, scene.get(element).place.clone()])?;
        self.remove(out, &mut scene, element);
        out.jump(head);
        out.switch_to(blocks[0]);
        Ok(Argument { place, phrase: Phrase::new(name) })
    }

    /// Calls an inherent function of a type of std, which must not panic.
    pub(super) fn call_method(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        name: &str,
        args: &[Place],
    ) -> Lowered<Place> {
        let path = ValuePath::Inherent { self_ty: ty.clone(), name: name.into(), args: Vec::new() };
        let callee = self.lowerer.function(&path)?;
        let mut emitter = self.lowerer.emitter(out);
        let (result, abort) = (emitter.variable(&callee.output, None)?, emitter.abort_block());
        emitter.call(&callee, args, &result, Some(abort))?;
        Ok(result)
    }

    fn owner_type(&self, path: &str, contents: &Ty) -> Ty {
        let global = Ty::adt(self.store.std_type("alloc::Global"), Vec::new());
        Ty::adt(self.store.std_type(path), vec![contents.clone(), global])
    }

    fn boxed(&mut self, out: &mut FunctionBuilder, contents: Argument) -> Lowered<Argument> {
        let ty = self.owner_type("boxed::Box", &contents.place.ty);
        let place = self.call_method(out, &ty, "new", &[contents.place])?;
        Ok(Argument { place, phrase: contents.phrase.within("Box::new(", ")") })
    }

    /// A reference to new data.
    fn produce_reference(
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
                let phrase = self.describe(out, &referent, None);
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
        let variable = Variable { ty: owner.place.ty.clone(), kind, loans: BTreeSet::new() };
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
            || lending.closures.writes_cells && !stand_ins(pointee).is_empty();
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
            let phrase = owner.phrase.within("*Box::leak(", ")");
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
        let phrase = match is_named {
            true => {
                self.say(out, owner.phrase.within(&format!("let mut {} = ", live.spelling), ";"));
                Phrase::new(format!("*{}", live.spelling))
            }
            false => owner.phrase,
        };
        self.lend(out, &referent, is_mutable, phrase)
    }

    /// Stored data ends with no destructor, so what it owns must not count as a leak.
    fn disown_contents(&mut self, out: &mut FunctionBuilder, data: &Place, address: Operand) {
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
    pub(super) fn share(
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
        let variable =
            Variable { ty: value.ty.clone(), kind: Kind::Stored, loans: BTreeSet::new() };
        let id = self.declare(out, scene, variable, None)?;
        self.lowerer.emitter(out).assign(&scene.get(id).place, &value)?;
        Ok(id)
    }

    /// A value of a parameter may borrow, and its block stands for what it does. That matters where the
    /// callee may hide the value's type, or where a covariant type lets the caller shorten it.
    fn follow_payload(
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
            || self.stand_in_model(&value.ty) != Some("Owning")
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

    pub(super) fn lend(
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
    pub(super) fn perhaps_alias(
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
            self.say(out, arguments[source].phrase.clone().within(&format!("let {name} = "), ";"));
            self.lowerer.emitter(out).assign(&place, &arguments[source].place)?;
            out.jump(end);
        }
        out.switch_to(end);
        arguments[position] = Argument { place, phrase: Phrase::new(name) };
        Ok(())
    }

    fn perhaps_some(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        some: Argument,
    ) -> Lowered<Argument> {
        let place = self.lowerer.emitter(out).variable(ty, None)?;
        let name = self.placeholder("option");
        let (blocks, end) = (choose(out, ChoiceKind::Even, 2), out.block());
        out.switch_to(blocks[0]);
        self.drop_value(out, &some.place)?;
        self.narrate(out, format!("let {name} = None;"));
        self.lowerer.emitter(out).build(&place, 0, &[])?;
        out.jump(end);
        out.switch_to(blocks[1]);
        self.say(out, some.phrase.within(&format!("let {name} = Some("), ");"));
        self.lowerer.emitter(out).build(&place, 1, &[some.place])?;
        out.jump(end);
        out.switch_to(end);
        Ok(Argument { place, phrase: Phrase::new(name) })
    }
}

/// The part of a declared type that corresponds to an argument or field of the actual one.
pub fn declared_part<'t>(declared: &'t Ty, actual: &Ty, index: usize) -> Option<&'t Ty> {
    match (declared.kind(), actual.kind()) {
        (TyKind::Tuple(parts), TyKind::Tuple(_)) => parts.get(index),
        (TyKind::Adt { def, args, .. }, _) if Some(*def) == adt_of(actual) => args.get(index),
        _ => None,
    }
}
