//! Makes any value that safe code could.

use shapecheck_ir::{BinaryOp, ChoiceKind, Op, Operand, Terminator};

use super::instance::Instance;
use super::opaque::Opaque;
use super::place::constant;
use super::signature::Unread;
use super::traits::Answer;
use super::{Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{Ty, TyKind};

impl Lowerer<'_> {
    /// Whether [`Emitter::make_any`] covers every value that safe code can make of the type.
    ///
    /// That leaves out an opaque type with a lifetime, since nothing could free what it borrows.
    pub fn can_make(&mut self, ty: &Ty) -> bool {
        self.can_invent(ty)
            && !self.reaches(ty, &mut |cx, part| cx.opaque(part) == Some(Opaque::View))
    }

    /// The same, for a value whose borrows are of memory that is never freed.
    pub(super) fn can_invent(&mut self, ty: &Ty) -> bool {
        self.can_make_within(ty, &mut Vec::new())
    }

    fn can_make_within(&mut self, ty: &Ty, open: &mut Vec<Ty>) -> bool {
        if open.contains(ty) {
            return true;
        }
        let parts = match ty.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::StandIn { .. } => Vec::new(),
            TyKind::Ptr { pointee, .. } => return !self.is_unsized(pointee),
            TyKind::Ref { pointee, .. } => vec![self.boxed(pointee)],
            // In `struct F(pub fn(F))`, each callback can make and call another.
            TyKind::FnPtr(_) if self.open_callbacks.contains(ty) => return false,
            TyKind::FnPtr(signature) => {
                self.open_callbacks.push(ty.clone());
                let (inputs, output) = (signature.inputs.clone(), signature.output.clone());
                let can_make = self.open_callbacks.len() < 32
                    && !signature.is_unsafe
                    && !signature.variadic
                    && self.callback("", Unread::new(inputs, output)).is_ok();
                self.open_callbacks.pop();
                return can_make;
            }
            TyKind::Array(element, _) => vec![element.clone()],
            TyKind::Tuple(fields) => fields.clone(),
            TyKind::Adt { .. } if let Some(kind) = self.opaque(ty) => match kind {
                Opaque::Inert | Opaque::View => Vec::new(),
                Opaque::Token => return self.is_plain_token(ty),
                Opaque::Text => return false,
            },
            TyKind::Adt { .. } if &*self.std_name(ty) == "marker::PhantomData" => Vec::new(),
            TyKind::Adt { .. } if self.boxed_object(ty).is_some() => Vec::new(),
            TyKind::Adt { args, .. } if self.has_model_trait("stand_in::Arbitrary", ty) => {
                let contents = |arg: &Ty| match arg.kind() {
                    TyKind::Slice(element) => element.clone(),
                    _ => arg.clone(),
                };
                args.iter().map(contents).filter(|arg| !self.is_unsized(arg)).collect()
            }
            TyKind::Adt { .. } => {
                let Some(variants) = self.open_fields(ty) else { return false };
                variants.concat()
            }
            TyKind::Never => Vec::new(),
            _ => return false,
        };
        open.push(ty.clone());
        let all = open.len() < 32 && parts.iter().all(|part| self.can_make_within(part, open));
        open.pop();
        all
    }

    /// Whether a value is sure to exist. Making one of a type that has none ends the run.
    pub(super) fn has_values(&mut self, ty: &Ty) -> bool {
        !self.reaches(ty, &mut |cx, part| match part.kind() {
            TyKind::Adt { .. } => cx.variants(part).is_ok_and(|variants| variants.is_empty()),
            kind => *kind == TyKind::Never,
        })
    }

    pub(super) fn boxed(&self, ty: &Ty) -> Ty {
        let global = Ty::adt(self.store.std_type("alloc::Global"), Vec::new());
        Ty::adt(self.store.std_type("boxed::Box"), vec![ty.clone(), global])
    }

    /// For a `Box<dyn Trait>`, a box of the stand-in that it is made from.
    fn boxed_object(&mut self, ty: &Ty) -> Option<Ty> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
        let [object, allocator] = &args[..] else { return None };
        (&*self.std_path(*def) == "boxed::Box").then_some(())?;
        Some(Ty::adt(*def, vec![self.object_stand_in(object)?, allocator.clone()]))
    }

    pub(super) fn has_model_trait(&mut self, path: &str, ty: &Ty) -> bool {
        let is_models = !matches!(ty.kind(), TyKind::Adt { def, .. } if !self.is_model(*def));
        is_models && self.answer(&self.std_trait(path, vec![ty.clone()])) == Answer::Yes
    }
}

