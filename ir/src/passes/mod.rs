//! Clean-up passes. They keep every fault and every leak of the program, and add none.

mod control;
mod dead;
mod inline;
mod promote;
mod propagate;
mod reciprocals;
mod reloads;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::checker::copy_callees_of_contracts;
pub use crate::checker::{add_bypasses, compile_checkers};
use crate::references::References;
use crate::{Body, Contents, FunctionId, GlobalId, Program};

/// Inlining can turn an indirect call into a direct one, which can then be inlined.
const INLINING_ROUNDS: usize = 3;
/// Promoting a slot can reveal that it held the only copy of another slot's address.
const PROMOTION_ROUNDS: usize = 12;

/// Bodies are large between inlining and simplifying, so only this many are at once.
const BATCH: usize = 128;

/// Runs the initialiser of a global, and gives what it leaves there.
pub type Evaluator = fn(&Program, GlobalId, FunctionId) -> Option<Contents>;

/// Computes the globals, and cleans up every function that a root reaches.
pub fn clean_up(program: &mut Program, evaluate: Evaluator) {
    copy_callees_of_contracts(program);
    let mut inlinable = FxHashSet::default();
    for layer in References::from_roots(program).layers() {
        for global in layer.iter().filter_map(|it| it.0.global()) {
            compute_global(program, global, evaluate);
        }
        let functions = Vec::from_iter(layer.iter().filter_map(|it| it.0.function()));
        for batch in functions.chunks(BATCH) {
            clean_up_functions(program, batch, &inlinable);
        }
        let acyclic = layer.into_iter().filter(|it| !it.1).filter_map(|it| it.0.function());
        inlinable.extend(
            acyclic.filter(|&it| inline::is_worth_inlining(program, &program.functions[it])),
        );
    }
}

fn compute_global(program: &mut Program, global: GlobalId, evaluate: Evaluator) {
    if let Contents::Computed(initialiser) = program.globals[global].contents {
        program.globals[global].contents =
            evaluate(program, global, initialiser).unwrap_or_else(|| {
                let why = program.globals[global].why_unknown();
                if let Some(source) = program.functions[initialiser].source {
                    program.source_functions[source].gap.get_or_insert_with(|| why.clone());
                }
                Contents::Unknown(why)
            });
    }
}

/// None of them is inlinable, so they can be simplified side by side.
fn clean_up_functions(
    program: &mut Program,
    ids: &[FunctionId],
    inlinable: &FxHashSet<FunctionId>,
) {
    let take = |&id: &FunctionId| Some((id, program.functions[id].body.take()?));
    let mut bodies = Vec::from_iter(ids.iter().filter_map(take));
    for round in 0..=INLINING_ROUNDS {
        bodies.par_iter_mut().for_each(|(_, body)| simplify(program, body));
        bodies.retain_mut(|(id, body)| {
            let has_grown =
                round < INLINING_ROUNDS && inline::inline_calls(program, body, inlinable);
            if !has_grown {
                program.functions[*id].body = Some(std::mem::take(body));
            }
            has_grown
        });
    }
}

fn simplify(program: &Program, body: &mut Body) {
    control::simplify(body);
    for round in 0..PROMOTION_ROUNDS {
        let pruned = propagate::propagate(program, body)
            | reciprocals::restore_divisions(body)
            | control::simplify(body)
            | reloads::reuse_loads(body);
        dead::remove_dead_code(body);
        let last = round + 1 == PROMOTION_ROUNDS;
        if last || !(promote::promote_slots(program, body) | pruned) {
            break;
        }
    }
    dead::remove_unused_names(body);
}
