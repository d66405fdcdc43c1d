//! Sets of states as separating products of disjunctions, so that independent structures add their
//! cases rather than multiply them (Manevich et al., "Shape Analysis by Graph Decomposition", 2007).
//!
//! Guarantees that the factors of a product share no key, and no address but their holder's. So code that runs on the
//! factors which it names leaves the others as they are, by the frame rule.

mod crossing;
mod head;
mod holder;
mod merge;
mod partition;
mod peel;
mod step;

use std::rc::Rc;

use shapecheck_ir::{BlockId, GlobalId};
use shapecheck_logic::{HOME, Hint, Key, Name, State};

use super::clump::MOST_EXACT_STATES;
use super::{Prover, Stop};
pub(super) use crossing::Beside;
pub(super) use head::SplitHeads;
pub use partition::IS_EAGER;
pub(super) use partition::Trigger;
use partition::{FEWEST_STATES, threshold};

/// Factors are not multiplied out into more states than this.
const MOST_COMPOSED: usize = 4000;

/// Stands for each composition of one case from every factor. The factors are in order of their keys.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Product(Vec<Rc<Factor>>);

#[derive(PartialEq, Eq, Hash)]
struct Factor {
    /// In order; all that any case has.
    keys: Vec<Key>,
    /// Each was set apart.
    cases: Vec<State>,
    /// Whether the cases are distinct, canonical and free of garbage.
    is_tidy: Hint<bool>,
}

impl Factor {
    fn has_any(&self, keys: &[Key]) -> bool {
        keys.iter().any(|key| self.keys.binary_search(key).is_ok())
    }

    fn is_excused(&self) -> bool {
        self.cases.iter().all(|case| case.excused)
    }

    /// Globals and the holder are named alike in every function, so such a factor can cross a call.
    fn can_cross(&self) -> bool {
        self.keys.iter().all(|key| matches!(*key, Key::Global(_) | Key::Word(_) | Key::Root(HOME)))
    }

    fn has_holder(&self) -> bool {
        self.cases.iter().any(|case| case.holder().is_some())
    }
}

impl Product {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many states it stands for.
    fn size(&self) -> usize {
        self.0.iter().fold(1, |size, factor| size.saturating_mul(factor.cases.len()))
    }

    /// How many factors with several cases it has that `other` lacks, counting to two at most.
    fn varied_besides(&self, other: &Product) -> usize {
        self.0.iter().filter(|f| f.cases.len() > 1 && !other.contains(f)).take(2).count()
    }

    pub fn has_large_factor(&self) -> bool {
        self.0.iter().any(|factor| factor.cases.len() >= threshold(FEWEST_STATES))
    }

    fn keys(&self) -> impl Iterator<Item = Key> + '_ {
        self.0.iter().flat_map(|factor| &factor.keys).copied()
    }

    fn contains(&self, factor: &Rc<Factor>) -> bool {
        let index = self.0.binary_search_by(|own| own.keys.first().cmp(&factor.keys.first()));
        index.is_ok_and(|index| self.0[index] == *factor)
    }

    /// `factor` must share no key with the others.
    fn insert(&mut self, factor: Rc<Factor>) {
        self.0.insert(self.0.partition_point(|own| own.keys < factor.keys), factor);
    }

    fn take(&mut self, is_wanted: impl Fn(&Rc<Factor>) -> bool) -> Product {
        Product(self.0.extract_if(.., |factor| is_wanted(factor)).collect())
    }

    fn without(&self, other: &Product) -> Product {
        Product(self.0.iter().filter(|factor| !other.contains(factor)).cloned().collect())
    }

    /// Keeps the factors that all of `others` have too.
    fn keep_common(&mut self, others: &[Product]) {
        self.0.retain(|factor| others.iter().all(|other| other.contains(factor)));
    }

    pub fn excuse(&mut self) {
        for factor in self.0.iter_mut().filter(|factor| !factor.is_excused()) {
            let cases = factor.cases.iter().map(|case| State { excused: true, ..case.clone() });
            let (keys, cases) = (factor.keys.clone(), cases.collect());
            *factor = Rc::new(Factor { keys, cases, is_tidy: Hint(false) });
        }
    }
}

