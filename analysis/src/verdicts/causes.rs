//! Finds the function that broke an invariant, where a fault shows only in a later call.
//!
//! Guarantees that a cause is an operation of the fault's own run, from which no turn can be left out.
//! Which of them it is rests on evidence, and not on a proof.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::{FunctionId, Program, Root, SourceFunctionId, SpanId};
use shapecheck_prove::Discharge;
use shapecheck_refute::{Move, Witness};

use crate::referee::Reviewed;
use crate::root::RootResult;

pub struct Causes<'a> {
    program: &'a Program,
    /// By the function of each obligation: whether it is a call, and what became of it.
    obligations: BTreeMap<FunctionId, (bool, &'a Discharge)>,
    /// The functions in which faults show that need each function to have run, itself included.
    dependants: BTreeMap<SourceFunctionId, BTreeSet<SourceFunctionId>>,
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
        let obligations =
            obligations.map(|(it, discharge)| (it.function, (it.calls_source, discharge)));
        let mut causes =
            Causes { program, obligations: obligations.collect(), dependants: BTreeMap::new() };
        for Reviewed { witness, .. } in runs.iter().filter(|it| it.review.objection.is_none()) {
            let home = causes.home(witness);
            home.inspect(|&it| _ = causes.dependants.entry(it).or_default().insert(it));
            for needed in witness.moves.iter().filter(|it| it.is_needed) {
                if let Some(function) =
                    causes.heading(needed).and_then(|it| program.spans[it].function)
                {
                    causes.dependants.entry(function).or_default().extend(home);
                }
            }
        }
        causes
    }

    /// A place in the cause, unless the fault is that of the call in which it shows. The strongest
    /// evidence comes first.
    pub fn of(&self, Reviewed { witness, .. }: &Reviewed) -> Option<SpanId> {
        let moves = || witness.moves.iter();
        let discharge = |it: &Move| self.obligations.get(&it.operation).map(|it| it.1);
        let is_call = |it: &Move| self.obligations.get(&it.operation).is_none_or(|it| it.0);
        // A constructor is needed too, if the faulting call goes wrong only on what that makes. So it
        // must account for a fault that this call does not.
        let own = self.home(witness).and_then(|it| self.dependants.get(&it));
        let is_shared = |it: &&Move| {
            let function = self.heading(it).and_then(|it| self.program.spans[it].function);
            let dependants = function.and_then(|it| self.dependants.get(&it));
            it.is_needed && dependants.is_some_and(|it| own.is_none_or(|own| !it.is_subset(own)))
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
        let freeing = || moves().find(|it| it.freed_at.len() > 1);
        let cause = upset
            .or_else(sharing)
            .or(culprit)
            .or_else(freeing)
            .or_else(|| moves().rfind(is_shared))?;
        self.place_in(cause).map(|span| self.program.as_written(span))
    }

    fn home(&self, witness: &Witness) -> Option<SourceFunctionId> {
        witness.failure.stack.last().and_then(|&it| self.program.spans[it].function)
    }

    fn heading(&self, step: &Move) -> Option<SpanId> {
        let body = self.program.functions[step.operation].body.as_ref()?;
        self.program.user_span(body.blocks[body.entry()].span)
    }

    /// A wrapper that does nothing unsafe is not to blame for what it calls.
    fn place_in(&self, step: &Move) -> Option<SpanId> {
        let program = self.program;
        let stack = if step.freed_at.len() > 1 { &step.freed_at } else { &step.upset_at };
        let mut functions = stack.iter().filter_map(|&span| program.spans[span].function);
        match functions.find(|it| !program.safe_callers.contains_key(it)) {
            Some(function) => {
                stack.iter().copied().rfind(|&it| program.spans[it].function == Some(function))
            }
            None => self.heading(step),
        }
    }
}
