//! Replaces a function that makes data from data, such as one step of a parser, by its signature.
//!
//! Guarantees that the substitute gives all that the function can, and that one with unsafe code is still called with
//! every argument.

use shapecheck_ir::{ChoiceKind, Comparison, FunctionId, Op, Operand, Terminator};

use super::Ticketed;
use crate::lowering::calls::Frame;
use crate::lowering::opaque::bytes;
use crate::lowering::place::constant;
use crate::lowering::signature::Unread;
use crate::lowering::types::pointee;
use crate::lowering::{Callee, Emitter, Lowered, Lowerer, Place};
use crate::model::{Ty, TyKind};

impl Lowerer<'_> {
    /// Whether a function makes data from data, with at most one text to borrow from.
    pub(super) fn maps_data(&mut self, callee: &Callee, types: &[Ticketed]) -> bool {
        let is_lent = |ty: &&Ty| pointee(ty).is_some();
        let mut inputs = callee.inputs.iter();
        inputs.all(|it| self.is_data(it, &[]) && (is_lent(&it) || !self.has_borrow(it)))
            && callee.inputs.iter().filter(is_lent).count() <= 1
            && self.is_data(&callee.output, types)
    }

    /// Such a function would be analysed anew for each piece of text that its callers have, and add cases of its own.
    /// So they go by its signature, once `check` has called it with any arguments.
    pub(super) fn by_signature(
        &mut self,
        callee: &Callee,
        types: &[Ticketed],
        unread: &[Ty],
        check: Option<FunctionId>,
    ) -> Lowered<FunctionId> {
        let write = |e: &mut Emitter, frame: &Frame| {
            frame.params.iter().try_for_each(|param| e.observe(param))?;
            check.inspect(|&check| e.out.call(None, Operand::Function(check), Vec::new(), None));
            let (returns, panics) = (e.out.block(), e.out.block());
            e.out.terminate(Terminator::Choice {
                kind: ChoiceKind::Failure,
                targets: vec![returns, panics],
            });
            e.out.switch_to(panics);
            e.panic(None);
            e.out.switch_to(returns);
            e.produce_data(&frame.result, &frame.params, types, unread)
        };
        self.substitute(callee, write)
    }

    /// Whether the type is made of numbers, of references to text that a caller can see, and of `types`.
    fn is_data(&mut self, ty: &Ty, types: &[Ticketed]) -> bool {
        match ty.kind() {
            _ if types.iter().any(|it| it.ty == *ty) => true,
            TyKind::Bool | TyKind::Char | TyKind::Int(_) => true,
            TyKind::Ref { mutable: false, pointee, .. } => {
                *pointee.kind() == TyKind::Str || *pointee == bytes()
            }
            TyKind::Adt { def, .. } if self.is_model(*def) && self.open_fields(ty).is_none() => {
                false
            }
            TyKind::Adt { .. } | TyKind::Tuple(_) => {
                let is_record =
                    self.layout(ty).is_ok_and(|it| !it.is_union) && self.drop_impl(ty).is_none();
                let fields = self.variants(ty).ok().filter(|_| is_record);
                (self.open_fields(ty).is_some() || !self.has_borrow(ty))
                    && fields
                        .is_some_and(|all| all.concat().iter().all(|it| self.is_data(it, types)))
            }
            _ => false,
        }
    }
}

impl Emitter<'_, '_> {
    /// Calls a function that takes only data with any arguments, and checks its result.
    pub(super) fn call_with_any(
        &mut self,
        callee: &Callee,
        types: &[Ticketed],
        gives_tickets: bool,
    ) -> Lowered<()> {
        let (mut args, mut lenders) = (Vec::new(), Vec::new());
        for ty in &callee.inputs {
            let value =
                self.variable(&pointee(ty).map_or(ty.clone(), |it| self.cx.boxed(it)), None)?;
            if pointee(ty).is_some() {
                self.make_any(&value)?;
                let target = self.deref(&value)?;
                let pointer = self.address(&target)?;
                self.out.emit(Op::Share { pointer, is_lent: true });
                args.push(self.borrow(&target, false)?);
                lenders.push((value, pointer));
            } else {
                self.produce_data(&value, &[], &[], &[])?;
                args.push(value);
            }
        }
        let result = self.variable(&callee.output, None)?;
        self.call(callee, &args, &result, None)?;
        if !gives_tickets {
            self.for_each_value(&result, types, Self::exchange)?;
        }
        self.observe(&result)?;
        self.for_each_value(&result, types, Self::redeem)?;
        lenders.into_iter().try_for_each(|(lender, pointer)| {
            self.out.emit(Op::Share { pointer, is_lent: false });
            self.drop(&lender, None)
        })
    }

    fn bare_variant(&mut self, ty: &Ty) -> Option<usize> {
        self.cx.layout(ty).ok()?.fields.iter().position(Vec::is_empty)
    }

    /// For an enum that is one byte and has no fields, if its tags count from zero.
    fn count_bare_variants(&mut self, ty: &Ty) -> Option<u64> {
        let layout = self
            .cx
            .layout(ty)
            .ok()
            .filter(|it| it.size == 1 && it.fields.iter().all(Vec::is_empty))?;
        let count = u8::try_from(layout.tags.len()).ok()?;
        layout.tags.iter().copied().eq((0..count.into()).map(Some)).then_some(count.into())
    }

    /// Any value, whatever the visibility of its fields. It may borrow from any of `args`.
    pub(super) fn produce_data(
        &mut self,
        dest: &Place,
        args: &[Place],
        types: &[Ticketed],
        unread: &[Ty],
    ) -> Lowered<()> {
        match dest.ty.kind() {
            _ if let Some(ticketed) = types.iter().find(|it| it.ty == dest.ty) => {
                self.issue(dest, ticketed)
            }
            _ if let Some(variant) =
                unread.contains(&dest.ty).then(|| self.bare_variant(&dest.ty)).flatten() =>
            {
                self.build(dest, variant, &[])
            }
            // One number for all the variants is one case.
            TyKind::Adt { .. } if let Some(count) = self.count_bare_variants(&dest.ty) => {
                let tag = self.out.define(1, |dest| Op::Unknown { dest });
                let is_valid =
                    self.out.compare(Comparison::Lt { signed: false }, 1, tag, constant(count));
                self.out.emit(Op::Assume(is_valid));
                self.set(dest, tag)
            }
            TyKind::Adt { .. } | TyKind::Tuple(_) => self
                .make_parts(dest, &mut |this, field| this.produce_data(field, args, types, unread)),
            _ => {
                let mut code =
                    Unread::new(args.iter().map(|it| it.ty.clone()).collect(), dest.ty.clone());
                self.cx.keep_real_sources(&mut code);
                self.produce(dest, &code, args)
            }
        }
    }
}
