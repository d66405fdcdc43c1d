//! What the obligations of a root say about functions.
//!
//! Guarantees that a function with obligations of its own has a doubt unless all of them hold and rest
//! only on others that do, and that any other function has one unless that is so of all that reach it.

use std::collections::BTreeSet;

use shapecheck_ir::references::Item;
use shapecheck_ir::{Obligation, Root, SourceFunctionId, is_partial};
use shapecheck_prove::Discharge;
use shapecheck_prove::Proof;

use super::callers::Standing;
use super::reasons::{Distance, Doubt, Reason};
use super::{Assembly, not_analysed, possible_fault};
use crate::CauseKind;
use crate::root::RootResult;

const SPOILS: &str = "it may leave a value with which a later call faults";
const NEVER_RETURNS: &str = "the proof never sees it return, so it may say nothing";
const NEVER_CALLED: &str = "no way was found to make the values that it is called with";

/// The functions whose guessed obligations all hold, and see them return.
pub(super) fn guesses_that_hold(results: &[(&Root, &RootResult)]) -> BTreeSet<SourceFunctionId> {
    let (mut returning, mut failed) = (BTreeSet::new(), BTreeSet::new());
    for (root, result) in results {
        for (index, obligation) in root.obligations.iter().enumerate().filter(|it| it.1.is_guessed)
        {
            let discharge = result.proof.obligations.get(index).filter(|it| {
                it.holds()
                    && it.blockers.is_empty()
                    && !it.assumptions.iter().any(|it| is_partial(it))
            });
            match discharge {
                Some(discharge) => {
                    returning.extend(discharge.has_returned.then_some(obligation.source))
                }
                None => _ = failed.insert(obligation.source),
            }
        }
    }
    &returning - &failed
}

impl Assembly<'_> {
    pub(super) fn add_obligations(&mut self, standing: &Standing<'_>, proof: &Proof) {
        let root = standing.root;
        for (index, obligation) in root.obligations.iter().enumerate() {
            if obligation.is_guessed && !self.guessed.contains(&obligation.source) {
                continue;
            }
            let unchecked =
                Discharge { abandoned: proof.abandoned.clone(), ..Discharge::default() };
            let discharge = proof.obligations.get(index).unwrap_or(&unchecked);
            self.add_discharge(root, obligation, discharge);
            for alarm in &discharge.alarms {
                self.add_alarm(standing, alarm, Some(obligation.source));
            }
        }
    }

    fn add_discharge(&mut self, root: &Root, obligation: &Obligation, discharge: &Discharge) {
        let (program, source) = (self.program, obligation.source);
        if let Some(why) = &discharge.abandoned {
            self.doubt([source], &not_analysed(Distance::Own, why.to_string()));
        }
        let mut blockers: BTreeSet<SourceFunctionId> =
            discharge.blockers.iter().map(|&index| root.obligations[index].source).collect();
        for (&operation, why) in &discharge.left_out {
            let body = program.functions[operation].body.as_ref();
            let callee = body.and_then(|it| program.spans[it.blocks[it.entry()].span].function);
            let callee = callee.unwrap_or(source);
            self.doubt([callee], &not_analysed(Distance::Own, why.to_string()));
            blockers.insert(callee);
        }
        blockers.extend((!discharge.holds()).then_some(source));
        if !discharge.was_entered && blockers.is_empty() {
            return;
        }
        if discharge.is_culprit && self.evidence.get(&source).is_none_or(|it| !it.is_faulty) {
            self.doubt([source], &possible_fault(Distance::Own, SPOILS.into()));
        }
        let own = self.evidence.entry(source).or_default();
        own.was_called |= obligation.calls_source;
        own.has_returned |=
            obligation.calls_source && (discharge.has_returned || !obligation.may_return);
        let mut covered = self.helpers_of(obligation, discharge);
        covered.extend(obligation.calls_source.then_some(source));
        for function in covered {
            let evidence = self.evidence.entry(function).or_default();
            evidence.assumptions.extend(discharge.assumptions.iter().map(|it| it.to_string()));
            evidence.rests_on.extend(blockers.iter().filter(|&&it| it != function));
        }
    }

    /// The functions that are checked in this context, for want of obligations of their own.
    fn helpers_of(
        &self,
        obligation: &Obligation,
        discharge: &Discharge,
    ) -> BTreeSet<SourceFunctionId> {
        let is_foreign =
            |id: SourceFunctionId| id != obligation.source && self.entries.contains(&id);
        let enter = |item| !self.source(item).is_some_and(is_foreign);
        let held = discharge.held.iter().copied().filter(|&it| enter(Item::Function(it)));
        let starts = held.chain([obligation.function]);
        let reached = starts.flat_map(|it| self.references.proof_reach(self.program, it, enter));
        reached.filter_map(|item| self.source(item)).collect()
    }

    /// A function that leads to a fault waits for the one that holds it. But if its own obligation fails
    /// in other ways too, no mending of that one would do.
    pub(super) fn blame_failed_callers(&mut self) {
        for (_, evidence) in self.evidence.iter_mut().filter(|it| self.entries.contains(it.0)) {
            if let Some(fault) = evidence.leads_to.as_ref().filter(|_| !evidence.doubts.is_empty())
            {
                evidence.is_faulty = true;
                evidence.fault.get_or_insert_with(|| fault.clone());
            }
        }
    }

    /// A proof for some instances is none. Any other reason says more, and so does a function that it waits for.
    pub(super) fn doubt_partial_proofs(&mut self) {
        let blockers = self.root_blockers();
        for (id, evidence) in &mut self.evidence {
            let partial = evidence.assumptions.iter().find(|it| is_partial(it));
            if let Some(text) = partial.filter(|_| blockers.get(id).is_some_and(Vec::is_empty)) {
                let (doubt, kind) = (Doubt::NeverMet, CauseKind::NotModelled);
                evidence.doubts.insert(Reason::new(doubt, kind, Distance::Own, text.clone()));
            }
        }
    }

    /// A proof from no state, or of no path that ends, holds of any code.
    pub(super) fn doubt_vacuous_proofs(&mut self) {
        for id in self.entries.clone() {
            let evidence = self.evidence.entry(id).or_default();
            let reason = match (evidence.was_called, evidence.has_returned) {
                _ if !evidence.doubts.is_empty() || !evidence.rests_on.is_empty() => continue,
                (false, _) => NEVER_CALLED,
                (true, false) => NEVER_RETURNS,
                (true, true) => continue,
            };
            let (doubt, kind) = (Doubt::NeverMet, CauseKind::Unreached);
            self.doubt([id], &Reason::new(doubt, kind, Distance::Own, reason.into()));
        }
    }
}
