//! The methods of a stand-in. An impl may override any that its trait provides.

use std::rc::Rc;

use shapecheck_ir::Text;

use super::borrows::{Source, lifetimes, tied_inputs};
use super::closures::mentions_own;
use super::instance::Instance;
use super::signature::Unread;
use super::traits::Selection;
use super::types::is_reference;
use super::{Callee, Lowered, Lowerer, reason};
use crate::model::{Item, TraitRef, Ty, TyKind};

impl Lowerer<'_> {
    /// Gives `None` if the trait's declaration has no such method.
    pub(super) fn stand_in_method(
        &mut self,
        trait_ref: &TraitRef,
        name: &Text,
        args: &[Ty],
    ) -> Option<Lowered<Callee>> {
        if let Some(model) = self.modelled_impl(trait_ref) {
            return Some(self.trait_method(&model, name, args, None));
        }
        let member = self.store.item(trait_ref.def).member(name)?;
        let item = self.store.item(member);
        let function = item.as_function()?;
        let types = [&trait_ref.args, args].concat();
        if let Some([allocate, deallocate]) = self.allocator_methods(trait_ref.def) {
            return Some(if *name == allocate {
                let output = self.instantiate(&function.signature.output, &types);
                let TyKind::Adt { args, .. } = output.kind() else { return None };
                self.model_function("stand_in::allocate", args[1..].to_vec())
            } else if *name == deallocate {
                self.model_function("stand_in::deallocate", Vec::new())
            } else {
                self.item_function(member, types, None)
            });
        }
        // A stand-in's hasher answers anything already, and a run knows when that is unlawful.
        if &*self.std_path(trait_ref.def) == "hash::BuildHasher" && function.has_body {
            return Some(self.item_function(member, types, None));
        }
        let subject = reason!(
            "`{}::{name}` of `{}`",
            self.store.short_name(trait_ref.def),
            self.store.display(trait_ref.self_ty())
        );
        let any_override = self.any_override(&subject, trait_ref, name, args);
        if any_override.is_ok() || !function.has_body {
            return Some(any_override);
        }
        let provided = self.item_function(member, types.clone(), None);
        if self.is_sealed(trait_ref) || self.covers_overrides(&item) {
            return Some(provided);
        }
        Some(provided.map(|Callee { inputs, output, .. }| {
            let assumption = reason!("{subject} is not overridden");
            let instance = Instance::Provided { def: member, args: types, assumption };
            self.declare(instance, self.store.function_name(member), inputs, output)
        }))
    }

    /// The trait for the stand-in's model, if the models implement it.
    pub(super) fn modelled_impl(&mut self, trait_ref: &TraitRef) -> Option<TraitRef> {
        let mut as_self = trait_ref.clone();
        as_self.args[0] = self.behind(trait_ref.self_ty());
        // The blanket impl clones, which is lawful in the way that keys need.
        let owns_itself = &*self.std_path(trait_ref.def) == "borrow::ToOwned"
            && self.project(trait_ref, &"Owned".into(), &[]).as_ref() == Some(trait_ref.self_ty());
        [as_self, trait_ref.map(&mut |arg| self.behind(arg))].into_iter().find(|model| {
            matches!(self.select(model), Ok(Selection::Impl { def, .. })
                if self.is_model(def) && (owns_itself || !self.is_blanket(def)))
        })
    }

    fn any_override(
        &mut self,
        subject: &str,
        trait_ref: &TraitRef,
        name: &str,
        args: &[Ty],
    ) -> Lowered<Callee> {
        let (method, mut code) = self
            .safe_method(trait_ref, name, args)
            .ok_or_else(|| reason!("{subject}, which is unsafe"))?;
        let types = [&trait_ref.args, args].concat();
        code.method = Some((trait_ref.clone(), name.into()));
        code.closures = self.closures(&method, &types);
        for bound in self.without_markers(method.generics.bounds.clone()) {
            let (written, is_call) = (
                bound.trait_ref.self_ty(),
                self.std_path(bound.trait_ref.def).starts_with("ops::Fn"),
            );
            let ty = self.instantiate(written, &types);
            let has_own_code = |cx: &mut Self, part: &Ty| matches!(part.kind(), TyKind::Adt { def, .. } if !cx.is_model(*def));
            if mentions_own(&method, written)
                && !is_call
                && self.reaches(&ty, &mut { has_own_code })
            {
                let ty = self.store.display(&ty);
                return Err(reason!("{subject}, which may call the methods of `{ty}`"));
            }
        }
        if self.std_path(trait_ref.def).starts_with("ops::Fn")
            && let Some(tied) = self.stand_ins.tied_arguments.get(trait_ref.self_ty())
        {
            let source = |&field| Source { input: 1, field: Some(field), is_certain: true };
            code.sources = tied.iter().map(source).collect();
        }
        // Only the bounds of such a parameter say how a value of it can be made.
        let has_body = method.as_function().is_some_and(|function| function.has_body);
        if has_body && returns_own(&method) && !code.closures.iter().any(|it| it.gives_result) {
            return Err(reason!("{subject}, which returns one of its type parameters"));
        }
        self.callback(subject, code)
    }

    /// Whether a provided method of std's, run over a stand-in, does all that an override could.
    ///
    /// An adapter such as `Take<Self>` has no constructor but that method, and a result such as that
    /// of `collect` can only come from the items, which are arbitrary already.
    fn covers_overrides(&mut self, method: &Item) -> bool {
        let Some(function) = method.as_function() else { return false };
        let is_adapter = self.std_name(&function.signature.output).starts_with("iter::");
        self.is_model(method.def) && (is_adapter || returns_own(method))
    }

    /// A safe method of a trait, and a call of it by the signature that the trait declares.
    pub(super) fn safe_method(
        &mut self,
        trait_ref: &TraitRef,
        name: &str,
        args: &[Ty],
    ) -> Option<(Rc<Item>, Unread)> {
        let method = self.store.item(self.store.item(trait_ref.def).member(name)?);
        let code = self.safe_call(&method, &[&trait_ref.args, args].concat())?;
        Some((method, code))
    }

    pub(super) fn safe_call(&mut self, item: &Item, types: &[Ty]) -> Option<Unread> {
        let written = &item.as_function()?.signature;
        let signature = written.map(&mut |ty| self.instantiate(ty, types));
        let tied = tied_inputs(&written.inputs, &written.output, &item.generics.outlives);
        // A parameter or an associated type may stand for a reference, with a lifetime that the
        // function does not choose for each call.
        let is_open = |ty: &Ty| {
            ty.any(&mut |part| {
                matches!(part.kind(), TyKind::Param { .. } | TyKind::Projection { .. })
            })
        };
        let outer = item.parent.map(|parent| self.store.item(parent).generics.lifetimes.clone());
        let mut sources = Vec::new();
        for (input, ty) in written.inputs.iter().enumerate() {
            let hides_borrow = match signature.inputs[input].kind() {
                TyKind::Ref { pointee, .. } if is_reference(ty) => self.has_borrow(pointee),
                _ => true,
            };
            let lasts =
                lifetimes(ty).iter().any(|name| outer.iter().flatten().any(|it| it == name));
            if tied.contains(&input) {
                sources.push(Source { input, field: None, is_certain: true });
            } else if is_open(&written.output) && (lasts || is_open(ty) && hides_borrow) {
                sources.push(Source::possible(input));
            }
        }
        let hides_borrow = written.inputs.iter().any(|it| !lifetimes(it).is_empty())
            && self.hides_lifetime(&written.output, !tied.is_empty());
        let code =
            Unread { sources, hides_borrow, ..Unread::new(signature.inputs, signature.output) };
        (!written.is_unsafe).then_some(code)
    }

    /// Whether a result owns something like a `Box<dyn Trait + '_>`, a `Self::Iter<'_>` or an `impl Trait`.
    fn hides_lifetime(&self, ty: &Ty, is_tied: bool) -> bool {
        match ty.kind() {
            TyKind::Ref { .. } => false,
            TyKind::Dyn { region, .. } => {
                is_tied && region.name.as_deref().is_some_and(|it| it != "'static")
            }
            TyKind::Opaque { .. } => true,
            TyKind::Projection { trait_ref, name, .. } => {
                let alias = self.store.item(trait_ref.def).member(name);
                alias.is_some_and(|it| !self.store.item(it).generics.lifetimes.is_empty())
            }
            _ => {
                let mut hides = false;
                ty.map_children(&mut |part| {
                    hides |= self.hides_lifetime(part, is_tied);
                    part.clone()
                });
                hides
            }
        }
    }
}

fn returns_own(method: &Item) -> bool {
    method.as_function().is_some_and(|function| mentions_own(method, &function.signature.output))
}
