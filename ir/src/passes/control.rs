//! Simplifies control flow: decides constant branches, skips empty blocks, joins chains of blocks
//! and drops unreachable ones.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::arithmetic::truncate;
use crate::flow::{incoming_edges, reverse_postorder};
use crate::{Block, BlockId, Body, Operand, Terminator};

/// Leaves the blocks in reverse postorder. Returns whether a branch was decided.
pub(super) fn simplify(body: &mut Body) -> bool {
    let mut decided = false;
    for block in body.blocks.values_mut() {
        if let Some(target) = only_target(&block.terminator) {
            block.terminator = Terminator::Jump(target);
            decided = true;
        }
    }
    skip_empty_blocks(body);
    join_chains(body);
    renumber(body);
    decided
}

pub(super) fn only_target(terminator: &Terminator) -> Option<BlockId> {
    match terminator {
        Terminator::Switch { value: Operand::Const(bits), size, cases, default } => {
            let case = cases.iter().find(|case| truncate(case.0, *size) == truncate(*bits, *size));
            Some(case.map_or(*default, |case| case.1))
        }
        Terminator::Choice { targets, .. } if targets.len() == 1 => Some(targets[0]),
        _ => None,
    }
}

fn skip_empty_blocks(body: &mut Body) {
    let order = reverse_postorder(body);
    let mut shortcut: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    for &id in order.iter().rev() {
        if let Block { insts, terminator: Terminator::Jump(target), .. } = &body.blocks[id]
            && insts.is_empty()
        {
            shortcut[id] = shortcut[*target].or(Some(*target));
        }
    }
    for id in order {
        for target in body.blocks[id].terminator.successors_mut() {
            *target = shortcut[*target].unwrap_or(*target);
        }
    }
}

fn join_chains(body: &mut Body) {
    let order = reverse_postorder(body);
    let incoming = incoming_edges(body, &order);
    for id in order {
        while let Terminator::Jump(next) = body.blocks[id].terminator
            && incoming[next] == 1
            && next != id
        {
            let next = take(&mut body.blocks[next]);
            let block = &mut body.blocks[id];
            block.insts.extend(next.insts);
            block.terminator = next.terminator;
            block.span = next.span;
        }
    }
}

fn renumber(body: &mut Body) {
    let mut renamed: SecondaryMap<BlockId, BlockId> = SecondaryMap::with_default(body.entry());
    let mut blocks = PrimaryMap::new();
    for id in reverse_postorder(body) {
        renamed[id] = blocks.push(take(&mut body.blocks[id]));
    }
    for block in blocks.values_mut() {
        for target in block.terminator.successors_mut() {
            *target = renamed[*target];
        }
    }
    body.blocks = blocks;
}

fn take(block: &mut Block) -> Block {
    let husk = Block { insts: Vec::new(), terminator: Terminator::Halt, span: block.span };
    std::mem::replace(block, husk)
}
