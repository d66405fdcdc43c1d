//! Chooses the values of const parameters, and the types that have a sealed or an unsafe trait.
//!
//! A proof takes the first of each. Runs also try others, since they only need one that faults.

use shapecheck_ir::Text;

use super::{Flavour, Lowerer};
use crate::model::{DefId, Generics, TraitRef, Ty, TyKind};

pub const SAMPLES: u8 = 3;
/// None is like a value that proofs have, and two parameters get different ones.
const CONSTANTS: [u128; 4] = [3, 8, 33, 4];
/// Which of a trait's impls each sample takes. Those of arrays are mostly listed by length.
const IMPLS: [usize; SAMPLES as usize] = [1, 2, 6];

pub(super) fn constant(flavour: Flavour, index: usize, ty: &Ty) -> u128 {
    let is_bool = *ty.kind() == TyKind::Bool;
    match flavour {
        Flavour::Owning if !is_bool => 2,
        Flavour::Owning | Flavour::Copy => 1,
        Flavour::Empty => 0,
        Flavour::Sample(sample) if is_bool => (u128::from(sample) + index as u128) % 2,
        Flavour::Sample(sample) => CONSTANTS[(usize::from(sample) + index) % CONSTANTS.len()],
    }
}

impl Lowerer<'_> {
    /// Whether samples of the parameters that are not `known` differ from what proofs take in more than sizes.
    pub fn has_samples(&mut self, generics: &Generics, known: &[Option<Ty>]) -> bool {
        let is_open = |index: usize| known.get(index).is_none_or(Option::is_none);
        generics.params.iter().enumerate().any(|(index, it)| is_open(index) && it.const_ty.is_some())
            || generics.bounds.iter().any(|bound| {
                let all = self.with_supertraits(bound.clone());
                matches!(bound.trait_ref.self_ty().kind(), TyKind::Param { index, .. } if is_open(*index as usize))
                    && all.iter().any(|it| self.is_closed(it.trait_ref.def))
            })
    }

    /// Whether safe code can only use the impls that there are.
    pub(super) fn is_closed(&mut self, def: DefId) -> bool {
        let is_private =
            !self.is_model(def) && !self.store.exports(self.store.crate_of(def)).contains_key(&def);
        is_private || self.is_promise(def) && self.allocator_methods(def).is_none()
    }

    /// A type that the trait's own crate implements it for.
    pub(super) fn implementor(
        &mut self,
        def: DefId,
        flavour: Flavour,
        assumptions: &mut Vec<Text>,
    ) -> Option<Ty> {
        let impls = self.store.trait_impls(&TraitRef { def, args: Vec::new() });
        let (nested, mut plain): (Vec<DefId>, Vec<DefId>) = impls.into_iter().partition(|&each| {
            self.store.item(each).generics.bounds.iter().any(|bound| {
                self.is_promise(bound.trait_ref.def)
                    || matches!(flavour, Flavour::Sample(_)) && self.is_sealed(&bound.trait_ref)
            })
        });
        let mut depth = 0;
        if let Flavour::Sample(sample) = flavour {
            let position = IMPLS[usize::from(sample)].checked_rem(plain.len())?;
            plain.rotate_left(position);
            // Such are the numbers that are written as types.
            depth = if plain.len() == 1 { sample + 1 } else { 0 };
        }
        let mut ty =
            plain.into_iter().find_map(|each| self.impl_type(each, &[], flavour, assumptions))?;
        for &outer in nested.last().iter().cycle().take(depth.into()) {
            let generics = &self.store.item(*outer).generics;
            let is_inner = |param: &Ty| {
                generics
                    .bounds
                    .iter()
                    .any(|it| it.trait_ref.def == def && it.trait_ref.self_ty() == param)
            };
            let known: Vec<_> =
                generics.identity().iter().map(|it| is_inner(it).then(|| ty.clone())).collect();
            ty = self.impl_type(*outer, &known, flavour, assumptions).unwrap_or(ty);
        }
        Some(ty)
    }

    fn impl_type(
        &mut self,
        def: DefId,
        known: &[Option<Ty>],
        flavour: Flavour,
        assumptions: &mut Vec<Text>,
    ) -> Option<Ty> {
        let item = self.store.item(def);
        let arguments =
            self.nested(|cx| cx.complete_arguments(&item.generics, known, flavour))?.ok()?;
        assumptions.extend(arguments.assumptions);
        Some(self.instantiate(&item.as_impl()?.self_ty, &arguments.types))
    }
}
