//! What a pointer must be like: aligned, inside its block, and with the provenance of that block.

use shapecheck_ir::{BinaryOp, Code, Comparison, Op, Operand};

use super::place::{Location, Reached, constant};
use super::puns::Pun;
use super::{Emitter, Lowered, Place};

impl Emitter<'_, '_> {
    /// Faults as making a reference to the place would, unless the compiler vouches for it.
    pub(super) fn require_referable(&mut self, place: &Place) -> Lowered<()> {
        if place.reached == Reached::ByRawPointer {
            if place.metadata.is_some() {
                self.require_fitting(place)?;
            }
            self.touch(place)?;
            self.require_aligned(place)?;
            self.require_inhabited(&place.ty);
        }
        Ok(())
    }

    pub(super) fn require_aligned(&mut self, place: &Place) -> Lowered<()> {
        let Location::Memory(at) = &place.location else { return Ok(()) };
        match self.dynamic_layout(&place.ty, place.metadata)?.1 {
            Operand::Const(..=1) => {}
            Operand::Const(align) => {
                self.out.emit(Op::AssertAligned { at: at.clone(), align: align as u64 })
            }
            align => {
                let (address, mask) =
                    (self.address(place)?, self.word_op(BinaryOp::Sub, align, constant(1)));
                let rest = self.word_op(BinaryOp::And, address, mask);
                let condition = self.out.compare(Comparison::Eq, self.cx.word, rest, constant(0));
                let message =
                    "use of a pointer that is not aligned for the type behind its `dyn`".into();
                self.out.emit(Op::Assert { condition, code: Code::Misaligned, message });
            }
        }
        Ok(())
    }

    /// To take the address of a field or an element is pointer arithmetic.
    pub(super) fn require_part_of(&mut self, whole: &Place, part: &Place) -> Lowered<()> {
        let (from, to) = (self.memory(whole)?, self.memory(part)?);
        let count = if from.base == to.base {
            constant(to.offset.wrapping_sub(from.offset) as u64)
        } else {
            let (start, end) = (self.address(whole)?, self.address(part)?);
            self.word_op(BinaryOp::Sub, end, start)
        };
        self.out.emit(Op::AssertWithin { from, count, signed: false, stride: 1 });
        Ok(())
    }

    pub(super) fn touch(&mut self, place: &Place) -> Lowered<()> {
        let Location::Memory(at) = &place.location else { return Ok(()) };
        let length = match self.used_room(&place.ty)? {
            Some(length) => length,
            None => self.dynamic_layout(&place.ty, place.metadata)?.0,
        };
        self.out.emit(Op::Touch { at: at.clone(), length });
        if matches!(length, Operand::Const(1..)) {
            return Ok(());
        }
        let (word, next, null) = (self.cx.word, self.out.block(), self.out.block());
        let is_set = self.out.compare(Comparison::Ne, word, at.base, constant(0));
        self.out.branch(is_set, 1, next, null);
        // Bytes that could be touched are not at null, even where a proof cannot tell that.
        self.out.switch_to(null);
        let is_empty = self.out.compare(Comparison::Eq, word, length, constant(0));
        self.out.emit(Op::Assume(is_empty));
        self.invalid("a null pointer is made into a reference");
        self.out.switch_to(next);
        Ok(())
    }

    /// The same address, through which nothing can be accessed.
    pub(super) fn without_provenance(&mut self, address: Operand) -> Operand {
        if let Operand::Const(_) = address {
            return address;
        }
        self.cx.add_pun(Pun::Bare);
        self.word_op(BinaryOp::WithProvenance, address, constant(0))
    }

    /// `origin.with_addr(address)`. A run cannot tell whether `origin` came from an integer, and so may
    /// lead to any block.
    pub(super) fn with_provenance_of(&mut self, origin: Operand, address: Operand) -> Operand {
        self.cx.add_pun(Pun::Bare);
        if !self.cx.has_pun(Pun::Wildcard) {
            return self.word_op(BinaryOp::WithProvenance, address, origin);
        }
        let own = self.word_op(BinaryOp::WithProvenance, address, address);
        self.with_provenance_in_proofs(own, origin)
    }

    fn with_provenance_in_proofs(&mut self, address: Operand, origin: Operand) -> Operand {
        let dest = self.out.register(self.cx.word);
        self.out.emit(Op::Assign { dest, value: address });
        let (runs, proofs) = self.out.runs_and_proofs();
        self.out.switch_to(proofs);
        let value = self.word_op(BinaryOp::WithProvenance, address, origin);
        self.out.emit(Op::Assign { dest, value });
        self.out.jump(runs);
        self.out.switch_to(runs);
        dest.into()
    }

    /// `pointer as usize`. Where memory holds a pointer and an integer alike, the integer must not
    /// pass for the pointer.
    pub(super) fn expose(&mut self, pointer: Operand) -> Operand {
        if self.cx.has_pun(Pun::Addresses) { self.without_provenance(pointer) } else { pointer }
    }

    /// `address as *const T`. A run takes every block for exposed. A proof does so only if no code
    /// takes an address without exposing it.
    pub(super) fn with_exposed_provenance(&mut self, mut address: Operand) -> Operand {
        if self.cx.has_pun(Pun::Bare) {
            address = self.word_op(BinaryOp::WithProvenance, address, address);
        }
        if matches!(address, Operand::Const(_)) || !self.cx.has_pun(Pun::Unexposed) {
            return address;
        }
        self.with_provenance_in_proofs(address, constant(0))
    }
}
