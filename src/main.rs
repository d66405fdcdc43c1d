//! `cargo shapecheck`. Under other names this binary is also the rustc wrapper and the C compiler
//! shim of the builds that it starts.

mod c;
mod cache;
mod cargo;
mod check;
mod cli;
mod error;
mod exclusion;
mod explain;
mod files;
mod html;
mod judgement;
mod levels;
mod output;
mod partition;
mod pictures;
mod project;
mod published;
mod reproduce;
mod rerun;
mod results;
mod settings;
mod shapes;
mod side_files;
mod targets;
mod termination;
mod tokens;

use std::process::ExitCode;

use crate::cli::Action;
use crate::error::Error;
use crate::explain::Page;

/// Most of the analysis is copying small states.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The front ends and the analysis recurse as deeply as their input nests. Only what is used of a
/// stack is backed by memory.
const STACK_SIZE: usize = if cfg!(target_pointer_width = "64") { 1 << 28 } else { 1 << 26 };

fn main() -> ExitCode {
    let result = cargo::run_as_tool().unwrap_or_else(|| {
        output::start_log();
        let request = match cli::parse()? {
            Action::Check(request) => request,
            Action::Usage(message) => return Ok(output::usage(&message)),
            Action::Explain(lint) => {
                output::to_stdout(&lint.map_or_else(explain::index, |it| Page::of(it).to_string()));
                return Ok(ExitCode::SUCCESS);
            }
        };
        termination::watch_signals();
        let worker = std::thread::Builder::new().stack_size(STACK_SIZE);
        let worker = worker.spawn(move || check::run(&request));
        let worker =
            worker.map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|_| Err(Error::internal("it panicked")))
    });
    output::finish(result)
}
