//! What a method of the caller's does with the closures that it is given.
//!
//! It calls each with any arguments, as often as the bound allows, and may catch their panics. It
//! cannot invent a value of one of its own type parameters, so such a result comes from a closure.

use shapecheck_ir::{BlockId, ChoiceKind, Comparison, Op, Terminator};

use super::borrows::lifetimes;
use super::callbacks::Passing;
use super::calls::Frame;
use super::place::constant;
use super::signature::Unread;
use super::traits::MARKERS;
use super::types::pointee;
use super::{Callee, Emitter, Lowered, Lowerer, Place};
use crate::model::{Bound, Item, Signature, Ty, TyKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Closure {
    pub input: usize,
    is_once: bool,
    pub args: Vec<(Ty, Passing)>,
    /// Whether what it returns has a type that the method can look into.
    has_open_result: bool,
    /// Whether the method returns what the closure does.
    pub gives_result: bool,
    /// Whether that is an `Option`, so that the method needs no call to make one.
    may_give_none: bool,
    /// The input that is the first value of the accumulator, as in `fold`.
    pub seed: Option<usize>,
}

impl Closure {
    /// The arguments that it is given for good.
    pub fn kept(&self) -> impl Iterator<Item = &Ty> {
        self.args.iter().filter(|(_, kind)| *kind == Passing::Any).map(|(ty, _)| ty)
    }
}

impl Lowerer<'_> {
    /// The inputs of a method that it can call. `types` has all of its type arguments.
    pub(super) fn closures(&mut self, method: &Item, types: &[Ty]) -> Vec<Closure> {
        let Some(function) = method.as_function() else { return Vec::new() };
        let signature = &function.signature;
        let mut closures: Vec<Closure> = (0..signature.inputs.len())
            .filter_map(|input| self.closure(method, signature, input, types))
            .collect();
        // Which of several gives the result is not modelled.
        if closures.iter().filter(|closure| closure.gives_result).count() > 1 {
            closures.clear();
        }
        closures
    }

    fn closure(
        &mut self,
        method: &Item,
        signature: &Signature,
        input: usize,
        types: &[Ty],
    ) -> Option<Closure> {
        let declared = &signature.inputs[input];
        let callable = pointee(declared).unwrap_or(declared);
        let bounds = match callable.kind() {
            TyKind::Dyn { bounds, .. } => bounds.clone(),
            TyKind::Param { .. } if is_own(method, callable) => bounds_on(method, callable),
            _ => return None,
        };
        let [bound] = &self.without_markers(bounds)[..] else { return None };
        let is_once = match &*self.std_path(bound.trait_ref.def) {
            "ops::FnOnce" if callable == declared => true,
            "ops::FnMut" | "ops::Fn" => false,
            _ => return None,
        };
        let TyKind::Tuple(inputs) = bound.trait_ref.args.get(1)?.kind() else { return None };
        let output = bound.bindings.first().map_or_else(Ty::unit, |(_, ty)| ty.clone());

        // A parameter with no bounds can only be moved and dropped.
        let mut is_abstract = mentions_own(method, &output);
        output.walk(&mut |part| {
            is_abstract &=
                !is_own(method, part) || self.without_markers(bounds_on(method, part)).is_empty();
        });
        let result = self.instantiate(&output, types);
        (is_abstract || self.can_receive(&result)).then_some(())?;
        let is_optional = &*self.std_name(&output) == "option::Option";
        let gives_result =
            is_abstract && output == signature.output && (is_optional || is_own(method, &output));
        let seed =
            signature.inputs.iter().position(|ty| gives_result && !is_optional && *ty == output);

        let outer: Vec<_> =
            signature.inputs.iter().filter(|ty| *ty != declared).flat_map(lifetimes).collect();
        let mut args = Vec::new();
        for written in inputs {
            let ty = self.instantiate(written, types);
            let kind = match written.kind() {
                _ if seed.is_some() && *written == output => Passing::Accumulator,
                _ if mentions_own(method, written) || !self.can_make(&ty) => return None,
                TyKind::Ref { region, .. }
                    if region.name.as_ref().is_none_or(|name| {
                        &**name != "'static"
                            && !outer.contains(name)
                            && !self.declares(method, name)
                    }) =>
                {
                    Passing::Lent
                }
                _ => Passing::Any,
            };
            args.push((ty, kind));
        }
        let accumulators = args.iter().filter(|(_, kind)| *kind == Passing::Accumulator).count();
        (accumulators == usize::from(seed.is_some())).then_some(())?;
        let may_give_none = gives_result && is_optional;
        let has_open_result = !is_abstract;
        Some(Closure { input, is_once, args, has_open_result, gives_result, may_give_none, seed })
    }

    pub(super) fn closure_method(&mut self, closure: &Closure, ty: &Ty) -> Lowered<Callee> {
        let args = Ty::new(TyKind::Tuple(closure.args.iter().map(|(ty, _)| ty.clone()).collect()));
        let (path, name) = match closure.is_once {
            true => ("ops::FnOnce", "call_once"),
            false => ("ops::FnMut", "call_mut"),
        };
        let trait_ref = self.std_trait(path, vec![ty.clone(), args]);
        self.trait_method(&trait_ref, &name.into(), &[], None)
    }

    /// Whether the method or its trait has this lifetime parameter.
    fn declares(&self, method: &Item, lifetime: &str) -> bool {
        let has = |item: &Item| item.generics.lifetimes.iter().any(|name| &**name == lifetime);
        has(method) || method.parent.is_some_and(|parent| has(&self.store.item(parent)))
    }

    pub(super) fn without_markers(&mut self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        bounds.retain(|bound| {
            let name = self.std_path(bound.trait_ref.def);
            &*name != "marker::Sized" && !MARKERS.contains(&&*name)
        });
        bounds
    }
}

