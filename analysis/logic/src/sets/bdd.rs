//! The BDD set domain: all constraints as one Boolean function (Li, 2018, section 5.2.2).
//!
//! It has a variable for each holder and each atom, which says whether some block is in that set, and
//! it is true of every block. So `h ⊆ a ∪ b` is `h ⇒ a ∨ b`, and dropping a set is `∃`. Guarantees
//! what [`Constraints`] asks. That atoms are disjoint is left to separation, so the function is a
//! conjunction of such implications.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet};

use super::{Atom, Bound, Constraints, Kind, SetParameter, Var};

/// Far more than the holders and atoms of any state that a budget allows.
const MOST_SETS: u16 = 4096;

static VARIABLES: LazyLock<BddVariableSet> =
    LazyLock::new(|| BddVariableSet::new_anonymous(MOST_SETS));

/// Sets get their variables through tables, so renaming leaves the diagram as it is.
#[derive(Clone, Debug)]
pub struct Boolean {
    function: Bdd,
    /// With each variable, whether the holder is unique. That is a fact about its pointers, not its set.
    holders: BTreeMap<SetParameter, (BddVariable, bool)>,
    atoms: BTreeMap<Atom, BddVariable>,
}

impl Default for Boolean {
    fn default() -> Boolean {
        Boolean { function: VARIABLES.mk_true(), holders: BTreeMap::new(), atoms: BTreeMap::new() }
    }
}

impl PartialEq for Boolean {
    fn eq(&self, other: &Boolean) -> bool {
        self.bounds() == other.bounds()
    }
}

impl Eq for Boolean {}

impl Hash for Boolean {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bounds().hash(hasher);
    }
}

impl Boolean {
    fn unused_variable(&self) -> BddVariable {
        let holders = self.holders.values().map(|entry| entry.0);
        let used: Vec<BddVariable> = holders.chain(self.atoms.values().copied()).collect();
        let mut all = (0..MOST_SETS.into()).map(BddVariable::from_index);
        all.find(|variable| !used.contains(variable)).expect("a state has few sets")
    }

    /// True of the blocks in any of `atoms`.
    fn union(&mut self, atoms: &[Atom]) -> Bdd {
        atoms.iter().fold(VARIABLES.mk_false(), |union, &atom| {
            let variable = self.atoms.get(&atom).copied().unwrap_or_else(|| self.unused_variable());
            self.atoms.insert(atom, variable);
            union.or(&VARIABLES.mk_var(variable))
        })
    }

    /// Whether a block may be in these two sets and in no other.
    fn allows(&self, sets: [BddVariable; 2]) -> bool {
        let mut node = self.function.root_pointer();
        while !node.is_terminal() {
            node = if sets.contains(&self.function.var_of(node)) {
                self.function.high_link_of(node)
            } else {
                self.function.low_link_of(node)
            };
        }
        node.is_one()
    }

    fn bound(&self, (holder, is_unique): (BddVariable, bool)) -> Bound {
        let atoms = self.atoms.iter().filter(|atom| self.allows([holder, *atom.1]));
        Bound { atoms: atoms.map(|atom| *atom.0).collect(), is_unique }
    }

    /// Makes the set of `holder` lie in `atoms`, whatever it lay in before.
    fn assign(&mut self, holder: BddVariable, atoms: &[Atom]) {
        let inclusion = VARIABLES.mk_var(holder).imp(&self.union(atoms));
        self.function = self.function.var_exists(holder).and(&inclusion);
    }

    /// Drops the holders that `is_kept` rejects, and the atoms that only they lay in.
    fn project(&mut self, is_kept: impl Fn(Var) -> bool) {
        let dropped = self.holders.extract_if(.., |holder, _| !is_kept(holder.var));
        let dropped: Vec<BddVariable> = dropped.map(|entry| entry.1.0).collect();
        if !dropped.is_empty() {
            self.function = self.function.exists(&dropped);
        }
        let support = self.function.support_set();
        self.atoms.retain(|_, variable| support.contains(variable));
    }
}

impl Constraints for Boolean {
    fn is_empty(&self) -> bool {
        self.holders.is_empty()
    }

    fn bounds(&self) -> Vec<(SetParameter, Bound)> {
        self.holders.iter().map(|(&holder, &entry)| (holder, self.bound(entry))).collect()
    }

    fn holds(&self, var: Var) -> bool {
        self.holders.keys().any(|holder| holder.var == var)
    }

    fn within(&self, var: Var) -> Vec<(Kind, Bound)> {
        let holders = self.holders.iter().filter(|entry| entry.0.var == var);
        holders.map(|(holder, &entry)| (holder.kind, self.bound(entry))).collect()
    }

    fn widen(&mut self, holder: SetParameter, bound: &Bound) {
        let (variable, known) = match self.holders.get(&holder) {
            Some(&entry) => (entry.0, self.bound(entry)),
            None => (self.unused_variable(), Bound::new([], true)),
        };
        self.holders.insert(holder, (variable, known.is_unique && bound.is_unique));
        self.assign(variable, &[&known.atoms[..], &bound.atoms].concat());
    }

    fn forget(&mut self, var: Var) {
        if self.holds(var) {
            self.project(|other| other != var);
        }
    }

    fn replace(&mut self, var: Var, pieces: &[Atom]) {
        let Some(&whole) = self.atoms.get(&Atom::Named(var)) else { return };
        let union = self.union(pieces);
        // The function only grows with an atom, so this puts the union in its place.
        let [outside, inside] = [false, true].map(|is_in| self.function.var_restrict(whole, is_in));
        self.function = outside.or(&inside.and(&union));
        self.project(|_| true);
    }

    fn exclude(&mut self, kind: Kind, block: Var) {
        let unique = self.holders.iter().filter(|(holder, entry)| holder.kind == kind && entry.1);
        for entry in unique.map(|entry| *entry.1).collect::<Vec<_>>() {
            let mut atoms = self.bound(entry).atoms;
            if let Ok(at) = atoms.binary_search(&Atom::Named(block)) {
                atoms.remove(at);
                self.assign(entry.0, &atoms);
            }
        }
    }

    fn rename(&mut self, rename: impl Fn(Var) -> Option<Var>) {
        self.project(|var| rename(var).is_some());
        let renamed = |var: Var| rename(var).expect("an atom is a part of its state");
        self.holders = (self.holders.iter())
            .map(|(&holder, &entry)| (SetParameter { var: renamed(holder.var), ..holder }, entry))
            .collect();
        let atom = |atom: Atom| match atom {
            Atom::Named(var) => Atom::Named(renamed(var)),
            Atom::Freed | Atom::Untracked => atom,
        };
        self.atoms = self.atoms.iter().map(|(&old, &variable)| (atom(old), variable)).collect();
    }
}
