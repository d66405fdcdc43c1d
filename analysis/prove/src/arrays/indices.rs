//! The arithmetic of indices: which sums step through an array, and how a quotient, a remainder
//! or a mask is bounded by its operands (the interval linear forms of Miné, 2006).
//!
//! Guarantees that `relate` only assumes what holds of every result. Steps are a guess.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use shapecheck_ir::{BinaryOp, Body, FunctionId, Op, Operand, Reg};
use shapecheck_logic::{Expr, Range, State};

/// For each register that holds a sum, the size of the elements that the sum steps over, or zero.
#[derive(Default)]
pub struct Steps(FxHashMap<FunctionId, SecondaryMap<Reg, u64>>);

impl Steps {
    pub fn of(&mut self, function: FunctionId, body: &Body, sum: Reg) -> u64 {
        self.0.entry(function).or_insert_with(|| steps(body))[sum]
    }
}

fn steps(body: &Body) -> SecondaryMap<Reg, u64> {
    let ops = || body.blocks.values().flat_map(|block| &block.insts).map(|inst| &inst.op);
    let magnitude = |bits: u128| (bits as i64).unsigned_abs();
    let mut factors: SecondaryMap<Reg, u64> = SecondaryMap::with_default(1);
    let mut copies = Vec::new();
    for op in ops() {
        match *op {
            Op::Binary { dest, op, right: Operand::Const(factor), .. }
            | Op::Binary { dest, op, left: Operand::Const(factor), .. }
                if op.wrapping() == BinaryOp::Mul =>
            {
                factors[dest] = magnitude(factor)
            }
            Op::Assign { dest, value: Operand::Reg(from) } => copies.push((dest, from)),
            _ => {}
        }
    }
    let mut steps = SecondaryMap::new();
    for op in ops() {
        let Op::Binary { dest, op: BinaryOp::Add | BinaryOp::Sub, left, right } = *op else {
            continue;
        };
        steps[dest] = match (left, right) {
            (_, Operand::Reg(amount)) => factors[amount],
            (Operand::Reg(from), Operand::Const(amount))
                if from == dest || copies.contains(&(from, dest)) =>
            {
                magnitude(amount)
            }
            _ => 0,
        };
    }
    steps
}

/// Bounds the `result` of an operator, whose range is that of its type, by the operands.
pub fn relate(state: &mut State, op: BinaryOp, operands: [&Expr; 2], result: &Expr, size: u64) {
    let natural = |value: &Expr, signed: bool| {
        let limits = Range::new(0, Range::of_type(size, signed).hi);
        Some(value.clone().offset(state.range(value).shift_into(limits, size)?))
    };
    let below = |value: Expr, gap: i128| (value.minus(result), Range::at_least(gap));
    let facts: Vec<(Expr, Range)> = match (op, operands[1].as_constant()) {
        (BinaryOp::Rem { signed }, None) => {
            // A divisor of zero ends the run.
            Vec::from_iter(natural(operands[1], signed).map(|divisor| below(divisor, 1)))
        }
        (BinaryOp::Div { signed: false } | BinaryOp::Shr { signed: false }, _) => {
            Vec::from_iter(natural(operands[0], false).map(|value| below(value, 0)))
        }
        (BinaryOp::And, None) => {
            operands.iter().filter_map(|value| Some(below(natural(value, false)?, 0))).collect()
        }
        _ => Vec::new(),
    };
    if state.range(result).is_finite() {
        let mut numbers = state.numbers.clone();
        if facts.iter().all(|(sum, range)| numbers.assume(sum, *range)) {
            state.numbers = numbers;
        }
    }
}
