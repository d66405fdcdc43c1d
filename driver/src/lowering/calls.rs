//! The calling convention, on both sides.
//!
//! It is the IR's convention across languages: a scalar is passed as itself, a zero-sized value not
//! at all, and any other through a pointer. Such a result's pointer comes first.

use shapecheck_ir::{Address, BlockId, FunctionBuilder, Op, Operand, Terminator, Type, TypeKind};

use super::instance::Instance;
use super::place::{Location, constant};
use super::{Callee, Emitter, Lowered, Lowerer, Place};
use crate::model::{Signature, Ty, TyKind};

/// What a function has been given, and where its result goes.
pub(super) struct Frame {
    pub params: Vec<Place>,
    pub result: Place,
}

impl Lowerer<'_> {
    /// For each parameter of the function, whether it points to a value that is passed or returned.
    pub fn indirect_parameters(&mut self, callee: &Callee) -> Lowered<Vec<bool>> {
        let result = self.layout(&callee.output)?;
        let mut layouts = Vec::from_iter((!result.is_scalar).then_some(result));
        for input in &callee.inputs {
            layouts.push(self.layout(input)?);
        }
        Ok(layouts.iter().filter(|it| it.size > 0).map(|it| !it.is_scalar).collect())
    }

    pub(super) fn define(&mut self, instance: &Instance, callee: &Callee) {
        let result = self
            .layout(&callee.output)
            .ok()
            .filter(|layout| layout.is_scalar)
            .map(|layout| layout.size as u8);
        let mut out = FunctionBuilder::new(result, self.nowhere);
        let mut emitter = self.emitter(&mut out);
        if let Err(reason) =
            emitter.frame(callee).and_then(|frame| emitter.define(instance, &frame))
        {
            out.terminate(Terminator::Unsupported(reason));
        }
        self.program.functions[callee.id].body = Some(out.finish());
    }
}

impl Emitter<'_, '_> {
    pub(super) fn frame(&mut self, callee: &Callee) -> Lowered<Frame> {
        let layout = self.sized_layout(&callee.output)?;
        let result = if layout.is_scalar {
            self.temporary(&callee.output)?
        } else {
            self.param(&callee.output)?
        };
        let params = callee.inputs.iter().map(|ty| self.param(ty)).collect::<Lowered<_>>()?;
        Ok(Frame { params, result })
    }

    fn param(&mut self, ty: &Ty) -> Lowered<Place> {
        let layout = self.sized_layout(ty)?;
        let location = match layout.size {
            0 => Location::Nowhere,
            size if layout.is_scalar => Location::Register(self.out.param(size as u8)),
            _ => Location::Memory(Address::new(self.out.param(self.cx.word), 0)),
        };
        Ok(Place::new(ty.clone(), location))
    }

    pub(super) fn return_from(&mut self, frame: &Frame) {
        let value = match frame.result.location {
            Location::Register(register) => Some(register.into()),
            _ => None,
        };
        self.out.terminate(Terminator::Return(value));
    }

    /// Moves the arguments into a call. Without an `unwind` block, a panic leaves the function.
    pub fn call(
        &mut self,
        callee: &Callee,
        args: &[Place],
        dest: &Place,
        unwind: Option<BlockId>,
    ) -> Lowered<()> {
        let expected = callee.inputs.iter().chain([&callee.output]);
        let mut fits = callee.inputs.len() == args.len();
        for (ty, place) in expected.zip(args.iter().chain([dest])) {
            let (wanted, given) = (self.cx.layout(ty)?, self.cx.layout(&place.ty)?);
            fits &= (wanted.size, wanted.is_scalar) == (given.size, given.is_scalar);
        }
        if !fits {
            return Err(super::reason!(
                "a call to `{}` with types that its model does not take",
                self.cx.program.functions[callee.id].name
            ));
        }
        self.call_pointer(Operand::Function(callee.id), args, dest, unwind)
    }

