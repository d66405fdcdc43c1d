//! Finds the code that relies on an `unsafe impl` of a crate's own trait.
//!
//! Each impl in sight is a case of every function that has the trait as a bound. So such an impl keeps all that the
//! crate asks of it if those functions are proved.

use super::Api;
use crate::model::DefId;

impl Api<'_> {
    /// `None` unless the trait is one of the checked crates', and some checked function there relies on it.
    pub fn relying_on(&self, implementation: DefId) -> Option<Vec<DefId>> {
        let item = self.store.item(implementation);
        let promise = item.as_impl().filter(|it| it.is_unsafe)?.trait_ref.as_ref()?.def;
        let relies = |&def: &DefId| {
            let mut bounds = self.store.item(def).generics.bounds.clone().into_iter();
            self.is_checked(def)
                && bounds.any(|it| self.implies(it.trait_ref.def, promise, &mut Vec::new()))
        };
        let functions = Vec::from_iter(self.functions.iter().copied().filter(relies));
        (self.is_selected(promise) && !functions.is_empty()).then_some(functions)
    }

    fn implies(&self, bound: DefId, promise: DefId, open: &mut Vec<DefId>) -> bool {
        if bound == promise || open.contains(&bound) || !self.is_selected(bound) {
            return bound == promise;
        }
        open.push(bound);
        let item = self.store.item(bound);
        item.generics.bounds.iter().any(|it| self.implies(it.trait_ref.def, promise, open))
    }

    pub fn promises(&self) -> Vec<(DefId, Vec<DefId>)> {
        self.items.iter().filter_map(|&def| Some((def, self.relying_on(def)?))).collect()
    }
}
