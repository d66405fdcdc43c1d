//! One check, from the request to the exit status.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use shapecheck_analysis as analysis;
use shapecheck_ir::Program;

use crate::cli::{Emit, Input, Request, SetDomain, Task, Technique};
use crate::error::{Error, Result};
use crate::output::{self, Build, Package, Terminal};
use crate::{STACK_SIZE, c, cargo};

/// What is to be checked.
pub struct Subject {
    pub program: Program,
    pub build: Build,
    /// Paths are shown relative to this.
    pub root: PathBuf,
    /// The selected targets; none for plain C.
    pub packages: Vec<Package>,
}

pub fn run(request: &Request) -> Result<ExitCode> {
    let (start, options) = (Instant::now(), &request.options);
    let terminal = Terminal::new(options);
    let threads = options.jobs.map(usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    pool.stack_size(STACK_SIZE).build_global().map_err(Error::new)?;

    let mut subject = match &request.input {
        Input::Cargo(arguments) => cargo::load(arguments, options, &terminal)?,
        Input::C(arguments) => c::load(arguments, options, &terminal)?,
    };
    let program = &mut subject.program;
    if options.emit != Some(Emit::RawIr) {
        shapecheck_ir::verify(program).map_err(Error::internal)?;
    }
    if let Some(stage) = options.emit {
        if stage == Emit::Ir {
            shapecheck_ir::passes::clean_up(program);
        }
        drop(terminal);
        output::to_stdout(program.to_string().trim_end());
        return Ok(ExitCode::SUCCESS);
    }

    let uses = |technique| !options.without.contains(&technique);
    let techniques = analysis::Techniques {
        clumping: uses(Technique::Clumping),
        guided_join: uses(Technique::GuidedJoin),
        decomposition: uses(Technique::Decomposition),
        set_domain: match options.set_domain {
            SetDomain::Linear => analysis::SetDomain::Linear,
            SetDomain::Bdd => analysis::SetDomain::Bdd,
        },
    };
    let settings = analysis::Options { threads, techniques, ..Default::default() };
    let outcome = analysis::check(program, &settings, &|progress| {
        terminal.count("Checking", progress.done, progress.total, &progress.root);
    });
    drop(terminal);
    if !outcome.invalid_checkers.is_empty() {
        output::present_invalid_checkers(&subject, &outcome, options.message_format);
        return Ok(ExitCode::from(2));
    }
    if options.stats {
        output::present_stats(&outcome);
    }
    if request.task == Task::Shapes {
        output::present_shapes(&subject, &outcome, request, start.elapsed())?;
        return Ok(ExitCode::SUCCESS);
    }
    let has_error = output::present(&subject, &outcome, request, start.elapsed())?;
    Ok(ExitCode::from(u8::from(has_error)))
}
