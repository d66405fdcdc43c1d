//! The tracer's way through branches, loops and calls. Each callee is followed anew at each call.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use shapecheck_ir::flow::{Liveness, reverse_postorder};
use shapecheck_ir::{BlockId, Body, FunctionId, Op, Operand, Program, Reg, Terminator};

use super::value::{Memory, Object, State, Value};
use super::{Footprint, OriginId, PARAMETERS, Signature};
use crate::callers::statics::Statics;

/// In instructions, and in the entries of the states that are copied.
const BUDGET: usize = 150_000;
/// The second level of a recursion shows what it walks.
const MOST_ACTIVATIONS: usize = 2;

/// The liveness of each body, which all exports share.
#[derive(Default)]
pub struct Flows(FxHashMap<FunctionId, Rc<Liveness>>);

/// A function, a block and the index of an instruction.
pub type Site = (FunctionId, BlockId, usize);

pub struct Tracer<'a> {
    pub program: &'a Program,
    pub statics: &'a Statics,
    pub footprint: Footprint,
    /// The origin that each instruction has made under each root.
    pub made: FxHashMap<(OriginId, Site, i64), OriginId>,
    pub site: Site,
    flows: &'a mut Flows,
    running: Vec<FunctionId>,
    spent: usize,
}

/// The result of a call and the memory after it.
type Exit = (Value, Memory);

