//! Checks each program in `tests/programs`, as a test of its own. `tests/README.md` is the manual.

mod command;
mod headers;
mod listing;
#[path = "../support/marks.rs"]
mod marks;
mod outcome;
mod program;
mod report;
mod scratch;
mod self_tests;
mod sites;
mod snapshot;
#[path = "../support/twins.rs"]
mod twins;
#[path = "../support/vendored.rs"]
mod vendored;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

use crate::listing::Entry;
use crate::outcome::Outcome;
use crate::program::Program;
use crate::scratch::Scratch;
use crate::snapshot::Snapshot;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let trial = |entry: Entry| Trial::test(entry.name.clone(), move || test(&entry));
    let trials = listing::entries(&root).into_iter().map(trial).chain(self_tests::trials());
    let mut arguments = Arguments::from_args();
    // A check spends a part of its time waiting for processes, which would leave the cores idle.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    arguments.test_threads.get_or_insert(2 * cores);
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

fn test(entry: &Entry) -> Result<(), Failed> {
    let snapshot = check(entry)?;
    snapshot.compare(&entry.snapshot_path())
}

/// Runs each form of the program, and fails on any outcome but the expected one. That comes before
/// the snapshot is compared, so blessing cannot accept a wrong answer.
fn check(entry: &Entry) -> Result<Snapshot, String> {
    let program = Program::read(entry)?;
    let mut snapshot = Snapshot::default();
    for &form in &program.forms {
        let scratch = Scratch::write(&program, form)?;
        for arguments in &program.headers.runs {
            let title = format!("{form} {}", arguments.join(" ")).trim_end().to_owned();
            let run = command::run(&program, &scratch.root, arguments);
            let outcome = Outcome::of(run.report.as_ref(), &scratch.marks);
            outcome::judge(outcome, form, &program.headers.known_misses)
                .and_then(|()| match &run.report {
                    Some(report) if program.headers.needs_every_marker => {
                        outcome::judge_every_marker(report, &scratch.marks)
                    }
                    _ => Ok(()),
                })
                .and_then(|()| match (&run.report, program.crate_root(&scratch.root)) {
                    (Some(report), Some(root)) => sites::judge(report, &scratch.root, &root),
                    _ => Ok(()),
                })
                .map_err(|problem| {
                    let kept = scratch.keep(&program);
                    let place = kept.display();
                    format!("{problem}\n\nThe run was `{title}`, in {place}:\n\n{}", run.stderr)
                })?;
            snapshot.add(&title, &run, &scratch.root);
        }
    }
    Ok(snapshot)
}
