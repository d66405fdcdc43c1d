//! Picks the bounds on sums, such as `i + left <= length`, that the join of two states keeps.
//!
//! It guarantees nothing: it is part of a guess that inclusion checks.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_logic::{EXACT, Expr, Range, Var, Widening};

use super::{Affine, Extrapolate, GUESSED_BOUNDS, LARGEST_FACTOR, is_word_limit};

/// Larger bounds only repeat the limits of the types.
const USEFUL_BOUNDS: Range = Range { lo: -LARGEST_FACTOR, hi: LARGEST_FACTOR };
/// A bound is tilted by two equalities at once only among the first so many.
const MOST_PAIRED_EQUALITIES: usize = 4;

/// A sum of joined values, which are given by index and with a factor each.
type Parts = Vec<(usize, i64)>;

/// The sums that one side knows something of.
struct Sums {
    constant: Vec<Parts>,
    bounded: Vec<Parts>,
}

impl Sums {
    fn all(&self) -> impl Iterator<Item = &Parts> {
        self.constant.iter().chain(&self.bounded)
    }
}

fn added(parts: &[(usize, i64)], others: &[(usize, i64)], factor: i64) -> Parts {
    let mut sum = BTreeMap::from_iter(parts.iter().copied());
    others.iter().for_each(|&(at, own)| *sum.entry(at).or_default() += factor * own);
    sum.into_iter().filter(|part| part.1 != 0).collect()
}

