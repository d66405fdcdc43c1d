//! Integer and pointer arithmetic on symbolic values.
//!
//! Guarantees a result that covers the wrapped one. Sums stay exact; other operators give a range
//! (Cousot and Cousot, 1977).

use shapecheck_ir::{BinaryOp, Operand, Reg, UnaryOp};
use shapecheck_logic::{Expr, LARGEST_COEFFICIENT, Range, State};

use super::addresses::{as_number, is_within_block, on_addresses};
use super::arrays::relate;
use super::{Prover, Refinement, Stop};
use super::{digits, powers, wide};

impl Prover<'_> {
    pub(super) fn unary(
        &mut self,
        mut state: State,
        dest: Reg,
        op: UnaryOp,
        (operand, size): (Operand, u64),
        out: &mut Vec<State>,
    ) -> Result<(), Stop> {
        let dest_size = self.size_of(dest);
        let is_address = |it: &&Expr| state.address_in(it).is_some_and(|var| **it == var.into());
        let result = match (self.value(&state, operand, size)?, op) {
            (_, UnaryOp::Label) if let Some(value) = state.held(operand).filter(is_address) => {
                Some(value.clone())
            }
            (None, UnaryOp::ZeroExtend) => self.resize_partial(&state, operand, [size, dest_size]),
            (None, _) => None,
            (Some(value), _) if let Some(constant) = value.as_constant() => Some(Expr::of_bits(
                op.apply(constant as u128, size as u8, dest_size as u8),
                dest_size,
            )),
            (Some(value), UnaryOp::CountOnes)
                if size <= 8 && state.address_in(&value).is_none() =>
            {
                self.assign_cases(powers::count_ones(state, &value, size), dest, out);
                return Ok(());
            }
            (Some(value), UnaryOp::LeadingZeros)
                if size <= 8 && state.address_in(&value).is_none() =>
            {
                let number = state.as_integer(&value, size, false);
                let length = state.bit_length(&number, Range::of_type(size, false).hi);
                Some(length.times(-1).offset(8 * size))
            }
            (Some(_), UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros) => {
                Some(state.number_within(Range::new(0, 8 * i128::from(size))).wrapped(dest_size))
            }
            (Some(value), UnaryOp::ZeroExtend | UnaryOp::SignExtend) if size == dest_size => {
                Some(value)
            }
            (Some(value), _) if op == UnaryOp::SwapBytes || state.address_in(&value).is_some() => {
                Some(state.unknown())
            }
            (Some(value), _) if size > 8 => Some(wide::truncated(&mut state, value)),
            (Some(value), _) if dest_size < size => Some(value),
            (Some(value), _) => {
                self.assign_cases(
                    state.integer_cases(&value, size, op == UnaryOp::SignExtend),
                    dest,
                    out,
                );
                return Ok(());
            }
        };
        self.assign(&mut state, dest, result);
        out.push(state);
        Ok(())
    }

    fn assign_cases(&self, cases: Vec<(State, Expr)>, dest: Reg, out: &mut Vec<State>) {
        for (mut state, value) in cases {
            self.assign(&mut state, dest, Some(value));
            out.extend(state.settle(&self.grammar).then_some(state));
        }
    }

    /// Keeps the runs on which a signed operator does not overflow, if this attempt may assume that.
    /// Returns whether any are left. Any other attempt lets it wrap, but still lists the assumption,
    /// since an optimiser need not.
    fn rule_out_overflow(
        &mut self,
        state: &mut State,
        op: BinaryOp,
        operands: [Operand; 2],
        size: u64,
    ) -> Result<bool, Stop> {
        let is_assumed = self.settings.refinement == Some(Refinement::Signs);
        let limits = Range::of_type(size, true);
        let mut result = Expr::default();
        for (operand, factor) in
            operands.into_iter().zip([1, if op == BinaryOp::SignedAdd { 1 } else { -1 }])
        {
            let value = self.value(state, operand, size)?;
            let Some(value) = value.filter(|value| state.address_in(value).is_none()) else {
                return Ok(true);
            };
            let value = match state.range(&value).shift_into(limits, size) {
                Some(shift) => value.offset(shift),
                None if is_assumed => state.as_integer(&value, size, true),
                None => {
                    self.note_overflow();
                    return Ok(true);
                }
            };
            result = result.plus_times(&value, factor);
        }
        if limits.covers(state.range(&result)) {
            return Ok(true);
        }
        self.note_overflow();
        Ok(!is_assumed || state.numbers.assume(&result, limits))
    }

    fn note_overflow(&mut self) {
        self.proof.may_overflow = true;
        self.proof.assumptions.insert("signed sums and differences in C do not overflow".into());
    }

    /// A product always wraps. The assumption is listed unless its factors are seen to be small enough.
    fn note_product(
        &mut self,
        state: &State,
        factors: [Operand; 2],
        size: u64,
    ) -> Result<(), Stop> {
        let (left, right) =
            (self.value(state, factors[0], size)?, self.value(state, factors[1], size)?);
        let Some((left, right)) = left.zip(right) else { return Ok(()) };
        let fits = size <= 8 && {
            let [a, b] = [left, right].map(|value| state.typed_range(&value, size, true));
            Range::of_type(size, true).covers(a.times(b.lo).hull(a.times(b.hi)))
        };
        self.proof
            .assumptions
            .extend((!fits).then(|| "signed products in C do not overflow".into()));
        Ok(())
    }

    pub(super) fn binary(
        &mut self,
        mut state: State,
        dest: Reg,
        op: BinaryOp,
        operands: [Operand; 2],
        out: &mut Vec<State>,
    ) -> Result<(), Stop> {
        let size = self.size_of(dest);
        match op {
            BinaryOp::SignedMul => self.note_product(&state, operands, size)?,
            _ if op == op.wrapping() => {}
            _ if size > 8 => self.note_overflow(),
            _ if self.rule_out_overflow(&mut state, op, operands, size)? => {}
            _ => return Ok(()),
        }
        let op = op.wrapping();
        if op.divides() {
            self.require_initialised(&mut state, operands[1], size)?;
        }
        let needs_alignment = matches!(
            op,
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::Shr { .. }
        ) || op == BinaryOp::WithProvenance
            && operands[1] == Operand::Const(0);
        for mut state in self.focus(state, if needs_alignment { &operands } else { &[] }) {
            let values = self.value(&state, operands[0], size)?.zip(self.value(
                &state,
                operands[1],
                size,
            )?);
            if let Some((left, right)) = &values
                && let Some(cases) = powers::cases_of(&state, op, [left, right], size)
            {
                self.assign_cases(cases, dest, out);
                continue;
            }
            let result = match values {
                None => self.mask(&mut state, op, operands, size)?,
                Some((left, right)) => {
                    let is_measured = matches!(op, BinaryOp::Measured | BinaryOp::MeasuredLike)
                        || left.measure().or(right.measure()).is_some();
                    let is_linear =
                        is_measured || left.terms().is_empty() || right.terms().is_empty();
                    self.has_product |= op == BinaryOp::Mul && !is_linear;
                    let result = match is_measured {
                        true => self.on_measures(&mut state, op, [&left, &right], size),
                        false => on_numbers(&mut state, op, [&left, &right], size),
                    };
                    // Dividing by zero ends the run.
                    if result.is_none() {
                        continue;
                    }
                    result
                }
            };
            let is_indexing = op == BinaryOp::Add && matches!(operands[1], Operand::Reg(_));
            let array = result
                .as_ref()
                .filter(|it| is_indexing && it.measure().is_none())
                .and_then(|value| state.address_in(value));
            if let Some(block) = array.and_then(|var| state.block_mut(var)) {
                block.is_indexed = true;
            }
            if let Some(var) = result.as_ref().and_then(|value| state.address_in(value))
                && self.has_runs()
            {
                let (function, body) = (self.current().function, self.current().body);
                if let step @ 1.. = self.steps.of(function, body, dest) {
                    self.note_step(&mut state, var, step);
                }
            }
            self.assign(&mut state, dest, result);
            // A join would forget the stride of an index, so short arrays are taken an element at a time.
            out.extend(
                self.focus_exactly(state, Option::as_slice(&array.map(|_| Operand::Reg(dest)))),
            );
        }
        Ok(())
    }
}

