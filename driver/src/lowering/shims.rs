//! The bodies that have no MIR: constructors, `Clone`, the `Fn` traits and the like.

use super::body::lower_body;
use super::calls::Frame;
use super::instance::Instance;
use super::place::Location;
use super::signature::Unread;
use super::types::pointee;
use super::{Emitter, Lowered, Place};
use crate::model::{Ty, TyKind};
use shapecheck_ir::{Op, Terminator};

impl Emitter<'_, '_> {
    pub(super) fn define(&mut self, instance: &Instance, frame: &Frame) -> Lowered<()> {
        let Frame { params, result } = frame;
        match instance {
            Instance::Body { def, args } => {
                if self.cx.std_path(*def).starts_with("hashbrown::") {
                    let text = "the hashbrown crate behaves as its model does";
                    self.out.emit(Op::Assumption(text.into()));
                }
                return lower_body(self, *def, args, frame, None);
            }
            Instance::Initialiser { def, args, local } => {
                return lower_body(self, *def, args, frame, Some(*local));
            }
            Instance::Builtin { name, args } => {
                self.builtin(name, args, params, None, result, None)?
            }
            Instance::NoUnwind { inputs, output } => {
                let code = Unread::new(inputs.clone(), output.clone());
                let callee = self.cx.callback("a function pointer", code)?;
                let abort = self.abort_block();
                self.call(&callee, params, result, Some(abort))?;
            }
            Instance::DropGlue(_) => {
                let place = self.deref(&params[0])?;
                self.drop_glue(&place)?;
            }
            Instance::Constructor { variant, .. } => self.build(result, *variant, params)?,
            Instance::Clone(_) => self.clone_parts(&params[0], result)?,
            Instance::Call { callable, receiver } => {
                let target =
                    if callable == receiver { params[0].clone() } else { self.deref(&params[0])? };
                let count = self.cx.layout(&params[1].ty)?.fields[0].len();
                let args = (0..count)
                    .map(|index| self.field(&params[1], 0, index))
                    .collect::<Lowered<Vec<_>>>()?;
                self.call_callable(&target, callable == receiver, args, result)?;
            }
            Instance::ClosurePointer(closure) => {
                self.call_callable(
                    &Place::new(closure.clone(), Location::Nowhere),
                    true,
                    params.clone(),
                    result,
                )?;
            }
            Instance::Virtual { trait_ref, name } => {
                self.call_virtual(trait_ref, name, params, result)?
            }
            Instance::Sealed { trait_ref, name, args } => {
                let method = self.cx.stand_in_method(trait_ref, name, args);
                let method = method.unwrap_or_else(|| Err("a method of a sealed trait".into()))?;
                self.out.emit(Op::Approximate);
                self.call(&method, params, result, None)?;
            }
            Instance::Provided { def, args, assumption } => {
                let method = self.cx.item_function(*def, args.clone(), None)?;
                self.out.emit(Op::Assumption(assumption.clone()));
                self.call(&method, params, result, None)?;
            }
            Instance::Constant { def, args } => self.copy_constant(result, *def, args)?,
            Instance::Any(_) => self.make_parts(result, &mut Self::make_any)?,
            Instance::Observe(_) => self.observe_parts(&params[0])?,
            Instance::Unread(code) => self.act_by_signature(code, frame)?,
        }
        self.return_from(frame);
        Ok(())
    }

    fn clone_parts(&mut self, reference: &Place, result: &Place) -> Lowered<()> {
        let original = self.deref(reference)?;
        if !matches!(original.ty.kind(), TyKind::Tuple(_) | TyKind::Closure { .. }) {
            self.require_initialised(&original)?;
            return self.assign(result, &original);
        }
        let mut unwind = None;
        let count = self.cx.layout(&original.ty)?.fields[0].len();
        for index in 0..count {
            let (from, to) = (self.field(&original, 0, index)?, self.field(result, 0, index)?);
            let clone = self.cx.method("clone::Clone", &from.ty, "clone")?;
            let from = self.borrow(&from, false)?;
            self.call(&clone, &[from], &to, unwind)?;
            // If a later part panics as it is cloned, this one is dropped.
            if index + 1 < count && self.cx.needs_drop(&to.ty) {
                let (resumed, cleanup) = (self.out.current(), self.out.block());
                let abort = self.abort_block();
                self.out.switch_to(cleanup);
                self.drop(&to, Some(abort))?;
                self.out.terminate(unwind.map_or(Terminator::Unwind, Terminator::Jump));
                self.out.switch_to(resumed);
                unwind = Some(cleanup);
            }
        }
        Ok(())
    }

    /// Calls a closure, a function or a function pointer, and drops it if it is `owned`.
    fn call_callable(
        &mut self,
        target: &Place,
        owned: bool,
        mut args: Vec<Place>,
        result: &Place,
    ) -> Lowered<()> {
        match target.ty.kind() {
            TyKind::FnPtr(signature) => {
                let pointer = self.read(target.clone())?;
                let pointer = self.scalar(&pointer)?;
                let unwind = signature.abi.as_ref().filter(|abi| !abi.ends_with("-unwind"));
                let unwind = unwind.map(|_| self.unwound_block());
                self.call_as(pointer, &target.ty, signature, &args, result, unwind)
            }
            TyKind::FnItem(path) => {
                let callee = self.cx.resolve(path, None)?;
                self.call(&callee, &args, result, None)
            }
            TyKind::Closure { def, args: type_args } => {
                let callee = self.cx.body_function(*def, type_args.clone())?;
                if callee.inputs.first().and_then(pointee).is_none() {
                    args.insert(0, target.clone());
                    return self.call(&callee, &args, result, None);
                }
                let target = if owned { self.in_memory(target)? } else { target.clone() };
                args.insert(0, self.borrow(&target, true)?);
                if !(owned && self.cx.needs_drop(&target.ty)) {
                    return self.call(&callee, &args, result, None);
                }
                let cleanup = self.out.block();
                self.call(&callee, &args, result, Some(cleanup))?;
                let returned = self.out.current();
                self.out.switch_to(cleanup);
                let abort = self.abort_block();
                self.drop(&target, Some(abort))?;
                self.out.terminate(shapecheck_ir::Terminator::Unwind);
                self.out.switch_to(returned);
                self.drop(&target, None)
            }
            _ => Err(self.cx.no_model(&target.ty)),
        }
    }

    /// The place, or a copy of it that has an address.
    pub(super) fn in_memory(&mut self, place: &Place) -> Lowered<Place> {
        Ok(Place { location: Location::Memory(self.memory(place)?), ..place.clone() })
    }

    /// A pointer to the function that `ty`, a function or a closure, stands for.
    pub(super) fn reify(&mut self, ty: &Ty, pointer: &Ty) -> Lowered<shapecheck_ir::Operand> {
        let callee = match ty.kind() {
            TyKind::FnItem(path) => self.cx.resolve(path, None)?,
            _ => {
                let (inputs, output) = self.cx.callable_signature(ty)?;
                self.cx.declare(Instance::ClosurePointer(ty.clone()), "{closure}", inputs, output)
            }
        };
        // A foreign function has the signature of its definition.
        if let TyKind::FnPtr(signature) = pointer.kind()
            && self.cx.program.functions[callee.id].symbol.is_none()
        {
            self.cx.set_call_abi(&callee, signature.abi.as_deref());
        }
        Ok(shapecheck_ir::Operand::Function(callee.id))
    }
}
