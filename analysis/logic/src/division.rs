//! Division by a constant, which masks and shifts are too.
//!
//! Guarantees that a quotient `q` of `x` by `d` is rounded down: all that is assumed of it follows from
//! `0 <= x - d * q < d`. Dividing the same number again gives the same `q`.

use crate::{Expr, LARGEST_COEFFICIENT, Range, State};

/// A remainder by a larger divisor leaves its dividend as it is.
const LARGEST_RENAMING_DIVISOR: i64 = 64;

/// A dividend, as `divisor * multiples + rest`.
struct Division {
    divisor: i64,
    multiples: Expr,
    rest: Expr,
}

impl Division {
    fn of(value: &Expr, divisor: i128) -> Option<Division> {
        let is_small = |it: &i64| (1..=LARGEST_COEFFICIENT as i64).contains(it);
        let divisor = i64::try_from(divisor).ok().filter(is_small)?;
        let whole = value.vars().filter(|&var| value.coefficient(var) % divisor == 0);
        let rest = whole.fold(value.clone(), |rest, var| rest.without(var));
        Some(Division { divisor, multiples: value.minus(&rest).divided(divisor)?, rest })
    }

    fn remainders(&self) -> Range {
        Range::new(0, i128::from(self.divisor) - 1)
    }
}

impl State {
    /// The quotient of a mathematical integer, rounded down.
    pub fn quotient(&mut self, value: &Expr, divisor: i128) -> Option<Expr> {
        let division = Division::of(value, divisor)?;
        if let Some(known) = self.known_quotient(&division) {
            return Some(known.plus(&division.multiples));
        }
        let range = Some(self.range(&division.rest)).filter(|it| it.is_finite())?;
        let range = Range::new(range.lo.div_euclid(divisor), range.hi.div_euclid(divisor));
        let own = Expr::from(self.numbers.fresh(range));
        let remainder = division.rest.plus_times(&own, -division.divisor);
        let quotient = own.plus(&division.multiples);
        // If nothing is left, whatever the state says is true.
        let _ = self.numbers.assume(&remainder, division.remainders());
        // This follows, but a join keeps only what is stated.
        if let least @ 0.. = self.range(value).lo {
            let _ = self.numbers.assume(&value.minus(&quotient), Range::at_least(least.min(1)));
        }
        Some(quotient)
    }

    /// The remainder of a mathematical integer. A lone variable is renamed as a multiple plus a
    /// remainder, so that a second `key % 8` picks the same bucket as the first.
    pub fn remainder(&mut self, value: &Expr, divisor: i128) -> Option<Expr> {
        let division = Division::of(value, divisor)?;
        if let Some(known) = self.only_quotient(value, division.divisor) {
            return Some(value.plus_times(&known, -division.divisor));
        }
        if let Some(known) = self.known_quotient(&division) {
            return Some(division.rest.plus_times(&known, -division.divisor));
        }
        (division.divisor <= LARGEST_RENAMING_DIVISOR).then_some(())?;
        let var =
            value.base().filter(|&var| self.preds.iter().all(|pred| !pred.length.mentions(var)))?;
        // Each renaming multiplies the coefficients of the variable, wherever it is.
        let mut largest = 0;
        self.for_each_value(|held| largest = largest.max(held.coefficient(var).unsigned_abs()));
        (largest <= 1 << 10).then_some(())?;
        let remainder = Expr::from(self.numbers.fresh(division.remainders()));
        let renamed =
            remainder.plus_times(&self.numbers.fresh(Range::ANY).into(), division.divisor);
        self.substitute(var, &renamed.offset(-value.constant)).then_some(remainder)
    }

    /// The quotient, if it is the same for all values.
    fn only_quotient(&self, value: &Expr, divisor: i64) -> Option<Expr> {
        let range = self.range(value);
        let [least, most] = [range.lo, range.hi].map(|it| it.div_euclid(divisor.into()));
        (range.is_finite() && least == most).then(|| least.into())
    }

    /// The quotient of the rest, if it is a constant or a variable that the state has.
    fn known_quotient(&self, division: &Division) -> Option<Expr> {
        let Division { divisor, ref rest, .. } = *division;
        if let Some(only) = self.only_quotient(rest, divisor) {
            return Some(only);
        }
        let sums = self.numbers.bounds.iter().map(|bound| &bound.0);
        let others = sums.flat_map(Expr::terms).filter(|term| term.1.abs() == divisor);
        others.map(|term| Expr::from(term.0)).find(|quotient| {
            division.remainders().covers(self.range(&rest.plus_times(quotient, -divisor)))
        })
    }
}
