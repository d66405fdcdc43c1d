//! Says how Rust writes the fields of each type of the selected crates that has been laid out.

use shapecheck_ir::spelling::{Member, MemberKind, OBJECT, Spelling, bare};
use shapecheck_ir::{Language, Text};

use super::layout::{Tag, TagField};
use super::types::{Metadata, array_length};
use super::{Lowered, Lowerer};
use crate::model::{Ty, TyKind, Visibility};

/// The elements of a longer array are left out.
const LONGEST_ARRAY: u64 = 16;
/// So are the members after these. Types that nest can have more than fit in memory.
const MOST_MEMBERS: usize = 1024;

/// A part of the object.
#[derive(Clone)]
struct Part {
    offset: u64,
    /// A place expression.
    place: String,
    path: Option<String>,
    name: String,
    arm: Text,
    tags: Vec<(u64, i128)>,
}

impl Part {
    /// The same bytes, as another expression reaches them.
    fn inside(&self, place: String) -> Part {
        Part { place, ..self.clone() }
    }

    fn member(self, size: u64, read: String, kind: MemberKind) -> Member {
        let Part { offset, path, name, arm, tags, .. } = self;
        let (name, path, read) = (name.into(), path.map(Text::from), read.into());
        Member { offset, size, name, path, read, kind, arm, tags }
    }
}

