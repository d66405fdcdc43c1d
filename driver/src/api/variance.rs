//! Which arguments of a type a caller may shorten, by rustc's rules for variance.

use shapecheck_ir::Text;

use super::{Api, carriers, field_types, is_cell, slots};
use crate::model::{DefId, Ty, TyKind};

impl Api<'_> {
    /// For each of the type's [`slots`], whether it is covariant or unused.
    pub fn covariance(&self, adt: DefId) -> Vec<bool> {
        let mut known = self.variances.borrow_mut();
        known.entry(adt).or_insert_with(|| self.covariance_within(adt, &mut Vec::new())).clone()
    }

    fn covariance_within(&self, adt: DefId, open: &mut Vec<DefId>) -> Vec<bool> {
        let generics = &self.store.item(adt).generics;
        let params = generics.params.iter().map(|param| &param.name);
        let names: Vec<&Text> = generics.lifetimes.iter().chain(params).collect();
        if self.store.crate_of(adt) == self.store.models() {
            // A model's fields are not std's. Those types that can write what they hold are invariant.
            let name = self.store.short_name(adt);
            let is_reader = matches!(&*name, "Ref" | "RwLockReadGuard" | "Arc" | "Weak");
            let writes = is_cell(self.store, &self.generic_type(adt)) && !is_reader
                || name.contains("Mut")
                || name.contains("Entry");
            return (0..names.len())
                .map(|slot| slot < generics.lifetimes.len() || !writes)
                .collect();
        }
        // A use inside itself adds nothing to the others.
        if open.contains(&adt) {
            return vec![true; names.len()];
        }
        open.push(adt);
        let fields = field_types(self.store, adt);
        let is_covariant = |name: &Text| fields.iter().all(|it| self.is_covariant(it, name, open));
        let covariance = names.into_iter().map(is_covariant).collect();
        open.pop();
        covariance
    }

    fn is_covariant(&self, ty: &Ty, carrier: &Text, open: &mut Vec<DefId>) -> bool {
        let is_absent = |ty: &Ty| !carriers(ty).contains(carrier);
        match ty.kind() {
            _ if is_absent(ty) => true,
            TyKind::Param { .. } => true,
            TyKind::Ref { mutable: true, pointee, .. } | TyKind::Ptr { mutable: true, pointee } => {
                is_absent(pointee)
            }
            TyKind::Ref { pointee: part, .. }
            | TyKind::Ptr { pointee: part, .. }
            | TyKind::Array(part, _)
            | TyKind::Slice(part) => self.is_covariant(part, carrier, open),
            TyKind::Tuple(parts) => parts.iter().all(|it| self.is_covariant(it, carrier, open)),
            TyKind::FnPtr(signature) => {
                signature.inputs.iter().all(is_absent)
                    && self.is_covariant(&signature.output, carrier, open)
            }
            TyKind::Dyn { region, .. } => region.name.as_ref() == Some(carrier),
            TyKind::Adt { def, args, .. } => {
                let covariance = self.covariance_within(*def, open);
                let mut uses = slots(ty).into_iter().zip(covariance);
                uses.all(|(slot, is_covariant)| is_covariant || !slot.contains(carrier))
                    && args.iter().all(|arg| self.is_covariant(arg, carrier, open))
            }
            _ => false,
        }
    }
}
