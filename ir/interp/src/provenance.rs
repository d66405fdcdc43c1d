//! How far a run depends on what the caller of an export provides.

use super::{Machine, Value};

/// It says something only if the environment asks for it. Every such run is `approximate`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Provenance {
    pub(super) is_traced: bool,
    /// How often the caller's values decided a branch or a length in the export's code.
    pub decisions: u64,
    /// How often that code compared two of its addresses.
    pub comparisons: u64,
    /// Whether the latest value that was branched on, or used as an address, is the caller's.
    pub latest_is_guessed: bool,
}

impl Machine<'_> {
    pub fn provenance(&self) -> Provenance {
        self.provenance
    }

    #[inline]
    pub(super) fn is_tracing_caller(&self) -> bool {
        self.provenance.is_traced && self.program.functions[self.position().0].role.is_caller()
    }

    #[inline]
    pub(super) fn note_decision(&mut self, value: Value) {
        self.provenance.latest_is_guessed = value.guessed;
        self.provenance.decisions += u64::from(value.guessed && !self.is_tracing_caller());
    }

    #[inline]
    pub(super) fn note_comparison(&mut self, left: Value, right: Value) {
        let is_address =
            |value: Value| value.guessed && self.memory.nearest(value.bits as u64).is_some();
        let relates = self.provenance.is_traced
            && is_address(left)
            && is_address(right)
            && !self.is_tracing_caller();
        self.provenance.comparisons += u64::from(relates);
    }
}
