//! One check, from the request to the exit status.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use shapecheck_analysis::{self as analysis, Budget, Outcome, Referee, Store};
use shapecheck_driver::{Compiler, Inputs};
use shapecheck_interp::script::{self, Script};
use shapecheck_ir::Program;

use crate::cache::{Cache, Roots};
use crate::cli::{Emit, Options, Request, SetDomain, Task, Technique};
use crate::error::{Error, Result};
use crate::output::{self, Build, Diagnostic, Package, Sources, Terminal};
use crate::partition::{Part, Splitter};
use crate::pictures::Gallery;
use crate::project::Project;
use crate::rerun::Programs;
use crate::results::{Place, Results};
use crate::settings::Settings;
use crate::{STACK_SIZE, exclusion, html, judgement, reproduce, shapes, targets};

/// What is to be checked.
pub struct Subject {
    pub program: Program,
    /// What makes programs of its runs, and compiles those. Plain C has neither.
    pub script: Script,
    pub compiler: Option<Compiler>,
    pub build: Build,
    /// Paths are shown relative to this.
    pub root: PathBuf,
    /// The selected targets; none for plain C.
    pub packages: Vec<Package>,
    /// Where Rust and C disagree about a symbol.
    pub mismatches: Vec<shapecheck_ir::interface::Mismatch>,
    /// The Rust sources, if none has unsafe code. They are then no part of the program.
    pub safe_files: Vec<PathBuf>,
    /// What was read for it after the build.
    pub inputs: Inputs,
}

/// The runs that confirm the findings of one subject.
struct Runs<'a> {
    programs: Programs<'a>,
    outcome: &'a Outcome,
    results: &'a Results,
}

struct Check<'a> {
    request: &'a Request,
    project: Project<'a>,
    how: analysis::Options,
    cache: Option<Cache>,
    start: Instant,
}

pub fn run(request: &Request) -> Result<ExitCode> {
    let (start, options) = (Instant::now(), &request.options);
    let terminal = Terminal::new(options);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.map_or(0, usize::from));
    pool.stack_size(STACK_SIZE).build_global().map_err(|error| {
        Error::new(format!("cannot start its threads: {error}; ask for fewer with `-j`"))
    })?;

    options.html.as_deref().map_or(Ok(()), html::require_room)?;
    let project = Project::open(&request.input, options, &terminal)?;
    let how = analysis_options(options, project.settings());
    // Whoever measures or traces the analysis wants it to run.
    let is_watched = options.stats || std::env::var_os("SHAPECHECK_LOG").is_some();
    let cache = project.cache().filter(|_| !options.no_cache && !is_watched);
    Check { request, project, how, cache, start }.run(terminal)
}

fn analysis_options(options: &Options, settings: &Settings) -> analysis::Options {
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
    analysis::Options { threads: options.jobs.map(usize::from), techniques, budget }
}

