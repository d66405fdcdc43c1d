//! Spells any value that a step makes, as a form that a run fills in from memory.

use shapecheck_interp::script::{Form, Need};

use super::impls::Part;
use super::names::Position;
use super::{commas, either, exact, form, identifier, impossible, tuple};
use crate::lowering::Tag;
use crate::model::{AdtKind, Ty, TyKind};
use crate::obligations::Writer;

/// Types that contain themselves are followed this far. Each doubling of a form counts as a level.
const MAX_DEPTH: usize = 14;

impl Writer<'_, '_> {
    /// For the value at the cursor. That of an unsized type is a box.
    pub(super) fn value_form(&mut self, ty: &Ty, depth: usize) -> Form {
        let form = (depth < MAX_DEPTH).then(|| self.known_value_form(ty, depth + 1)).flatten();
        form.unwrap_or_else(|| impossible(&format!("an arbitrary `{}`", self.store.display(ty))))
    }

    fn known_value_form(&mut self, ty: &Ty, depth: usize) -> Option<Form> {
        let text =
            |start: &str, end: &str| form![exact(start), "\"", Form::Bytes(true), "\"", exact(end)];
        match ty.kind() {
            TyKind::Str => return Some(text("Box::<str>::from(", ")")),
            TyKind::Slice(element) => {
                let items = self.vector_form(element, depth, "")?;
                return Some(form![items, exact(".into_boxed_slice()")]);
            }
            TyKind::Dyn { bounds, .. } => {
                let object = self.lowerer.object_stand_in(ty)?;
                let mut bounds = bounds.clone();
                bounds.iter_mut().for_each(|bound| bound.trait_ref.args[0] = object.clone());
                let (impls, value) =
                    (self.impls_form(&bounds, &[]), self.value_form(&object, depth));
                return Some(form![impls, exact("Box::new("), value, exact(")")]);
            }
            TyKind::Adt { def, .. } => match &*self.store.path(*def) {
                "std::ffi::CStr" => return Some(form![c_string(), exact(".into_boxed_c_str()")]),
                "std::ffi::OsStr" => {
                    return Some(text("std::ffi::OsString::from(", ").into_boxed_os_str()"));
                }
                "std::path::Path" => {
                    return Some(text("std::path::PathBuf::from(", ").into_boxed_path()"));
                }
                _ => {}
            },
            _ => {}
        }
        let (layout, name) = (self.lowerer.layout(ty).ok()?, self.store.display(ty));
        let depth =
            depth + layout.fields.iter().map(Vec::len).sum::<usize>().max(1).ilog2() as usize;
        let size = layout.size as u8;
        let bits = Form::Integer { size, signed: false };
        Some(match ty.kind() {
            TyKind::Int(int) => {
                form![Form::Integer { size, signed: int.signed }, exact(format!("_{name}"))]
            }
            TyKind::Bool => Form::Cases {
                offset: 0,
                size: 1,
                cases: vec![(0, form!["false"])],
                otherwise: form!["true"].into(),
            },
            TyKind::Char => Form::Char,
            TyKind::Float(_) => either(form![name, "::from_bits(", bits, ")"], Form::Float(size)),
            TyKind::Ptr { mutable, .. } => {
                form![bits, exact("_usize"), if *mutable { " as *mut _" } else { " as *const _" }]
            }
            TyKind::Ref { mutable, pointee, .. } => {
                let start = if self.story.is_lent { "self.0.lend(" } else { "Box::leak(" };
                let leaked = form![
                    if *mutable { "" } else { "&*" },
                    start,
                    self.box_form(pointee, depth),
                    ")"
                ];
                let brief =
                    form![if *mutable { "&mut " } else { "&" }, self.pointee_form(pointee, depth)];
                either(leaked, brief)
            }
            TyKind::Array(element, length) => {
                let TyKind::Const(length) = *length.kind() else { return None };
                form![
                    "[",
                    Form::Length(length as u64, self.items_form(element, depth)?.into()),
                    "]"
                ]
            }
            TyKind::Tuple(_) => tuple(self.field_forms(&layout.fields[0], depth)),
            TyKind::FnPtr(signature) => self.function_form(signature),
            TyKind::StandIn { .. } => self.stand_in_value(ty)?,
            TyKind::Adt { .. } => return self.adt_form(ty, depth),
            _ => return None,
        })
    }

