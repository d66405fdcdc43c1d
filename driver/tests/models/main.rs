//! Holds each model of std against the real function. `tests/README.md` says how to write a case.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;

use self::coverage::Models;
use self::table::{Case, Leeway, Table};

mod coverage;
mod interpreted;
mod native;
#[expect(dead_code, reason = "other tests use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod table;

/// What a run did, in order: its callbacks, its drops, its results and whether it panicked.
type Log = Vec<String>;

#[test]
fn every_model_does_what_std_does() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let models = Models::read(&here.join("models"));
    let wanted = std::env::var("SHAPECHECK_TABLES").ok();
    let mut tables = Table::read_all(&here.join("tests/models/cases"));
    tables.retain(|it| wanted.as_ref().is_none_or(|names| names.split(',').any(|n| n == it.name)));
    assert!(!tables.is_empty(), "no table has that name");

    let outcomes: Vec<_> = tables.par_iter().map(|table| compare(table, &models)).collect();
    let (mut failures, mut entered) = (Vec::new(), BTreeSet::new());
    for outcome in outcomes {
        failures.extend(outcome.failures);
        entered.extend(outcome.entered);
    }
    if wanted.is_none() {
        failures.extend(models.complaints(&entered, include_str!("not_compared.txt")));
    }
    assert!(failures.is_empty(), "{}\n{} failures", failures.join("\n"), failures.len());
}

#[derive(Default)]
struct Outcome {
    failures: Vec<String>,
    /// The functions of the models that some case called, by their indices.
    entered: BTreeSet<usize>,
}

fn compare(table: &Table, models: &Models) -> Outcome {
    let folder = support::folder(&format!("models-{}", table.name));
    let (source, start) = (table.source(), std::time::Instant::now());
    let mut outcome = Outcome::default();
    let libraries = native::Libraries::build(&folder, &table.libraries);
    let real = match native::runs(&folder, &source, &libraries, &table.cases) {
        Ok(real) => real,
        Err(error) => return Outcome { failures: vec![error], ..outcome },
    };
    let program = interpreted::Program::new(&folder, &source, &libraries, models);
    let mut uses_leeway = BTreeMap::<usize, bool>::new();
    for (case, runs) in table.cases.iter().zip(&real) {
        let (mut failure, mut has_used_leeway) = (None, false);
        for run in runs {
            let model = program.run(run.plan, &mut outcome.entered);
            has_used_leeway |= model.log != run.log;
            if !agree(case, run, &model) {
                failure = Some(difference(run, &model));
                break;
            }
        }
        if case.leeway.is_a_gap() {
            *uses_leeway.entry(case.line).or_default() |= has_used_leeway;
        }
        let Case { line, setup, calls, .. } = case;
        let place = format!("{}.txt:{line}: {setup} {calls}", table.name);
        outcome.failures.extend(failure.map(|failure| format!("{place}\n    {failure}")));
    }
    for (line, _) in uses_leeway.into_iter().filter(|it| !it.1) {
        outcome
            .failures
            .push(format!("{}.txt:{line} agrees exactly, so remove its mark", table.name));
    }
    let count: usize = real.iter().map(Vec::len).sum();
    println!("{}: {} cases, {count} runs, {:.1?}", table.name, table.cases.len(), start.elapsed());
    outcome
}

fn agree(case: &Case, real: &native::Run, model: &interpreted::Run) -> bool {
    if model.trouble.is_some() || model.is_approximate && !case.may_approximate {
        return false;
    }
    let is_result = |event: &&String| event.starts_with("= ") || event.starts_with("panicked ");
    let sorted = |log: &Log| {
        let mut log = log.clone();
        log.sort();
        log
    };
    match case.leeway {
        Leeway::None => real.log == model.log,
        Leeway::Unordered => sorted(&real.log) == sorted(&model.log),
        Leeway::DropsMove => {
            let others = |log: &Log| {
                Vec::from_iter(log.iter().filter(|it| !it.starts_with("drop ")).cloned())
            };
            others(&real.log) == others(&model.log) && sorted(&real.log) == sorted(&model.log)
        }
        Leeway::Differs => {
            real.is_disturbed
                || real.log.iter().filter(is_result).eq(model.log.iter().filter(is_result))
        }
    }
}

fn difference(real: &native::Run, model: &interpreted::Run) -> String {
    let trouble = model.trouble.as_deref().or(model.is_approximate.then_some("it is approximate"));
    let same = real.log.iter().zip(&model.log).take_while(|(a, b)| a == b).count();
    format!(
        "with {}: {}\n    both:  {}\n    std:   {}\n    model: {}",
        real.description,
        trouble.unwrap_or("the logs differ"),
        real.log[..same].join(", "),
        real.log[same..].join(", "),
        model.log[same..].join(", "),
    )
}
