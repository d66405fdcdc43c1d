//! Folds arrays: each element into a run, and runs into fewer. A bound between unlike runs stays
//! while some variable names it, as in Cousot, Cousot and Logozzo (2011). It guarantees nothing.

mod elements;
pub(crate) mod fill;
mod loose;
mod merge;
mod tiling;

use shapecheck_ir::Program;
use shapecheck_logic::{Grammar, State, Var};

use super::Materialised;
pub use elements::forget_popped;
pub use loose::{loose_ends, loses_little, overruns, rank};
pub(super) use tiling::{is_foldable, merge_tilings, tie_cells, tiling_of};

/// Returns whether an element was folded.
pub(super) fn fold_arrays(
    state: &mut State,
    materialised: &Materialised,
    program: &Program,
    grammar: &mut Grammar,
) -> bool {
    let arrays = state.blocks.iter().filter(|entry| entry.1.is_live() && entry.1.is_array());
    let arrays: Vec<Var> = arrays.map(|entry| entry.0).collect();
    arrays.iter().for_each(|&var| elements::forget_moved(state, var, materialised, grammar));
    let mut changed = false;
    for &var in arrays.iter().rev() {
        // An element of another array may have taken it in.
        if state.block(var).is_some() {
            changed |= elements::fold_windows(state, var, materialised, program, grammar);
            merge::merge_runs(state, var, grammar);
        }
    }
    changed
}
