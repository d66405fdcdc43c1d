//! Decides which keys belong together, and when keeping the classes apart pays.
//!
//! Guarantees that the keys of each component that was learned from are in one class, which is all
//! that the Cartesian abstraction of Manevich et al. (2007) needs. The rest is a heuristic: a class
//! for each structure on the heap, and one for everything else.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_logic::{Component, Key, State};

use super::{Factor, Product};
use crate::{Prover, Stop};

thread_local! {
    /// Makes every split that is possible, so that small programs test them.
    pub static IS_EAGER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// `limit`, or zero in a test that wants every split.
pub(super) fn threshold(limit: usize) -> usize {
    if IS_EAGER.get() {
        return 0;
    }
    limit
}

/// A split loses correlations, and the attempt is repeated if one was needed. With fewer structures
/// than this, too little is saved for that risk.
pub(super) const FEWEST_STRUCTURES: usize = 3;
/// Where states are exact, correlations are commoner than at a loop head.
pub(super) const FEWEST_STATES: usize = 32;
pub(super) const FEWEST_STATES_AT_A_HEAD: usize = 12;
/// A class that is cut out has lost its correlations, and so has less to lose by a join.
const MOST_CASES_OF_A_CLASS: usize = 8;

/// Says when to look for components. Each look waits for half as many states again as the last.
#[derive(Default)]
pub(crate) struct Trigger(usize);

impl Trigger {
    pub(super) fn fires(&mut self, states: usize, fewest: usize) -> bool {
        let fires = states >= threshold(fewest.max(self.0));
        if fires {
            self.0 = states.saturating_add(states / 2);
        }
        fires
    }
}

/// The leader of a structure's keys; `None` for all the keys that are in no structure.
pub(super) type Class = Option<Key>;

/// Groups of keys only grow, and a group only turns into a structure, so it changes finitely often.
#[derive(Default)]
pub(super) struct Partition {
    /// Without the keys that lead themselves.
    leaders: FxHashMap<Key, Key>,
    structures: BTreeSet<Key>,
}

/// The components of some states.
pub(super) type Survey = Vec<Vec<Component>>;

impl Partition {
    pub fn leader(&self, key: Key) -> Key {
        self.leaders.get(&key).copied().unwrap_or(key)
    }

    pub fn class(&self, key: Key) -> Class {
        Some(self.leader(key)).filter(|leader| self.structures.contains(leader))
    }

    pub fn classes(&self) -> impl Iterator<Item = Class> + '_ {
        [None].into_iter().chain(self.structures.iter().copied().map(Some))
    }

    fn class_of(&self, component: &Component) -> Class {
        self.class(*component.keys.first()?)
    }

    /// Returns whether a class changed.
    pub fn unite(&mut self, a: Key, b: Key) -> bool {
        let (kept, gone) = (self.leader(a), self.leader(b));
        if kept == gone {
            return false;
        }
        self.leaders
            .values_mut()
            .filter(|leader| **leader == gone)
            .for_each(|leader| *leader = kept);
        self.leaders.insert(gone, kept);
        if self.structures.remove(&gone) {
            self.structures.insert(kept);
        }
        self.structures.contains(&kept)
    }

    /// Returns whether a class changed.
    pub fn learn(&mut self, survey: &Survey) -> bool {
        let mut has_changed = false;
        for component in survey.iter().flatten() {
            for pair in component.keys.windows(2) {
                has_changed |= self.unite(pair[0], pair[1]);
            }
            if let Some(&key) = component.keys.first().filter(|_| component.heap > 0) {
                has_changed |= self.structures.insert(self.leader(key));
            }
        }
        for (key, structure) in self.ties(survey) {
            has_changed |= self.unite(structure, key);
        }
        has_changed
    }

    /// A number that says something of just one structure, such as its length, goes with it. One that
    /// concerns several, such as a total, would glue them together.
    fn ties(&self, survey: &Survey) -> Vec<(Key, Key)> {
        let mut related: BTreeMap<Key, BTreeSet<Key>> = BTreeMap::new();
        let mut constants: BTreeMap<Key, Vec<(usize, i128)>> = BTreeMap::new();
        let mut counts: Vec<BTreeMap<Key, Option<i128>>> = Vec::new();
        for (state, components) in survey.iter().enumerate() {
            let classes: Vec<Class> = components.iter().map(|c| self.class_of(c)).collect();
            let mut own = BTreeMap::new();
            for (component, class) in components.iter().zip(&classes) {
                if let Some(structure) = *class {
                    let sum = own.entry(structure).or_insert(Some(0));
                    *sum = sum.zip(component.count).map(|(sum, count)| sum + count);
                } else if let Some(key) = component.keys.first().map(|&key| self.leader(key)) {
                    let near = components
                        .iter()
                        .zip(&classes)
                        .filter(|c| c.0.cluster == component.cluster);
                    related.entry(key).or_default().extend(near.filter_map(|c| *c.1));
                    constants
                        .entry(key)
                        .or_default()
                        .extend(component.constant.map(|c| (state, c)));
                }
            }
            counts.push(own);
        }
        // While lengths are exact, a counter or a flag shows only as a function of one of them.
        let follows = |values: &[(usize, i128)], structure: &Key| {
            let pair =
                |&(state, value): &(usize, i128)| Some(((*counts[state].get(structure)?)?, value));
            let pairs: BTreeSet<(i128, i128)> = values.iter().filter_map(pair).collect();
            let steps = || pairs.iter().zip(pairs.iter().skip(1));
            steps().all(|(a, b)| a.0 != b.0) && steps().any(|(a, b)| a.1 != b.1)
        };
        let tie = |(key, mut structures): (Key, BTreeSet<Key>)| {
            if structures.is_empty()
                && constants[&key].windows(2).any(|pair| pair[0].1 != pair[1].1)
            {
                structures.extend(self.structures.iter().filter(|s| follows(&constants[&key], s)));
            }
            Some((key, *structures.first().filter(|_| structures.len() == 1)?))
        };
        related.into_iter().filter_map(tie).collect()
    }

    /// How many structures differ in their shape among the surveyed states that have them.
    pub fn varied(&self, survey: &Survey) -> usize {
        let mut shapes: BTreeSet<(Key, usize)> = BTreeSet::new();
        for components in survey {
            let mut heaps: BTreeMap<Key, usize> = BTreeMap::new();
            for (class, heap) in components.iter().filter_map(|c| Some((self.class_of(c)?, c.heap)))
            {
                *heaps.entry(class).or_default() += heap;
            }
            shapes.extend(heaps);
        }
        let is_varied = |&&key: &&Key| shapes.range((key, 0)..=(key, usize::MAX)).count() > 1;
        self.structures.iter().filter(is_varied).count()
    }

    /// The most cases that any structure would have, were it multiplied out in one of `products`.
    pub fn largest_class(&self, products: &[Product]) -> usize {
        let size = |product: &Product, class: Class| {
            let has =
                |factor: &&Rc<Factor>| factor.keys.iter().any(|&key| self.class(key) == class);
            Product(product.0.iter().filter(has).cloned().collect()).size()
        };
        let sizes = self.classes().flat_map(|class| products.iter().map(move |p| size(p, class)));
        sizes.max().unwrap_or(1)
    }
}

