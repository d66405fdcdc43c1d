//! Reads Rust crates through the user's own rustc, and lowers them to the heap IR.

mod client;
mod contracts;
pub mod lowering;
pub mod model;
pub mod sources;
pub mod store;
mod survey;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shapecheck_ir::Program;

pub use crate::client::Clients;
use crate::lowering::Lowerer;
use crate::sources::Sources;
use crate::store::Store;
use crate::survey::Survey;

/// One rustc command that cargo ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    pub rustc: PathBuf,
    /// Without the program's name.
    pub args: Vec<String>,
    /// Set on top of this process's environment when the command is run again.
    pub env: Vec<(String, String)>,
    pub cwd: PathBuf,
    /// Whether the user asked for this crate to be checked. Build scripts never are.
    pub selected: bool,
}

/// Why nothing could be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { message: message.into() }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub assume_malloc_succeeds: bool,
}

/// Adds the selected crates to `program`: their functions, all that those call, and the roots that
/// stand for every safe caller. What rustc prints is kept in `scratch` for later runs.
pub fn lower(
    invocations: &[Invocation],
    scratch: &Path,
    options: Options,
    program: &mut Program,
) -> Result<Clients, Error> {
    let store = Store::new(invocations, lowering::MODELS, scratch, program.target)?;
    let Some(store) = store.filter(Store::has_unsafe_code) else { return Ok(Clients::default()) };
    store.read_models()?;
    let survey = Survey::new(&store);
    let sources = Sources::new(&survey, program);
    let mut lowerer = Lowerer::new(&store, &sources, program, options.assume_malloc_succeeds);
    let clients = client::write(&survey, &mut lowerer);
    lowerer.finish();
    Ok(clients)
}
