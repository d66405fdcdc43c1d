//! The items of a program: a type for each stand-in, its impls, and the functions that are passed.
//!
//! Lines ask for them as they are written. They are spelt last, when every stand-in is settled.

use shapecheck_interp::script::{Form, Need, Script};
use shapecheck_ir::Text;

use super::names::Position;
use super::signatures::{Scope, angled};
use super::{commas, either, form, impossible};
use crate::api::adt_of;
use crate::model::{Bound, Item, ItemKind, Signature, TraitRef, Ty, TyKind};
use crate::obligations::Writer;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    StandIn(Ty),
    Impl(TraitRef),
    /// These are no items, and only have keys for their replies.
    Method(TraitRef, Text),
    Closure(Ty),
    /// By its inputs and output.
    Pointer(Vec<Ty>, Ty),
    Function(Signature),
}

impl Writer<'_, '_> {
    pub(super) fn key_of(&mut self, part: Part) -> usize {
        let story = &mut self.story;
        *story.keys.entry(part.clone()).or_insert_with(|| {
            story.parts.push(part);
            story.parts.len() - 1
        })
    }

    pub(super) fn part_form(&mut self, part: Part) -> Form {
        Need::Item(self.key_of(part)).into()
    }

    /// `T_3` for a `T`, and `Read_4` for an `impl Read`.
    pub(in crate::obligations) fn stand_in_name(&self, ty: &Ty) -> String {
        let TyKind::StandIn { index, name } = ty.kind() else { return "_".into() };
        let words = name.split(|it: char| !it.is_ascii_alphanumeric());
        let mut names = words.filter(|word| word.starts_with(|it: char| it.is_ascii_uppercase()));
        let stem = if name.contains("::") { names.next_back() } else { names.next() };
        format!("{}_{index}", stem.unwrap_or("T"))
    }

    pub(super) fn stand_in_form(&mut self, ty: &Ty) -> Form {
        form![self.part_form(Part::StandIn(ty.clone())), either(self.stand_in_name(ty), "_")]
    }

    /// The type of a program's support code that behaves as the stand-in does.
    pub(in crate::obligations) fn stand_in_model(&mut self, ty: &Ty) -> Option<String> {
        let layout = self.lowerer.layout(ty).ok()?;
        let store = self.lowerer.store_name(ty).unwrap_or("Empty".into());
        // To a run it is a token with a byte of padding.
        let store = if store == "Narrow" { "Token".into() } else { store };
        let word = u64::from(self.pointer_size());
        let (size, align) = match &*store {
            "Lending" | "Large" | "Wide" => return Some(store),
            "Empty" | "Token" => (0, 1),
            "Plain" => (1, 1),
            "Owning" => (word, word),
            _ => return None,
        };
        Some(match (layout.size - size, layout.align) {
            (0, own) if own == align => store,
            (padding, own) => format!("Padded::<{store}, Aligned{own}, {padding}>"),
        })
    }

    /// The impls without which the bounds would not hold of `args`.
    pub(super) fn impls_form(&mut self, bounds: &[Bound], args: &[Ty]) -> Form {
        let impls = self.lowerer.impls_behind(bounds, args);
        Form::Sequence(impls.into_iter().map(|it| self.part_form(Part::Impl(it))).collect())
    }

    pub(super) fn function_form(&mut self, signature: &Signature) -> Form {
        let key = self.key_of(Part::Function(signature.clone()));
        form![Need::Item(key), either(format!("function_{key}"), "callback")]
    }

