//! Chooses the values of const parameters, and the types that have a sealed or an unsafe trait.
//!
//! The cases of a proof take each impl in turn. Runs also try *samples*, since they only need one that faults.

use shapecheck_ir::{Text, only_where};

use super::cases::{Choice, Choosing, Pick};
use super::{Flavour, Lowerer, Unfit, reason};
use crate::model::{DefId, Generics, ItemKind, TraitRef, Ty, TyKind};

const SAMPLES: u8 = 3;
/// The sample whose parameters are `&mut u8`: a type that has no destructor, and yet may not be copied.
pub(super) const EXCLUSIVE: u8 = SAMPLES + EDGES.len() as u8;
/// None is like the value that the first case has, and two parameters get different ones.
const CONSTANTS: [u128; 4] = [3, 8, 33, 4];
/// Those of the further samples of an item with const parameters.
const EDGES: [u128; 4] = [0, 1, 300, 2];
/// Which of a trait's impls each sample takes. Those of arrays are mostly listed by length.
const IMPLS: [usize; SAMPLES as usize] = [1, 2, 6];

pub(super) fn constant(flavour: Flavour, index: usize, ty: &Ty) -> u128 {
    let is_byte = matches!(ty.kind(), TyKind::Int(int) if int.size == Some(1));
    match flavour {
        Flavour::Sample(sample) if *ty.kind() == TyKind::Bool => {
            (u128::from(sample) + index as u128) % 2
        }
        Flavour::Sample(sample @ ..SAMPLES) => {
            CONSTANTS[(usize::from(sample) + index) % CONSTANTS.len()]
        }
        Flavour::Sample(sample) => EDGES[usize::from(sample - SAMPLES) % EDGES.len()]
            .min(if is_byte { 127 } else { u128::MAX }),
        _ if *ty.kind() == TyKind::Bool => 1,
        _ => 2,
    }
}

