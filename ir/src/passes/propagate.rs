//! Propagates constants, copies and constant offsets, and folds what they decide.
//!
//! A jump to a branch that its own block decides goes straight to the outcome (jump threading). Otherwise each
//! `Option` that an inlined call returns would make paths meet, only to part again.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::control::only_target;
use crate::arithmetic::{to_signed, truncate};
use crate::flow::{Liveness, loop_heads, reverse_postorder};
use crate::{
    Address, BinaryOp, BlockId, Body, Comparison, Contents, Inst, Op, Operand, Program, Reg,
    Terminator, UnaryOp,
};

/// A register equals an operand plus a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Known {
    base: Operand,
    offset: i64,
}

type Facts = FxHashMap<Reg, Known>;

/// So many instructions and blocks are copied for one jump.
const LONGEST_THREAD: usize = 16;

/// Returns whether it threaded a jump.
pub(super) fn propagate(program: &Program, body: &mut Body) -> bool {
    let order = reverse_postorder(body);
    let liveness = Liveness::of(body, &order);
    let mut facts_in: SecondaryMap<BlockId, Option<Facts>> = SecondaryMap::new();
    let mut stale: SecondaryMap<BlockId, bool> = SecondaryMap::new();
    facts_in[body.entry()] = Some(Facts::default());
    stale[body.entry()] = true;
    while order.iter().any(|&id| stale[id]) {
        for &id in &order {
            if !std::mem::take(&mut stale[id]) {
                continue;
            }
            let mut walk = Walk::new(program, body, facts_in[id].as_ref());
            for inst in &body.blocks[id].insts {
                walk.rewrite(&mut inst.op.clone());
            }
            let terminator = &body.blocks[id].terminator;
            if let Terminator::Call { dest: Some(dest), .. } = terminator {
                walk.forget(Operand::Reg(*dest));
            }
            for next in terminator.successors() {
                if let Some(facts) = &mut facts_in[next] {
                    let before = facts.len();
                    facts.retain(|&reg, known| walk.known(reg) == Some(*known));
                    stale[next] |= facts.len() != before;
                } else {
                    let live = walk.facts.keys().filter(|&&reg| liveness.is_live_in(next, reg));
                    let facts = live.filter_map(|&reg| Some((reg, walk.known(reg)?)));
                    facts_in[next] = Some(facts.collect());
                    stale[next] = true;
                }
            }
        }
    }

    let (is_head, mut has_threaded) = (loop_heads(body, &order), false);
    for id in order {
        let mut insts = std::mem::take(&mut body.blocks[id].insts);
        let mut terminator = std::mem::replace(&mut body.blocks[id].terminator, Terminator::Halt);
        let mut walk = Walk::new(program, body, facts_in[id].as_ref());
        insts.retain_mut(|inst| {
            walk.rewrite(&mut inst.op);
            !does_nothing(program, body, &inst.op)
        });
        match &mut terminator {
            // A constant has no size, and would hide a mismatch with the callee.
            Terminator::Call { callee, args, .. } => {
                walk.substitute(callee);
                let is_constant = |operand| matches!(operand, Operand::Const(_) | Operand::Uninit);
                for arg in args {
                    let mut known = *arg;
                    walk.substitute(&mut known);
                    if !is_constant(known) {
                        *arg = known;
                    }
                }
            }
            Terminator::Jump(next) => has_threaded |= walk.thread(next, &mut insts, &is_head),
            other => other.for_each_operand_mut(|operand| walk.substitute(operand)),
        }
        body.blocks[id].insts = insts;
        body.blocks[id].terminator = terminator;
    }
    has_threaded
}

