//! Names items and types as a program outside their crate must.

use shapecheck_interp::script::{Form, Need};

use super::{either, exact, form, impossible};
use crate::model::{DefId, IntTy, TraitRef, Ty, TyKind};
use crate::obligations::Writer;
use crate::store::CrateKind;

const PRELUDE: [&str; 5] =
    ["option::Option", "result::Result", "vec::Vec", "string::String", "boxed::Box"];

/// Where a type is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// In a body, where the compiler infers lifetimes.
    Expression,
    Item,
}

impl Writer<'_, '_> {
    /// The path of an item. People get its name.
    pub(super) fn path_form(&self, def: DefId) -> Option<Form> {
        let path = match self.store.crate_of(def) == self.store.models() {
            true => self.std_path(def)?.into(),
            false => self.exported_path(def).or_else(|| self.private_path(def))?,
        };
        Some(either(path, self.store.short_name(def)))
    }

    /// The path of a constant, free or associated, whose type has no arguments.
    pub(in crate::obligations) fn constant_form(&mut self, def: DefId) -> Option<Form> {
        let item = self.store.item(def);
        let container = self.store.item(item.parent?);
        let Some(header) = container.as_impl() else { return self.path_form(def) };
        let owner = self.type_form(&header.self_ty, Position::Expression);
        let by = match &header.trait_ref {
            Some(trait_ref) if trait_ref.args.len() == 1 => {
                form![" as ", self.path_form(trait_ref.def)?]
            }
            Some(_) => return None,
            None => form![],
        };
        Some(form!["<", owner, by, ">::", super::identifier(&item.name)])
    }

    pub(in crate::obligations) fn binding_of_constant(
        &mut self,
        variable: &str,
        def: DefId,
    ) -> Form {
        let path = self.constant_form(def).unwrap_or_else(|| self.item_form(def));
        form!["let mut ", variable, " = ", path, ";"]
    }

    pub(super) fn item_form(&self, def: DefId) -> Form {
        let name = self.store.short_name(def);
        self.path_form(def).unwrap_or_else(|| impossible(&format!("a name for `{name}`")))
    }

    /// The models keep some items in modules that std has not, or keeps private.
    fn std_path(&self, def: DefId) -> Option<String> {
        let path = self.store.path(def);
        match path.split("::").collect::<Vec<_>>()[..] {
            [_, module, name] if PRELUDE.contains(&&*format!("{module}::{name}")) => {
                Some(name.into())
            }
            // These models stand for hashbrown's types too.
            [_, "hashbrown", ..] | [_, "hash", "RandomState" | "DefaultHasher"] => None,
            [_, "alloc", "Global"] => None,
            [_, "collections" | "os", ..] | [_, "sync", "atomic" | "mpsc", _] => {
                Some(path.to_string())
            }
            [_, module, .., name] => Some(format!("std::{module}::{name}")),
            _ => None,
        }
    }

    /// A checked crate may export an item of its dependency, which then need not be named.
    fn exported_path(&self, def: DefId) -> Option<Form> {
        let own = self.store.crate_of(def);
        let selected = self.store.selected().into_iter().filter(|_| !self.api.is_selected(def));
        let mut crates = selected.chain([own]).filter(|&it| self.is_library(it));
        let path = crates.find_map(|krate| self.store.exports(krate).get(&def).cloned())?;
        let krate = path.split("::").next().unwrap_or_default().to_owned();
        let segments: Vec<String> = path.split("::").map(super::identifier).collect();
        Some(form![Need::Crate(krate), segments.join("::")])
    }

    fn is_library(&self, krate: crate::model::CrateId) -> bool {
        self.store.crate_kind(krate) == CrateKind::Library
    }

    fn private_path(&self, def: DefId) -> Option<Form> {
        let path = self.store.path(def);
        let is_inside = self.api.is_selected(def) && !path.contains('{') && self.is_insider(def);
        // A test shares its name with the constant that describes it, and so has a number.
        is_inside.then(|| form![self.host(def), path.split('#').next().unwrap_or_default()])
    }

    /// Whether the code that uses the item is its own crate's, or else C.
    fn is_insider(&self, def: DefId) -> bool {
        self.is_internal
            || !self.is_library(self.store.crate_of(def))
            || self.store.item(def).as_function().is_some_and(|it| it.symbol.is_some())
    }

