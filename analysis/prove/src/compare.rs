//! Comparisons, which split a state into the cases in which they hold and fail.
//!
//! Guarantees that both cases are kept unless one is impossible. Pointers are unfolded first, so
//! that disequalities follow from separation (Li, 2018, section 2.4.3). Equal addresses never make
//! two blocks one, since a freed address may be used again.

use shapecheck_ir::{Allocator, Comparison, Operand, Reg};
use shapecheck_logic::{Block, Expr, Life, Range, State, Var, modulus};

use super::addresses::comparable;
use super::{Prover, Stop, wide};

/// No block lies this close to address zero.
const NULL_PAGE: i128 = 4096;

type Cases = Vec<(State, bool)>;

impl Prover<'_> {
    pub(super) fn compare(
        &mut self,
        mut state: State,
        dest: Reg,
        op: Comparison,
        (operands, size): ([Operand; 2], u64),
        out: &mut Vec<State>,
    ) -> Result<(), Stop> {
        let Some((left, right)) =
            self.value(&state, operands[0], size)?.zip(self.value(&state, operands[1], size)?)
        else {
            self.assign(&mut state, dest, None);
            out.push(state);
            return Ok(());
        };
        let cases = match (left.as_constant().zip(right.as_constant()), op) {
            (Some((left, right)), _) => {
                vec![(state, op.apply(left as u128, right as u128, size as u8))]
            }
            _ if left.measure().or(right.measure()).is_some() => {
                self.test_measures(state, op, [&left, &right], size)
            }
            (_, Comparison::Eq | Comparison::Ne) => {
                let cases = self.test_equal(state, operands, size)?.into_iter();
                cases.map(|(state, is_equal)| (state, is_equal == (op == Comparison::Eq))).collect()
            }
            (_, Comparison::Lt { .. } | Comparison::Le { .. }) if left == right => {
                vec![(state, op.apply(0, 0, size as u8))]
            }
            _ if size > 8 => match wide::order(&state, op, [&left, &right]) {
                Some(cases) => self.settled(cases),
                None => either(state),
            },
            _ => {
                let [left, right] = [&left, &right].map(|it| comparable(&mut state, it));
                self.settled(self.test_order(state, op, [&left, &right], size))
            }
        };
        if cases.len() > 1
            && size == self.pointer_size()
            && left.measure().or(right.measure()).is_none()
        {
            self.comparisons.note_open([&left, &right]);
        }
        for (mut state, holds) in cases {
            self.assign(&mut state, dest, Some(i128::from(holds).into()));
            out.push(state);
        }
        Ok(())
    }

    fn test_measures(&self, state: State, op: Comparison, values: [&Expr; 2], size: u64) -> Cases {
        let [left, right] = values.map(Expr::unmarked);
        let has_pointer = state.address_in(&left).or(state.address_in(&right)).is_some();
        if has_pointer || !self.comparisons.allow(&state, op, values, size) {
            return either(state);
        }
        self.settled(match op {
            Comparison::Eq | Comparison::Ne => {
                let cases = equal_numbers(state, &left, &right, size).into_iter();
                cases.map(|(state, is_equal)| (state, is_equal == (op == Comparison::Eq))).collect()
            }
            _ => self.test_order(state, op, [&left, &right], size),
        })
    }

    fn settled(&self, mut cases: Cases) -> Cases {
        cases.retain_mut(|case| case.0.settle(&self.grammar));
        cases
    }

    pub(super) fn test_equal(
        &self,
        state: State,
        operands: [Operand; 2],
        size: u64,
    ) -> Result<Cases, Stop> {
        let is_same =
            state.held(operands[0]).is_some() && state.held(operands[0]) == state.held(operands[1]);
        let mut cases = Vec::new();
        for mut state in self.focus(state, if is_same { &[] } else { &operands }) {
            let values = self.value(&state, operands[0], size)?.zip(self.value(
                &state,
                operands[1],
                size,
            )?);
            match values {
                Some((left, right)) if left.measure().or(right.measure()).is_some() => {
                    cases.extend(self.test_measures(state, Comparison::Eq, [&left, &right], size))
                }
                Some((left, right)) if left == right => cases.push((state, true)),
                Some((left, right)) if left.terms().is_empty() && right.terms().is_empty() => {
                    cases.push((state, false))
                }
                Some((left, right)) if size <= 8 => {
                    let [left, right] = [&left, &right].map(|it| comparable(&mut state, it));
                    if state.address_in(&left.minus(&right)).is_none() {
                        let own = self.settled(equal_numbers(state, &left, &right, size));
                        if own.len() > 1 && size == self.pointer_size() {
                            self.comparisons.note_open([&left, &right]);
                        }
                        cases.extend(own);
                    } else if self.differ(&state, &left, &right)
                        || self.differ(&state, &right, &left)
                    {
                        cases.push((state, false));
                    } else {
                        cases.extend(either(state));
                    }
                }
                _ => cases.extend(either(state)),
            }
        }
        Ok(cases)
    }

    /// Whether the pointer `left` is sure not to have the address `right`.
    fn differ(&self, state: &State, left: &Expr, right: &Expr) -> bool {
        let Some((var, size, life)) = self.extent(state, left) else { return false };
        let offset = state.range(&left.without(var));
        let Some((other, other_size, other_life)) = self.extent(state, right) else {
            let is_near_null = Range::new(0, NULL_PAGE / 2 - 1).covers(state.range(right));
            let has_room = |block: &Block| {
                state.entails(&block.size.minus(&left.without(var)), Range::at_least(0))
            };
            let is_inside = offset.hi <= size || state.block(var).is_some_and(has_room);
            // The address past the end of a block does not wrap, so no byte of it has the last one.
            let is_last = right.as_constant() == Some(-1) && Range::new(0, size - 1).covers(offset);
            return is_last || is_near_null && offset.lo >= -NULL_PAGE / 2 && is_inside;
        };
        // A linker may merge two constants, or two functions.
        let may_merge = |var: Var| match var {
            Var::Local(_) => state.block(var).is_some_and(|it| it.allocator == Allocator::Static),
            Var::Global(id) => self.program.globals[id].read_only,
            Var::Function(_)
            | Var::Paired(_)
            | Var::Hidden
            | Var::Measured(_)
            | Var::Uninit(_)
            | Var::Widened(_) => true,
        };
        if may_merge(var) && may_merge(other) {
            return false;
        }
        // Equal pointers would put the start of the other block inside this one.
        let distance = state.range(&left.without(var).minus(&right.without(other)));
        let were_live_together =
            life.max(other_life) <= Life::JustEnded && life.min(other_life) <= Life::Live;
        were_live_together
            && Range::new(1 - other_size, size - 1).covers(distance)
            && size.min(other_size) > 0
    }

    /// The block that `pointer` is an offset from, with its least size and its life.
    fn extent(&self, state: &State, pointer: &Expr) -> Option<(Var, i128, Life)> {
        let var = state.address_in(pointer).filter(|&var| pointer.coefficient(var) == 1)?;
        let (size, life) = match var {
            Var::Paired(_) | Var::Hidden | Var::Measured(_) | Var::Uninit(_) | Var::Widened(_) => {
                return None;
            }
            Var::Function(_) => (1, Life::Live),
            Var::Global(id) => (self.program.globals[id].size.into(), Life::Live),
            Var::Local(_) => {
                state.block(var).map(|block| (state.range(&block.size).lo.max(0), block.life))?
            }
        };
        Some((var, size, life))
    }

    fn test_order(
        &self,
        state: State,
        op: Comparison,
        [left, right]: [&Expr; 2],
        size: u64,
    ) -> Cases {
        let (Comparison::Lt { signed }
        | Comparison::Le { signed }
        | Comparison::AddOverflows { signed }
        | Comparison::SubOverflows { signed }
        | Comparison::MulOverflows { signed }) = op
        else {
            return either(state);
        };
        if let (Some((a, length, _)), Some((b, ..))) =
            (self.extent(&state, left), self.extent(&state, right))
            && a == b
            && matches!(op, Comparison::Lt { signed: false } | Comparison::Le { signed: false })
        {
            let offsets = [left.without(a), right.without(a)];
            let limit = state.block(a).map_or(length.into(), |block| block.size.clone());
            let is_inside = |offset: &Expr| {
                state.range(offset).lo > -NULL_PAGE
                    && state.range(&limit.minus(offset)).lo > -NULL_PAGE
            };
            if offsets.iter().all(is_inside) {
                return test_integers(state, op, &offsets[0], &offsets[1], Range::ANY);
            }
        }
        let mut cases = Vec::new();
        for (state, left) in state.integer_cases(left, size, signed) {
            for (state, right) in state.integer_cases(right, size, signed) {
                cases.extend(test_integers(state, op, &left, &right, Range::of_type(size, signed)));
            }
        }
        cases
    }
}