/// `None` if it divides by zero.
pub(super) fn on_numbers(
    state: &mut State,
    op: BinaryOp,
    [left, right]: [&Expr; 2],
    size: u64,
) -> Option<Expr> {
    match left.as_constant().zip(right.as_constant()) {
        Some((left, right)) => {
            op.apply(left as u128, right as u128, size as u8).map(|bits| Expr::of_bits(bits, size))
        }
        None if size > 8 => Some(wide::binary(state, op, [left, right])),
        None => Some(symbolic(state, op, left, right, size)),
    }
}

fn symbolic(state: &mut State, op: BinaryOp, left: &Expr, right: &Expr, size: u64) -> Expr {
    let commutes = matches!(op, BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
    let (left, right) =
        if commutes && left.as_constant().is_some() { (right, left) } else { (left, right) };
    if size == state.pointer_size
        && state.address_in(left).or(state.address_in(right)).is_some()
        && let Some(result) = on_addresses(state, op, [left, right])
    {
        return result;
    }
    let [left, right] = &[left, right].map(|value| as_number(state, value));
    let small = |factor: i128| {
        i64::try_from(factor).ok().filter(|f| f.unsigned_abs() <= LARGEST_COEFFICIENT)
    };
    let count = |count: i128| count & (8 * i128::from(size) - 1);
    let exact = match (op, right.as_constant()) {
        // An address that has left its block, or has none, is a number that leads to no block.
        (BinaryOp::WithProvenance, _) => {
            let mut addresses = left.vars().filter(|&var| state.address_in(&var.into()).is_some());
            addresses.all(|var| right.mentions(var)).then(|| left.clone())
        }
        (BinaryOp::Add, _) => Some(left.plus(right)),
        (BinaryOp::Sub, _) => Some(left.minus(right)),
        (BinaryOp::Mul, Some(factor)) => small(factor).map(|factor| left.times(factor)),
        (BinaryOp::Shl, Some(shift)) => small(1 << count(shift))
            .map(|factor| left.times(factor))
            .filter(|it| it.largest_coefficient() <= LARGEST_COEFFICIENT)
            .or_else(|| state.shifted_digit(left, count(shift) as u32)),
        (BinaryOp::Or | BinaryOp::Xor, Some(0)) | (BinaryOp::And, Some(-1)) => Some(left.clone()),
        (BinaryOp::Xor, Some(-1)) => Some(left.times(-1).offset(-1)),
        (BinaryOp::Xor, Some(1)) if Range::new(0, 1).covers(state.range(left)) => {
            Some(left.times(-1).offset(1))
        }
        (BinaryOp::Or | BinaryOp::Xor, _)
            if possible_bits(state, left, size) & possible_bits(state, right, size) == 0 =>
        {
            Some(left.plus(right))
        }
        (BinaryOp::Rem { signed }, Some(divisor @ 1..))
            if state.address_in(left).is_none()
                && state.typed_range(left, size, signed).lo >= 0 =>
        {
            let left = state.as_integer(left, size, signed);
            state.remainder(&left, divisor)
        }
        (BinaryOp::And, Some(mask)) if state.address_in(left).is_none() => {
            match (mask + 1, -mask) {
                (low, _) if low.count_ones() == 1 => state.remainder(left, low),
                (_, high)
                    if high.count_ones() == 1
                        && Range::new(0, high - 1).covers(state.range(left)) =>
                {
                    Some(0.into())
                }
                (_, high) if high.count_ones() == 1 => {
                    let rounded =
                        quotient(state, left, high, size, false).filter(|_| small(high).is_some());
                    rounded.map(|it| it.times(high as i64))
                }
                _ => None,
            }
        }
        (BinaryOp::Or, Some(mask)) if state.address_in(left).is_none() => {
            digits::with_high_bits(state, left, mask)
        }
        (BinaryOp::Div { signed }, Some(divisor @ 1..)) => {
            quotient(state, left, divisor, size, signed)
        }
        (BinaryOp::Shr { signed }, Some(shift)) => {
            quotient(state, left, 1 << count(shift), size, signed)
        }
        _ => None,
    };
    match exact {
        Some(value) => state.tame(value),
        None if op == BinaryOp::WithProvenance && is_within_block(state, left) => {
            state.number_within(Range::new(1, Range::of_type(size, false).hi))
        }
        None if op == BinaryOp::WithProvenance => state.unknown(),
        None => {
            let range = result_range(state, op, left, right, size);
            let result = state.number_within(range);
            relate(state, op, [left, right], &result, size);
            result
        }
    }
}

/// A mask of all the bits that may be set in a number. `high << 6 | low & 0x3f` is a sum, as its parts share none.
fn possible_bits(state: &State, value: &Expr, size: u64) -> u64 {
    let all = Range::of_type(size, false).hi as u64;
    if state.address_in(value).is_some() {
        return all;
    }
    if let Some(constant) = value.as_constant() {
        return constant as u64 & all;
    }
    let highest = state.typed_range(value, size, false).hi as u64;
    let lowest = (value.common_factor() | value.constant as u64).trailing_zeros();
    u64::MAX.unbounded_shr(highest.leading_zeros()) & u64::MAX.unbounded_shl(lowest)
}

/// Division rounds towards zero, so of a negative number only one that leaves no remainder is exact, as that
/// of a pointer difference is.
fn quotient(
    state: &mut State,
    value: &Expr,
    divisor: i128,
    size: u64,
    signed: bool,
) -> Option<Expr> {
    let value = state.unwrapped(value, Range::of_type(size, signed), size)?;
    let exact = value.divided(i64::try_from(divisor).ok()?);
    let is_natural =
        state.address_in(&value).is_none() && state.entails(&value, Range::at_least(0));
    exact.or_else(|| is_natural.then(|| state.quotient(&value, divisor))?)
}

fn result_range(state: &State, op: BinaryOp, left: &Expr, right: &Expr, size: u64) -> Range {
    let ranges = |signed: bool| [left, right].map(|value| state.typed_range(value, size, signed));
    let counts = Range::new(0, 8 * i128::from(size) - 1);
    let count = Some(ranges(false)[1]).filter(|&count| counts.covers(count)).unwrap_or(counts);
    let range = match op {
        BinaryOp::And => {
            let [a, b] = ranges(false);
            Range::new(0, a.hi.min(b.hi))
        }
        BinaryOp::Or | BinaryOp::Xor => {
            let [a, b] = ranges(false);
            let ones = ((a.hi | b.hi) as u128 + 1).next_power_of_two() as i128 - 1;
            Range::new(if op == BinaryOp::Or { a.lo.max(b.lo) } else { 0 }, ones)
        }
        BinaryOp::Mul => {
            let [a, b] = ranges(true);
            a.times(b.lo).hull(a.times(b.hi))
        }
        BinaryOp::Rem { signed } => {
            let [a, b] = ranges(signed);
            let most = (b.lo.abs().max(b.hi.abs()) - 1).max(0);
            Range::new(a.lo.clamp(-most, 0), a.hi.clamp(0, most))
        }
        BinaryOp::Div { signed } => match ranges(signed) {
            [a, b] if b.lo > 0 => {
                Range::new((a.lo / b.lo).min(a.lo / b.hi), (a.hi / b.lo).max(a.hi / b.hi))
            }
            _ => Range::ANY,
        },
        BinaryOp::Shl => {
            let [a, _] = ranges(false);
            a.times(1 << count.lo).hull(a.times(1 << count.hi))
        }
        BinaryOp::Shr { signed } => {
            let [a, _] = ranges(signed);
            Range::new(
                (a.lo >> count.lo).min(a.lo >> count.hi),
                (a.hi >> count.lo).max(a.hi >> count.hi),
            )
        }
        BinaryOp::Add
        | BinaryOp::Sub
        | BinaryOp::SignedAdd
        | BinaryOp::SignedSub
        | BinaryOp::SignedMul
        | BinaryOp::WithProvenance
        | BinaryOp::Measured
        | BinaryOp::MeasuredLike => Range::ANY,
    };
    let fits = [true, false].into_iter().any(|signed| Range::of_type(size, signed).covers(range));
    if fits && range != Range::of_type(size, false) { range } else { Range::ANY }
}
