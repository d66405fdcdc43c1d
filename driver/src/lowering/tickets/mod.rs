//! Lets a proof follow code that passes values of abstract types around, and never looks into them.
//!
//! A record of two values with ten shapes each has a hundred. So where such code is given a value, the proof adds it to
//! its type's invariant, and the code keeps a *ticket*: a block of its own, in the place of the value's first pointer.
//! Where the ticket is passed to code that does look, the proof takes any value of the invariant.
//!
//! Guarantees that no code which looks into a type is given a ticket, and that a value which is taken for a ticket
//! costs the proof. So the copy of a step that has tickets covers all that the step does.

mod data;
mod exchange;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{FunctionBuilder, FunctionId, Operand, Role};

use super::calls::Frame;
use super::instance::Instance;
use super::prologues::branch_first;
use super::types::pointee;
use super::{Callee, Emitter, Lowered, Lowerer, Place};
use crate::model::{DefId, Ty};

/// A type whose values may be exchanged for tickets.
pub struct Ticketed {
    pub ty: Ty,
    /// Of its first pointer.
    pub offset: u64,
    /// The boundary of its invariant.
    pub consume: FunctionId,
    pub produce: FunctionId,
}

/// What a body of the checked crates does to those types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    LooksInside,
    /// It reaches no unsafe code and cannot leak, so its signature says all that matters.
    IsSafe,
    PassesOn,
}

/// How to make the copy of a step, once all code has been lowered for the last time.
pub(super) struct Sketch {
    step: FunctionId,
    types: Vec<Ty>,
    unread: Vec<Ty>,
    substitutes: FxHashMap<FunctionId, FunctionId>,
    /// For each function that makes a record of tickets from data, the copy that its substitute checks.
    makers: FxHashMap<FunctionId, FunctionId>,
    /// The functions that must not be given a ticket.
    guarded: FxHashSet<FunctionId>,
    /// Those that were seen to pass tickets on.
    passing: FxHashSet<FunctionId>,
}

