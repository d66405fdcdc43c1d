//! The meaning of each operator on plain bits. Inputs and results are truncated to `size` bytes.

use crate::{BinaryOp, Comparison, UnaryOp};

/// The bits of a value of each size. To look one up is quicker than a shift of this width.
static MASKS: [u128; 17] = {
    let (mut masks, mut size) = ([0; 17], 1);
    while size < masks.len() {
        masks[size] = masks[size - 1] << 8 | 0xff;
        size += 1;
    }
    masks
};

#[inline]
pub fn truncate(bits: u128, size: u8) -> u128 {
    bits & MASKS[usize::from(size)]
}

#[inline]
pub fn to_signed(bits: u128, size: u8) -> i128 {
    let spare = 128 - 8 * u32::from(size);
    ((bits << spare) as i128) >> spare
}

impl UnaryOp {
    pub fn apply(self, value: u128, size: u8, result_size: u8) -> u128 {
        let value = truncate(value, size);
        let width = 8 * u32::from(size);
        let result = match self {
            UnaryOp::ZeroExtend | UnaryOp::Label => value,
            UnaryOp::SignExtend => to_signed(value, size) as u128,
            UnaryOp::CountOnes => value.count_ones().into(),
            UnaryOp::LeadingZeros => (value.leading_zeros() - (128 - width)).into(),
            UnaryOp::TrailingZeros => value.trailing_zeros().min(width).into(),
            UnaryOp::SwapBytes => value.swap_bytes() >> (128 - width),
        };
        truncate(result, result_size)
    }
}

impl BinaryOp {
    /// `None` for a division by zero.
    #[inline]
    pub fn apply(self, left: u128, right: u128, size: u8) -> Option<u128> {
        let (left, right) = (truncate(left, size), truncate(right, size));
        let (signed_left, signed_right) = (to_signed(left, size), to_signed(right, size));
        let count = right as u32 & (8 * u32::from(size) - 1);
        let result = match self {
            BinaryOp::Add | BinaryOp::SignedAdd => left.wrapping_add(right),
            BinaryOp::Sub | BinaryOp::SignedSub => left.wrapping_sub(right),
            BinaryOp::Mul | BinaryOp::SignedMul => left.wrapping_mul(right),
            BinaryOp::Div { .. } | BinaryOp::Rem { .. } if right == 0 => return None,
            BinaryOp::Div { signed: false } => left / right,
            BinaryOp::Div { signed: true } => signed_left.wrapping_div(signed_right) as u128,
            BinaryOp::Rem { signed: false } => left % right,
            BinaryOp::Rem { signed: true } => signed_left.wrapping_rem(signed_right) as u128,
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::WithProvenance | BinaryOp::Measured | BinaryOp::MeasuredLike => left,
            BinaryOp::Shl => left << count,
            BinaryOp::Shr { signed: false } => left >> count,
            BinaryOp::Shr { signed: true } => (signed_left >> count) as u128,
        };
        Some(truncate(result, size))
    }

    /// The operator that gives the same bits, and promises nothing about overflow.
    pub fn wrapping(self) -> BinaryOp {
        match self {
            BinaryOp::SignedAdd => BinaryOp::Add,
            BinaryOp::SignedSub => BinaryOp::Sub,
            BinaryOp::SignedMul => BinaryOp::Mul,
            other => other,
        }
    }

    #[inline]
    pub fn divides(self) -> bool {
        matches!(self, BinaryOp::Div { .. } | BinaryOp::Rem { .. })
    }
}

impl Comparison {
    #[inline]
    pub fn apply(self, left: u128, right: u128, size: u8) -> bool {
        let (a, b) = (truncate(left, size), truncate(right, size));
        let (signed_a, signed_b) = (to_signed(a, size), to_signed(b, size));
        let too_big = |exact: Option<u128>| exact.is_none_or(|n| truncate(n, size) != n);
        let too_wide = |exact: Option<i128>| exact.is_none_or(|n| to_signed(n as u128, size) != n);
        match self {
            Comparison::Eq => a == b,
            Comparison::Ne => a != b,
            Comparison::Lt { signed: false } => a < b,
            Comparison::Lt { signed: true } => signed_a < signed_b,
            Comparison::Le { signed: false } => a <= b,
            Comparison::Le { signed: true } => signed_a <= signed_b,
            Comparison::AddOverflows { signed: false } => too_big(a.checked_add(b)),
            Comparison::SubOverflows { signed: false } => too_big(a.checked_sub(b)),
            Comparison::MulOverflows { signed: false } => too_big(a.checked_mul(b)),
            Comparison::AddOverflows { signed: true } => too_wide(signed_a.checked_add(signed_b)),
            Comparison::SubOverflows { signed: true } => too_wide(signed_a.checked_sub(signed_b)),
            Comparison::MulOverflows { signed: true } => too_wide(signed_a.checked_mul(signed_b)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_operators_agree_with_rust() {
        for a in 0..=u8::MAX {
            for b in 0..=u8::MAX {
                let (x, y, sa, sb) = (u128::from(a), u128::from(b), a as i8, b as i8);
                let quotient = (b != 0).then(|| u128::from(sa.wrapping_div(sb) as u8));
                assert_eq!(BinaryOp::Div { signed: true }.apply(x, y, 1), quotient);
                let shifted = u128::from(sa.wrapping_shr(b.into()) as u8);
                assert_eq!(BinaryOp::Shr { signed: true }.apply(x, y, 1), Some(shifted));
                assert_eq!(Comparison::Lt { signed: true }.apply(x, y, 1), sa < sb);
                let overflows = sa.checked_mul(sb).is_none();
                assert_eq!(Comparison::MulOverflows { signed: true }.apply(x, y, 1), overflows);
                assert_eq!(Comparison::SubOverflows { signed: false }.apply(x, y, 1), a < b);
            }
            assert_eq!(UnaryOp::LeadingZeros.apply(a.into(), 1, 4), a.leading_zeros().into());
            assert_eq!(UnaryOp::SignExtend.apply(a.into(), 1, 2), (a as i8 as u16).into());
        }
    }
}
