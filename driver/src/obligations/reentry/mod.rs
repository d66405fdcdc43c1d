//! Lets the caller's code use the caller's values while a call is running.
//!
//! A closure, or a trait method of a parameter, can reach whatever is shared. So a step that has shared
//! values with writers installs a *hook*, which all such code calls, and which makes any of their steps. Guarantees
//! that what such code can go on to do with a result that borrows is a step of some context too.

mod reduction;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use shapecheck_interp::script::Line;
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{
    Address, Block, ChoiceKind, FunctionBuilder, FunctionId, GlobalId, Op, Operand, Role,
    Terminator,
};

use self::reduction::{Reduction, redirect};
use super::context::{Context, Hold, Kind, Variable};
use super::instances::Call;
use super::scene::{Id, Scene, State};
use super::steps::{Draft, Heading};
use super::{Access, Writer, choose, give_up_proof};
use crate::api::{adt_of, mutability, peel};
use crate::lowering::prologues;
use crate::lowering::{Callee, CallersCode, Lowered, Lowerer};
use crate::model::Ty;

#[derive(Default)]
pub struct Hooks {
    /// The caller's code that each callee leads to.
    called: BTreeMap<FunctionId, Vec<CallersCode>>,
    /// The callees that may run while there is a hook, each with its indirect parameters.
    interrupted: BTreeMap<FunctionId, Vec<bool>>,
    /// Holds the hook, and the address of its arguments.
    global: Option<GlobalId>,
    /// The hook that is being written, and the address of its arguments.
    open: Option<(FunctionId, Operand)>,
    /// With what each adds to a step that installs it.
    written: Vec<(Context, FunctionId, Draft)>,
}

/// What a hook does with one of its variables.
enum Action {
    /// With the variable's place among the arguments.
    Call(Rc<Call>, usize),
    /// A public field, by its variant and its index.
    Borrow((usize, usize)),
    /// Changes the cells in data.
    Change,
}

impl Writer<'_, '_> {
    /// Installs a hook for a call of `callee`, which has `exclusive` to itself. Says whether it did.
    pub(super) fn allow_reentry(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        callee: &Callee,
        exclusive: &[Id],
    ) -> Lowered<bool> {
        let (own, callee) = (self.lowerer.indirect_parameters(callee)?, callee.id);
        if scene.is_nested() {
            self.hooks.interrupted.insert(callee, own);
            return Ok(false);
        }
        let has_writers = |variable: &Variable| match variable.kind {
            Kind::Abstract => {
                adt_of(peel(&variable.ty)).is_some_and(|adt| self.api.has_shared_writers(adt))
            }
            Kind::Lender { .. } => self.api.shows_cell(&variable.ty),
            Kind::Pool => true,
            Kind::Stored | Kind::Item { .. } => false,
        };
        let mut shared = scene.ids(|it| has_writers(&it.variable));
        shared.retain(|id| !exclusive.contains(id) && scene.hold(*id) != Some(Hold::Mutable));
        if shared.is_empty() {
            return Ok(false);
        }
        let called = match self.hooks.called.get(&callee) {
            Some(called) => called.clone(),
            None => self.callers_code_near(callee),
        };
        self.hooks.called.insert(callee, called.clone());
        // The assumption of a family covers what a payload does when a handle is held exclusively.
        let is_handle = |id: &Id| {
            let variable = &scene.get(*id).variable;
            variable.kind == Kind::Pool || variable.loans.iter().any(|it| it.hold == Hold::Member)
        };
        let (handles, shared): (Vec<Id>, Vec<Id>) = shared.into_iter().partition(is_handle);
        let is_lent = handles
            .iter()
            .any(|&id| scene.get(id).variable.kind == Kind::Abstract && scene.hold(id).is_none());
        let may_use_handle =
            called.contains(&CallersCode::Any) || is_lent && called.contains(&CallersCode::Lawful);
        if !handles.is_empty() && may_use_handle {
            give_up_proof(
                out,
                "code that it calls back could use another handle meanwhile, which is not modelled",
            );
        }
        if shared.is_empty() || called.is_empty() {
            return Ok(false);
        }
        self.hooks.interrupted.insert(callee, own);
        let (mut context, shared) =
            scene.context(&shared.into_iter().collect(), |ty| self.store.display(ty));
        context.iter_mut().for_each(|variable| variable.is_busy = true);
        let hook = self.hook(context)?;
        let (word, pointer) = (self.pointer_size(), Ty::pointer(false, Ty::unit()));
        let mut emitter = self.lowerer.emitter(out);
        let arguments = emitter
            .variable(&Ty::new(crate::model::TyKind::Tuple(vec![pointer; shared.len()])), None)?;
        let arguments = Address::new(emitter.address(&arguments)?, 0);
        for (index, &id) in (0..).zip(&shared) {
            self.bind(out, scene.get(id));
            out.store(arguments.plus(index * u64::from(word)), word, scene.get(id).block);
            scene.change_component(id);
        }
        self.set_hook(out, Operand::Function(hook), arguments.base);
        Ok(true)
    }