impl Lowerer<'_> {
    /// The functions whose code a proof of `step` may come to, once that has been lowered.
    pub fn bodies_under(&self, step: FunctionId) -> Vec<DefId> {
        let references = References::from_items(self.program, vec![Item::Function(step)]);
        let reached = FxHashSet::from_iter(references.proof_reach(self.program, step, |_| true));
        let instances =
            self.instances.iter().filter(|it| reached.contains(&Item::Function(it.1.id)));
        Vec::from_iter(instances.filter_map(|(instance, _)| match instance {
            Instance::Body { def, .. } => Some(*def),
            _ => None,
        }))
    }

    /// Gives `step` a copy with tickets, if all its code allows that. `boundaries` are the others that it may call.
    /// One variant stands for all of each enum that is `unread`, such as the kind of an error. So a boundary that takes
    /// a record with one comes with that type, and is given every value of it.
    pub fn sketch(
        &mut self,
        step: FunctionId,
        types: &[Ticketed],
        boundaries: &[(FunctionId, Option<Ty>)],
        unread: Vec<Ty>,
        conduct: &dyn Fn(DefId) -> Conduct,
    ) -> Lowered<()> {
        let instances =
            self.instances.iter().map(|(instance, it)| (it.id, (instance.clone(), it.clone())));
        let instances: FxHashMap<_, _> = instances.collect();
        let (substitutes, makers, guarded, passing) = Default::default();
        let mut sketch = Sketch {
            step,
            types: types.iter().map(|it| it.ty.clone()).collect(),
            unread,
            substitutes,
            makers,
            guarded,
            passing,
        };
        for (id, record) in boundaries {
            sketch.passing.insert(*id);
            let Some(record) = record else { continue };
            let inputs = vec![Ty::pointer(true, record.clone())];
            let callee = Callee { id: *id, inputs, output: Ty::unit() };
            let any = self.substitute(&callee, |e, frame| {
                let place = e.deref(&frame.params[0])?;
                e.produce_data(&place, &[], &[], &[])?;
                e.call(&callee, &frame.params, &Place::unit(), None)
            })?;
            sketch.substitutes.insert(*id, any);
        }
        let mut replaced = Vec::new();
        let references = References::from_items(self.program, vec![Item::Function(step)]);
        references.proof_reach(self.program, step, |item| {
            let Some(id) = item.function() else { return false };
            let own = match instances.get(&id) {
                Some((Instance::Body { def, .. }, _)) => conduct(*def),
                Some((Instance::DropGlue(ty), _)) if sketch.types.contains(ty) => {
                    Conduct::LooksInside
                }
                Some((Instance::Constant { .. }, _)) => Conduct::LooksInside,
                _ if types.iter().any(|it| it.consume == id) => Conduct::LooksInside,
                _ => Conduct::PassesOn,
            };
            replaced.push((id, own));
            sketch.passing.extend(instances.contains_key(&id).then_some(id));
            own != Conduct::LooksInside
        });
        for (id, own) in replaced {
            let substitute = match (instances.get(&id), own) {
                (Some((_, callee)), Conduct::PassesOn)
                    if self.program.functions[id].source.is_some()
                        && self.leads_to(&callee.output, types)
                        && self.maps_data(callee, types) =>
                {
                    let copy = Callee { id: self.program.declare_function(""), ..callee.clone() };
                    let check =
                        self.check_with_any(callee, |e| e.call_with_any(&copy, types, true))?;
                    sketch.makers.insert(id, copy.id);
                    Some(self.by_signature(callee, types, &sketch.unread, Some(check))?)
                }
                (_, Conduct::PassesOn) => None,
                (Some((_, callee)), Conduct::IsSafe) if self.maps_data(callee, &[]) => {
                    self.by_signature(callee, &[], &sketch.unread, None).ok()
                }
                (_, Conduct::IsSafe) => None,
                // One that cannot refuse its arguments may well rely on them.
                (Some((_, callee)), _)
                    if self.maps_data(callee, types) && !sketch.types.contains(&callee.output) =>
                {
                    let check =
                        self.check_with_any(callee, |e| e.call_with_any(callee, types, false))?;
                    Some(self.by_signature(callee, types, &sketch.unread, Some(check))?)
                }
                (Some((Instance::Constant { .. }, callee)), _)
                    if self.is_out_of_line(&callee.output, types) =>
                {
                    None
                }
                (Some((Instance::DropGlue(ty), callee)), _) => {
                    sketch.guarded.insert(id);
                    let ticketed = types.iter().find(|it| it.ty == *ty).ok_or("no such type")?;
                    Some(self.drop_ticket(callee, ticketed)?)
                }
                (Some((_, callee)), _) => {
                    sketch.guarded.extend(
                        callee.inputs.iter().any(|it| self.leads_to(it, types)).then_some(id),
                    );
                    Some(
                        self.substitute(callee, |e, frame| {
                            e.call_with_values(callee, frame, types)
                        })?,
                    )
                }
                (None, _) => {
                    let ticketed =
                        types.iter().find(|it| it.consume == id).ok_or("no such boundary")?;
                    let inputs = vec![Ty::pointer(true, ticketed.ty.clone())];
                    Some(self.substitute(
                        &Callee { id, inputs, output: Ty::unit() },
                        |e, frame| {
                            let place = e.deref(&frame.params[0])?;
                            e.redeem(&place, ticketed)
                        },
                    )?)
                }
            };
            sketch.substitutes.extend(substitute.map(|it| (id, it)));
        }
        self.sketches.push(sketch);
        Ok(())
    }

    fn substitute(
        &mut self,
        callee: &Callee,
        write: impl FnOnce(&mut Emitter, &Frame) -> Lowered<()>,
    ) -> Lowered<FunctionId> {
        let result = self.layout(&callee.output)?;
        let mut out =
            FunctionBuilder::new(result.is_scalar.then_some(result.size as u8), self.nowhere);
        let mut emitter = self.emitter(&mut out);
        let frame = emitter.frame(callee)?;
        write(&mut emitter, &frame)?;
        emitter.return_from(&frame);
        let id = self.program.declare_function(self.program.functions[callee.id].name.clone());
        self.program.functions[id].body = Some(out.finish());
        Ok(id)
    }

    /// A function in the name of `callee` that has no arguments, and so is analysed only once.
    fn check_with_any(
        &mut self,
        callee: &Callee,
        write: impl FnOnce(&mut Emitter) -> Lowered<()>,
    ) -> Lowered<FunctionId> {
        let bare = Callee { id: callee.id, inputs: Vec::new(), output: Ty::unit() };
        self.substitute(&bare, |e, _| write(e))
    }

    fn drop_ticket(&mut self, glue: &Callee, ticketed: &Ticketed) -> Lowered<FunctionId> {
        let drop_any = self.check_with_any(glue, |e| {
            let value = e.withdraw(ticketed)?;
            e.drop(&value, None)
        })?;
        self.substitute(glue, |e, frame| {
            let place = e.deref(&frame.params[0])?;
            e.redeem(&place, ticketed)?;
            e.out.call(None, Operand::Function(drop_any), Vec::new(), None);
            Ok(())
        })
    }

    fn leads_to(&mut self, ty: &Ty, types: &[Ticketed]) -> bool {
        self.reaches(ty, &mut |_, part| types.iter().any(|it| it.ty == *part))
    }

    /// Whether a value of the type leads to one of `types` through a pointer or an array.
    fn is_out_of_line(&mut self, ty: &Ty, types: &[Ticketed]) -> bool {
        if types.iter().any(|it| it.ty == *ty) || !self.leads_to(ty, types) {
            return false;
        }
        let is_record = self.layout(ty).is_ok_and(|it| !it.is_union) && pointee(ty).is_none();
        let fields = self.variants(ty).ok().filter(|_| is_record).map(|it| it.concat());
        fields.is_none_or(|fields| {
            !fields.iter().any(|it| self.leads_to(it, types))
                || fields.iter().any(|it| self.is_out_of_line(it, types))
        })
    }

    /// Copies each function between a step and its substitutes.
    pub(super) fn complete_sketches(&mut self) {
        for sketch in std::mem::take(&mut self.sketches) {
            let Sketch { step, types, unread, mut substitutes, makers, guarded, passing } = sketch;
            let references = References::from_items(self.program, vec![Item::Function(step)]);
            let mut globals = Vec::new();
            let is_entered =
                |id: &FunctionId| !substitutes.contains_key(id) || makers.contains_key(id);
            let reached = references.proof_reach(self.program, step, |item| {
                globals.extend(item.global());
                item.function().is_some_and(|id| is_entered(&id))
            });
            let reached = Vec::from_iter(reached.into_iter().filter_map(Item::function));
            let is_known = |id: &FunctionId| {
                let function = &self.program.functions[*id];
                *id == step
                    || passing.contains(id)
                    || function.source.is_none() && function.role == Role::Ordinary
            };
            // A vtable would lead a ticket to the real function.
            let mut in_globals =
                globals.into_iter().flat_map(|it| references.reach(Item::Global(it), |_| true));
            if !reached.iter().all(is_known)
                || in_globals.any(|it| it.function().is_some_and(|id| guarded.contains(&id)))
                || types.iter().chain(&unread).any(|ty| self.is_known_punned(ty))
            {
                continue;
            }
            let callers = substitutes
                .keys()
                .flat_map(|&it| references.proof_sources(self.program, Item::Function(it)));
            let callers: FxHashSet<Item> = callers.collect();
            let is_copied = |id: &FunctionId| {
                callers.contains(&Item::Function(*id)) && !substitutes.contains_key(id)
            };
            let mut copies = Vec::from_iter(makers);
            for id in Vec::from_iter(reached.into_iter().filter(is_copied)) {
                copies.push((id, self.program.declare_function("")));
                substitutes.extend(copies.last().copied());
            }
            for (id, own) in copies {
                let mut copy = self.program.functions[id].clone();
                copy.role = Role::Ordinary;
                let redirect = |operand: &mut Operand| {
                    if let Operand::Function(callee) = operand {
                        *callee = *substitutes.get(callee).unwrap_or(callee);
                    }
                };
                for block in copy.body.iter_mut().flat_map(|body| body.blocks.values_mut()) {
                    block.insts.iter_mut().for_each(|inst| inst.op.for_each_operand_mut(redirect));
                    block.terminator.for_each_operand_mut(redirect);
                }
                self.program.functions[own] = copy;
            }
            substitutes.get(&step).inspect(|&&copy| branch_first(self.program, step, copy));
        }
    }
}
