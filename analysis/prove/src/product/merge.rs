//! Where products come from, and what becomes of several at the start of a block.
//!
//! Guarantees that what comes out covers all that went in. Products that differ in little are united
//! exactly. The Cartesian abstraction of Manevich et al. (2007) waits until there are many.

use std::rc::Rc;

use shapecheck_ir::BlockId;
use shapecheck_logic::State;

use super::Product;
use super::holder::{Path, by_holder};
use super::partition::{
    FEWEST_STATES, FEWEST_STATES_AT_A_HEAD, FEWEST_STRUCTURES, Partition, Trigger, threshold,
};
use crate::clump::MOST_EXACT_STATES;
use crate::{Prover, Stop};

const MOST_PRODUCTS: usize = 8;

/// Products whose union adds cases, and multiplies none.
struct Group {
    members: Vec<Product>,
    common: Product,
    /// The most factors with several cases that any member has besides.
    varied: usize,
}

impl Group {
    /// What `varied` becomes, if `product` can join.
    fn varied_with(&self, product: &Product) -> Option<usize> {
        let old = Some(self.varied + self.common.varied_besides(product)).filter(|&old| old < 2)?;
        Some(old.max(product.varied_besides(&self.common))).filter(|&most| most < 2)
    }
}

/// That some states are worth splitting, and the way to the block that their parts should share.
pub(crate) struct Split(Option<Path>);

