//! Which blocks a member pointer may point to: the set domain (Li, 2018, ch. 5).
//!
//! Each block of a state, and the set of each predicate's own blocks, is an *atom*, and separation
//! makes atoms disjoint. A *holder* is a pointer, or the set of all pointers of one kind that a
//! predicate holds; that set is empty if it has no bound. Guarantees that each holder stays within
//! the atoms that `within` gives.

mod bdd;
mod linear;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use shapecheck_ir::TypeId;

use super::Var;
use bdd::Boolean;
use linear::Linear;

/// The type of the blocks that hold a member pointer, and the type that it points to.
pub type Kind = (Option<TypeId>, Option<TypeId>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SetParameter {
    /// The pointer, or the name of the predicate.
    pub var: Var,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Atom {
    /// A block, or the name of a predicate.
    Named(Var),
    /// All the heap blocks that were freed.
    Freed,
    /// Anything at all.
    Untracked,
}

/// What is known of one holder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

/// What a set domain provides. Two values must be equal exactly if their bounds are.
trait Constraints {
    fn is_empty(&self) -> bool;
    fn bounds(&self) -> Vec<(SetParameter, Bound)>;
    fn holds(&self, var: Var) -> bool;
    fn within(&self, var: Var) -> Vec<(Kind, Bound)>;
    fn widen(&mut self, holder: SetParameter, bound: &Bound);
    fn forget(&mut self, var: Var);
    fn replace(&mut self, var: Var, pieces: &[Atom]);
    fn exclude(&mut self, kind: Kind, block: Var);
    fn rename(&mut self, rename: impl Fn(Var) -> Option<Var>);
}

/// The constraints of one state, in either domain.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Listed", from = "Listed")]
pub enum Sets {
    Linear(Linear),
    Bdd(Box<Boolean>),
}

/// How either domain is stored.
type Listed = (SetDomain, Vec<(SetParameter, Bound)>);

impl From<Sets> for Listed {
    fn from(sets: Sets) -> Listed {
        (sets.domain(), sets.bounds())
    }
}

impl From<Listed> for Sets {
    fn from((domain, bounds): Listed) -> Sets {
        let mut sets = Sets::new(domain);
        bounds.iter().for_each(|(holder, bound)| sets.widen(*holder, bound));
        sets
    }
}

macro_rules! dispatch {
    ($sets:ident.$method:ident($($arg:expr),*)) => {
        match $sets {
            Sets::Linear(sets) => sets.$method($($arg),*),
            Sets::Bdd(sets) => sets.$method($($arg),*),
        }
    };
}

impl Default for Sets {
    fn default() -> Sets {
        Sets::new(SetDomain::default())
    }
}

impl Sets {
    pub fn new(domain: SetDomain) -> Sets {
        match domain {
            SetDomain::Linear => Sets::Linear(Linear::default()),
            SetDomain::Bdd => Sets::Bdd(Box::default()),
        }
    }

    pub fn domain(&self) -> SetDomain {
        match self {
            Sets::Linear(_) => SetDomain::Linear,
            Sets::Bdd(_) => SetDomain::Bdd,
        }
    }

    pub fn is_empty(&self) -> bool {
        dispatch!(self.is_empty())
    }

    /// In order of holder.
    pub fn bounds(&self) -> Vec<(SetParameter, Bound)> {
        dispatch!(self.bounds())
    }

    pub fn holds(&self, var: Var) -> bool {
        dispatch!(self.holds(var))
    }

    /// The bounds of the holders with this variable, in order of kind.
    pub fn within(&self, var: Var) -> Vec<(Kind, Bound)> {
        dispatch!(self.within(var))
    }

    /// Lets `holder`, which may be new, also hold what `bound` allows.
    pub fn widen(&mut self, holder: SetParameter, bound: &Bound) {
        dispatch!(self.widen(holder, bound))
    }

    pub fn forget(&mut self, var: Var) {
        dispatch!(self.forget(var))
    }

    /// The blocks of the atom `var` are now among `pieces`.
    pub fn replace(&mut self, var: Var, pieces: &[Atom]) {
        dispatch!(self.replace(var, pieces))
    }

    /// No unique holder of this kind points to `block`.
    pub fn exclude(&mut self, kind: Kind, block: Var) {
        dispatch!(self.exclude(kind, block))
    }

    /// `rename` must not merge two variables. Holders that get no name are dropped, and every atom
    /// of the others must get one.
    pub fn rename(&mut self, rename: impl Fn(Var) -> Option<Var>) {
        dispatch!(self.rename(rename))
    }
}

/// How a state keeps the sets that its member pointers lie in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SetDomain {
    /// A union of disjoint parts for each pointer.
    #[default]
    Linear,
    /// One Boolean function of all pointers and parts, as a binary decision diagram.
    Bdd,
}
