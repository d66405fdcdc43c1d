//! Makes any value that a safe caller could pass, with all that it borrows.

mod references;

use std::collections::BTreeSet;

use shapecheck_ir::{ChoiceKind, FunctionBuilder, Op, Operand};

use super::call::Flow;
use super::context::{ContextId, Hold, Kind, Variable};
use super::instances::Call;
use super::scene::{Id, Scene};
use super::story::Phrase;
use super::{Writer, choose, give_up_proof};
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
                let phrase = self.describe(out, &place);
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
        emitter.pin_witnesses(&place)?;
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
        let is_home = |&id: &ContextId| self.contexts.all[id].last().is_some_and(|it| it.ty == *ty);
        let home = (0..self.contexts.all.len()).find(is_home);
        // An `Error<&str>` borrows by its argument.
        let has_lender = home.is_some_and(|id| self.contexts.all[id].len() > 1)
            && ty.any(&mut |part| mutability(part).is_some());
        let home = match has_lender || adt_of(ty).is_some_and(|adt| self.api.has_lifetimes(adt)) {
            true => {
                let home = home.ok_or_else(|| {
                    format!("no `{}` can be made to call it with", self.store.display(ty))
                })?;
                self.draft.views.push((ty.clone(), home));
                home
            }
            false => self.context_id(vec![Variable::new(ty.clone(), Kind::Abstract)])?,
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
        let ((runs, proofs), made) = (out.runs_and_proofs(), out.block());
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
        self.say_argument(out, &name, Phrase::new("None"));
        self.lowerer.emitter(out).build(&place, 0, &[])?;
        out.jump(end);
        out.switch_to(blocks[1]);
        self.say_argument(out, &name, some.phrase.within("Some(", ")"));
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