pub(super) fn only_computes(op: &Op) -> bool {
    matches!(
        op,
        Op::Assign { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::Compare { .. }
            | Op::AssertInit { .. }
            | Op::Assert { .. }
    )
}

fn does_nothing(program: &Program, body: &Body, op: &Op) -> bool {
    match *op {
        Op::AssertAligned { ref at, align } => {
            let known = match at.base {
                Operand::Slot(slot) => body.slots[slot].align,
                Operand::Const(address) => address as u64,
                _ => 1,
            };
            (known | at.offset as u64).is_multiple_of(align)
        }
        Op::AssertSignature { callee: Operand::Function(callee), ref signature } => {
            program.wrong_signature(callee, signature).is_none()
        }
        Op::AssertWithin { count: Operand::Const(0), .. } => true,
        Op::AssertWithin {
            from: Address { base: Operand::Slot(slot), offset, .. },
            count: Operand::Const(count @ ..0x8000),
            stride,
            ..
        } => {
            let places = 0..=i128::from(program.types[body.slots[slot].ty].size);
            let start = i128::from(offset);
            places.contains(&start)
                && places.contains(&(start + count as i128 * i128::from(stride)))
        }
        Op::Assign { dest, value } => value == Operand::Reg(dest),
        Op::Assume(Operand::Const(bits)) | Op::Assert { condition: Operand::Const(bits), .. } => {
            truncate(bits, 1) != 0
        }
        Op::AssertApart { left: Operand::Slot(left), right: Operand::Slot(right), .. } => {
            left != right
        }
        Op::AssertInit { value, .. } => !matches!(value, Operand::Reg(_) | Operand::Uninit),
        Op::Copy { length, .. } | Op::Fill { length, .. } | Op::Touch { length, .. } => {
            length == Operand::Const(0)
        }
        _ => false,
    }
}

/// The facts at one point of a block. Each holds until its base changes.
struct Walk<'a> {
    program: &'a Program,
    body: &'a Body,
    facts: FxHashMap<Reg, (Known, u32)>,
    /// How often each register was assigned, or each slot entered or left, in this block.
    changes: FxHashMap<Operand, u32>,
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program, body: &'a Body, facts: Option<&Facts>) -> Walk<'a> {
        let facts = facts.into_iter().flatten().map(|(&reg, &known)| (reg, (known, 0))).collect();
        Walk { program, body, facts, changes: FxHashMap::default() }
    }

    /// Moves `target` past the branches that the facts decide, and adds what is computed on the way to `insts`. It
    /// stops at the head of a loop, which would get a second way in.
    fn thread(
        mut self,
        target: &mut BlockId,
        insts: &mut Vec<Inst>,
        is_head: &SecondaryMap<BlockId, bool>,
    ) -> bool {
        let (first, mut next, mut passed, mut length) = (*target, *target, Vec::new(), 0);
        while !is_head[next] {
            let block = &self.body.blocks[next];
            length += 1 + block.insts.len();
            if length > LONGEST_THREAD || !block.insts.iter().all(|it| only_computes(&it.op)) {
                break;
            }
            passed.extend(block.insts.iter().cloned().map(|mut inst| {
                self.rewrite(&mut inst.op);
                inst
            }));
            let mut end = block.terminator.clone();
            end.for_each_operand_mut(|operand| self.substitute(operand));
            match (only_target(&end), end) {
                // With one way in, the end of a program can be checked for leaks one structure at a time.
                (Some(outcome), _)
                    if matches!(self.body.blocks[outcome].terminator, Terminator::Halt) =>
                {
                    break;
                }
                (Some(outcome), _) => {
                    insts.append(&mut passed);
                    (*target, next) = (outcome, outcome);
                }
                (None, Terminator::Jump(after)) => next = after,
                (None, _) => break,
            }
        }
        *target != first
    }

    fn version(&self, operand: Operand) -> u32 {
        self.changes.get(&operand).copied().unwrap_or(0)
    }

    fn known(&self, reg: Reg) -> Option<Known> {
        let &(known, version) = self.facts.get(&reg)?;
        (version == self.version(known.base)).then_some(known)
    }

    fn resolve(&self, operand: Operand) -> Known {
        let known = if let Operand::Reg(reg) = operand { self.known(reg) } else { None };
        known.unwrap_or(Known { base: operand, offset: 0 })
    }

    fn substitute(&self, operand: &mut Operand) {
        if let Known { base, offset: 0 } = self.resolve(*operand) {
            *operand = base;
        }
    }

    fn forget(&mut self, changed: Operand) {
        *self.changes.entry(changed).or_default() += 1;
        if let Operand::Reg(reg) = changed {
            self.facts.remove(&reg);
        }
    }

    fn rewrite(&mut self, op: &mut Op) {
        for address in op.addresses_mut() {
            let Known { base, offset } = self.resolve(address.base);
            address.base = base;
            address.offset = address.offset.wrapping_add(offset);
        }
        op.for_each_operand_mut(|operand| self.substitute(operand));
        if let (Some(dest), Some(value)) = (op.dest(), self.fold(op)) {
            *op = Op::Assign { dest, value };
        }
        if let Op::Enter(slot) | Op::Leave(slot) = op {
            self.forget(Operand::Slot(*slot));
        }
        let Some(dest) = op.dest() else { return };
        let known = self.result(op, dest).filter(|known| known.base != Operand::Reg(dest));
        self.forget(Operand::Reg(dest));
        if let Some(known) = known {
            self.facts.insert(dest, (known, self.version(known.base)));
        }
    }

    fn result(&self, op: &Op, dest: Reg) -> Option<Known> {
        let size = self.body.registers[dest].size;
        match *op {
            Op::Assign { value: Operand::Const(bits), .. } => {
                Some(Known { base: Operand::Const(truncate(bits, size)), offset: 0 })
            }
            Op::Assign { value, .. } => Some(self.resolve(value)),
            Op::Binary { op: BinaryOp::Add, left, right: Operand::Const(bits), .. }
                if size == self.program.target.pointer_size =>
            {
                let Known { base, offset } = self.resolve(left);
                Some(Known { base, offset: offset.checked_add(to_signed(bits, size) as i64)? })
            }
            _ => None,
        }
    }

    /// The operand that `op` is sure to give, without faulting.
    fn fold(&self, op: &Op) -> Option<Operand> {
        use Operand::Const;
        let dest_size = self.body.registers[op.dest()?].size;
        match *op {
            Op::Unary { op, size, value: Const(bits), .. } => {
                Some(Const(op.apply(bits, size, dest_size)))
            }
            Op::Unary { op: UnaryOp::ZeroExtend | UnaryOp::SignExtend, size, value, .. } => {
                (size == dest_size).then_some(value)
            }
            Op::Binary { op: BinaryOp::Measured, right: Const(1..), .. } => None,
            Op::Binary { op, left: Const(left), right: Const(right), .. } => {
                op.apply(left, right, dest_size).map(Const)
            }
            Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, right: Const(0), .. }
            | Op::Binary { op: BinaryOp::Mul, left, right: Const(1), .. } => Some(left),
            Op::Compare { op, size, left: Const(left), right: Const(right), .. } => {
                Some(Const(op.apply(left, right, size).into()))
            }
            Op::Compare {
                op: op @ (Comparison::Eq | Comparison::Ne),
                left: Operand::Slot(_),
                right: Const(0),
                ..
            } => Some(Const((op == Comparison::Ne).into())),
            Op::Load { ref from, .. } => self.read_constant(from, dest_size),
            _ => None,
        }
    }

    fn read_constant(&self, from: &Address, size: u8) -> Option<Operand> {
        let Operand::Global(global) = from.base else { return None };
        let global = &self.program.globals[global];
        let Contents::Data { bytes, pointers, uninit } = &global.contents else { return None };
        let start = u64::try_from(from.offset).ok()?;
        let end = start + u64::from(size);
        let overlaps = |from: u64, to: u64| from < end && start < to;
        if !global.read_only || end > global.size || uninit.iter().any(|r| overlaps(r.start, r.end))
        {
            return None;
        }
        let pointer_size = self.program.target.pointer_size;
        match pointers.iter().find(|(at, ..)| overlaps(*at, at + u64::from(pointer_size))) {
            Some(&(at, target, 0)) if at == start && size == pointer_size => Some(target),
            Some(_) => None,
            None => {
                let byte = |at: u64| u128::from(bytes.get(at as usize).copied().unwrap_or(0));
                Some(Operand::Const((start..end).rev().fold(0, |bits, at| bits << 8 | byte(at))))
            }
        }
    }
}
