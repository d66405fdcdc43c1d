//! Joins the numbers of two states, keeping the affine equalities that hold in both (Karr, 1976)
//! and widening ranges to thresholds (Blanchet et al., 2003).
//!
//! It guarantees nothing: it is part of a guess that inclusion checks.

mod bounds;

use shapecheck_logic::{BitFact, EXACT, Expr, Range, State, Var, Widening, modulus};

use crate::arrays::rank;

/// Larger factors are coincidences.
const LARGEST_FACTOR: i128 = 1 << 12;
/// On a sum that no code has tested, a larger one is a coincidence.
const GUESSED_BOUNDS: Range = Range { lo: -8, hi: 8 };
const MOST_CONSTANT_ROWS: usize = 4;
/// Of the digits of a number.
const LEAST_BASE: i64 = 16;

fn is_word_limit(bound: i128) -> bool {
    bound.checked_sub(u64::MAX.into()).is_some_and(|gap| GUESSED_BOUNDS.contains(gap))
}

trait Extrapolate {
    fn stretch(self, old: Range, new: Range, size: u64) -> Range;
    fn apply(self, old: Range, new: Range, size: u64) -> Range;
}

impl Extrapolate for Widening<'_> {
    fn stretch(self, old: Range, new: Range, size: u64) -> Range {
        let mut range = old.hull(new);
        let constants = match self {
            Widening::None => None,
            Widening::To(constants) => Some(constants),
            Widening::Last => Some(&[][..]),
        };
        if let Some(constants) = constants {
            let limits = if size == EXACT { Range::ANY } else { Range::of_type(size, true) };
            let near = constants.iter().filter(|_| size != EXACT);
            let near = near.flat_map(|&constant| {
                [constant.saturating_sub(1), constant, constant.saturating_add(1)]
            });
            let own = (size != EXACT).then(|| [1, Range::of_type(size, false).hi]);
            let stops = near.chain([limits.lo, limits.hi, 0]).chain(own.into_iter().flatten());
            // Limits just below that of a word can only move a few times.
            if new.lo < old.lo
                && ![old.lo, new.lo].iter().all(|it| is_word_limit(it.saturating_neg()))
            {
                let stops = stops.clone().chain([-1, 1, 2]);
                range.lo = stops.filter(|&stop| stop <= new.lo).max().unwrap_or(i128::MIN);
            }
            if new.hi > old.hi && ![old.hi, new.hi].into_iter().all(is_word_limit) {
                range.hi = stops.filter(|&stop| stop >= new.hi).min().unwrap_or(i128::MAX);
            }
        }
        range
    }

    fn apply(self, old: Range, new: Range, size: u64) -> Range {
        let range = self.stretch(old, new, size);
        // A range that holds every value of its size says nothing.
        let width = range.hi.checked_sub(range.lo);
        if size != EXACT && width.is_none_or(|width| width >= modulus(size) - 1) {
            Range::ANY
        } else {
            range
        }
    }
}

/// Gives each pair of an old and a new number a value in the joined state.
pub(super) struct Affine<'a> {
    pub old: &'a State,
    pub new: &'a State,
    pub widening: Widening<'a>,
    pub has_array: bool,
    pub basis: Vec<Row>,
    /// Values that depend on others, and the ranges that they should keep.
    pub dependents: Vec<(Expr, Range)>,
    /// The old, new and joined value of each number.
    pub values: Vec<([Expr; 3], u64)>,
}

/// A pair that is independent of the earlier ones. Constants are moved to the new side.
#[derive(Clone)]
pub(super) struct Row {
    old: Expr,
    new: Expr,
    joined: Expr,
}

impl Row {
    fn is_constant(&self) -> bool {
        self.old.terms().is_empty() && self.new.terms().is_empty()
    }

    fn add(&mut self, other: &Row, factor: i128) {
        self.old = self.old.plus_times(&other.old, factor as i64);
        self.new = self.new.plus_times(&other.new, factor as i64);
        self.joined = self.joined.plus_times(&other.joined, factor as i64);
    }