    pub(in crate::obligations) fn complete_script(&mut self) -> Script {
        self.add_callbacks();
        while let Some(part) = self.story.parts.get(self.story.script.items.len()).cloned() {
            let item = match &part {
                Part::StandIn(ty) => self.definition(ty),
                Part::Impl(trait_ref) => self.impl_form(trait_ref),
                Part::Function(signature) => self.function_item(signature),
                Part::Method(..) | Part::Closure(_) | Part::Pointer(..) => form![],
            };
            self.story.script.items.push(item);
        }
        for (ty, &number) in &self.lowerer.type_numbers {
            let mut names = Vec::new();
            ty.walk(&mut |part| {
                let is_stand_in = matches!(part.kind(), TyKind::StandIn { .. });
                names.extend(is_stand_in.then(|| self.stand_in_name(part)))
            });
            self.story.script.stand_ins.insert(number, names);
        }
        std::mem::take(&mut self.story.script)
    }

    fn definition(&mut self, ty: &Ty) -> Form {
        let name = self.stand_in_name(ty);
        let copy = if self.lowerer.is_copy(ty) {
            format!("\nlawful!(Copy for {name} );")
        } else {
            String::new()
        };
        match self.stand_in_model(ty) {
            Some(base) => {
                form!["stand_in!(", &*name, ", ", Form::Base(name.clone(), base), ");", copy]
            }
            None => impossible(&format!("a type for `{}`", self.store.display(ty))),
        }
    }

    fn function_item(&mut self, signature: &Signature) -> Form {
        let Signature { inputs, output, abi, .. } = signature;
        let name = format!("function_{}", self.key_of(Part::Function(signature.clone())));
        let key = self.key_of(Part::Pointer(inputs.clone(), output.clone()));
        // A lifetime that the type names belongs to some other item.
        let elided = |ty: &Ty| ty.map_regions(&mut |_| Default::default());
        let params = inputs.iter().enumerate().map(|(index, ty)| {
            form![format!("mut arg{index}: "), self.declared_form(&elided(ty), &Scope::default())]
        });
        let params = commas(params.collect());
        let abi = abi.as_ref().map(|abi| format!("extern {abi:?} ")).unwrap_or_default();
        let (output, body) =
            (self.type_form(output, Position::Item), self.body_form(key, inputs, false));
        form![abi, "fn ", name, "(", params, ") -> ", output, " ", body]
    }

    fn impl_form(&mut self, trait_ref: &TraitRef) -> Form {
        let (item, subject) = (self.store.item(trait_ref.def), trait_ref.self_ty());
        let Some(declared) = item.as_trait() else {
            return impossible(&format!("an impl of `{}`", self.store.short_name(trait_ref.def)));
        };
        let is_std = self.store.crate_of(trait_ref.def) == self.store.models();
        // A closure has the traits that it has.
        if self.lowerer.closure_signature(subject).is_some() {
            return form![];
        }
        let name = self.stand_in_form(subject);
        if is_std && (self.lowerer.has_modelled_impl(trait_ref) || &*item.name == "BuildHasher") {
            return self.lawful_impl(trait_ref, &item, name);
        }
        let lifetimes = || item.generics.lifetimes.iter().map(|it| form![&**it]);
        let args = trait_ref.args[1..].iter().map(|it| self.type_form(it, Position::Item));
        let args = angled(lifetimes().chain(args).collect());
        let members = match self.allocator_members(&item) {
            Some(members) => members,
            None => {
                let members = declared.items.iter().map(|(_, def)| self.store.item(*def));
                let members: Vec<_> = members.collect();
                Form::Sequence(members.iter().map(|it| self.member_form(trait_ref, it)).collect())
            }
        };
        let start = if declared.is_unsafe { "unsafe impl" } else { "impl" };
        let (generics, path) = (angled(lifetimes().collect()), self.item_form(item.def));
        form![start, generics, " ", path, args, " for ", name, " {\n", members, "}"]
    }

