//! Checks a heap IR program and returns verdicts as data.
//!
//! Each root is run concretely, which finds faults and samples heaps; then the shape analysis tries
//! a proof; then, if that leaves anything open, many more runs look for the fault. This crate knows
//! neither Rust nor C, and does no I/O.

mod allowance;
mod confirm;
mod counters;
mod domain;
mod doomed;
mod facts;
mod findings;
mod learn;
mod outcome;
mod prove;
mod root;
mod settings;
mod shape;
#[cfg(test)]
mod tests;
mod verdicts;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use rayon::prelude::*;
use shapecheck_ir::references::References;
use shapecheck_ir::{Program, Root};

use allowance::Allowance;
use facts::Facts;
pub use outcome::{Certainty, Finding, FunctionVerdict, Outcome, Step, StepKind, Verdict};
use prove::Proof;
use root::{RootResult, check_root};
pub use settings::{Budget, Effort, RootStats, SetDomain, Techniques};
pub use shape::{Shape, ShapeCall, ShapeField, ShapeRule, ShapeTerm};

/// Calls nest as deeply in the analysis as they do in the program.
const STACK_BYTES: usize = 256 << 20;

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

/// Cleans up `program`, which must pass the verifier, and checks all its roots.
pub fn check(
    program: &mut Program,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Outcome {
    // Inlining erases calls, and verdicts follow the calls that the user wrote.
    let written = References::from_roots(program);
    let invalid_checkers = shapecheck_ir::passes::clean_up(program);
    if !invalid_checkers.is_empty() {
        return Outcome { invalid_checkers, ..Outcome::default() };
    }
    let facts = Facts::new(program);

    let allowances = Allowance::of_roots(&facts, options.budget);
    let done = AtomicUsize::new(0);
    let total = program.roots.len();
    let check_one = |(root, &allowance): (&Root, &Allowance)| {
        let report = |done| progress(Progress { done, total, root: root.name.to_string() });
        report(done.load(Ordering::Relaxed));
        let start = Instant::now();
        let check = || check_root(&facts, root.function, options.techniques, allowance);
        let result = catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| RootResult {
            proof: Proof::abandoned("an internal error in shapecheck; please report it".into()),
            witnesses: Vec::new(),
            attempts: 0,
        });
        report(done.fetch_add(1, Ordering::Relaxed) + 1);
        let stats = RootStats {
            root: root.name.to_string(),
            effort: result.proof.stats,
            attempts: result.attempts,
            time: start.elapsed(),
        };
        (result, stats)
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.unwrap_or(0))
        .stack_size(STACK_BYTES)
        .build();
    let (results, stats): (Vec<RootResult>, _) = match pool {
        Ok(pool) => {
            pool.install(|| program.roots.par_iter().zip(&allowances).map(check_one).collect())
        }
        Err(_) => program.roots.iter().zip(&allowances).map(check_one).collect(),
    };
    Outcome { stats, ..verdicts::assemble(program, &written, &results) }
}
