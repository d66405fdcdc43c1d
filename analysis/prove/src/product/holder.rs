//! Chooses the block that the factors of a product share, and follows what code does to it.
//!
//! Guarantees that an access to the holder has every word that it may touch, that the holder ends in
//! all factors at once, and that it is made whole again unless the program is sure to reach it.

use std::collections::BTreeSet;

use shapecheck_ir::{Address, Allocator, Op, Operand};
use shapecheck_logic::{Expr, HOME, Key, Name, SHARE, State, Var};

use super::Product;
use super::partition::{FEWEST_STRUCTURES, threshold};
use crate::clump::MOST_EXACT_STATES;
use crate::{Prover, Stop};

/// What two holders must agree in, if the cases of their products are to be mixed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct HolderKind {
    global: Option<Var>,
    allocator: Allocator,
    size: i128,
    align: u64,
}

impl HolderKind {
    fn of(state: &State, var: Var) -> Option<HolderKind> {
        let block = state.block(var).filter(|block| block.can_be_shared())?;
        let global = Some(var).filter(|var| var.index().is_none());
        let size = block.size.as_constant()?;
        Some(HolderKind { global, allocator: block.allocator, size, align: block.align })
    }
}

/// The way to a block that is the same in many states.
#[derive(Clone, Copy)]
pub(super) enum Path {
    Root(Name),
    Global(Var),
    /// What the first cell of a global points to.
    Through(Var),
}

impl Path {
    fn target(self, state: &State) -> Option<Var> {
        match self {
            Path::Root(name) => state.get(name)?.base(),
            Path::Global(var) => Some(var),
            Path::Through(var) => state.block(var)?.cells.first()?.value.base(),
        }
    }

    pub fn shared_in(self, mut states: Vec<State>) -> Vec<State> {
        for state in &mut states {
            state.share(self.target(state).expect("a path leads to a block in all its states"));
        }
        states
    }
}

impl Product {
    pub(super) fn holder(&self) -> Option<HolderKind> {
        let home = &self.0.iter().find(|factor| factor.has_any(&[Key::Root(HOME)]))?.cases[0];
        HolderKind::of(home, home.holder()?)
    }
}

type Groups<K, V> = Vec<(K, Vec<V>)>;

pub(super) fn by_holder(products: Vec<Product>) -> Groups<Option<HolderKind>, Product> {
    grouped(products.into_iter().map(|product| (product.holder(), product)))
}

fn grouped<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Groups<K, V> {
    let mut groups: Groups<K, V> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

impl Prover<'_> {
    /// The blocks that all `states` have, that hold several pointers, and that are no part of a structure.
    pub(super) fn paths_to_holders(&self, states: &[State]) -> Vec<Path> {
        let Some(first) = states.first() else { return Vec::new() };
        let globals = first.global_blocks().flat_map(|var| [Path::Global(var), Path::Through(var)]);
        let mut paths: Vec<Path> =
            globals.chain(first.roots.iter().map(|r| Path::Root(r.name))).collect();
        paths.retain(|path| {
            let kind = |state: &State| HolderKind::of(state, path.target(state)?);
            if kind(first).is_none() || states.iter().any(|state| kind(state) != kind(first)) {
                return false;
            }
            let mut pointers = BTreeSet::new();
            for state in states {
                let Some(block) = path.target(state).and_then(|var| state.block(var)) else {
                    continue;
                };
                if block.allocator.is_heap() && !self.guide.links(block.ty).is_empty() {
                    return false;
                }
                let cells =
                    block.cells.iter().filter(|cell| state.address_in(&cell.value).is_some());
                pointers.extend(cells.map(|cell| cell.offset));
            }
            pointers.len() >= threshold(FEWEST_STRUCTURES).max(1)
        });
        paths
    }

    /// Splits `states` by the keys of the holder's words that `op` may touch in them.
    pub(super) fn by_words(
        &self,
        op: &Op,
        states: Vec<State>,
    ) -> Result<Groups<Vec<Key>, State>, Stop> {
        let fixed = |size: u64| Operand::Const(size.into());
        let (addresses, length): (Vec<&Address>, Operand) = match op {
            _ if states.iter().all(|state| state.holder().is_none()) => {
                return Ok(vec![(Vec::new(), states)]);
            }
            Op::Load { dest, from } => (vec![from], fixed(self.size_of(*dest))),
            Op::Store { to, size, .. } => (vec![to], fixed((*size).into())),
            Op::Copy { to, from, length } => (vec![to, from], *length),
            Op::Fill { to, length, .. }
            | Op::Claim { at: to, length }
            | Op::AssumeText { at: to, length }
            | Op::IsText { at: to, length, .. }
            | Op::Withhold { at: to, length } => (vec![to], *length),
            Op::RequireSeparate { .. } => {
                return Ok(vec![(Key::words(0, u64::MAX).collect(), states)]);
            }
            _ => return Ok(vec![(Vec::new(), states)]),
        };
        let operands: Vec<Operand> = addresses.iter().map(|at| at.base).chain([length]).collect();
        let size = self.pointer_size();
        let mut cases = Vec::new();
        for state in states.into_iter().flat_map(|state| self.focus_exactly(state, &operands)) {
            let mut keys = Vec::new();
            for address in &addresses {
                let base = self.value(&state, address.base, size)?.unwrap_or_default();
                let Some(holder) = state.holder().filter(|&var| base.mentions(var)) else {
                    continue;
                };
                let exact = |value: Expr| u32::try_from(value.as_constant()?).ok().map(u64::from);
                let start = exact(base.without(holder).offset(address.offset).wrapped(size));
                let length = self.value(&state, length, size)?.and_then(exact);
                let (start, length) = start.zip(length).unwrap_or((0, u64::MAX));
                keys.extend(Key::words(start, start + length));
            }
            cases.push((keys, state));
        }
        Ok(grouped(cases))
    }

    /// Multiplies `product` by `states`, which had a holder. Where it has ended, it ends in all factors.
    pub(super) fn attach_after_ends(
        &mut self,
        product: &Product,
        states: Vec<(bool, State)>,
    ) -> Result<Vec<Product>, Stop> {
        let has_ended = |(had_holder, state): (bool, State)| {
            (had_holder && (state.get(SHARE).is_none() || state.has_lost_holder()), state)
        };
        let mut products = Vec::new();
        for (has_ended, mut states) in grouped(states.into_iter().map(has_ended)) {
            let mut product = product.clone();
            if has_ended {
                states.iter_mut().for_each(State::unshare);
                for factor in product.take(|factor| factor.has_holder()).0 {
                    let mut cases = factor.cases.clone();
                    for case in &mut cases {
                        case.holder().into_iter().for_each(|var| case.end_block(&var.into()));
                        case.unshare();
                    }
                    self.attach(&mut product, cases)?;
                }
            }
            self.attach(&mut product, states)?;
            products.push(product);
        }
        Ok(products)
    }

    /// The factors were freed of garbage as if the holder were a root. Unless the program reaches it,
    /// that is done again for the whole.
    pub(super) fn check_holder(&mut self, product: &mut Product) -> Result<(), Stop> {
        let reaches = |cases: &[State]| cases.iter().all(|case| case.reaches_holder(&self.grammar));
        if product.holder().is_none() || product.0.iter().any(|factor| reaches(&factor.cases)) {
            return Ok(());
        }
        let mut states = self.multiply(product.take(|factor| factor.has_holder()))?;
        states.iter_mut().for_each(State::unshare);
        let whole = self.tidy_factor(states, MOST_EXACT_STATES)?;
        self.attach_peeled(product, whole)
    }
}
