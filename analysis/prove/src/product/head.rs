//! The invariant of a loop as one product, with a growing disjunction for each class of keys
//! (Manevich et al., 2007).
//!
//! Guarantees that the product covers all that arrived, and that the body is analysed from every
//! state that it stands for. Factors that the loop never changes are carried along for nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::holder::{HolderKind, by_holder};
use super::partition::{Class, FEWEST_STATES_AT_A_HEAD, FEWEST_STRUCTURES, Partition, threshold};
use super::{Factor, Product};
use crate::clump::MOST_EXACT_STATES;
use crate::invariant::Invariant;
use crate::{Prover, Stop};

/// What one loop head keeps. Products with different holders cannot be mixed.
#[derive(Default)]
pub(crate) struct SplitHeads(Vec<(Option<HolderKind>, SplitHead)>);

#[derive(Default)]
struct SplitHead {
    /// The factors that every product has arrived with.
    untouched: Option<Product>,
    /// Until it pays to split them, the other factors are one class, and keep their correlations.
    is_split: bool,
    partition: Partition,
    classes: BTreeMap<Class, (Invariant, Rc<Factor>)>,
}

impl SplitHead {
    fn count(&self) -> usize {
        let touched = self.touched();
        self.untouched
            .iter()
            .chain([&touched])
            .flat_map(|product| &product.0)
            .map(|f| f.cases.len())
            .sum()
    }

    fn touched(&self) -> Product {
        let mut product = Product::default();
        let factors = self.classes.values().map(|class| &class.1);
        factors.filter(|f| !f.keys.is_empty()).for_each(|factor| product.insert(factor.clone()));
        product
    }
}

impl Prover<'_> {
    /// Covers the tidy `products`, and gives what the body is yet to be analysed from.
    pub(crate) fn cover_products(
        &mut self,
        heads: &mut SplitHeads,
        mut products: Vec<Product>,
    ) -> Result<Vec<Product>, Stop> {
        for product in &mut products {
            self.split_large_factors(product, FEWEST_STATES_AT_A_HEAD, FEWEST_STRUCTURES)?;
        }
        let mut new = Vec::new();
        for (kind, products) in by_holder(products) {
            let index = heads.0.iter().position(|head| head.0 == kind).unwrap_or_else(|| {
                heads.0.push((kind, SplitHead::default()));
                heads.0.len() - 1
            });
            new.extend(self.cover_alike(&mut heads.0[index].1, products)?);
        }
        self.proof.stats.note_loop_head(heads.0.iter().map(|head| head.1.count()).sum());
        Ok(new)
    }

    fn cover_alike(
        &mut self,
        head: &mut SplitHead,
        products: Vec<Product>,
    ) -> Result<Option<Product>, Stop> {
        let arrived = self.fit_classes(head, products);
        let mut grown = Vec::new();
        for (class, parts) in self.project(&head.partition, &arrived)? {
            let (mut invariant, old) = head.classes.remove(&class).unzip();
            let invariant_of_class = invariant.get_or_insert_default();
            for part in parts.into_iter().filter(|part| old.is_none() || part.0 != old.as_slice()) {
                let mut cases = self.unite_products(vec![part], MOST_EXACT_STATES)?.cases.clone();
                cases.sort_by_key(|case| case.excused);
                cases.into_iter().try_for_each(|case| self.cover(invariant_of_class, case))?;
            }
            let new = invariant_of_class.take_new();
            let factor = match old.filter(|_| new.is_empty()) {
                Some(old) => old,
                None => {
                    let factor = self.factor(invariant_of_class.states().cloned().collect(), true);
                    grown.push((factor.clone(), new));
                    factor
                }
            };
            head.classes.insert(class, (invariant.unwrap_or_default(), factor));
        }

        let mut product = head.untouched.clone().unwrap_or_default();
        let mut touched = head.touched();
        match &mut grown[..] {
            [] => return Ok(None),
            // The old cases of this class have met all the cases of the others.
            [(factor, new)] => {
                touched.take(|other| Rc::ptr_eq(other, factor));
                self.attach_factor(&mut touched, self.factor(std::mem::take(new), true))?;
            }
            _ => {}
        }
        touched.0.into_iter().try_for_each(|factor| self.attach_peeled(&mut product, factor))?;
        Ok(Some(product))
    }

    /// Gives the parts of `products` that the classes must cover. If the classes have to change for that,
    /// they start afresh, and must also cover what they held.
    fn fit_classes(&self, head: &mut SplitHead, mut products: Vec<Product>) -> Vec<Product> {
        let mut old = head.touched();
        let untouched = head.untouched.get_or_insert_with(|| products[0].clone());
        let changed = untouched.take(|factor| !products.iter().all(|p| p.contains(factor)));
        products.iter_mut().for_each(|product| *product = product.without(untouched));
        let mut is_stale = !changed.is_empty();
        changed.0.into_iter().for_each(|factor| old.insert(factor));

        let size = products.iter().fold(old.size(), |size, p| size.saturating_add(p.size()));
        products.insert(0, old);
        if head.is_split || size >= threshold(FEWEST_STATES_AT_A_HEAD) {
            let survey = self.survey_products(&products);
            let mut partition = std::mem::take(&mut head.partition);
            let has_changed = partition.learn(&survey);
            head.is_split |= size > MOST_EXACT_STATES
                || partition.varied(&survey) >= threshold(FEWEST_STRUCTURES);
            if head.is_split {
                is_stale |= has_changed;
                head.partition = partition;
            }
        }
        if head.classes.is_empty() || !is_stale {
            products.remove(0);
        } else {
            head.classes.clear();
        }
        products
    }
}
