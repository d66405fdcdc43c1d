//! Normal forms of types, and what can be told of a type without its layout.

use rustc_hash::FxHashSet;
use shapecheck_ir::Text;

use super::opaque::Opaque;
use super::{Lowered, Lowerer, reason};
use crate::model::{AdtKind, DefId, ItemKind, TraitRef, Ty, TyKind, Visibility};

/// What a pointer to a type carries beside the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Metadata {
    None,
    Length,
    Vtable,
}

impl Lowerer<'_> {
    /// The path of an item inside std, such as `ptr::NonNull`. It is empty for any other item.
    pub(super) fn std_path(&mut self, def: DefId) -> Text {
        let store = self.store;
        let path = || match store.crate_of(def) == store.models() {
            true => store.path(def).strip_prefix("std::").unwrap_or_default().into(),
            false => "".into(),
        };
        self.std_paths.entry(def).or_insert_with(path).clone()
    }

    /// The same for a type.
    pub(super) fn std_name(&mut self, ty: &Ty) -> Text {
        match ty.kind() {
            TyKind::Adt { def, .. } => self.std_path(*def),
            _ => "".into(),
        }
    }

    pub(super) fn is_model(&self, def: DefId) -> bool {
        self.store.crate_of(def) == self.store.models()
    }

    pub(super) fn std_trait(&self, path: &str, args: Vec<Ty>) -> TraitRef {
        TraitRef { def: self.store.std_type(path), args }
    }

    /// Whether the type is a run of bytes that std reads as text.
    pub(super) fn is_text(&mut self, ty: &Ty) -> bool {
        *ty.kind() == TyKind::Str || self.opaque(ty) == Some(Opaque::Text)
    }

    /// Whether the type has a lifetime, other than in a function's signature or as that of a `dyn`.
    pub(super) fn has_borrow(&self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Ref { .. } => true,
            TyKind::Adt { def, .. } if self.store.has_lifetimes(*def) => true,
            TyKind::FnPtr(_) | TyKind::FnItem(_) | TyKind::Dyn { .. } => false,
            _ => {
                let mut found = false;
                ty.map_children(&mut |child| {
                    found = found || self.has_borrow(child);
                    child.clone()
                });
                found
            }
        }
    }

    /// Whether `test` holds of a part of the type, or of a field of a part that is not std's.
    pub(super) fn reaches(
        &mut self,
        ty: &Ty,
        test: &mut dyn FnMut(&mut Self, &Ty) -> bool,
    ) -> bool {
        // A type whose fields have ever larger arguments has no end of parts.
        const MOST_PARTS: usize = 256;
        let (mut pending, mut seen) = (vec![ty.clone()], FxHashSet::default());
        while let Some(part) = pending.pop() {
            if !seen.insert(part.clone()) {
                continue;
            }
            if seen.len() > MOST_PARTS || test(self, &part) {
                return true;
            }
            part.map_children(&mut |child| {
                pending.push(child.clone());
                child.clone()
            });
            if matches!(part.kind(), TyKind::Adt { def, .. } if !self.is_model(*def)) {
                pending.extend(self.variants(&part).unwrap_or_default().concat());
            }
        }
        false
    }

    /// The fields of each variant, if any code can see them all.
    pub(super) fn open_fields(&mut self, ty: &Ty) -> Option<Vec<Vec<Ty>>> {
        let is_open = match ty.kind() {
            TyKind::Adt { def, .. } => self.store.item(*def).as_adt().is_some_and(|adt| {
                let mut fields = adt.variants.iter().flat_map(|variant| &variant.fields);
                adt.kind != AdtKind::Union && fields.all(|it| it.visibility == Visibility::Public)
            }),
            kind => matches!(kind, TyKind::Tuple(_)),
        };
        self.variants(ty).ok().filter(|_| is_open)
    }

    /// A number that no other type has, unless both are the same when blurred.
    pub(super) fn type_number(&mut self, ty: &Ty) -> Lowered<u64> {
        if ty.any(&mut |part| matches!(part.kind(), TyKind::Unknown(_))) {
            return Err(reason!("the `TypeId` of `{}`", self.store.display(ty)));
        }
        let ty = self.blurred(ty);
        let next = self.type_numbers.len() as u64 + 1;
        Ok(*self.type_numbers.entry(ty).or_insert(next))
    }

    /// Erases the parts of which `TypeId` knows more than we do. It tells `for<'a> fn(&'a u8)` from
    /// `fn(&'static u8)`, and `dyn Any` from `dyn Any + Send`.
    pub(super) fn blurred(&mut self, ty: &Ty) -> Ty {
        match ty.kind() {
            TyKind::FnPtr(signature) if signature.inputs.iter().any(|it| self.has_borrow(it)) => {
                Ty::new(TyKind::Erased)
            }
            TyKind::Dyn { .. } => Ty::new(TyKind::Erased),
            _ => ty.map_children(&mut |child| self.blurred(child)),
        }
    }

    pub fn instantiate(&mut self, ty: &Ty, args: &[Ty]) -> Ty {
        self.normalise(&ty.subst(args))
    }

    /// Resolves the associated types in a type that has no parameters.
    pub fn normalise(&mut self, ty: &Ty) -> Ty {
        if let Some(normal) = self.normal_forms.get(ty) {
            return normal.clone();
        }
        let inner = ty.map_children(&mut |child| self.normalise(child));
        let normal = match inner.kind() {
            TyKind::Projection { trait_ref, name, args } => {
                self.nested(|cx| cx.project(trait_ref, name, args)).flatten().unwrap_or_else(|| {
                    Ty::unknown(format!(
                        "the type `{}`, which has no model",
                        self.store.display(&inner)
                    ))
                })
            }
            TyKind::Unevaluated(path) => match self.evaluate(path) {
                Some(value) => Ty::new(TyKind::Const(value)),
                None => Ty::unknown("an array length or a const argument that is too complex"),
            },
            _ => self.unwrap_alias(inner),
        };
        // A stand-in may yet gain the bound that was missing.
        if unknown_part(&normal).is_none() {
            self.normal_forms.insert(ty.clone(), normal.clone());
        }
        normal
    }

    /// A wrapper that only some releases of std have is read as what it wraps.
    fn unwrap_alias(&mut self, ty: Ty) -> Ty {
        match ty.kind() {
            TyKind::Adt { def, args, .. }
                if args.len() == 1 && &*self.std_path(*def) == "mem::MaybeDangling" =>
            {
                args[0].clone()
            }
            _ => ty,
        }
    }

    /// The types of the fields of each variant. A type that is not an enum has one variant.
    pub(super) fn variants(&mut self, ty: &Ty) -> Lowered<Vec<Vec<Ty>>> {
        match ty.kind() {
            TyKind::Tuple(fields) => Ok(vec![fields.clone()]),
            TyKind::Closure { def, args } => {
                let captures = self.store.captures(*def)?;
                Ok(vec![captures.iter().map(|capture| self.instantiate(capture, args)).collect()])
            }
            TyKind::Adt { def, .. } if &*self.std_path(*def) == "marker::PhantomData" => {
                Ok(vec![Vec::new()])
            }
            TyKind::Adt { def, args, .. } => {
                let item = self.store.item(*def);
                let adt = item.as_adt().ok_or_else(|| self.no_model(ty))?;
                let mut variants = Vec::new();
                for variant in &adt.variants {
                    variants.push(
                        variant
                            .fields
                            .iter()
                            .map(|field| self.instantiate(&field.ty, args))
                            .collect(),
                    );
                }
                Ok(variants)
            }
            _ => Err(self.no_model(ty)),
        }
    }

    pub(super) fn no_model(&self, ty: &Ty) -> Text {
        unknown_part(ty)
            .unwrap_or_else(|| reason!("the type `{}`, which has no model", self.store.display(ty)))
    }

    pub(super) fn metadata(&mut self, ty: &Ty) -> Lowered<Metadata> {
        match ty.kind() {
            TyKind::Str | TyKind::Slice(_) => Ok(Metadata::Length),
            TyKind::Dyn { .. } => Ok(Metadata::Vtable),
            TyKind::Adt { def, args, .. } => {
                if &*self.std_path(*def) == "marker::PhantomData" {
                    return Ok(Metadata::None);
                }
                let item = self.store.item(*def);
                match &item.kind {
                    ItemKind::Adt(adt) if adt.kind == AdtKind::Struct => {
                        let Some(last) = adt.variants.first().and_then(|only| only.fields.last())
                        else {
                            return Ok(Metadata::None);
                        };
                        let last = self.instantiate(&last.ty, args);
                        self.nested(|cx| cx.metadata(&last))
                            .unwrap_or_else(|| Err(self.no_model(ty)))
                    }
                    // std's locks and buffers are unsized if what they hold is.
                    ItemKind::Unknown(_) if args.iter().any(|arg| self.is_unsized(arg)) => {
                        let name = self.std_path(*def);
                        let holds_inline =
                            ["Lock", "Reader", "Writer"].iter().any(|end| name.ends_with(end));
                        if holds_inline { Err(self.no_model(ty)) } else { Ok(Metadata::None) }
                    }
                    _ => Ok(Metadata::None),
                }
            }
            TyKind::Unknown(_)
            | TyKind::Opaque { .. }
            | TyKind::Param { .. }
            | TyKind::Projection { .. } => Err(self.no_model(ty)),
            _ => Ok(Metadata::None),
        }
    }

    /// The slice or the `dyn` that an unsized type ends in.
    pub(super) fn tail(&mut self, ty: &Ty) -> Ty {
        let last = self.variants(ty).ok().and_then(|variants| variants.concat().pop());
        last.filter(|last| self.is_unsized(last))
            .map_or_else(|| ty.clone(), |last| self.tail(&last))
    }

    pub fn is_unsized(&mut self, ty: &Ty) -> bool {
        matches!(self.metadata(ty), Ok(Metadata::Length | Metadata::Vtable))
    }

    /// What lies inside wrappers that add nothing to it, such as `MaybeUninit` and `Cell`.
    pub(super) fn peel(&mut self, ty: &Ty) -> Ty {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return ty.clone() };
        let inner = match &*self.std_path(*def) {
            "mem::MaybeUninit" | "mem::ManuallyDrop" | "cell::Cell" | "cell::UnsafeCell" => {
                args.first().cloned()
            }
            "" if self.store.item(*def).as_adt().is_some_and(|adt| adt.repr.transparent) => {
                let fields = self.variants(ty).unwrap_or_default().concat();
                fields
                    .into_iter()
                    .find(|field| self.layout(field).is_ok_and(|layout| layout.size > 0))
            }
            _ => None,
        };
        inner.map_or_else(|| ty.clone(), |inner| self.peel(&inner))
    }

    /// Whether a shared reference to the type allows no writes.
    pub(super) fn is_frozen(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Array(element, _) | TyKind::Slice(element) => self.is_frozen(element),
            TyKind::Adt { def, .. } if &*self.std_path(*def) == "cell::UnsafeCell" => false,
            TyKind::Adt { .. } | TyKind::Tuple(_) | TyKind::Closure { .. } => {
                self.layout(ty).is_ok()
                    && self.variants(ty).is_ok_and(|variants| {
                        variants.iter().flatten().all(|field| self.is_frozen(field))
                    })
            }
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Never
            | TyKind::Ref { .. }
            | TyKind::Ptr { .. }
            | TyKind::FnItem(_)
            | TyKind::FnPtr(_) => true,
            _ => false,
        }
    }
}

/// Why some part of the type is not known, if one is not.
pub(super) fn unknown_part(ty: &Ty) -> Option<Text> {
    let mut found = None;
    ty.walk(&mut |part| {
        if let TyKind::Unknown(reason) = part.kind() {
            found.get_or_insert_with(|| reason.clone());
        }
    });
    found
}

pub(super) fn pointee(ty: &Ty) -> Option<&Ty> {
    match ty.kind() {
        TyKind::Ref { pointee, .. } | TyKind::Ptr { pointee, .. } => Some(pointee),
        _ => None,
    }
}

pub(super) fn array_length(length: &Ty) -> Lowered<u64> {
    match length.kind() {
        TyKind::Const(length) => {
            u64::try_from(*length).map_err(|_| reason!("an array of {length} elements"))
        }
        _ => {
            Err(unknown_part(length).unwrap_or_else(|| "an array whose length is not known".into()))
        }
    }
}

pub(super) fn is_reference(ty: &Ty) -> bool {
    matches!(ty.kind(), TyKind::Ref { .. })
}
