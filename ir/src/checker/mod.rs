//! Checkers: ordinary functions, called from contracts, that are read as inductive definitions.

use crate::SpanId;

/// Why a function that a contract calls cannot be a checker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidChecker {
    /// "`is_list` cannot be a checker: it writes to memory".
    pub message: String,
    /// The code that is the reason, in the user's source if any of it is.
    pub span: SpanId,
}
