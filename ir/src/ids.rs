//! Indices into the tables of a program. Each prints as the text form spells it.

use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// A basic block of one body.
    BlockId = "b";
    /// A register of one body.
    Reg = "r";
    /// A stack slot of one body.
    SlotId = "s";
    /// A function of the program.
    FunctionId = "fn";
    /// A static block of the program.
    GlobalId = "g";
    /// A source type.
    TypeId = "t";
    /// A source file.
    FileId = "file";
    /// A range of source text.
    SpanId = "span";
    /// A function as the user wrote it, of which the program may hold many instances.
    SourceFunctionId = "src";
}
