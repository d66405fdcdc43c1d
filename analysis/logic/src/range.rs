//! Intervals of mathematical integers (Cousot and Cousot, 1977). Every operation over-approximates.

use serde::{Deserialize, Serialize};

/// The extreme values of `i128` stand for the infinities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Range {
    pub lo: i128,
    pub hi: i128,
}

impl Range {
    pub const ANY: Range = Range { lo: i128::MIN, hi: i128::MAX };

    pub fn new(lo: i128, hi: i128) -> Range {
        Range { lo, hi }
    }

    pub fn point(value: i128) -> Range {
        Range { lo: value, hi: value }
    }

    pub fn at_least(lo: i128) -> Range {
        Range { lo, ..Range::ANY }
    }

    pub fn at_most(hi: i128) -> Range {
        Range { hi, ..Range::ANY }
    }

    /// The values of an integer type of at most 8 bytes.
    pub fn of_type(size: u64, signed: bool) -> Range {
        let lo = if signed { -modulus(size) / 2 } else { 0 };
        Range { lo, hi: lo + modulus(size) - 1 }
    }

    pub fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    pub fn is_finite(self) -> bool {
        self.lo != i128::MIN && self.hi != i128::MAX
    }

    pub fn single(self) -> Option<i128> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn contains(self, value: i128) -> bool {
        self.lo <= value && value <= self.hi
    }

    pub fn covers(self, other: Range) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    pub fn meet(self, other: Range) -> Range {
        Range { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi) }
    }

    pub fn hull(self, other: Range) -> Range {
        Range { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    #[inline]
    pub fn plus(self, other: Range) -> Range {
        let add = |a: i128, b: i128, infinity: i128| {
            if a == infinity || b == infinity {
                infinity
            } else {
                a.checked_add(b).unwrap_or(infinity)
            }
        };
        Range { lo: add(self.lo, other.lo, i128::MIN), hi: add(self.hi, other.hi, i128::MAX) }
    }

    pub fn shifted(self, by: i128) -> Range {
        self.plus(Range::point(by))
    }

    #[inline]
    pub fn times(self, factor: i128) -> Range {
        match factor {
            0 => return Range::point(0),
            1 if self.lo != i128::MAX && self.hi != i128::MIN => return self,
            _ => {}
        }
        // A checked product of 128 bits is slow, and this one seldom needs the check.
        let is_small = |number: i128, bits: u32| number.unsigned_abs() >> bits == 0;
        let scale = |bound: i128| match is_small(bound, 90) && is_small(factor, 36) {
            true => Some(bound * factor),
            false => finite(bound)?.checked_mul(factor),
        };
        let (lo, hi) = if factor > 0 { (self.lo, self.hi) } else { (self.hi, self.lo) };
        Range { lo: scale(lo).unwrap_or(i128::MIN), hi: scale(hi).unwrap_or(i128::MAX) }
    }

    /// The integers whose product with the non-zero `factor` is in the range.
    pub fn divided(self, factor: i128) -> Range {
        if factor < 0 {
            return self.times(-1).divided(-factor);
        }
        Range {
            lo: finite(self.lo).map_or(i128::MIN, |lo| -(-lo).div_euclid(factor)),
            hi: finite(self.hi).map_or(i128::MAX, |hi| hi.div_euclid(factor)),
        }
    }

    /// The multiple of 2 to the power of `size` bytes that moves this range inside `target`.
    pub fn shift_into(self, target: Range, size: u64) -> Option<i128> {
        if target.covers(self) {
            return Some(0);
        }
        if !(1..=8).contains(&size) || !self.is_finite() {
            return None;
        }
        let gap = Range::new(
            finite(target.lo).map_or(i128::MIN, |lo| lo - self.lo),
            finite(target.hi).map_or(i128::MAX, |hi| hi - self.hi),
        );
        let turns = gap.divided(modulus(size));
        (!turns.is_empty()).then(|| 0.clamp(turns.lo, turns.hi) * modulus(size))
    }
}

/// How many values `size` bytes can hold, for at most 8.
pub fn modulus(size: u64) -> i128 {
    1 << (8 * size)
}

fn finite(bound: i128) -> Option<i128> {
    (bound != i128::MIN && bound != i128::MAX).then_some(bound)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_keeps_exactly_the_integers_whose_multiples_fit() {
        for (lo, hi, factor) in [(-7, 7, 2), (1, 1, 2), (-9, -2, -3), (0, 10, -4)] {
            let divided = Range::new(lo, hi).divided(factor);
            for n in -20..20 {
                assert_eq!(divided.contains(n), (lo..=hi).contains(&(n * factor)));
            }
        }
    }

    #[test]
    fn infinities_stay_infinite() {
        assert_eq!(Range::at_least(1).shifted(-5), Range::at_least(-4));
        assert_eq!(Range::at_least(1).times(-2), Range::at_most(-2));
    }

    #[test]
    fn a_range_is_only_shifted_into_a_type_as_a_whole() {
        let byte = Range::of_type(1, false);
        assert_eq!(Range::new(-3, -1).shift_into(byte, 1), Some(256));
        assert_eq!(Range::new(-3, 1).shift_into(byte, 1), None);
    }
}
