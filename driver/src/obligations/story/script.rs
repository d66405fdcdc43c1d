//! The statements of a story, in the exact form from which a program is written.

use shapecheck_interp::script::{Form, Line, Need};
use shapecheck_ir::{Code, FunctionBuilder, GlobalId};

use super::names::Position;
use super::{commas, for_aliasing, form, identifier};
use crate::api::{adt_of, peel};
use crate::model::{AdtKind, Item, ItemKind, TraitRef, Ty, TyKind};
use crate::obligations::instances::Call;
use crate::obligations::produce::Argument;
use crate::obligations::uses::Value;
use crate::obligations::{Access, Writer};

/// A method call would find the trait's method of this name first.
const SHADOWED_METHODS: &[&str] = &["clamp", "into", "into_iter", "max", "min", "try_into"];

impl Writer<'_, '_> {
    /// The statement, whose forms take the addresses of the arguments in order.
    pub(super) fn call_form(
        &mut self,
        call: &Call,
        arguments: &[Argument],
        name: Option<&str>,
    ) -> Form {
        let item = self.store.item(self.api.entries[call.entry].def);
        let forms = arguments.iter().map(|it| Form::Sequence(it.phrase.forms.clone())).collect();
        let expression = self.expression_form(&item, &call.arguments, arguments, forms);
        let impls = self.impls_form(&self.generics(call.entry).bounds, &call.arguments);
        let is_debug = self.store.is_debug_variant(self.store.crate_of(item.def));
        let build = if is_debug { Need::DebugBuild.into() } else { form![] };
        let binding = name.map_or(form![], |name| form!["let mut ", name, " = "]);
        form![impls, build, self.privacy(item.def), binding, expression, ";"]
    }

    fn expression_form(
        &mut self,
        item: &Item,
        types: &[Ty],
        arguments: &[Argument],
        mut forms: Vec<Form>,
    ) -> Form {
        let own =
            self.arguments_form(item.def, types, item.generics.parent_count, Position::Expression);
        let name = form![identifier(&item.name), own.clone()];
        let container = item.parent.map(|parent| self.store.item(parent));
        let (trait_ref, self_ty) = match container.as_ref().map(|it| (it, &it.kind)) {
            Some((_, ItemKind::Impl(definition))) => {
                let mut instantiate = |ty: &Ty| self.lowerer.instantiate(ty, types);
                let trait_ref = definition.trait_ref.as_ref().map(|it| it.map(&mut instantiate));
                (trait_ref, instantiate(&definition.self_ty))
            }
            Some((parent, ItemKind::Trait(_))) => {
                let args = types[..item.generics.parent_count].to_vec();
                (Some(TraitRef { def: parent.def, args }), types[0].clone())
            }
            _ => return form![self.item_form(item.def), own, "(", commas(forms), ")"],
        };
        let is_method = item.as_function().is_some_and(|function| function.has_self);
        let owner = match trait_ref {
            Some(trait_ref) if self.takes_formatter(&trait_ref, item) => {
                let (method, receiver) = (self.qualified_form(&trait_ref), forms.remove(0));
                let skipped = Form::At(Form::Told(super::either("", "formatter").into()).into());
                return form!["show(", receiver, ", ", method, "::fmt", skipped, ")"];
            }
            Some(trait_ref) => self.qualified_form(&trait_ref),
            None if is_method && !SHADOWED_METHODS.contains(&&*item.name) => {
                let (receiver, form) = (&arguments[0].phrase, forms.remove(0));
                let place =
                    receiver.text.trim_start_matches("&mut ").trim_start_matches(['&', '*']);
                let receiver = if receiver.addresses.is_empty() {
                    place.into()
                } else {
                    form!["(", form, ")"]
                };
                return form![receiver, ".", name, "(", commas(forms), ")"];
            }
            None if adt_of(&self_ty).is_some() => self.type_form(&self_ty, Position::Expression),
            None => form!["<", self.type_form(&self_ty, Position::Expression), ">"],
        };
        form![owner, "::", name, "(", commas(forms), ")"]
    }

    fn takes_formatter(&self, trait_ref: &TraitRef, method: &Item) -> bool {
        self.store.path(trait_ref.def).starts_with("std::fmt::") && &*method.name == "fmt"
    }

    /// A statement that people are spared.
    fn also(&mut self, out: &mut FunctionBuilder, form: impl Into<Form>) {
        self.script(out, Line::Also(form.into()));
    }

    /// The caller reads the value, and drops it if it owns it.
    pub(in crate::obligations) fn script_read(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        spelling: &str,
        access: Access,
    ) {
        if *ty == Ty::unit() {
            return;
        }
        let reader = self.reader_form(ty, spelling);
        self.also(out, reader);
        if access == Access::Owned {
            self.script_drop(out, ty, spelling);
        }
    }

    pub(in crate::obligations) fn script_drop(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        spelling: &str,
    ) {
        if self.lowerer.needs_drop(ty) {
            self.also(out, format!("drop({spelling});"));
        }
    }

    /// A sanitizer does not see a reference that only dangles.
    pub(in crate::obligations) fn script_touch(
        &mut self,
        out: &mut FunctionBuilder,
        reference: &str,
    ) {
        self.also(out, format!("touch(&*{reference});"));
    }

    pub(in crate::obligations) fn script_touch_noted(&mut self, out: &mut FunctionBuilder) {
        self.also(
            out,
            Form::IfFault(Code::UseAfterFree, [form!["touch_noted();"], form![]].into()),
        );
    }

    /// A statement that shows what has become of the target of a kept reference. That may own memory
    /// which has been freed.
    pub(in crate::obligations) fn script_watch(
        &mut self,
        out: &mut FunctionBuilder,
        check: String,
    ) {
        let forms = [form![&*check], for_aliasing(check)];
        self.also(out, Form::IfFault(Code::UseAfterFree, forms.into()));
    }

