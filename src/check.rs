//! One check, from the request to the exit status.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use shapecheck_analysis::{self as analysis, Budget};
use shapecheck_ir::Program;

use crate::cli::{Emit, Input, Request, SetDomain, Task, Technique};
use crate::error::{Error, Result};
use crate::output::{self, Build, Package, Terminal};
use crate::settings::Settings;
use crate::{STACK_SIZE, c, cargo, exclusion};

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

    let (mut subject, settings) = match &request.input {
        Input::Cargo(arguments) => {
            let prepared = cargo::Prepared::new(arguments, options, &terminal)?;
            (cargo::load(&prepared, options, &terminal)?, prepared.settings)
        }
        Input::C(arguments) => {
            let settings = Settings::of_file(arguments.settings.as_deref())?;
            (c::load(arguments, &settings, options, &terminal)?, settings)
        }
    };
    let program = &mut subject.program;
    exclusion::apply(program, &settings);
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
    let percent = options.budget.or(settings.budget());
    let budget = percent.map_or_else(Budget::default, |percent| Budget { percent: percent.get() });
    let how = analysis::Options { threads, techniques, budget };
    let outcome = analysis::check(program, &how, &|progress| {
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
        output::present_shapes(&subject, &outcome, request, &settings, start.elapsed())?;
        return Ok(ExitCode::SUCCESS);
    }
    let has_error = output::present(&subject, &outcome, request, &settings, start.elapsed())?;
    Ok(ExitCode::from(u8::from(has_error)))
}
