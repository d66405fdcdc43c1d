//! The kinds of fault.

use serde::{Deserialize, Serialize};

/// A kind of fault. Its name is part of the interface with users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Code {
    NullDeref,
    UseAfterFree,
    DoubleFree,
    InvalidFree,
    MismatchedFree,
    UseAfterScope,
    OutOfBounds,
    UninitRead,
    InvalidValue,
    MemoryLeak,
    FfiMismatch,
    BrokenInvariant,
    AssertionFailure,
    Aliasing,
    DataRace,
    Misaligned,
}

impl Code {
    pub const ALL: [Code; 16] = [
        Code::NullDeref,
        Code::UseAfterFree,
        Code::DoubleFree,
        Code::InvalidFree,
        Code::MismatchedFree,
        Code::UseAfterScope,
        Code::OutOfBounds,
        Code::UninitRead,
        Code::InvalidValue,
        Code::MemoryLeak,
        Code::FfiMismatch,
        Code::BrokenInvariant,
        Code::AssertionFailure,
        Code::Aliasing,
        Code::DataRace,
        Code::Misaligned,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Code::NullDeref => "null-deref",
            Code::UseAfterFree => "use-after-free",
            Code::DoubleFree => "double-free",
            Code::InvalidFree => "invalid-free",
            Code::MismatchedFree => "mismatched-free",
            Code::UseAfterScope => "use-after-scope",
            Code::OutOfBounds => "out-of-bounds",
            Code::UninitRead => "uninit-read",
            Code::InvalidValue => "invalid-value",
            Code::MemoryLeak => "memory-leak",
            Code::FfiMismatch => "ffi-mismatch",
            Code::BrokenInvariant => "broken-invariant",
            Code::AssertionFailure => "assertion-failure",
            Code::Aliasing => "aliasing",
            Code::DataRace => "data-race",
            Code::Misaligned => "misaligned",
        }
    }

    pub fn from_name(name: &str) -> Option<Code> {
        Code::ALL.into_iter().find(|code| code.name() == name)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
