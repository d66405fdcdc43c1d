//! The shape analysis of one root.

mod proof;

pub use proof::{Alarm, Proof};
