//! Numbers of 16 bytes, which are too wide for the sums that other numbers are.
//!
//! Guarantees a result that covers the real one. A small such number is followed by its range, and any other is
//! just some number.

use shapecheck_ir::{BinaryOp, Comparison};
use shapecheck_logic::{Expr, Range, State};

/// This leaves room for any sum of such numbers.
const SMALL: Range = Range { lo: 0, hi: 1 << 100 };

/// The least and the greatest value, as an unsigned number.
fn bounds(state: &State, value: &Expr) -> [u128; 2] {
    match (value.as_constant(), state.range(value)) {
        (Some(bits), _) => [bits as u128; 2],
        (None, range) if SMALL.covers(range) => [range.lo as u128, range.hi as u128],
        (None, _) => [0, u128::MAX],
    }
}

fn number_between(state: &mut State, [least, most]: [u128; 2]) -> Expr {
    match most <= SMALL.hi as u128 {
        true => state.number_within(Range::new(least as i128, most as i128)),
        false => state.unknown(),
    }
}

pub(super) fn binary(state: &mut State, op: BinaryOp, operands: [&Expr; 2]) -> Expr {
    let [[a, b], [c, d]] = operands.map(|it| bounds(state, it));
    let ends = match op {
        BinaryOp::Add => b.checked_add(d).map(|most| [a + c, most]),
        BinaryOp::Sub => a.checked_sub(d).map(|least| [least, b - c]),
        BinaryOp::Mul => b.checked_mul(d).map(|most| [a * c, most]),
        BinaryOp::Div { signed: false } if c > 0 => Some([a / d, b / c]),
        BinaryOp::Rem { signed: false } if c > 0 => Some([0, b.min(d - 1)]),
        BinaryOp::Shr { signed: false } if d < 128 => Some([a >> d, b >> c]),
        BinaryOp::And => Some([0, b.min(d)]),
        _ => None,
    };
    number_between(state, ends.unwrap_or([0, u128::MAX]))
}

/// Its low bytes.
pub(super) fn truncated(state: &mut State, value: Expr) -> Expr {
    if Range::of_type(8, false).covers(state.range(&value)) { value } else { state.unknown() }
}

/// The cases of an unsigned order between a number and a constant, each with its answer.
pub(super) fn order(
    state: &State,
    op: Comparison,
    [left, right]: [&Expr; 2],
) -> Option<Vec<(State, bool)>> {
    let is_strict = match op {
        Comparison::Lt { signed: false } => true,
        Comparison::Le { signed: false } => false,
        _ => return None,
    };
    // The number is low if it is less than the limit.
    let (value, limit, if_low) = match (left.as_constant(), right.as_constant()) {
        (None, Some(limit)) => (left, limit.checked_add((!is_strict).into())?, true),
        (Some(limit), None) => (right, limit.checked_add(is_strict.into())?, false),
        _ => return None,
    };
    (SMALL.contains(limit) && state.address_in(value).is_none()).then_some(())?;
    let (mut low, mut high) = (state.clone(), state.clone());
    let are_possible = if SMALL.covers(state.range(value)) {
        [
            low.numbers.assume(value, Range::at_most(limit - 1)),
            high.numbers.assume(value, Range::at_least(limit)),
        ]
    } else {
        let renamed = low.number_within(Range::new(0, (limit - 1).max(0)));
        low.for_each_value_mut(|held, size| {
            if held == value && size == 16 {
                *held = renamed.clone();
            }
        });
        [limit > 0, true]
    };
    let cases = [(low, if_low), (high, !if_low)].into_iter().zip(are_possible);
    Some(cases.filter(|it| it.1).map(|it| it.0).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [u128; 8] = [0, 1, 7, 64, 1 << 64, 1 << 100, 1 << 127, u128::MAX];

    #[test]
    fn each_result_covers_that_of_the_ends_of_its_operands() {
        let unsigned = [
            BinaryOp::Div { signed: false },
            BinaryOp::Rem { signed: false },
            BinaryOp::Shr { signed: false },
        ];
        let ranges =
            Vec::from_iter(EDGES.iter().flat_map(|&a| EDGES.map(|b| [a.min(b), a.max(b)])));
        for op in
            [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::And].into_iter().chain(unsigned)
        {
            for (left, right) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (*a, *b))) {
                let mut state = State::empty(8);
                let [a, b] = [left, right].map(|ends| number_between(&mut state, ends));
                let result = binary(&mut state, op, [&a, &b]);
                let [least, most] = bounds(&state, &result);
                let mut real =
                    left.iter().flat_map(|&x| right.map(|y| op.apply(x, y, 16))).flatten();
                assert!(real.all(|it| (least..=most).contains(&it)), "{left:?} {op:?} {right:?}");
            }
        }
    }
}
