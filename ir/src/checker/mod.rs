//! Checkers: ordinary functions, called from contracts, that are read as inductive definitions
//! (Chang, Rival and Necula, 2007).
//!
//! A definition is itself IR, in a normal form: a tree of tests on parameters and on cells, each
//! read once and claimed, whose leaves are its rules. A rule holds if all the definitions that it
//! calls do, and no cell may be claimed twice, which is what separation means.

mod compile;
mod contracts;
mod overlap;
mod search;

use crate::SpanId;
pub(crate) use contracts::copy_callees_of_contracts;
pub use contracts::{add_bypasses, compile_checkers};

/// Why a function that a contract calls cannot be a checker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidChecker {
    /// "`is_list` cannot be a checker: it writes to memory".
    pub message: String,
    /// The code that is the reason, in the user's source if any of it is.
    pub span: SpanId,
}