impl Prover<'_> {
    pub(super) fn survey<'s>(&self, states: impl IntoIterator<Item = &'s State>) -> Survey {
        states.into_iter().map(|state| state.components(&self.is_mutable())).collect()
    }

    /// Looks at each factor once, however many products have it.
    pub(super) fn survey_products(&self, products: &[Product]) -> Survey {
        let mut seen = BTreeSet::new();
        let factors = products.iter().flat_map(|product| &product.0);
        self.survey(factors.filter(|f| seen.insert(Rc::as_ptr(f))).flat_map(|f| &f.cases))
    }

    /// For each class, its distinct parts of `products`. The partition must have learned from them all.
    pub(super) fn project(
        &mut self,
        partition: &Partition,
        products: &[Product],
    ) -> Result<BTreeMap<Class, Vec<Product>>, Stop> {
        let mut parts: BTreeMap<Class, Vec<Product>> = BTreeMap::new();
        let mut pieces = BTreeMap::new();
        for product in products {
            let mut own: BTreeMap<Class, Product> = BTreeMap::new();
            for factor in &product.0 {
                let pieces = pieces.entry(Rc::as_ptr(factor)).or_insert_with(Vec::new);
                if pieces.is_empty() {
                    *pieces = self.cut(partition, factor)?;
                }
                for (class, piece) in pieces {
                    own.entry(*class).or_default().insert(piece.clone());
                }
            }
            for class in partition.classes() {
                let (known, part) =
                    (parts.entry(class).or_default(), own.remove(&class).unwrap_or_default());
                if !known.contains(&part) {
                    known.push(part);
                }
            }
        }
        Ok(parts)
    }

    fn cut(
        &mut self,
        partition: &Partition,
        factor: &Rc<Factor>,
    ) -> Result<Vec<(Class, Rc<Factor>)>, Stop> {
        let classes: BTreeSet<Class> =
            factor.keys.iter().map(|&key| partition.class(key)).collect();
        let first = classes.first().copied().flatten();
        if classes.len() < 2 {
            return Ok(vec![(first, factor.clone())]);
        }
        self.proof.was_decomposed = true;
        let survey = self.survey(&factor.cases);
        // What no key leads to must go somewhere, so that its leak is seen.
        let home = |c: &Component| c.keys.first().map_or(first, |&key| partition.class(key));
        let mut pieces = Vec::new();
        for class in classes {
            let cases = factor.cases.iter().zip(&survey);
            let parts = cases.map(|(case, all)| case.part(all.iter().filter(|c| home(c) == class)));
            pieces.push((class, self.tidy_factor(parts.collect(), MOST_CASES_OF_A_CLASS)?));
        }
        Ok(pieces)
    }

    /// One product that covers all of `products`, with a factor for each class.
    pub(super) fn decompose(
        &mut self,
        partition: &Partition,
        products: &[Product],
    ) -> Result<Product, Stop> {
        let mut product = Product::default();
        for parts in self.project(partition, products)?.into_values() {
            let factor = self.unite_products(parts, MOST_CASES_OF_A_CLASS)?;
            self.attach_factor(&mut product, factor)?;
        }
        Ok(product)
    }

    /// One factor with all the states of `products`.
    pub(super) fn unite_products(
        &mut self,
        products: Vec<Product>,
        most: usize,
    ) -> Result<Rc<Factor>, Stop> {
        if let [Product(factors)] = &products[..]
            && let [factor] = &factors[..]
        {
            return Ok(factor.clone());
        }
        let mut cases = Vec::new();
        for product in products {
            cases.extend(self.multiply(product)?);
        }
        self.tidy_factor(cases, most)
    }
}
