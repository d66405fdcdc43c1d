//! The numbers and addresses that a value consists of, for code that compares values by their bytes.

use super::Lowerer;
use super::layout::Tag;
use super::types::pointee;
use crate::model::{Ty, TyKind};

#[derive(Clone, Copy)]
pub struct Scalar {
    pub offset: u64,
    pub size: u8,
    pub is_address: bool,
}

impl Lowerer<'_> {
    /// All of a value but its padding. `None` if some of it may be uninitialised, or may change
    /// behind a shared reference.
    pub fn scalars(&mut self, ty: &Ty) -> Option<Vec<Scalar>> {
        let layout = self.layout(ty).ok()?;
        let size = layout.size;
        if size == 0 {
            return Some(Vec::new());
        }
        if pointee(ty).is_some() {
            let word = |offset| Scalar { offset, size: self.word, is_address: offset == 0 };
            return Some((0..size).step_by(self.word.into()).map(word).collect());
        }
        let variant = match (ty.kind(), layout.tag) {
            (TyKind::Bool | TyKind::Char | TyKind::Int(_), _) => {
                return Some(vec![Scalar { offset: 0, size: size as u8, is_address: false }]);
            }
            _ if layout.is_union || &*self.std_name(ty) == "cell::UnsafeCell" => return None,
            (TyKind::Adt { .. } | TyKind::Tuple(_), Tag::Single(variant)) => variant,
            (TyKind::Adt { .. }, Tag::Niche { field, untagged })
                if layout.is_scalar && u64::from(field.size) == size =>
            {
                untagged
            }
            _ => return None,
        };
        let mut scalars = Vec::new();
        for (start, field) in layout.fields.get(variant)? {
            let shift = |scalar: Scalar| Scalar { offset: start + scalar.offset, ..scalar };
            scalars.extend(self.scalars(field)?.into_iter().map(shift));
        }
        // A type whose layout has no fields has not been accounted for.
        (!scalars.is_empty()).then_some(scalars)
    }
}
