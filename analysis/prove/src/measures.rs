//! Arithmetic on the size and the alignment of a type parameter.
//!
//! Guarantees that a branch is taken alike by all the types that a stand-in stands for, or else is taken both
//! ways, and that each marked number is affine in those quantities. So bounds that hold for the stand-ins at
//! the ends of a range of layouts hold between them. Only a test against the limits of the address
//! space goes by the stand-in at hand: the smallest passes it whenever another does.

use std::cell::Cell;

use shapecheck_ir::{BinaryOp, Comparison, Measure, Text, only_where};
use shapecheck_logic::{Expr, Range, State};

use super::Prover;
use super::arithmetic::on_numbers;

/// No value can exist of a type whose size overflows when it is multiplied by this.
const HARMLESS_FACTOR: i128 = 1 << 7;
/// A count that may be as large as `1 << (bits - this)` overflows with some stand-in too.
const STAND_IN_BITS: u64 = 16;

/// No type is larger.
fn largest_size(size: u64) -> i128 {
    (1 << (8 * size - 3)) - 1
}

fn is_limit(state: &State, value: &Expr, size: u64) -> bool {
    state.typed_range(&value.unmarked(), size, false).lo >= largest_size(size)
}

/// Whether both are multiples of one quantity, as zero is of any.
fn are_alike([left, right]: [&Expr; 2]) -> bool {
    match [left, right].map(|it| it.measure().map(|it| it.quantity)) {
        [Some(0), _] | [_, Some(0)] => false,
        [Some(one), Some(other)] => one == other,
        _ => left.is_zero() || right.is_zero(),
    }
}

/// A size may be compared with a number of any magnitude, as in `size_of::<T>() <= bytes.len()`, and then goes by
/// the stand-in at hand. But if that number is also compared with 16, sizes near 16 are special and were not tried.
#[derive(Default)]
pub(super) struct Comparisons {
    of_size_with_number: Cell<bool>,
    of_number_with_constant: Cell<bool>,
}

impl Comparisons {
    /// Notes a comparison of unmarked words that went both ways.
    pub fn note_open(&self, values: [&Expr; 2]) {
        let is_special = |value: &&Expr| {
            value.as_constant().is_some_and(|it| (2..1 << STAND_IN_BITS).contains(&it))
        };
        self.of_number_with_constant.update(|it| it || values.iter().any(is_special));
    }

    /// Whether the comparison of a marked number may go by the stand-in at hand.
    pub fn allow(&self, state: &State, op: Comparison, values: [&Expr; 2], size: u64) -> bool {
        if is_uniform(state, op, values, size) {
            return true;
        }
        let is_any = |value: &&Expr| {
            let range = state.typed_range(value, size, false);
            value.measure().is_none() && range.hi - range.lo >= 1 << STAND_IN_BITS
        };
        let is_tied = values.iter().any(is_any);
        self.of_size_with_number.update(|it| it || is_tied);
        is_tied
    }

    pub fn limit(&self) -> Option<Text> {
        let is_partial = self.of_size_with_number.get() && self.of_number_with_constant.get();
        is_partial.then(|| only_where("each type argument has one of the sizes that were tried"))
    }
}

/// Whether the comparison has the same answer for all that the stand-in stands for.
fn is_uniform(state: &State, op: Comparison, values: [&Expr; 2], size: u64) -> bool {
    let is_beside = |quantity: &Expr, constant: &Expr, is_swapped: bool| {
        let (Some(Measure { least: least @ 1.., most, .. }), Some(constant)) =
            (quantity.measure(), constant.as_constant())
        else {
            return false;
        };
        let most = if most == Measure::UNBOUNDED { largest_size(size) } else { most.into() };
        let answer = |value: i128| {
            let (left, right) = if is_swapped { (constant, value) } else { (value, constant) };
            op.apply(left as u128, right as u128, size as u8)
        };
        answer(least.into()) == answer(most)
            && answer(most) == answer(constant.clamp(least.into(), most))
    };
    matches!(op, Comparison::AddOverflows { .. } | Comparison::MulOverflows { .. })
        || are_alike(values)
        || values.iter().any(|it| is_limit(state, it, size))
        || is_beside(values[0], values[1], false)
        || is_beside(values[1], values[0], true)
}

impl Prover<'_> {
    /// An operator that marks a number, or that is given a marked one.
    pub(super) fn on_measures(
        &mut self,
        state: &mut State,
        op: BinaryOp,
        [left, right]: [&Expr; 2],
        size: u64,
    ) -> Option<Expr> {
        let plain = [left.unmarked(), right.unmarked()];
        let is_pointer = plain.iter().any(|it| state.address_in(it).is_some());
        let is_alike = are_alike([left, right]);
        let scaled = left.measure().or(right.measure()).map(Measure::scaled);
        let measure = match (op, left.measure(), right.measure()) {
            (BinaryOp::Measured, ..) => {
                let measure = Measure::decode(right.constant as u128);
                return Some(measure.map_or_else(|| left.unmarked(), |it| left.marked(it)));
            }
            (BinaryOp::MeasuredLike, _, other) => {
                return Some(other.map_or_else(|| left.clone(), |it| left.marked(it.scaled())));
            }
            (BinaryOp::Add | BinaryOp::Sub, ..) if is_pointer => None,
            _ if is_pointer => return Some(state.unknown()),
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Rem { .. }, ..) if is_alike => scaled,
            (BinaryOp::Add | BinaryOp::Sub, ..) => Some(Measure::MIXED),
            (BinaryOp::Mul, None, _) | (BinaryOp::Mul, _, None) => {
                let count = if left.measure().is_none() { left } else { right };
                let most = state.typed_range(count, size, true).hi;
                if (HARMLESS_FACTOR + 1..1 << (8 * size - STAND_IN_BITS)).contains(&most) {
                    let text = "a product with the size of a type parameter does not overflow";
                    self.proof.assumptions.insert(only_where(text));
                }
                scaled
            }
            (BinaryOp::Div { .. }, ..) if is_alike => None,
            // The most elements that can be, or the number of those between two pointers.
            (BinaryOp::Div { .. }, None, Some(_))
                if is_limit(state, left, size) || counts_elements(&plain) =>
            {
                None
            }
            (BinaryOp::Div { signed: false }, None, Some(_)) => {
                let most = state.typed_range(left, size, false).hi;
                return Some(state.number_within(Range::new(0, most)));
            }
            _ => return Some(state.unknown()),
        };
        let result = on_numbers(state, op, [&plain[0], &plain[1]], size);
        result.map(|it| measure.map_or_else(|| it.clone(), |measure| it.marked(measure)))
    }
}

fn counts_elements([bytes, stride]: &[Expr; 2]) -> bool {
    let stride = stride.as_constant().and_then(|it| i64::try_from(it).ok()).filter(|&it| it > 0);
    !bytes.terms().is_empty() && stride.is_some_and(|stride| bytes.divided(stride).is_some())
}
