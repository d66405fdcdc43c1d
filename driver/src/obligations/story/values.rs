//! Spells any value that a step makes, as a form that a run fills in from memory.

use shapecheck_interp::script::Form;

use super::{commas, form, impossible, tuple};
use crate::lowering::Tag;
use crate::model::{AdtKind, Ty, TyKind};
use crate::obligations::Writer;

/// Types that contain themselves are followed this far. Each doubling of a form counts as a level.
const MAX_DEPTH: usize = 14;
const LONGEST_ARRAY: u128 = 256;

impl Writer<'_, '_> {
    /// For the value at the cursor. That of an unsized type is a box.
    pub(super) fn value_form(&mut self, ty: &Ty, depth: usize) -> Form {
        let form = (depth < MAX_DEPTH).then(|| self.known_value_form(ty, depth + 1)).flatten();
        form.unwrap_or_else(|| impossible(&format!("an arbitrary `{}`", self.store.display(ty))))
    }

    fn known_value_form(&mut self, ty: &Ty, depth: usize) -> Option<Form> {
        let (layout, name) = (self.lowerer.layout(ty).ok()?, self.store.display(ty));
        let depth =
            depth + layout.fields.iter().map(Vec::len).sum::<usize>().max(1).ilog2() as usize;
        let bits = Form::Integer { size: layout.size as u8, signed: false };
        Some(match ty.kind() {
            TyKind::Int(int) => {
                form![Form::Integer { size: layout.size as u8, signed: int.signed }, "_", &*name]
            }
            TyKind::Bool => Form::Cases {
                offset: 0,
                size: 1,
                cases: vec![(0, form!["false"])],
                otherwise: form!["true"].into(),
            },
            TyKind::Char => form!["std::char::from_u32(", bits, ").unwrap()"],
            TyKind::Float(_) => form![&*name, "::from_bits(", bits, ")"],
            TyKind::Ptr { .. } => form![bits, "_usize as ", self.type_form(ty, &[])],
            TyKind::Str => form!["Box::<str>::from(\"", Form::Bytes(true), "\")"],
            TyKind::Slice(element) => {
                form![self.vector_form(element, depth)?, ".into_boxed_slice()"]
            }
            TyKind::Ref { mutable, pointee, .. } => {
                form![
                    if *mutable { "" } else { "&*" },
                    "Box::leak(",
                    self.box_form(pointee, depth),
                    ")"
                ]
            }
            TyKind::Array(element, length) => {
                let TyKind::Const(length @ ..=LONGEST_ARRAY) = *length.kind() else { return None };
                let (stride, item) = (
                    self.lowerer.layout(element).ok()?.size,
                    self.value_form(element, depth + length.max(1).ilog2() as usize),
                );
                let items = (0..length as u64)
                    .map(|index| Form::Offset(index * stride, item.clone().into()));
                form!["[", commas(items.collect()), "]"]
            }
            TyKind::Tuple(_) => tuple(self.field_forms(&layout.fields[0], depth)),
            TyKind::FnPtr(signature) => self.closure_form(&signature.inputs, &signature.output),
            TyKind::StandIn { .. } => match self.stand_in_model(ty) {
                Some("Empty") => form!["Empty::new(0)"],
                Some(model) => {
                    let key = Form::Integer { size: 1, signed: false };
                    form![
                        model,
                        "::new(",
                        if model == "Owning" { Form::Deref(key.into()) } else { key },
                        ")"
                    ]
                }
                None => return None,
            },
            TyKind::Adt { .. } => return self.adt_form(ty, depth),
            _ => return None,
        })
    }

    fn field_forms(&mut self, fields: &[(u64, Ty)], depth: usize) -> Vec<Form> {
        fields
            .iter()
            .map(|(offset, ty)| Form::Offset(*offset, self.value_form(ty, depth).into()))
            .collect()
    }

    /// For a pointer at the cursor.
    fn box_form(&mut self, pointee: &Ty, depth: usize) -> Form {
        let inside = Form::Deref(self.value_form(pointee, depth).into());
        match pointee.kind() {
            TyKind::Str | TyKind::Slice(_) => {
                Form::Counted(self.pointer_size().into(), inside.into())
            }
            _ if self.is_c_string(pointee) => inside,
            _ => form!["Box::new(", inside, ")"],
        }
    }

    pub(super) fn is_c_string(&self, ty: &Ty) -> bool {
        crate::api::adt_of(ty) == Some(self.store.std_type("ffi::CStr"))
    }