fn either(state: State) -> Cases {
    vec![(state.clone(), true), (state, false)]
}

fn equal_numbers(mut state: State, left: &Expr, right: &Expr, size: u64) -> Cases {
    let mut difference = left.minus(right);
    let turns = |state: &State, difference: &Expr| state.range(difference).divided(modulus(size));
    if turns(&state, &difference).hi > turns(&state, &difference).lo {
        if state.address_in(left).is_some() {
            return either(state);
        }
        // A side that is renamed loses its ties to wider numbers.
        let fits = |signed: bool| {
            let fits = |value: &&&Expr| {
                state.range(value).shift_into(Range::of_type(size, signed), size).is_some()
            };
            [left, right].iter().filter(fits).count()
        };
        let signed = fits(true) >= fits(false);
        difference =
            state.as_integer(left, size, signed).minus(&state.as_integer(right, size, signed));
    }
    let Some(turns) = turns(&state, &difference).single() else { return vec![(state, false)] };
    let difference = difference.offset(-turns * modulus(size));
    let (mut equal, mut unequal) = (state.clone(), state);
    let side = [Range::at_least(0), Range::at_most(0)]
        .into_iter()
        .find(|&side| equal.entails(&difference, side));
    let may_be_equal =
        equal.numbers.branch(&difference, Range::point(0)) && equal.assume_zero(&difference);
    let may_differ = match side {
        Some(Range { lo: 0, .. }) => unequal.numbers.branch(&difference, Range::at_least(1)),
        Some(_) => unequal.numbers.branch(&difference, Range::at_most(-1)),
        None => unequal.numbers.assume_nonzero(&difference),
    };
    may_be_equal
        .then_some((equal, true))
        .into_iter()
        .chain(may_differ.then_some((unequal, false)))
        .collect()
}