    pub(super) fn end_reentry(&mut self, out: &mut FunctionBuilder) {
        self.set_hook(out, Operand::Const(0), Operand::Const(0));
    }

    fn set_hook(&mut self, out: &mut FunctionBuilder, hook: Operand, arguments: Operand) {
        let word = self.pointer_size();
        let global =
            self.hooks.global.unwrap_or_else(|| self.own_global("the hook", 2 * u64::from(word)));
        self.hooks.global = Some(global);
        let address = Address::new(Operand::Global(global), 0);
        out.store(address.clone(), word, hook);
        out.store(address.plus(word.into()), word, arguments);
    }

    /// Each piece of the caller's code that `callee` leads to.
    fn callers_code_near(&mut self, callee: FunctionId) -> Vec<CallersCode> {
        self.lowerer.drain();
        let program = &*self.lowerer.program;
        let references = References::from_items(program, vec![Item::Function(callee)]);
        let reached: BTreeSet<FunctionId> = references.items().filter_map(Item::function).collect();
        // A callback that was stored earlier is called through a pointer.
        let mut blocks = reached
            .iter()
            .filter_map(|&id| program.functions[id].body.as_ref())
            .flat_map(|it| it.blocks.values());
        let is_indirect = blocks
            .any(|it| matches!(it.terminator, Terminator::Call { callee: Operand::Reg(_), .. }))
            || reached.iter().any(|&id| program.functions[id].body.is_none());
        let takes_code = || {
            self.api.entries.iter().any(|it| {
                it.signature
                    .inputs
                    .iter()
                    .any(|it| !self.is_abstract(peel(it)) && crate::api::is_open(it))
            })
        };
        let known = reached.iter().filter_map(|id| self.lowerer.callers_code.get(id));
        known.copied().chain((is_indirect && takes_code()).then_some(CallersCode::Any)).collect()
    }

    fn hook(&mut self, context: Context) -> Lowered<FunctionId> {
        if !self.hooks.written.iter().any(|it| it.0 == context) {
            let heading = self.draft.heading.clone().ok_or("a hook outside a step")?;
            let outer = std::mem::take(&mut self.draft);
            let mut out = FunctionBuilder::new(None, self.nowhere());
            let function = self.lowerer.program.declare_function("what the caller's code may do");
            let result = self.write_hook(&mut out, function, &context, &heading);
            let draft = std::mem::replace(&mut self.draft, outer);
            result?;
            self.lowerer.program.functions[function].body = Some(out.finish());
            self.lowerer.program.functions[function].role =
                Role::Operation("code that is called back".into());
            self.hooks.written.push((context.clone(), function, draft));
        }
        let (_, function, draft) =
            self.hooks.written.iter().find(|it| it.0 == context).ok_or("a lost hook")?;
        self.draft.next.extend(&draft.next);
        self.draft.proved.extend(&draft.proved);
        self.draft.produces.extend(&draft.produces);
        self.draft.apart_from_statics.extend(&draft.apart_from_statics);
        Ok(*function)
    }

