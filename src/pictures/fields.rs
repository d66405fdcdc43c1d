//! The numbers and pointers that a type consists of, with names for people.

use shapecheck_ir::{Program, TypeId, TypeKind};

/// Of an array, or of a block that holds several values.
pub const MOST_ELEMENTS: u64 = 4;

pub struct Leaf {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    pub is_pointer: bool,
}

/// In order of offset. Of fields that overlap, a pointer is preferred.
pub fn leaves(program: &Program, ty: TypeId, name: &str) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    add(program, ty, name.to_owned(), 0, &mut leaves);
    leaves.sort_by_key(|leaf| (leaf.offset, !leaf.is_pointer));
    leaves.dedup_by(|later, earlier| later.offset < earlier.offset + earlier.size);
    leaves
}

fn add(program: &Program, ty: TypeId, name: String, offset: u64, leaves: &mut Vec<Leaf>) {
    let ty = &program.types[ty];
    match &ty.kind {
        _ if ty.size == 0 => {}
        TypeKind::Record(fields) => {
            let sized: Vec<_> = fields.iter().filter(|it| program.types[it.ty].size > 0).collect();
            for field in &sized {
                // A wrapper, such as `NonNull`, adds nothing to the name.
                let name = match name.is_empty() {
                    true => field.name.to_string(),
                    false if sized.len() == 1 => name.clone(),
                    false => format!("{name}.{}", field.name),
                };
                add(program, field.ty, name, offset + field.offset, leaves);
            }
        }
        TypeKind::Array { element, count } => {
            for index in 0..MOST_ELEMENTS.min(*count) {
                let offset = offset + index * program.types[*element].size;
                add(program, *element, format!("{name}[{index}]"), offset, leaves);
            }
        }
        TypeKind::Scalar | TypeKind::Pointer | TypeKind::Opaque => {
            leaves.push(Leaf {
                name,
                offset,
                size: ty.size,
                is_pointer: ty.kind == TypeKind::Pointer,
            });
        }
    }
}
