//! Facts about one body's control flow: block order, loops and liveness.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

use crate::{Block, BlockId, Body, Op, Operand, Reg, SlotId, Terminator};

/// The reachable blocks in reverse postorder.
pub fn reverse_postorder(body: &Body) -> Vec<BlockId> {
    let successors = |block: BlockId| body.blocks[block].terminator.successors().into_iter();
    let mut seen = FixedBitSet::with_capacity(body.blocks.len());
    seen.insert(body.entry().index());
    let mut path = vec![(body.entry(), successors(body.entry()))];
    let mut order = Vec::new();
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|next| !seen.put(next.index())) {
            Some(next) => path.push((next, successors(next))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The targets of edges that go back in `order`. Every cycle has one.
pub fn loop_heads(body: &Body, order: &[BlockId]) -> SecondaryMap<BlockId, bool> {
    let mut passed: SecondaryMap<BlockId, bool> = SecondaryMap::new();
    let mut heads = SecondaryMap::new();
    for &block in order {
        passed[block] = true;
        for next in body.blocks[block].terminator.successors() {
            heads[next] |= passed[next];
        }
    }
    heads
}

/// How many edges from the blocks of `order` enter each block. The entry counts as an edge.
pub fn incoming_edges(body: &Body, order: &[BlockId]) -> SecondaryMap<BlockId, u32> {
    let mut edges = SecondaryMap::new();
    edges[body.entry()] = 1;
    for &block in order {
        for next in body.blocks[block].terminator.successors() {
            edges[next] += 1;
        }
    }
    edges
}

/// The registers that may still be read, and the slots that may still be named, at the start of each
/// block.
pub struct Liveness {
    /// Registers come first, then slots.
    live_in: Vec<FixedBitSet>,
    registers: usize,
    slots: usize,
}

impl Liveness {
    pub fn of(body: &Body, order: &[BlockId]) -> Liveness {
        let live_in = vec![FixedBitSet::new(); body.blocks.len()];
        let mut liveness =
            Liveness { live_in, registers: body.registers.len(), slots: body.slots.len() };
        let mut changed = true;
        while changed {
            changed = false;
            for &id in order.iter().rev() {
                let block = &body.blocks[id];
                let mut live = liveness.before_terminator(block);
                for inst in block.insts.iter().rev() {
                    liveness.step_back(&mut live, &inst.op);
                }
                changed |= !live.is_subset(&liveness.live_in[id.index()]);
                liveness.live_in[id.index()] = live;
            }
        }
        liveness
    }

    pub fn is_live_in(&self, block: BlockId, reg: Reg) -> bool {
        self.live_in[block.index()].contains(reg.index())
    }

    pub fn is_named_from(&self, block: BlockId, slot: SlotId) -> bool {
        self.live_in[block.index()].contains(self.registers + slot.index())
    }

    /// Turns what is live after `op` into what is live before it.
    pub fn step_back(&self, live: &mut FixedBitSet, op: &Op) {
        if let Some(dest) = op.dest() {
            live.remove(dest.index());
        }
        if let Op::Enter(slot) | Op::Leave(slot) = op {
            live.remove(self.registers + slot.index());
        }
        op.for_each_operand(|operand| self.mark_read(live, operand));
    }

    fn mark_read(&self, live: &mut FixedBitSet, operand: &Operand) {
        match operand {
            Operand::Reg(reg) => live.insert(reg.index()),
            Operand::Slot(slot) => live.insert(self.registers + slot.index()),
            Operand::Const(_) | Operand::Uninit | Operand::Global(_) | Operand::Function(_) => {}
        }
    }

    pub fn before_terminator(&self, block: &Block) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.registers + self.slots);
        if let Terminator::Call { dest, next, unwind, .. } = &block.terminator {
            live.union_with(&self.live_in[next.index()]);
            if let Some(dest) = dest {
                live.remove(dest.index());
            }
            if let Some(unwind) = unwind {
                live.union_with(&self.live_in[unwind.index()]);
            }
        } else {
            for next in block.terminator.successors() {
                live.union_with(&self.live_in[next.index()]);
            }
        }
        block.terminator.for_each_operand(|operand| self.mark_read(&mut live, operand));
        live
    }
}
