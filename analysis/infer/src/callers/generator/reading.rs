//! What can be told about a checker before it is run backwards. A wrong answer about what it reads
//! only leaves a cell uninitialised or to inference.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::arithmetic::{to_signed, truncate};
use shapecheck_ir::flow::{Liveness, reverse_postorder};
use shapecheck_ir::{
    BinaryOp, BlockId, Body, Comparison, FunctionId, Op, Operand, Program, Reg, Terminator, UnaryOp,
};

/// The registers that a checker takes when it is entered at `block`, in order.
pub fn parameters(body: &Body, block: BlockId) -> Vec<Reg> {
    if block == body.entry() {
        return body.params.clone();
    }
    let liveness = Liveness::of(body, &reverse_postorder(body));
    body.registers.keys().filter(|&reg| liveness.is_live_in(block, reg)).collect()
}

/// The offsets and sizes of the cells that a function, or a callee, reads straight through `pointer`.
pub fn cells_read(
    program: &Program,
    function: FunctionId,
    pointer: Operand,
) -> BTreeSet<(i64, u8)> {
    let mut cells = BTreeSet::new();
    let (mut pending, mut seen) = (vec![(function, pointer, 0_i64)], FxHashSet::default());
    while let Some((function, pointer, shift)) = pending.pop() {
        let body = program.functions[function].body.iter();
        for body in body.filter(|_| seen.insert((function, pointer))) {
            let twins = compared_with(body, pointer).filter(|it| matches!(it, Operand::Reg(_)));
            pending.extend(twins.map(|twin| (function, twin, shift)));
            for block in body.blocks.values() {
                for inst in &block.insts {
                    match inst.op {
                        Op::Load { dest, ref from } if from.base == pointer => {
                            cells.insert((
                                from.offset.wrapping_add(shift),
                                body.registers[dest].size,
                            ));
                        }
                        Op::Assign { dest, value } if value == pointer => {
                            pending.push((function, dest.into(), shift));
                        }
                        Op::Binary {
                            dest,
                            op: BinaryOp::Add,
                            left,
                            right: Operand::Const(bits),
                        } if left == pointer => {
                            let bytes = to_signed(bits, program.target.pointer_size) as i64;
                            pending.push((function, dest.into(), shift.wrapping_add(bytes)));
                        }
                        _ => {}
                    }
                }
                if let Terminator::Call { callee: Operand::Function(callee), ref args, .. } =
                    block.terminator
                {
                    let params = program.functions[callee].body.iter().flat_map(|it| &it.params);
                    let passed = params.zip(args).filter(|pair| *pair.1 == pointer);
                    pending.extend(passed.map(|pair| (callee, Operand::Reg(*pair.0), shift)));
                    pending.extend(
                        matches!(pointer, Operand::Global(_)).then_some((callee, pointer, 0)),
                    );
                }
            }
        }
    }
    cells
}

/// Whether the function returns nothing but 0 and 1.
pub fn is_predicate(program: &Program, function: FunctionId) -> bool {
    let mut pending = vec![(function, None)];
    let mut seen = FxHashSet::default();
    // Each entry is a value that must be a truth value: an operand, or else the function's result.
    while let Some((function, value)) = pending.pop() {
        let Some(body) = &program.functions[function].body else { return false };
        let reg = match value {
            _ if !seen.insert((function, value)) => continue,
            None => None,
            Some(Operand::Const(0 | 1) | Operand::Uninit) => continue,
            Some(Operand::Reg(reg)) if !body.params.contains(&reg) => Some(reg),
            Some(_) => return false,
        };
        for block in body.blocks.values() {
            for op in block
                .insts
                .iter()
                .map(|inst| &inst.op)
                .filter(|op| reg.is_some() && op.dest() == reg)
            {
                match op {
                    Op::Compare { .. } => {}
                    Op::Assign { .. }
                    | Op::Unary { op: UnaryOp::ZeroExtend | UnaryOp::SignExtend, .. }
                    | Op::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, .. } => {
                        op.for_each_operand(|operand| pending.push((function, Some(*operand))));
                    }
                    _ => return false,
                }
            }
            match block.terminator {
                Terminator::Return(value) if reg.is_none() => {
                    pending.extend(value.map(|it| (function, Some(it))))
                }
                Terminator::Call { dest, callee, .. } if reg.is_some() && dest == reg => {
                    let Operand::Function(callee) = callee else { return false };
                    pending.push((callee, None));
                }
                _ => {}
            }
        }
    }
    true
}

/// The operands that the body tests for being equal to `value`.
pub fn compared_with(body: &Body, value: Operand) -> impl Iterator<Item = Operand> {
    let insts = body.blocks.values().flat_map(|block| &block.insts);
    insts.filter_map(move |inst| match inst.op {
        Op::Compare { op: Comparison::Eq | Comparison::Ne, left, right, .. } => {
            (left == value).then_some(right).or((right == value).then_some(left))
        }
        _ => None,
    })
}

/// Whether the condition holds, if that follows from nothing but `bits` in `reg` at an instruction.
pub fn verdict(
    body: &Body,
    (mut block, mut first): (BlockId, usize),
    reg: Reg,
    bits: u128,
) -> Option<bool> {
    let mut known = FxHashMap::from_iter([(reg, bits)]);
    let value = |known: &FxHashMap<Reg, u128>, operand| match operand {
        Operand::Const(bits) => Some(bits),
        Operand::Reg(reg) => known.get(&reg).copied(),
        _ => None,
    };
    for _ in 0..body.blocks.len() {
        for inst in &body.blocks[block].insts[std::mem::take(&mut first)..] {
            let size = inst.op.dest().map_or(1, |dest| body.registers[dest].size);
            let both = |left, right| value(&known, left).zip(value(&known, right));
            let result = match inst.op {
                Op::EndContract { condition, .. } => {
                    return Some(truncate(value(&known, condition)?, 1) != 0);
                }
                Op::Assign { value: from, .. } => value(&known, from),
                Op::Unary { op, size: own, value: from, .. } => {
                    value(&known, from).map(|it| op.apply(it, own, size))
                }
                Op::Binary { op, left, right, .. } => {
                    both(left, right).and_then(|(a, b)| op.apply(a, b, size))
                }
                Op::Compare { op, size, left, right, .. } => {
                    both(left, right).map(|(a, b)| op.apply(a, b, size).into())
                }
                Op::Enter(_) | Op::Leave(_) | Op::AssertInit { .. } => continue,
                _ => return None,
            };
            match result {
                Some(bits) => known.insert(inst.op.dest()?, bits),
                None => known.remove(&inst.op.dest()?),
            };
        }
        block = match body.blocks[block].terminator {
            Terminator::Jump(next) => next,
            Terminator::Switch { value: tested, size, ref cases, default } => {
                let bits = truncate(value(&known, tested)?, size);
                cases
                    .iter()
                    .find(|case| truncate(case.0, size) == bits)
                    .map_or(default, |case| case.1)
            }
            Terminator::Return(result) => {
                return Some(truncate(value(&known, result?)?, body.result?) != 0);
            }
            _ => return None,
        };
    }
    None
}