impl Emitter<'_, '_> {
    /// Writes any value that safe code could make. It never unwinds.
    pub fn make_any(&mut self, dest: &Place) -> Lowered<()> {
        let ty = &dest.ty;
        let callee = match ty.kind() {
            TyKind::Int(_) | TyKind::Float(_) | TyKind::Ptr { .. } => {
                let size = self.scalar_size(ty)?;
                let value = self.out.define(size, |dest| Op::Input { dest });
                return self.set(dest, value);
            }
            TyKind::Bool => {
                let value = self.choice(ChoiceKind::Even);
                return self.set(dest, value);
            }
            TyKind::FnPtr(signature) => {
                let (inputs, output) = (signature.inputs.clone(), signature.output.clone());
                let code = Unread::new(inputs.clone(), output.clone());
                let mut callee = self.cx.callback("a function pointer", code)?;
                if signature.abi.as_ref().is_some_and(|abi| !abi.ends_with("-unwind")) {
                    let instance = Instance::NoUnwind { inputs, output };
                    callee = self.cx.declare(instance, "a callback", callee.inputs, callee.output);
                }
                return self.set(dest, Operand::Function(callee.id));
            }
            TyKind::StandIn { .. } => {
                self.cx.method("stand_in::Arbitrary", &self.cx.behind(ty), "arbitrary")?
            }
            _ if self.cx.is_inert(ty) => return self.make_unknown(dest),
            _ if let Some(concrete) = self.cx.boxed_object(ty) => {
                let boxed = self.temporary(&concrete)?;
                self.make_any(&boxed)?;
                return self.unsize(dest, &boxed);
            }
            _ if !self.cx.can_invent(ty) => {
                return Err(reason!("an arbitrary `{}`", self.cx.store.display(ty)));
            }
            _ if self.cx.opaque(ty) == Some(Opaque::Token) => return self.make_token(dest, true),
            _ if let Some(view) = self.cx.representation(ty) => {
                return self.make_any(&dest.as_type(view));
            }
            _ if self.cx.has_model_trait("stand_in::Arbitrary", ty) => {
                self.cx.method("stand_in::Arbitrary", ty, "arbitrary")?
            }
            _ => self.cx.declare(
                Instance::Any(ty.clone()),
                format!("any::<{}>", self.cx.store.display(ty)),
                Vec::new(),
                ty.clone(),
            ),
        };
        // Running out of memory is the only way to panic here, and that run is of no interest.
        let abort = self.abort_block();
        self.call(&callee, &[], dest, Some(abort))?;
        if matches!(ty.kind(), TyKind::Ref { mutable: false, pointee, .. } if matches!(pointee.kind(), TyKind::StandIn { .. }))
        {
            let pointer = self.scalar(dest)?;
            self.out.emit(Op::Share { pointer, is_lent: true });
        }
        Ok(())
    }

    pub(super) fn make_unknown(&mut self, dest: &Place) -> Lowered<()> {
        let size = self.scalar_size(&dest.ty)?;
        let mut value = self.out.define(size, |dest| Op::Unknown { dest });
        if *dest.ty.kind() == TyKind::Bool {
            value = self.out.binary(BinaryOp::And, 1, value, constant(1));
        }
        self.set(dest, value)
    }

    /// Writes any variant, whose fields `make` writes.
    pub(super) fn make_parts(
        &mut self,
        dest: &Place,
        make: &mut dyn FnMut(&mut Self, &Place) -> Lowered<()>,
    ) -> Lowered<()> {
        let layout = self.cx.layout(&dest.ty)?;
        if !layout.is_inhabited {
            self.out.emit(Op::Assume(constant(0)));
            return Ok(());
        }
        let targets: Vec<_> = layout.fields.iter().map(|_| self.out.block()).collect();
        let done = self.out.block();
        self.out.terminate(match targets[..] {
            [only] => Terminator::Jump(only),
            _ => Terminator::Choice { kind: ChoiceKind::Even, targets: targets.clone() },
        });
        for (variant, block) in targets.into_iter().enumerate() {
            self.out.switch_to(block);
            let mut fields = Vec::new();
            for (_, ty) in &layout.fields[variant] {
                let field = self.temporary(ty)?;
                make(self, &field)?;
                fields.push(field);
            }
            self.build(dest, variant, &fields)?;
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }
}
