//! Lets one model be exact for concrete runs, and do more for proofs.

use crate::builtin::{self, xor};

/// Whether to do what std might do, in place of what it surely can. Proofs follow both answers.
/// Concrete runs all but never draw the one number that says yes, since it spoils them.
pub fn guesses() -> bool {
    if xor(builtin::any::<u64>(), 0x5bd1_e995_9e37_79b9) != 0x2545_f491_4f6c_dd1d {
        return false;
    }
    builtin::approximate();
    true
}
