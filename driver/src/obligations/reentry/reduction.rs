//! Spares a proof the callbacks that a call makes before it first touches shared memory, or after it last has (Lipton,
//! "Reduction: a method of proving properties of parallel programs", 1975).
//!
//! Whatever the caller's code does there, the caller could do just before the call or just after it, and other steps
//! cover that. Guarantees that a callback loses its hook only if nothing but the call's own variables is touched
//! between it and one end of the call.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use shapecheck_ir::flow::{loop_heads, reverse_postorder};
use shapecheck_ir::{
    BinaryOp, Block, BlockId, Body, Function, FunctionId, Op, Operand, Program, Reg, Terminator,
};

use crate::lowering::{CallersCode, Isolation};

/// What the rest of the outermost call may do, from the best to the worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Sequel {
    #[default]
    Ends,
    /// It may abort or loop, so that no later step would see the state.
    MayNotEnd,
    Touches,
}

/// One call of a function, within the outermost.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    function: FunctionId,
    /// Which of its parameters point to variables of the outermost call.
    own: Vec<bool>,
    /// What follows if it returns, and if it unwinds.
    after: [Sequel; 2],
}

pub struct Reduction<'p> {
    program: &'p mut Program,
    callers_code: &'p BTreeMap<FunctionId, CallersCode>,
    isolated: &'p BTreeMap<FunctionId, Isolation>,
    sequels: FxHashMap<Position, Sequel>,
    /// Also by whether nothing has been touched before.
    variants: FxHashMap<(Position, bool), FunctionId>,
    unhooked: FxHashMap<FunctionId, FunctionId>,
}

/// A body at some position.
struct Frame {
    body: Body,
    after: [Sequel; 2],
    /// The registers that may hold anything but the address of a variable.
    foreign: BTreeSet<Reg>,
    /// From the start of each block.
    sequels: SecondaryMap<BlockId, Sequel>,
}