    /// Its second parameter says whether a callback calls it. If not, it is called by one of its own steps.
    fn write_hook(
        &mut self,
        out: &mut FunctionBuilder,
        function: FunctionId,
        context: &Context,
        heading: &Heading,
    ) -> Lowered<()> {
        let word = self.pointer_size();
        let arguments = Address::new(out.param(word), 0);
        let is_outer = Operand::from(out.param(1));
        let if_outer = |writer: &mut Self,
                        out: &mut FunctionBuilder,
                        write: &dyn Fn(&mut Self, &mut FunctionBuilder)| {
            let (outer, end) = (out.block(), out.block());
            out.branch(is_outer, 1, outer, end);
            out.switch_to(outer);
            write(writer, out);
            out.jump(end);
            out.switch_to(end);
        };
        self.hooks.open = Some((function, arguments.base));
        let blocks: Vec<_> = (0..context.len() as u64)
            .map(|index| out.load(arguments.plus(index * u64::from(word)), word))
            .collect();
        let (head, back) = (out.block(), out.block());
        let mut scene = Scene::new(back);
        let ids = self.admit_context(out, &mut scene, context, &blocks)?;
        scene.variables.values_mut().for_each(|live| live.state = State::Held);
        scene.variables.values().try_for_each(|live| self.give_back_tokens(out, live))?;
        let mut steps = Vec::new();
        for (&id, variable) in ids.iter().zip(context) {
            let ty = peel(&variable.ty);
            if variable.kind != Kind::Abstract {
                steps.push((id, Action::Change));
                continue;
            }
            steps.extend(self.public_fields(ty).into_iter().map(|it| (id, Action::Borrow(it.0))));
            for (entry, position) in self.methods(ty, Access::Shared, false) {
                let declared = &self.api.entries[entry];
                if !self.api.safe_callers.contains_key(&declared.def) {
                    let pattern = peel(&declared.signature.inputs[position]);
                    let calls = self.calls(entry, Some((pattern, ty))).into_iter().flatten();
                    let calls = calls.filter(|it| !it.is_sample);
                    steps.extend(calls.map(|call| (id, Action::Call(call, position))));
                }
            }
        }
        out.jump(head);
        out.switch_to(head);
        let targets = choose(out, ChoiceKind::Repeat, 1 + steps.len());
        for (&target, (id, action)) in targets[1..].iter().zip(steps) {
            out.switch_to(target);
            out.span = heading.span;
            if_outer(self, out, &|writer, out| {
                writer.narrate(
                    out,
                    "// Before that call returns, code that it calls back does this:",
                );
                writer.script(out, Line::Enter);
            });
            self.draft.endings = 0;
            let mut scene = scene.clone();
            self.draft.heading = Some(heading.clone());
            match action {
                Action::Call(call, position) => {
                    let own = self.entry_heading(call.entry, Some(&call));
                    (out.span, self.draft.heading) = (own.span, Some(own));
                    // A hook does not know its values' lenders, which such a result would outlive.
                    let borrows = &mut |ty: &Ty| {
                        self.is_abstract(ty) && ty.any(&mut |part| mutability(part).is_some())
                    };
                    if crate::api::leaves(self.store, &call.callee.output).iter().any(borrows) {
                        out.emit(Op::Approximate);
                    }
                    self.call(out, scene, &call, &[(position, id)])?;
                }
                Action::Borrow(field) => {
                    self.borrow_field(out, scene, id, field, Access::Shared)?
                }
                Action::Change => {
                    self.use_shared(out, &mut scene, id)?;
                    self.consume(out, scene)?;
                }
            }
        }
        out.span = heading.span;
        out.switch_to(back);
        if_outer(self, out, &|writer, out| {
            writer.script(out, Line::Leave);
            writer.narrate(out, "// That code returns.");
        });
        let (runs, proofs) = out.runs_and_proofs();
        out.switch_to(proofs);
        out.jump(head);
        // A run that went round as a proof does would spend itself on one callback.
        out.switch_to(runs);
        out.terminate(Terminator::Choice {
            kind: ChoiceKind::Even,
            targets: vec![targets[0], head],
        });
        out.switch_to(targets[0]);
        out.terminate(Terminator::Return(None));
        Ok(())
    }

