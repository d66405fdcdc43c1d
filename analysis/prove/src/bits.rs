//! Bytes of which only some bits are initialised, as bit-fields leave them, and words of which only the first byte is.
//!
//! Guarantees that such a value can only be moved, resized or masked. To everything else it is uninitialised.

use shapecheck_ir::{BinaryOp, Operand};
use shapecheck_logic::{Block, Cell, Expr, Range, State, Var};

use super::{Prover, Stop};

/// The byte in a wider value, and whether the rest of that is zero.
fn narrowed(value: &Expr) -> Option<(Expr, bool)> {
    let &(var @ Var::Widened(is_zero), _) = value.terms().last()? else { return None };
    Some((value.without(var).wrapped(1), is_zero))
}

fn widened(byte: Option<Expr>, is_zero: bool) -> Expr {
    byte.unwrap_or(Var::Uninit(u8::MAX).into()).plus(&Var::Widened(is_zero).into())
}

fn has_some_bits(byte: &Expr) -> bool {
    byte.uninit_bits() != u8::MAX
}

/// What a load gives of `size` bytes of which only the first is set. Storage for any type is often moved by words.
pub(super) fn lone_byte(block: &Block, offset: u64, size: u64) -> Option<Expr> {
    match &block.part(offset, size).cells[..] {
        [cell] if (cell.offset, cell.size) == (offset, 1) && size > 1 => {
            Some(widened(Some(cell.value.clone()), false))
        }
        _ => None,
    }
}

impl Prover<'_> {
    /// Like `value`, but keeps one that is only partly initialised.
    pub(super) fn raw_value(
        &self,
        state: &State,
        operand: Operand,
        size: u64,
    ) -> Result<Option<Expr>, Stop> {
        match state.held(operand) {
            Some(value) => Ok(Some(value.clone())),
            None => self.value(state, operand, size),
        }
    }

    /// The cells that a store of the operand leaves.
    pub(super) fn stored_cells(
        &self,
        state: &State,
        operand: Operand,
        size: u64,
    ) -> Result<Vec<Cell>, Stop> {
        let Some(value) = self.raw_value(state, operand, size)? else { return Ok(Vec::new()) };
        let Some((byte, is_zero)) = narrowed(&value) else {
            return Ok(vec![Cell { offset: 0, size, value }]);
        };
        let first = has_some_bits(&byte).then_some(Cell { offset: 0, size: 1, value: byte });
        let rest = is_zero.then(|| Cell { offset: 1, size: size - 1, value: Expr::default() });
        Ok(first.into_iter().chain(rest).collect())
    }

    /// `ZeroExtend`, of a value that is not fully initialised.
    pub(super) fn resize_partial(
        &self,
        state: &State,
        operand: Operand,
        [from, to]: [u64; 2],
    ) -> Option<Expr> {
        match (state.held(operand), to) {
            (held, _) if from == to => held.cloned(),
            (byte, _) if from == 1 => Some(widened(byte.cloned(), true)),
            (held, 1) => Some(narrowed(held?)?.0).filter(has_some_bits),
            (held, _) => held.filter(|it| narrowed(it).is_some_and(|it| it.1)).cloned(),
        }
    }

    /// The result of an operator on values that are not both fully initialised, if it fits in a byte.
    pub(super) fn mask(
        &self,
        state: &mut State,
        op: BinaryOp,
        operands: [Operand; 2],
        size: u64,
    ) -> Result<Option<Expr>, Stop> {
        // The uninitialised bits of the first byte, its others if they are known, and whether no further bit is set.
        let parts = |operand: Operand| -> Result<(u8, Option<u8>, bool), Stop> {
            let (byte, is_small) = match self.raw_value(state, operand, size)? {
                Some(value) if let Some((byte, is_zero)) = narrowed(&value) => {
                    (Some(byte), is_zero)
                }
                Some(value) if state.address_in(&value).is_none() => {
                    let is_small = Range::of_type(1, false).covers(state.range(&value));
                    (Some(value), is_small)
                }
                _ => (None, false),
            };
            let byte = byte.filter(|it| !state.is_label(it, 1));
            let uninit = byte.as_ref().map_or(u8::MAX, Expr::uninit_bits);
            let bits = byte.map_or(Some(0), |byte| byte.without(Var::Uninit(uninit)).as_constant());
            Ok((uninit, bits.map(|bits| bits as u8 & !uninit), is_small || size == 1))
        };
        let ((a_uninit, a, a_is_small), (b_uninit, b, b_is_small)) =
            (parts(operands[0])?, parts(operands[1])?);
        let may_be_one = |uninit: u8, bits: Option<u8>| uninit | bits.unwrap_or(u8::MAX);
        let (a_ones, b_ones) = (may_be_one(a_uninit, a), may_be_one(b_uninit, b));
        let (uninit, ones, bits) = match op {
            BinaryOp::And if a_is_small || b_is_small => {
                let ones = a_ones & b_ones;
                ((a_uninit | b_uninit) & ones, ones, a.zip(b).map(|(a, b)| a & b))
            }
            BinaryOp::Or if a_is_small && b_is_small => {
                let set = a.unwrap_or(0) | b.unwrap_or(0);
                ((a_uninit | b_uninit) & !set, a_ones | b_ones, a.zip(b).map(|_| set))
            }
            _ => return Ok(None),
        };
        let known = match bits.or((ones & !uninit == 0).then_some(0)) {
            Some(bits) => {
                Expr::of_bits((bits & !uninit).into(), if uninit == 0 { size } else { 1 })
            }
            None => state.numbers.fresh(Range::new(0, (ones & !uninit).into())).into(),
        };
        if uninit == 0 {
            return Ok(Some(known));
        }
        let byte = Some(known.plus(&Var::Uninit(uninit).into())).filter(has_some_bits);
        Ok(if size == 1 { byte } else { Some(widened(byte, true)) })
    }
}
