//! Powers of two, and remainders that wrap at most once, which is how the index of a ring goes round.
//!
//! Guarantees that the cases of an operator together cover all its results.

use shapecheck_ir::BinaryOp;
use shapecheck_logic::{Expr, Range, State};

use super::digits::count_digits;

type Cases = Vec<(State, Expr)>;

/// The cases of an operator on symbolic values, if it is worth taking some.
pub(super) fn cases_of(
    state: &State,
    op: BinaryOp,
    operands: [&Expr; 2],
    size: u64,
) -> Option<Cases> {
    let is_number = |value: &&Expr| state.address_in(value).is_none();
    let is_symbolic = operands.iter().any(|value| !value.terms().is_empty());
    (size <= 8 && is_symbolic && operands.iter().all(is_number)).then_some(())?;
    let [left, right] = operands;
    match op {
        BinaryOp::Rem { signed } => wrapped_once(state, operands, Range::of_type(size, signed)),
        BinaryOp::And => [[left, right], [right, left]].into_iter().find_map(|[value, mask]| {
            let modulus = mask.clone().offset(1);
            if modulus.clone().wrapped(size) == *value {
                return Some(without_lowest_bit(state, value, size));
            }
            // With a smaller mask, the bits are mostly flags.
            (state.numbers.is_power(&modulus) && state.range(&modulus).hi > 2).then_some(())?;
            wrapped_once(state, [value, &modulus], Range::of_type(size, false))
        }),
        BinaryOp::Div { .. } => {
            count_digits(state, left, right.as_constant().filter(|it| (2..=64).contains(it))?)
        }
        BinaryOp::Shr { .. } => {
            count_digits(state, left, 1 << right.as_constant().filter(|it| (1..=6).contains(it))?)
        }
        BinaryOp::Shl if left.as_constant() == Some(1) => {
            let (mut state, bits) = (state.clone(), 8 * i128::from(size));
            let counts = Range::new(0, bits - 1);
            let count = Some(state.typed_range(right, size, false)).filter(|&it| counts.covers(it));
            // A capacity that is rounded up from a length may have a bound only because this stand-in is large. In a
            // product with its size, that would pass for a limit which the code has set.
            let is_rounded = right.vars().any(|var| state.measured_by(&var.into()).is_some());
            let Range { lo, hi } = count.filter(|_| !is_rounded).unwrap_or(counts);
            let power = state.number_within(Range::new(1 << lo, 1 << hi));
            state.numbers.assume_power(&power).then(|| vec![(state, power)])
        }
        _ => None,
    }
}

/// How many bits are set: one in a power of two, and any other number otherwise.
pub(super) fn count_ones(mut state: State, value: &Expr, size: u64) -> Cases {
    let value = state.as_integer(value, size, false);
    let mut power = state.clone();
    let power = power.numbers.assume_power(&value).then_some((power, 1.into()));
    let count = state.number_within(Range::new(0, 8 * i128::from(size)));
    let is_other =
        !state.numbers.is_power(&value) && state.numbers.assume_nonzero(&count.clone().offset(-1));
    power.into_iter().chain(is_other.then_some((state, count))).collect()
}

/// `value & (value - 1)`, which is zero just for zero and the powers of two.
fn without_lowest_bit(state: &State, value: &Expr, size: u64) -> Cases {
    let mut state = state.clone();
    let value = state.as_integer(value, size, false);
    let (mut zero, mut power) = (state.clone(), state.clone());
    let zero = zero.numbers.assume(&value, Range::point(0)).then_some(zero);
    let power = power.numbers.assume_power(&value).then_some(power);
    let rest = state.number_within(Range::new(1, Range::of_type(size, false).hi));
    let is_other = !state.numbers.is_power(&value)
        && state.numbers.assume(&value.minus(&rest), Range::at_least(1));
    let zeros = zero.into_iter().chain(power).map(|state| (state, Expr::default()));
    zeros.chain(is_other.then_some((state, rest))).collect()
}

/// The remainder of an index that is less than twice the divisor. It is the index itself in one case, and the
/// index less the divisor in the other.
fn wrapped_once(state: &State, [index, divisor]: [&Expr; 2], limits: Range) -> Option<Cases> {
    let is_natural = |value: &Expr| state.entails(value, Range::new(0, limits.hi));
    let is_near = || state.entails(&divisor.times(2).minus(index), Range::at_least(1));
    (is_natural(index) && is_natural(divisor) && is_near()).then_some(())?;
    let beyond = index.minus(divisor);
    let case = |(range, result): (Range, &Expr)| {
        let mut case = state.clone();
        case.numbers.branch(&beyond, range).then(|| (case, result.clone()))
    };
    let cases = [(Range::at_most(-1), index), (Range::at_least(0), &beyond)];
    Some(cases.into_iter().filter_map(case).collect())
}
