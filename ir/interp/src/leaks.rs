//! Finds leaked blocks. Anything that looks like a pointer counts as one, so no leak is invented.

use super::{Memory, Value};

/// The leaked blocks that matter: those that no other leaked block keeps, and one of each cycle.
pub(super) fn leaked_blocks(memory: &Memory, registers: &[Value]) -> Vec<usize> {
    let blocks = memory.blocks();
    let live = || (0..blocks.len()).filter(|&index| blocks[index].live);
    let mut reached = vec![false; blocks.len()];
    let roots = live()
        .filter(|&index| !blocks[index].allocator.is_heap() || blocks[index].disowned)
        .chain(registers.iter().filter_map(|&value| memory.live_target(value)));
    mark(memory, roots.collect(), &mut reached);

    // Of these starts, only a later one can reach an earlier one.
    let mut covered = reached.clone();
    let mut starts = Vec::new();
    for index in live() {
        if !covered[index] {
            starts.push(index);
            mark(memory, vec![index], &mut covered);
        }
    }
    let mut leaked = Vec::new();
    for index in starts.into_iter().rev() {
        if !reached[index] {
            leaked.push(index);
            mark(memory, vec![index], &mut reached);
        }
    }
    leaked.reverse();
    leaked
}

fn mark(memory: &Memory, mut pending: Vec<usize>, reached: &mut [bool]) {
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(memory.targets(index));
        }
    }
}
