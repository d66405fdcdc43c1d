//! Which cells a body is going to overwrite before it reads them, as seen through each register.
//!
//! It is a backward must-analysis (Kildall, 1973) that ignores aliases, and so guarantees nothing.

use cranelift_entity::SecondaryMap;
use shapecheck_ir::{BlockId, Body, Op, Operand, Reg, Terminator};

/// A register, and an offset from where it points.
pub type Cell = (Reg, i64);

/// For the start of each block of `order`, which is a reverse postorder. `None` stands for all cells.
pub fn overwritten_cells(
    body: &Body,
    order: &[BlockId],
) -> SecondaryMap<BlockId, Option<Vec<Cell>>> {
    let mut overwritten: SecondaryMap<BlockId, Option<Vec<Cell>>> = SecondaryMap::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in order.iter().rev() {
            let block = &body.blocks[id];
            let leaves = matches!(block.terminator, Terminator::Return(_) | Terminator::Unwind);
            let after = block
                .terminator
                .successors()
                .into_iter()
                .filter_map(|next| overwritten[next].clone());
            let common = after.reduce(|mut cells, others| {
                cells.retain(|cell| others.contains(cell));
                cells
            });
            let Some(mut cells) = common.or(leaves.then(Vec::new)) else { continue };
            if let Terminator::Call { dest, args, .. } = &block.terminator {
                cells.retain(|cell| Some(cell.0) != *dest && !args.contains(&Operand::Reg(cell.0)));
            }
            block.insts.iter().rev().for_each(|inst| step_back(&inst.op, &mut cells));
            cells.retain(|cell| overwritten[id].as_ref().is_none_or(|known| known.contains(cell)));
            cells.sort_unstable();
            cells.dedup();
            if overwritten[id].as_ref() != Some(&cells) {
                (overwritten[id], changed) = (Some(cells), true);
            }
        }
    }
    overwritten
}

fn step_back(op: &Op, cells: &mut Vec<Cell>) {
    if let Op::Assign { dest, value: Operand::Reg(source) } = *op {
        cells.iter_mut().filter(|cell| cell.0 == dest).for_each(|cell| cell.0 = source);
        return;
    }
    cells.retain(|cell| Some(cell.0) != op.dest());
    match op {
        Op::Store { to, .. } if let Operand::Reg(reg) = to.base => cells.push((reg, to.offset)),
        Op::Load { from, .. } => {
            cells.retain(|cell| (Operand::Reg(cell.0), cell.1) != (from.base, from.offset))
        }
        Op::Copy { from, .. } => cells.retain(|cell| Operand::Reg(cell.0) != from.base),
        _ => {}
    }
}