    /// Calls a function pointer or a foreign function, of type `ty`, whose callee may have another signature.
    pub(super) fn call_as(
        &mut self,
        callee: Operand,
        ty: &Ty,
        signature: &Signature,
        args: &[Place],
        dest: &Place,
        unwind: Option<BlockId>,
    ) -> Lowered<()> {
        let is_declared = matches!(ty.kind(), TyKind::FnItem(_));
        let is_foreign = is_declared || signature.abi.is_some();
        if is_foreign {
            self.cx.add_passed(signature);
        }
        if is_declared || self.cx.is_punned(ty) {
            self.require_signature(callee, signature);
        }
        self.call_pointer(callee, args, dest, unwind)?;
        self.require_passed(dest, is_foreign)
    }

    pub(super) fn call_pointer(
        &mut self,
        callee: Operand,
        args: &[Place],
        dest: &Place,
        unwind: Option<BlockId>,
    ) -> Lowered<()> {
        let result = self.sized_layout(&dest.ty)?;
        let mut operands = Vec::new();
        if !result.is_scalar && result.size > 0 {
            operands.push(self.address(dest)?);
        }
        for arg in args {
            let layout = self.sized_layout(&arg.ty)?;
            if layout.size > 0 {
                operands.push(if layout.is_scalar {
                    self.scalar(arg)?
                } else {
                    self.address(arg)?
                });
            }
        }
        let register = result.is_scalar.then(|| self.out.register(result.size as u8));
        self.out.call(register, callee, operands, unwind);
        register.map_or(Ok(()), |register| self.set(dest, register.into()))
    }

    /// A pointer to the arguments that a variadic function takes beyond its declared ones.
    pub(super) fn variadic_buffer(&mut self, args: &[Place]) -> Lowered<Place> {
        let mut offsets = vec![0];
        for arg in args {
            let end =
                offsets[offsets.len() - 1] + self.sized_layout(&arg.ty)?.size.next_multiple_of(8);
            offsets.push(end);
        }
        let size = offsets[args.len()];
        let pointer = Ty::pointer(false, Ty::unit());
        if size == 0 {
            return Ok(Place::value(pointer, constant(0)));
        }
        let ty = self.cx.program.add_type(Type {
            name: "variadic arguments".into(),
            size,
            kind: TypeKind::Opaque,
        });
        let slot = self.out.slot(ty, 8, None);
        self.out.emit(Op::Enter(slot));
        for (arg, offset) in args.iter().zip(offsets) {
            self.assign(
                &Place::new(
                    arg.ty.clone(),
                    Location::Memory(Address::new(Operand::Slot(slot), offset as i64)),
                ),
                arg,
            )?;
        }
        Ok(Place::value(pointer, Operand::Slot(slot)))
    }

    /// Ends the block with a panic, which goes to `unwind` or else leaves the function.
    pub(super) fn panic(&mut self, unwind: Option<BlockId>) {
        self.out.emit(Op::ExcuseLeaks);
        self.out.terminate(match unwind {
            _ if self.cx.panic_aborts => Terminator::Halt,
            Some(block) => Terminator::Jump(block),
            None => Terminator::Unwind,
        });
    }

    /// The fault of a panic that comes back through a foreign function whose ABI forbids that.
    pub(super) fn unwound_block(&mut self) -> BlockId {
        let (resumed, block) = (self.out.current(), self.out.block());
        self.out.switch_to(block);
        self.invalid("a panic unwinds out of a foreign function that is not declared `C-unwind`");
        self.out.switch_to(resumed);
        block
    }

    /// A block that aborts, as a panic during clean-up does.
    pub fn abort_block(&mut self) -> BlockId {
        let (resumed, block) = (self.out.current(), self.out.block());
        self.out.switch_to(block);
        self.out.emit(Op::ExcuseLeaks);
        self.out.terminate(Terminator::Halt);
        self.out.switch_to(resumed);
        block
    }
}
