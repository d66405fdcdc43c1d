//! One call: its arguments, the call, a caught panic, and what its result borrows.

use std::collections::BTreeSet;
use std::rc::Rc;

use shapecheck_ir::{FunctionBuilder, Op};

use super::context::{Hold, Kind, Loan, Variable};
use super::instances::Call;
use super::produce::{Argument, Lending};
use super::scene::{Id, Scene, State};
use super::{Writer, give_up_proof};
use crate::api::{Carriers, adt_of, carriers, mutability, outer_carriers, peel, slots};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};

/// The loans that go into a call, each with all that carries it.
#[derive(Clone, Default)]
pub struct Flow {
    pub sources: Vec<(Carriers, Id, Hold)>,
}

impl Flow {
    pub fn loans(&self, carriers: &Carriers, slot: Option<usize>) -> impl Iterator<Item = Loan> {
        let sources = self.sources.iter().filter(|source| !source.0.is_disjoint(carriers));
        sources.map(move |&(_, lender, hold)| Loan { lender, slot, hold })
    }
}

impl Writer<'_, '_> {
    /// `given` has the arguments that are variables of the scene already, each with its position.
    pub(super) fn call(
        &mut self,
        out: &mut FunctionBuilder,
        mut scene: Scene,
        call: &Call,
        given: &[(usize, Id)],
    ) -> Lowered<()> {
        call.assumptions.iter().for_each(|assumption| out.emit(Op::Assumption(assumption.clone())));
        self.open_symbols(out, &call.arguments)?;
        let signature = &self.api.entries[call.entry].signature;
        let entry = &self.api.entries[call.entry];
        self.draft.freezes_start |= self.api.is_presumed_reader(entry.def)
            && !self.api.writes_shared(entry)
            && given.iter().any(|it| mutability(&signature.inputs[it.0]) == Some(false));
        let closures = self.closures(call)?;
        let mut lending = Lending::new(self, call, closures.clone());
        let mut arguments: Vec<Argument> = Vec::new();
        for position in 0..signature.inputs.len() {
            let variable = given.iter().find(|it| it.0 == position).map(|it| it.1);
            let argument = self.argument(out, &mut scene, &mut lending, position, variable)?;
            arguments.push(argument);
        }
        for position in 0..arguments.len() {
            if given.first().is_none_or(|subject| subject.0 != position) {
                self.perhaps_alias(
                    out,
                    &mut lending,
                    &mut arguments,
                    position,
                    &given[..given.len().min(1)],
                )?;
            }
        }
        self.check_callbacks(out, call);
        self.check_erasure(out, call);
        let name = match self.is_abstract(&call.callee.output) {
            true => self.placeholder(&self.variable_name(&call.callee.output)),
            false => "result".into(),
        };
        self.narrate_call(out, call, &arguments, &name);

        let exclusive = lending.passed.iter().filter(|it| it.hold != Some(Hold::Shared));
        let exclusive: Vec<Id> = exclusive.map(|passed| passed.id).collect();
        let has_hook = self.allow_reentry(out, &mut scene, &call.callee, &exclusive)?;
        let panicked = out.block();
        let mut emitter = self.lowerer.emitter(out);
        let result = emitter.variable(&call.callee.output, None)?;
        let places: Vec<Place> = arguments.into_iter().map(|argument| argument.place).collect();
        emitter.call(&call.callee, &places, &result, Some(panicked))?;
        self.note_return(out, &scene);
        if has_hook {
            self.end_reentry(out);
        }
        let mut returned = scene.clone();
        self.after_call(out, &mut returned, &lending)?;
        self.tally_handle(out, &returned, call, &result)?;
        let part = self.add_part(
            out,
            &mut returned,
            &result,
            &name,
            Some(signature.output.clone()),
            BTreeSet::new(),
        )?;
        self.lowerer.emitter(out).leave(&result);
        self.stay_in_callback(out, &returned, part)?;
        self.consume_with(out, returned, &closures.kept)?;

        out.switch_to(panicked);
        scene.has_panicked = true;
        self.narrate(out, "// That call panics, and the panic is caught.");
        self.lowerer.emitter(out).leave(&result);
        if has_hook {
            self.end_reentry(out);
        }
        self.after_call(out, &mut scene, &lending)?;
        self.consume_with(out, scene, &closures.kept)
    }

    /// Ends what was moved into the call, and notes what the call may have changed or stored.
    fn after_call(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        lending: &Lending,
    ) -> Lowered<()> {
        let writes_shared = self.api.writes_shared(&self.api.entries[lending.call.entry]);
        for passed in &lending.passed {
            let is_passive = self.is_passive(&scene.get(passed.id).variable);
            match passed.hold {
                Some(Hold::Shared) if !writes_shared => {}
                _ if is_passive && !self.api.mutates(self.api.entries[lending.call.entry].def) => {
                    scene.change(passed.id)
                }
                _ => scene.change_component(passed.id),
            }
        }
        scene.flow = Rc::new(lending.flow.clone());
        for passed in &lending.passed {
            let is_abstract = scene.get(passed.id).variable.kind == Kind::Abstract;
            for (slot, names) in passed.stores.iter().enumerate() {
                // What a view stores may end up in its lender.
                let holders = scene.lenders(passed.id).into_iter().chain([passed.id]);
                for holder in
                    holders.filter(|&it| is_abstract || it == passed.id).collect::<Vec<_>>()
                {
                    let slots = match holder == passed.id {
                        true => vec![is_abstract.then_some(slot)],
                        false => self.borrowing_slots(&scene.get(holder).variable),
                    };
                    for loan in slots.into_iter().flat_map(|slot| lending.flow.loans(names, slot)) {
                        let is_new =
                            loan.lender == passed.id || !passed.lenders.contains(&loan.lender);
                        if is_new
                            && !scene.borrow(holder, loan)
                            && is_abstract
                            && loan.lender == holder
                        {
                            return Err(
                                "it borrows a value for good, after which no call is modelled"
                                    .into(),
                            );
                        }
                    }
                }
            }
        }
        for &(stored, view, slot) in &lending.shortened {
            scene.borrow(view, Loan { lender: stored, slot: Some(slot), hold: Hold::Shared });
        }
        for passed in lending.passed.iter().filter(|passed| passed.hold.is_none()) {
            self.remove(out, scene, passed.id);
        }
        lending.moved.iter().for_each(|place| self.lowerer.emitter(out).leave(place));
        Ok(())
    }

