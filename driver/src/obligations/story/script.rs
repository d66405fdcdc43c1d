//! The statements of a story, in the exact form from which a test is written.

use shapecheck_interp::script::{Form, Line};
use shapecheck_ir::FunctionBuilder;

use super::{commas, form};
use crate::api::{adt_of, peel};
use crate::model::{Bound, DefId, Item, ItemKind, TraitRef, Ty, TyKind};
use crate::obligations::instances::{Call, stand_ins};
use crate::obligations::produce::Argument;
use crate::obligations::uses::Value;
use crate::obligations::{Access, Writer};

/// What the stand-ins of a test's support code implement, besides the traits of closures.
const SUPPORTED_TRAITS: &[&str] = &[
    "Any",
    "Borrow",
    "BorrowMut",
    "BuildHasher",
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "DerefMut",
    "Display",
    "Eq",
    "Hash",
    "Hasher",
    "MetaSized",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "RefUnwindSafe",
    "Send",
    "Sized",
    "Sync",
    "Unpin",
    "UnwindSafe",
];

/// A method call would find the trait's method of this name first.
const SHADOWED_METHODS: &[&str] = &["clamp", "into", "into_iter", "max", "min", "try_into"];

/// What a call's type parameters stand for.
struct Parameters {
    types: Vec<Ty>,
    /// The stand-ins that a test replaces by something else, each with how that is spelled.
    replaced: Vec<(Ty, Form)>,
    obstacles: Vec<Form>,
}

impl Writer<'_, '_> {
    /// The statement, whose forms take the addresses of the arguments in order.
    pub(super) fn call_form(
        &mut self,
        call: &Call,
        arguments: &[Argument],
        name: Option<&str>,
    ) -> Form {
        let entry = &self.api.entries[call.entry];
        let (item, declared) = (self.store.item(entry.def), entry.signature.output.clone());
        let parameters = self.parameters_of(call, &item);
        let unnamed: Vec<Ty> = parameters.replaced.iter().map(|(ty, _)| ty.clone()).collect();
        let forms = arguments.iter().enumerate();
        let forms = forms
            .map(|(position, argument)| self.argument_form(call, position, argument, &parameters));
        let forms: Vec<Form> = forms.collect();
        let expression = self.expression_form(&item, &parameters.types, &unnamed, arguments, forms);

        let output = &call.callee.output;
        let given: Vec<Ty> = call.callee.inputs.iter().flat_map(stand_ins).collect();
        let needs_type = stand_ins(output).iter().any(|it| !given.contains(it))
            && !declared.any(&mut |part| matches!(part.kind(), TyKind::Opaque { .. }))
            && matches!(declared.kind(), TyKind::Param { .. } | TyKind::Adt { .. })
            && item.generics.params.len() > item.generics.parent_count;
        let annotation =
            if needs_type { form![": ", self.type_form(output, &unnamed)] } else { form![] };
        let binding = name.map_or(form![], |name| form!["let mut ", name, annotation, " = "]);
        form![
            Form::Sequence(parameters.obstacles),
            self.privacy(item.def),
            binding,
            expression,
            ";"
        ]
    }

    fn parameters_of(&mut self, call: &Call, item: &Item) -> Parameters {
        let signature = &self.api.entries[call.entry].signature;
        let mut known = vec![None; item.generics.params.len()];
        let actual = call.callee.inputs.iter().chain([&call.callee.output]);
        for (declared, actual) in signature.inputs.iter().chain([&signature.output]).zip(actual) {
            declared.matches(actual, &mut known);
        }
        let types: Vec<Ty> =
            known.into_iter().map(|ty| ty.unwrap_or_else(|| Ty::unknown(""))).collect();
        let (mut replaced, mut obstacles) = (Vec::new(), Vec::new());
        for Bound { trait_ref, bindings } in &item.generics.bounds {
            let subject = trait_ref.self_ty().subst(&types);
            let name = self.store.short_name(trait_ref.def);
            let is_std = self.store.crate_of(trait_ref.def) == self.store.models();
            match (&*name, trait_ref.args.get(1).map(Ty::kind)) {
                _ if !matches!(subject.kind(), TyKind::StandIn { .. }) => {}
                ("Fn" | "FnMut" | "FnOnce", Some(TyKind::Tuple(inputs))) if is_std => {
                    let output = bindings.first().map_or(Ty::unit(), |(_, ty)| ty.clone());
                    replaced.push((subject, self.closure_form(inputs, &output)));
                }
                ("Iterator", _) if is_std => replaced.push((subject, form!["Items::new()"])),
                ("IntoIterator", _) if is_std => replaced.push((subject, form!["Iterable::new()"])),
                ("AsRef" | "AsMut" | "Deref" | "RangeBounds", _)
                    if is_std && self.stand_in_model(&subject) != Some("Owning") =>
                {
                    obstacles.push(self.impossible_trait(trait_ref.def))
                }
                _ if self.allocator_impl(trait_ref.def).is_some() => {}
                (name, _) if is_std && SUPPORTED_TRAITS.contains(&name) => {}
                _ => obstacles.push(self.impossible_trait(trait_ref.def)),
            }
        }
        Parameters { types, replaced, obstacles }
    }