    /// A multiple of it, less the multiple of `known` that takes away what that leads with. `None` if the numbers grow.
    fn without(self, known: &Row) -> Option<Row> {
        let lead = |row: &Row| match (known.old.terms().first(), known.new.terms().first()) {
            (Some(term), _) => row.old.coefficient(term.0).into(),
            (None, Some(term)) => row.new.coefficient(term.0).into(),
            (None, None) => row.new.constant,
        };
        let (unit, amount) = (lead(known), lead(&self));
        if amount == 0 {
            return Some(self);
        }
        let size = |row: &Row| {
            [&row.old, &row.new, &row.joined]
                .map(|it| i128::from(it.largest_coefficient()).max(it.constant.abs()))
                .into_iter()
                .max()
        };
        let sizes = [size(&self)?, size(known)?];
        sizes.iter().all(|&it| it <= LARGEST_FACTOR).then_some(())?;
        let mut row = Row { old: 0.into(), new: 0.into(), joined: 0.into() };
        row.add(&self, unit);
        row.add(known, -amount);
        Some(row)
    }

    /// Takes away multiples of the rows of `basis`, to leave nothing if it can.
    fn reduce(&mut self, basis: &[Row]) {
        let factor = |amount: i128, unit: i128| {
            (amount % unit == 0 && (amount / unit).abs() <= LARGEST_FACTOR).then(|| -amount / unit)
        };
        for known in basis {
            let along = |&(var, unit): &(Var, i64), side: &Expr| {
                factor(side.coefficient(var).into(), unit.into())
            };
            let leading = match (known.old.terms().first(), known.new.terms().first()) {
                (Some(term), _) => along(term, &self.old),
                (None, term) => term.and_then(|term| along(term, &self.new)),
            };
            self.add(known, leading.unwrap_or(0));
        }
        // Constant rows are all parallel, so the likeliest way to use them is picked: a plain sum.
        let steps: Vec<&Row> =
            basis.iter().filter(|row| row.is_constant()).take(MOST_CONSTANT_ROWS).collect();
        if !self.is_constant() {
            return;
        }
        let sign = |signs: u32, at: usize| [0, -1, 1][(signs / 3_u32.pow(at as u32) % 3) as usize];
        let cancels = |&signs: &u32| {
            let sum: i128 =
                steps.iter().enumerate().map(|(at, row)| sign(signs, at) * row.new.constant).sum();
            sum == -self.new.constant
        };
        if let Some(signs) = (0..3_u32.pow(steps.len() as u32)).find(cancels) {
            steps.iter().enumerate().for_each(|(at, row)| self.add(row, sign(signs, at)));
        } else if let Some((row, factor)) =
            steps.iter().find_map(|row| Some((row, factor(self.new.constant, row.new.constant)?)))
        {
            self.add(row, factor);
        }
    }
}

/// Two values as integers of one type, if both are. A sum that has wrapped is a length only once the turns are taken
/// off it, and `usize::MAX` is no negative number beside other sizes.
fn unwrapped(sides: [(&State, &Expr); 2], size: u64) -> [Expr; 2] {
    let ranges = sides.map(|(state, value)| state.range(value));
    let shifts = |signed: bool| {
        let [old, new] = ranges.map(|range| range.shift_into(Range::of_type(size, signed), size));
        Some([old?, new?])
    };
    let types = [true, false].into_iter().filter(|_| (1..=8).contains(&size));
    let shifts = types.filter_map(shifts).min_by_key(|[old, new]| old.abs() + new.abs());
    [0, 1].map(|side| sides[side].1.clone().offset(shifts.map_or(0, |it| it[side])))
}

fn quotient_of(digit: &Expr) -> Option<Expr> {
    let ([(_, 1), (quotient, base)] | [(quotient, base), (_, 1)]) = *digit.terms() else {
        return None;
    };
    (base <= -LEAST_BASE).then(|| quotient.into())
}

