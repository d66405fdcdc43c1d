//! The part of inclusion that concerns sets: it instantiates the larger state's sets with the atoms
//! of the smaller one that its blocks and predicates were matched with (Li, 2018, ch. 6).
//!
//! Guarantees that `hold` is only true if every bound of the larger state follows.

use super::{Atom, Bound, Expr, SetParameter, State, Var};

/// What a match has asked of the small state's pointers so far.
#[derive(Clone, Default)]
pub(super) struct Membership {
    /// The atom of the large state that each atom of the small one went into, if any.
    pub images: Vec<(Var, Var)>,
    /// Holders of the large state, each with a pointer or a predicate's name that it must cover.
    pub claims: Vec<(SetParameter, Expr)>,
}

impl Membership {
    pub fn hold(&self, large: &State, small: &State) -> bool {
        debug_assert_eq!(large.sets.domain(), small.sets.domain());
        let mut claimed: Vec<(SetParameter, Var, Bound)> = Vec::new();
        self.claims.iter().all(|(holder, value)| {
            let wanted =
                large.sets.within(holder.var).into_iter().find(|bound| bound.0 == holder.kind);
            let var = value.base().filter(|_| value.constant == 0);
            let Some(((_, wanted), var)) = wanted.zip(var) else { return false };
            let Some(actual) = bound_in(small, SetParameter { var, ..*holder }) else {
                return false;
            };
            let is_inside = |atom: &Atom| {
                let image = match *atom {
                    Atom::Named(var) if small.block(var).is_some_and(|block| !block.is_live()) => {
                        small
                            .block(var)
                            .filter(|block| block.allocator.is_heap())
                            .map(|_| Atom::Freed)
                    }
                    Atom::Named(var) => self
                        .images
                        .iter()
                        .find(|image| image.0 == var)
                        .map(|image| Atom::Named(image.1)),
                    other => Some(other),
                };
                wanted.atoms.contains(&Atom::Untracked)
                    || image.is_some_and(|image| wanted.atoms.contains(&image))
            };
            // The small state's own unique holders are distinct; a known block must be in none of them.
            let is_apart = |(other, other_var, bound): &(SetParameter, Var, Bound)| {
                let overlaps = || {
                    bound
                        .atoms
                        .iter()
                        .any(|atom| *atom != Atom::Freed && actual.atoms.contains(atom))
                        || [bound, &actual]
                            .iter()
                            .any(|bound| bound.atoms.contains(&Atom::Untracked))
                };
                other.kind != holder.kind
                    || *other_var != var
                        && (small.sets.holds(var) && small.sets.holds(*other_var) || !overlaps())
            };
            let holds = actual.atoms.iter().all(is_inside)
                && (!wanted.is_unique || actual.is_unique && claimed.iter().all(is_apart));
            claimed.extend(wanted.is_unique.then_some((*holder, var, actual)));
            holds
        })
    }
}

/// The bound that `state` gives a holder, which may also be the address of one of its blocks.
fn bound_in(state: &State, holder: SetParameter) -> Option<Bound> {
    if state.block(holder.var).is_some() {
        return Some(Bound::new([Atom::Named(holder.var)], true));
    }
    state
        .sets
        .within(holder.var)
        .into_iter()
        .find(|bound| bound.0 == holder.kind)
        .map(|bound| bound.1)
}
