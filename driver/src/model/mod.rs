//! Rust programs as data: types, items and typed MIR, with every path resolved.
//!
//! A [`Store`](crate::store::Store) hands these out. Whatever could not be read is an `Unknown`
//! that carries a reason, so that it costs only the proofs that reach it.

mod item;
mod mir;
mod ty;

pub use item::*;
pub use mir::*;
pub use ty::*;

use shapecheck_ir::{Position, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrateId(pub(crate) u32);

/// An item, a closure or an anonymous constant. Every spelling of one item gives the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Absolute, for a real file.
    pub file: Text,
    pub start: Position,
    pub end: Position,
}

impl Span {
    /// For what the compiler made up.
    pub fn nowhere() -> Span {
        let start = Position { line: 1, column: 1 };
        Span { file: "".into(), start, end: start }
    }

    pub fn contains(&self, other: &Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}
