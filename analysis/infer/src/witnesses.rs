//! Keeps states apart by where their cursors stand among the witnesses of an array. What a loop has found out about a
//! witness holds only once it has passed that. It guarantees nothing.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use shapecheck_logic::{Block, Expr, Name, Range, Run, State};

/// It differs between states that no join should mix. `is_index` picks the roots that count elements.
pub fn phase(state: &State, is_index: impl Fn(Name) -> bool) -> u64 {
    let has_witness = |block: &&Block| block.runs.iter().any(Run::is_witness);
    let (mut hasher, mut targets, mut has_cursor) = (FxHasher::default(), Vec::new(), false);
    state.for_each_value(|value| {
        let Some(var) = state.address_in(value) else { return };
        match state.block(var).filter(has_witness) {
            Some(block) => {
                let passed = passed(state, block, &value.without(var));
                has_cursor |= passed.0 > 0;
                passed.hash(&mut hasher)
            }
            None => targets.extend(state.element_at(value)),
        }
    });
    // No join could cover two orders of the elements that witnesses point to.
    for &(var, run) in &targets {
        targets.iter().filter(|it| it.0 == var && it.1 < run).count().hash(&mut hasher);
    }
    if let Some(block) = state.blocks.iter().map(|entry| &entry.1).find(has_witness)
        && let Some(area) = block.areas().first().filter(|_| !has_cursor)
    {
        let indices = state
            .roots
            .iter()
            .filter(|it| is_index(it.name) && it.value.largest_coefficient() < 1 << 20);
        for index in indices.filter(|it| state.address_in(&it.value).is_none()) {
            let offset = index.value.times(area.stride as i64).offset(area.start);
            passed(state, block, &offset).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// How many witnesses lie before the offset, and whether it has only just passed one.
fn passed(state: &State, block: &Block, offset: &Expr) -> (usize, bool) {
    let witnesses = (0..block.runs.len()).filter(|&at| block.runs[at].is_witness());
    let gaps: Vec<Expr> = witnesses.map(|at| offset.minus(&block.bound(at + 1))).collect();
    let count = gaps.iter().filter(|gap| state.entails(gap, Range::at_least(0))).count();
    (count, gaps.iter().any(|gap| state.is_zero(gap)))
}