impl Prover<'_> {
    fn is_mutable(&self) -> impl Fn(GlobalId) -> bool {
        |id| !self.program.globals[id].read_only
    }

    fn factor(&self, mut cases: Vec<State>, is_tidy: bool) -> Rc<Factor> {
        let mut keys = Vec::new();
        for case in &mut cases {
            case.set_apart();
            case.for_each_key(&self.is_mutable(), |key| keys.push(key));
        }
        keys.sort_unstable();
        keys.dedup();
        Rc::new(Factor { keys, cases, is_tidy: Hint(is_tidy) })
    }

    /// Multiplies `product` by the disjunction of `cases`, of which there must be one.
    pub(super) fn attach(&mut self, product: &mut Product, cases: Vec<State>) -> Result<(), Stop> {
        self.attach_factor(product, self.factor(cases, false))
    }

    fn attach_factor(&mut self, product: &mut Product, mut factor: Rc<Factor>) -> Result<(), Stop> {
        if factor.cases.iter().any(State::has_lost_holder) {
            return Err(self.give_up("the heap has too many different shapes here"));
        }
        // A constant or a callee may have yielded a pointer to a global that another factor has.
        let mut overlapping = product.take(|other| other.has_any(&factor.keys));
        if !overlapping.is_empty() {
            overlapping.0.push(factor);
            let cases = self.multiply(overlapping)?;
            factor = self.factor(cases, false);
        }
        let is_excused = factor.is_excused() || product.0.iter().any(|other| other.is_excused());
        if factor.keys.is_empty() {
            factor.cases.iter().for_each(|case| self.collect_garbage(&mut case.clone()));
        } else {
            product.insert(factor);
        }
        if is_excused {
            product.excuse();
        }
        Ok(())
    }

    pub(super) fn attach_all(&mut self, product: &mut Product, more: &Product) -> Result<(), Stop> {
        more.0.iter().try_for_each(|factor| self.attach_factor(product, factor.clone()))
    }

    /// The states that `product` stands for.
    pub(super) fn multiply(&mut self, product: Product) -> Result<Vec<State>, Stop> {
        if product.size() > MOST_COMPOSED {
            return Err(self.give_up("the heap has too many different shapes here"));
        }
        let mut factors = product.0.into_iter();
        let mut states = match factors.next().map(Rc::try_unwrap) {
            Some(Ok(first)) => first.cases,
            Some(Err(shared)) => shared.cases.clone(),
            None => vec![State::empty(self.pointer_size())],
        };
        for factor in factors {
            let count = states.len();
            let copied =
                (factor.cases.len() - 1) as u64 * states.iter().map(State::weight).sum::<u64>();
            self.spend(
                copied + count as u64 * factor.cases.iter().map(State::weight).sum::<u64>(),
            )?;
            (1..factor.cases.len()).for_each(|_| states.extend_from_within(..count));
            for (copies, case) in states.chunks_mut(count.max(1)).zip(&factor.cases) {
                copies.iter_mut().for_each(|state| state.compose(case));
            }
        }
        Ok(states)
    }

    /// More than `most` cases are folded and joined.
    fn tidy_factor(&mut self, mut cases: Vec<State>, most: usize) -> Result<Rc<Factor>, Stop> {
        for case in &mut cases {
            self.collect_garbage(case);
            case.set_apart();
            case.canonicalise();
        }
        self.spend(2 * cases.iter().map(State::weight).sum::<u64>())?;
        let cases = self.condense(cases, most)?;
        Ok(self.factor(cases, true))
    }

    /// Forgets what is dead in `block` and collects garbage, in each factor by itself.
    fn tidy(
        &mut self,
        product: &mut Product,
        block: BlockId,
        is_live: impl Fn(Name) -> bool,
    ) -> Result<(), Stop> {
        let is_dead = |key: &Key| matches!(*key, Key::Root(name) if !is_live(name));
        for factor in product.take(|factor| !factor.is_tidy.0 || factor.keys.iter().any(is_dead)).0
        {
            let mut cases = factor.cases.clone();
            cases.iter_mut().for_each(|case| self.forget_dead(case, block, &is_live));
            // A dead slot stays until it is left, so it is met again and again.
            if factor.is_tidy.0 && cases == factor.cases {
                product.insert(factor);
            } else {
                let tidy = self.tidy_factor(cases, MOST_EXACT_STATES)?;
                self.attach_peeled(product, tidy)?;
            }
        }
        self.check_holder(product)
    }
}