impl Emitter<'_, '_> {
    /// Calls the closures, gives them up, and then panics or writes the result.
    pub(super) fn act_with_closures(&mut self, code: &Unread, frame: &Frame) -> Lowered<()> {
        let Frame { params, result } = frame;
        let giver = code.closures.iter().find(|closure| closure.gives_result);
        let mut states = Vec::new();
        for closure in &code.closures {
            // Its address must stay the same, and a flag says whether a call has used it up.
            let place = self.in_memory(&params[closure.input])?;
            let is_spent = self.temporary(&Ty::new(TyKind::Bool))?;
            self.set(&is_spent, constant(0))?;
            states.push((closure, place, is_spent));
        }
        if let Some(seed) = giver.and_then(|closure| closure.seed) {
            self.assign(result, &params[seed])?;
        }

        let [head, last, panics, returns] = [(); 4].map(|()| self.out.block());
        self.out.jump(head);
        self.out.switch_to(head);
        let calls: Vec<BlockId> = states.iter().map(|_| self.out.block()).collect();
        let targets = [&[last], &calls[..]].concat();
        self.out.terminate(Terminator::Choice { kind: ChoiceKind::Repeat, targets });
        for ((closure, place, is_spent), block) in states.iter().zip(calls) {
            self.out.switch_to(block);
            if closure.seed.is_some() {
                self.call_closure(closure, place, is_spent, result, panics)?;
            } else {
                let output = self.cx.closure_method(closure, &place.ty)?.output;
                let value = self.temporary(&output)?;
                self.call_closure(closure, place, is_spent, &value, head)?;
                if closure.has_open_result {
                    self.observe(&value)?;
                }
                self.drop(&value, Some(head))?;
            }
            self.out.jump(head);
        }

        self.out.switch_to(last);
        let (goes_on, fails) = (self.out.block(), self.out.block());
        self.out.terminate(Terminator::Choice {
            kind: ChoiceKind::Failure,
            targets: vec![goes_on, fails],
        });
        self.out.switch_to(fails);
        if giver.is_some_and(|closure| closure.seed.is_some()) {
            self.drop(result, Some(panics))?;
        }
        self.out.jump(panics);

        self.out.switch_to(goes_on);
        match states.iter().find(|(closure, ..)| closure.gives_result) {
            Some((closure, ..)) if closure.seed.is_some() => {}
            Some((closure, place, is_spent)) => {
                if closure.may_give_none {
                    let (none, some) = (self.out.block(), self.out.block());
                    self.out.terminate(Terminator::Choice {
                        kind: ChoiceKind::Even,
                        targets: vec![none, some],
                    });
                    self.out.switch_to(none);
                    self.build(result, 0, &[])?;
                    self.out.jump(returns);
                    self.out.switch_to(some);
                }
                self.call_closure(closure, place, is_spent, result, panics)?;
            }
            None => self.produce(result, code, params)?,
        }
        self.out.jump(returns);

        let abort = self.abort_block();
        for (block, unwind) in [(panics, Some(abort)), (returns, None)] {
            self.out.switch_to(block);
            for (_, place, is_spent) in &states {
                self.give_up(place, is_spent, unwind)?;
            }
            if block == panics {
                self.panic(None);
            }
        }
        Ok(())
    }

