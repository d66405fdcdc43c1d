//! Reads all of a value that safe code could.

use super::instance::Instance;
use super::opaque::Opaque;
use super::{Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{Ty, TyKind, Visibility};

/// The models' trait for types that cannot be read field by field.
pub(super) const OBSERVE: &str = "observe::Observe";

impl Lowerer<'_> {
    /// Whether safe code outside a type's module can get at what a field holds.
    fn exposes(&mut self, ty: &Ty, variant: usize, index: usize) -> Lowered<bool> {
        let TyKind::Adt { def, .. } = ty.kind() else { return Ok(true) };
        let item = self.store.item(*def);
        let field =
            &item.as_adt().ok_or_else(|| self.no_model(ty))?.variants[variant].fields[index];
        if !self.is_model(*def) {
            return Ok(field.visibility == Visibility::Public);
        }
        // std's methods give out all that its types hold, but a raw pointer does not say what that is.
        let is_raw = field.ty.any(&mut |part| {
            matches!(part.kind(), TyKind::Ptr { .. }) || &*self.std_name(part) == "ptr::NonNull"
        });
        match is_raw {
            true => Err(reason!("what safe code can read from a `{}`", self.store.display(ty))),
            false => Ok(true),
        }
    }
}

impl Emitter<'_, '_> {
    /// Reads all that safe code outside the type's module can reach from the place. It never
    /// unwinds.
    ///
    /// That leaves out unions, what a closure captures, and the private fields of types that are not
    /// std's. Only the code that owns those can read them.
    pub fn observe(&mut self, place: &Place) -> Lowered<()> {
        let ty = &place.ty;
        if self.cx.opaque(ty) == Some(Opaque::Token) && !self.cx.is_plain_token(ty) {
            return Err(self.cx.no_model(ty));
        }
        if let Some(representation) = self.cx.representation(ty) {
            self.require_unforged(place)?;
            return self.observe(&place.as_type(representation));
        }
        let callee = match ty.kind() {
            TyKind::Bool => return self.require_valid(place),
            TyKind::Int(_) | TyKind::Float(_) | TyKind::Never | TyKind::FnItem(_) => {
                return self.require_initialised(place);
            }
            TyKind::Adt { .. } if self.cx.is_inert(ty) => return self.require_initialised(place),
            TyKind::Closure { .. } => return Ok(()),
            TyKind::Ref { .. } => {
                let target = self.deref(place)?;
                self.touch(&target)?;
                return self.observe(&target);
            }
            TyKind::Dyn { .. } => {
                let trait_ref = self.cx.std_trait(OBSERVE, vec![ty.clone()]);
                let reference = self.borrow(place, false)?;
                return self.call_virtual(
                    &trait_ref,
                    &"observe".into(),
                    &[reference],
                    &Place::unit(),
                );
            }
            TyKind::Str | TyKind::Slice(_) | TyKind::Array(..) => {
                self.cx.method(OBSERVE, ty, "observe")?
            }
            TyKind::Adt { .. } if self.cx.has_model_trait(OBSERVE, ty) => {
                self.cx.method(OBSERVE, ty, "observe")?
            }
            TyKind::Adt { .. }
            | TyKind::Tuple(_)
            | TyKind::Char
            | TyKind::Ptr { .. }
            | TyKind::FnPtr(_) => {
                let name = format!("observe::<{}>", self.cx.store.display(ty));
                let inputs = vec![Ty::reference(false, ty.clone())];
                self.cx.declare(Instance::Observe(ty.clone()), name, inputs, Ty::unit())
            }
            TyKind::StandIn { .. }
            | TyKind::Param { .. }
            | TyKind::Projection { .. }
            | TyKind::Opaque { .. }
            | TyKind::Erased
            | TyKind::Const(_)
            | TyKind::Symbol { .. }
            | TyKind::Unevaluated(_)
            | TyKind::Unknown(_) => return Err(self.cx.no_model(ty)),
        };
        let (reference, abort) = (self.borrow(place, false)?, self.abort_block());
        self.call(&callee, &[reference], &Place::unit(), Some(abort))
    }

    pub(super) fn observe_parts(&mut self, reference: &Place) -> Lowered<()> {
        let place = self.deref(reference)?;
        let layout = self.cx.layout(&place.ty)?;
        if layout.is_union {
            return Ok(());
        }
        if layout.fields.iter().all(Vec::is_empty) {
            return self.require_initialised(&place);
        }
        self.distrust_tag(&place)?;
        let done = self.out.block();
        for (variant, block) in self.match_variant(&place)? {
            self.out.switch_to(block);
            for index in 0..layout.fields[variant].len() {
                if self.cx.exposes(&place.ty, variant, index)? {
                    let field = self.field(&place, variant, index)?;
                    self.observe(&field)?;
                }
            }
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }
}
