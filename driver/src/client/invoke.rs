//! One call by the client: its arguments, the call, a caught panic, and the use of its result.

use shapecheck_ir::{ChoiceKind, FunctionBuilder, Op, Operand, Reg};

use super::arguments::{Argument, Borrowed};
use super::calls::Call;
use super::results::Origin;
use super::roots::choose;
use super::story::Phrase;
use super::{Access, Client, Lender, Target};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};
use crate::survey::{Lifetimes, Need, Tie, adt_of, leaves};

/// The story's name for a result that is about to replace another value.
const SUCCESSOR: &str = "result";

/// What becomes of the subject of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// It lives on.
    None,
    /// The call takes it, or borrows it for good.
    Consume,
    /// It is dropped before the result is used.
    Outlive,
    /// It is dropped, and the result takes the place of its lender.
    Adopt,
}

/// Where a result of a certain type may be put, to be used from then on.
pub struct Sink {
    pub place: Place,
    /// The variable that the story calls it by.
    pub name: String,
    pub is_filled: Reg,
    /// Whether a value that fits may also be dropped.
    pub is_optional: bool,
}

/// A call whose arguments have been made.
struct Invocation<'a> {
    call: &'a Call,
    subject: Option<(usize, &'a Target)>,
    ending: Ending,
    borrowed: Vec<Borrowed>,
}

impl Client<'_, '_> {
    pub(super) fn lifetimes<T>(&self, call: &Call, ask: impl FnOnce(&Lifetimes) -> T) -> T {
        let entry = &self.survey.entries[call.entry];
        ask(&Lifetimes::new(self.store, &self.store.item(entry.def), &entry.signature))
    }

    pub(super) fn borrows_for_ever(&self, call: &Call, position: usize) -> bool {
        self.lifetimes(call, |lifetimes| lifetimes.borrows_for_ever(position))
    }

    pub(super) fn sink(
        &mut self,
        out: &mut FunctionBuilder,
        place: Place,
        name: String,
        output: &Ty,
        is_optional: bool,
    ) -> Sink {
        let is_filled = out.register(1);
        out.emit(Op::Assign { dest: is_filled, value: Operand::Const(0) });
        let candidates =
            leaves(self.store, output).iter().filter(|leaf| **leaf == place.ty).count();
        Sink { place, name, is_filled, is_optional: is_optional || candidates > 1 }
    }

    /// `sink` is where a constructor leaves its result.
    pub(super) fn invoke(
        &mut self,
        out: &mut FunctionBuilder,
        call: &Call,
        subject: Option<(usize, &Target)>,
        ending: Ending,
        sink: Option<&Sink>,
    ) -> Lowered<()> {
        call.assumptions.iter().for_each(|assumption| out.emit(Op::Assumption(assumption.clone())));
        self.check_callbacks(out, call, subject);
        let mut invocation = Invocation { call, subject, ending, borrowed: Vec::new() };
        let successor = self.successor_type(&invocation);
        let arguments =
            self.arguments(out, &mut invocation, sink.is_some() || successor.is_some())?;
        let kept_as = sink.map(|sink| &*sink.name).or(successor.as_ref().map(|_| SUCCESSOR));
        let name = self.narrate_call(out, call, &arguments, kept_as);

        let (panicked, end) = (out.block(), out.block());
        let mut emitter = self.lowerer.emitter(out);
        let result = emitter.variable(&call.callee.output, None)?;
        let places: Vec<Place> = arguments.into_iter().map(|argument| argument.place).collect();
        emitter.call(&call.callee, &places, &result, Some(panicked))?;

        let successor = match successor {
            Some(ty) => {
                let place = self.lowerer.emitter(out).variable(&ty, None)?;
                Some(self.sink(
                    out,
                    place,
                    SUCCESSOR.into(),
                    &call.callee.output,
                    ending == Ending::None,
                ))
            }
            None => None,
        };
        self.after_return(out, &invocation, &result, name, sink.or(successor.as_ref()))?;
        if let Some((sink, (_, target))) = successor.zip(subject) {
            let replaced = if ending == Ending::Adopt { target.lender.as_ref() } else { None };
            let (filled, empty) = (out.block(), out.block());
            out.branch(sink.is_filled.into(), 1, filled, empty);
            out.switch_to(filled);
            self.replace(out, replaced.unwrap_or(&target.place), &sink.place, SUCCESSOR)?;
            out.jump(empty);
            out.switch_to(empty);
        }
        out.jump(end);

        out.switch_to(panicked);
        self.narrate(out, "// That call panics, and the panic is caught.");
        for borrowed in &invocation.borrowed {
            self.release(out, &invocation, borrowed)?;
        }
        self.end_subject(out, &invocation)?;
        out.jump(end);
        out.switch_to(end);
        if let Some((_, target)) = subject.filter(|_| ending == Ending::None) {
            self.check_invariant(out, &target.place, Some(call))?;
        }
        Ok(())
    }

