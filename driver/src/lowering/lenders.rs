//! Gives a stand-in the values that its methods lend.
//!
//! Which those are is known only once all its bounds hold, so a stand-in's model is settled last.

use super::Lowerer;
use super::borrows::tied_inputs;
use super::types::unknown_part;
use crate::model::{TraitRef, Ty, TyKind};

/// A trait may lend an associated type that has the same trait, and so on without end.
const MOST_DERIVED: usize = 8;

impl Lowerer<'_> {
    /// Runs `make`, and settles the stand-ins that it made, unless that is left to an outer call.
    pub(super) fn with_new_stand_ins<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        if std::mem::replace(&mut self.stand_ins.is_choosing, true) {
            return make(self);
        }
        let mut next = self.stand_ins.all.len();
        let result = make(self);
        let end = self.stand_ins.all.len() + MOST_DERIVED;
        while next < self.stand_ins.all.len().min(end) {
            self.add_loans(next);
            next += 1;
        }
        self.stand_ins.is_choosing = false;
        result
    }

    fn add_loans(&mut self, index: usize) {
        let ty = self.stand_ins.all[index].clone();
        let is_settled = self.layouts.contains_key(&ty) || self.needs_drop.get(&ty) == Some(&false);
        let traits = self.stand_ins.traits_of(&ty);
        // The impls of a sealed trait are known, and may lend far less than any value.
        let is_sealed = traits.iter().any(|trait_ref| self.is_sealed(trait_ref));
        if is_settled || is_sealed || !self.stand_ins.may_own.contains(&ty) {
            return;
        }
        let mut lent = Vec::new();
        for candidate in traits.iter().flat_map(|it| self.lent_by(it)).collect::<Vec<_>>() {
            if !lent.contains(&candidate) && self.can_own(&ty, &candidate) {
                lent.push(candidate);
            }
        }
        if lent.is_empty() {
            return;
        }
        let store = self.store;
        let model = |name: &str, args| Ty::adt(store.std_type(&format!("stand_in::{name}")), args);
        let loans = lent
            .iter()
            .map(|ty| model("Loan", vec![ty.clone(), self.in_place(ty).unwrap_or_else(Ty::unit)]));
        let loans = Ty::new(TyKind::Tuple(loans.collect()));
        self.stand_ins.models[index] =
            model("Value", vec![model("Lending", vec![ty.clone(), loans])]);
        self.stand_ins.lent.insert(ty, lent);
    }

    /// The types behind the references that the trait's methods return, and that borrow `self`.
    fn lent_by(&mut self, trait_ref: &TraitRef) -> Vec<Ty> {
        let item = self.store.item(trait_ref.def);
        let mut lent = Vec::new();
        for (_, member) in item.as_trait().map_or(&[][..], |definition| &definition.items) {
            let member = self.store.item(*member);
            let Some(function) = member.as_function() else { continue };
            let signature = &function.signature;
            let tied = tied_inputs(&signature.inputs, &signature.output, &member.generics.outlives);
            // Every error would carry a second one for the sake of `Error::source`.
            let is_optional = function.has_body && self.is_model(trait_ref.def);
            if !function.has_self || is_optional || !tied.contains(&0) {
                continue;
            }
            signature.output.walk(&mut |part| {
                if let TyKind::Ref { pointee, .. } = part.kind() {
                    lent.push(self.instantiate(pointee, &trait_ref.args));
                }
            });
        }
        lent
    }

    fn can_own(&mut self, owner: &Ty, lent: &Ty) -> bool {
        unknown_part(lent).is_none()
            && self.can_make(&Ty::reference(false, lent.clone()))
            && self.has_values(lent)
            && !self.holds_value_of(lent, owner)
    }

    /// Whether making a `ty` may take making the stand-in, which then cannot own one.
    fn holds_value_of(&mut self, ty: &Ty, stand_in: &Ty) -> bool {
        self.reaches(ty, &mut |cx, part| {
            let part = cx.object_stand_in(part).unwrap_or_else(|| part.clone());
            part == *stand_in
                || cx.lent_types(&part).iter().any(|lent| cx.holds_value_of(lent, stand_in))
        })
    }

    /// The types of the values that a stand-in owns in order to lend them.
    pub fn lent_types(&self, stand_in: &Ty) -> Vec<Ty> {
        self.stand_ins.lent.get(stand_in).cloned().unwrap_or_default()
    }

    /// What a stand-in holds inside itself, so that it can lend a value that moves with it.
    pub(super) fn in_place(&mut self, lent: &Ty) -> Option<Ty> {
        match lent.kind() {
            TyKind::Slice(element) => Some(element.clone()),
            _ if self.is_text(lent) => {
                Some(Ty::adt(self.store.std_type("stand_in::Ascii"), Vec::new()))
            }
            _ => (!self.is_unsized(lent)).then(|| lent.clone()),
        }
    }
}