    fn stand_in_value(&mut self, ty: &Ty) -> Option<Form> {
        let (model, byte) = (self.stand_in_model(ty)?, Form::Integer { size: 1, signed: false });
        let (model, store) = (&*model, self.lowerer.store_name(ty).unwrap_or("Empty".into()));
        let key = match &*store {
            "Owning" | "Wide" => Form::Deref(byte.clone().into()),
            "Plain" | "Large" => byte.clone(),
            _ => "0".into(),
        };
        // A block that expires stands for what the value borrows.
        let perhaps_borrowing = |usual: &str, start: Form, end: &str| {
            let lent = form![
                start,
                "Borrowing(lend(&mut ",
                Form::Owner,
                ", Box::new(",
                byte.clone(),
                ")))",
                end
            ];
            match model {
                "Owning" => Form::Deref(
                    Form::IfExpires([lent, form![usual, "::new(", byte.clone(), ")"]].into())
                        .into(),
                ),
                _ => form![usual, "::new(", key.clone(), ")"],
            }
        };
        if let Some((inputs, _)) = self.lowerer.closure_signature(ty) {
            let own = perhaps_borrowing(model, form![], "");
            return Some(either(self.closure_form(ty, &inputs, own), "callback"));
        }
        let name = self.stand_in_name(ty);
        let start = form![Need::Base(name.clone(), "Borrowing".into()), &*name, "("];
        let value =
            form![self.part_form(Part::StandIn(ty.clone())), perhaps_borrowing(&name, start, ")")];
        let traits = self.lowerer.stand_in_traits(ty);
        let traits: Vec<String> = traits.iter().map(|it| self.store.short_name(it.def)).collect();
        let role = traits.iter().find_map(|name| match &**name {
            "Iterator" | "IntoIterator" => Some("items"),
            "Hasher" | "BuildHasher" => Some("hasher"),
            "Allocator" => Some("allocator"),
            "Read" => Some("reader"),
            "Write" => Some("writer"),
            _ => None,
        });
        // Whether two keys are equal is part of the story.
        let number = if traits.iter().any(|it| it == "PartialEq") { key } else { "{#}".into() };
        let brief = match (role, &*store) {
            (Some(role), _) => role.into(),
            (None, "Empty" | "Token") => "()".into(),
            (None, "Narrow") => {
                form![format!("value_of_size_{}", self.lowerer.layout(ty).ok()?.size)]
            }
            (None, "Plain" | "Large") => number,
            (None, _) => form!["Box::new(", number, ")"],
        };
        Some(either(value, brief))
    }

    fn field_forms(&mut self, fields: &[(u64, Ty)], depth: usize) -> Vec<Form> {
        fields
            .iter()
            .map(|(offset, ty)| Form::Offset(*offset, self.value_form(ty, depth).into()))
            .collect()
    }

    /// For a pointer at the cursor.
    pub(super) fn pointee_form(&mut self, pointee: &Ty, depth: usize) -> Form {
        let inside = Form::Deref(self.value_form(pointee, depth).into());
        match self.is_spelt_boxed(pointee) && !matches!(pointee.kind(), TyKind::Dyn { .. }) {
            true => Form::Counted(self.pointer_size().into(), inside.into()),
            false => inside,
        }
    }

    /// The same, as a box.
    pub(super) fn box_form(&mut self, pointee: &Ty, depth: usize) -> Form {
        let inside = self.pointee_form(pointee, depth);
        match self.is_spelt_boxed(pointee) {
            true => form![either("", "Box::from("), inside, either("", ")")],
            false => form!["Box::new(", inside, ")"],
        }
    }

    /// For elements at the cursor.
    fn items_form(&mut self, element: &Ty, depth: usize) -> Option<Form> {
        let stride = self.lowerer.layout(element).ok()?.size;
        Some(Form::Items(stride, self.value_form(element, depth).into()))
    }

    /// People read `start` before the brackets.
    fn vector_form(&mut self, element: &Ty, depth: usize, start: &str) -> Option<Form> {
        let from = form!["Vec::<", self.type_form(element, Position::Expression), ">::from("];
        Some(form![either(from, start), "[", self.items_form(element, depth)?, "]", exact(")")])
    }

    /// The offset and type of a field of a field.
    fn field_at(&mut self, ty: &Ty, path: &[&str]) -> Option<(u64, Ty)> {
        path.iter().try_fold((0, ty.clone()), |(start, ty), name| {
            let item = self.store.item(crate::api::adt_of(&ty)?);
            let index =
                item.as_adt()?.variants[0].fields.iter().position(|it| *it.name == **name)?;
            let (offset, field) = self.lowerer.layout(&ty).ok()?.fields[0][index].clone();
            Some((start + offset, field))
        })
    }

    /// Has `inside` spell the buffer of a vector.
    fn buffer_form(&mut self, vector: &Ty, inside: Form) -> Option<Form> {
        let data = Form::Offset(
            self.field_at(vector, &["buffer", "data"])?.0,
            Form::Deref(inside.into()).into(),
        );
        Some(Form::Counted(self.field_at(vector, &["length"])?.0, data.into()))
    }