    /// The type of the value that a result of this call may take the place of.
    fn successor_type(&self, invocation: &Invocation) -> Option<Ty> {
        let (position, target) = invocation.subject?;
        let ty = match invocation.ending {
            Ending::Adopt => &target.subject.lender.as_ref()?.ty,
            Ending::None if target.subject.access != Access::Shared => &target.subject.ty,
            Ending::None | Ending::Consume | Ending::Outlive => return None,
        };
        let is_borrow = adt_of(ty).is_some_and(|adt| self.survey.has_lifetimes(adt))
            && matches!(
                self.lifetimes(invocation.call, |lifetimes| lifetimes.tie(position)),
                Tie::Borrow | Tie::Mixed
            );
        (!is_borrow && leaves(self.store, &invocation.call.callee.output).contains(ty))
            .then(|| ty.clone())
    }

    fn arguments(
        &mut self,
        out: &mut FunctionBuilder,
        invocation: &mut Invocation,
        result_lives_on: bool,
    ) -> Lowered<Vec<Argument>> {
        let call = invocation.call;
        let mut arguments = Vec::new();
        for (position, ty) in call.callee.inputs.iter().enumerate() {
            if let Some((_, target)) =
                invocation.subject.filter(|(subject, _)| *subject == position)
            {
                let name = self.variable_name(&target.subject.ty);
                arguments.push(match ty.kind() {
                    TyKind::Ref { mutable, .. } => {
                        self.lend(out, &target.place, *mutable, Phrase::new(name))?
                    }
                    _ => Argument { place: target.place.clone(), phrase: Phrase::new(name) },
                });
                continue;
            }
            let need = match self.lifetimes(call, |lifetimes| lifetimes.need(position)) {
                Need::Result if result_lives_on => Need::Ever,
                need => need,
            };
            let argument =
                self.argument(out, call, position, ty, need, &mut invocation.borrowed)?;
            arguments.push(self.perhaps_the_subject(out, invocation, argument)?);
        }
        Ok(arguments)
    }

