//! Which blocks a member pointer may point to: the set domain (Li, 2018, ch. 5).
//!
//! Each block of a state, and the set of each predicate's own blocks, is an *atom*, and separation
//! makes atoms disjoint. A *holder* is a pointer, or the set of all pointers of one kind that a
//! predicate holds; that set is empty if it has no bound. Guarantees that each holder stays within the atoms that `within` gives.

use shapecheck_ir::TypeId;

use super::Var;

/// The type of the blocks that hold a member pointer, and a number for the type that it points to.
pub type Kind = (Option<TypeId>, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Holder {
    /// The pointer, or the name of the predicate.
    pub var: Var,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// A block, or the name of a predicate.
    Named(Var),
    /// All the heap blocks that were freed.
    Freed,
    /// Anything at all.
    Untracked,
}

/// What is known of one holder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound {
    /// In order.
    pub atoms: Vec<Atom>,
    /// No two pointers of a kind's unique holders point to the same live block.
    pub is_unique: bool,
}

impl Bound {
    pub fn new(atoms: impl IntoIterator<Item = Atom>, is_unique: bool) -> Bound {
        let mut atoms: Vec<Atom> = atoms.into_iter().collect();
        atoms.sort_unstable();
        atoms.dedup();
        Bound { atoms, is_unique }
    }

    pub fn named(&self) -> impl Iterator<Item = Var> + '_ {
        self.atoms
            .iter()
            .filter_map(|atom| if let Atom::Named(var) = atom { Some(*var) } else { None })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sets(Vec<(Holder, Bound)>);

impl Sets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In order of holder.
    pub fn bounds(&self) -> Vec<(Holder, Bound)> {
        self.0.clone()
    }

    pub fn holds(&self, var: Var) -> bool {
        self.0.iter().any(|entry| entry.0.var == var)
    }

    /// The bounds of the holders with this variable, one for each kind.
    pub fn within(&self, var: Var) -> Vec<(Kind, Bound)> {
        self.0
            .iter()
            .filter(|entry| entry.0.var == var)
            .map(|(holder, bound)| (holder.kind, bound.clone()))
            .collect()
    }

    /// Lets `holder`, which may be new, also hold what `bound` allows.
    pub fn widen(&mut self, holder: Holder, bound: &Bound) {
        match self.0.binary_search_by_key(&holder, |entry| entry.0) {
            Ok(at) => {
                let known = &self.0[at].1;
                let atoms = known.atoms.iter().chain(&bound.atoms).copied();
                self.0[at].1 = Bound::new(atoms, known.is_unique && bound.is_unique);
            }
            Err(at) => self.0.insert(at, (holder, bound.clone())),
        }
    }

    pub fn forget(&mut self, var: Var) {
        self.0.retain(|entry| entry.0.var != var);
    }

    /// The blocks of the atom `var` are now among `pieces`.
    pub fn replace(&mut self, var: Var, pieces: &[Atom]) {
        for (_, bound) in
            self.0.iter_mut().filter(|entry| entry.1.atoms.contains(&Atom::Named(var)))
        {
            let others = bound.atoms.iter().filter(|&&atom| atom != Atom::Named(var));
            *bound = Bound::new(others.chain(pieces).copied(), bound.is_unique);
        }
    }

    /// No unique holder of this kind points to `block`.
    pub fn exclude(&mut self, kind: Kind, block: Var) {
        for (_, bound) in
            self.0.iter_mut().filter(|entry| entry.0.kind == kind && entry.1.is_unique)
        {
            bound.atoms.retain(|&atom| atom != Atom::Named(block));
        }
    }

    /// `rename` must not merge two variables. Holders that get no name are dropped, and every atom must get one.
    pub fn rename(&mut self, rename: impl Fn(Var) -> Option<Var>) {
        for (holder, bound) in std::mem::take(&mut self.0) {
            let Some(var) = rename(holder.var) else { continue };
            let atom = |&atom: &Atom| match atom {
                Atom::Named(var) => {
                    Atom::Named(rename(var).expect("an atom is a part of its state"))
                }
                other => other,
            };
            self.widen(
                Holder { var, ..holder },
                &Bound::new(bound.atoms.iter().map(atom), bound.is_unique),
            );
        }
    }
}
