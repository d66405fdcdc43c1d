//! Where code came from: files, spans and the functions that get verdicts.

use std::path::PathBuf;

use crate::{FileId, SourceFunctionId, SpanId, Text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceFile {
    /// Absolute for a real file; any name for a model.
    pub path: PathBuf,
    pub origin: Origin,
}

impl SourceFile {
    /// Whether it is real code that is not the user's, and no model.
    pub fn is_dependency(&self) -> bool {
        self.origin == Origin::Library && self.path.is_absolute()
    }
}

/// Findings are only ever placed in [`Origin::User`] files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Part of a selected package.
    User,
    /// A dependency, a system header or a model.
    Library,
}

/// Both count from 1. A column counts Unicode scalar values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: Position,
    /// Exclusive.
    pub end: Position,
    /// The function that answers for this code. A closure's code names its parent. A generated
    /// caller names the method that it is calling, and points at that method's signature.
    pub function: Option<SourceFunctionId>,
    /// The call that this code was inlined into. Front ends leave it empty.
    pub inlined_at: Option<SpanId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    C,
}

/// A function of a selected package, as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceFunction {
    /// As the report prints it: `Queue::<T>::pop`.
    pub name: Text,
    pub language: Language,
    /// Its signature.
    pub span: SpanId,
    /// Whether it gets a verdict. The others only lend their names to traces.
    pub checked: bool,
    /// Whether it is listed, as unproved, even when no root reaches it.
    pub exported: bool,
    /// Why the front end cannot vouch for it: it could not be read, or some callers are not
    /// modelled. Such a function is always listed, and never proved.
    pub gap: Option<Text>,
}
