//! Lowers C to the heap IR.
//!
//! [`Unit::read`] runs the build's own compiler to preprocess a file, then parses and types it.
//! [`link`] adds to a program whatever its symbols and roots need from those units, and from the
//! models of the C library. Both recurse as deeply as the source nests, so call them on a thread
//! with a large stack. This crate knows neither Rust nor abstract domains.

mod checkers;
mod columns;
mod compiler;
mod contracts;
mod declared;
mod dialect;
mod effects;
mod entry;
mod exports;
mod folded;
mod globals;
mod interface;
mod limits;
mod link;
mod lower;
mod models;
mod source_map;
mod spelling;
mod types;
mod unit;

use std::fmt;
use std::path::PathBuf;

pub use compiler::CompileCommand;
pub use declared::Declarations;
pub use interface::interface;
pub use link::{Options, link, list_unread};
pub use models::Models;
pub use unit::Unit;

/// Why a file gave no [`Unit`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Error {
    /// The user must mend something: the compiler or the file is missing, or does not compile.
    Invalid(String),
    /// The compiler accepts the file, but this crate cannot read it. See [`list_unread`].
    Unreadable { file: PathBuf, reason: String },
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Invalid(message) => formatter.write_str(message),
            Error::Unreadable { file, reason } => write!(formatter, "{}: {reason}", file.display()),
        }
    }
}

impl std::error::Error for Error {}