    /// Nothing, if other crates can call the function.
    pub(super) fn privacy(&self, def: DefId) -> Form {
        if self.api.is_exported(def) || !self.is_insider(def) { form![] } else { self.host(def) }
    }

    fn host(&self, def: DefId) -> Form {
        let path = self.store.path(def);
        let krate = path.split("::").next().unwrap_or_default().to_owned();
        Need::Privacy(krate, self.store.item(def).span.file.to_string()).into()
    }

    /// `_` stands for what has no name.
    pub(super) fn type_form(&mut self, ty: &Ty, position: Position) -> Form {
        let lifetime = if position == Position::Item { "'static " } else { "" };
        match ty.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Never
            | TyKind::Const(_) => self.store.display(ty).into(),
            TyKind::Adt { def, args, .. } => match self.path_form(*def) {
                Some(path) => form![path, self.arguments_form(*def, args, 0, position)],
                None => "_".into(),
            },
            TyKind::Ref { mutable, pointee, .. } => {
                let mutable = if *mutable { "mut " } else { "" };
                form!["&", lifetime, mutable, self.type_form(pointee, position)]
            }
            TyKind::Ptr { mutable, pointee } => {
                form![if *mutable { "*mut " } else { "*const " }, self.type_form(pointee, position)]
            }
            TyKind::Slice(element) => form!["[", self.type_form(element, position), "]"],
            TyKind::Array(element, length) => {
                let [element, length] = [element, length].map(|it| self.type_form(it, position));
                form!["[", element, "; ", length, "]"]
            }
            TyKind::Tuple(fields) => {
                super::tuple(fields.iter().map(|field| self.type_form(field, position)).collect())
            }
            TyKind::StandIn { .. } if self.lowerer.closure_signature(ty).is_none() => {
                self.stand_in_form(ty)
            }
            // Its auto traits are not known, so it is left to inference where that can be done.
            TyKind::Dyn { .. } | TyKind::FnPtr(_) if position == Position::Item => {
                self.declared_form(ty, &Default::default())
            }
            _ => "_".into(),
        }
    }

    /// `::<A, B>`, from the argument `first` on.
    pub(super) fn arguments_form(
        &mut self,
        def: DefId,
        args: &[Ty],
        first: usize,
        position: Position,
    ) -> Form {
        let item = self.store.item(def);
        let lifetimes = item.generics.lifetimes.iter().filter(|_| position == Position::Item);
        let mut shown: Vec<Form> = lifetimes.map(|_| "'static".into()).collect();
        for (index, arg) in self.written_arguments(def, args).iter().enumerate().skip(first) {
            let declared = item.generics.params.get(index).and_then(|it| it.const_ty.as_ref());
            shown.push(match (arg.kind(), declared) {
                (TyKind::Const(value), Some(ty)) => constant(*value, ty).into(),
                _ => self.type_form(arg, position),
            });
        }
        if shown.is_empty() { form![] } else { exact(form!["::<", super::commas(shown), ">"]) }
    }

    /// Std's allocators cannot be named, nor can a function's `impl Trait` be given.
    pub(super) fn written_arguments<'t>(&self, def: DefId, args: &'t [Ty]) -> &'t [Ty] {
        let (item, global) = (self.store.item(def), self.store.std_type("alloc::Global"));
        let is_left_out = |index: usize| {
            crate::api::adt_of(&args[index]) == Some(global) && !self.api.is_selected(def)
                || item.generics.params.get(index).is_some_and(|it| it.name.starts_with("impl "))
        };
        &args[..(0..args.len()).rfind(|&index| !is_left_out(index)).map_or(0, |last| last + 1)]
    }

    /// `<Type as Trait>`.
    pub(super) fn qualified_form(&mut self, trait_ref: &TraitRef) -> Form {
        let TraitRef { def, args } = trait_ref;
        let subject = self.type_form(&args[0], Position::Expression);
        let arguments = self.arguments_form(*def, args, 1, Position::Expression);
        form!["<", subject, " as ", self.item_form(*def), arguments, ">"]
    }
}

/// A const argument, which is sign-extended.
fn constant(value: u128, ty: &Ty) -> String {
    match ty.kind() {
        TyKind::Bool => (value != 0).to_string(),
        TyKind::Char => format!("'\\u{{{value:x}}}'"),
        TyKind::Int(IntTy { signed: true, .. }) => (value as i128).to_string(),
        _ => value.to_string(),
    }
}