/// Compares two mathematical integers of a type with these `limits`.
fn test_integers(state: State, op: Comparison, left: &Expr, right: &Expr, limits: Range) -> Cases {
    let factor = |value: &Expr| {
        i64::try_from(value.as_constant()?).ok().filter(|f| f.unsigned_abs() < 1 << 20)
    };
    // Inside the range the answer is the flag; outside, its opposite.
    let (value, range, flag) = match op {
        Comparison::Lt { .. } => (left.minus(right), Range::at_most(-1), true),
        Comparison::Le { .. } => (left.minus(right), Range::at_most(0), true),
        Comparison::AddOverflows { .. } => (left.plus(right), limits, false),
        Comparison::SubOverflows { .. } => (left.minus(right), limits, false),
        Comparison::MulOverflows { .. } if let Some(factor) = factor(right) => {
            (left.times(factor), limits, false)
        }
        Comparison::MulOverflows { .. } if let Some(factor) = factor(left) => {
            (right.times(factor), limits, false)
        }
        Comparison::MulOverflows { .. } | Comparison::Eq | Comparison::Ne => return either(state),
    };
    let known = state.range(&value);
    if range.covers(known) {
        return vec![(state, flag)];
    }
    let below = (range.lo > known.lo).then(|| (Range::at_most(range.lo - 1), !flag));
    let above = (range.hi < known.hi).then(|| (Range::at_least(range.hi + 1), !flag));
    let case = |(part, holds): (Range, bool)| {
        let mut state = state.clone();
        (!part.meet(known).is_empty() && state.numbers.branch(&value, part))
            .then_some((state, holds))
    };
    [(range, flag)].into_iter().chain(below).chain(above).filter_map(case).collect()
}