    /// These go by a key, as the models do, and are the same in every program.
    fn lawful_impl(&mut self, trait_ref: &TraitRef, item: &Item, name: Form) -> Form {
        let other = match &*item.name {
            "Clone" if self.lowerer.is_copy(trait_ref.self_ty()) => {
                return self.part_form(Part::StandIn(trait_ref.self_ty().clone()));
            }
            // Every type that has `Clone` has it.
            "ToOwned" => {
                let (def, args) = (self.store.std_type("clone::Clone"), trait_ref.args.clone());
                return self.part_form(Part::Impl(TraitRef { def, args }));
            }
            "BuildHasher" => self.lowerer.associated_type(trait_ref, &"Hasher".into()),
            _ => trait_ref.args.get(1).cloned(),
        };
        let other = angled(other.iter().map(|it| self.type_form(it, Position::Item)).collect());
        // The models leave out these supertraits, which have no method of their own to call.
        let implied: &[&str] = match &*item.name {
            "Ord" => &["cmp::Eq", "cmp::PartialOrd"],
            "Eq" | "PartialOrd" => &["cmp::PartialEq"],
            _ => &[],
        };
        let implied = implied.iter().map(|path| {
            let (def, own) = (self.store.std_type(path), trait_ref.self_ty());
            let mut args = vec![own.clone(), trait_ref.args.get(1).unwrap_or(own).clone()];
            args.truncate(self.store.item(def).generics.params.len());
            self.part_form(Part::Impl(TraitRef { def, args }))
        });
        form![
            Form::Sequence(implied.collect()),
            "lawful!(",
            &*item.name,
            other,
            " for ",
            name,
            " );"
        ]
    }

    fn member_form(&mut self, trait_ref: &TraitRef, member: &Item) -> Form {
        let scope = Scope { args: trait_ref.args.clone(), generics: member.generics.clone() };
        match &member.kind {
            ItemKind::Alias { .. } => match self.lowerer.associated_type(trait_ref, &member.name) {
                Some(ty) => {
                    let ty = self.type_form(&ty, Position::Item);
                    form!["    type ", &*member.name, " = ", ty, ";\n"]
                }
                None => impossible(&format!("a type for `{}`", member.name)),
            },
            ItemKind::Const { .. }
                if let Some(ty) = self
                    .lowerer
                    .callers_constants
                    .get(&(trait_ref.clone(), member.name.clone())) =>
            {
                let (name, ty) = (&member.name, self.store.display(ty));
                form![format!("    const {name}: {ty} = {};\n", crate::lowering::CALLERS_CONSTANT)]
            }
            ItemKind::Const { has_body: true } => form![],
            ItemKind::Function(function) => {
                let key = self.key_of(Part::Method(trait_ref.clone(), member.name.clone()));
                let callbacks = &self.story.script.callbacks;
                if function.has_body && callbacks.values().all(|it| it.key != key) {
                    return form![];
                }
                let inputs = function.signature.inputs.iter().map(|ty| {
                    match ty.any(&mut |part| scope.is_own(part)) {
                        true => Ty::unit(),
                        false => self.lowerer.instantiate(ty, &trait_ref.args),
                    }
                });
                let inputs: Vec<Ty> = inputs.collect();
                let head = self.signature_form(member, &scope).unwrap_or(form![]);
                let method =
                    form!["    ", head, " ", self.body_form(key, &inputs, function.has_self), "\n"];
                if function.has_body { Form::IfCalled(key, method.into()) } else { method }
            }
            _ => impossible(&format!("a value for `{}`", member.name)),
        }
    }

    /// An allocator's trait is the only unsafe one that a stand-in is given.
    fn allocator_members(&mut self, item: &Item) -> Option<Form> {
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
        Some(form![
            format!(
                "    fn {allocate}(&self, layout: std::alloc::Layout) -> Result<std::ptr::NonNull<[u8]>, "
            ),
            self.item_form(adt_of(args.get(1)?)?),
            "> {\n        obtain(layout)\n    }\n",
            format!(
                "    unsafe fn {deallocate}(&self, block: std::ptr::NonNull<u8>, layout: std::alloc::Layout) "
            ),
            "{\n        unsafe { release(block, layout) }\n    }\n",
        ])
    }
}