impl<'p> Reduction<'p> {
    pub fn new(
        program: &'p mut Program,
        callers_code: &'p BTreeMap<FunctionId, CallersCode>,
        isolated: &'p BTreeMap<FunctionId, Isolation>,
    ) -> Reduction<'p> {
        let (sequels, variants, unhooked) = Default::default();
        Reduction { program, callers_code, isolated, sequels, variants, unhooked }
    }

    /// A function that does what `function` does as an outermost call, but for the hooks that it can spare.
    pub fn reduce(&mut self, function: FunctionId, own: Vec<bool>) -> FunctionId {
        self.variant(Position { function, own, after: [Sequel::Ends; 2] }, true)
    }

    fn variant(&mut self, position: Position, is_first: bool) -> FunctionId {
        let function = position.function;
        if self.is_isolated(&position) {
            let is_last = self.sequel(&position) == Sequel::Ends;
            return if is_first || is_last { self.unhook(function) } else { function };
        }
        let is_amid = !is_first && position.after == [Sequel::Touches; 2];
        if is_amid || self.callers_code.contains_key(&function) {
            return function;
        }
        let key = (position, is_first);
        if let Some(&known) = self.variants.get(&key) {
            return known;
        }
        self.variants.insert(key.clone(), function);
        let Some(frame) = self.frame(&key.0) else { return function };
        let (late, mut body) = (self.late_terminators(&frame), frame.body.clone());
        for id in reverse_postorder(&frame.body) {
            if let Some(call) = frame.position_of(&frame.body.blocks[id].terminator) {
                let callee = self.variant(call, is_first && !late[id]);
                redirect(&mut body.blocks[id], callee);
            }
        }
        let variant = if body == frame.body { function } else { self.copy(function, body) };
        self.variants.insert(key, variant);
        variant
    }

    /// The hook is attached to the caller's code later, so copies of that have none.
    fn unhook(&mut self, function: FunctionId) -> FunctionId {
        if let Some(&known) = self.unhooked.get(&function) {
            return known;
        }
        self.unhooked.insert(function, function);
        let Some(mut body) = self.program.functions[function].body.clone() else { return function };
        let mut differs = self.callers_code.contains_key(&function);
        for block in body.blocks.values_mut() {
            if let Terminator::Call { callee: Operand::Function(callee), .. } = block.terminator {
                let unhooked = self.unhook(callee);
                differs |= unhooked != callee;
                redirect(block, unhooked);
            }
        }
        let unhooked = if differs { self.copy(function, body) } else { function };
        self.unhooked.insert(function, unhooked);
        unhooked
    }

    fn copy(&mut self, function: FunctionId, body: Body) -> FunctionId {
        let Function { name, source, role, .. } = self.program.functions[function].clone();
        let copy = Function { name, source, role, symbol: None, signature: None, body: Some(body) };
        self.program.functions.push(copy)
    }

    fn is_isolated(&self, position: &Position) -> bool {
        match self.isolated.get(&position.function) {
            Some(Isolation::Whole) => true,
            Some(Isolation::ButForReferents) => !position.own.contains(&false),
            None => false,
        }
    }

    /// From the start of the call.
    fn sequel(&mut self, position: &Position) -> Sequel {
        if self.is_isolated(position) {
            // It is free to return, so an abort after its panic hides no state.
            let [returned, unwound] = position.after;
            return if unwound == Sequel::Touches { unwound } else { returned };
        }
        if let Some(&known) = self.sequels.get(position) {
            return known;
        }
        self.sequels.insert(position.clone(), Sequel::Touches);
        let frame =
            self.frame(position).filter(|_| !self.callers_code.contains_key(&position.function));
        let sequel = frame.map_or(Sequel::Touches, |it| it.sequels[it.body.entry()]);
        self.sequels.insert(position.clone(), sequel);
        sequel
    }

    fn frame(&mut self, position: &Position) -> Option<Frame> {
        let body = self.program.functions[position.function].body.clone()?;
        let (order, foreign) = (reverse_postorder(&body), foreign_registers(&body, &position.own));
        let heads = loop_heads(&body, &order);
        let mut frame =
            Frame { body, after: position.after, foreign, sequels: SecondaryMap::new() };
        loop {
            let mut has_grown = false;
            for &id in order.iter().rev() {
                let least = if heads[id] { Sequel::MayNotEnd } else { frame.sequels[id] };
                let sequel = self.sequel_of_block(&frame, &frame.body.blocks[id]).max(least);
                has_grown |= sequel > frame.sequels[id];
                frame.sequels[id] = frame.sequels[id].max(sequel);
            }
            if !has_grown {
                return Some(frame);
            }
        }
    }

    fn sequel_of_block(&mut self, frame: &Frame, block: &Block) -> Sequel {
        let mut sequel = Sequel::Ends;
        for inst in &block.insts {
            sequel = sequel.max(frame.effect(&inst.op));
            let is_fault = matches!(inst.op, Op::Assert { condition: Operand::Const(0), .. });
            if is_fault || sequel == Sequel::Touches {
                return sequel;
            }
        }
        sequel.max(match &block.terminator {
            Terminator::Return(_) => frame.after[0],
            Terminator::Unwind => frame.after[1],
            Terminator::Halt => Sequel::MayNotEnd,
            Terminator::Unsupported(_) => Sequel::Touches,
            call @ Terminator::Call { .. } => {
                frame.position_of(call).map_or(Sequel::Touches, |it| self.sequel(&it))
            }
            jump
            @ (Terminator::Jump(_) | Terminator::Switch { .. } | Terminator::Choice { .. }) => {
                let targets = jump.successors().into_iter();
                targets.map(|it| frame.sequels[it]).max().unwrap_or(Sequel::MayNotEnd)
            }
        })
    }

    /// The blocks by whose end the body may have touched something.
    fn late_terminators(&mut self, frame: &Frame) -> SecondaryMap<BlockId, bool> {
        let (mut late, mut pending) = (SecondaryMap::new(), Vec::new());
        for id in reverse_postorder(&frame.body) {
            let Block { insts, terminator, .. } = &frame.body.blocks[id];
            // Until a pointer is loaded, a reference can only be made to what an argument keeps live.
            let mut ops =
                insts.iter().map(|it| &it.op).filter(|op| !matches!(op, Op::Touch { .. }));
            pending.extend(ops.any(|op| frame.effect(op) == Sequel::Touches).then_some(id));
            let alone =
                frame.position_of(terminator).map(|it| Position { after: [Sequel::Ends; 2], ..it });
            if matches!(terminator, Terminator::Call { .. })
                && alone.is_none_or(|it| self.sequel(&it) == Sequel::Touches)
            {
                pending.extend(terminator.successors());
            }
        }
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut late[id], true) {
                pending.extend(frame.body.blocks[id].terminator.successors());
            }
        }
        late
    }
}