impl Affine<'_> {
    pub fn join(&mut self, old: &Expr, new: &Expr, size: u64, joined: &mut State) -> Expr {
        let [old, new] = &unwrapped([(self.old, old), (self.new, new)], size);
        // A digit such as `n - 128 q` is only a sum of other values once its quotient is one of them.
        if let Some([old, new]) = quotient_of(old).zip(quotient_of(new)).map(<[_; 2]>::from)
            && size == 1
        {
            self.join(&old, &new, EXACT, joined);
        }
        let value = self.express(old, new, size, joined);
        if size <= 8 {
            self.values.push(([old.clone(), new.clone(), value.clone()], size));
        }
        value
    }

    fn express(&mut self, old: &Expr, new: &Expr, size: u64, joined: &mut State) -> Expr {
        if old == new && old.as_constant().is_some() {
            return old.clone();
        }
        if size > 8 {
            return joined.unknown();
        }
        let ranges = [self.range(self.old, old, size), self.range(self.new, new, size)];
        let range =
            self.widening.apply(self.stable_part(old, ranges[0]), ranges[0].hull(ranges[1]), size);
        let shift = -old.constant;
        let mut row = Row {
            old: old.clone().offset(shift),
            new: new.clone().offset(shift),
            joined: shift.into(),
        };
        row.reduce(&self.basis);
        // What is left of the pair is the value itself plus `row.joined`.
        let is_small = |expr: &Expr| i128::from(expr.largest_coefficient()) <= LARGEST_FACTOR;
        if size < 8
            && let Some(value) = self.narrow_copy(&row, [old, new], size)
        {
            return value;
        }
        if row.old.is_zero() && row.new.is_zero() && is_small(&row.joined) {
            let value = row.joined.times(-1);
            // A count that follows a length is no flag, and need not stop at 1.
            let follows_length =
                self.values.iter().any(|(other, size)| *size == EXACT && other[2] == value);
            let is_free = follows_length
                && matches!(self.widening, Widening::To([]) | Widening::Last)
                && size == 8;
            self.dependents.extend((!is_free).then(|| (value.clone(), range)));
            return value;
        }
        // A value that is not zero needs a range to say so, or it could wrap to zero.
        let is_nonzero = [(self.old, old), (self.new, new)].iter().all(|(state, value)| {
            state.numbers.is_nonzero(value)
                && (range != Range::ANY
                    || size != EXACT && Range::of_type(size, true).covers(state.range(value)))
        });
        let range =
            if is_nonzero && range == Range::ANY { Range::of_type(size, true) } else { range };
        let value = Expr::from(joined.numbers.fresh(range));
        if is_nonzero {
            let _ = joined.numbers.assume_nonzero(&value);
        }
        row.joined = row.joined.plus(&value);
        if [&row.old, &row.new, &row.joined].into_iter().all(is_small)
            && !(row.old.is_zero() && row.new.is_zero())
        {
            self.basis.push(row);
        }
        value
    }

    /// An unsigned count that follows a wider number keeps that number within its own type.
    fn narrow_copy(&mut self, row: &Row, [old, new]: [&Expr; 2], size: u64) -> Option<Expr> {
        let is_zero = |rest: &Expr| size != EXACT && rest.clone().wrapped(size).is_zero();
        let value = row.joined.times(-1);
        let var = value.base().filter(|_| is_zero(&row.old) && is_zero(&row.new))?;
        self.values.iter().find(|(wide, wider)| *wider > size && wide[2].base() == Some(var))?;
        let unsigned = Range::of_type(size, false);
        let old = self.old.range(&old.minus(&row.old));
        let new = self.new.range(&new.minus(&row.new));
        unsigned.covers(old.hull(new)).then(|| {
            let range = self.widening.stretch(old, new, size).meet(unsigned);
            self.dependents.push((value.clone(), range));
            value
        })
    }

    /// The `range` of an old value, but for limits that the last widening must treat as having moved. One that
    /// follows from others would give those back once they are widened, a little larger each time, for ever.
    fn stable_part(&self, value: &Expr, range: Range) -> Range {
        let is_of_type = |limit: i128| {
            let count = limit.max(!limit).unsigned_abs() + 1;
            count > 1 << 30 && count.is_power_of_two()
        };
        let may_creep = |limit: i128| !GUESSED_BOUNDS.contains(limit) && !is_of_type(limit);
        if !matches!(self.widening, Widening::To([]) | Widening::Last)
            || value.terms().is_empty()
            || !(may_creep(range.lo) || may_creep(range.hi))
        {
            return range;
        }
        let stated = self.old.numbers.stated_range(value);
        let moves = |limit: i128, stated: i128| i128::from(may_creep(limit) && limit != stated);
        Range::new(range.lo + moves(range.lo, stated.lo), range.hi - moves(range.hi, stated.hi))
    }

    /// Lengths are bounded by the address space wherever they are, so they need not say so.
    fn range(&self, state: &State, value: &Expr, size: u64) -> Range {
        if size == EXACT { state.numbers.range(value) } else { state.range(value) }
    }

    /// Two sides are not oblique if one is a special case of the other, or if they differ only by a step. Beside an
    /// array, only the numbers that its bounds depend on count.
    pub fn is_oblique(&self) -> bool {
        let matters = |state: &State, value: &Expr| {
            let mut runs = state.blocks.iter().flat_map(|entry| &entry.1.runs);
            !self.has_array || runs.any(|run| value.vars().any(|var| run.length.mentions(var)))
        };
        let (steps, mut rows): (Vec<&Row>, Vec<&Row>) =
            self.sift_basis().0.into_iter().partition(|it| it.is_constant());
        rows.retain(|row| matters(self.old, &row.old) || matters(self.new, &row.new));
        let old = rank(self.old, rows.iter().map(|row| &row.old));
        let new = rank(self.new, rows.iter().map(|row| &row.new));
        rows.len() > if steps.is_empty() { old.max(new) } else { old.min(new) }
    }

    /// A row is only reduced by whole multiples of the earlier ones. So after `total = 2 * a`, `a` is taken to be
    /// independent. This gives the rows that really are, and a sum that is zero for each of the others.
    fn sift_basis(&self) -> (Vec<&Row>, Vec<Expr>) {
        let (mut echelon, mut independent, mut zeros) = (Vec::new(), Vec::new(), Vec::new());
        for row in &self.basis {
            match echelon.iter().try_fold(row.clone(), Row::without) {
                Some(rest) if rest.old.is_zero() && rest.new.is_zero() => zeros.push(rest.joined),
                rest => {
                    echelon.extend(rest);
                    independent.push(row);
                }
            }
        }
        (independent, zeros)
    }

    fn keep_halves(&mut self) {
        let zeros = self.sift_basis().1.into_iter();
        let zeros = zeros.filter_map(|it| it.divided(it.common_factor().max(1) as i64));
        let halves = zeros.filter(|it| it.largest_coefficient() <= 2);
        self.dependents.extend(halves.map(|it| (it, Range::point(0))));
    }

    /// Adds the ranges of dependent values, where they say more than the others do.
    pub fn finish(mut self, joined: &mut State) -> bool {
        self.keep_common_bounds();
        self.keep_halves();
        self.common_disequalities().iter().for_each(|it| _ = joined.numbers.assume_nonzero(it));
        // Constants such as 1 and 2 are only worth it as the capacities of arrays.
        for ([old, new, own], _) in self.values.iter().filter(|it| it.1 != EXACT) {
            let is_power = self.old.numbers.is_power(old) && self.new.numbers.is_power(new);
            if is_power && (self.has_array || !old.terms().is_empty()) {
                let _ = joined.numbers.assume_power(own);
            }
            let is_ascii =
                |state: &State, value: &Expr| state.knows(&BitFact::ascii(value.clone()));
            if (self.old.is_ascii_word(old) || self.new.is_ascii_word(new))
                && is_ascii(self.old, old)
                && is_ascii(self.new, new)
            {
                joined.numbers.bit_facts.push(BitFact::ascii(own.clone()));
            }
        }
        let are_bounded = self.dependents.iter().all(|(value, range)| {
            let implied = joined.range(value);
            let lo = if range.lo > implied.lo { range.lo } else { i128::MIN };
            let hi = if range.hi < implied.hi { range.hi } else { i128::MAX };
            joined.numbers.assume(value, Range::new(lo, hi))
        });
        while let Some(zero) = joined.numbers.decided_sum().filter(|_| are_bounded) {
            if !joined.assume_zero(&zero) {
                return false;
            }
        }
        are_bounded
    }
}