    /// For elements at the cursor.
    fn vector_form(&mut self, element: &Ty, depth: usize) -> Option<Form> {
        let items = Form::Items(
            self.lowerer.layout(element).ok()?.size,
            self.value_form(element, depth).into(),
        );
        Some(form!["Vec::<", self.type_form(element, &[]), ">::from([", items, "])"])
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
        let c_string = || form!["c_string(b\"", Form::Bytes(false), "\")"];
        let field = |writer: &mut Self, name| {
            let (offset, field) = writer.field_at(ty, &[name])?;
            Some(Form::Offset(offset, writer.value_form(&field, depth).into()))
        };
        Some(match path.strip_prefix("std::").unwrap_or_default() {
            "boxed::Box" => self.box_form(&args[0], depth),
            "vec::Vec" => {
                let size = Form::Integer { size: word, signed: false };
                let capacity =
                    Form::Offset(self.field_at(ty, &["buffer", "capacity"])?.0, size.into());
                let items = self.vector_form(&args[0], depth)?;
                form!["with_capacity(", capacity, ", ", self.buffer_form(ty, items)?, ")"]
            }
            "string::String" => {
                let (_, bytes) = self.field_at(ty, &["bytes"])?;
                form!["String::from(\"", self.buffer_form(&bytes, Form::Bytes(true))?, "\")"]
            }
            "ffi::CStr" => form![c_string(), ".into_boxed_c_str()"],
            "ffi::CString" => Form::Deref(c_string().into()),
            "hash::RandomState" => form!["Default::default()"],
            "hash::BuildHasherDefault" | "marker::PhantomData" => {
                form!["<", self.type_form(ty, &[]), ">::default()"]
            }
            "mem::MaybeUninit" => form!["<", self.type_form(ty, &[]), ">::uninit()"],
            "num::NonZero" => {
                form![&*path, "::new(", self.value_form(&args[0], depth), ").unwrap()"]
            }
            "cell::Cell" => form![&*path, "::new(", self.value_form(&args[0], depth), ")"],
            "ops::RangeInclusive" => {
                form!["(", field(self, "start")?, "..=", field(self, "end")?, ")"]
            }
            "alloc::Layout" => {
                form![
                    &*path,
                    "::from_size_align(",
                    field(self, "size")?,
                    ", ",
                    field(self, "align")?,
                    ").unwrap()"
                ]
            }
            _ => return self.open_adt_form(ty, depth),
        })
    }

    /// For a type whose fields are all public.
    fn open_adt_form(&mut self, ty: &Ty, depth: usize) -> Option<Form> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
        let (item, layout) = (self.store.item(*def), self.lowerer.layout(ty).ok()?);
        let adt = item.as_adt().filter(|_| self.has_visible_fields(ty))?;
        let path =
            if self.api.is_selected(*def) { self.item_form(*def) } else { self.path_form(*def)? };
        let path = form![path, self.arguments_form(*def, args, 0, &[])];
        let is_selected = self.api.is_selected(*def);
        let mut variant_form = |index: usize| {
            let (variant, values) =
                (&adt.variants[index], self.field_forms(&layout.fields[index], depth));
            let name = if adt.kind == AdtKind::Enum {
                format!("::{}", variant.name)
            } else {
                String::new()
            };
            if variant.fields.is_empty() {
                // Braces suit every way in which it may have been declared.
                return form![path.clone(), &*name, if is_selected { " {}" } else { "" }];
            }
            if variant.fields.first().is_some_and(|field| &*field.name == "0") {
                return form![path.clone(), &*name, "(", commas(values), ")"];
            }
            let fields = variant
                .fields
                .iter()
                .zip(values)
                .map(|(field, value)| form![&*field.name, ": ", value]);
            form![path.clone(), &*name, " { ", commas(fields.collect()), " }"]
        };
        Some(match layout.tag {
            Tag::Single(only) if only < adt.variants.len() => variant_form(only),
            Tag::Single(_) => return None,
            Tag::Niche { niche, empty, full } => Form::Cases {
                offset: niche.offset,
                size: niche.size,
                cases: vec![(0, variant_form(empty))],
                otherwise: variant_form(full).into(),
            },
            Tag::Direct { size, .. } => {
                let tags = layout
                    .discriminants
                    .iter()
                    .map(|&it| shapecheck_ir::arithmetic::truncate(it, size));
                let cases =
                    tags.enumerate().map(|(index, tag)| (tag, variant_form(index))).collect();
                Form::Cases {
                    offset: 0,
                    size,
                    cases,
                    otherwise: impossible("an invalid enum").into(),
                }
            }
        })
    }

    /// A closure that does with its arguments what the callbacks of a run do. The types may be
    /// generic.
    pub(super) fn closure_form(&mut self, inputs: &[Ty], output: &Ty) -> Form {
        let (mut names, mut body) = (Vec::new(), String::new());
        for (index, input) in inputs.iter().enumerate() {
            names.push(format!("arg{index}"));
            body += &match input.kind() {
                TyKind::Ref { mutable, pointee, .. } => {
                    let read = format!("{}(&*arg{index}); ", self.reader(pointee));
                    let may_write = *mutable && self.can_answer(pointee);
                    if may_write { format!("{read}*arg{index} = answer(); ") } else { read }
                }
                _ => format!("drop(arg{index}); "),
            };
        }
        if !self.can_answer(output) {
            return impossible(&format!(
                "a closure that returns any `{}`",
                self.store.display(output)
            ));
        }
        form![&*format!("|{}| {{ {body}reply() }}", names.join(", "))]
    }

    /// Whether the support code can make a value of the type from the choices of a run.
    fn can_answer(&self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Bool | TyKind::Int(_) | TyKind::Param { .. } | TyKind::StandIn { .. } => true,
            TyKind::Tuple(fields) => {
                fields.len() <= 2 && fields.iter().all(|it| self.can_answer(it))
            }
            TyKind::Adt { def, args, .. } => {
                let known = ["option::Option", "result::Result", "cmp::Ordering"];
                known.iter().any(|path| self.store.std_type(path) == *def)
                    && args.iter().all(|arg| self.can_answer(arg))
            }
            _ => false,
        }
    }

    /// The support function that reads as much of such a value as it can.
    pub(super) fn reader(&self, ty: &Ty) -> &'static str {
        let has_no_debug = ty.any(&mut |part| match part.kind() {
            TyKind::Adt { def, .. } => {
                let known = [
                    "option::Option",
                    "result::Result",
                    "boxed::Box",
                    "vec::Vec",
                    "string::String",
                    "alloc::Global",
                ];
                !known.iter().any(|path| self.store.std_type(path) == *def)
            }
            kind => matches!(kind, TyKind::Dyn { .. } | TyKind::Closure { .. }),
        });
        if has_no_debug { "touch" } else { "inspect" }
    }
}
