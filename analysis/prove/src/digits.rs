//! Numbers that are taken apart into digits of a few bits, and put together again, as a varint is.
//!
//! Guarantees that the cases of an operator together cover all its results. Which loops are unrolled is a guess.

use shapecheck_ir::facts::Flow;
use shapecheck_ir::{BinaryOp, BlockId, Body, Op, Operand, Reg, UnaryOp};
use shapecheck_logic::{Expr, Range, State};

/// A word has too many digits that are narrower.
const NARROWEST_DIGIT: u128 = 4;
const MOST_DIGITS: i128 = 17;

/// How many times to pass the head of a loop as if it were none. One that shifts a word by a digit at each turn soon
/// ends, and no linear invariant says what it has done so far.
pub(super) fn exact_turns(body: &Body, flow: &Flow, head: BlockId) -> u32 {
    let end = flow.order.iter().position(|&block| flow.closes[block].contains(&head));
    let blocks = end.map_or(&[][..], |end| &flow.order[flow.position[head]..=end]);
    let ops = || blocks.iter().flat_map(|&block| &body.blocks[block].insts).map(|inst| &inst.op);
    let copies = |from: Reg| {
        let (mut copies, mut next) = (vec![from], 0);
        while let Some(&source) = copies.get(next) {
            next += 1;
            for op in ops() {
                if let Op::Assign { dest, value }
                | Op::Unary { dest, op: UnaryOp::ZeroExtend, value, .. } = *op
                    && value == source.into()
                    && !copies.contains(&dest)
                {
                    copies.push(dest);
                }
            }
        }
        copies
    };
    let shifts_by = |counts: &[Reg]| {
        ops().any(|op| matches!(op, Op::Binary { op: BinaryOp::Shl, right: Operand::Reg(count), .. } if counts.contains(count)))
    };
    let width = |op: &Op| {
        let Op::Binary { dest, op, left: Operand::Reg(left), right: Operand::Const(width) } = *op
        else {
            return None;
        };
        (NARROWEST_DIGIT..64).contains(&width).then_some(())?;
        let is_step = match op.wrapping() {
            BinaryOp::Shr { signed: false } => true,
            BinaryOp::Add => shifts_by(&copies(dest)),
            _ => false,
        };
        (is_step && copies(dest).contains(&left)).then_some(width as u32)
    };
    ops().find_map(width).map_or(0, |width| u64::BITS.div_ceil(width) + 1)
}

/// A case for each number of digits, if `dividend / divisor` works that out from a number of bits.
pub(super) fn count_digits(
    state: &State,
    dividend: &Expr,
    divisor: i128,
) -> Option<Vec<(State, Expr)>> {
    let [(length, _)] = *dividend.terms() else { return None };
    let (number, range) = (state.measured_by(&length.into())?, state.range(dividend));
    Range::new(0, (MOST_DIGITS * divisor).min(i8::MAX.into())).covers(range).then_some(())?;
    let case = |count: i128| {
        let mut state = state.clone();
        let class = Range::new(count * divisor, (count + 1) * divisor - 1);
        state.numbers.assume(dividend, class).then_some(())?;
        let Range { lo, hi } = state.numbers.range_of_var(length).meet(Range::new(0, 64));
        let values = Range::new((1 << lo) >> 1, (1 << hi) - 1);
        state.numbers.branch(number, values).then(|| (state, count.into()))
    };
    Some((range.lo / divisor..=range.hi / divisor).filter_map(case).collect())
}

/// `value | mask`, where the mask sets each bit from some place up, as `byte | 0x80` does.
pub(super) fn with_high_bits(state: &mut State, value: &Expr, mask: i128) -> Option<Expr> {
    let base = i64::try_from(-mask).ok().filter(|it| *it > 1 && it.count_ones() == 1)?;
    let quotient = state.quotient(value, base.into())?;
    Some(value.plus_times(&quotient, -base).offset(mask))
}