impl<'a> Tracer<'a> {
    pub fn new(
        program: &'a Program,
        statics: &'a Statics,
        flows: &'a mut Flows,
        footprint: Footprint,
    ) -> Tracer<'a> {
        let (made, running) = (FxHashMap::default(), Vec::new());
        let site = (FunctionId::new(0), BlockId::new(0), 0);
        Tracer { program, statics, footprint, made, site, flows, running, spent: 0 }
    }

    /// `None` if the budget is spent.
    pub fn trace(mut self, function: FunctionId) -> Option<Footprint> {
        let params = self.footprint.origins[PARAMETERS].cells.values();
        let args = params.map(|&origin| self.value_of(origin)).collect();
        self.follow(function, args, Memory::default());
        (self.spent <= BUDGET).then_some(self.footprint)
    }

    /// `None` if it does not return.
    fn follow(&mut self, function: FunctionId, args: Vec<Value>, memory: Memory) -> Option<Exit> {
        let body = self.program.functions[function].body.as_ref()?;
        if self.running.iter().filter(|&&it| it == function).count() >= MOST_ACTIVATIONS {
            return Some((Value::default(), memory));
        }
        let liveness = self.flows.0.entry(function);
        let liveness = liveness
            .or_insert_with(|| Rc::new(Liveness::of(body, &reverse_postorder(body))))
            .clone();
        let mut start = State { memory, ..State::default() };
        body.params.iter().zip(args).for_each(|(&param, arg)| start.set(param, arg));

        self.running.push(function);
        // Clean bodies number their blocks in reverse postorder.
        let mut states = BTreeMap::from([(body.entry(), start)]);
        let mut pending = BTreeSet::from([body.entry()]);
        let mut exit = None;
        while let Some(id) = pending.pop_first().filter(|_| self.spent <= BUDGET) {
            let mut state = states[&id].clone();
            let block = &body.blocks[id];
            self.spent += 1 + block.insts.len() + state.weight();
            for (index, inst) in block.insts.iter().enumerate() {
                self.site = (function, id, index);
                self.execute(body, &inst.op, &mut state);
            }
            self.site = (function, id, block.insts.len());
            for (next, mut state) in self.leave(body, &block.terminator, state, &mut exit) {
                state.registers.retain(|&reg, _| liveness.is_live_in(next, reg));
                let grew = match states.get_mut(&next) {
                    Some(known) => known.join(&state),
                    None => states.insert(next, state).is_none(),
                };
                pending.extend(grew.then_some(next));
            }
        }
        self.running.pop();
        let is_slot = |object| matches!(object, Object::Slot(owner, _) if owner == function);
        if let Some((_, memory)) = exit.as_mut().filter(|_| !body.slots.is_empty()) {
            Rc::make_mut(&mut memory.cells).retain(|place, _| !is_slot(place.0));
        }
        exit
    }

    fn leave(
        &mut self,
        body: &Body,
        terminator: &Terminator,
        mut state: State,
        exit: &mut Option<Exit>,
    ) -> Vec<(BlockId, State)> {
        match terminator {
            Terminator::Switch { value, cases, default, .. }
                if cases.iter().any(|it| it.0 == 0) =>
            {
                let value = self.read(&state, *value);
                let zero = cases.iter().find(|case| case.0 == 0).map_or(*default, |case| case.1);
                let (tested, if_null) = value.test.clone().unwrap_or((value.given(), false));
                self.note_test(&value);
                if only_aborts(body, if if_null { *default } else { zero }) {
                    self.require(&state, &tested);
                }
                let branch = |next: BlockId| {
                    let mut state = state.clone();
                    if (next == zero) == if_null {
                        state.memory.not_null.extend(&tested);
                    }
                    (next, state)
                };
                terminator.successors().into_iter().map(branch).collect()
            }
            Terminator::Jump(next) => vec![(*next, state)],
            Terminator::Switch { .. } | Terminator::Choice { .. } => {
                terminator.successors().into_iter().map(|next| (next, state.clone())).collect()
            }
            Terminator::Call { dest, callee, args, next, .. } => {
                let Some((result, memory)) = self.call(body, &state, (*callee, args, *dest)) else {
                    return Vec::new();
                };
                state.memory = memory;
                dest.iter().for_each(|&dest| state.set(dest, result.clone()));
                vec![(*next, state)]
            }
            Terminator::Return(value) => {
                let value = value.map(|value| self.read(&state, value)).unwrap_or_default();
                join_exit(exit, (value, state.memory));
                Vec::new()
            }
            Terminator::Unwind | Terminator::Halt | Terminator::Unsupported(_) => Vec::new(),
        }
    }

    fn call(
        &mut self,
        body: &Body,
        state: &State,
        (callee, args, dest): (Operand, &[Operand], Option<Reg>),
    ) -> Option<Exit> {
        let values: Vec<_> = args.iter().map(|&arg| self.read(state, arg)).collect();
        let (callee, site) = (self.read(state, callee), self.site);
        let mut exit = callee.pointers.is_empty().then(|| (Value::default(), state.memory.clone()));
        for &(object, _) in &callee.pointers {
            self.site = site;
            let own = match object {
                Object::Function(id) => self.follow(id, values.clone(), state.memory.clone()),
                Object::Given(origin) => {
                    let arg = |(arg, value): (&Operand, &Value)| {
                        let is_own = value
                            .pointers
                            .iter()
                            .any(|it| matches!(it.0, Object::Slot(..) | Object::Allocated(..)));
                        let size = if let Operand::Reg(reg) = arg {
                            Some(body.registers[*reg].size)
                        } else {
                            None
                        };
                        (size, is_own)
                    };
                    let args = args.iter().zip(&values).map(arg).collect();
                    let result = dest.map(|dest| body.registers[dest].size);
                    self.require(state, &[origin]);
                    Some((
                        self.call_given(origin, Signature { args, result }),
                        state.memory.clone(),
                    ))
                }
                Object::Slot(..) | Object::Allocated(..) | Object::Global(_) => None,
            };
            own.into_iter().for_each(|own| join_exit(&mut exit, own));
        }
        exit
    }

    fn call_given(&mut self, origin: OriginId, signature: Signature) -> Value {
        let called = &mut self.footprint.origins[origin].target.called;
        let known = called.get_or_insert_with(|| signature.clone());
        known.result = known.result.or(signature.result);
        known
            .args
            .iter_mut()
            .zip(&signature.args)
            .for_each(|(known, arg)| *known = (known.0.or(arg.0), known.1 || arg.1));
        let result = signature.result.map(|size| self.initial_cell(origin, 0, size, true));
        result.unwrap_or_default()
    }
}

fn join_exit(exit: &mut Option<Exit>, own: Exit) {
    match exit {
        Some((value, memory)) => {
            value.join(&own.0);
            memory.join(&own.1);
        }
        None => *exit = Some(own),
    }
}

/// Whether the block is that of an `assert` that has failed.
fn only_aborts(body: &Body, block: BlockId) -> bool {
    let fails = |op: &Op| matches!(op, Op::Assert { condition: Operand::Const(0), .. });
    body.blocks[block].insts.iter().any(|inst| fails(&inst.op))
}
