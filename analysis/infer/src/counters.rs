//! Which registers count, as opposed to holding a flag or the result of a comparison. Keeping states
//! apart by a flag costs a few cases; doing so by a counter unrolls its loop. It guarantees nothing.

use cranelift_entity::SecondaryMap;
use shapecheck_ir::{BinaryOp, Body, Op, Operand, Reg};

/// The registers that may hold a sum, a parameter or something that was read from memory.
pub fn counters(body: &Body) -> SecondaryMap<Reg, bool> {
    let mut counts: SecondaryMap<Reg, bool> = SecondaryMap::new();
    body.params.iter().for_each(|&param| counts[param] = true);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for op in body.blocks.values().flat_map(|block| &block.insts).map(|inst| &inst.op) {
            let is_counter = |operand: Operand| matches!(operand, Operand::Reg(reg) if counts[reg]);
            let may_count = match *op {
                Op::Assign { value, .. } | Op::Unary { value, .. } => is_counter(value),
                // `(a > b) - (a < b)` is a comparison.
                Op::Binary { op, left, right: right @ Operand::Reg(_), .. }
                    if op.wrapping() == BinaryOp::Sub =>
                {
                    is_counter(left) || is_counter(right)
                }
                Op::Compare { .. } => false,
                _ => true,
            };
            if let Some(dest) = op.dest().filter(|&dest| may_count && !counts[dest]) {
                (counts[dest], changed) = (true, true);
            }
        }
    }
    counts
}

/// The registers whose value may be multiplied by the size of an element, as it is or in a copy.
pub fn indices(body: &Body) -> SecondaryMap<Reg, bool> {
    let mut indices: SecondaryMap<Reg, bool> = SecondaryMap::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for op in body.blocks.values().flat_map(|block| &block.insts).map(|inst| &inst.op) {
            let source = match *op {
                Op::Binary {
                    op: BinaryOp::Mul,
                    left: Operand::Reg(reg),
                    right: Operand::Const(_),
                    ..
                } => reg,
                Op::Assign { dest, value: Operand::Reg(reg) } if indices[dest] => reg,
                _ => continue,
            };
            changed |= !std::mem::replace(&mut indices[source], true);
        }
    }
    indices
}
