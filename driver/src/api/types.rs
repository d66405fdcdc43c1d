//! Questions about types that the rest of this folder asks.

use crate::model::{DefId, Ty, TyKind};
use crate::store::Store;

pub fn adt_of(ty: &Ty) -> Option<DefId> {
    if let TyKind::Adt { def, .. } = ty.kind() { Some(*def) } else { None }
}

pub fn adts_in(ty: &Ty) -> Vec<DefId> {
    let mut adts = Vec::new();
    ty.walk(&mut |part| adts.extend(adt_of(part)));
    adts
}

/// In terms of the type's own parameters.
pub fn field_types(store: &Store, adt: DefId) -> Vec<Ty> {
    let item = store.item(adt);
    let variants = item.as_adt().into_iter().flat_map(|adt| &adt.variants);
    variants.flat_map(|variant| &variant.fields).map(|field| field.ty.clone()).collect()
}

/// A raw pointer, or a type of std that only names what it points to.
pub fn is_address(store: &Store, ty: &Ty) -> bool {
    is_raw_pointer(store, ty) || adt_of(ty) == Some(store.std_type("marker::PhantomData"))
}

pub fn is_raw_pointer(store: &Store, ty: &Ty) -> bool {
    matches!(ty.kind(), TyKind::Ptr { .. }) || adt_of(ty) == Some(store.std_type("ptr::NonNull"))
}

/// A type of std that can be changed through a shared reference.
pub fn is_cell(store: &Store, ty: &Ty) -> bool {
    adt_of(ty).is_some_and(|def| {
        let path = store.path(def);
        path.starts_with("std::cell::") || path.starts_with("std::sync::")
    })
}

/// Whether the caller chooses some of the code that belongs to the type.
pub fn is_open(ty: &Ty) -> bool {
    ty.any(&mut |part| {
        matches!(
            part.kind(),
            TyKind::Param { .. } | TyKind::Dyn { .. } | TyKind::FnPtr(_) | TyKind::Unknown(_)
        )
    })
}

/// Whether two generic types could be the same, going by their outermost parts.
pub(super) fn may_be_same(left: &Ty, right: &Ty) -> bool {
    match (left.kind(), right.kind()) {
        (TyKind::Param { .. } | TyKind::Projection { .. } | TyKind::Unknown(_), _)
        | (
            _,
            TyKind::Param { .. }
            | TyKind::Projection { .. }
            | TyKind::Unknown(_)
            | TyKind::Dyn { .. },
        ) => true,
        (TyKind::Adt { def, .. }, TyKind::Adt { def: other, .. }) => def == other,
        (
            TyKind::Ref { pointee, mutable, .. },
            TyKind::Ref { pointee: other, mutable: other_mutable, .. },
        ) => mutable == other_mutable && may_be_same(pointee, other),
        (left, right) => std::mem::discriminant(left) == std::mem::discriminant(right),
    }
}