    /// A hook uses each `result` at once. But a callback may keep one that borrows while it makes further calls, on a
    /// value that is halfway through another. So a run may call the hook again first. A proof also hands both to a
    /// context, and there goes no further.
    pub(super) fn stay_in_callback(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        result: Id,
    ) -> Lowered<()> {
        let borrows =
            scene.lenders(result).into_iter().any(|id| scene.get(id).state == State::Held);
        let Some((hook, arguments)) = self.hooks.open.filter(|_| borrows) else { return Ok(()) };
        let (runs, proofs) = out.runs_and_proofs();
        let [back, later, stays] = [(); 3].map(|()| out.block());
        for (block, other) in [(runs, later), (proofs, stays)] {
            out.switch_to(block);
            out.terminate(Terminator::Choice {
                kind: ChoiceKind::Even,
                targets: vec![back, other],
            });
        }
        out.switch_to(later);
        let mut kept = Scene { is_run: true, ..scene.clone() };
        self.name(out, &mut kept, result);
        out.call(None, Operand::Function(hook), vec![arguments, Operand::Const(0)], None);
        self.consume(out, kept)?;

        out.switch_to(stays);
        let exit = self.lowerer.emitter(out).abort_block();
        self.end_reentry(out);
        // The interrupted call still has its variables, and all that they own.
        [Op::Prolong, Op::ExcuseLeaks].into_iter().for_each(|op| out.emit(op));
        let (component, mut scene) = (scene.component(result), Scene { exit, ..scene.clone() });
        scene.variables.retain(|id, live| component.contains(id) || live.state != State::Held);
        let held = scene.variables.values_mut().filter(|live| live.state == State::Held);
        held.for_each(|live| live.state = State::Changed);
        self.consume(out, scene)?;
        out.switch_to(back);
        Ok(())
    }

    /// Has proofs make each call that may be interrupted in its [reduced](reduction) form.
    fn reduce_calls(&mut self) {
        let Lowerer { program, callers_code, isolated, .. } = &mut *self.lowerer;
        let mut reduction = Reduction::new(program, callers_code, isolated);
        let interrupted = std::mem::take(&mut self.hooks.interrupted).into_iter();
        let reduced = interrupted.map(|(callee, own)| (callee, reduction.reduce(callee, own)));
        let reduced: BTreeMap<_, _> = reduced.filter(|(whole, reduced)| whole != reduced).collect();
        let steps = self.steps.all.iter().map(|step| step.function);
        for caller in steps.chain(self.hooks.written.iter().map(|it| it.1)) {
            let Some(body) = &mut program.functions[caller].body else { continue };
            for id in Vec::from_iter(body.blocks.keys()) {
                if let Terminator::Call { callee: Operand::Function(callee), .. } =
                    body.blocks[id].terminator
                    && let Some(&reduced) = reduced.get(&callee)
                {
                    let call = Block { insts: Vec::new(), ..body.blocks[id].clone() };
                    let targets = vec![body.blocks.push(call.clone()), body.blocks.push(call)];
                    redirect(&mut body.blocks[targets[1]], reduced);
                    body.blocks[id].terminator =
                        Terminator::Choice { kind: ChoiceKind::Model, targets };
                }
            }
        }
    }

    /// Has all code of the caller's call the hook, if any step installs one.
    pub(super) fn connect_hooks(&mut self) {
        let (Some(global), word) = (self.hooks.global, self.pointer_size()) else { return };
        self.reduce_calls();
        for function in Vec::from_iter(self.lowerer.callers_code.keys().copied()) {
            let Some((mut prologue, _)) = prologues::prologue(self.lowerer.program, function)
            else {
                continue;
            };
            let out = &mut prologue;
            let (address, [is_set, end]) =
                (Address::new(Operand::Global(global), 0), [(); 2].map(|()| out.block()));
            let hook = out.load(address.clone(), word);
            out.branch(hook, word, is_set, end);
            out.switch_to(is_set);
            let arguments = out.load(address.plus(word.into()), word);
            // Only a proof has the hook's own calls call it again.
            let (runs, proofs) = out.runs_and_proofs();
            out.switch_to(runs);
            out.store(address.clone(), word, Operand::Const(0));
            out.call(None, hook, vec![arguments, Operand::Const(1)], None);
            // Steps that make the hook's arguments may have installed hooks of their own.
            out.store(address.plus(word.into()), word, arguments);
            out.store(address, word, hook);
            out.jump(end);
            out.switch_to(proofs);
            out.call(None, hook, vec![arguments, Operand::Const(1)], None);
            out.jump(end);
            out.switch_to(end);
            self.lowerer.attach(function, prologue);
        }
    }

    /// Zeroed memory that steps use, and that is no static of the crates'.
    pub(super) fn own_global(&mut self, name: &str, size: u64) -> GlobalId {
        let global = super::runs::zeroed_global(self.lowerer.program, name, size);
        self.steps.own_globals.push(global);
        global
    }

    pub(super) fn note_return(&mut self, out: &mut FunctionBuilder, scene: &Scene) {
        if !scene.is_nested() {
            out.emit(Op::Returned);
        }
    }
}
