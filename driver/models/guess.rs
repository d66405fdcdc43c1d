//! Lets one model be exact for concrete runs, and do more for proofs.

use crate::builtin;

/// Whether to do what std might do, in place of what it surely can. Proofs follow both answers, and
/// concrete runs say no.
pub fn guesses() -> bool {
    builtin::is_proof() && builtin::either()
}
