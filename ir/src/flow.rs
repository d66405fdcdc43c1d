//! Facts about one body's control flow: block order, loops and live registers.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

use crate::{Block, BlockId, Body, Operand, Reg, Terminator};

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

/// The registers that may still be read, at the start of each block.
pub struct Liveness {
    live_in: Vec<FixedBitSet>,
    registers: usize,
}

impl Liveness {
    pub fn of(body: &Body, order: &[BlockId]) -> Liveness {
        let live_in = vec![FixedBitSet::new(); body.blocks.len()];
        let mut liveness = Liveness { live_in, registers: body.registers.len() };
        let mut changed = true;
        while changed {
            changed = false;
            for &id in order.iter().rev() {
                let block = &body.blocks[id];
                let mut live = liveness.before_terminator(block);
                for inst in block.insts.iter().rev() {
                    if let Some(dest) = inst.op.dest() {
                        live.remove(dest.index());
                    }
                    inst.op.for_each_operand(|operand| mark_read(&mut live, operand));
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

    pub(crate) fn before_terminator(&self, block: &Block) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.registers);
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
        block.terminator.for_each_operand(|operand| mark_read(&mut live, operand));
        live
    }
}

pub(crate) fn mark_read(live: &mut FixedBitSet, operand: &Operand) {
    if let Operand::Reg(reg) = operand {
        live.insert(reg.index());
    }
}
