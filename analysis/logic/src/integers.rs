//! Reads values, which wrap at the size of their cell, as the integers that they stand for.
//!
//! Guarantees that what it gives covers every value of the state.

use crate::{Expr, Range, State};

/// Keeps every later product within an `i128`.
pub const LARGEST_COEFFICIENT: u64 = 1 << 20;
const LARGEST_DIVISOR: i64 = 64;

impl State {
    /// The integer that `size` bytes holding `value` stand for. If the value may have wrapped, it
    /// gets a new name wherever it is held, so that later tests agree with this one.
    pub fn as_integer(&mut self, value: &Expr, size: u64, signed: bool) -> Expr {
        let limits = Range::of_type(size, signed);
        if let Some(shift) = self.range(value).shift_into(limits, size) {
            return value.clone().offset(shift);
        }
        let renamed = Expr::from(self.numbers.fresh(limits));
        if self.address_in(value).is_none() {
            self.for_each_value_mut(|held, held_size| {
                if held == value && held_size == size {
                    *held = renamed.clone();
                }
            });
        }
        renamed
    }

    /// Like `as_integer`, but keeps a value that wraps at most once, by taking both cases.
    pub fn integer_cases(mut self, value: &Expr, size: u64, signed: bool) -> Vec<(State, Expr)> {
        let (limits, range) = (Range::of_type(size, signed), self.range(value));
        let shift = |bound: i128| Range::point(bound).shift_into(limits, size);
        match (shift(range.lo), shift(range.hi)) {
            (Some(low), Some(high)) if low - high == limits.hi - limits.lo + 1 => [low, high]
                .into_iter()
                .filter_map(|shift| {
                    let (mut case, shifted) = (self.clone(), value.clone().offset(shift));
                    let side = if shift == low {
                        Range::at_most(limits.hi)
                    } else {
                        Range::at_least(limits.lo)
                    };
                    case.numbers.assume(&shifted, side).then_some((case, shifted))
                })
                .collect(),
            _ => {
                let integer = self.as_integer(value, size, signed);
                vec![(self, integer)]
            }
        }
    }

    pub fn number_within(&mut self, range: Range) -> Expr {
        range.single().map_or_else(|| self.numbers.fresh(range).into(), Expr::from)
    }

    /// `value`, if it is a number or one address plus a number; otherwise some value.
    pub fn tame(&mut self, value: Expr) -> Expr {
        let mut addresses = value.terms().iter().filter(|term| self.numbers.is_address(term.0));
        let is_pointer_or_number =
            addresses.next().is_none_or(|term| term.1 == 1) && addresses.next().is_none();
        if is_pointer_or_number && value.largest_coefficient() <= LARGEST_COEFFICIENT {
            value
        } else {
            self.unknown()
        }
    }

    /// The remainder of a mathematical integer. A lone variable is renamed as a multiple plus a
    /// remainder, so that a second `key % 8` picks the same bucket as the first.
    pub fn remainder(&mut self, value: &Expr, divisor: i128) -> Option<Expr> {
        let factor =
            i64::try_from(divisor).ok().filter(|factor| (2..=LARGEST_DIVISOR).contains(factor))?;
        let multiples = value.vars().filter(|&var| value.coefficient(var) % factor == 0);
        let rest = multiples.fold(value.clone(), |rest, var| rest.without(var));
        let range = self.range(&rest);
        if range.is_finite() && range.lo.div_euclid(divisor) == range.hi.div_euclid(divisor) {
            return Some(rest.offset(-range.lo.div_euclid(divisor) * divisor));
        }
        let var =
            value.base().filter(|&var| self.preds.iter().all(|pred| !pred.length.mentions(var)))?;
        // Each renaming multiplies the coefficients of the variable, wherever it is.
        let mut largest = 0;
        self.for_each_value(|held| largest = largest.max(held.coefficient(var).unsigned_abs()));
        (largest <= 1 << 10).then_some(())?;
        let remainder = Expr::from(self.numbers.fresh(Range::new(0, divisor - 1)));
        let renamed = remainder.plus_times(&self.numbers.fresh(Range::ANY).into(), factor);
        self.substitute(var, &renamed.offset(-value.constant)).then_some(remainder)
    }

    /// The range of `value` as an integer of its type.
    pub fn typed_range(&self, value: &Expr, size: u64, signed: bool) -> Range {
        let (limits, range) = (Range::of_type(size, signed), self.range(value));
        range.shift_into(limits, size).map_or(limits, |shift| range.shifted(shift))
    }
}
