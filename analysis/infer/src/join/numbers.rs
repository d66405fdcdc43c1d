//! Joins the numbers of two states, keeping the affine equalities that hold in both (Karr, 1976)
//! and widening ranges to thresholds (Blanchet et al., 2003).
//!
//! It guarantees nothing: it is part of a guess that inclusion checks.

use std::collections::BTreeSet;

use shapecheck_logic::{EXACT, Expr, Range, State, Var, Widening, modulus};

/// Larger factors are coincidences.
const LARGEST_FACTOR: i128 = 1 << 12;
/// Larger bounds only repeat the limits of the types.
const USEFUL_BOUNDS: Range = Range { lo: -LARGEST_FACTOR, hi: LARGEST_FACTOR };
/// On a sum that no code has tested, a larger one is a coincidence.
const GUESSED_BOUNDS: Range = Range { lo: -8, hi: 8 };
const MOST_CONSTANT_ROWS: usize = 4;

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

impl Affine<'_> {
    pub fn join(&mut self, old: &Expr, new: &Expr, size: u64, joined: &mut State) -> Expr {
        let [old, new] = &unwrapped([(self.old, old), (self.new, new)], size);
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

    /// While a counter is still a constant, `i < n` only shows in the range of `n`.
    fn find_limits(&mut self) {
        let ranges =
            |([old, new, _], _): &([Expr; 3], u64)| (self.old.range(old), self.new.range(new));
        let mut pairs = Vec::new();
        for (counter, ([old, new, _], size)) in self.values.iter().enumerate() {
            let step = new.as_constant().zip(old.as_constant()).map(|(new, old)| new - old);
            for (limit, value) in self.values.iter().enumerate().filter(|_| step.is_some()) {
                let (old, new) = ranges(value);
                if value.1 != EXACT
                    && [value.1, EXACT].contains(size)
                    && value.0[1].as_constant().is_none()
                    && new.lo.checked_sub(old.lo) == step
                {
                    pairs.push([(counter, 1), (limit, -1)]);
                }
            }
        }
        pairs.iter().for_each(|parts| self.keep_bound(parts, self.widening, [USEFUL_BOUNDS; 2]));
    }

    /// Keeps what either side knows of sums with a length in them, as far as it holds on the other. An
    /// equality counts as two bounds: from `left = length` and `left < length` comes `left <= length`.
    /// A sum that the old side did not bound has not moved yet, and is not widened.
    fn keep_sums_of_lengths(&mut self) {
        let [old, new] = [0, 1].map(|side| self.bounded_sums(side));
        let counted: Vec<_> = old.iter().flat_map(|parts| self.with_counters(parts)).collect();
        for parts in old.iter().chain(&counted) {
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

    /// Takes from a sum each counter that has moved as far as a bound of the sum. If `n - length <= 2`
    /// at `i = 0` and `n - length <= 3` at `i = 1`, then `n - length - i <= 2` may hold for ever.
    fn with_counters(&self, parts: &[(usize, i64)]) -> Vec<Vec<(usize, i64)>> {
        let (old, new) = (self.old.range(&self.sum(parts, 0)), self.new.range(&self.sum(parts, 1)));
        let moves = [new.lo.checked_sub(old.lo), new.hi.checked_sub(old.hi)];
        let mut sums = Vec::new();
        for (counter, ([old, new, _], _)) in self.values.iter().enumerate() {
            let step = new.as_constant().zip(old.as_constant()).map(|(new, old)| new - old);
            let Some(step) = step.filter(|&step| step != 0) else { continue };
            for sign in [1, -1].into_iter().filter(|&sign| moves.contains(&Some(sign * step))) {
                sums.push([parts, &[(counter, -sign as i64)]].concat());
            }
        }
        sums
    }

    fn sum(&self, parts: &[(usize, i64)], side: usize) -> Expr {
        let add = |sum: Expr, &(at, factor): &(usize, i64)| {
            sum.plus_times(&self.values[at].0[side], factor)
        };
        parts.iter().fold(Expr::default(), add)
    }

    /// The sums that one side knows something of, restated over the joined values.
    fn bounded_sums(&self, side: usize) -> BTreeSet<Vec<(usize, i64)>> {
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
        // From `total = a + b` and `total <= cap` comes `a + b <= cap`, which may outlast the equality.
        let through = |(zero, sum): (&Expr, &Expr)| {
            let shared =
                sum.terms().iter().find(|it| it.1.abs() == zero.coefficient(it.0).abs())?;
            let other = sum.plus_times(zero, -shared.1 / zero.coefficient(shared.0));
            (sum.terms().len() == 2 && other.terms().len() == 3).then_some(other)
        };
        let pairs = sums.iter().flat_map(|zero| known.iter().map(move |sum| (zero, sum)));
        let implied: Vec<Expr> = pairs.filter_map(through).collect();
        sums.extend(known.into_iter().chain(implied));
        let parts = |sum: &Expr| {
            let sign = sum.terms().first()?.1.signum();
            let part = |&(var, factor): &(Var, i64)| Some((index_of(var)?, sign * factor));
            sum.terms().iter().map(part).collect::<Option<Vec<_>>>()
        };
        // A longer sum of nothing but lengths is a coincidence.
        let is_likely = |parts: &Vec<(usize, i64)>| {
            let lengths = parts.iter().filter(|part| self.values[part.0].1 == EXACT).count();
            parts.len() == 2 || (1..parts.len()).contains(&lengths)
        };
        sums.iter().filter_map(parts).filter(is_likely).collect()
    }

    /// Bounds a sum of values, which are given by index and with a factor each. `kept` has the lower
    /// and the upper limits that are worth keeping.
    fn keep_bound(&mut self, parts: &[(usize, i64)], widening: Widening<'_>, kept: [Range; 2]) {
        let [old, new, joined] = [0, 1, 2].map(|side| self.sum(parts, side));
        let range = self.stretch(widening, [&old, &new], EXACT);
        let lo = Some(range.lo).filter(|&bound| kept[0].contains(bound));
        // That a sum fits in a word may be all that bounds a count of values with no size.
        let is_kept =
            |bound: i128| kept[1].contains(bound) || !self.has_array && is_word_limit(bound);
        let hi = Some(range.hi).filter(|&bound| is_kept(bound));
        let lo = lo
            .or(Some(range.lo).filter(|&it| !self.has_array && is_word_limit(it.saturating_neg())));
        if lo.or(hi).is_some() {
            // A bound only helps while its values are known not to have wrapped.
            for ([old, new, joined], size) in
                parts.iter().map(|part| &self.values[part.0]).filter(|value| value.1 != EXACT)
            {
                let own = self.stretch(self.widening, [old, new], *size);
                self.dependents.push((joined.clone(), own));
            }
            self.dependents
                .push((joined, Range::new(lo.unwrap_or(i128::MIN), hi.unwrap_or(i128::MAX))));
        }
    }

    /// Adds the ranges of dependent values, where they say more than the others do.
    pub fn finish(mut self, joined: &mut State) -> bool {
        (0..self.sides()).for_each(|side| self.keep_bounds(side));
        self.find_limits();
        self.keep_sums_of_lengths();
        self.keep_differences();
        // Constants such as 1 and 2 are only worth it as the capacities of arrays.
        for ([old, new, own], _) in self.values.iter().filter(|it| it.1 != EXACT) {
            let is_power = self.old.numbers.is_power(old) && self.new.numbers.is_power(new);
            if is_power && (self.has_array || !old.terms().is_empty()) {
                let _ = joined.numbers.assume_power(own);
            }
        }
        self.dependents.iter().all(|(value, range)| {
            let implied = joined.range(value);
            let lo = if range.lo > implied.lo { range.lo } else { i128::MIN };
            let hi = if range.hi < implied.hi { range.hi } else { i128::MAX };
            joined.numbers.assume(value, Range::new(lo, hi))
        })
    }
}
