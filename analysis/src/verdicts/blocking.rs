//! Finds the functions that only wait for others, and the root causes that they wait for.
//!
//! Guarantees that a function with no blocker rests on nothing that is faulty or in doubt.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::SourceFunctionId;

use super::Assembly;

impl Assembly<'_> {
    /// A safe caller is proved if all that it calls is, under the assumptions of those.
    pub(super) fn add_safe_callers(&mut self) {
        for (&caller, callees) in &self.program.safe_callers {
            let is_checked = |id: &&SourceFunctionId| self.program.source_functions[**id].checked;
            let unreached = callees.iter().filter(is_checked).filter(|id| {
                !self.evidence.contains_key(id) && !self.program.safe_callers.contains_key(id)
            });
            let unreached: Vec<SourceFunctionId> = unreached.copied().collect();
            self.doubt_unreached(unreached);
            self.evidence.entry(caller).or_default().rests_on.extend(callees);
        }
        for &caller in self.program.safe_callers.keys() {
            let callees = self.closure(caller).into_iter().filter_map(|id| self.evidence.get(&id));
            let assumptions: Vec<String> =
                callees.flat_map(|it| &it.assumptions).cloned().collect();
            self.evidence.entry(caller).or_default().assumptions.extend(assumptions);
        }
    }

    /// For each function that has nothing against it of its own, the failures that it rests on.
    pub(super) fn root_blockers(&self) -> BTreeMap<SourceFunctionId, Vec<SourceFunctionId>> {
        let waiting = self.evidence.keys().copied().filter(|&id| !self.has_failed(id));
        let roots = |id: SourceFunctionId| {
            let mut roots: Vec<_> =
                self.closure(id).into_iter().filter(|&it| self.has_failed(it)).collect();
            roots.sort_by_key(|&root| &self.program.source_functions[root].name);
            (id, roots)
        };
        waiting.map(roots).collect()
    }

    /// What `start` rests on, through functions that have not failed themselves.
    fn closure(&self, start: SourceFunctionId) -> BTreeSet<SourceFunctionId> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(id) = pending.pop() {
            for &next in self.evidence.get(&id).into_iter().flat_map(|it| &it.rests_on) {
                if reached.insert(next) && !self.has_failed(next) {
                    pending.push(next);
                }
            }
        }
        reached
    }

    fn has_failed(&self, id: SourceFunctionId) -> bool {
        self.program.source_functions[id].gap.is_some()
            || self.evidence.get(&id).is_some_and(|it| it.is_faulty || !it.doubts.is_empty())
    }
}