impl Check<'_> {
    fn run(&self, terminal: Terminal) -> Result<ExitCode> {
        let (task, options) = (&self.request.task, &self.request.options);
        let is_plain = matches!(task, Task::Check) && !options.needs_program();
        let how = (self.how.techniques, self.how.budget, options.assume_malloc_succeeds);
        let cache = self.cache.as_ref().filter(|_| is_plain);
        let unchanged = cache.and_then(|cache| self.project.unchanged(cache, &format!("{how:?}")));
        if let Some(results) = unchanged.as_ref().and_then(|it| it.results()) {
            drop(terminal);
            self.tell("Fresh", "nothing has changed since the last check");
            return self.present(&results, None, &[], None);
        }

        let mut subjects = self.project.load(options, &terminal)?;
        let mut raw = Vec::new();
        for Subject { program, compiler, .. } in &mut subjects {
            exclusion::apply(program, self.project.settings());
            raw.push((options.shows_runs() || compiler.is_some()).then(|| program.clone()));
            script::strip(program);
            if options.emit != Some(Emit::RawIr) {
                shapecheck_ir::verify(program).map_err(Error::internal)?;
            }
        }
        if let Some(stage @ (Emit::Ir | Emit::RawIr)) = options.emit {
            drop(terminal);
            for Subject { program, .. } in &mut subjects {
                if stage == Emit::Ir {
                    shapecheck_analysis::prepare(program);
                }
                output::to_stdout(program.to_string().trim_end());
            }
            return Ok(ExitCode::SUCCESS);
        }

        let (outcomes, part) = self.analyse(&mut subjects, &raw, terminal)?;
        let checked = || subjects.iter().zip(&outcomes);
        let each: Vec<_> = checked().map(|(subject, it)| Results::new(subject, it)).collect();
        let (results, origins) =
            targets::merge(&each).ok_or_else(|| Error::internal("there is no subject"))?;
        if let Some((subject, outcome)) = checked().find(|(_, it)| !it.invalid_checkers.is_empty())
        {
            let diagnostics: Vec<_> = (outcome.invalid_checkers.iter())
                .map(|it| {
                    Diagnostic::of_invalid_checker(
                        &it.message,
                        Place::of(&subject.program, it.span),
                    )
                })
                .collect();
            output::diagnostics(&Sources::new(&results), &diagnostics, options.message_format);
            return Ok(ExitCode::from(2));
        }
        if let Some(unchanged) = unchanged {
            let mut inputs = Inputs::default();
            subjects.iter().for_each(|subject| inputs.add(subject.inputs.clone()));
            unchanged.keep(&inputs, &results);
        }
        if options.stats {
            outcomes.iter().for_each(|outcome| output::stats(&outcome.stats));
        }
        if let Task::Shapes = task {
            // The targets mostly agree, and one set of checkers is what can be pasted.
            let mut sources =
                checked().map(|(it, outcome)| shapes::print(&it.program, &outcome.shapes));
            output::shapes(&sources.rfind(|it| !it.is_empty()).unwrap_or_default(), &results);
        }
        let runs =
            raw.into_iter().flatten().filter(|_| options.shows_runs()).zip(checked()).zip(&each);
        let runs: Vec<_> = runs
            .map(|((raw, (subject, outcome)), results)| Runs {
                programs: Programs::new(raw, &subject.program, &subject.script),
                outcome,
                results,
            })
            .collect();
        let gallery = (options.html.is_some() || options.emit == Some(Emit::Dot))
            .then(|| Gallery::new(runs.iter().map(|it| (&it.programs, it.outcome)), &origins));
        if let Some(gallery) = gallery.as_ref().filter(|_| options.emit == Some(Emit::Dot)) {
            output::to_stdout(&gallery.to_dot(&results));
            return Ok(ExitCode::SUCCESS);
        }
        self.present(&results, part.as_ref(), &runs, gallery.as_ref())
    }

    fn analyse(
        &self,
        subjects: &mut [Subject],
        raw: &[Option<Program>],
        terminal: Terminal,
    ) -> Result<(Vec<Outcome>, Option<Part>)> {
        let total: usize = subjects.iter().map(|subject| subject.program.roots.len()).sum();
        let cache = self.cache.as_ref().filter(|_| total > 0);
        let roots = cache.and_then(Roots::new);
        let cached = roots.as_ref().map(|roots| roots as &dyn Store);
        let splitter = self.request.options.partition.map(|it| Splitter::new(it, cached));
        let store: Option<&dyn Store> = match (&self.request.task, &splitter) {
            (Task::Merge(parts), _) => Some(parts),
            (_, Some(splitter)) => Some(splitter),
            (_, None) => cached,
        };
        let mut outcomes = Vec::new();
        for (Subject { program, script, compiler, mismatches, .. }, raw) in
            subjects.iter_mut().zip(raw)
        {
            let rustc = raw.as_ref().zip(compiler.as_ref());
            let rustc = rustc.map(|(raw, compiler)| reproduce::Rustc::new(raw, script, compiler));
            let referee = rustc.as_ref().map(|it| it as &dyn Referee);
            let mut outcome =
                analysis::check_with(program, &self.how, store, referee, &|progress| {
                    terminal.count("Checking", progress.done, progress.total, &progress.root);
                });
            if let Some(failure) = rustc.and_then(|it| it.failure.into_inner()) {
                return Err(Error::new(format!("cannot compile the run of a fault: {failure}")));
            }
            crate::cargo::boundary::explain(mismatches, program, &mut outcome);
            outcomes.push(outcome);
        }
        drop(terminal);
        if let Task::Merge(parts) = &self.request.task {
            parts.require_complete()?;
        }
        let stats = || outcomes.iter().flat_map(|outcome| &outcome.stats);
        let reused: usize = stats().map(|root| root.reused).sum();
        if roots.is_some() && reused > 0 {
            let total: usize = stats().map(|root| root.obligations).sum();
            self.tell("Fresh", &format!("{reused} of {total} obligations"));
        }
        cache.inspect(|cache| cache.delete_old_entries());
        Ok((outcomes, splitter.map(|it| it.into_part(&self.request.arguments))))
    }

    fn present(
        &self,
        results: &Results,
        part: Option<&Part>,
        runs: &[Runs],
        gallery: Option<&Gallery>,
    ) -> Result<ExitCode> {
        let options = &self.request.options;
        let sources = Sources::new(results);
        let judgement = judgement::judge(&sources, &self.project, self.request)?;
        if let Some(path) = &options.sarif {
            output::sarif::write(path, results, &judgement.diagnostics)?;
        }
        if let (Some(folder), Some(gallery)) = (&options.html, gallery) {
            html::write(folder, results, gallery)?;
        }
        let mut tests = Vec::new();
        if let Some(folder) = options.emit_tests.as_ref().map(Option::as_deref) {
            for Runs { programs, outcome, results } in runs {
                tests.extend(reproduce::write(programs, outcome, results, &self.project, folder)?);
            }
        }
        if let Some(path) = &options.report {
            output::report::write(path, results, &judgement, part)?;
        }
        let mut has_error = false;
        // A part is judged when it is merged.
        if !matches!(self.request.task, Task::Shapes) && part.is_none() {
            has_error =
                output::diagnostics(&sources, &judgement.diagnostics, options.message_format);
            if options.verbose > 0 {
                output::assumptions(results);
            }
        }
        tests.iter().for_each(|(verb, text)| output::status(verb, text));
        if let Some(folder) = options.html.as_ref().filter(|_| !options.quiet) {
            output::status("Wrote", &folder.join("index.html").to_string_lossy());
        }
        match part {
            _ if options.quiet => {}
            Some(part) => {
                output::status("Finished", &format!("{part}; `merge` gives the verdicts"))
            }
            None => output::summary(results, &judgement, self.start.elapsed()),
        }
        Ok(ExitCode::from(u8::from(has_error)))
    }

    /// Says something only with `-v`.
    fn tell(&self, verb: &str, text: &str) {
        if self.request.options.verbose > 0 {
            output::status(verb, text);
        }
    }
}