    /// The slots of a value of an abstract type that can carry a loan, where no signature says which.
    pub(super) fn borrowing_slots(&self, variable: &Variable) -> Vec<Option<usize>> {
        let TyKind::Adt { def, args, .. } = peel(&variable.ty).kind() else { return Vec::new() };
        let lifetimes = self.store.item(*def).generics.lifetimes.len();
        let borrows = |arg: &Ty| {
            arg.any(&mut |it| {
                mutability(it).is_some()
                    || adt_of(it).is_some_and(|adt| self.api.has_lifetimes(adt))
            })
        };
        let args = (lifetimes..).zip(args).filter(|it| borrows(it.1)).map(|it| it.0);
        let slots = (0..lifetimes).chain(args).map(Some);
        slots.filter(|_| variable.kind == Kind::Abstract).collect()
    }

    /// Moves part of a result into a variable of its own. Its loans follow from its `declared` type, or
    /// else are those of the `whole`.
    pub(super) fn add_part(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        value: &Place,
        spelling: &str,
        declared: Option<Ty>,
        whole: BTreeSet<Loan>,
    ) -> Lowered<Id> {
        let ty = &value.ty;
        let origin = self.draft.heading.as_ref().and_then(|heading| heading.entry);
        let kind = match self.is_abstract(peel(ty)) {
            true => Kind::Abstract,
            false => Kind::Item { origin, is_watched: false },
        };
        let mut variable = Variable::new(ty.clone(), kind);
        let whole: Vec<Loan> = match &declared {
            Some(declared) => scene.flow.loans(&carriers(declared), None).collect(),
            None => whole.into_iter().map(|loan| Loan { slot: None, ..loan }).collect(),
        };
        variable.loans = match declared.as_ref().filter(|it| adt_of(peel(it)) == adt_of(peel(ty))) {
            _ if kind != Kind::Abstract => whole.into_iter().collect(),
            Some(declared) => {
                let outer = mutability(declared).map(|_| (None, outer_carriers(declared)));
                let inner = slots(peel(declared))
                    .into_iter()
                    .enumerate()
                    .map(|(slot, it)| (Some(slot), it));
                let all: Vec<_> = outer.into_iter().chain(inner).collect();
                all.iter().flat_map(|(slot, names)| scene.flow.loans(names, *slot)).collect()
            }
            None => {
                let slots =
                    mutability(ty).map(|_| None).into_iter().chain(self.borrowing_slots(&variable));
                slots
                    .flat_map(|slot| whole.iter().map(move |&loan| Loan { slot, ..loan }))
                    .collect()
            }
        };
        variable
            .loans
            .retain(|loan| loan.hold != Hold::Member && scene.variables.contains_key(&loan.lender));
        let id = self.declare(out, scene, variable, Some(spelling))?;
        let live = scene.get_mut(id);
        (live.declared, live.state) = (declared, State::Returned);
        self.lowerer.emitter(out).assign(&live.place, value)?;
        Ok(id)
    }

    /// A value of a parameter may borrow, so it must not be hidden in a result that outlives it. Only
    /// those that are passed to the call itself are followed there.
    fn check_erasure(&mut self, out: &mut FunctionBuilder, call: &Call) {
        let entry = &self.api.entries[call.entry];
        let (lifetimes, output) = (self.lifetimes(call), &entry.signature.output);
        let hides =
            output.any(&mut |it| self.is_abstract(it) || matches!(it.kind(), TyKind::Dyn { .. }));
        let mut kept = carriers(output);
        kept.insert(crate::api::STATIC.into());
        for &(position, _) in entry.subjects.iter().filter(|_| hides) {
            let TyKind::Adt { args, .. } = peel(&entry.signature.inputs[position]).kind() else {
                continue;
            };
            let is_lost = |arg: &&Ty| {
                let mut names = carriers(arg);
                let is_param = matches!(arg.kind(), TyKind::Param { index, .. }
                    if self.store.item(entry.def).generics.params[*index as usize].const_ty.is_none());
                names = lifetimes.reach(&names);
                is_param && names.is_disjoint(&kept)
            };
            if let Some(lost) = args.iter().find(is_lost)
                && self.api.graph.may(entry.def, |effects| effects.erases)
            {
                let name = self.store.display(lost);
                give_up_proof(
                    out,
                    format!("its result may hide a `{name}`, and outlive what that borrows"),
                );
            }
        }
    }
}
