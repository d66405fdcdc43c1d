//! What is known about the variables of one state: a range for each, bounds on sums of them,
//! disequalities, which sums are powers of two, and a few [facts about bits](super::bitwise).
//!
//! Guarantees that `range` covers every value that satisfies all that was assumed. Bounds tighten
//! ranges as in interval propagation (Davis, 1987), for a fixed number of rounds.

use serde::{Deserialize, Serialize};

use super::{BitFact, Expr, Range, Var};

const LONGEST_CHAIN: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Numbers {
    vars: Vec<VarInfo>,
    /// Sums of several variables, with no constant, and whose first coefficient is positive.
    pub bounds: Vec<(Expr, Range)>,
    pub(super) nonzero: Vec<Expr>,
    /// Powers of two, each halved as far as it can be.
    pub(super) powers: Vec<Expr>,
    pub bit_facts: Vec<BitFact>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct VarInfo {
    range: Range,
    /// An address also names its block, so equal numbers do not make two of them interchangeable.
    is_address: bool,
}

impl Numbers {
    pub fn count(&self) -> usize {
        self.vars.len()
    }

    pub fn fresh(&mut self, range: Range) -> Var {
        self.push(VarInfo { range, is_address: false })
    }

    pub fn fresh_address(&mut self) -> Var {
        self.push(VarInfo { range: Range::ANY, is_address: true })
    }

    fn push(&mut self, info: VarInfo) -> Var {
        self.vars.push(info);
        Var::Local(self.vars.len() as u32 - 1)
    }

    pub fn is_address(&self, var: Var) -> bool {
        var.index().is_none_or(|index| self.vars.get(index).is_some_and(|info| info.is_address))
    }

    /// The address that `expr` is an offset from.
    pub fn address_in(&self, expr: &Expr) -> Option<Var> {
        expr.vars()
            .find(|&var| self.is_address(var) && !matches!(var, Var::Uninit(_) | Var::Widened(_)))
    }

    /// A variable that this state never made may be anything.
    pub fn range_of_var(&self, var: Var) -> Range {
        var.index().and_then(|index| self.vars.get(index)).map_or(Range::ANY, |info| info.range)
    }

    /// Each variable and each bounded sum, with its range.
    pub fn ranges(&self) -> impl Iterator<Item = (Expr, Range)> {
        let vars =
            (0..).zip(&self.vars).map(|(index, info)| (Var::Local(index).into(), info.range));
        vars.chain(self.bounds.iter().cloned())
    }

    pub fn nonzero(&self) -> &[Expr] {
        &self.nonzero
    }

    pub fn powers(&self) -> &[Expr] {
        &self.powers
    }

    /// All the sums that some fact is about.
    pub(super) fn sums(&self) -> impl Iterator<Item = &Expr> {
        self.bounds.iter().map(|bound| &bound.0).chain(&self.nonzero).chain(&self.powers)
    }

    pub fn is_power(&self, expr: &Expr) -> bool {
        match expr.as_constant() {
            Some(constant) => constant > 0 && constant.count_ones() == 1,
            None => !self.powers.is_empty() && self.powers.contains(&halved(expr)),
        }
    }

    /// Returns false if no value is left.
    #[must_use]
    pub fn assume_power(&mut self, expr: &Expr) -> bool {
        if self.is_power(expr) || expr.terms().is_empty() {
            return self.is_power(expr);
        }
        self.powers.push(halved(expr));
        self.assume(expr, Range::at_least(1))
    }

    fn plain_range(&self, expr: &Expr) -> Range {
        self.range_of_terms(expr.constant, expr.terms().iter().copied())
    }

    fn range_of_terms(&self, constant: i128, terms: impl Iterator<Item = (Var, i64)>) -> Range {
        let mut total = Range::point(constant);
        for (var, factor) in terms {
            total = total.plus(self.range_of_var(var).times(factor.into()));
            if total == Range::ANY {
                break;
            }
        }
        total
    }

    pub fn range(&self, expr: &Expr) -> Range {
        self.chained_range(expr, LONGEST_CHAIN)
    }

    /// Takes up to `links` bounds away from `expr`. Only one that leaves it no longer is followed by another.
    fn chained_range(&self, expr: &Expr, links: u32) -> Range {
        let mut range = self.plain_range(expr);
        if expr.terms().len() < 2 {
            return range;
        }
        for (sum, bound) in &self.bounds {
            let mut tried = 0;
            for &(var, own) in sum.terms() {
                let factor = match (expr.coefficient(var), own) {
                    (0, _) => continue,
                    (other, 1 | -1) => other * own,
                    (other, _) if other % own == 0 => other / own,
                    _ => continue,
                };
                if std::mem::replace(&mut tried, factor) == factor {
                    continue;
                }
                // Most of the time goes here, so the rest is only made if it is needed again.
                let terms = || expr.terms_plus_times(sum, -factor);
                let rest = match links > 1 && terms().count() <= expr.terms().len() {
                    true => self.chained_range(&expr.plus_times(sum, -factor), links - 1),
                    false => self.range_of_terms(expr.constant, terms()),
                };
                range = range.meet(rest.plus(bound.times(factor.into())));
            }
        }
        range
    }

    pub fn is_nonzero(&self, expr: &Expr) -> bool {
        !self.range(expr).contains(0)
            || !self.nonzero.is_empty() && self.nonzero.contains(&upright(&self.reduced(expr)))
    }

    /// A sum that is zero when `expr` is.
    fn reduced(&self, expr: &Expr) -> Expr {
        let factor = expr.common_factor();
        (factor > 1).then(|| expr.divided(factor as i64)).flatten().unwrap_or_else(|| expr.clone())
    }

    /// Returns false if no value is left.
    #[must_use]
    pub fn assume(&mut self, expr: &Expr, range: Range) -> bool {
        let known = self.range(expr);
        if range.covers(known) {
            return true;
        }
        // So that a sum that is squeezed between two bounds is seen to be decided.
        let range = Some(range.meet(known)).filter(|own| own.single().is_some()).unwrap_or(range);
        if range.meet(known).is_empty() {
            return false;
        }
        let unsigned = upright(&expr.clone().offset(-expr.constant));
        let range = range.shifted(-expr.constant);
        let is_flipped = unsigned.terms() != expr.terms();
        let range = if is_flipped { range.times(-1) } else { range };
        let (unsigned, range) = match unsigned.common_factor() {
            factor @ 2.. => (self.reduced(&unsigned), range.divided(factor.into())),
            _ => (unsigned, range),
        };
        if range.is_empty() {
            return false;
        }
        if unsigned.terms().len() > 1 {
            match self.bounds.iter_mut().find(|bound| bound.0 == unsigned) {
                Some(bound) => bound.1 = bound.1.meet(range),
                None => self.bounds.push((unsigned.clone(), range)),
            }
        }
        self.tighten(&unsigned, range) && self.propagate()
    }

    #[must_use]
    pub fn assume_nonzero(&mut self, expr: &Expr) -> bool {
        let expr = &self.reduced(expr);
        match self.range(expr) {
            range if !range.contains(0) => true,
            Range { lo: 0, .. } => self.assume(expr, Range::at_least(1)),
            Range { hi: 0, .. } => self.assume(expr, Range::at_most(-1)),
            _ => {
                if !self.is_nonzero(expr) {
                    self.nonzero.push(upright(expr));
                }
                true
            }
        }
    }

    fn tighten(&mut self, sum: &Expr, range: Range) -> bool {
        sum.terms().iter().all(|&(var, factor)| {
            let own =
                range.plus(self.plain_range(&sum.without(var)).times(-1)).divided(factor.into());
            match var.index().and_then(|index| self.vars.get_mut(index)) {
                Some(info) if !info.is_address => {
                    info.range = info.range.meet(own);
                    !info.range.is_empty()
                }
                _ => true,
            }
        })
    }

    fn propagate(&mut self) -> bool {
        let bounds = std::mem::take(&mut self.bounds);
        let is_feasible = bounds.iter().all(|(sum, range)| self.tighten(sum, *range));
        self.bounds = bounds;
        is_feasible && std::mem::take(&mut self.nonzero).iter().all(|e| self.assume_nonzero(e))
    }

    /// Restates what is known of `var` as facts about `value`, and forgets `var`.
    #[must_use]
    pub fn substitute(&mut self, var: Var, value: &Expr) -> bool {
        let mut restated: Vec<_> =
            self.bounds.extract_if(.., |bound| bound.0.mentions(var)).collect();
        let nonzero: Vec<_> = self.nonzero.extract_if(.., |expr| expr.mentions(var)).collect();
        let powers: Vec<_> = self.powers.extract_if(.., |expr| expr.mentions(var)).collect();
        if let Some(info) = var.index().and_then(|index| self.vars.get_mut(index)) {
            restated.push((var.into(), std::mem::replace(&mut info.range, Range::ANY)));
        }
        let moved = |mut expr: Expr| {
            expr.substitute(var, value);
            expr
        };
        for fact in &mut self.bit_facts {
            fact.value.substitute(var, value);
            fact.source.substitute(var, value);
        }
        restated.into_iter().all(|(sum, range)| self.assume(&moved(sum), range))
            && nonzero.into_iter().all(|expr| self.assume_nonzero(&moved(expr)))
            && powers.into_iter().all(|expr| self.assume_power(&moved(expr)))
    }

    /// Drops the one fact that is about `expr` itself.
    pub(super) fn retract(&mut self, expr: &Expr) {
        let sum = upright(&self.reduced(&expr.clone().offset(-expr.constant)));
        self.bounds.retain(|bound| bound.0 != sum);
        if let Some(info) = sum.base().and_then(|var| self.vars.get_mut(var.index()?)) {
            info.range = Range::ANY;
        }
    }

    /// Drops all that is known of `vars`, and gives the others that they shared a fact with.
    pub fn forget(&mut self, vars: &[Var]) -> Vec<Var> {
        let is_about = |sum: &Expr| sum.vars().any(|var| vars.contains(&var));
        let bounds: Vec<_> = self.bounds.extract_if(.., |bound| is_about(&bound.0)).collect();
        let nonzero: Vec<_> = self.nonzero.extract_if(.., |sum| is_about(sum)).collect();
        self.powers.retain(|sum| !is_about(sum));
        self.bit_facts.retain(|fact| !vars.iter().any(|&var| fact.mentions(var)));
        vars.iter().filter_map(|var| var.index()).for_each(|at| self.vars[at].range = Range::ANY);
        let sums = bounds.iter().map(|bound| &bound.0).chain(&nonzero);
        sums.flat_map(Expr::vars).filter(|var| !vars.contains(var)).collect()
    }

    /// Whether `var` is in no bound, and may be almost any signed `int` or `long`.
    pub fn is_nearly_free(&self, var: Var) -> bool {
        let range = self.range_of_var(var);
        let nearly_fills = |size: u64| {
            let limits = Range::of_type(size, true);
            limits.covers(range) && range.covers(Range::new(limits.lo / 2, limits.hi / 2))
        };
        (nearly_fills(4) || nearly_fills(8))
            && self.bounds.iter().all(|bound| !bound.0.mentions(var))
    }

    /// A variable whose range has shrunk to one value.
    pub fn decided_var(&self) -> Option<(Var, i128)> {
        let mut vars = self.vars.iter().enumerate();
        vars.find_map(|(index, info)| Some((Var::Local(index as u32), info.range.single()?)))
    }

    /// A sum that is zero, and can be solved for one of its variables.
    pub fn decided_sum(&self) -> Option<Expr> {
        self.bounds.iter().find_map(|(sum, range)| {
            let is_solvable = sum.terms().iter().any(|term| term.1.abs() == 1)
                && sum.largest_coefficient() <= 1 << 8;
            Some(sum.clone().offset(-range.single().filter(|_| is_solvable)?))
        })
    }

    /// Keeps the variables of `order`, numbered as they come. `renamed` is the inverse.
    pub fn renumbered(&self, order: &[usize], renamed: &[Option<u32>]) -> Numbers {
        let vars = order.iter().map(|&index| self.vars[index]).collect();
        let mut kept = Numbers { vars, ..Numbers::default() };
        let rename = |expr: &Expr| {
            let new = |var: Var| renamed[var.index()?].map(Var::Local);
            let mut moved = expr.clone();
            expr.vars().all(|var| new(var).is_some()).then_some(())?;
            moved.rename(|var| new(var).unwrap_or(var));
            Some(moved)
        };
        for (sum, range) in &self.bounds {
            if let Some(sum) = rename(sum).filter(|sum| !range.covers(kept.plain_range(sum))) {
                let flipped = upright(&sum);
                let range = if flipped == sum { *range } else { range.times(-1) };
                kept.bounds.push((flipped, range));
            }
        }
        kept.nonzero =
            self.nonzero.iter().filter_map(|expr| Some(upright(&rename(expr)?))).collect();
        kept.powers = self.powers.iter().filter_map(rename).collect();
        kept.powers.sort_unstable();
        let open = self.bit_facts.iter().filter(|fact| !fact.value.terms().is_empty());
        kept.bit_facts = open.filter_map(|fact| fact.map(rename)).collect();
        kept.bit_facts.sort_unstable();
        kept.bit_facts.dedup();
        kept.bounds.sort_unstable();
        kept.nonzero.sort_unstable();
        kept
    }

    /// Adds the variables of `other` after its own, and gives their new names.
    pub fn append(&mut self, other: &Numbers) -> impl Fn(Var) -> Var + Copy + use<> {
        let first = self.vars.len() as u32;
        let rename =
            move |var| if let Var::Local(index) = var { Var::Local(first + index) } else { var };
        let moved = |expr: &Expr| {
            let mut expr = expr.clone();
            expr.rename(rename);
            expr
        };
        self.vars.extend(&other.vars);
        self.bounds.extend(other.bounds.iter().map(|(sum, range)| (moved(sum), *range)));
        self.nonzero.extend(other.nonzero.iter().map(moved));
        self.powers.extend(other.powers.iter().map(moved));
        self.bit_facts
            .extend(other.bit_facts.iter().filter_map(|it| it.map(|sum| Some(moved(sum)))));
        rename
    }
}

/// A sum that is a power of two just if `expr`, which is no constant, is.
fn halved(expr: &Expr) -> Expr {
    let twos = expr.common_factor().trailing_zeros().min(expr.constant.trailing_zeros());
    expr.divided(1 << twos.min(62)).unwrap_or_else(|| expr.clone())
}

/// `expr` or its negation, whichever starts with a positive coefficient.
fn upright(expr: &Expr) -> Expr {
    if expr.terms().first().is_some_and(|term| term.1 < 0) { expr.times(-1) } else { expr.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_solution_of_the_assumptions_is_lost() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let solution: Vec<i128> = (0..3).map(|_| random.i128(-6..6)).collect();
            let mut numbers = Numbers::default();
            let vars: Vec<Var> = (0..3).map(|_| numbers.fresh(Range::new(-6, 6))).collect();
            for _ in 0..6 {
                let (mut expr, mut value) = (Expr::default(), 0);
                for (&var, &actual) in vars.iter().zip(&solution) {
                    let factor = random.i64(-2..=2);
                    expr = expr.plus_times(&var.into(), factor);
                    value += actual * i128::from(factor);
                }
                assert!(numbers.range(&expr).contains(value));
                let around = Range::new(value - random.i128(0..3), value + random.i128(0..3));
                assert!(numbers.assume(&expr, around));
                assert!(numbers.assume_nonzero(&expr.clone().offset(1 - value)));
                assert!(!numbers.is_nonzero(&expr.offset(-value)));
            }
        }
    }

    #[test]
    fn a_bound_on_a_difference_decides_a_later_comparison() {
        let mut numbers = Numbers::default();
        let (index, length) =
            (numbers.fresh(Range::at_least(0)), numbers.fresh(Range::at_least(0)));
        let gap = Expr::from(index).minus(&length.into());
        assert!(numbers.assume(&gap, Range::at_most(-1)));
        assert_eq!(numbers.range(&gap.times(-4)), Range::at_least(4));
        assert!(!numbers.assume(&gap, Range::at_least(0)));
    }
}
