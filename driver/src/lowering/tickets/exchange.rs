//! Writes the code that exchanges a value for a ticket, and a ticket for any value of its invariant.
//!
//! Guarantees that each ticket is a block of its own, so one that is lost or used twice is a fault.

use shapecheck_ir::{Address, Op, Operand, Terminator};

use super::Ticketed;
use crate::lowering::builtins::PARAMETER_ALLOCATOR;
use crate::lowering::calls::Frame;
use crate::lowering::place::constant;
use crate::lowering::scalars::Scalar;
use crate::lowering::types::pointee;
use crate::lowering::{Callee, Emitter, Lowered, Place};
use crate::model::{Ty, TyKind};

impl Emitter<'_, '_> {
    /// Calls a function that looks into values, for a caller that has tickets.
    pub(super) fn call_with_values(
        &mut self,
        callee: &Callee,
        frame: &Frame,
        types: &[Ticketed],
    ) -> Lowered<()> {
        let find = |ty: &Ty| types.iter().find(|it| it.ty == *ty);
        let (mut args, mut lent) = (Vec::new(), Vec::new());
        for param in &frame.params {
            let is_pointer = matches!(param.ty.kind(), TyKind::Ref { .. });
            if let Some(ticketed) = find(&param.ty) {
                self.redeem(param, ticketed)?;
                args.push(self.withdraw(ticketed)?);
            } else if let Some(ticketed) = pointee(&param.ty).filter(|_| is_pointer).and_then(find)
            {
                let place = self.deref(param)?;
                self.require_ticket(&place, ticketed)?;
                let value = self.withdraw(ticketed)?;
                args.push(self.borrow(&value, true)?);
                lent.push((value, ticketed));
            } else if self.cx.leads_to(&param.ty, types) {
                return Err("an argument holds a ticket".into());
            } else {
                args.push(param.clone());
            }
        }
        // Two references may be to one value.
        if lent.len() > usize::from(!self.cx.has_borrow(&callee.output))
            || self.cx.is_out_of_line(&callee.output, types)
        {
            return Err("a value cannot be given back".into());
        }
        let panicked = self.out.block();
        self.call(callee, &args, &frame.result, Some(panicked))?;
        let returned = self.out.current();
        self.out.switch_to(panicked);
        lent.iter().try_for_each(|(value, ticketed)| self.deposit(value, ticketed))?;
        self.out.terminate(Terminator::Unwind);
        self.out.switch_to(returned);
        lent.iter().try_for_each(|(value, ticketed)| self.deposit(value, ticketed))?;
        self.for_each_value(&frame.result, types, Self::exchange)
    }

    /// Visits the values of `types` among the fields of a place.
    pub(super) fn for_each_value(
        &mut self,
        place: &Place,
        types: &[Ticketed],
        visit: fn(&mut Self, &Place, &Ticketed) -> Lowered<()>,
    ) -> Lowered<()> {
        if let Some(ticketed) = types.iter().find(|it| it.ty == place.ty) {
            return visit(self, place, ticketed);
        }
        if self.cx.leads_to(&place.ty, types) {
            let done = self.out.block();
            for (variant, block) in self.match_variant(place)? {
                self.out.switch_to(block);
                for index in 0..self.cx.layout(&place.ty)?.fields[variant].len() {
                    let field = self.field(place, variant, index)?;
                    self.for_each_value(&field, types, visit)?;
                }
                self.out.jump(done);
            }
            self.out.switch_to(done);
        }
        Ok(())
    }

    /// Puts a ticket in the place of a value.
    pub(super) fn exchange(&mut self, place: &Place, ticketed: &Ticketed) -> Lowered<()> {
        let value = self.variable(&place.ty, None)?;
        self.assign(&value, place)?;
        self.deposit(&value, ticketed)?;
        self.leave(&value);
        self.issue(place, ticketed)
    }

    pub(super) fn issue(&mut self, place: &Place, ticketed: &Ticketed) -> Lowered<()> {
        let (allocator, size, align) = (PARAMETER_ALLOCATOR, constant(1), constant(1));
        let ticket = self.out.define(self.cx.word, |dest| Op::Alloc {
            dest,
            allocator,
            size,
            align,
            zeroed: false,
        });
        let value = self.variable(&place.ty, None)?;
        let address = self.address(&value)?;
        for Scalar { offset, size, .. } in self.cx.scalars(&place.ty).ok_or("no ticket fits")? {
            let part = match offset == ticketed.offset {
                true => ticket,
                false => self.out.define(size, |dest| Op::Unknown { dest }),
            };
            self.out.store(Address::new(address, offset as i64), size, part);
        }
        self.assign(place, &value)?;
        self.leave(&value);
        Ok(())
    }

    /// Adds a whole variable to the invariant, which leaves it uninitialised.
    fn deposit(&mut self, value: &Place, ticketed: &Ticketed) -> Lowered<()> {
        let address = self.address(value)?;
        self.out.call(None, Operand::Function(ticketed.consume), vec![address], None);
        Ok(())
    }

    pub(super) fn withdraw(&mut self, ticketed: &Ticketed) -> Lowered<Place> {
        let value = self.variable(&ticketed.ty, None)?;
        let address = self.address(&value)?;
        self.out.call(None, Operand::Function(ticketed.produce), vec![address], None);
        Ok(value)
    }

    fn ticket_in(&mut self, place: &Place, ticketed: &Ticketed) -> Lowered<Operand> {
        let address = self.address(place)?;
        Ok(self.out.load(Address::new(address, ticketed.offset as i64), self.cx.word))
    }

    fn require_ticket(&mut self, place: &Place, ticketed: &Ticketed) -> Lowered<()> {
        let pointer = self.ticket_in(place, ticketed)?;
        self.out.define(self.cx.word, |dest| Op::BlockSize {
            dest,
            pointer,
            allocator: PARAMETER_ALLOCATOR,
        });
        Ok(())
    }

    pub(super) fn redeem(&mut self, place: &Place, ticketed: &Ticketed) -> Lowered<()> {
        let pointer = self.ticket_in(place, ticketed)?;
        self.out.emit(Op::Free { pointer, allocator: PARAMETER_ALLOCATOR, layout: None });
        Ok(())
    }
}
