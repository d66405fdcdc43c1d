//! Concrete values, which know which of their bits are initialised.

use shapecheck_ir::arithmetic::truncate;
use shapecheck_ir::{BinaryOp, Comparison, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub bits: u128,
    /// A one for each uninitialised bit.
    pub uninit: u128,
    /// Whether it was computed from something that is not modelled.
    pub guessed: bool,
    /// Whether it is the address of something that it does not have the provenance of.
    pub is_bare: bool,
}

impl Value {
    pub const UNINIT: Value = Value { bits: 0, uninit: u128::MAX, guessed: false, is_bare: false };

    #[inline]
    pub fn of(bits: u128) -> Value {
        Value { bits, uninit: 0, guessed: false, is_bare: false }
    }

    /// What memory keeps for each byte, beside its bits.
    #[inline]
    pub(super) fn marks(self) -> u8 {
        u8::from(self.guessed) | u8::from(self.is_bare) << 1
    }

    #[inline]
    pub(super) fn truncated(self, size: u8) -> Value {
        Value { bits: truncate(self.bits, size), uninit: truncate(self.uninit, size), ..self }
    }

    pub(super) fn unary(self, op: UnaryOp, size: u8, result_size: u8) -> Value {
        let uninit = match op {
            UnaryOp::ZeroExtend | UnaryOp::SignExtend | UnaryOp::Label | UnaryOp::SwapBytes => {
                op.apply(self.uninit, size, result_size)
            }
            UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros => {
                all_if(truncate(self.uninit, size) != 0, result_size)
            }
        };
        Value { bits: op.apply(self.bits, size, result_size), uninit, ..self }
    }

    /// Masks and shifts are exact, so that a bit-field can be set in an uninitialised word.
    #[inline]
    pub(super) fn binary(self, op: BinaryOp, other: Value, size: u8) -> Option<Value> {
        let (a, b) = (self.truncated(size), other.truncated(size));
        let either = a.uninit | b.uninit;
        let uninit = match op.wrapping() {
            BinaryOp::And => either & (a.bits | a.uninit) & (b.bits | b.uninit),
            BinaryOp::Or => either & (!a.bits | a.uninit) & (!b.bits | b.uninit),
            BinaryOp::Xor => either,
            BinaryOp::WithProvenance | BinaryOp::Measured | BinaryOp::MeasuredLike => a.uninit,
            BinaryOp::Shl | BinaryOp::Shr { .. } if b.uninit == 0 => {
                op.apply(a.uninit, b.bits, size)?
            }
            // A carry only travels upwards.
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
                truncate(either | either.wrapping_neg(), size)
            }
            _ => all_if(either != 0, size),
        };
        let bits = op.apply(a.bits, b.bits, size)?;
        Some(Value { bits, uninit, guessed: a.guessed || b.guessed, is_bare: false })
    }

    #[inline]
    pub(super) fn compare(self, op: Comparison, other: Value, size: u8) -> Value {
        Value {
            bits: op.apply(self.bits, other.bits, size).into(),
            uninit: (truncate(self.uninit | other.uninit, size) != 0).into(),
            guessed: self.guessed || other.guessed,
            is_bare: false,
        }
    }
}

fn all_if(condition: bool, size: u8) -> u128 {
    if condition { truncate(u128::MAX, size) } else { 0 }
}
