//! Instructions and their meaning.
//!
//! A value is 1, 2, 4, 8 or 16 bytes. Each of its bits may be uninitialised. Pointers are plain
//! integers: casts between the two are copies, and arithmetic keeps the block. Moving uninitialised
//! bits around, or computing with them, is no fault; branching on them, or using them as an
//! address, a size or a divisor, is `uninit-read`.

use serde::{Deserialize, Serialize};

use crate::{BlockId, Code, FunctionId, GlobalId, Reg, SlotId, SpanId, Text, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// Truncated to the size that the instruction works at. Null is 0.
    Const(u128),
    Uninit,
    /// The address of a slot, which must have been entered.
    Slot(SlotId),
    Global(GlobalId),
    Function(FunctionId),
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

/// A pointer plus a constant, with what the source said about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Operand,
    pub offset: i64,
    pub access: Access,
}

impl Address {
    pub fn new(base: impl Into<Operand>, offset: i64) -> Address {
        Address { base: base.into(), offset, access: Access::default() }
    }

    /// The address `bytes` further into the same object.
    pub fn plus(&self, bytes: u64) -> Address {
        let mut moved = self.clone();
        moved.offset = moved.offset.wrapping_add(bytes as i64);
        moved.access.offset = moved.access.offset.wrapping_add(bytes);
        moved
    }
}

