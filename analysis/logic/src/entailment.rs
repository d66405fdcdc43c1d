//! Decides whether the bounds of a state entail one more, by eliminating variables (Fourier and
//! Motzkin, with the rounding of Pugh's Omega test, 1991).
//!
//! Guarantees that `true` is a theorem, and that `eliminate` assumes only what follows. It gives up
//! on a system that grows.

use super::numbers::Numbers;
use super::{Expr, Range, Var};

const MOST_ROWS: usize = 120;
/// How many bounds, of how many terms, a variable may leave behind.
const MOST_SUMS: usize = 8;
const MOST_TERMS: usize = 4;
/// Keeps every product within an `i64`, and every constant within an `i128`.
const LARGEST_COEFFICIENT: u64 = 1 << 30;
const LARGEST_CONSTANT: u128 = 1 << 90;
/// Larger numbers in a bound that is kept only repeat the limits of the types.
const LARGEST_KEPT: u64 = 1 << 16;

impl Numbers {
    /// Whether `expr` is sure to lie in `range`, given that it lies in `known`.
    pub fn entails(&self, expr: &Expr, known: Range, range: Range) -> bool {
        if range.covers(known) || range.meet(known).is_empty() {
            return range.covers(known);
        }
        self.is_bounded(expr)
            && (range.lo <= known.lo || self.refutes(expr.times(-1).offset(range.lo - 1)))
            && (range.hi >= known.hi || self.refutes(expr.clone().offset(-range.hi - 1)))
    }

    /// Like `assume`, but tries harder to see that no value is left. A branch that no run takes leads to false alarms.
    #[must_use]
    pub fn branch(&mut self, expr: &Expr, range: Range) -> bool {
        let known = self.range(expr);
        let is_outside = |side: Range| self.entails(expr, known, side);
        let is_refuted = range.lo > known.lo && is_outside(Range::at_most(range.lo - 1))
            || range.hi < known.hi && is_outside(Range::at_least(range.hi + 1));
        !is_refuted && self.assume(expr, range)
    }

    /// The range of `expr`, without the limits that only follow from other facts. From `x + y <= 14` and `y >= 0`
    /// comes `x <= 14`, which a widening must not keep in place of the first.
    pub fn stated_range(&self, expr: &Expr) -> Range {
        let (known, mut others) = (self.range(expr), self.clone());
        others.retract(expr);
        let rest = others.range(expr);
        let follows = |side: Range| others.entails(expr, rest, side);
        Range {
            lo: if follows(Range::at_least(known.lo)) { i128::MIN } else { known.lo },
            hi: if follows(Range::at_most(known.hi)) { i128::MAX } else { known.hi },
        }
    }

    /// Whether more may be known of `expr` than the ranges of its variables say.
    fn is_bounded(&self, expr: &Expr) -> bool {
        self.bounds.iter().any(|bound| expr.vars().any(|var| bound.0.mentions(var)))
    }

    /// Keeps what the bounds on variables that are about to go say of the others.
    pub(super) fn eliminate(&mut self, is_dead: impl Fn(Var) -> bool) {
        let dead = |numbers: &Numbers| {
            let bounds = numbers.bounds.iter();
            bounds.flat_map(|bound| bound.0.vars()).find(|&var| is_dead(var))
        };
        while let Some(var) = dead(self) {
            let mut rows = Vec::new();
            add_rows(&mut rows, &var.into(), self.range_of_var(var));
            for (sum, range) in self.bounds.extract_if(.., |bound| bound.0.mentions(var)) {
                add_rows(&mut rows, &sum, range);
            }
            let is_near =
                |constant: i128, limit: u64| constant.abs_diff(limit.into()) <= LARGEST_KEPT.into();
            rows.retain(|row| {
                is_near(row.constant, 0) || row.terms().len() > 1 && is_near(row.constant, u64::MAX)
            });
            let mut rest = Vec::new();
            add_sums(&mut rest, &rows, var);
            rest.sort_by_key(|row| (row.largest_coefficient(), row.terms().len()));
            let is_small = |row: &&Expr| {
                row.terms().len() <= MOST_TERMS && row.largest_coefficient() <= LARGEST_KEPT
            };
            for row in rest.iter().filter(is_small).take(MOST_SUMS) {
                // If nothing is left, whatever the state says is true.
                let _ = self.assume(row, Range::at_least(0));
            }
        }
    }

    /// Whether `goal` cannot be zero or more. Each row is a sum that is.
    fn refutes(&self, goal: Expr) -> bool {
        let mut vars: Vec<Var> = goal.vars().collect();
        let mut rest: Vec<&(Expr, Range)> = self.bounds.iter().collect();
        let mut rows = Vec::new();
        add_row(&mut rows, goal);
        let mut next = 0;
        while let Some(&var) = vars.get(next) {
            next += 1;
            add_rows(&mut rows, &var.into(), self.range_of_var(var));
            for (sum, range) in rest.extract_if(.., |bound| bound.0.mentions(var)) {
                add_rows(&mut rows, sum, *range);
                let new: Vec<Var> = sum.vars().filter(|var| !vars.contains(var)).collect();
                vars.extend(new);
            }
        }
        while !rows.iter().any(|row| row.as_constant().is_some()) {
            let cost = |at: &usize| {
                let count = |sign| {
                    rows.iter().filter(|r| r.coefficient(vars[*at]).signum() == sign).count()
                };
                count(1) * count(-1)
            };
            let Some(at) = (0..vars.len()).min_by_key(cost).filter(|at| cost(at) <= MOST_ROWS)
            else {
                return false;
            };
            let var = vars.swap_remove(at);
            let used: Vec<Expr> = rows.extract_if(.., |row| row.mentions(var)).collect();
            add_sums(&mut rows, &used, var);
        }
        true
    }
}

/// Adds all that follows from `used` without `var`.
fn add_sums(rows: &mut Vec<Expr>, used: &[Expr], var: Var) {
    for low in used.iter().filter(|row| row.coefficient(var) > 0) {
        for high in used.iter().filter(|row| row.coefficient(var) < 0) {
            add_row(rows, low.times(-high.coefficient(var)).plus_times(high, low.coefficient(var)));
        }
    }
}

fn add_rows(rows: &mut Vec<Expr>, sum: &Expr, range: Range) {
    if range.lo != i128::MIN {
        add_row(rows, sum.clone().offset(-range.lo));
    }
    if range.hi != i128::MAX {
        add_row(rows, sum.times(-1).offset(range.hi));
    }
}

/// Keeps the stronger of two rows with the same terms, and no constant row but a false one.
fn add_row(rows: &mut Vec<Expr>, row: Expr) {
    let factor = row.common_factor().max(1) as i64;
    let row = row.clone().offset(-row.constant.rem_euclid(factor.into()));
    let Some(row) = row.divided(factor).filter(|row| {
        row.as_constant().is_none_or(|constant| constant < 0)
            && row.largest_coefficient() <= LARGEST_COEFFICIENT
            && row.constant.unsigned_abs() <= LARGEST_CONSTANT
    }) else {
        return;
    };
    match rows.iter_mut().find(|known| known.terms() == row.terms()) {
        Some(known) => known.constant = known.constant.min(row.constant),
        None => rows.push(row),
    }
}
