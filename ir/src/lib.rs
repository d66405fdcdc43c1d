//! The heap IR: control-flow graphs over registers and byte-addressed blocks of memory.
//!
//! Both front ends append to one [`Program`] and meet through its symbol table. They may emit naive
//! code, with every variable in a stack slot: the clean-up passes turn it into registers.
//! This crate knows neither Rust, nor C, nor abstract domains.

pub mod arithmetic;
mod builder;
mod checker;
mod code;
pub mod facts;
mod fault;
pub mod flow;
mod function;
mod ids;
mod instruction;
pub mod interface;
mod library;
mod measure;
pub mod passes;
mod program;
pub mod references;
mod root;
mod source;
pub mod spelling;
mod text;
mod types;
mod verify;
mod visit;

pub use builder::FunctionBuilder;
pub use checker::InvalidChecker;
pub use code::Code;
pub use fault::{Fault, Use, Violation};
pub use function::{Block, Body, Function, Register, Role, Slot};
pub use ids::{
    BlockId, FileId, FunctionId, GlobalId, Reg, SlotId, SourceFunctionId, SpanId, TypeId,
};
pub use instruction::{
    Access, Address, Allocator, BinaryOp, ChoiceKind, Comparison, Inst, ListQuery, Op, Operand,
    Terminator, UnaryOp,
};
pub use library::{Export, Library, Parameter, ParameterKind};
pub use measure::{Measure, ROOM, is_partial, only_where};
pub use program::{Contents, Global, Program, Target};
pub use root::{Obligation, Root};
pub use source::{Language, Origin, Position, SourceFile, SourceFunction, Span};
pub use text::{ParseError, parse};
pub use types::{DISCRIMINANT, Field, Type, TypeKind};
pub use verify::{VerifyError, verify};

/// A string that is cheap to clone.
pub type Text = std::sync::Arc<str>;
