//! Reads Rust crates through the user's own rustc, and lowers them to the heap IR.

mod api;
mod contracts;
pub mod lowering;
pub mod model;
mod obligations;
pub mod sources;
pub mod store;

use std::path::{Path, PathBuf};

pub use shapecheck_dump::{
    Answer, Compiler, CrateCommand, Expansion, Inputs, Invocation, Source, digest, file_digest,
    sealed,
};
use shapecheck_interp::script::Script;
use shapecheck_ir::Program;
use shapecheck_ir::interface::Interface;

use crate::api::Api;
use crate::lowering::Lowerer;
pub use crate::obligations::Steps;
use crate::sources::Sources;
use crate::store::Store;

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

#[derive(Default)]
pub struct Lowered {
    pub steps: Steps,
    /// Turns their runs into programs.
    pub script: Script,
    /// What the crates share with C.
    pub interface: Interface,
    /// The sources, if they have no unsafe code. Then nothing is lowered.
    pub safe_files: Vec<PathBuf>,
    /// What rustc read to print them.
    pub inputs: Inputs,
}

/// Adds the selected crates to `program`: their functions, all that those call, and the steps that
/// stand for every safe caller. What rustc prints is kept in `scratch` for later runs.
pub fn lower(
    invocations: &[Invocation],
    scratch: &Path,
    options: Options,
    program: &mut Program,
) -> Result<Lowered, Error> {
    let selected = || invocations.iter().filter(|it| it.selected);
    let safe = |inputs| {
        let safe_files = selected().flat_map(|it| CrateCommand::new(it).sources()).collect();
        Ok(Lowered { safe_files, inputs, ..Lowered::default() })
    };
    if selected().all(Invocation::is_safe) {
        return safe(Inputs::default());
    }
    let Some(store) = Store::new(invocations, lowering::MODELS, scratch, program.target)? else {
        return Ok(Lowered::default());
    };
    if !store.has_unsafe_code() {
        return safe(store.inputs());
    }
    store.read_models()?;
    let api = Api::new(&store);
    let sources = Sources::new(&api, program);
    let mut lowerer = Lowerer::new(&store, &sources, program, options.assume_malloc_succeeds);
    let (steps, script) = obligations::write(&api, &mut lowerer);
    let interface = lowerer.finish();
    Ok(Lowered { steps, script, interface, safe_files: Vec::new(), inputs: store.inputs() })
}
