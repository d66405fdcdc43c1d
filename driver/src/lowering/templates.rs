//! Reads the bytes that `format_args!` makes of its text.

use crate::model::{Body, ConstValue, Constant, Operand, Rvalue, StatementKind, Ty};

/// Whether some constant of this type, read as a template, picks an argument by its index. If none does,
/// each argument is formatted once, in order.
pub(super) fn may_pick_arguments(body: &Body, template: &Ty) -> bool {
    body.blocks.iter().flat_map(|block| &block.statements).any(|statement| match &statement.kind {
        StatementKind::Assign(_, Rvalue::Use(Operand::Const(Constant { ty, value })))
            if ty == template =>
        {
            !matches!(value, ConstValue::Bytes(bytes) if picks_argument(bytes) == Some(false))
        }
        _ => false,
    })
}

/// A part starts with the length of a text, or with `0b11` and a bit for each field of a placeholder.
fn picks_argument(mut bytes: &[u8]) -> Option<bool> {
    loop {
        let length = match usize::from(*bytes.first()?) {
            0 => return Some(false),
            kind @ ..0x80 => 1 + kind,
            0x80 => 3 + usize::from(u16::from_le_bytes([*bytes.get(1)?, *bytes.get(2)?])),
            kind if kind & 8 != 0 => return Some(true),
            kind => 1 + 4 * (kind & 1) + (kind & 2) + (kind & 4) / 2,
        };
        bytes = bytes.get(length..)?;
    }
}
