//! Takes out of a factor the components that are the same in all its cases, so that later code need
//! not carry them along in each.
//!
//! Guarantees a product with the same states: no variable or bound crosses the cut.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_logic::{Component, Key, State};

use super::partition::Partition;
use super::{Factor, Product};
use crate::{Prover, Stop};

impl Prover<'_> {
    /// `factor` must be tidy.
    pub(super) fn attach_peeled(
        &mut self,
        product: &mut Product,
        factor: Rc<Factor>,
    ) -> Result<(), Stop> {
        if factor.keys.len() < 2 {
            return self.attach_factor(product, factor);
        }
        let survey = self.survey(&factor.cases);
        let mut groups = Partition::default();
        for components in &survey {
            let mut first: FxHashMap<usize, Key> = FxHashMap::default();
            for component in components {
                for &key in &component.keys {
                    groups.unite(*first.entry(component.cluster).or_insert(key), key);
                }
            }
        }
        let mut varying: BTreeSet<Key> =
            factor.keys.iter().map(|&key| groups.leader(key)).collect();
        if varying.len() < 2 {
            return self.attach_factor(product, factor);
        }
        let group = |component: &Component| component.keys.first().map(|&key| groups.leader(key));
        let parts = |is_wanted: &dyn Fn(Option<Key>) -> bool, case: usize| {
            factor.cases[case].part(survey[case].iter().filter(|c| is_wanted(group(c))))
        };
        let mut constants: Vec<State> = Vec::new();
        varying.retain(|&leader| {
            let first = parts(&|group| group == Some(leader), 0);
            let varies =
                (1..survey.len()).any(|case| parts(&|group| group == Some(leader), case) != first);
            constants.extend((!varies).then_some(first));
            varies
        });
        if constants.is_empty() {
            return self.attach_factor(product, factor);
        }
        let is_left = |group: Option<Key>| group.is_none_or(|leader| varying.contains(&leader));
        let left = (0..survey.len()).map(|case| parts(&is_left, case)).collect();
        let pieces = constants.into_iter().map(|constant| vec![constant]).chain([left]);
        pieces
            .into_iter()
            .try_for_each(|cases| self.attach_factor(product, self.factor(cases, true)))
    }
}
