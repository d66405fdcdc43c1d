//! Clean-up passes. They keep every fault and every leak of the program, and add none.

mod control;
mod dead;
mod inline;
mod promote;
mod propagate;

use rustc_hash::FxHashSet;

use crate::checker::copy_callees_of_contracts;
pub use crate::checker::{add_bypasses, compile_checkers};
use crate::references::{Item, References};
use crate::{Body, Contents, FunctionId, GlobalId, Program};

/// Inlining can turn an indirect call into a direct one, which can then be inlined.
const INLINING_ROUNDS: usize = 3;
/// Promoting a slot can reveal that it held the only copy of another slot's address.
const PROMOTION_ROUNDS: usize = 12;

/// Runs the initialiser of a global, and gives what it leaves there.
pub type Evaluator = fn(&Program, GlobalId, FunctionId) -> Option<Contents>;

/// Computes the globals, and cleans up every function that a root reaches.
pub fn clean_up(program: &mut Program, evaluate: Evaluator) {
    copy_callees_of_contracts(program);
    let components = References::from_roots(program).components();
    let mut inlinable = FxHashSet::default();
    for (items, is_cycle) in components {
        for &item in &items {
            if let Item::Global(global) = item {
                compute_global(program, global, evaluate);
            }
        }
        for item in items {
            if let Item::Function(function) = item {
                clean_up_function(program, function, &inlinable);
                if !is_cycle && inline::is_worth_inlining(&program.functions[function]) {
                    inlinable.insert(function);
                }
            }
        }
    }
}

fn compute_global(program: &mut Program, global: GlobalId, evaluate: Evaluator) {
    if let Contents::Computed(initialiser) = program.globals[global].contents {
        program.globals[global].contents = evaluate(program, global, initialiser)
            .unwrap_or_else(|| Contents::Unknown(program.globals[global].why_unknown()));
    }
}

fn clean_up_function(program: &mut Program, id: FunctionId, inlinable: &FxHashSet<FunctionId>) {
    let Some(mut body) = program.functions[id].body.take() else { return };
    simplify(program, &mut body);
    for _ in 0..INLINING_ROUNDS {
        if !inline::inline_calls(program, &mut body, inlinable) {
            break;
        }
        simplify(program, &mut body);
    }
    program.functions[id].body = Some(body);
}

fn simplify(program: &Program, body: &mut Body) {
    control::simplify(body);
    for round in 0..PROMOTION_ROUNDS {
        propagate::propagate(program, body);
        let pruned = control::simplify(body);
        dead::remove_dead_code(body);
        let last = round + 1 == PROMOTION_ROUNDS;
        if last || !(promote::promote_slots(program, body) | pruned) {
            break;
        }
    }
    dead::remove_unused_names(body);
}
