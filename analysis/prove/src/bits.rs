//! Bytes of which only some bits are initialised, as bit-fields leave them.
//!
//! Guarantees that such a byte can only be moved or masked. To everything else it is uninitialised.

use shapecheck_ir::{BinaryOp, Operand};
use shapecheck_logic::{Expr, Range, State, Var};

use super::{Prover, Stop};

impl Prover<'_> {
    /// Like `value`, but keeps a byte that is only partly initialised.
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

    /// The result of an operator on bytes that are not both fully initialised.
    pub(super) fn mask_byte(
        &self,
        state: &mut State,
        op: BinaryOp,
        operands: [Operand; 2],
    ) -> Result<Option<Expr>, Stop> {
        let parts = |operand: Operand| -> Result<(u8, Option<u8>), Stop> {
            let value = self.raw_value(state, operand, 1)?;
            let uninit = value.as_ref().map_or(u8::MAX, Expr::uninit_bits);
            let bits =
                value.map_or(Some(0), |value| value.without(Var::Uninit(uninit)).as_constant());
            Ok((uninit, bits.map(|bits| bits as u8 & !uninit)))
        };
        let ((a_uninit, a), (b_uninit, b)) = (parts(operands[0])?, parts(operands[1])?);
        let may_be_one = |uninit: u8, bits: Option<u8>| uninit | bits.unwrap_or(u8::MAX);
        let (a_ones, b_ones) = (may_be_one(a_uninit, a), may_be_one(b_uninit, b));
        let (uninit, ones, bits) = match op {
            BinaryOp::And => {
                let ones = a_ones & b_ones;
                ((a_uninit | b_uninit) & ones, ones, a.zip(b).map(|(a, b)| a & b))
            }
            BinaryOp::Or => (a_uninit | b_uninit, a_ones | b_ones, a.zip(b).map(|(a, b)| a | b)),
            _ => return Ok(None),
        };
        let known =
            match bits.filter(|_| ones & !uninit != 0).or((ones & !uninit == 0).then_some(0)) {
                Some(bits) => Expr::of_bits((bits & !uninit).into(), 1),
                None => state.numbers.fresh(Range::new(0, (ones & !uninit).into())).into(),
            };
        Ok(match uninit {
            0 => Some(known),
            u8::MAX => None,
            _ => Some(known.plus(&Var::Uninit(uninit).into())),
        })
    }
}
