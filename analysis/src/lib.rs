//! Checks a heap IR program and returns verdicts as data.

mod outcome;

pub use outcome::{Certainty, Finding, FunctionVerdict, Outcome, Step, StepKind, Verdict};
