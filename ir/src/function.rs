//! Functions and their bodies.

use cranelift_entity::PrimaryMap;

use crate::{BlockId, Inst, Reg, SlotId, SourceFunctionId, SpanId, Terminator, Text, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// For people. It need not be unique.
    pub name: Text,
    /// The name that links it across languages and translation units.
    pub symbol: Option<Text>,
    /// What a caller must take it for, if its front end can say. Equal texts are compatible.
    pub signature: Option<Text>,
    /// The user's function that this is an instance of, or a closure inside.
    pub source: Option<SourceFunctionId>,
    pub role: Role,
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Ordinary,
    /// One step of a generated caller, named after the function that it calls. The stack of a fault
    /// starts at the innermost one. If a proof cannot analyse it, the proof goes on as if it never
    /// returned, and what called it waits for it.
    Operation(Text),
    /// Strings operations together for concrete runs. No proof calls it.
    Sequence,
    /// For a proof, gives the variables that its arguments point to any state of the invariant. If
    /// that is `frozen`, nothing may change it. Runs execute the body.
    Produce {
        invariant: Text,
        frozen: bool,
    },
    /// For a proof, takes away all that its arguments and the globals in its body reach, and adds that
    /// state to the invariant. Runs execute the body, and the variables outlive their functions.
    Consume(Text),
    /// For a proof, returns a guess at the least number that the invariant allows in one word, or else the largest
    /// number. It takes whether only a leak would explain a smaller one, the address of the word, and the
    /// invariant's variables. Any number would be right. No run calls it.
    Least(Text),
    /// A copy, made by the clean-up passes, of a function that a contract calls. It claims nothing,
    /// and each definition that it calls claims cells afresh.
    Checker,
    /// A checker, compiled to an inductive definition.
    Definition,
    /// Stands for the caller of an export: it builds the arguments, or is a function among them. If it
    /// `guesses`, a fault in its runs may be the fault of an inferred precondition.
    Caller {
        guesses: bool,
    },
}

impl Role {
    pub fn is_operation(&self) -> bool {
        matches!(self, Role::Operation(_))
    }

    pub fn is_caller(&self) -> bool {
        matches!(self, Role::Caller { .. })
    }
}

/// Registers may be assigned many times, and start uninitialised. The entry is the first block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub params: Vec<Reg>,
    /// The size of the returned value.
    pub result: Option<u8>,
    pub registers: PrimaryMap<Reg, Register>,
    pub slots: PrimaryMap<SlotId, Slot>,
    pub blocks: PrimaryMap<BlockId, Block>,
}

impl Body {
    pub fn entry(&self) -> BlockId {
        BlockId::from_u32(0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub size: u8,
    /// The user's variable that it holds. Even when dead, such a register keeps what it points to
    /// from leaking, until it is assigned `Uninit` at the end of its scope.
    pub variable: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub ty: TypeId,
    pub align: u64,
    /// The user's variable that it holds; none for a temporary, or a variable of a model.
    pub variable: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// The terminator's span.
    pub span: SpanId,
}