impl Affine<'_> {
    pub(super) fn keep_common_bounds(&mut self) {
        (0..self.sides()).for_each(|side| self.keep_bounds(side));
        let sums = [0, 1].map(|side| self.bounded_sums(side));
        self.keep_sums_of_lengths(&sums);
        (0..self.sides()).for_each(|side| self.keep_tilted_bounds(side, &sums));
        self.keep_differences();
    }

    /// The differences of two joined values that the old side has found not to be zero, and that are not on the new.
    pub(super) fn common_disequalities(&mut self) -> Vec<Expr> {
        let known: Vec<&Expr> =
            self.old.numbers.nonzero().iter().filter(|it| it.terms().len() > 1).collect();
        let is_open = |at: &usize| {
            let ([old, _, joined], size) = &self.values[*at];
            let is_first = self.values[..*at].iter().all(|it| it.0[2] != *joined || it.1 == EXACT);
            *size != EXACT
                && old.vars().any(|var| known.iter().any(|it| it.mentions(var)))
                && is_first
        };
        let open: Vec<usize> = (0..self.values.len()).filter(is_open).collect();
        let holds = |parts: &[(usize, i64); 2]| {
            let [old, new] = [0, 1].map(|side| self.sum(parts, side));
            known.iter().any(|it| **it == old || it.plus(&old).is_zero())
                && self.new.numbers.is_nonzero(&new)
        };
        let pairs = (0..open.len()).flat_map(|high| (0..high).map(move |low| (high, low)));
        let pairs: Vec<_> =
            pairs.map(|(high, low)| [(open[high], 1), (open[low], -1)]).filter(holds).collect();
        pairs.iter().for_each(|parts| self.assume_bound(parts, Range::ANY));
        pairs.iter().map(|parts| self.sum(parts, 2)).collect()
    }

    fn stretch(&self, widening: Widening<'_>, [old, new]: [&Expr; 2], size: u64) -> Range {
        let (range, mut other) = (self.old.range(old), self.new.range(new));
        let sides = [(range.lo, Range::at_least(range.lo)), (range.hi, Range::at_most(range.hi))];
        for (_, side) in sides
            .into_iter()
            .filter(|it| GUESSED_BOUNDS.contains(it.0) || is_word_limit(it.0.saturating_abs()))
        {
            if self.new.numbers.entails(new, other, side) {
                other = other.meet(side);
            }
        }
        widening.stretch(self.stable_part(old, range), range.hull(other), size)
    }

    /// How many of the two sides, the old one first, may put bounds forward.
    fn sides(&self) -> usize {
        if matches!(self.widening, Widening::Last) { 1 } else { 2 }
    }

    /// Finds which of one side's bounds on sums, such as `i < n`, hold on the other side too.
    fn keep_bounds(&mut self, side: usize) {
        for (sum, range) in &[self.old, self.new][side].numbers.bounds {
            // A limit that only follows from a term's range may in turn narrow that range, and so undo
            // its widening for ever.
            let is_last = matches!(self.widening, Widening::To([]) | Widening::Last);
            let kept = [range.lo == i128::MIN, range.hi == i128::MAX]
                .map(|is_open| if is_open && is_last { GUESSED_BOUNDS } else { USEFUL_BOUNDS });
            // A variable may be the length of a segment, and also a total that a caller knows.
            let parts = |is_last: bool| {
                let part = |&(var, factor): &(Var, i64)| {
                    let mut holders = (0..self.values.len())
                        .filter(|&at| self.values[at].0[side].base() == Some(var));
                    Some((if is_last { holders.next_back() } else { holders.next() }?, factor))
                };
                sum.terms().iter().map(part).collect::<Option<Vec<_>>>()
            };
            let (first, last) = (parts(false), parts(true));
            let last = last.filter(|last| Some(last) != first.as_ref());
            first
                .into_iter()
                .chain(last)
                .for_each(|parts| self.keep_bound(&parts, self.widening, kept));
        }
    }

    /// Keeps what either side knows of sums with a length in them, as far as it holds on the other. An
    /// equality counts as two bounds: from `left = length` and `left < length` comes `left <= length`.
    /// A sum that the old side did not bound has not moved yet, and is not widened.
    fn keep_sums_of_lengths(&mut self, sides: &[Sums; 2]) {
        // A longer sum of nothing but lengths is a coincidence.
        let is_likely = |parts: &&Parts| {
            let lengths = parts.iter().filter(|part| self.values[part.0].1 == EXACT).count();
            parts.len() == 2 || (1..parts.len()).contains(&lengths)
        };
        let [old, new]: [BTreeSet<&Parts>; 2] =
            sides.each_ref().map(|side| side.all().filter(is_likely).collect());
        for parts in &old {
            self.keep_bound(parts, self.widening, [GUESSED_BOUNDS; 2]);
        }
        let takes_new = self.sides() > 1;
        for parts in new.difference(&old).filter(|_| takes_new) {
            self.keep_bound(parts, Widening::None, [GUESSED_BOUNDS; 2]);
        }
    }

    /// Keeps the order of two values that one side states in terms of each other, as in `len = cap - spare`.
    fn keep_differences(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for (at, ([.., joined], size)) in self.values.iter().enumerate() {
            let is_new =
                open.iter().all(|&known| self.values[known].0[2].terms() != joined.terms());
            open.extend((*size != EXACT && !joined.terms().is_empty() && is_new).then_some(at));
        }
        for (index, &high) in open.iter().enumerate() {
            for &low in &open[..index] {
                let shares = |side: usize| {
                    let [one, other] = [high, low].map(|at| &self.values[at].0[side]);
                    one.vars().any(|var| other.coefficient(var) == one.coefficient(var))
                };
                if shares(0) || shares(1) {
                    self.keep_bound(&[(high, 1), (low, -1)], self.widening, [GUESSED_BOUNDS; 2]);
                }
            }
        }
    }

    /// A bound of one side that fails on the other may hold there once it is tilted by equalities which only its own
    /// side has (the inversion join of Sankaranarayanan et al., 2006). From `left <= length` at `i = 0`, and
    /// `left <= length - 1` at `i = 1`, comes `i + left <= length`.
    fn keep_tilted_bounds(&mut self, side: usize, sides: &[Sums; 2]) {
        let sums = &sides[side];
        let (own, other) = ([self.old, self.new][side], [self.new, self.old][side]);
        let signed = |parts: &Parts| [1, -1].map(|sign| added(&[], parts, sign));
        let singles: Vec<Parts> = sums.constant.iter().flat_map(signed).collect();
        let mut pairs = Vec::new();
        for (at, one) in singles.iter().enumerate().take(2 * MOST_PAIRED_EQUALITIES) {
            pairs.extend(singles[..at & !1].iter().map(|other| added(one, other, 1)));
        }
        let mut kept = BTreeSet::new();
        for parts in sums.all().flat_map(signed).collect::<BTreeSet<_>>() {
            let small = if parts.len() == 1 { USEFUL_BOUNDS } else { GUESSED_BOUNDS };
            // `None` if the bound is not worth keeping.
            let holds = |parts: &Parts| {
                let least = own.range(&self.sum(parts, side)).lo;
                let holds = || other.entails(&self.sum(parts, 1 - side), Range::at_least(least));
                self.is_telling(least, small).then(holds)
            };
            let Some(is_kept) = holds(&parts) else { continue };
            if is_kept {
                // Beside lists, a long sum that both sides happen to bound only costs another turn.
                kept.extend((parts.len() > 2 && own.preds.is_empty()).then_some(parts));
                continue;
            }
            let tilted = |tilts: &[Parts]| -> Vec<Parts> {
                let all = tilts.iter().map(|tilt| added(&parts, tilt, 1));
                all.filter(|parts| parts.len() > 1 && holds(parts) == Some(true)).collect()
            };
            let found = tilted(&singles);
            kept.extend(if found.is_empty() { tilted(&pairs) } else { found });
        }
        // A limit of the old side that has moved is widened, and must not come back as a new one.
        let stated = sides[0].bounded.iter().filter(|_| side == 1).flat_map(signed).collect();
        for parts in kept.difference(&stated) {
            let least = own.range(&self.sum(parts, side)).lo;
            self.assume_bound(parts, Range::at_least(least));
        }
    }

    /// Whether a lower limit is worth keeping. That a sum fits in a word may be all that bounds a count of values
    /// with no size.
    fn is_telling(&self, least: i128, small: Range) -> bool {
        small.contains(least) || !self.has_array && is_word_limit(least.saturating_neg())
    }

    fn sum(&self, parts: &[(usize, i64)], side: usize) -> Expr {
        let add = |sum: Expr, &(at, factor): &(usize, i64)| {
            sum.plus_times(&self.values[at].0[side], factor)
        };
        parts.iter().fold(Expr::default(), add)
    }

    /// The sums that one side knows something of, restated over the joined values.
    fn bounded_sums(&self, side: usize) -> Sums {
        let numbers = &[self.old, self.new][side].numbers;
        // The value at each index gets a variable beyond those of the side.
        let index_of = |var: Var| var.index()?.checked_sub(numbers.count());
        let mut solutions: Vec<(Var, Expr)> = Vec::new();
        let restated = |mut sum: Expr, solutions: &[(Var, Expr)]| {
            solutions.iter().for_each(|(var, value)| sum.substitute(*var, value));
            sum
        };
        let (mut sums, mut seen) = (Vec::new(), Vec::new());
        for (index, (values, _)) in self.values.iter().enumerate() {
            let is_small = i128::from(values[side].largest_coefficient()) <= LARGEST_FACTOR;
            let Some(joined) = values[2].base().filter(|var| is_small && !seen.contains(var))
            else {
                continue;
            };
            seen.push(joined);
            let name = Var::Local((numbers.count() + index) as u32);
            let zero = restated(values[side].minus(&name.into()), &solutions);
            match zero.terms().iter().find(|term| index_of(term.0).is_none() && term.1.abs() == 1) {
                Some(&(var, sign)) if i128::from(zero.largest_coefficient()) <= LARGEST_FACTOR => {
                    solutions.push((var, zero.without(var).times(-sign)));
                }
                _ => sums.push(zero),
            }
        }
        let vars = solutions.iter().map(|solution| Expr::from(solution.0));
        let known = vars.chain(numbers.bounds.iter().map(|bound| bound.0.clone()));
        let known: Vec<Expr> = known.map(|sum| restated(sum, &solutions)).collect();
        let parts = |sum: &Expr| {
            let sign = sum.terms().first()?.1.signum();
            let part = |&(var, factor): &(Var, i64)| Some((index_of(var)?, sign * factor));
            sum.terms().iter().map(part).collect::<Option<Vec<_>>>()
        };
        let [constant, bounded] = [sums, known].map(|it| it.iter().filter_map(parts).collect());
        Sums { constant, bounded }
    }

    /// Bounds a sum of values, which are given by index and with a factor each. `kept` has the lower
    /// and the upper limits that are worth keeping.
    fn keep_bound(&mut self, parts: &[(usize, i64)], widening: Widening<'_>, kept: [Range; 2]) {
        let [old, new] = [0, 1].map(|side| self.sum(parts, side));
        let range = self.stretch(widening, [&old, &new], EXACT);
        let lo = Some(range.lo).filter(|&it| self.is_telling(it, kept[0]));
        let hi = Some(range.hi).filter(|it| self.is_telling(it.saturating_neg(), kept[1]));
        if lo.or(hi).is_some() {
            self.assume_bound(parts, Range::new(lo.unwrap_or(i128::MIN), hi.unwrap_or(i128::MAX)));
        }
    }

    fn assume_bound(&mut self, parts: &[(usize, i64)], range: Range) {
        // A bound only helps while its values are known not to have wrapped.
        for ([old, new, joined], size) in
            parts.iter().map(|part| &self.values[part.0]).filter(|value| value.1 != EXACT)
        {
            let own = self.stretch(self.widening, [old, new], *size);
            self.dependents.push((joined.clone(), own));
        }
        self.dependents.push((self.sum(parts, 2), range));
    }
}
