//! Which borrows rustc lets end before a value that holds them goes out of scope.
//!
//! A destructor keeps alive only what its own type mentions. So in
//! `struct Guard<'a>(Raw, PhantomData<&'a u8>)`, the destructor of `Raw` may run after `'a` has ended.
//! Every answer errs towards "it may end".

use shapecheck_ir::Text;

use super::sharing::Question;
use super::{Api, adt_of, carriers, field_types, slots};
use crate::model::{AdtKind, DefId, TraitRef, Ty, TyKind};

/// The types of std that never drop their arguments.
const INERT_TYPES: &[&str] =
    &["mem::ManuallyDrop", "mem::MaybeUninit", "ptr::NonNull", "rc::Weak", "sync::Weak"];

/// What dropping a value needs of one of its type's arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DropUse {
    None,
    /// What dropping a value of that argument needs.
    Drops,
    /// That all its borrows are alive.
    Any,
}

impl Api<'_> {
    /// One for each of the type's [`slots`].
    pub fn drop_uses(&self, adt: DefId) -> Vec<DropUse> {
        self.drop_uses_within(adt, &mut Vec::new())
    }

    /// Whether a destructor may run the code of a parameter whose borrows have ended. Its type does not
    /// mention that parameter, so the code must hide behind a function pointer or a trait object.
    pub fn may_call_expired(&self, adt: DefId) -> bool {
        let generics = &self.store.item(adt).generics;
        let uses = self.drop_uses(adt).into_iter().skip(generics.lifetimes.len());
        let calls_back = |&def: &DefId| self.graph.may(def, |effects| effects.calls_back);
        uses.zip(&generics.params)
            .any(|(it, param)| it == DropUse::None && param.const_ty.is_none())
            && self.graph.destructors(&self.generic_type(adt)).iter().any(calls_back)
            && self.may_hide_parameter(adt)
    }

    /// Whether a value of the type may hold one of a parameter that the type does not mention.
    pub fn may_hide_parameter(&self, adt: DefId) -> bool {
        self.remember(Question::HidesParameter, adt, || {
            let erases = |def: DefId| self.graph.may(def, |effects| effects.erases);
            self.entries.iter().any(|it| it.types.contains(&adt) && erases(it.def))
        })
    }

    fn drop_uses_within(&self, adt: DefId, open: &mut Vec<DefId>) -> Vec<DropUse> {
        let item = self.store.item(adt);
        let generics = &item.generics;
        let params = generics.params.iter().map(|param| &param.name);
        let names: Vec<&Text> = generics.lifetimes.iter().chain(params).collect();
        let is_std = self.store.crate_of(adt) == self.store.models();
        let all = if open.contains(&adt)
            || INERT_TYPES.iter().any(|it| self.store.std_type(it) == adt)
        {
            DropUse::None
        } else if is_std && generics.lifetimes.is_empty() {
            DropUse::Drops
        } else if self.has_plain_destructor(adt) {
            DropUse::Any
        } else if is_std || item.as_adt().is_some_and(|it| it.kind == AdtKind::Union) {
            DropUse::None
        } else {
            open.push(adt);
            let fields = field_types(self.store, adt);
            let of = |name| fields.iter().map(|it| self.drop_use(it, name, open)).max();
            let uses = names.into_iter().map(of).map(|it| it.unwrap_or(DropUse::None)).collect();
            open.pop();
            return uses;
        };
        vec![all; names.len()]
    }

    /// An `unsafe impl` of `Drop` has `#[may_dangle]`.
    fn has_plain_destructor(&self, adt: DefId) -> bool {
        let def = self.store.std_type("ops::Drop");
        let impls = self.store.trait_impls(&TraitRef { def, args: vec![self.generic_type(adt)] });
        impls.into_iter().map(|it| self.store.item(it)).any(|item| {
            item.as_impl().is_some_and(|it| adt_of(&it.self_ty) == Some(adt) && !it.is_unsafe)
        })
    }

    fn drop_use(&self, ty: &Ty, carrier: &Text, open: &mut Vec<DefId>) -> DropUse {
        let most = match ty.kind() {
            _ if !carriers(ty).contains(carrier) => None,
            TyKind::Param { .. } => Some(DropUse::Drops),
            TyKind::Dyn { .. } => Some(DropUse::Any),
            TyKind::Array(part, _) | TyKind::Slice(part) => {
                Some(self.drop_use(part, carrier, open))
            }
            TyKind::Tuple(parts) => parts.iter().map(|it| self.drop_use(it, carrier, open)).max(),
            TyKind::Adt { def, args, regions } => {
                let args = regions.0.iter().map(|_| None).chain(args.iter().map(Some));
                let uses = self.drop_uses_within(*def, open).into_iter().zip(slots(ty)).zip(args);
                uses.filter(|((_, slot), _)| slot.contains(carrier))
                    .map(|((own, _), arg)| match (own, arg) {
                        (DropUse::Drops, Some(arg)) => self.drop_use(arg, carrier, open),
                        _ => own,
                    })
                    .max()
            }
            _ => None,
        };
        most.unwrap_or(DropUse::None)
    }
}
