//! Spells the code that reads all that safe code can reach of a value, so that a sanitizer sees it.

use shapecheck_interp::script::Form;

use super::{commas, form, identifier};
use crate::model::{AdtKind, Ty, TyKind};
use crate::obligations::Writer;

/// The types of std for which a program's support code has an impl of `Inspect`.
const INSPECTED: [&str; 6] = [
    "option::Option",
    "result::Result",
    "boxed::Box",
    "vec::Vec",
    "string::String",
    "alloc::Global",
];
/// Types that contain themselves are followed this far.
const MAX_DEPTH: usize = 5;
const MOST_FIELDS: usize = 24;

impl Writer<'_, '_> {
    /// A statement. `place` is an expression for the value.
    pub(super) fn reader_form(&mut self, ty: &Ty, place: &str) -> Form {
        self.reader_within(ty, place, 0)
    }

    fn is_inspected(&mut self, ty: &Ty) -> bool {
        !ty.any(&mut |part| match part.kind() {
            TyKind::Adt { def, .. } => INSPECTED.iter().all(|it| self.store.std_type(it) != *def),
            TyKind::Tuple(fields) => fields.len() > 4,
            TyKind::StandIn { .. } => self.lowerer.closure_signature(part).is_some(),
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Const(_)
            | TyKind::Symbol { .. }
            | TyKind::Ref { .. }
            | TyKind::Slice(_)
            | TyKind::Array(..) => false,
            _ => true,
        })
    }

    fn reader_within(&mut self, ty: &Ty, place: &str, depth: usize) -> Form {
        if self.is_inspected(ty) {
            return format!("inspect(&{place});").into();
        }
        let parts = (depth < MAX_DEPTH).then(|| self.parts_reader(ty, place, depth + 1)).flatten();
        parts.unwrap_or_else(|| format!("touch(&{place});").into())
    }

    fn parts_reader(&mut self, ty: &Ty, place: &str, depth: usize) -> Option<Form> {
        let store = self.store;
        let element = match ty.kind() {
            TyKind::Ref { pointee, .. } => {
                return Some(self.reader_within(pointee, &format!("(*{place})"), depth));
            }
            TyKind::Adt { def, args, .. } if *def == store.std_type("boxed::Box") => {
                return Some(self.reader_within(&args[0], &format!("(*{place})"), depth));
            }
            TyKind::Tuple(fields) => {
                let fields = fields.iter().enumerate();
                let fields = fields
                    .map(|(at, it)| self.reader_within(it, &format!("({place}).{at}"), depth));
                return Some(Form::Sequence(fields.collect()));
            }
            TyKind::Adt { def, args, .. } if *def == store.std_type("vec::Vec") => &args[0],
            TyKind::Slice(element) | TyKind::Array(element, _) => element,
            _ => return self.fields_reader(ty, place, depth),
        };
        let reader = self.reader_within(element, "(*it)", depth);
        Some(form![format!("for it in ({place}).iter() {{ "), reader, " }"])
    }

    fn fields_reader(&mut self, ty: &Ty, place: &str, depth: usize) -> Option<Form> {
        let def = crate::api::adt_of(ty).filter(|_| self.has_visible_fields(ty))?;
        let (item, layout) = (self.store.item(def), self.lowerer.layout(ty).ok()?);
        // A field of a packed type cannot be borrowed.
        let adt = item.as_adt().filter(|it| it.repr.packed.is_none())?;
        let count: usize = adt.variants.iter().map(|it| it.fields.len()).sum();
        if count == 0
            && adt.kind == AdtKind::Enum
            && (1..=MOST_FIELDS).contains(&adt.variants.len())
            && !adt.is_non_exhaustive
        {
            let path = self.path_form(def)?;
            let all = adt.variants.iter().map(|it| form![path.clone(), "::", &*it.name, " {}"]);
            return Some(form![format!("one_of(&{place}, &["), commas(all.collect()), "]);"]);
        }
        (count > 0 && count * depth <= MOST_FIELDS).then_some(())?;
        let (path, mut arms) = (self.path_form(def)?, Vec::new());
        for (variant, fields) in adt.variants.iter().zip(&layout.fields) {
            let (mut bindings, mut readers) = (Vec::new(), Vec::new());
            for (index, (field, (_, ty))) in variant.fields.iter().zip(fields).enumerate() {
                bindings.push(format!("{}: it{index}", identifier(&field.name)).into());
                readers.push(self.reader_within(ty, &format!("(*it{index})"), depth));
            }
            let name = if adt.kind == AdtKind::Enum {
                format!("::{}", variant.name)
            } else {
                String::new()
            };
            bindings.push("..".into());
            let readers = Form::Sequence(readers);
            arms.push(form![
                path.clone(),
                name,
                " { ",
                commas(bindings),
                " } => { ",
                readers,
                " } "
            ]);
        }
        Some(form![format!("match &{place} {{ "), Form::Sequence(arms), "_ => {} }"])
    }
}