impl Lowerer<'_> {
    /// The samples for an item with these generics.
    pub fn samples(&self, generics: &Generics) -> impl Iterator<Item = u8> + use<> {
        let has_constant = generics.params.iter().any(|it| it.const_ty.is_some());
        let exclusive = (!has_constant && self.has_observed(Flavour::Unique)).then_some(EXCLUSIVE);
        (0..if has_constant { SAMPLES + EDGES.len() as u8 } else { SAMPLES }).chain(exclusive)
    }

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

    /// The trait among these whose impls are tried one by one, if no stand-in is to stand for them.
    pub(super) fn closed_trait(&mut self, traits: &[DefId], usual: Flavour) -> Option<DefId> {
        let is_promise =
            |&def: &DefId| self.is_promise(def) && self.allocator_methods(def).is_none();
        let promise = traits.iter().copied().find(is_promise);
        let own = Vec::from_iter(traits.iter().copied().filter(|&def| !self.is_model(def)));
        let sealed = own.iter().copied().find(|&def| self.is_closed(def));
        if matches!(usual, Flavour::Sample(_)) {
            return promise.or(sealed.and(own.first().copied()));
        }
        // Another crate could implement a trait with parameters for a sealed type, or any trait for a `&T`.
        let is_plain = |def: &DefId| self.store.item(*def).generics.params.len() == 1;
        let is_listed = |def: DefId| {
            let impls = self.store.trait_impls(&TraitRef { def, args: Vec::new() });
            let has_type = |&it: &DefId| {
                self.store.item(it).generics.params.iter().any(|it| it.const_ty.is_none())
            };
            (1..=super::cases::MOST_IMPLS).contains(&impls.len()) && !impls.iter().any(has_type)
        };
        promise.or(sealed.filter(|&def| own.iter().all(is_plain) && is_listed(def)))
    }

    /// A type that the trait is implemented for, as the argument of the parameter `name`.
    pub(super) fn implementor(
        &mut self,
        (def, name): (DefId, &Text),
        default: Option<Ty>,
        bindings: &[(Text, Ty)],
        choosing: &mut Choosing,
        assumptions: &mut Vec<Text>,
    ) -> Result<Ty, Unfit> {
        let (usual, title) = (choosing.case.usual, self.store.short_name(def));
        let impls = self.store.trait_impls(&TraitRef { def, args: Vec::new() });
        let (nested, mut plain): (Vec<DefId>, Vec<DefId>) = impls.into_iter().partition(|&each| {
            self.store.item(each).generics.bounds.iter().any(|bound| {
                self.is_promise(bound.trait_ref.def)
                    || matches!(usual, Flavour::Sample(_)) && self.is_sealed(&bound.trait_ref)
            })
        });
        // The default of a parameter is the likeliest argument, so it comes first.
        plain.sort_by_key(|&each| {
            self.store.item(each).as_impl().map(|it| Some(&it.self_ty) != default.as_ref())
        });
        let none = || {
            Unfit::Unsupported(reason!("`{name}`, which must implement the unsafe trait `{title}`"))
        };
        let series = self.series(def).filter(|_| !matches!(usual, Flavour::Sample(_)));
        if let Some(series) = &series {
            let wanted = constant(usual, 0, &Ty::usize());
            plain =
                Vec::from_iter(series.iter().min_by_key(|it| it.1.abs_diff(wanted)).map(|it| it.0));
        }
        let (position, depth) = match (usual, choosing.pick()) {
            // Such are the numbers that are written as types.
            (Flavour::Sample(sample), _) => {
                let position = IMPLS[usize::from(sample % SAMPLES)].checked_rem(plain.len());
                (
                    position.ok_or_else(none)?,
                    if plain.len() == 1 { sample % SAMPLES + 1 } else { 0 },
                )
            }
            (_, Some(Pick::Impl(position))) => (position, 0),
            (_, Some(Pick::Flavour(_) | Pick::Type(_)) | None) => (0, 0),
        };
        let (&chosen, at) = (plain.get(position).ok_or_else(none)?, choosing.choices.len());
        choosing.choices.push(Choice::Impl { count: plain.len(), chosen: "".into() });
        let known = self.fixed_by(chosen, bindings);
        let mut ty = self.impl_type(chosen, &known, choosing, assumptions).ok_or_else(none)?;
        if let TyKind::Array(element, _) = ty.kind()
            && series.is_some()
        {
            choosing.choices.push(Choice::Constant);
            if choosing.case.is_symbolic {
                ty = Ty::new(TyKind::Array(element.clone(), self.new_symbol("N", &Ty::usize())));
            }
        }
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
            ty = self.impl_type(*outer, &known, choosing, assumptions).unwrap_or(ty);
        }
        let chosen = reason!("`{name}` is `{}`", self.store.display(&ty));
        choosing.choices[at] = Choice::Impl { count: plain.len(), chosen };
        // The models list only some of std's impls, and impls that are built on others have no end.
        if !nested.is_empty() || self.is_model(def) {
            assumptions
                .push(only_where(&format!("`{name}` has one of the simplest impls of `{title}`")));
        }
        if !self.is_sealed(&TraitRef { def, args: self.store.item(def).generics.identity() }) {
            assumptions.push(reason!(
                "the impls of the unsafe trait `{title}` that are not in sight keep its rules"
            ));
        }
        Ok(ty)
    }

    /// The parameters of an impl that follow from its associated types, as `T` does from `Item = u8`.
    fn fixed_by(&self, def: DefId, bindings: &[(Text, Ty)]) -> Vec<Option<Ty>> {
        let item = self.store.item(def);
        let mut known = vec![None; item.generics.params.len()];
        for (name, expected) in bindings {
            let member = item.member(name).map(|it| self.store.item(it));
            if let Some(ItemKind::Alias { ty: Some(written), .. }) =
                member.as_ref().map(|it| &it.kind)
            {
                written.matches(expected, &mut known);
            }
        }
        known
    }

    fn impl_type(
        &mut self,
        def: DefId,
        known: &[Option<Ty>],
        choosing: &mut Choosing,
        assumptions: &mut Vec<Text>,
    ) -> Option<Ty> {
        let item = self.store.item(def);
        let arguments =
            self.nested(|cx| cx.choose_arguments(&item.generics, known, choosing))?.ok()?;
        assumptions.extend(arguments.assumptions);
        Some(self.instantiate(&item.as_impl()?.self_ty, &arguments.types))
    }
}
