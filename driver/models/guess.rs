//! Lets one model be exact for concrete runs, and do more for proofs.

use crate::builtin;

/// Whether to do what std might do, in place of what it surely can. Proofs follow both answers, and
/// concrete runs say no.
pub fn guesses() -> bool {
    builtin::is_proof() && builtin::either()
}

/// For a proof, any index into so many items.
pub fn any_below(length: usize) -> usize {
    let index = builtin::unknown();
    builtin::assume(index < length);
    index
}
