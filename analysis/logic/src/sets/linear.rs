//! The linear set domain: each holder lies in a disjoint union of atoms (Li, 2018, section 5.2.1).
//!
//! Guarantees what [`Constraints`] asks.

use super::{Atom, Bound, Constraints, Kind, SetParameter, Var};

/// In order of holder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear(Vec<(SetParameter, Bound)>);

impl Constraints for Linear {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn bounds(&self) -> Vec<(SetParameter, Bound)> {
        self.0.clone()
    }

    fn holds(&self, var: Var) -> bool {
        self.0.iter().any(|entry| entry.0.var == var)
    }

    fn within(&self, var: Var) -> Vec<(Kind, Bound)> {
        self.0
            .iter()
            .filter(|entry| entry.0.var == var)
            .map(|(holder, bound)| (holder.kind, bound.clone()))
            .collect()
    }

    fn widen(&mut self, holder: SetParameter, bound: &Bound) {
        match self.0.binary_search_by_key(&holder, |entry| entry.0) {
            Ok(at) => {
                let known = &self.0[at].1;
                let atoms = known.atoms.iter().chain(&bound.atoms).copied();
                self.0[at].1 = Bound::new(atoms, known.is_unique && bound.is_unique);
            }
            Err(at) => self.0.insert(at, (holder, bound.clone())),
        }
    }

    fn forget(&mut self, var: Var) {
        self.0.retain(|entry| entry.0.var != var);
    }

    fn replace(&mut self, var: Var, pieces: &[Atom]) {
        for (_, bound) in
            self.0.iter_mut().filter(|entry| entry.1.atoms.contains(&Atom::Named(var)))
        {
            let others = bound.atoms.iter().filter(|&&atom| atom != Atom::Named(var));
            *bound = Bound::new(others.chain(pieces).copied(), bound.is_unique);
        }
    }

    fn exclude(&mut self, kind: Kind, block: Var) {
        for (_, bound) in
            self.0.iter_mut().filter(|entry| entry.0.kind == kind && entry.1.is_unique)
        {
            bound.atoms.retain(|&atom| atom != Atom::Named(block));
        }
    }

    fn rename(&mut self, rename: impl Fn(Var) -> Option<Var>) {
        for (holder, bound) in std::mem::take(&mut self.0) {
            let Some(var) = rename(holder.var) else { continue };
            let atom = |&atom: &Atom| match atom {
                Atom::Named(var) => {
                    Atom::Named(rename(var).expect("an atom is a part of its state"))
                }
                other => other,
            };
            self.widen(
                SetParameter { var, ..holder },
                &Bound::new(bound.atoms.iter().map(atom), bound.is_unique),
            );
        }
    }
}