    fn argument_form(
        &mut self,
        call: &Call,
        position: usize,
        argument: &Argument,
        parameters: &Parameters,
    ) -> Form {
        let (ty, phrase) = (&call.callee.inputs[position], &argument.phrase);
        let borrow = match ty.kind() {
            TyKind::Ref { mutable: true, .. } => "&mut ",
            TyKind::Ref { .. } => "&",
            _ => "",
        };
        let replaced = parameters.replaced.iter().find(|(replaced, _)| replaced == peel(ty));
        if let Some((_, form)) = replaced {
            return form![borrow, Form::At(form.clone().into())];
        }
        match &phrase.forms[..] {
            // A temporary ends with its statement. A box is where a sanitizer sees that.
            [Form::Text(start), value @ Form::At(_), ..]
                if start == borrow && !borrow.is_empty() =>
            {
                let is_boxed = matches!(peel(ty).kind(), TyKind::Str | TyKind::Slice(_))
                    || self.is_c_string(peel(ty));
                let boxed =
                    if is_boxed { value.clone() } else { form!["Box::new(", value.clone(), ")"] };
                form![borrow, "*", boxed]
            }
            forms => Form::Sequence(forms.to_vec()),
        }
    }

    fn expression_form(
        &mut self,
        item: &Item,
        types: &[Ty],
        unnamed: &[Ty],
        arguments: &[Argument],
        mut forms: Vec<Form>,
    ) -> Form {
        let name = if super::KEYWORDS.contains(&&*item.name) {
            format!("r#{}", item.name)
        } else {
            item.name.to_string()
        };
        let container = item.parent.map(|parent| self.store.item(parent));
        let (trait_ref, self_ty) = match container.as_ref().map(|it| (it, &it.kind)) {
            Some((_, ItemKind::Impl(definition))) => {
                let trait_ref =
                    definition.trait_ref.as_ref().map(|it| it.map(&mut |ty| ty.subst(types)));
                (trait_ref, definition.self_ty.subst(types))
            }
            Some((parent, ItemKind::Trait(_))) => {
                let args = types[..item.generics.parent_count].to_vec();
                (Some(TraitRef { def: parent.def, args }), types[0].clone())
            }
            _ => return form![self.item_form(item.def), "(", commas(forms), ")"],
        };
        let is_method = item.as_function().is_some_and(|function| function.has_self);
        let owner = match (trait_ref, adt_of(&self_ty), self_ty.kind()) {
            (Some(trait_ref), ..) if self.store.path(trait_ref.def).starts_with("std::fmt::") => {
                let flag = if self.store.short_name(trait_ref.def) == "Debug" { ":?" } else { "" };
                let skipped =
                    arguments[1].phrase.addresses.iter().map(|_| Form::At(form![].into()));
                return form![
                    "format!(\"{",
                    flag,
                    "}\", ",
                    forms.remove(0),
                    Form::Sequence(skipped.collect()),
                    ")"
                ];
            }
            (Some(trait_ref), ..) => self.qualified_form(&trait_ref, unnamed),
            (None, ..) if is_method && !SHADOWED_METHODS.contains(&&*name) => {
                let (receiver, form) = (&arguments[0].phrase, forms.remove(0));
                let receiver = match receiver.addresses.is_empty() {
                    true => {
                        form![
                            receiver
                                .text
                                .trim_start_matches("&mut ")
                                .trim_start_matches(['&', '*'])
                        ]
                    }
                    false => form!["(", form, ")"],
                };
                return form![receiver, ".", &*name, "(", commas(forms), ")"];
            }
            (None, Some(adt), TyKind::Adt { args, .. }) => {
                form![self.item_form(adt), self.arguments_form(adt, args, 0, unnamed)]
            }
            (None, ..) => form!["<", self.type_form(&self_ty, unnamed), ">"],
        };
        form![owner, "::", &*name, "(", commas(forms), ")"]
    }

    /// The impls that a test needs, if the call's bounds make a parameter an allocator.
    pub(super) fn script_impls(&mut self, out: &mut FunctionBuilder, call: &Call) {
        let item = self.store.item(self.api.entries[call.entry].def);
        let impls =
            item.generics.bounds.iter().filter_map(|it| self.allocator_impl(it.trait_ref.def));
        impls.for_each(|form| out.emit(Line::Also(form).into_op(Vec::new())));
    }

