//! Reads a byte once where nothing can have changed it since.
//!
//! A `match` on `*byte` loads it anew for each pattern. To a proof, two loads from a text may be of different characters.

use cranelift_entity::SecondaryMap;

use crate::flow::reverse_postorder;
use crate::{Address, BlockId, Body, Op, Operand, Reg, Terminator};

/// A register that holds the byte at an offset from another.
type Loaded = (Reg, Reg, i64);

/// Returns whether it replaced a load.
pub(super) fn reuse_loads(body: &mut Body) -> bool {
    let order = reverse_postorder(body);
    let heads = crate::flow::loop_heads(body, &order);
    let mut arriving: SecondaryMap<BlockId, Option<Vec<Loaded>>> = SecondaryMap::new();
    let mut has_changed = false;
    for id in order {
        let mut loaded = arriving[id].take().filter(|_| !heads[id]).unwrap_or_default();
        let block = &mut body.blocks[id];
        for op in block.insts.iter_mut().map(|inst| &mut inst.op) {
            let mut new = None;
            if let Op::Load { dest, from: Address { base: Operand::Reg(base), offset, .. } } = *op
                && body.registers[dest].size == 1
            {
                match loaded.iter().find(|it| (it.1, it.2) == (base, offset)) {
                    Some(known) => {
                        (*op, has_changed) = (Op::Assign { dest, value: known.0.into() }, true)
                    }
                    None => new = Some((dest, base, offset)).filter(|_| dest != base),
                }
            }
            let dest = op.dest();
            loaded.retain(|it| keeps_memory(op) && dest != Some(it.0) && dest != Some(it.1));
            loaded.extend(new);
        }
        if matches!(block.terminator, Terminator::Call { .. }) {
            loaded.clear();
        }
        for next in block.terminator.successors() {
            arriving[next].get_or_insert_with(|| loaded.clone()).retain(|it| loaded.contains(it));
        }
    }
    has_changed
}

fn keeps_memory(op: &Op) -> bool {
    matches!(op, Op::Load { .. }) || super::propagate::only_computes(op)
}