impl Prover<'_> {
    /// Whether `states`, and those that `block` already `kept`, have enough independent structures.
    /// It spends no step and raises no alarm, so code that is not split is analysed as if it never asked.
    pub(crate) fn plan_split<'s>(
        &self,
        block: BlockId,
        states: &'s [State],
        kept: impl Iterator<Item = &'s State>,
        trigger: &mut Trigger,
    ) -> Option<Split> {
        let flow = self.current().flow;
        let states: Vec<&State> = states.iter().chain(kept).collect();
        let fewest = if flow.is_loop_head[block] { FEWEST_STATES_AT_A_HEAD } else { FEWEST_STATES };
        // The bounds of runs tie an array to numbers all over the heap.
        let has_array = || states.iter().any(|state| state.has_array());
        if !self.may_decompose() || has_array() || !trigger.fires(states.len(), fewest) {
            return None;
        }
        let tidied = |state: &State| {
            let mut state = state.clone();
            self.forget_dead(&mut state, block, |name| crate::is_live_in(flow, block, name));
            state.collect_garbage(&self.grammar);
            state
        };
        let states: Vec<State> = states.into_iter().map(tidied).collect();
        let split = self.find_split(&states, FEWEST_STRUCTURES, true)?;
        *trigger = Trigger::default();
        Some(split)
    }

    fn find_split(&self, states: &[State], fewest: usize, may_share: bool) -> Option<Split> {
        let varied = |states: &[State]| {
            let (survey, mut partition) = (self.survey(states), Partition::default());
            partition.learn(&survey);
            partition.varied(&survey)
        };
        let plain = varied(states);
        let paths = if may_share { self.paths_to_holders(states) } else { Vec::new() };
        // The holder itself counts as one structure while it is whole.
        let pays = |path: &Path| {
            let shared = path.shared_in(states.to_vec());
            varied(&shared) >= threshold(plain + FEWEST_STRUCTURES - 1)
        };
        let path = paths.into_iter().find(pays);
        (path.is_some() || plain >= threshold(fewest)).then_some(Split(path))
    }

    /// A checker's answer is all correlation.
    pub(super) fn may_decompose(&self) -> bool {
        self.settings.decomposes && !self.is_checking
    }

    /// Makes `products` and `states` into tidy products for the start of `block`.
    pub(crate) fn tidy_all(
        &mut self,
        block: BlockId,
        mut products: Vec<Product>,
        mut states: Vec<State>,
        split: Option<Split>,
    ) -> Result<Vec<Product>, Stop> {
        let flow = self.current().flow;
        self.proof.was_decomposed = true;
        if let Some(Split(Some(path))) = split {
            states = path.shared_in(states);
        }
        if !states.is_empty() {
            let mut product = Product::default();
            self.attach(&mut product, states)?;
            products.push(product);
        }
        for product in &mut products {
            if flow.only_unwinds[block] {
                product.excuse();
            }
            // The program may end holding a block in any register that it has not yet had to forget.
            let may_end = !flow.may_return[block] && flow.incoming[block] < 2;
            self.tidy(product, block, |name| may_end || crate::is_live_in(flow, block, name))?;
        }
        Ok(products)
    }

    /// Few products with small factors that cover the tidy `products`.
    pub(crate) fn merge(&mut self, products: Vec<Product>) -> Result<Vec<Product>, Stop> {
        let mut merged = Vec::new();
        for (_, products) in by_holder(products) {
            merged.extend(self.merge_alike(products)?);
        }
        for product in &mut merged {
            self.split_large_factors(product, FEWEST_STATES, 2)?;
        }
        Ok(merged)
    }

    fn merge_alike(&mut self, products: Vec<Product>) -> Result<Vec<Product>, Stop> {
        let mut groups: Vec<Group> = Vec::new();
        for product in products {
            match groups
                .iter_mut()
                .rev()
                .find_map(|group| Some((group.varied_with(&product)?, group)))
            {
                Some((varied, group)) => {
                    group.common.keep_common(std::slice::from_ref(&product));
                    group.members.push(product);
                    group.varied = varied;
                }
                None => groups.push(Group {
                    common: product.clone(),
                    members: vec![product],
                    varied: 0,
                }),
            }
        }
        let mut merged = Vec::new();
        for Group { mut common, members, .. } in groups {
            let rests: Vec<Product> =
                members.iter().map(|member| member.without(&common)).collect();
            if !rests.iter().all(Product::is_empty) {
                let factor = self.unite_products(rests, MOST_EXACT_STATES)?;
                self.attach_peeled(&mut common, factor)?;
            }
            merged.push(common);
        }
        if merged.len() > threshold(MOST_PRODUCTS).max(1) {
            return self.blend(merged);
        }
        Ok(merged)
    }

    /// Forgets which cases of the classes go together. Products stay apart if a pointer that picks one
    /// of many structures would join them all in one class.
    fn blend(&mut self, products: Vec<Product>) -> Result<Vec<Product>, Stop> {
        let mut common = products[0].clone();
        common.keep_common(&products);
        let rests: Vec<Product> = products.iter().map(|product| product.without(&common)).collect();
        let mut partition = Partition::default();
        partition.learn(&self.survey_products(&rests));
        self.spend(rests.iter().map(|rest| rest.0.len() as u64).sum())?;
        if partition.largest_class(&rests) > MOST_EXACT_STATES {
            return Ok(products);
        }
        let blended = self.decompose(&partition, &rests)?;
        self.attach_all(&mut common, &blended)?;
        Ok(vec![common])
    }

    /// Splits the factors that have at least so many `cases` and varied `structures`.
    pub(super) fn split_large_factors(
        &mut self,
        product: &mut Product,
        cases: usize,
        structures: usize,
    ) -> Result<(), Stop> {
        let large = product.0.iter().filter(|factor| factor.cases.len() >= threshold(cases));
        for factor in large.cloned().collect::<Vec<_>>() {
            let may_share = product.holder().is_none() && self.may_decompose();
            let Some(Split(path)) = self.find_split(&factor.cases, structures, may_share) else {
                continue;
            };
            // Excusing the product may have replaced the factor.
            if product.take(|own| Rc::ptr_eq(own, &factor)).is_empty() {
                continue;
            }
            let factor = match path {
                Some(path) => self.factor(path.shared_in(factor.cases.clone()), false),
                None => factor,
            };
            let mut partition = Partition::default();
            partition.learn(&self.survey(&factor.cases));
            let pieces = self.decompose(&partition, &[Product(vec![factor])])?;
            self.attach_all(product, &pieces)?;
        }
        Ok(())
    }
}