impl Lowerer<'_> {
    pub(super) fn add_spellings(&mut self) {
        let layouts = self.layouts.iter().filter(|(ty, _)| self.is_selected_type(ty));
        let mut types: Vec<_> = layouts
            .filter_map(|(ty, layout)| Some((layout.as_ref().ok()?.id, ty.clone())))
            .collect();
        types.sort_by_key(|&(id, _)| id);
        for (id, ty) in types {
            let (place, path) = (format!("(*{OBJECT})"), Some(String::new()));
            let whole = Part {
                offset: 0,
                place,
                path,
                name: "child".into(),
                arm: "".into(),
                tags: Vec::new(),
            };
            let mut members = Vec::new();
            if self.add_members(&ty, whole, &mut members).is_ok() {
                let (parameters, bounds) = (parameters(&ty), self.bounds(&ty));
                let spelling = Spelling { language: Language::Rust, parameters, bounds, members };
                self.program.spellings.insert(id, spelling);
            }
        }
    }

    fn is_selected_type(&self, ty: &Ty) -> bool {
        matches!(ty.kind(), TyKind::Adt { def, .. } if self.store.selected().contains(&self.store.crate_of(*def)))
    }

    fn bounds(&self, ty: &Ty) -> Vec<Text> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return Vec::new() };
        let item = self.store.item(*def);
        let bounds = item.generics.bounds.iter().map(|bound| bound.map(&mut |ty| ty.subst(args)));
        let bounds = bounds.filter(|bound| !parameters(bound.trait_ref.self_ty()).is_empty());
        let spell = |bound: crate::model::Bound| {
            let subject = self.store.display(bound.trait_ref.self_ty());
            format!("{subject}: {}", self.store.display_bounds(&[bound])).into()
        };
        bounds.map(spell).collect()
    }

    fn add_members(&mut self, ty: &Ty, part: Part, members: &mut Vec<Member>) -> Lowered<()> {
        let (size, place) = (self.layout(ty)?.size, part.place.clone());
        let first = match ty.kind() {
            TyKind::Adt { args, .. } => args.first(),
            _ => None,
        };
        let (read, pointee) = match (ty.kind(), &*self.std_name(ty), first) {
            _ if size == 0 || members.len() >= MOST_MEMBERS => return Ok(()),
            (TyKind::Int(int), ..) => {
                members.push(part.member(size, place, MemberKind::Integer { signed: int.signed }));
                return Ok(());
            }
            (TyKind::Bool, ..) => {
                let cases = vec![(0, format!("!{place}").into()), (1, place.as_str().into())];
                members.push(part.member(size, place, MemberKind::Cases(cases)));
                return Ok(());
            }
            (TyKind::Ptr { pointee, .. }, ..) => (place, pointee),
            (TyKind::Ref { pointee, .. }, ..) | (_, "boxed::Box", Some(pointee)) => {
                (format!("(&raw const *{place})"), pointee)
            }
            (_, "ptr::NonNull", Some(pointee)) => (format!("{place}.as_ptr()"), pointee),
            (_, name @ ("cell::Cell" | "cell::UnsafeCell" | "mem::MaybeUninit"), Some(inner)) => {
                let method = if name == "cell::UnsafeCell" { "get" } else { "as_ptr" };
                return self.add_members(
                    inner,
                    part.inside(format!("(*{place}.{method}())")),
                    members,
                );
            }
            (_, "mem::ManuallyDrop", Some(inner)) => {
                return self.add_members(inner, part.inside(format!("(*{place})")), members);
            }
            (TyKind::Array(element, length), ..) => {
                let count = array_length(length)?;
                for index in (0..count).take_while(|_| count <= LONGEST_ARRAY) {
                    let inner = Part {
                        offset: part.offset + index * (size / count),
                        path: part.path.clone().filter(|_| index == 0),
                        name: format!("{}{index}", part.name),
                        ..part.inside(format!("{place}[{index}]"))
                    };
                    self.add_members(element, inner, members)?;
                }
                return Ok(());
            }
            (TyKind::Adt { .. } | TyKind::Tuple(_), ..) => {
                return self.add_fields(ty, &part, members);
            }
            _ => return Ok(()),
        };
        if self.metadata(pointee)? == Metadata::None {
            let pointee = self.store.display(pointee).into();
            members.push(part.member(size, read, MemberKind::Pointer { pointee }));
        }
        Ok(())
    }

    fn add_fields(&mut self, ty: &Ty, part: &Part, members: &mut Vec<Member>) -> Lowered<()> {
        let (layout, place, scrutinee) = (self.layout(ty)?, &part.place, bare(&part.place));
        let item = match ty.kind() {
            TyKind::Adt { def, .. } => Some(self.store.item(*def)),
            _ => None,
        };
        let adt = item.as_ref().and_then(|item| item.as_adt());
        let is_enum = adt.is_some_and(|adt| adt.kind == crate::model::AdtKind::Enum);
        let is_option = &*self.std_name(ty) == "option::Option";
        let is_open = self.is_selected_type(ty) || is_option;
        let variant_name = |variant: usize| match (&item, adt) {
            (_, Some(adt)) if is_option => adt.variants[variant].name.to_string(),
            (Some(item), Some(adt)) => format!("{}::{}", item.name, adt.variants[variant].name),
            _ => String::new(),
        };
        if is_enum && !is_open {
            return Ok(());
        }
        if let Tag::Direct { field: TagField { size, .. }, .. } = layout.tag {
            let case = |(variant, &value): (usize, &u128)| {
                (
                    value as i128,
                    format!("matches!({scrutinee}, {} {{ .. }})", variant_name(variant)).into(),
                )
            };
            let cases = layout.discriminants.iter().enumerate().map(case).collect();
            members.push(part.clone().member(size.into(), place.clone(), MemberKind::Cases(cases)));
        }
        for (variant, fields) in layout.fields.iter().enumerate() {
            for (index, (offset, field_ty)) in fields.iter().enumerate() {
                let declared = adt.and_then(|adt| adt.variants.get(variant)?.fields.get(index));
                if !is_open && declared.is_some_and(|it| it.visibility != Visibility::Public) {
                    continue;
                }
                let field = declared.map_or(index.to_string(), |it| it.name.to_string());
                let is_numbered = field.starts_with(|first: char| first.is_ascii_digit());
                let mut inner = Part { offset: part.offset + offset, ..part.clone() };
                inner.name = if is_numbered { part.name.clone() } else { field.clone() };
                if layout.is_union || is_enum {
                    let arm = if is_enum { variant } else { index };
                    inner.arm = format!("{}/{}/{arm}", part.arm, part.offset).into();
                }
                if !is_enum {
                    inner.place = format!("{place}.{field}");
                    let dot = |path: &String| if path.is_empty() { "" } else { "." };
                    inner.path =
                        part.path.as_ref().map(|path| format!("{path}{}{field}", dot(path)));
                    self.add_members(field_ty, inner, members)?;
                    continue;
                }
                let pattern = match (is_numbered, fields.len()) {
                    (true, 1) => format!("{}(ref it)", variant_name(variant)),
                    _ => format!("{} {{ {field}: ref it, .. }}", variant_name(variant)),
                };
                if let Tag::Niche { field: niche, .. } = layout.tag {
                    // Only the pointer whose null means the other variant can be read in both.
                    let (mut held, offset) = (Vec::new(), part.offset + niche.offset);
                    inner = Part { place: "(*it)".into(), arm: part.arm.clone(), ..inner };
                    self.add_members(field_ty, inner, &mut held)?;
                    held.retain(|it| {
                        layout.tags.iter().flatten().eq([&0])
                            && it.offset == offset
                            && matches!(it.kind, MemberKind::Pointer { .. })
                    });
                    members.extend(held.into_iter().map(|member| {
                        let pointer = match &*member.read {
                            "(*it).as_ptr()" => "it.as_ptr().cast_const()".to_owned(),
                            "(&raw const *(*it))" => "&raw const **it".to_owned(),
                            other => format!("{other} as *const _"),
                        };
                        let read = format!(
                            "(match {scrutinee} {{ {pattern} => {pointer}, _ => core::ptr::null() }})"
                        );
                        Member {
                            read: read.into(),
                            path: part.path.as_deref().map(Text::from),
                            ..member
                        }
                    }));
                    continue;
                }
                if let Tag::Direct { .. } = layout.tag {
                    inner.tags.push((part.offset, layout.discriminants[variant] as i128));
                }
                let others = if layout.fields.len() > 1 { ", _ => return false" } else { "" };
                inner.place = format!("(*match {scrutinee} {{ {pattern} => it{others} }})");
                inner.path = None;
                self.add_members(field_ty, inner, members)?;
            }
        }
        Ok(())
    }
}

/// The names of the stand-ins in a type.
fn parameters(ty: &Ty) -> Vec<Text> {
    let mut names = Vec::new();
    ty.walk(&mut |part| match part.kind() {
        TyKind::StandIn { name, .. } if !names.contains(name) => names.push(name.clone()),
        _ => {}
    });
    names
}
