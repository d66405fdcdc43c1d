//! Says how C writes the members of each struct and union that the program uses.

use rucc_types::{ArrayLen, RecordKind, TypeId, TypeKind};
use shapecheck_ir::spelling::{Member, MemberKind, OBJECT, Spelling};
use shapecheck_ir::{Language, Text};

use crate::Unit;
use crate::link::Linker;
use crate::types::Number;

/// The elements of a longer array are left out.
const LONGEST_ARRAY: u64 = 16;
/// So are the members after these. Types that nest can have more than fit in memory.
const MOST_MEMBERS: usize = 1024;

/// A part of the object.
#[derive(Clone, Default)]
struct Part {
    offset: u64,
    path: String,
    name: String,
    arm: Text,
}

impl Linker<'_> {
    pub fn add_spellings(&mut self) {
        // The first unit that has a type speaks for it.
        let mut types: Vec<_> =
            self.types.iter().map(|(&(unit, ty), &id)| (unit, ty, id)).collect();
        types.sort_by_key(|&(unit, ty, _)| (unit, ty));
        for (unit_id, ty, id) in types {
            let unit = self.units[unit_id];
            if !self.is_model(unit_id) && unit.nameable_record(ty).is_some() {
                self.program.spellings.entry(id).or_insert_with(|| {
                    let mut members = Vec::new();
                    unit.add_members(ty, Part::default(), &mut members);
                    let (parameters, bounds) = (Vec::new(), Vec::new());
                    Spelling { language: Language::C, parameters, bounds, members }
                });
            }
        }
    }
}

impl Unit {
    fn nameable_record(&self, ty: TypeId) -> Option<String> {
        let TypeKind::Record(record) = self.kind(ty) else { return None };
        Some(self.record_name(record)).filter(|name| !name.starts_with("unnamed "))
    }

    fn add_members(&self, ty: TypeId, part: Part, members: &mut Vec<Member>) {
        let Some(size) = self.size(ty).filter(|_| members.len() < MOST_MEMBERS) else { return };
        let read = format!("{OBJECT}->{}", part.path);
        let kind = match (self.kind(ty), self.number(ty)) {
            (TypeKind::Record(record), _) => {
                let info = self.types.record_info(record);
                for (index, field) in
                    info.fields.iter().enumerate().filter(|it| it.1.bits.is_none())
                {
                    let mut inner = Part { offset: part.offset + field.offset, ..part.clone() };
                    if let Some(name) = field.name.map(|name| self.names.resolve(name)) {
                        let dot = if part.path.is_empty() { "" } else { "." };
                        (inner.path, inner.name) =
                            (format!("{}{dot}{name}", part.path), name.into());
                    }
                    if info.kind == RecordKind::Union {
                        inner.arm = format!("{}/{}/{index}", part.arm, part.offset).into();
                    }
                    self.add_members(field.ty, inner, members);
                }
                return;
            }
            (TypeKind::Array { elem, len: ArrayLen::Fixed(count @ ..=LONGEST_ARRAY) }, _) => {
                for index in 0..count {
                    let (path, name) =
                        (format!("{}[{index}]", part.path), format!("{}{index}", part.name));
                    let offset = part.offset + index * (size / count);
                    self.add_members(elem, Part { offset, path, name, ..part.clone() }, members);
                }
                return;
            }
            (TypeKind::Pointer(to), _) if self.signature(ty).is_none() => MemberKind::Pointer {
                pointee: self.nameable_record(to).unwrap_or("void".into()).into(),
            },
            (TypeKind::Pointer(_), _) => return,
            (_, Some((Number::Bool, _))) => {
                MemberKind::Cases(vec![(0, format!("!{read}").into()), (1, read.as_str().into())])
            }
            (_, Some((Number::Integer { signed, .. }, _))) => MemberKind::Integer { signed },
            _ => return,
        };
        let Part { offset, path, name, arm } = part;
        let (name, path, read) = (name.into(), Some(path.into()), read.into());
        members.push(Member { offset, size, name, path, read, kind, arm, tags: Vec::new() });
    }
}
