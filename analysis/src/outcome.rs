//! What a check returns. Every span here lies in the user's own source.

use serde::{Deserialize, Serialize};
use shapecheck_ir::{Code, FileId, InvalidChecker, SourceFunctionId, SpanId};
use shapecheck_refute::Replay;

use crate::{RootStats, Shape};

/// The lists are sorted by place, so the same program always gives the same outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub functions: Vec<FunctionVerdict>,
    /// If there are any, nothing was checked.
    pub invalid_checkers: Vec<InvalidChecker>,
    /// The linked structures that the proofs found, each after those that it holds.
    pub shapes: Vec<Shape>,
    /// For each root. Only the times in these differ between runs.
    pub stats: Vec<RootStats>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Certainty {
    /// A concrete run shows it.
    Confirmed,
    /// Only the abstraction shows it.
    Possible,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub certainty: Certainty,
    /// The headline: "write to a freed `Node<T>`".
    pub message: String,
    /// What to say under the span: "`self.tail` points to freed memory".
    pub label: String,
    /// Where the fault is; for a leak, the allocation. The span names the function.
    pub span: SpanId,
    /// Where an earlier call broke an invariant, if that is the cause. The span names the function.
    pub broken_at: Option<SpanId>,
    /// The source file of a dependency, if the fault is in a call of that.
    pub dependency: Option<FileId>,
    /// The story, in order.
    pub trace: Vec<Step>,
    /// Why the run that shows it confirms nothing, if there is such a run.
    pub objection: Option<String>,
    /// The run that confirms it.
    pub replay: Option<Replay>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    pub span: SpanId,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepKind {
    /// The message is a line of the safe code that triggers the fault.
    SafeCode,
    /// Something happened to the block at fault: it was allocated, freed, or went out of scope.
    Block,
    /// A call that leads to the fault.
    Call,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionVerdict {
    pub function: SourceFunctionId,
    pub verdict: Verdict,
    /// Only an unproved function has one.
    pub root_cause: Option<RootCause>,
    /// The faulty and unproved functions that it waits for, if nothing else keeps it from a proof.
    pub blocked_by: Vec<SourceFunctionId>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Proved,
    Faulty,
    /// With a reason that the user can act on.
    Unproved(String),
}

/// What is at the end of a chain of reasons such as "it calls `f`, which is not proved". The report
/// holds this as it is serialised.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RootCause {
    pub kind: CauseKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    /// A run confirmed a fault.
    Fault,
    /// The proof could not rule a fault out.
    PossibleFault,
    /// The proof stopped early.
    NotAnalysed,
    /// The front end could not read the code, or cannot stand for all its callers.
    NotModelled,
    /// No proof came to the function.
    Unreached,
}
