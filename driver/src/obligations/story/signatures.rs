//! Spells the signature of a trait's method as an impl of it must, with its lifetimes.

use shapecheck_interp::script::Form;

use super::names::Position;
use super::{commas, form, identifier};
use crate::model::{Bound, Generics, Item, Region, Ty, TyKind};
use crate::obligations::Writer;

/// What the parameters in a declared type are.
#[derive(Default)]
pub struct Scope {
    /// The trait's.
    pub args: Vec<Ty>,
    /// The method's, which stay parameters.
    pub generics: Generics,
}

impl Scope {
    pub fn is_own(&self, ty: &Ty) -> bool {
        matches!(ty.kind(), TyKind::Param { index, .. } if *index as usize >= self.args.len())
    }

    fn is_anonymous(&self, ty: &Ty) -> bool {
        self.is_own(ty)
            && matches!(ty.kind(), TyKind::Param { name, .. } if name.starts_with("impl "))
    }
}

/// An elided lifetime has a made-up name, with no quote.
fn written(region: &Region) -> Option<&str> {
    region.name.as_deref().filter(|name| name.starts_with('\''))
}

impl Writer<'_, '_> {
    /// `fn name<..>(..) -> .. where ..`. Its parameters are `self`, `arg1`, `arg2` and so on.
    pub(super) fn signature_form(&mut self, method: &Item, scope: &Scope) -> Option<Form> {
        let (function, generics) = (method.as_function()?, &method.generics);
        let lifetimes = generics.lifetimes.iter().filter(|name| name.starts_with('\''));
        let mut params: Vec<Form> = lifetimes.map(|name| form![&**name]).collect();
        for param in generics.params.iter().skip(scope.args.len()) {
            params.extend(match &param.const_ty {
                _ if param.name.starts_with("impl ") => None,
                Some(ty) => {
                    Some(form!["const ", &*param.name, ": ", self.declared_form(ty, scope)])
                }
                None => {
                    Some(form![&*param.name, if param.maybe_unsized { ": ?Sized" } else { "" }])
                }
            });
        }
        let mut clauses = Vec::new();
        for bound in &generics.bounds {
            let subject = bound.trait_ref.self_ty();
            if bound.trait_ref.args.iter().any(|arg| arg.any(&mut |it| scope.is_own(it)))
                && !scope.is_anonymous(subject)
            {
                let subject = self.declared_form(subject, scope);
                clauses.push(form![subject, ": ", self.bound_form(bound, scope)]);
            }
        }
        let is_own = |name: &str| {
            let mut params = generics.params.iter().skip(scope.args.len());
            generics.lifetimes.iter().any(|it| **it == *name) || params.any(|it| *it.name == *name)
        };
        let outlives = generics.outlives.iter().filter(|it| is_own(&it.0) && !it.0.contains(' '));
        clauses.extend(outlives.map(|(longer, shorter)| format!("{longer}: {shorter}").into()));

        let signature = &function.signature;
        let inputs = signature.inputs.iter().enumerate().map(|(index, ty)| {
            let name = super::callbacks::argument_name(index, function.has_self);
            form!["mut ", name, ": ", self.declared_form(ty, scope)]
        });
        let inputs = commas(inputs.collect());
        Some(form![
            if signature.is_unsafe { "unsafe fn " } else { "fn " },
            identifier(&method.name),
            if params.is_empty() { form![] } else { form!["<", commas(params), ">"] },
            "(",
            inputs,
            ")",
            self.output_form(&signature.output, scope),
            if clauses.is_empty() { form![] } else { form![" where ", commas(clauses)] },
        ])
    }

    pub(super) fn output_form(&mut self, output: &Ty, scope: &Scope) -> Form {
        if *output == Ty::unit() {
            form![]
        } else {
            form![" -> ", self.declared_form(output, scope)]
        }
    }

