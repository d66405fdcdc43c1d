//! How a proof of generic code stands for more than the instance that was lowered.

use crate::Text;

/// The bytes that are set aside for an array whose length is a symbol. No address space has more.
pub const ROOM: u64 = 1 << 56;

const PARTIAL: &str = "it is proved only where ";

/// An assumption that leaves out some instances. A function whose proof has one is unproved.
pub fn only_where(condition: &str) -> Text {
    format!("{PARTIAL}{condition}").into()
}

pub fn is_partial(assumption: &str) -> bool {
    assumption.starts_with(PARTIAL)
}

/// The right operand of [`BinaryOp::Measured`](crate::BinaryOp::Measured).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measure {
    /// Names the size or the alignment of one type. With 0, the number is no multiple of any one.
    pub quantity: u16,
    /// The values that the quantity may have, if the number is the quantity itself. Otherwise both are 0.
    pub least: u16,
    pub most: u16,
}

impl Measure {
    /// A sum of multiples of quantities, and of other numbers.
    pub const MIXED: Measure = Measure { quantity: 0, least: 0, most: 0 };
    /// As `most`, it stands for the largest size that any type can have.
    pub const UNBOUNDED: u16 = u16::MAX;

    /// Some multiple of the same quantity.
    pub fn scaled(self) -> Measure {
        Measure { quantity: self.quantity, ..Measure::MIXED }
    }

    /// With no measure, the operator gives a number that depends on nothing.
    pub fn encode(measure: Option<Measure>) -> u128 {
        measure.map_or(0, |it| {
            1 | u128::from(it.quantity) << 8
                | u128::from(it.least) << 24
                | u128::from(it.most) << 40
        })
    }

    /// Fewer than 8 bytes have no room for the values of the quantity, which then may be any.
    pub fn decode(bits: u128) -> Option<Measure> {
        let [quantity, least, most] = [8, 24, 40].map(|shift| (bits >> shift) as u16);
        let measure = Measure { quantity, least, most };
        (bits != 0).then(|| if most == 0 { measure.scaled() } else { measure })
    }
}