    /// An allocator's trait is the only unsafe one that a stand-in is given.
    fn allocator_impl(&self, def: DefId) -> Option<Form> {
        let item = self.store.item(def);
        let members = item.as_trait().filter(|it| it.is_unsafe)?.items.iter();
        let members: Vec<_> = members.map(|(_, member)| self.store.item(*member)).collect();
        let required = |count: usize| {
            members.iter().find_map(|member| {
                let function = member
                    .as_function()
                    .filter(|it| !it.has_body && it.signature.inputs.len() == count)?;
                Some((&*member.name, &function.signature.output))
            })
        };
        let ((allocate, result), (deallocate, _)) = (required(2)?, required(3)?);
        let TyKind::Adt { args, .. } = result.kind() else { return None };
        let error = adt_of(args.get(1)?)?;
        let path = |def| {
            if self.api.is_selected(def) { self.item_form(def) } else { self.foreign_form(def) }
        };
        let obtain = format!(
            " for Empty {{\n    fn {allocate}(&self, layout: std::alloc::Layout) -> Result<std::ptr::NonNull<[u8]>, "
        );
        let release = format!(
            "> {{\n        Empty::obtain(layout)\n    }}\n    \
             unsafe fn {deallocate}(&self, block: std::ptr::NonNull<u8>, layout: std::alloc::Layout) {{\n        \
             Empty::release(block, layout)\n    }}\n}}"
        );
        Some(form!["unsafe impl ", path(def), &*obtain, path(error), &*release])
    }

    /// What a value of a parameter borrowed is gone. The stand-ins of a test borrow nothing.
    pub(in crate::obligations) fn script_expiry(&mut self, out: &mut FunctionBuilder) {
        self.narrate(out, "// What an earlier argument borrowed ends here.");
        self.script_impossible(out, "an argument whose borrow ends");
    }

    /// No test can be written of a run that comes here.
    pub(in crate::obligations) fn script_impossible(
        &mut self,
        out: &mut FunctionBuilder,
        what: &str,
    ) {
        out.emit(Line::Also(super::impossible(what)).into_op(Vec::new()));
    }

    /// The caller reads the value, and drops it if it owns it.
    pub(in crate::obligations) fn script_read(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        spelling: &str,
        access: Access,
    ) {
        let text = match (access, self.reader(ty)) {
            (Access::Owned, _) if !self.lowerer.needs_drop(ty) => return,
            (Access::Owned, "inspect") => format!("consume({spelling});"),
            (Access::Owned, _) => format!("drop({spelling});"),
            (_, reader) => format!("{reader}(&{spelling});"),
        };
        out.emit(Line::Also(form![&*text]).into_op(Vec::new()));
    }

    /// The caller goes through the elements of a slice, which the story calls `spelling.iter()`.
    pub(in crate::obligations) fn script_elements(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
    ) {
        let method = if value.access == Access::Shared { "iter" } else { "iter_mut" };
        let (spelling, name) =
            (value.spelling.trim_start_matches('*'), format!("items{}", value.depth));
        let text = format!("let mut {name} = ({spelling}).{method}();");
        out.emit(Line::Also(form![&*text]).into_op(Vec::new()));
        out.emit(Line::Alias(format!("{spelling}.{method}()"), name).into_op(Vec::new()));
    }

    /// Gives names to the fields of an enum's variant, which the story spells one by one.
    pub(in crate::obligations) fn script_match(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        whole: &str,
        variant: usize,
        access: Access,
    ) {
        let Some(def) = adt_of(ty).filter(|_| self.is_enum(ty)) else { return };
        let item = self.store.item(def);
        let Some(declared) = item.as_adt().and_then(|adt| adt.variants.get(variant)) else {
            return;
        };
        let path = match self.api.is_selected(def) {
            true => self.item_form(def),
            false => self
                .path_form(def)
                .unwrap_or_else(|| super::impossible("a match on an enum with no name")),
        };
        let (borrow, binding) = match access {
            Access::Owned => ("", "mut "),
            Access::Mutable => ("&mut ", ""),
            Access::Shared => ("&", ""),
        };
        self.draft.names += 1;
        let number = self.draft.names;
        let name = |index| format!("part{number}_{index}");
        let parts = declared.fields.iter().enumerate();
        let pattern = match declared.fields.first().map(|field| &*field.name) {
            None => return,
            Some("0") => {
                form!["(", commas(parts.map(|(at, _)| form![binding, &*name(at)]).collect()), ")"]
            }
            Some(_) => {
                let parts = parts.map(|(at, field)| form![&*field.name, ": ", binding, &*name(at)]);
                form![" { ", commas(parts.collect()), " }"]
            }
        };
        let line = form![
            "let ",
            path,
            "::",
            &*declared.name,
            pattern,
            " = ",
            borrow,
            whole,
            " else { return };"
        ];
        out.emit(Line::Also(line).into_op(Vec::new()));
        for index in 0..declared.fields.len() {
            let meaning =
                if borrow.is_empty() { name(index) } else { format!("(*{})", name(index)) };
            let spelling = self.spell_field(ty, whole, variant, index);
            out.emit(Line::Alias(spelling, meaning).into_op(Vec::new()));
        }
    }
}
