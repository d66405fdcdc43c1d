//! The spelling of operators, which the printer and the parser share.

use crate::{Allocator, BinaryOp, ChoiceKind, Comparison, UnaryOp};

pub const UNARY: &[(&str, UnaryOp)] = &[
    ("zext", UnaryOp::ZeroExtend),
    ("sext", UnaryOp::SignExtend),
    ("label", UnaryOp::Label),
    ("count_ones", UnaryOp::CountOnes),
    ("leading_zeros", UnaryOp::LeadingZeros),
    ("trailing_zeros", UnaryOp::TrailingZeros),
    ("swap_bytes", UnaryOp::SwapBytes),
];

pub const BINARY: &[(&str, BinaryOp)] = &[
    ("add", BinaryOp::Add),
    ("sub", BinaryOp::Sub),
    ("sadd", BinaryOp::SignedAdd),
    ("ssub", BinaryOp::SignedSub),
    ("smul", BinaryOp::SignedMul),
    ("mul", BinaryOp::Mul),
    ("udiv", BinaryOp::Div { signed: false }),
    ("sdiv", BinaryOp::Div { signed: true }),
    ("urem", BinaryOp::Rem { signed: false }),
    ("srem", BinaryOp::Rem { signed: true }),
    ("and", BinaryOp::And),
    ("or", BinaryOp::Or),
    ("xor", BinaryOp::Xor),
    ("with_provenance", BinaryOp::WithProvenance),
    ("measured", BinaryOp::Measured),
    ("measured_like", BinaryOp::MeasuredLike),
    ("shl", BinaryOp::Shl),
    ("ushr", BinaryOp::Shr { signed: false }),
    ("sshr", BinaryOp::Shr { signed: true }),
];

pub const COMPARISONS: &[(&str, Comparison)] = &[
    ("eq", Comparison::Eq),
    ("ne", Comparison::Ne),
    ("ult", Comparison::Lt { signed: false }),
    ("slt", Comparison::Lt { signed: true }),
    ("ule", Comparison::Le { signed: false }),
    ("sle", Comparison::Le { signed: true }),
    ("uadd_overflows", Comparison::AddOverflows { signed: false }),
    ("sadd_overflows", Comparison::AddOverflows { signed: true }),
    ("usub_overflows", Comparison::SubOverflows { signed: false }),
    ("ssub_overflows", Comparison::SubOverflows { signed: true }),
    ("umul_overflows", Comparison::MulOverflows { signed: false }),
    ("smul_overflows", Comparison::MulOverflows { signed: true }),
];

pub const CHOICES: &[(&str, ChoiceKind)] = &[
    ("even", ChoiceKind::Even),
    ("repeat", ChoiceKind::Repeat),
    ("failure", ChoiceKind::Failure),
    ("model", ChoiceKind::Model),
    ("sketch", ChoiceKind::Sketch),
];

/// All but `custom N`.
pub const ALLOCATORS: &[(&str, Allocator)] = &[
    ("stack", Allocator::Stack),
    ("static", Allocator::Static),
    ("malloc", Allocator::Malloc),
    ("rust", Allocator::RustGlobal),
];

pub fn spelling<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|(_, entry)| entry == value).map_or("?", |(word, _)| word)
}

pub fn meaning<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(entry, _)| *entry == word).map(|&(_, value)| value)
}

pub fn is_word_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
