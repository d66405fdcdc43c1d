//! Finds the functions that are there only for contracts.

use rustc_hash::FxHashSet;

use super::Api;
use crate::contracts;
use crate::model::DefId;

impl Api<'_> {
    /// The functions that conditions lead to, and that nothing else could call: no other code of
    /// the selected crates, no other crate and no C.
    pub fn checkers(&self) -> FxHashSet<DefId> {
        let bodies = self.bodies();
        let conditions: FxHashSet<DefId> =
            bodies.iter().flat_map(|&body| contracts::conditions(self.store, body)).collect();
        let reached = self.graph.reach(conditions.iter().copied(), |def| self.is_selected(def));
        let mut checkers: FxHashSet<DefId> = reached.into_iter().collect();
        checkers.retain(|&def| {
            let item = self.store.item(def);
            item.as_function().is_none_or(|function| function.symbol.is_none())
                && self.entries.iter().all(|entry| entry.def != def)
        });
        let others = bodies.into_iter().filter(|body| !checkers.contains(body));
        let is_run = |def| self.is_selected(def) && !conditions.contains(&def);
        for def in self.graph.reach(others.collect::<Vec<_>>(), is_run) {
            checkers.remove(&def);
        }
        checkers
    }
}
