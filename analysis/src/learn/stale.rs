//! Forgets pointers into a tree that are left over from where a block used to be. Each would keep
//! one more block of the tree unfolded, and multiply the cases.
//!
//! Guarantees a weaker state: it only drops cells. Should the program read one after all, the proof
//! fails, and is tried again with all cells kept.

use super::Roles;
use super::roles::Role;
use crate::domain::{Block, Cell, Certainty, Grammar, State, Var};

/// Drops the pointers into a tree from blocks that were taken out of it. Returns whether it did.
pub fn forget_links_of_removed(state: &mut State, roles: &Roles, grammar: &Grammar) -> bool {
    let mut changed = false;
    for index in 0..state.blocks.len() {
        let (var, block) = &state.blocks[index];
        if !branches(block, roles) || entrances(state, *var, roles) > 0 {
            continue;
        }
        let var = *var;
        let is_stale = |cell: &Cell| {
            let Some(target) = state.address_in(&cell.value) else { return false };
            match roles.of(block.ty, cell.offset) {
                Some(Role::Link { .. }) => {
                    entrances(state, target, roles) > 1 && !is_parent(state, var, target, roles)
                }
                Some(Role::Back { .. }) => {
                    let others = state.root_addresses().filter(|&root| root != var);
                    let reach = state.reach(others, Certainty::Maybe, grammar);
                    reach.vars.contains(&target) && !reach.vars.contains(&var)
                }
                _ => false,
            }
        };
        let stale: Vec<u64> = block
            .cells
            .iter()
            .filter(|cell| !cell.is_paired() && is_stale(cell))
            .map(|cell| cell.offset)
            .collect();
        changed |= !stale.is_empty();
        state.blocks[index].1.cells.retain(|cell| !stale.contains(&cell.offset));
    }
    changed
}

/// Drops the link at `offset` of the tree's block `var`, which the program is going to overwrite,
/// unless it is all that leads to its target. Returns whether it did.
pub fn forget_doomed_link(state: &mut State, var: Var, offset: u64, roles: &Roles) -> bool {
    let is_spare = |block: &Block| {
        let cell = block.cells.iter().find(|cell| cell.offset == offset && !cell.is_paired())?;
        let target = state.address_in(&cell.value);
        let is_link = roles.of(block.ty, offset)?.lane().is_some() && branches(block, roles);
        Some(is_link && target.is_some_and(|target| entrances(state, target, roles) > 1))
    };
    if state.block(var).and_then(is_spare) != Some(true) {
        return false;
    }
    state
        .block_mut(var)
        .into_iter()
        .for_each(|block| block.cells.retain(|cell| cell.offset != offset));
    true
}

fn branches(block: &Block, roles: &Roles) -> bool {
    let is_plain = |&offset: &u64| roles.of(block.ty, offset).and_then(Role::lane) == Some(0);
    block.is_live() && roles.links(block.ty).filter(is_plain).count() > 1
}

/// How many cells and segments lead down to `var`.
fn entrances(state: &State, var: Var, roles: &Roles) -> usize {
    let cells = state.blocks.iter().flat_map(|(_, block)| {
        block
            .cells
            .iter()
            .filter(|cell| cell.value.mentions(var) && !roles.points_back(block.ty, cell.offset))
    });
    let ends = state.preds.iter().filter_map(|pred| pred.end.as_ref());
    cells.count() + ends.filter(|end| end[0].mentions(var)).count()
}

/// Whether a back pointer of `child`, folded or not, points to `parent`.
fn is_parent(state: &State, parent: Var, child: Var, roles: &Roles) -> bool {
    let mut folded = state.preds.iter().filter(|pred| pred.start[0].mentions(child));
    let points_up = |block: &Block| {
        block
            .cells
            .iter()
            .any(|cell| cell.value.mentions(parent) && roles.points_back(block.ty, cell.offset))
    };
    state.block(child).is_some_and(points_up)
        || folded.any(|pred| pred.start[1..].iter().any(|arg| arg.mentions(parent)))
}
