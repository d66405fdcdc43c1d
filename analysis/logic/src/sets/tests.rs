//! Both set domains against concrete sets, under random sequences of operations.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::{Atom, Bound, SetParameter, Sets, Var};
use crate::SetDomain;

const BLOCKS: usize = 12;
const VARS: u32 = 8;

/// The atom that each block is in, and the blocks that each holder points to.
struct World {
    random: Rng,
    atoms: [Atom; BLOCKS],
    holders: BTreeMap<SetParameter, BTreeSet<usize>>,
}

impl World {
    fn new(seed: u64) -> World {
        let (random, atoms) = (Rng::with_seed(seed), [Atom::Freed; BLOCKS]);
        let mut world = World { random, atoms, holders: BTreeMap::new() };
        world.atoms = atoms.map(|_| world.atom());
        world
    }

    fn var(&mut self) -> Var {
        Var::Local(self.random.u32(..VARS))
    }

    fn atom(&mut self) -> Atom {
        match self.random.u8(..8) {
            0 => Atom::Freed,
            1 => Atom::Untracked,
            _ => Atom::Named(self.var()),
        }
    }

    fn atoms(&mut self) -> Vec<Atom> {
        (0..self.random.u8(..4)).map(|_| self.atom()).collect()
    }

    /// Does something to the concrete sets, and tells `sets` of it.
    fn step(&mut self, sets: &mut Sets) {
        let (var, kind) =
            (self.var(), (None, self.random.bool().then(|| shapecheck_ir::TypeId::from_u32(0))));
        let is_in = |atoms: &[Atom; BLOCKS], block: usize| atoms[block] == Atom::Named(var);
        match self.random.u8(..8) {
            0..3 => {
                let bound = Bound::new(self.atoms(), self.random.u8(..4) > 0);
                let blocks = (0..BLOCKS).filter(|&block| bound.atoms.contains(&self.atoms[block]));
                let held = self.holders.entry(SetParameter { var, kind }).or_default();
                held.extend(blocks.filter(|_| self.random.bool()));
                sets.widen(SetParameter { var, kind }, &bound);
            }
            3 => {
                self.holders.retain(|holder, _| holder.var != var);
                sets.forget(var);
            }
            4 | 5 => {
                let mut pieces = self.atoms();
                if self.atoms.contains(&Atom::Named(var)) {
                    pieces.push(self.atom());
                }
                for atom in self.atoms.iter_mut().filter(|atom| **atom == Atom::Named(var)) {
                    *atom = pieces[self.random.usize(..pieces.len())];
                }
                sets.replace(var, &pieces);
                let is_gone =
                    |(_, bound): &(SetParameter, Bound)| bound.named().all(|own| own != var);
                assert!(pieces.contains(&Atom::Named(var)) || sets.bounds().iter().all(is_gone));
            }
            6 => {
                let unique = |sets: &Sets| {
                    sets.bounds()
                        .into_iter()
                        .filter(|(own, bound)| own.kind == kind && bound.is_unique)
                };
                for (holder, _) in unique(sets) {
                    self.holders
                        .entry(holder)
                        .or_default()
                        .retain(|&block| !is_in(&self.atoms, block));
                }
                sets.exclude(kind, var);
                assert!(unique(sets).all(|(_, bound)| bound.named().all(|own| own != var)));
            }
            _ => {
                let is_atom =
                    sets.bounds().iter().any(|entry| entry.1.named().any(|own| own == var));
                let turn = self.random.u32(..VARS);
                let turned = |var: Var| Var::Local((var.index().unwrap() as u32 + turn) % VARS);
                let rename = |own: Var| (is_atom || own != var).then(|| turned(own));
                self.holders = (std::mem::take(&mut self.holders).into_iter())
                    .filter_map(|(own, held)| {
                        Some((SetParameter { var: rename(own.var)?, ..own }, held))
                    })
                    .collect();
                for atom in &mut self.atoms {
                    if let Atom::Named(var) = atom {
                        *var = turned(*var);
                    }
                }
                sets.rename(rename);
            }
        }
    }

    fn assert_described_by(&self, sets: &Sets) {
        let bounds = sets.bounds();
        assert!(bounds.iter().map(|entry| &entry.0).eq(self.holders.keys()));
        assert_eq!(sets.is_empty(), self.holders.is_empty());
        for (holder, bound) in &bounds {
            assert!(
                self.holders[holder].iter().all(|&block| bound.atoms.contains(&self.atoms[block]))
            );
            assert!(sets.holds(holder.var));
            assert!(sets.within(holder.var).contains(&(holder.kind, bound.clone())));
        }
    }
}

/// The constraints after each step.
fn history(domain: SetDomain, seed: u64) -> Vec<Sets> {
    let (mut world, mut sets) = (World::new(seed), Sets::new(domain));
    let step = |_| {
        world.step(&mut sets);
        world.assert_described_by(&sets);
        sets.clone()
    };
    (0..40).map(step).collect()
}

#[test]
fn both_domains_cover_the_concrete_sets_with_the_same_bounds() {
    for seed in 0..200 {
        let [linear, bdd] = [SetDomain::Linear, SetDomain::Bdd].map(|domain| history(domain, seed));
        assert!(linear.iter().map(Sets::bounds).eq(bdd.iter().map(Sets::bounds)), "seed {seed}");
    }
}

#[test]
fn constraints_are_equal_exactly_if_their_bounds_are() {
    for domain in [SetDomain::Linear, SetDomain::Bdd] {
        let history: Vec<Sets> = (0..20).flat_map(|seed| history(domain, seed)).collect();
        for (sets, next) in history.iter().zip(&history[1..]) {
            let mut rebuilt = Sets::new(domain);
            sets.bounds().iter().rev().for_each(|(holder, bound)| rebuilt.widen(*holder, bound));
            assert_eq!(*sets, rebuilt);
            assert_eq!(FxBuildHasher.hash_one(sets), FxBuildHasher.hash_one(rebuilt));
            assert_eq!(sets == next, sets.bounds() == next.bounds());
        }
    }
}
