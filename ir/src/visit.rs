//! What instructions read, write and jump to.

use smallvec::{SmallVec, smallvec};

use crate::{Address, BlockId, ListQuery, Op, Operand, Reg, Terminator};

/// One listing serves shared and mutable borrows alike.
macro_rules! operands_of_op {
    ($op:expr, $visit:ident, $($borrow:tt)+) => {
        match $op {
            Op::Assign { value, .. }
            | Op::Unary { value, .. }
            | Op::AssertInit { value, .. }
            | Op::Assume(value)
            | Op::AssertSignature { callee: value, .. }
            | Op::Disown(value)
            | Op::Expire(value)
            | Op::Share { pointer: value, .. }
            | Op::Assert { condition: value, .. }
            | Op::EndContract { condition: value, .. }
            | Op::List { first: value, query: ListQuery::Length | ListQuery::Pick, .. }
            | Op::BlockSize { pointer: value, .. } => $visit(value),
            Op::Binary { left, right, .. }
            | Op::Compare { left, right, .. }
            | Op::RequireSeparate { left, right, .. }
            | Op::List { first: left, query: ListQuery::Holds(right), .. }
            | Op::Alloc { size: left, align: right, .. } => {
                $visit(left);
                $visit(right);
            }
            Op::Load { from, .. } | Op::Refute { at: from } | Op::AssertAligned { at: from, .. } => $visit($($borrow)+ from.base),
            Op::Store { to: address, value, .. } | Op::Touch { at: address, length: value } | Op::AssertWithin { from: address, count: value, .. } | Op::Claim { at: address, length: value } | Op::Withhold { at: address, length: value } | Op::AssumeText { at: address, length: value } | Op::IsText { at: address, length: value, .. } => {
                $visit($($borrow)+ address.base);
                $visit(value);
            }
            Op::Copy { to, from, length } => {
                $visit($($borrow)+ to.base);
                $visit($($borrow)+ from.base);
                $visit(length);
            }
            Op::Fill { to, byte, length } => {
                $visit($($borrow)+ to.base);
                $visit(byte);
                $visit(length);
            }
            Op::AssertApart { left, right, length } => {
                $visit(left);
                $visit(right);
                $visit(length);
            }
            Op::AssertUnaliased(ranges) => {
                for (pointer, length) in ranges {
                    $visit(pointer);
                    $visit(length);
                }
            }
            Op::Free { pointer, layout, .. } => {
                $visit(pointer);
                if let Some((size, align)) = layout {
                    $visit(size);
                    $visit(align);
                }
            }
            Op::Narrate { values, .. } => {
                for value in values {
                    $visit(value);
                }
            }
            Op::Input { .. }
            | Op::Unknown { .. }
            | Op::Enter(_)
            | Op::Leave(_)
            | Op::ExcuseLeaks
            | Op::OutOfMemory
            | Op::Prolong
            | Op::Returned
            | Op::BeginContract
            | Op::Approximate
            | Op::Assumption(_) => {}
        }
    };
}

macro_rules! operands_of_terminator {
    ($terminator:expr, $visit:ident) => {
        match $terminator {
            Terminator::Switch { value, .. } | Terminator::Return(Some(value)) => $visit(value),
            Terminator::Call { callee, args, .. } => {
                $visit(callee);
                for arg in args {
                    $visit(arg);
                }
            }
            Terminator::Jump(_)
            | Terminator::Choice { .. }
            | Terminator::Return(None)
            | Terminator::Unwind
            | Terminator::Halt
            | Terminator::Unsupported(_) => {}
        }
    };
}

macro_rules! dest_of_op {
    ($op:expr) => {
        match $op {
            Op::Assign { dest, .. }
            | Op::Unary { dest, .. }
            | Op::Binary { dest, .. }
            | Op::Compare { dest, .. }
            | Op::Input { dest }
            | Op::Unknown { dest }
            | Op::Load { dest, .. }
            | Op::Alloc { dest, .. }
            | Op::List { dest, .. }
            | Op::IsText { dest, .. }
            | Op::BlockSize { dest, .. } => Some(dest),
            _ => None,
        }
    };
}

impl Op {
    /// Visits every operand, the bases of addresses included.
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        operands_of_op!(self, visit, &);
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        operands_of_op!(self, visit, &mut);
    }

    pub fn dest(&self) -> Option<Reg> {
        dest_of_op!(self).copied()
    }

    pub fn dest_mut(&mut self) -> Option<&mut Reg> {
        dest_of_op!(self)
    }

    pub fn addresses_mut(&mut self) -> SmallVec<[&mut Address; 2]> {
        match self {
            Op::Load { from: address, .. }
            | Op::Store { to: address, .. }
            | Op::Fill { to: address, .. }
            | Op::AssertAligned { at: address, .. }
            | Op::AssertWithin { from: address, .. }
            | Op::Withhold { at: address, .. }
            | Op::AssumeText { at: address, .. }
            | Op::IsText { at: address, .. }
            | Op::Touch { at: address, .. } => smallvec![address],
            Op::Copy { to, from, .. } => smallvec![to, from],
            _ => SmallVec::new(),
        }
    }
}

impl Terminator {
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        operands_of_terminator!(self, visit);
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        operands_of_terminator!(self, visit);
    }

    pub fn successors(&self) -> SmallVec<[BlockId; 4]> {
        match self {
            Terminator::Jump(target) => smallvec![*target],
            Terminator::Switch { cases, default, .. } => {
                cases.iter().map(|case| case.1).chain([*default]).collect()
            }
            Terminator::Choice { targets, .. } => targets.iter().copied().collect(),
            Terminator::Call { next, unwind, .. } => [*next].into_iter().chain(*unwind).collect(),
            Terminator::Return(_)
            | Terminator::Unwind
            | Terminator::Halt
            | Terminator::Unsupported(_) => SmallVec::new(),
        }
    }

    pub fn successors_mut(&mut self) -> SmallVec<[&mut BlockId; 4]> {
        match self {
            Terminator::Jump(target) => smallvec![target],
            Terminator::Switch { cases, default, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).collect()
            }
            Terminator::Choice { targets, .. } => targets.iter_mut().collect(),
            Terminator::Call { next, unwind, .. } => [next].into_iter().chain(unwind).collect(),
            Terminator::Return(_)
            | Terminator::Unwind
            | Terminator::Halt
            | Terminator::Unsupported(_) => SmallVec::new(),
        }
    }
}