    pub(super) fn declared_form(&mut self, ty: &Ty, scope: &Scope) -> Form {
        match ty.kind() {
            TyKind::Param { .. } if scope.is_anonymous(ty) => {
                let bounds = scope.generics.bounds.iter().filter(|it| it.trait_ref.self_ty() == ty);
                form!["(impl ", self.bounds_form(&bounds.cloned().collect::<Vec<_>>(), scope), ")"]
            }
            TyKind::Param { name, .. } if scope.is_own(ty) => form![&**name],
            TyKind::Param { index: 0, .. } => "Self".into(),
            TyKind::Param { index, .. } => {
                self.type_form(&scope.args[*index as usize], Position::Item)
            }
            TyKind::Ref { region, mutable, pointee } => form![
                "&",
                written(region).map(|name| format!("{name} ")).unwrap_or_default(),
                if *mutable { "mut " } else { "" },
                self.declared_form(pointee, scope)
            ],
            TyKind::Ptr { mutable, pointee } => {
                form![
                    if *mutable { "*mut " } else { "*const " },
                    self.declared_form(pointee, scope)
                ]
            }
            TyKind::Slice(element) => form!["[", self.declared_form(element, scope), "]"],
            TyKind::Array(element, length) => {
                let [element, length] = [element, length].map(|it| self.declared_form(it, scope));
                form!["[", element, "; ", length, "]"]
            }
            TyKind::Tuple(fields) => super::tuple(self.declared_forms(fields, scope)),
            TyKind::Adt { def, args, regions } => {
                let mut all: Vec<Form> =
                    regions.0.iter().map(|it| written(it).unwrap_or("'_").into()).collect();
                all.extend(self.declared_forms(self.written_arguments(*def, args), scope));
                form![self.item_form(*def), angled(all)]
            }
            TyKind::Projection { trait_ref, name, args } => {
                let subject = self.declared_form(trait_ref.self_ty(), scope);
                let bound = Bound { trait_ref: trait_ref.clone(), bindings: Vec::new() };
                let args = angled(self.declared_forms(args, scope));
                form!["<", subject, " as ", self.bound_form(&bound, scope), ">::", &**name, args]
            }
            TyKind::Dyn { bounds, region } => {
                let lifetime = written(region).map(|name| format!(" + {name}")).unwrap_or_default();
                form!["(dyn ", self.bounds_form(bounds, scope), lifetime, ")"]
            }
            TyKind::Opaque { bounds, .. } => form!["impl ", self.bounds_form(bounds, scope)],
            TyKind::FnPtr(signature) => form![
                if signature.is_unsafe { "unsafe " } else { "" },
                signature.abi.as_ref().map(|abi| format!("extern {abi:?} ")).unwrap_or_default(),
                "fn(",
                commas(self.declared_forms(&signature.inputs, scope)),
                ")",
                self.output_form(&signature.output, scope)
            ],
            _ => self.type_form(ty, Position::Item),
        }
    }

    fn declared_forms(&mut self, types: &[Ty], scope: &Scope) -> Vec<Form> {
        types.iter().map(|ty| self.declared_form(ty, scope)).collect()
    }

    fn bounds_form(&mut self, bounds: &[Bound], scope: &Scope) -> Form {
        let forms = bounds.iter().flat_map(|it| [" + ".into(), self.bound_form(it, scope)]).skip(1);
        let forms = Form::Sequence(forms.collect());
        if bounds.is_empty() { "Send".into() } else { forms }
    }

    fn bound_form(&mut self, Bound { trait_ref, bindings }: &Bound, scope: &Scope) -> Form {
        let path = self.item_form(trait_ref.def);
        if self.lowerer.is_call_trait(trait_ref)
            && let Some(TyKind::Tuple(inputs)) = trait_ref.args.get(1).map(Ty::kind)
        {
            let output = bindings.first().map_or_else(Ty::unit, |(_, ty)| ty.clone());
            let inputs = commas(self.declared_forms(inputs, scope));
            return form![path, "(", inputs, ")", self.output_form(&output, scope)];
        }
        let mut args = self.declared_forms(&trait_ref.args[1..], scope);
        for (name, ty) in bindings {
            args.push(form![&**name, " = ", self.declared_form(ty, scope)]);
        }
        form![path, angled(args)]
    }
}

pub fn angled(args: Vec<Form>) -> Form {
    if args.is_empty() { form![] } else { form!["<", commas(args), ">"] }
}