    /// Two shared references may be to one value, as in `list == list`.
    fn perhaps_the_subject(
        &mut self,
        out: &mut FunctionBuilder,
        invocation: &Invocation,
        argument: Argument,
    ) -> Lowered<Argument> {
        let Some((position, target)) = invocation.subject else { return Ok(argument) };
        let shared = Ty::reference(false, target.subject.ty.clone());
        if argument.place.ty != shared || invocation.call.callee.inputs[position] != shared {
            return Ok(argument);
        }
        let mut emitter = self.lowerer.emitter(out);
        let place = emitter.variable(&shared, None)?;
        emitter.assign(&place, &argument.place)?;
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[1]);
        let name = self.variable_name(&target.subject.ty);
        self.narrate(
            out,
            format!("let {} = &{name};", argument.phrase.text.trim_start_matches('&')),
        );
        let mut emitter = self.lowerer.emitter(out);
        let itself = emitter.borrow(&target.place, false)?;
        emitter.assign(&place, &itself)?;
        out.jump(blocks[0]);
        out.switch_to(blocks[0]);
        Ok(Argument { place, ..argument })
    }

    fn after_return(
        &mut self,
        out: &mut FunctionBuilder,
        invocation: &Invocation,
        result: &Place,
        name: String,
        sink: Option<&Sink>,
    ) -> Lowered<()> {
        let Invocation { call, subject, ending, .. } = *invocation;
        let tie = subject.map_or(Tie::Free, |(position, _)| {
            self.lifetimes(call, |lifetimes| lifetimes.tie(position))
        });
        // What the result does not borrow is gone by the time that the result is used.
        let (early, late): (Vec<_>, Vec<_>) = invocation.borrowed.iter().partition(|borrowed| {
            borrowed.need == Need::Call && !self.is_fed_back(invocation, borrowed)
        });
        for borrowed in invocation.borrowed.iter().filter(|borrowed| borrowed.need == Need::Call) {
            if self.survey.is_abstract(&borrowed.place.ty)
                && tie == Tie::Free
                && !self.is_plain(&result.ty)
            {
                self.require_separate(out, call, result, &borrowed.place)?;
            }
        }
        for borrowed in early {
            self.release(out, invocation, borrowed)?;
        }

        let lends_argument =
            invocation.borrowed.iter().any(|borrowed| borrowed.need == Need::Result);
        let mut origin = Origin {
            call: Some(call),
            tie,
            lends_argument,
            sink,
            lender: None,
            neighbours: Vec::new(),
            subject: None,
        };
        if let Some((position, target)) = subject {
            self.prepare_use(out, invocation, (position, target), result, &mut origin)?;
        }
        self.use_value(out, result, Access::Owned, &name, &origin)?;
        if matches!(ending, Ending::Consume | Ending::Adopt) {
            self.end_subject(out, invocation)?;
        }
        late.into_iter().try_for_each(|borrowed| self.release(out, invocation, borrowed))
    }

    /// Does all that the signature allows between the call and the use of its result.
    fn prepare_use(
        &mut self,
        out: &mut FunctionBuilder,
        invocation: &Invocation,
        (position, target): (usize, &Target),
        result: &Place,
        origin: &mut Origin,
    ) -> Lowered<()> {
        let Invocation { call, ending, .. } = *invocation;
        let receiver = match call.callee.inputs[position].kind() {
            TyKind::Ref { mutable, .. } => Some(*mutable),
            _ => None,
        };
        let may_dangle = self.may_dangle(&result.ty, origin.tie);
        if origin.tie == Tie::Mixed {
            self.leave_out(out, call.entry, "the parts of its result have different lifetimes");
        }
        if ending == Ending::Consume && receiver.is_some() {
            self.leave_out(
                out,
                call.entry,
                "it borrows its receiver for good, after which no call is modelled",
            );
        }
        if origin.tie == Tie::Free && may_dangle {
            let outlived =
                target.lender.iter().chain((ending == Ending::Outlive).then_some(&target.place));
            outlived
                .into_iter()
                .try_for_each(|place| self.require_separate(out, call, result, place))?;
        }

        let lives_on = receiver.is_some() && ending != Ending::Outlive;
        let is_whole = leaves(self.store, &result.ty).len() == 1;
        origin.lender = match (&target.subject.lender, &target.lender) {
            (Some(lender), Some(place)) => {
                let is_replaceable = lender.is_replaceable && is_whole && !lives_on;
                Some((Lender { is_replaceable, ..lender.clone() }, place.clone()))
            }
            _ => receiver.filter(|_| lives_on).map(|mutable| {
                let is_replaceable =
                    target.subject.access == Access::Owned && is_whole && ending == Ending::None;
                (
                    Lender { ty: target.subject.ty.clone(), is_shared: !mutable, is_replaceable },
                    target.place.clone(),
                )
            }),
        };
        origin.subject = lives_on.then(|| (target.place.clone(), target.subject.access));
        origin.neighbours =
            target.lender.iter().chain(lives_on.then_some(&target.place)).cloned().collect();

        if ending == Ending::Outlive {
            if origin.tie == Tie::Lender {
                self.exercise_here(out, target)?;
            }
            self.end_subject(out, invocation)?;
        } else if may_dangle && lives_on {
            let mut steps = self.meddling_with_lender(target);
            if receiver == Some(false) {
                steps.extend(self.meddling(
                    &target.place,
                    target.subject.lender.as_ref().zip(target.lender.as_ref()),
                ));
            }
            self.repeat(out, &steps, None)?;
        }
        Ok(())
    }

    /// Drops a subject that this call is the end of, unless the callee took it.
    fn end_subject(&mut self, out: &mut FunctionBuilder, invocation: &Invocation) -> Lowered<()> {
        let Some((position, target)) = invocation.subject else { return Ok(()) };
        if invocation.ending == Ending::None
            || !matches!(invocation.call.callee.inputs[position].kind(), TyKind::Ref { .. })
        {
            return Ok(());
        }
        if self.borrows_for_ever(invocation.call, position) {
            out.emit(Op::ExcuseLeaks);
            return Ok(());
        }
        let name = self.variable_name(&target.subject.ty);
        self.drop_named(out, &target.place, &name)?;
        self.lowerer.emitter(out).leave(&target.place);
        Ok(())
    }

    /// Whether the callee may have changed a second value of the subject's type.
    fn is_fed_back(&self, invocation: &Invocation, borrowed: &Borrowed) -> bool {
        borrowed.is_mutable
            && invocation.subject.is_some_and(|(_, target)| target.subject.ty == borrowed.place.ty)
    }

    /// The same as [`Self::release`], for a call with no subject.
    pub(super) fn release_argument(
        &mut self,
        out: &mut FunctionBuilder,
        call: &Call,
        borrowed: &Borrowed,
    ) -> Lowered<()> {
        let invocation =
            Invocation { call, subject: None, ending: Ending::None, borrowed: Vec::new() };
        self.release(out, &invocation, borrowed)
    }

    /// Makes an end of what an argument referred to.
    fn release(
        &mut self,
        out: &mut FunctionBuilder,
        invocation: &Invocation,
        borrowed: &Borrowed,
    ) -> Lowered<()> {
        let Borrowed { place, name, .. } = borrowed;
        if !self.survey.is_abstract(&place.ty) {
            if borrowed.is_mutable && !self.is_plain(&place.ty) {
                self.use_value(
                    out,
                    place,
                    Access::Shared,
                    name,
                    &Origin::of(Some(invocation.call)),
                )?;
            } else if borrowed.is_mutable {
                self.lowerer.emitter(out).observe(place)?;
            }
            self.drop_value(out, place)?;
            self.lowerer.emitter(out).leave(place);
            return Ok(());
        }
        self.check_invariant(out, place, Some(invocation.call))?;
        let end = out.block();
        let entry = &self.survey.entries[invocation.call.entry];
        let adt = adt_of(&place.ty);
        let is_changed = borrowed.is_mutable || self.survey.mutates(entry.def);
        // Otherwise the call is also an operation of this value's type, with this value as subject.
        let mut is_new = is_changed
            && adt.is_some_and(|adt| entry.opens.contains(&adt))
            && entry.subjects.iter().all(|(_, subject)| Some(*subject) != adt);
        if let Some((_, target)) = invocation.subject {
            let is_intact = invocation.ending == Ending::None;
            for other in target.lender.iter().chain(is_intact.then_some(&target.place)) {
                self.require_separate(out, invocation.call, place, other)?;
            }
            if self.is_fed_back(invocation, borrowed)
                && is_intact
                && target.subject.access != Access::Shared
            {
                let blocks = choose(out, ChoiceKind::Even, 2);
                out.switch_to(blocks[1]);
                self.replace(out, &target.place, place, name)?;
                out.jump(end);
                out.switch_to(blocks[0]);
            } else {
                is_new |= is_changed && target.subject.ty == place.ty;
            }
        }
        if is_new {
            self.exercise_named(out, place, name)?;
        } else {
            self.drop_named(out, place, name)?;
        }
        out.jump(end);
        out.switch_to(end);
        self.lowerer.emitter(out).leave(place);
        Ok(())
    }

    /// `place = new`, which drops what was there.
    fn replace(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        new: &Place,
        name: &str,
    ) -> Lowered<()> {
        let variable = self.variable_name(&place.ty);
        self.narrate(out, format!("{variable} = {name};"));
        self.drop_value(out, place)?;
        self.lowerer.emitter(out).assign(place, new)
    }

    /// The client goes on with each of two values by itself, which is only right if what is done to
    /// one cannot affect the other.
    pub(super) fn require_separate(
        &mut self,
        out: &mut FunctionBuilder,
        call: &Call,
        left: &Place,
        right: &Place,
    ) -> Lowered<()> {
        let def = self.survey.entries[call.entry].def;
        if self.is_inert(&left.ty) && self.is_inert(&right.ty) && !self.survey.mutates(def) {
            return Ok(());
        }
        let reason = format!(
            "the `{}` and the `{}` that it leaves may share memory",
            self.store.display(&left.ty),
            self.store.display(&right.ty)
        );
        let mut emitter = self.lowerer.emitter(out);
        let (left, right) = (emitter.address(left)?, emitter.address(right)?);
        out.emit(Op::RequireSeparate { left, right, reason: reason.into() });
        Ok(())
    }

    /// Whether nothing that can be done with a value of the type changes memory that it shares.
    pub(super) fn is_inert(&mut self, ty: &Ty) -> bool {
        self.survey.is_abstract(ty)
            && !self.lowerer.needs_drop(ty)
            && adt_of(ty).is_some_and(|adt| self.survey.only_reads(adt))
    }
}
