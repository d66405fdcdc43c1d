//! Finds the function that broke an invariant, where a fault shows only in a later call.
//!
//! Guarantees that a cause is an operation of the fault's own run, from which no turn can be left out.
//! Which of them it is rests on evidence, and not on a proof.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::{Code, FunctionId, Obligation, Program, Root, SourceFunctionId, SpanId};
use shapecheck_prove::Discharge;
use shapecheck_refute::{Move, Witness};

use crate::referee::Reviewed;
use crate::root::RootResult;

pub struct Causes<'a> {
    program: &'a Program,
    /// Each obligation by its function, with what became of it.
    obligations: BTreeMap<FunctionId, (&'a Obligation, &'a Discharge)>,
    /// The functions in which faults show that need each function to have run, itself included.
    dependants: BTreeMap<SourceFunctionId, BTreeSet<SourceFunctionId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cause {
    /// The one that its operation calls.
    function: Option<SourceFunctionId>,
    place: SpanId,
    clue: Clue,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clue {
    /// The operation was cut short, or forgot a value.
    Upset,
    Freeing,
    Other,
}

impl<'a> Causes<'a> {
    pub fn new(
        program: &'a Program,
        results: &[(&'a Root, &'a RootResult)],
        runs: &[Reviewed],
    ) -> Causes<'a> {
        let obligations = results
            .iter()
            .flat_map(|(root, result)| root.obligations.iter().zip(&result.proof.obligations));
        let obligations = obligations.map(|it| (it.0.function, it));
        let mut causes =
            Causes { program, obligations: obligations.collect(), dependants: BTreeMap::new() };
        for Reviewed { witness, .. } in runs.iter().filter(|it| it.review.objection.is_none()) {
            let home = causes.home(witness);
            home.inspect(|&it| _ = causes.dependants.entry(it).or_default().insert(it));
            for needed in witness.moves.iter().filter(|it| it.is_needed) {
                if let Some(function) = causes.function(needed) {
                    causes.dependants.entry(function).or_default().extend(home);
                }
            }
        }
        causes
    }

    /// For each run, a place in its cause, unless the fault is that of the call in which it shows.
    ///
    /// A value with two owners goes wrong in many later calls, and the evidence of each alone may point elsewhere.
    /// So such a fault is put down to the operation of its run that accounts for the most of them. One that only
    /// freed the block comes last, since any owner does that.
    pub fn of_all(&self, runs: &[Reviewed]) -> Vec<Option<SpanId>> {
        let causes = Vec::from_iter(runs.iter().map(|run| self.of(run)));
        let is_open = |run: &Reviewed, cause: &Option<Cause>| {
            matches!(run.witness.failure.fault.code(), Code::UseAfterFree | Code::DoubleFree)
                && run.review.objection.is_none()
                && cause.is_none_or(|it| it.clue != Clue::Upset)
        };
        let mut faults: BTreeMap<Cause, BTreeSet<Option<&SpanId>>> = BTreeMap::new();
        for (run, cause) in runs.iter().zip(&causes).filter(|it| is_open(it.0, it.1)) {
            if let Some(cause) = cause {
                faults.entry(*cause).or_default().insert(run.witness.failure.stack.last());
            }
        }
        let settled = |(run, own): (&Reviewed, Option<Cause>)| {
            let is_in_run = |cause: &Cause| {
                run.witness.moves.iter().any(|it| self.function(it) == cause.function)
            };
            let rank = |cause: &Cause| (cause.clue != Clue::Freeing, faults[cause].len());
            let candidates = faults.keys().copied().filter(is_in_run).chain(own);
            let cause = if is_open(run, &own) { candidates.max_by_key(rank) } else { own }?;
            // A result that dangles shows at the code that made it, which says more than a signature.
            let is_heading = |it: &Move| {
                self.heading(it).map(|it| self.program.as_written(it)) == Some(cause.place)
            };
            let shows_there = self.home(run.witness) == cause.function
                && run.witness.moves.iter().any(is_heading);
            let fault = run.witness.failure.stack.last().filter(|_| shows_there);
            Some(fault.map_or(cause.place, |&it| self.program.as_written(it)))
        };
        runs.iter().zip(causes).map(settled).collect()
    }

    /// By the evidence of one run, of which the strongest comes first.
    fn of(&self, Reviewed { witness, .. }: &Reviewed) -> Option<Cause> {
        let moves = || witness.moves.iter();
        let discharge = |it: &Move| self.obligations.get(&it.operation).map(|it| it.1);
        let obligation = |it: &Move| self.obligations.get(&it.operation).map(|it| it.0);
        let is_call = |it: &Move| obligation(it).is_none_or(|it| it.calls_source);
        // A constructor is needed too, if the faulting call goes wrong only on what that makes. So it
        // must account for a fault that this call does not.
        let own = self.home(witness).and_then(|it| self.dependants.get(&it));
        let is_shared = |it: &&Move| {
            let dependants = self.function(it).and_then(|it| self.dependants.get(&it));
            // The drop of a list that was emptied into another is in each run too, but leaves nothing to break.
            let is_end = |it: &Obligation| it.establishes.is_empty() && !it.only_reads;
            it.is_needed
                && !obligation(it).is_some_and(is_end)
                && dependants.is_some_and(|it| own.is_none_or(|own| !it.is_subset(own)))
        };
        let is_late = witness.failure.ended.is_some();
        let culprit = moves().find(|it| discharge(it).is_some_and(|it| it.is_culprit));
        // A call that is proved once the culprit is left out has coped with whatever upset it.
        let is_acquitted = |it: &Move| {
            is_call(it) && culprit.is_some() && discharge(it).is_some_and(Discharge::holds)
        };
        // A call was cut short, or a value was forgotten.
        let upset =
            moves().find(|it| it.upset_at.len() > usize::from(is_call(it)) && !is_acquitted(it));
        // Two values were left with one block.
        let sharing =
            || moves().find(|it| is_late && discharge(it).is_some_and(|it| it.leaves_shared));
        // Its proof meets the same fault once it has returned, in the values that it leaves.
        let spoils = |it: &&Move| {
            let mut alarms = discharge(it).into_iter().flat_map(|own| &own.alarms);
            alarms.any(|alarm| {
                alarm.fault.code() == witness.failure.fault.code()
                    && alarm.stack.last().copied() == self.heading(it)
            })
        };
        let spoiling = || moves().rev().skip(1).find(spoils);
        let freeing = || moves().find(|it| it.freed_at.len() > 1);
        let by = |clue: Clue| move |it| (it, clue);
        let (cause, clue) = (upset.map(by(Clue::Upset)))
            .or_else(|| sharing().or(culprit).or_else(spoiling).map(by(Clue::Other)))
            .or_else(|| freeing().map(by(Clue::Freeing)))
            .or_else(|| moves().rfind(is_shared).map(by(Clue::Other)))?;
        let place = self.program.as_written(self.place_in(cause, clue)?);
        Some(Cause { function: self.function(cause), place, clue })
    }

    fn function(&self, step: &Move) -> Option<SourceFunctionId> {
        self.program.spans[self.heading(step)?].function
    }

    fn home(&self, witness: &Witness) -> Option<SourceFunctionId> {
        witness.failure.stack.last().and_then(|&it| self.program.spans[it].function)
    }

    fn heading(&self, step: &Move) -> Option<SpanId> {
        let body = self.program.functions[step.operation].body.as_ref()?;
        // The first block may end in a callee that was inlined.
        self.program.user_stack([body.blocks[body.entry()].span].into_iter()).first().copied()
    }

    /// A wrapper that does nothing unsafe is not to blame for what it calls.
    fn place_in(&self, step: &Move, clue: Clue) -> Option<SpanId> {
        let program = self.program;
        let stack = match clue {
            _ if step.freed_at.len() > 1 => &step.freed_at[..],
            Clue::Upset => &step.upset_at,
            Clue::Freeing | Clue::Other => &[],
        };
        let mut functions = stack.iter().filter_map(|&span| program.spans[span].function);
        match functions.find(|it| !program.safe_callers.contains_key(it)) {
            Some(function) => {
                stack.iter().copied().rfind(|&it| program.spans[it].function == Some(function))
            }
            None => self.heading(step),
        }
    }
}