    /// `dest` holds the accumulator, if there is one.
    fn call_closure(
        &mut self,
        closure: &Closure,
        place: &Place,
        is_spent: &Place,
        dest: &Place,
        unwind: BlockId,
    ) -> Lowered<()> {
        let method = self.cx.closure_method(closure, &place.ty)?;
        let receiver = if closure.is_once {
            let spent = self.scalar(is_spent)?;
            let is_left = self.out.compare(Comparison::Eq, 1, spent, constant(0));
            self.out.emit(Op::Assume(is_left));
            self.set(is_spent, constant(1))?;
            place.clone()
        } else {
            self.borrow(place, true)?
        };
        let (mut args, mut owners) = (Vec::new(), Vec::new());
        for (ty, kind) in &closure.args {
            let value = match (kind, pointee(ty)) {
                (Passing::Accumulator, _) => dest.clone(),
                (Passing::Lent, Some(referent)) => {
                    let owner = self.temporary_slot(&self.cx.boxed(referent))?;
                    self.make_any(&owner)?;
                    let referent = self.deref(&owner)?;
                    owners.push(owner);
                    self.borrow(&referent, false)?.as_type(ty.clone())
                }
                (Passing::Any | Passing::Lent, _) => {
                    let value = self.temporary(ty)?;
                    self.make_any(&value)?;
                    value
                }
            };
            args.push(value);
        }
        let tuple = self.temporary(&method.inputs[1])?;
        self.build(&tuple, 0, &args)?;
        let [unwound, next] = [(); 2].map(|()| self.out.block());
        self.call(&method, &[receiver, tuple], dest, Some(unwound))?;
        let abort = self.abort_block();
        for (block, target) in [(self.out.current(), next), (unwound, unwind)] {
            self.out.switch_to(block);
            owners.iter().try_for_each(|owner| self.drop(owner, Some(abort)))?;
            self.out.jump(target);
        }
        self.out.switch_to(next);
        Ok(())
    }

    /// Drops or forgets a closure that is left.
    fn give_up(&mut self, place: &Place, is_spent: &Place, unwind: Option<BlockId>) -> Lowered<()> {
        if !self.cx.needs_drop(&place.ty) {
            return Ok(());
        }
        let [left, drops, forgets, done] = [(); 4].map(|()| self.out.block());
        let is_spent = self.scalar(is_spent)?;
        self.out.branch(is_spent, 1, done, left);
        self.out.switch_to(left);
        self.out.terminate(Terminator::Choice {
            kind: ChoiceKind::Failure,
            targets: vec![drops, forgets],
        });
        self.out.switch_to(drops);
        self.drop(place, unwind)?;
        self.out.jump(done);
        self.out.switch_to(forgets);
        self.out.emit(Op::ExcuseLeaks);
        self.out.jump(done);
        self.out.switch_to(done);
        Ok(())
    }
}

/// Whether the type is one of the method's own parameters, as opposed to its trait's.
fn is_own(method: &Item, ty: &Ty) -> bool {
    matches!(ty.kind(), TyKind::Param { index, .. } if *index as usize >= method.generics.parent_count)
}

pub(super) fn mentions_own(method: &Item, ty: &Ty) -> bool {
    ty.any(&mut |part| is_own(method, part))
}

fn bounds_on(method: &Item, ty: &Ty) -> Vec<Bound> {
    method.generics.bounds.iter().filter(|bound| bound.trait_ref.self_ty() == ty).cloned().collect()
}
