//! Reads values, which wrap at the size of their cell, as the integers that they stand for.
//!
//! Guarantees that what it gives covers every value of the state.

use crate::{Block, Expr, Range, Read, State, Var, modulus};

/// Keeps every later product within an `i128`.
pub const LARGEST_COEFFICIENT: u64 = 1 << 20;

impl State {
    /// The integer that `size` bytes holding `value` stand for. If the value may have wrapped, it
    /// gets a new name wherever it is held, so that later tests agree with this one.
    pub fn as_integer(&mut self, value: &Expr, size: u64, signed: bool) -> Expr {
        let limits = Range::of_type(size, signed);
        if let Some(integer) = self.unwrapped(value, limits, size) {
            return integer;
        }
        let renamed = Expr::from(self.numbers.fresh(limits));
        if self.address_in(value).is_none() {
            // The two agree in their low bytes. So with `x` renamed, `n - x` is too.
            let is_lone = |&var: &Var| {
                let sizes = self.roots.iter().map(|root| (&root.value, root.size));
                let cells = self.blocks.iter().flat_map(|entry| &entry.1.cells);
                let held = sizes.chain(cells.map(|cell| (&cell.value, cell.size)));
                held.filter(|it| it.0.mentions(var) && it.1 == size).count() == self.mentions(var)
            };
            let lone = value
                .base()
                .filter(is_lone)
                .map(|var| (var, renamed.clone().offset(-value.constant)));
            self.for_each_value_mut(|held, held_size| match &lone {
                Some((var, new)) if held.mentions(*var) && held_size == size => {
                    held.substitute(*var, new);
                    *held = std::mem::take(held).wrapped(size);
                }
                _ if held == value && held_size == size => *held = renamed.clone(),
                _ => {}
            });
            for other in self.take_unequal(value, size) {
                let other = self.as_integer(&other, size, signed);
                // Were they equal now, they would agree in their low bytes.
                let _ = self.numbers.assume_nonzero(&renamed.minus(&other));
            }
        }
        renamed
    }

    /// Retracts the disequalities between `value` and other variables that differ from it in `size` bytes, and gives those.
    fn take_unequal(&mut self, value: &Expr, size: u64) -> Vec<Expr> {
        let turn = Range::new(1 - modulus(size), modulus(size) - 1);
        let other = |sum: &Expr| {
            let sides = [value.minus(sum), value.plus(sum)];
            let is_variable = |it: &Expr| it.base().is_some_and(|var| !value.mentions(var));
            sides.into_iter().find(is_variable).filter(|_| turn.covers(self.numbers.range(sum)))
        };
        let found: Vec<(Expr, Expr)> = self
            .numbers
            .nonzero
            .iter()
            .filter_map(|sum| Some((sum.clone(), other(sum)?)))
            .collect();
        self.numbers.nonzero.retain(|sum| found.iter().all(|it| it.0 != *sum));
        found.into_iter().map(|it| it.1).collect()
    }

    /// The integer within `limits` that `size` bytes holding `value` are sure to stand for.
    pub fn unwrapped(&self, value: &Expr, limits: Range, size: u64) -> Option<Expr> {
        let range = self.range(value);
        let shift = range.shift_into(limits, size);
        let shift = shift.or_else(|| self.numbers.entails(value, range, limits).then_some(0))?;
        Some(value.clone().offset(shift))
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
                    case.numbers.branch(&shifted, side).then_some((case, shifted))
                })
                .collect(),
            _ => {
                let integer = self.as_integer(value, size, signed);
                vec![(self, integer)]
            }
        }
    }

    /// Whether `value` names a block in one byte. Its bits count as uninitialised.
    pub fn is_label(&self, value: &Expr, size: u64) -> bool {
        size == 1 && self.address_in(value).is_some()
    }

    /// Like `Block::read`, but a label among other bytes is junk.
    pub fn read(&self, block: &Block, offset: u64, size: u64) -> Read {
        let has_label = || {
            let cells =
                block.cells.iter().filter(|it| (offset..offset + size).contains(&it.offset));
            cells.into_iter().any(|cell| self.is_label(&cell.value, cell.size))
        };
        match block.read(offset, size) {
            Read::Opaque if has_label() => Read::Junk,
            read => read,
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

    /// The range of `value` as an integer of its type.
    pub fn typed_range(&self, value: &Expr, size: u64, signed: bool) -> Range {
        let (limits, range) = (Range::of_type(size, signed), self.range(value));
        range.shift_into(limits, size).map_or(limits, |shift| range.shifted(shift))
    }
}
