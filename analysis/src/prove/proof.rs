//! What the shape analysis says about one root.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use shapecheck_ir::{Fault, FunctionId, SourceFunctionId, SpanId, Text};

use crate::{Effort, Shape};

/// Unless `abandoned` is set, `alarms` covers every fault of every run of the root that calls no
/// forwarder, and no operation in `left_out`.
#[derive(Default, Serialize, Deserialize)]
pub struct Proof {
    pub alarms: Vec<Alarm>,
    /// Why some runs are not covered.
    pub abandoned: Option<Text>,
    /// The operations that could not be analysed, and why.
    pub left_out: BTreeMap<FunctionId, Text>,
    /// The operations that some state reached.
    pub entered: BTreeSet<FunctionId>,
    pub assumptions: BTreeSet<Text>,
    pub shapes: Vec<Shape>,
    /// Whether some part of it spent its budget.
    pub ran_out: bool,
    /// Whether some part of it gave up on the heap, rather than on code that is not supported.
    pub is_imprecise: bool,
    /// Whether it met a pointer that it does not track.
    pub lost_track: bool,
    /// Whether it split a heap into components, and so may have lost what ties them.
    pub was_decomposed: bool,
    /// Whether it dropped a link that seemed stale.
    pub forgot_links: bool,
    /// Whether it met signed arithmetic that may overflow.
    pub may_overflow: bool,
    /// Whether it indexed a block, or made one of unknown size.
    pub met_array: bool,
    /// Whether it split an array into runs.
    pub has_runs: bool,
    #[serde(skip)]
    pub stats: Effort,
}

impl Proof {
    pub fn abandoned(reason: Text) -> Proof {
        Proof { abandoned: Some(reason), ..Proof::default() }
    }

    /// Of two proofs of one root, the less weak says more.
    pub fn weakness(&self) -> impl Ord + use<> {
        (self.abandoned.is_some(), self.left_out.len(), self.alarms.len())
    }

    /// Whether it covers all runs.
    pub fn is_complete(&self) -> bool {
        self.abandoned.is_none() && self.left_out.is_empty()
    }
}

/// A fault that the analysis could not rule out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alarm {
    pub fault: Fault,
    /// Calls in the user's source that lead to the fault, outermost first, and then the fault.
    pub stack: Vec<SpanId>,
    /// The functions that are running on some way to the fault.
    pub involved: BTreeSet<SourceFunctionId>,
    /// Whether it only comes from a value that the analysis does not track. That is a limit of the
    /// tool, so it costs proofs without becoming a finding.
    pub is_vague: bool,
    /// Whether the stack is whole. It ends at the innermost operation of a generated client.
    pub is_sealed: bool,
    /// Why some runs that go on from it are not followed, until an operation or the root answers for that.
    pub lost_track: Option<Text>,
}
