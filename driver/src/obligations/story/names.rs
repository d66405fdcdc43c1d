//! Names items and types as a test outside their crate must.

use shapecheck_interp::script::{Form, Need};

use super::form;
use crate::model::{DefId, ItemKind, TraitRef, Ty, TyKind, Visibility};
use crate::obligations::Writer;

impl Writer<'_, '_> {
    /// The path of an item of a selected crate.
    pub(super) fn item_form(&self, def: DefId) -> Form {
        let path = self.store.path(def).to_string();
        let krate = path.split("::").next().unwrap_or_default().to_owned();
        if !self.api.is_exported(def) {
            return form![self.privacy(def), &*path];
        }
        let needs = Form::Needs(Need::Crate(krate));
        if self.has_public_path(def) {
            return form![needs, &*path];
        }
        // It is re-exported, most likely by a module that it lies in.
        let modules = self.ancestors(def).filter(|&module| self.has_public_path(module));
        let imports = modules.map(|it| Form::Needs(Need::Module(self.store.path(it).to_string())));
        form![needs, Form::Sequence(imports.collect()), &*self.store.short_name(def)]
    }

    /// Nothing, if other crates can use the item.
    pub(super) fn privacy(&self, def: DefId) -> Form {
        if self.api.is_exported(def) {
            return form![];
        }
        let path = self.store.path(def);
        let krate = path.split("::").next().unwrap_or_default().to_owned();
        Form::Needs(Need::Privacy(krate, self.store.item(def).span.file.to_string()))
    }

    fn ancestors(&self, def: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(self.store.parent(def), |&def| self.store.parent(def))
    }

    fn has_public_path(&self, def: DefId) -> bool {
        self.api.is_exported(def)
            && [def].into_iter().chain(self.ancestors(def)).all(|it| self.is_public(it))
    }

    fn is_public(&self, def: DefId) -> bool {
        self.store.parent(def).is_none() || self.store.item(def).visibility == Visibility::Public
    }

    /// The path of a dependency's item. What is in a private module is taken to be re-exported by
    /// the module around that.
    pub(super) fn foreign_form(&self, def: DefId) -> Form {
        let mut modules: Vec<_> = self.ancestors(def).filter(|&it| self.is_public(it)).collect();
        let krate = self.store.path(modules.pop().unwrap_or(def));
        let names = modules
            .iter()
            .rev()
            .chain([&def])
            .map(|&it| format!("::{}", self.store.short_name(it)));
        form![Form::Needs(Need::Crate(krate.to_string())), &*krate, &*names.collect::<String>()]
    }

    /// The path of a type or a trait, if there is one that surely works.
    pub(super) fn path_form(&self, def: DefId) -> Option<Form> {
        if self.api.is_selected(def) {
            // An iterator is often public without having a name that others can use.
            let may_be_nameless = self.api.is_exported(def)
                && self.api.has_lifetimes(def)
                && !self.has_public_path(def);
            return (!may_be_nameless).then(|| self.item_form(def));
        }
        let is_trait = matches!(self.store.item(def).kind, ItemKind::Trait(_));
        let path = self.store.path(def);
        match path.split("::").collect::<Vec<_>>()[..] {
            [
                _,
                "option" | "result" | "vec" | "string" | "boxed",
                name @ ("Option" | "Result" | "Vec" | "String" | "Box"),
            ] => Some(form![name]),
            // These models stand for hashbrown's types too.
            ["std", "hashbrown", ..] | ["std", "hash", "RandomState" | "DefaultHasher"] => None,
            ["std", module, .., name] if is_trait => {
                Some(form![&*format!("std::{module}::{name}")])
            }
            ["std", _, _] => Some(form![&*path]),
            _ if is_trait => Some(self.foreign_form(def)),
            _ => None,
        }
    }

    /// `_` stands for what has no name, and for the stand-ins in `unnamed`.
    pub(super) fn type_form(&mut self, ty: &Ty, unnamed: &[Ty]) -> Form {
        match ty.kind() {
            _ if unnamed.contains(ty) => form!["_"],
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Const(_) => {
                form![&*self.store.display(ty)]
            }
            TyKind::Adt { def, args, .. } => match self.path_form(*def) {
                Some(path) => form![path, self.arguments_form(*def, args, 0, unnamed)],
                None => form!["_"],
            },
            TyKind::Ref { mutable, pointee, .. } => {
                form![if *mutable { "&mut " } else { "&" }, self.type_form(pointee, unnamed)]
            }
            TyKind::Ptr { mutable, pointee } => {
                form![if *mutable { "*mut " } else { "*const " }, self.type_form(pointee, unnamed)]
            }
            TyKind::Slice(element) => form!["[", self.type_form(element, unnamed), "]"],
            TyKind::Array(element, length) => {
                form![
                    "[",
                    self.type_form(element, unnamed),
                    "; ",
                    self.type_form(length, unnamed),
                    "]"
                ]
            }
            TyKind::Tuple(fields) => {
                super::tuple(fields.iter().map(|field| self.type_form(field, unnamed)).collect())
            }
            TyKind::StandIn { .. } => form![self.stand_in_model(ty).unwrap_or("_")],
            _ => form!["_"],
        }
    }

    /// `::<A, B>`, from the argument `first` on. Std's allocator parameters are not stable.
    pub(super) fn arguments_form(
        &mut self,
        def: DefId,
        args: &[Ty],
        first: usize,
        unnamed: &[Ty],
    ) -> Form {
        let global = Ty::adt(self.store.std_type("alloc::Global"), Vec::new());
        let is_selected = self.api.is_selected(def);
        let shown = args.iter().skip(first).filter(|arg| is_selected || **arg != global);
        let shown: Vec<_> = shown
            .map(|arg| if *arg == global { form!["_"] } else { self.type_form(arg, unnamed) })
            .collect();
        if shown.is_empty() { form![] } else { form!["::<", super::commas(shown), ">"] }
    }

    /// `<Type as Trait>`.
    pub(super) fn qualified_form(&mut self, trait_ref: &TraitRef, unnamed: &[Ty]) -> Form {
        let TraitRef { def, args } = trait_ref;
        let path = self.path_form(*def).unwrap_or_else(|| self.impossible_trait(*def));
        let (subject, arguments) =
            (self.type_form(&args[0], unnamed), self.arguments_form(*def, args, 1, unnamed));
        form!["<", subject, " as ", path, arguments, ">"]
    }

    pub(super) fn impossible_trait(&self, def: DefId) -> Form {
        super::impossible(&format!("an impl of the trait `{}`", self.store.short_name(def)))
    }

    /// The type of a test's support code that behaves as the stand-in does. None for one that lends.
    pub(in crate::obligations) fn stand_in_model(&mut self, ty: &Ty) -> Option<&'static str> {
        let layout = self.lowerer.layout(ty).ok()?;
        match layout.size {
            0 => Some("Empty"),
            1 => Some("Plain"),
            _ if !self.lowerer.needs_drop(ty) => Some("Large"),
            size => (size == u64::from(self.pointer_size())).then_some("Owning"),
        }
    }
}
