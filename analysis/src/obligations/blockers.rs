//! Follows failures and assumptions from obligations to all that start from what they establish.
//!
//! Guarantees that an obligation with no blocker rests only on obligations that hold.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use shapecheck_ir::Text;

use super::Pending;

#[derive(Clone, Default)]
struct Debts {
    blockers: FixedBitSet,
    assumptions: BTreeSet<Text>,
}

impl Debts {
    /// Returns whether there was anything new.
    fn add(&mut self, other: &Debts) -> bool {
        let is_new = !other.blockers.is_subset(&self.blockers)
            || !other.assumptions.is_subset(&self.assumptions);
        if is_new {
            self.blockers.union_with(&other.blockers);
            self.assumptions.extend(other.assumptions.iter().cloned());
        }
        is_new
    }
}

pub(super) fn propagate(pending: &mut [Pending<'_>]) {
    let mut debts: BTreeMap<Text, Debts> = BTreeMap::new();
    let inherited = |pending: &Pending<'_>, debts: &BTreeMap<Text, Debts>| {
        let assumptions = pending.discharge.assumptions.clone();
        let mut own = Debts { assumptions, ..Debts::default() };
        pending.premises().filter_map(|name| debts.get(name)).for_each(|it| _ = own.add(it));
        own
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, pending) in pending.iter().enumerate() {
            let mut own = inherited(pending, &debts);
            own.blockers.extend((!pending.discharge.holds()).then_some(index));
            for name in pending.obligation.establishes.iter().chain(&pending.consumes) {
                changed |= debts.entry(name.clone()).or_default().add(&own);
            }
        }
    }
    for pending in pending {
        let Debts { blockers, assumptions } = inherited(pending, &debts);
        (pending.discharge.blockers, pending.discharge.assumptions) =
            (blockers.ones().collect(), assumptions);
    }
}