    /// A statement that only an `aliasing` fault needs.
    pub(in crate::obligations) fn script_check(
        &mut self,
        out: &mut FunctionBuilder,
        check: String,
    ) {
        self.also(out, for_aliasing(check));
    }

    /// Gives a name to what the story spells as a call, such as `spelling.iter()`.
    pub(in crate::obligations) fn script_elements(
        &mut self,
        out: &mut FunctionBuilder,
        value: Value,
    ) {
        let method = if value.access == Access::Shared { "iter" } else { "iter_mut" };
        let (spelling, name) =
            (value.spelling.trim_start_matches('*'), format!("items{}", value.depth));
        self.also(out, format!("let mut {name} = ({spelling}).{method}();"));
        self.script(out, Line::Alias(format!("{spelling}.{method}()"), name));
    }

    /// The running closure keeps its argument in a variable of the caller's.
    pub(in crate::obligations) fn script_keep(
        &mut self,
        out: &mut FunctionBuilder,
        keeper: GlobalId,
        argument: usize,
    ) {
        let local = Need::Local(format!("let {} = &std::cell::Cell::new(None);", keepsake(keeper)));
        let action = format!("{}.set(Some(arg{argument}));", keepsake(keeper));
        self.script(out, Line::Action(form![local, action]));
    }

    pub(in crate::obligations) fn script_kept(
        &mut self,
        out: &mut FunctionBuilder,
        keeper: GlobalId,
    ) {
        self.also(out, format!("let mut argument = {}.take().unwrap();", keepsake(keeper)));
    }

    /// The running closure replaces what its argument, a stand-in, has in a cell.
    pub(in crate::obligations) fn script_renewal(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        argument: usize,
    ) {
        let base = Need::Base(self.stand_in_name(ty), "Renewable".into());
        self.script(out, Line::Action(form![base, format!("arg{argument}.0.renew();")]));
    }

    /// The compiler lets a `ty` cross threads, though `stand_in` lacks that trait.
    pub(in crate::obligations) fn script_race(
        &mut self,
        out: &mut FunctionBuilder,
        (ty, is_sent): (&Ty, bool),
        (stand_in, lacking): (&Ty, &str),
    ) {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return };
        let impls = self.impls_form(&self.store.item(*def).generics.bounds, args);
        let base = Need::Base(self.stand_in_name(stand_in), format!("Not{lacking}"));
        let check = if is_sent { "is_sent::<" } else { "is_shared::<" };
        let ty = self.type_form(ty, Position::Expression);
        self.script(out, Line::Instead(form![impls, base, check, ty, ">();"]));
    }

    /// Gives names to the fields of a value, which the story spells one by one. What is taken apart
    /// must end there, or its destructor would keep its borrows alive.
    pub(in crate::obligations) fn script_match(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        whole: &str,
        variant: usize,
        access: Access,
    ) {
        let (is_enum, is_owned) = (self.is_enum(ty), access == Access::Owned);
        if !(is_enum || is_owned && self.lowerer.needs_drop(ty)) {
            return;
        }
        let item = adt_of(ty).map(|def| self.store.item(def));
        let adt = item.as_ref().and_then(|it| it.as_adt());
        let (path, fields): (Form, Vec<String>) = match (ty.kind(), adt) {
            (TyKind::Tuple(fields), _) => {
                (form![], (0..fields.len()).map(|it| it.to_string()).collect())
            }
            (TyKind::Adt { def, .. }, Some(adt))
                if let Some(declared) = adt.variants.get(variant) =>
            {
                let name = if adt.kind == AdtKind::Enum {
                    format!("::{}", declared.name)
                } else {
                    String::new()
                };
                let fields = declared.fields.iter().map(|it| identifier(&it.name));
                (form![self.item_form(*def), name], fields.collect())
            }
            _ => return,
        };
        if fields.is_empty() {
            if is_owned {
                self.script_drop(out, ty, whole);
            }
            return;
        }
        self.draft.names += 1;
        let number = self.draft.names;
        let name = |index| format!("part{number}_{index}");
        let binding = |index| format!("{}{}", if is_owned { "mut " } else { "" }, name(index));
        let pattern = match adt {
            None => super::tuple((0..fields.len()).map(|at| binding(at).into()).collect()),
            Some(_) => {
                let parts = fields.iter().enumerate();
                let parts = parts.map(|(at, field)| format!("{field}: {}", binding(at)).into());
                form![path, " { ", commas(parts.collect()), ", .. }"]
            }
        };
        let value = match access {
            Access::Owned => format!("({{ {whole} }})"),
            Access::Mutable => format!("&mut {whole}"),
            Access::Shared => format!("&{whole}"),
        };
        self.also(
            out,
            form!["let ", pattern, " = ", value, if is_enum { " else { return };" } else { ";" }],
        );
        for index in 0..fields.len() {
            let meaning = if is_owned { name(index) } else { format!("(*{})", name(index)) };
            let spelling = self.spell_field(ty, whole, variant, index);
            self.script(out, Line::Alias(spelling, meaning));
        }
    }

    /// Whether a value of the type is spelt as a box, for want of a size.
    pub(super) fn is_spelt_boxed(&self, ty: &Ty) -> bool {
        let is_text = |path: &&str| adt_of(peel(ty)) == Some(self.store.std_type(path));
        matches!(ty.kind(), TyKind::Str | TyKind::Slice(_) | TyKind::Dyn { .. })
            || ty == peel(ty) && ["ffi::CStr", "ffi::OsStr", "path::Path"].iter().any(is_text)
    }
}

fn keepsake(keeper: GlobalId) -> String {
    format!("keepsake{}", keeper.as_u32())
}
