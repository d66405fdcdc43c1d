//! The verdicts of the functions that proofs pass over, since they only call others.
//!
//! Guarantees that such a function is proved only if all that it calls is, and lists their assumptions.

use std::collections::BTreeSet;

use shapecheck_ir::{Role, SourceFunctionId};

use super::{Assembly, Distance, Doubt, Reason};
use crate::root::RootResult;
use crate::{CauseKind, RootCause};

const NEVER_MET: &str = "no proof came to a call of it";

impl Assembly<'_> {
    /// No proof has seen what only runs reach.
    pub(super) fn doubt_what_is_passed_over(&mut self, results: &[RootResult]) {
        let program = self.program;
        if program.functions.values().all(|function| function.role != Role::Forwarder) {
            return;
        }
        let (mut reached, mut seen) = (BTreeSet::new(), BTreeSet::new());
        for (root, result) in program.roots.iter().zip(results) {
            reached.extend(self.reach(root.function, &[]));
            seen.extend(self.analysed(root, &result.proof));
        }
        let missed =
            (&reached - &seen).into_iter().filter(|id| !program.forwarders.contains_key(id));
        let reason =
            Reason::new(Doubt::NeverMet, CauseKind::Unreached, Distance::Own, NEVER_MET.into());
        self.doubt(missed, &reason);
    }

    pub(super) fn judge_forwarders(&mut self) {
        let forwarders = &self.program.forwarders;
        forwarders.keys().for_each(|&id| _ = self.evidence.entry(id).or_default());
        let mut judged = Vec::new();
        for &forwarder in forwarders.keys() {
            let mut callees = vec![forwarder];
            let mut next = 0;
            while let Some(callee) = callees.get(next) {
                let further = forwarders.get(callee).into_iter().flatten().copied();
                callees.extend(further.filter(|id| !callees.contains(id)).collect::<Vec<_>>());
                next += 1;
            }
            let evidence = callees.iter().filter_map(|callee| self.evidence.get(callee));
            let assumptions: BTreeSet<_> =
                evidence.flat_map(|it| &it.assumptions).cloned().collect();
            let culprit = callees[1..].iter().copied().find(|&id| self.is_in_doubt(id));
            judged.push((forwarder, culprit, assumptions));
        }
        for (forwarder, culprit, assumptions) in judged {
            self.evidence.entry(forwarder).or_default().assumptions = assumptions;
            if let Some(culprit) = culprit {
                let name = &self.program.source_functions[culprit].name;
                let text = format!("it calls `{name}`, which is not proved");
                let unreached = RootCause { kind: CauseKind::Unreached, message: NEVER_MET.into() };
                let cause = self.root_cause(culprit).unwrap_or(unreached);
                let (doubt, distance) = (Doubt::CalleeNotProved, Distance::Call);
                self.doubt([forwarder], &Reason { doubt, distance, text, cause });
            }
        }
    }

    fn is_in_doubt(&self, id: SourceFunctionId) -> bool {
        let function = &self.program.source_functions[id];
        function.gap.is_some()
            || match self.evidence.get(&id) {
                Some(evidence) => evidence.is_faulty || !evidence.doubts.is_empty(),
                None => function.checked,
            }
    }
}