    fn adt_form(&mut self, ty: &Ty, depth: usize) -> Option<Form> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
        let (path, word) = (self.store.path(*def), self.pointer_size());
        let field = |writer: &mut Self, name| {
            let (offset, field) = writer.field_at(ty, &[name])?;
            Some(Form::Offset(offset, writer.value_form(&field, depth).into()))
        };
        let named = self.item_form(*def);
        Some(match path.strip_prefix("std::").unwrap_or_default() {
            "boxed::Box" => self.box_form(&args[0], depth),
            "vec::Vec" => {
                let size = Form::Integer { size: word, signed: false };
                let capacity =
                    Form::Offset(self.field_at(ty, &["buffer", "capacity"])?.0, size.into());
                let items = self.vector_form(&args[0], depth, "vec!")?;
                let start = form!["with_capacity(", capacity, ", "];
                form![exact(start), self.buffer_form(ty, items)?, exact(")")]
            }
            "string::String" => {
                let (_, bytes) = self.field_at(ty, &["bytes"])?;
                form!["String::from(\"", self.buffer_form(&bytes, Form::Bytes(true))?, "\")"]
            }
            "ffi::CString" => form![Form::Deref(c_string().into()), either("", ".into()")],
            "hash::RandomState" | "hash::BuildHasherDefault" | "marker::PhantomData" => {
                "Default::default()".into()
            }
            "io::Error" => either("std::io::Error::other(\"\")", "error"),
            "mem::MaybeUninit" => form![named, "::uninit()"],
            "num::NonZero" => {
                form![named, "::new(", self.value_form(&args[0], depth), ").unwrap()"]
            }
            "cell::Cell" => form![named, "::new(", self.value_form(&args[0], depth), ")"],
            "cell::RefCell" => {
                let (offset, _) = self.field_at(ty, &["value"])?;
                form![
                    named,
                    "::new(",
                    Form::Offset(offset, self.value_form(&args[0], depth).into()),
                    ")"
                ]
            }
            "ops::RangeInclusive" => {
                form!["(", field(self, "start")?, "..=", field(self, "end")?, ")"]
            }
            "alloc::Layout" => {
                let (size, align) = (field(self, "size")?, field(self, "align")?);
                form![named, "::from_size_align(", size, ", ", align, ").unwrap()"]
            }
            // No run that confirms a fault depends on what such a value holds.
            _ if self.lowerer.is_opaque(ty) => either("Default::default()", ".."),
            _ => return self.open_adt_form(ty, depth),
        })
    }

    /// For a type whose fields are all public.
    fn open_adt_form(&mut self, ty: &Ty, depth: usize) -> Option<Form> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
        let (item, layout) = (self.store.item(*def), self.lowerer.layout(ty).ok()?);
        let adt = item.as_adt().filter(|_| self.has_visible_fields(ty))?;
        let arguments = self.arguments_form(*def, args, 0, Position::Expression);
        let path = form![self.path_form(*def)?, arguments];
        let is_prelude =
            ["option::Option", "result::Result"].map(|it| self.store.std_type(it)).contains(def);
        let mut variant_form = |index: usize| {
            let (variant, values) =
                (&adt.variants[index], self.field_forms(&layout.fields[index], depth));
            let path = match adt.kind {
                _ if is_prelude => form![exact(form![path.clone(), "::"]), &*variant.name],
                AdtKind::Enum => form![path.clone(), "::", &*variant.name],
                AdtKind::Struct | AdtKind::Union => path.clone(),
            };
            if variant.fields.is_empty() {
                // Braces suit every way in which it may have been declared.
                return form![path, exact(if is_prelude { "" } else { " {}" })];
            }
            if variant.fields.first().is_some_and(|field| &*field.name == "0") {
                return form![path, "(", commas(values), ")"];
            }
            let fields = variant.fields.iter().zip(values);
            let fields = fields.map(|(field, value)| form![identifier(&field.name), ": ", value]);
            form![path, " { ", commas(fields.collect()), " }"]
        };
        Some(match layout.tag {
            Tag::Single(only) if only < adt.variants.len() => variant_form(only),
            Tag::Single(_) => return None,
            Tag::Direct { field, .. } | Tag::Niche { field, .. } => {
                let tags = layout.tags.iter().enumerate();
                let cases = tags.filter_map(|(index, tag)| Some(((*tag)?, variant_form(index))));
                let cases = cases.collect();
                let otherwise = match layout.tag {
                    Tag::Niche { untagged, .. } => variant_form(untagged),
                    Tag::Direct { .. } | Tag::Single(_) => impossible("an invalid enum"),
                };
                Form::Cases {
                    offset: field.offset,
                    size: field.size,
                    cases,
                    otherwise: otherwise.into(),
                }
            }
        })
    }
}

/// For the bytes at the cursor, which end in a zero.
fn c_string() -> Form {
    form![either("c_string(b\"", "c\""), Form::Bytes(false), "\"", exact(")")]
}