impl Frame {
    /// `None` unless it is a direct call.
    fn position_of(&self, terminator: &Terminator) -> Option<Position> {
        let Terminator::Call {
            callee: Operand::Function(function), ref args, next, unwind, ..
        } = *terminator
        else {
            return None;
        };
        let after = [self.sequels[next], unwind.map_or(self.after[1], |it| self.sequels[it])];
        let own = args.iter().map(|&arg| is_own(arg, &self.foreign)).collect();
        Some(Position { function, own, after })
    }

    /// What is not listed here counts as a touch.
    fn effect(&self, op: &Op) -> Sequel {
        let pointers = match op {
            Op::Load { from: at, .. }
            | Op::Store { to: at, .. }
            | Op::Fill { to: at, .. }
            | Op::Touch { at, .. } => vec![at.base],
            Op::Copy { to, from, .. } => vec![to.base, from.base],
            Op::Assume(_) | Op::Binary { op: BinaryOp::Div { .. } | BinaryOp::Rem { .. }, .. } => {
                return Sequel::MayNotEnd;
            }
            Op::Assign { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::Compare { .. }
            | Op::Input { .. }
            | Op::Unknown { .. }
            | Op::Enter(_)
            | Op::Leave(_)
            | Op::Assert { .. }
            | Op::AssertAligned { .. }
            | Op::AssertInit { .. }
            | Op::ExcuseLeaks
            | Op::Approximate
            | Op::Assumption(_)
            | Op::Narrate { .. } => Vec::new(),
            _ => return Sequel::Touches,
        };
        match pointers.into_iter().all(|pointer| is_own(pointer, &self.foreign)) {
            true => Sequel::Ends,
            false => Sequel::Touches,
        }
    }
}

fn is_own(pointer: Operand, foreign: &BTreeSet<Reg>) -> bool {
    match pointer {
        Operand::Slot(_) | Operand::Uninit => true,
        Operand::Reg(reg) => !foreign.contains(&reg),
        Operand::Const(_) | Operand::Global(_) | Operand::Function(_) => false,
    }
}

fn foreign_registers(body: &Body, own: &[bool]) -> BTreeSet<Reg> {
    let params = body.params.iter().enumerate().filter(|it| own.get(it.0) != Some(&true));
    let results = body.blocks.values().filter_map(|block| match block.terminator {
        Terminator::Call { dest, .. } => dest,
        _ => None,
    });
    let mut foreign: BTreeSet<Reg> = params.map(|it| *it.1).chain(results).collect();
    loop {
        let known = foreign.len();
        for inst in body.blocks.values().flat_map(|block| &block.insts) {
            let source = match inst.op {
                Op::Assign { value, .. }
                | Op::Binary { op: BinaryOp::Add, left: value, right: Operand::Const(_), .. } => {
                    Some(value)
                }
                _ => None,
            };
            if !source.is_some_and(|it| is_own(it, &foreign)) {
                foreign.extend(inst.op.dest());
            }
        }
        if foreign.len() == known {
            return foreign;
        }
    }
}

pub fn redirect(block: &mut Block, function: FunctionId) {
    if let Terminator::Call { callee, .. } = &mut block.terminator {
        *callee = Operand::Function(function);
    }
}
