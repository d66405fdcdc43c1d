//! What the shape analysis says about one root.

use std::collections::{BTreeMap, BTreeSet};

use crate::Settings;
use serde::{Deserialize, Serialize};
use shapecheck_ir::{BlockId, Code, Fault, FunctionId, SourceFunctionId, SpanId, Text};
use shapecheck_logic::Shape;

/// How many more steps a repeat gets, if it only keeps more values.
const STEPS_TO_KEEP_VALUES: u64 = 2_000_000;

/// Unless `abandoned` is set, `alarms` covers every fault of every run of the root that calls no
/// operation in `left_out`. For a root with obligations, each of those says so for itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Proof {
    pub alarms: Vec<Alarm>,
    /// Why some runs are not covered.
    pub abandoned: Option<Text>,
    /// The operations that could not be analysed, and why.
    pub left_out: BTreeMap<FunctionId, Text>,
    /// In the order of the root's.
    pub obligations: Vec<Discharge>,
    /// Whether some state came to an `Op::Returned`.
    pub has_returned: bool,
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
    /// Whether it forgot that bytes are text, what a shift left behind, or an equality that a loop kept at first.
    pub forgot_values: bool,
    /// Whether it passed by a cheaper form of its obligation.
    pub has_sketch: bool,
    /// Whether it met signed arithmetic that may overflow.
    pub may_overflow: bool,
    /// The blocks that some state came to and that do more than compute, by the name of their function.
    /// They are kept only for a program with signed arithmetic.
    pub reached: BTreeSet<(Text, BlockId)>,
    /// Whether it met an allocation that fails.
    pub may_lack_memory: bool,
    /// Whether it stopped at two values that may share memory.
    pub leaves_shared: bool,
    /// The bounds of numbers in states that may fault.
    pub hints: BTreeSet<i128>,
    pub stats: Effort,
}

impl Proof {
    pub fn abandoned(reason: Text) -> Proof {
        Proof { abandoned: Some(reason), ..Proof::default() }
    }

    /// Of two proofs of one root, the less weak says more.
    pub fn weakness(&self) -> impl Ord + use<> {
        let count = |test: fn(&Discharge) -> bool| self.duties().filter(|it| test(it)).count();
        let unproved = count(|it| !it.holds() || !it.blockers.is_empty());
        let abandoned = self.left_out.len() + count(|it| it.abandoned.is_some());
        (self.abandoned.is_some(), unproved, abandoned, self.alarms.len())
    }

    /// Whether it left something open after a guess that trades precision for speed. Whole states
    /// cost more, so they are no cure for a spent budget.
    pub fn may_gain_from_caution(&self) -> bool {
        (self.was_decomposed || self.forgot_links || self.forgot_values)
            && !self.ran_out
            && (!self.is_complete() || !self.alarms.is_empty())
    }

    /// Those of its cautious repeat. Values that help make a proof shorter, or not much longer.
    pub fn cautious_settings(&self, own: Settings) -> Settings {
        let is_whole = !self.was_decomposed && !self.forgot_links;
        let most = if is_whole { STEPS_TO_KEEP_VALUES + self.stats.steps } else { own.steps };
        Settings { steps: own.steps.min(most), ..own.cautious() }
    }

    /// Whether to prefer it to its cautious repeat. Values that were kept to no avail only blur invariants.
    pub fn is_better_than(&self, cautious: &Proof) -> bool {
        self.weakness() < cautious.weakness()
            || self.forgot_values && self.weakness() == cautious.weakness()
    }

    /// Takes over what `part` cost, and its signs of which other attempt may do better.
    pub fn absorb_signs_of(&mut self, part: &Proof) {
        self.ran_out |= part.ran_out;
        self.is_imprecise |= part.is_imprecise;
        self.lost_track |= part.lost_track;
        self.may_overflow |= part.may_overflow;
        self.may_lack_memory |= part.may_lack_memory;
        self.reached.extend(part.reached.iter().cloned());
        self.hints.extend(&part.hints);
        self.stats.disjuncts = self.stats.disjuncts.max(part.stats.disjuncts);
        self.stats.iterations += part.stats.iterations;
        self.stats.steps += part.stats.steps;
    }

    /// Whether it covers all runs.
    pub fn is_complete(&self) -> bool {
        let is_whole = |it: &Discharge| it.abandoned.is_none() && it.left_out.is_empty();
        self.abandoned.is_none() && self.left_out.is_empty() && self.duties().all(is_whole)
    }

    /// The obligations whose failure matters.
    pub fn duties(&self) -> impl Iterator<Item = &Discharge> {
        self.obligations.iter().filter(|it| !it.is_guessed)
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
    pub is_imprecise: bool,
    /// Whether the stack is whole. It ends at the innermost operation of a generated caller.
    pub is_sealed: bool,
    /// Why some runs that go on from it are not followed, until an operation or the root answers for that.
    pub lost_track: Option<Text>,
}

/// What became of one obligation.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Discharge {
    pub alarms: Vec<Alarm>,
    /// Why some of its runs are not covered.
    pub abandoned: Option<Text>,
    /// The operations inside it that could not be analysed, and why.
    pub left_out: BTreeMap<FunctionId, Text>,
    /// Whether a run showed that it leaves a value with which a later call faults.
    pub is_culprit: bool,
    /// As its obligation is.
    pub is_guessed: bool,
    /// Whether it was abandoned at two values that may share memory.
    pub leaves_shared: bool,
    /// Whether some state reached it, and whether its call ever returned.
    pub was_entered: bool,
    pub has_returned: bool,
    /// Its own, and those of all that establish its invariants.
    pub assumptions: BTreeSet<Text>,
    /// The functions that the values of its invariants point to. It may call them, though its code names none.
    pub held: BTreeSet<FunctionId>,
    /// The failed obligations that its invariants rest on, by their places in the root.
    pub blockers: BTreeSet<usize>,
}

impl Discharge {
    pub fn holds(&self) -> bool {
        self.alarms.is_empty() && self.left_out.is_empty() && !self.is_given_up()
    }

    /// What follows a fault that cannot be ruled out is seldom real, and would spoil the invariant.
    pub fn is_given_up(&self) -> bool {
        let is_imprecise =
            |alarm: &Alarm| alarm.is_imprecise && alarm.fault.code() != Code::MemoryLeak;
        self.is_culprit || self.abandoned.is_some() || self.alarms.iter().any(is_imprecise)
    }
}

/// What one attempt at a proof took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// The most states that any loop head kept.
    pub disjuncts: usize,
    /// How often states arrived at a loop head.
    pub iterations: u64,
    pub steps: u64,
}

impl Effort {
    pub(crate) fn note_loop_head(&mut self, disjuncts: usize) {
        self.disjuncts = self.disjuncts.max(disjuncts);
        self.iterations += 1;
    }
}
