//! Impls that a macro has written out for arrays of many lengths.
//!
//! Guarantees that the impls of a *series* differ only in that length. So one of them, with a symbol in its place,
//! stands for all.

use shapecheck_ir::Text;

use super::Lowerer;
use super::cases::MOST_IMPLS;
use crate::model::{
    Bound, ConstValue, DefId, ItemKind, Operand, Rvalue, StatementKind, TerminatorKind, TraitRef,
    Ty, TyKind,
};

/// All that an impl says, but for its length.
#[derive(PartialEq)]
struct Outline {
    element: Ty,
    /// Whether each parameter is `?Sized`.
    params: Vec<bool>,
    bounds: Vec<Bound>,
    /// Each associated type. `None` for a function that gives the length.
    members: Vec<(Text, Option<Ty>)>,
}

impl Lowerer<'_> {
    /// The impls of the trait with their lengths, if they are a series and too many to be tried one by one.
    pub(super) fn series(&self, def: DefId) -> Option<Vec<(DefId, u128)>> {
        let impls = self.store.trait_impls(&TraitRef { def, args: Vec::new() });
        let (first, _) = self.outline(*impls.first().filter(|_| impls.len() > MOST_IMPLS)?)?;
        let length = |def: DefId| Some((def, self.outline(def).filter(|it| it.0 == first)?.1));
        impls.into_iter().map(length).collect()
    }

    /// For an array whose length is a symbol, the array that the first impl of the trait's series is written for.
    pub(super) fn series_for(&self, trait_ref: &TraitRef) -> Option<Ty> {
        let TyKind::Array(element, symbol) = trait_ref.self_ty().kind() else { return None };
        matches!(symbol.kind(), TyKind::Symbol { .. }).then_some(())?;
        let (_, length) = *self.series(trait_ref.def)?.first()?;
        Some(Ty::new(TyKind::Array(element.clone(), Ty::new(TyKind::Const(length)))))
    }

    fn outline(&self, def: DefId) -> Option<(Outline, u128)> {
        let item = self.store.item(def);
        let header = item.as_impl().filter(|it| !it.is_negative)?;
        let TyKind::Array(element, length) = header.self_ty.kind() else { return None };
        let (&TyKind::Const(length), [_]) = (length.kind(), &header.trait_ref.as_ref()?.args[..])
        else {
            return None;
        };
        let mut members = Vec::new();
        for (name, member) in &header.items {
            let ty = match &self.store.item(*member).kind {
                ItemKind::Alias { ty: Some(ty), .. } => Some(ty.clone()),
                ItemKind::Function(_) if self.returned_size(*member) == Some(length) => None,
                _ => return None,
            };
            members.push((name.clone(), ty));
        }
        let params = item.generics.params.iter().map(|it| it.maybe_unsized).collect();
        let bounds = item.generics.bounds.clone();
        Some((Outline { element: element.clone(), params, bounds, members }, length))
    }

    /// The `usize` that a function with no arguments returns, if it does nothing else.
    fn returned_size(&self, function: DefId) -> Option<u128> {
        let body = self.store.body(function).ok().filter(|it| it.arg_count == 0)?;
        let [block] = &body.blocks[..] else { return None };
        let ([statement], TerminatorKind::Return) = (&block.statements[..], &block.terminator.kind)
        else {
            return None;
        };
        match &statement.kind {
            StatementKind::Assign(place, Rvalue::Use(Operand::Const(constant)))
                if place.local == 0 && constant.ty == Ty::usize() =>
            {
                if let ConstValue::Scalar(size) = constant.value { Some(size) } else { None }
            }
            _ => None,
        }
    }
}
