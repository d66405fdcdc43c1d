//! Spells types and functions as their author would.

use super::Store;
use super::index::{plain_name, split_path};
use crate::model::{Bound, DefId, ItemKind, Signature, TraitRef, Ty, TyKind, ValuePath};

impl Store {
    /// The type as the user would write it: `Node<T>`.
    pub fn display(&self, ty: &Ty) -> String {
        match ty.kind() {
            TyKind::Bool => "bool".into(),
            TyKind::Char => "char".into(),
            TyKind::Str => "str".into(),
            TyKind::Never => "!".into(),
            TyKind::Int(int) => {
                let bits = int.size.map_or("size".into(), |size| (u32::from(size) * 8).to_string());
                format!("{}{bits}", if int.signed { 'i' } else { 'u' })
            }
            TyKind::Float(size) => format!("f{}", u32::from(*size) * 8),
            TyKind::Adt { def, args, .. } => self.applied(*def, args, 0, ""),
            TyKind::Ref { mutable, pointee, .. } => {
                format!("&{}{}", if *mutable { "mut " } else { "" }, self.display(pointee))
            }
            TyKind::Ptr { mutable, pointee } => {
                format!("*{} {}", if *mutable { "mut" } else { "const" }, self.display(pointee))
            }
            TyKind::Array(element, length) => {
                format!("[{}; {}]", self.display(element), self.display(length))
            }
            TyKind::Slice(element) => format!("[{}]", self.display(element)),
            TyKind::Tuple(fields) if fields.len() == 1 => format!("({},)", self.list(fields)),
            TyKind::Tuple(fields) => format!("({})", self.list(fields)),
            // The name of the impl that an expression is written in may have that expression in it.
            TyKind::Unevaluated(ValuePath::Item { def, .. }) if self.is_anonymous(*def) => {
                "_".into()
            }
            TyKind::FnItem(path) | TyKind::Unevaluated(path) => self.display_path(path),
            TyKind::FnPtr(signature) => self.display_signature(signature),
            TyKind::Closure { .. } => "{closure}".into(),
            TyKind::Dyn { bounds, .. } => format!("dyn {}", self.display_bounds(bounds)),
            TyKind::Opaque { bounds, .. } => format!("impl {}", self.display_bounds(bounds)),
            TyKind::Param { name, .. }
            | TyKind::StandIn { name, .. }
            | TyKind::Symbol { name, .. } => name.to_string(),
            TyKind::Projection { trait_ref, name, .. } => {
                format!("{}::{name}", self.qualified(trait_ref))
            }
            TyKind::Erased => "Self".into(),
            TyKind::Const(value) => (*value as i128).to_string(),
            TyKind::Unknown(_) => "_".into(),
        }
    }

    /// The function as the report names it: `Queue::<T>::pop`.
    pub fn function_name(&self, def: DefId) -> String {
        let name = self.short_name(def);
        let Some(parent) = self.parent(def) else { return name };
        let prefix = match self.owner(parent).map(|owner| owner.class) {
            Some("Impl") => self.impl_name(parent),
            Some("ForeignMod") => {
                self.parent(parent).map(|module| self.function_name(module)).unwrap_or_default()
            }
            _ => self.function_name(parent),
        };
        if prefix.is_empty() { name } else { format!("{prefix}::{name}") }
    }

    fn impl_name(&self, def: DefId) -> String {
        let item = self.item(def);
        let ItemKind::Impl(definition) = &item.kind else { return "_".into() };
        match (&definition.trait_ref, definition.self_ty.kind()) {
            (Some(trait_ref), _) => self.qualified(trait_ref),
            (None, TyKind::Adt { def, args, .. }) => self.applied(*def, args, 0, "::"),
            (None, _) => format!("<{}>", self.display(&definition.self_ty)),
        }
    }

    /// What follows `impl` in the source: `Send for Queue<T>`.
    pub(super) fn impl_header(&self, def: DefId) -> String {
        let item = self.item(def);
        let Some(trait_ref) = item.as_impl().and_then(|it| it.trait_ref.as_ref()) else {
            return self.impl_name(def);
        };
        let name = self.applied(trait_ref.def, &trait_ref.args, 1, "");
        format!("{name} for {}", self.display(trait_ref.self_ty()))
    }

    /// The last segment of the item's path.
    pub fn short_name(&self, def: DefId) -> String {
        split_path(&self.key(def).path).map_or("", |(_, last)| plain_name(last)).to_owned()
    }

    fn display_path(&self, path: &ValuePath) -> String {
        match path {
            ValuePath::Item { def, .. } => self.function_name(*def),
            ValuePath::Trait { trait_ref, name, .. } => {
                format!("{}::{name}", self.qualified(trait_ref))
            }
            ValuePath::Inherent { self_ty, name, .. } => {
                format!("<{}>::{name}", self.display(self_ty))
            }
            ValuePath::Constructor { ty, .. } => self.display(ty),
        }
    }

    fn display_signature(&self, signature: &Signature) -> String {
        let safety = if signature.is_unsafe { "unsafe " } else { "" };
        let abi =
            signature.abi.as_ref().map(|abi| format!("extern \"{abi}\" ")).unwrap_or_default();
        let head = format!("{safety}{abi}fn({})", self.list(&signature.inputs));
        if signature.output == Ty::unit() {
            head
        } else {
            format!("{head} -> {}", self.display(&signature.output))
        }
    }

    pub fn display_bounds(&self, bounds: &[Bound]) -> String {
        let names = bounds
            .iter()
            .map(|bound| self.applied(bound.trait_ref.def, &bound.trait_ref.args, 1, ""));
        if bounds.is_empty() { "Send".into() } else { names.collect::<Vec<_>>().join(" + ") }
    }

    fn qualified(&self, trait_ref: &TraitRef) -> String {
        let name = self.applied(trait_ref.def, &trait_ref.args, 1, "");
        format!("<{} as {name}>", self.display(trait_ref.self_ty()))
    }

    /// A name with its arguments from `first` on, but for those at the end that are defaults.
    fn applied(&self, def: DefId, args: &[Ty], first: usize, separator: &str) -> String {
        let name = self.short_name(def);
        let mut shown = args;
        while shown.len() > first {
            let item = self.item(def);
            let default =
                item.generics.params.get(shown.len() - 1).and_then(|param| param.default.as_ref());
            match shown.split_last() {
                Some((last, rest)) if default.is_some_and(|ty| ty.subst(args) == *last) => {
                    shown = rest
                }
                _ => return format!("{name}{separator}<{}>", self.list(&shown[first..])),
            }
        }
        name
    }

    fn list(&self, types: &[Ty]) -> String {
        types.iter().map(|ty| self.display(ty)).collect::<Vec<_>>().join(", ")
    }
}
