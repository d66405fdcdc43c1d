//! Checks a heap IR program and returns verdicts as data.
//!
//! Each root is run concretely, which finds faults and samples heaps; then the shape analysis tries
//! a proof; then, if that leaves anything open, many more runs look for the fault. This crate knows
//! neither Rust nor C, and does no I/O.

mod allowance;
mod findings;
mod obligations;
mod outcome;
mod referee;
mod root;
mod settings;
mod slice;
mod store;
#[cfg(test)]
mod tests;
mod verdicts;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use rayon::prelude::*;
use shapecheck_ir::facts::Facts;
use shapecheck_ir::references::References;
use shapecheck_ir::{InvalidChecker, Program, Root, passes};
pub use shapecheck_logic::{SetDomain, Shape, ShapeCall, ShapeField, ShapeRule, ShapeTerm};
use shapecheck_prove::Proof;
pub use shapecheck_prove::{Effort, Techniques};
pub use shapecheck_refute::Replay;

use allowance::Allowance;
use obligations::Tasks;
pub use outcome::{
    CauseKind, Certainty, Finding, FunctionVerdict, Outcome, RootCause, Step, StepKind, Verdict,
};
pub use referee::{Referee, Review, Reviewer};
use root::{RootResult, Start, check_root, culprits_of};
pub use settings::{Budget, RootStats};
use slice::Slice;
pub use store::{Lemma, Lookup, Record, Store};

/// Calls nest as deeply in the analysis as they do in the program.
const STACK_BYTES: usize = 256 << 20;

const INTERNAL_ERROR: &str = "an internal error in shapecheck; please report it";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How many roots to check at once; by default, one for each core.
    pub threads: Option<usize>,
    pub techniques: Techniques,
    pub budget: Budget,
}

/// Sent when the check of a root starts, and when it ends.
#[derive(Clone, Debug)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    pub root: String,
}

/// Cleans up `program`, and writes a caller for each export. Gives the functions that cannot be checkers.
pub fn prepare(program: &mut Program) -> Vec<InvalidChecker> {
    passes::clean_up(program, shapecheck_interp::compute_contents);
    shapecheck_infer::write_callers(program);
    passes::compile_checkers(program)
}

/// Prepares `program`, which must pass the verifier, and checks all its roots.
pub fn check(
    program: &mut Program,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome {
    check_with(program, options, None, None, progress)
}

/// The same, but a root whose result `store` has is not checked again, and a run confirms a fault only
/// if `referee` accepts it.
pub fn check_with(
    program: &mut Program,
    options: &Options,
    store: Option<&dyn Store>,
    referee: Option<&dyn Referee>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.unwrap_or(0))
        .stack_size(STACK_BYTES)
        .build();
    // Inlining erases calls, and verdicts follow the calls that the user wrote.
    let written = References::from_roots(program);
    let invalid_checkers = match &pool {
        Ok(pool) => pool.install(|| prepare(program)),
        Err(_) => prepare(program),
    };
    if !invalid_checkers.is_empty() {
        return Outcome { invalid_checkers, ..Outcome::default() };
    }
    let facts = Facts::new(program);
    let allowances = Allowance::of_roots(&facts, options.budget);
    let groups = cases_together(&facts);

    let done = AtomicUsize::new(0);
    let total = program.roots.len();
    let check_one = |index: usize, start: &Start, rank: usize| {
        let root = &program.roots[index];
        let report = |done| progress(Progress { done, total, root: root.name.to_string() });
        report(done.load(Ordering::Relaxed));
        let began = Instant::now();
        let store = store.map(|store| (store, rank));
        let check = || check_slice(program, root, start, store);
        let (result, proved) = catch_unwind(AssertUnwindSafe(check))
            .unwrap_or_else(|_| (abandoned(INTERNAL_ERROR), 0));
        let obligations = root.obligations.len().max(1);
        report(done.fetch_add(1, Ordering::Relaxed) + 1);
        let stats = RootStats {
            root: root.name.to_string(),
            effort: result.proof.stats,
            attempts: result.attempts,
            obligations,
            reused: obligations - proved,
            time: began.elapsed(),
        };
        (result, stats)
    };
    let check_cases = |(rank, cases): (usize, &Vec<usize>)| {
        let (techniques, allowance) = (options.techniques, allowances[cases[0]]);
        let first =
            check_one(cases[0], &Start { techniques, allowance, culprits: BTreeSet::new() }, rank);
        let start = Start {
            techniques,
            allowance: allowance.for_further_case(&first.0.proof, cases.len()),
            culprits: culprits_of(program, &program.roots[cases[0]], &first.0.proof),
        };
        let further = cases[1..].par_iter().with_max_len(1);
        let mut results: Vec<_> = further.map(|&at| (at, check_one(at, &start, rank))).collect();
        results.push((cases[0], first));
        results
    };
    // Costly roots lie side by side, so none may wait in the batch of another.
    let check_all =
        || groups.par_iter().enumerate().with_max_len(1).flat_map_iter(check_cases).collect();
    let checked: BTreeMap<usize, _> = match pool {
        Ok(pool) => pool.install(check_all),
        Err(_) => check_all(),
    };
    let (results, stats): (Vec<RootResult>, _) = checked.into_values().unzip();
    Outcome { stats, ..verdicts::assemble(&facts, &written, &results, referee) }
}

/// The roots, largest first. The cases of one type stay together, in their order.
fn cases_together(facts: &Facts<'_>) -> Vec<Vec<usize>> {
    let roots = &facts.program.roots;
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut firsts = BTreeMap::new();
    for (index, root) in roots.iter().enumerate() {
        let is_case = !root.obligations.is_empty();
        let first = if is_case { *firsts.entry(&root.name).or_insert(index) } else { index };
        groups.entry(first).or_default().push(index);
    }
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    groups.sort_by_cached_key(|cases| Reverse(facts.instructions_near(roots[cases[0]].function)));
    groups
}

/// `store` comes with the root's rank. Also gives how many obligations had to be proved.
fn check_slice(
    program: &Program,
    root: &Root,
    start: &Start,
    store: Option<(&dyn Store, usize)>,
) -> (RootResult, usize) {
    let slice = &Slice::new(program, root);
    let store = store.map(|(store, rank)| (store, store::key(slice, start), rank));
    let lookup =
        store.as_ref().map_or(Lookup::Unknown, |(store, key, rank)| store.look_up(key, *rank));
    let (record, attempts, proved) = match lookup {
        Lookup::Known(record) => (*record, 0, 0),
        Lookup::Elsewhere => {
            return (abandoned("another partition checks it"), root.obligations.len().max(1));
        }
        Lookup::Unknown => {
            let facts = Facts::new(&slice.program);
            let tasks = Tasks::new(&facts, store.as_ref().map(|it| it.0));
            let check = || check_root(&tasks, start);
            let RootResult { proof, witnesses, attempts } =
                catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| abandoned(INTERNAL_ERROR));
            let record = Record { proof, witnesses };
            store.inspect(|(store, key, _)| store.keep(key, &record));
            (record, attempts, if root.obligations.is_empty() { 1 } else { tasks.proved() })
        }
    };
    let mut result = RootResult { proof: record.proof, witnesses: record.witnesses, attempts };
    slice.restore(program, &mut result);
    (result, proved)
}

fn abandoned(reason: &str) -> RootResult {
    RootResult { proof: Proof::abandoned(reason.into()), witnesses: Vec::new(), attempts: 0 }
}
