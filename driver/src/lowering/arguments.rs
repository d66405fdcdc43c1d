//! What the caller's code may rely on of the references that it is given together.
//!
//! Guarantees a fault if a `&mut` among them overlaps another, or if using up one argument ends what another refers to.

use shapecheck_ir::{Op, Operand};

use super::choices::give_up_proof;
use super::{Emitter, Lowered, Place, reason};
use crate::model::{Ty, TyKind};

fn has_reference(ty: &Ty) -> bool {
    ty.any(&mut |part| matches!(part.kind(), TyKind::Ref { .. }))
}

fn is_exclusive(place: &Place) -> bool {
    matches!(place.ty.kind(), TyKind::Ref { mutable: true, .. })
}

impl Emitter<'_, '_> {
    /// The arguments one by one. Those of a closure come as a tuple.
    pub(super) fn spread(&mut self, values: &[&Place]) -> Lowered<Vec<Place>> {
        let mut parts = Vec::new();
        for &value in values {
            let TyKind::Tuple(fields) = value.ty.kind() else {
                parts.push(value.clone());
                continue;
            };
            for index in 0..fields.len() {
                let field = self.field(value, 0, index)?;
                parts.extend(self.spread(&[&field])?);
            }
        }
        Ok(parts)
    }

    pub(super) fn require_unaliased(&mut self, arguments: &[Place]) -> Lowered<()> {
        for (index, exclusive) in arguments.iter().enumerate().filter(|it| is_exclusive(it.1)) {
            let is_other = |(at, other): &(usize, &Place)| {
                has_reference(&other.ty) && (*at < index || *at > index && !is_exclusive(other))
            };
            for (_, other) in arguments.iter().enumerate().filter(is_other) {
                let extent = self.extent(exclusive)?;
                self.require_apart_from(other, extent)?;
            }
        }
        Ok(())
    }

    fn require_apart_from(&mut self, value: &Place, extent: (Operand, Operand)) -> Lowered<()> {
        let name = self.cx.std_name(&value.ty);
        match value.ty.kind() {
            _ if !has_reference(&value.ty) => {}
            TyKind::Ref { .. } => {
                let (own, target) = (self.extent(value)?, self.deref(value)?);
                self.out.emit(Op::AssertUnaliased([own, extent]));
                self.require_apart_from(&target, extent)?;
            }
            // Only its own code could follow what it holds.
            TyKind::Dyn { .. }
            | TyKind::Closure { .. }
            | TyKind::FnPtr(_)
            | TyKind::FnItem(_)
            | TyKind::Ptr { .. } => {}
            kind if matches!(kind, TyKind::Tuple(_))
                || ["option::Option", "result::Result"].contains(&&*name) =>
            {
                self.for_each_field(value, |this, field| this.require_apart_from(field, extent))?
            }
            _ => {
                let name = self.cx.store.display(&value.ty);
                give_up_proof(
                    self.out,
                    reason!(
                        "whether the references in a `{name}` overlap a `&mut` that is passed with it"
                    ),
                );
            }
        }
        Ok(())
    }

    /// For arguments that have all been used up. They could have been in any order.
    pub(super) fn require_still_live(&mut self, arguments: &[Place]) -> Lowered<()> {
        for (index, reference) in arguments.iter().enumerate() {
            let may_free = |(at, other): (usize, &Place)| {
                at != index && (is_exclusive(other) || self.cx.needs_drop(&other.ty))
            };
            if !has_reference(&reference.ty) || !arguments.iter().enumerate().any(may_free) {
                continue;
            }
            match reference.ty.kind() {
                TyKind::Ref { pointee, .. } if !has_reference(pointee) => {
                    _ = self.extent(reference)?
                }
                _ if self.cx.needs_drop(&reference.ty) => {
                    let name = self.cx.store.display(&reference.ty);
                    give_up_proof(
                        self.out,
                        reason!("whether another argument ends what a `{name}` refers to"),
                    );
                }
                _ => self.observe(reference)?,
            }
        }
        Ok(())
    }
}