/// The source's view of an access. It never changes what the access does.
///
/// A heap block is named after, and grouped by, the largest type that is accessed at its start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The pointer that is dereferenced, in the user's words: `self.tail` for `(*self.tail).next`.
    pub pointer: Option<Text>,
    /// What that pointer points to, without transparent wrappers: `Node<T>`.
    pub pointee: Option<TypeId>,
    /// Where in the pointee the access starts.
    pub offset: u64,
    /// Whether a copy or a touch probably takes the values away, so that nothing reads them here again. Of a load or
    /// an `IsText`, whether the text is probably only copied, so that a proof need not follow its characters.
    pub is_moved: bool,
    /// Whether a touch asks a proof to keep this element apart from the others, wherever it is copied.
    pub is_pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Allocator {
    /// Slots, and allocations that end when the function returns.
    Stack,
    /// Globals. No instruction allocates or frees these.
    Static,
    Malloc,
    RustGlobal,
    /// Any other allocator, such as one that a generic parameter stands for.
    Custom(u8),
    /// No memory, and no instruction names it. To a proof, such a block starts at the address of another one,
    /// shifted right by so many bits.
    Address {
        shift: u8,
        has_provenance: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Changes the size to the destination's, dropping high bits or adding zeros.
    ZeroExtend,
    /// Changes the size to the destination's, dropping high bits or copying the sign.
    SignExtend,
    /// Like `ZeroExtend`, but to a proof the address of a block still names that block in one byte, whose bits
    /// count as uninitialised. So a value that is too small for a pointer can own a block.
    Label,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
}

/// Arithmetic wraps. Shift counts are taken modulo the width. Division by zero ends the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    /// Like `Add`, where the source language leaves an overflow undefined. A proof may assume that
    /// there is none, and then says so.
    SignedAdd,
    SignedSub,
    SignedMul,
    Mul,
    Div {
        signed: bool,
    },
    Rem {
        signed: bool,
    },
    And,
    Or,
    Xor,
    Shl,
    Shr {
        signed: bool,
    },
    /// The left operand, as a pointer that was derived from the right one. If the two lie in different
    /// blocks, or the right one is the constant 0, nothing can be accessed through it.
    WithProvenance,
    /// The left operand. The right one is a constant [`Measure`](crate::Measure), which tells a proof how that
    /// number depends on the layout of a type parameter.
    Measured,
    /// The left operand, which is a multiple of whatever quantity the right one is a multiple of.
    MeasuredLike,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt { signed: bool },
    Le { signed: bool },
    AddOverflows { signed: bool },
    SubOverflows { signed: bool },
    MulOverflows { signed: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListQuery {
    /// How many blocks it has. If the list is broken, that is not modelled.
    Length,
    /// Any of its blocks, or null. A run takes null.
    Pick,
    /// 1 if this is one of its blocks, and else 0.
    Holds(Operand),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub span: SpanId,
}

/// Sizes, alignments and lengths given as operands have pointer size. Conditions have one byte.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Assign {
        dest: Reg,
        value: Operand,
    },
    /// `size` is the operand's size.
    Unary {
        dest: Reg,
        op: UnaryOp,
        size: u8,
        value: Operand,
    },
    /// Both operands have the destination's size.
    Binary {
        dest: Reg,
        op: BinaryOp,
        left: Operand,
        right: Operand,
    },
    /// Sets `dest`, of any size, to 1 or 0. `size` is the operands' size.
    Compare {
        dest: Reg,
        op: Comparison,
        size: u8,
        left: Operand,
        right: Operand,
    },
    /// Any initialised integer, every one of which a real run could see.
    Input {
        dest: Reg,
    },
    /// Some initialised integer that is not modelled, such as a float result. A run that branches
    /// on it, or uses it as an address, confirms nothing.
    Unknown {
        dest: Reg,
    },

    Load {
        dest: Reg,
        from: Address,
    },
    Store {
        to: Address,
        size: u8,
        value: Operand,
    },
    /// Copies bytes as they are, initialised or not. The ranges may overlap. A length of zero does
    /// nothing, here and in `Fill` and `Touch`.
    Copy {
        to: Address,
        from: Address,
        length: Operand,
    },
    /// Sets each byte to `byte`, which may be `Uninit`.
    Fill {
        to: Address,
        byte: Operand,
        length: Operand,
    },
    /// Faults as a read would, without reading: what making a reference promises.
    Touch {
        at: Address,
        length: Operand,
    },

    /// Gives the slot a new, uninitialised block, ending any that it had.
    Enter(SlotId),
    /// Ends the slot's block, if it has one. Returning and unwinding end them all.
    Leave(SlotId),
    /// Never fails: a front end that models failure chooses first.
    Alloc {
        dest: Reg,
        allocator: Allocator,
        size: Operand,
        align: Operand,
        zeroed: bool,
    },
    /// Null is `invalid-free`. `layout` is a size and an alignment that must equal the block's.
    /// With `Allocator::Stack`, it ends a variable.
    Free {
        pointer: Operand,
        allocator: Allocator,
        layout: Option<(Operand, Operand)>,
    },
    /// The size of a heap block. Faults as freeing it would.
    BlockSize {
        dest: Reg,
        pointer: Operand,
        allocator: Allocator,
    },

    /// Asks about the null-terminated list that starts at `first`, whose blocks each begin with their
    /// link. Models of containers are such lists, and a proof answers in one step, with no loop.
    List {
        dest: Reg,
        query: ListQuery,
        first: Operand,
    },

    /// Runs on which the condition is zero do not exist.
    Assume(Operand),
    /// Faults if the condition is zero. The message is the headline of the diagnostic.
    Assert {
        condition: Operand,
        code: Code,
        message: Text,
    },
    /// Faults with `misaligned` unless the address is a multiple of `align`, a power of two. One that is
    /// not initialised is left to the access that follows.
    AssertAligned {
        at: Address,
        align: u64,
    },
    /// Faults as an access would, unless `count` is zero, or both `from` and the address `count * stride`
    /// bytes further lie in one live block or at its end. That product does not wrap.
    AssertWithin {
        from: Address,
        count: Operand,
        signed: bool,
        stride: i64,
    },
    /// Faults with `out-of-bounds` if `length` bytes at the two pointers, which were just accessed,
    /// overlap.
    AssertApart {
        left: Operand,
        right: Operand,
        length: Operand,
    },
    /// Faults with `invalid-value` if the operand is a function that has another signature than this.
    AssertSignature {
        callee: Operand,
        signature: Text,
    },
    /// Faults with `aliasing` if the two ranges, each a pointer and a length, have a byte in common.
    /// Both were just accessed.
    AssertUnaliased([(Operand, Operand); 2]),
    /// Lends the block that the operand points into as shared, or takes it back. To write or free a
    /// lent block is a fault. A pointer to no block is ignored.
    Share {
        pointer: Operand,
        is_lent: bool,
    },
    /// Ends the block that the operand points into, if that is still live: a lifetime is over.
    Expire(Operand),
    /// For proofs alone. The variables of the running function's callers become statics, so that a value which points
    /// to them can be consumed.
    Prolong,
    /// Faults with `uninit-read` unless every bit is initialised.
    AssertInit {
        value: Operand,
        size: u8,
    },

    /// Starts the code that computes a contract's condition. What that code calls are checkers: they
    /// may not write, and those that loop or recurse are read as inductive definitions.
    BeginContract,
    /// Ends that code, and faults with `broken-invariant` if the condition is zero. `subject` says
    /// what was promised: "the postcondition `is_dll(head, NULL)`".
    EndContract {
        condition: Operand,
        subject: Text,
    },

    /// For proofs alone. These bytes are no part of their block until a copy or a fill of at least
    /// [`ROOM`](crate::ROOM) bytes, whose length is a constant, replaces them. Such a copy moves the gap along.
    Withhold {
        at: Address,
        length: Operand,
    },
    /// For proofs alone. The runs in which these bytes are not UTF-8 do not exist.
    AssumeText {
        at: Address,
        length: Operand,
    },
    /// For proofs alone. Sets `dest` to 1 if these bytes are known to be UTF-8, and else to 0.
    IsText {
        dest: Reg,
        at: Address,
        length: Operand,
    },
    /// In a definition: these bytes, just read, belong to the running rule and may not be read again.
    Claim {
        at: Address,
        length: Operand,
    },
    /// In a definition: it is about to fail because of this cell, or of its arguments if that is null.
    Refute {
        at: Address,
    },

    /// From here on this run reports no leak: it panicked, or the caller forgot a value.
    ExcuseLeaks,
    /// An allocation has failed. A failed assertion is from then on the program's way to stop.
    OutOfMemory,
    /// If the operand points into a live heap block, neither that block nor what it reaches leaks.
    Disown(Operand),
    /// The proof gives up, for `reason`, unless the blocks that the two operands point to reach no
    /// heap block in common, nor each other. A lent block does not count. Concrete runs go on regardless.
    RequireSeparate {
        left: Operand,
        right: Operand,
        reason: Text,
    },
    /// From here on the run may be one that no real execution makes, so it confirms nothing.
    Approximate,
    /// The call that an obligation is about has returned.
    Returned,
    /// Proofs of code that runs this list the text as an assumption.
    Assumption(Text),
    /// A line of the safe code that a generated caller stands for. Each `{}` takes the next value,
    /// as an unsigned number, and `{#}` a number that counts up through the story.
    Narrate {
        text: Text,
        values: Vec<Operand>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChoiceKind {
    /// No target is special.
    Even,
    /// The first target leaves a loop, and the others go round it again.
    Repeat,
    /// The first target is the normal course, and the others are failures or panics.
    Failure,
    /// No choice, but two forms of a model: runs take the first target, and proofs the second, which
    /// must cover all that the first does.
    Model,
    /// No choice, but two forms of a proof. The second covers the first, at less cost and with less precision.
    Sketch,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Terminator {
    Jump(BlockId),
    /// Compares `size` bytes with each case. A branch is a switch with the one case 0.
    Switch {
        value: Operand,
        size: u8,
        cases: Vec<(u128, BlockId)>,
        default: BlockId,
    },
    /// Goes to any target, each of which a real run could take. Stories prefer the first.
    Choice {
        kind: ChoiceKind,
        targets: Vec<BlockId>,
    },
    /// Without an `unwind` target, unwinding goes on into the caller. A callee with no body, or
    /// with other parameters than these, is unsupported.
    ///
    /// Across languages a scalar is passed as itself, an aggregate as a pointer to a copy that the
    /// caller owns, an aggregate result through a pointer that comes first, and variadic arguments
    /// as one last pointer to a buffer in which each takes a multiple of 8 bytes.
    Call {
        dest: Option<Reg>,
        callee: Operand,
        args: Vec<Operand>,
        next: BlockId,
        unwind: Option<BlockId>,
    },
    Return(Option<Operand>),
    /// Leaves the function through its caller's `unwind` edge. A panic is `ExcuseLeaks`, then this.
    Unwind,
    /// Ends the run, as `abort` and `exit` do. What is still reachable does not leak.
    Halt,
    /// Something that is not modelled. Whatever reaches it is unproved, for this reason.
    Unsupported(Text),
}
