//! Forgets pointers into a tree or a list that are left over from where a block used to be. Each would
//! keep one more block unfolded, and multiply the cases.
//!
//! Guarantees a weaker state: it only forgets cells. Should the program need one after all, the proof
//! fails, and is tried again with all cells kept.

use super::Roles;
use super::pins::leads_to;
use super::roles::Role;
use crate::domain::{Block, Cell, Certainty, Grammar, Name, Range, State, Var};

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

/// Makes mere numbers of the back pointers of blocks that went from a doubly linked list to a singly
/// linked one, such as a list of spare nodes. Returns whether it did.
pub fn forget_back_pointers_of_spares(state: &mut State, roles: &Roles, grammar: &Grammar) -> bool {
    let mut stale = Vec::new();
    for (index, (var, block)) in state.blocks.iter().enumerate() {
        let mut registers = state.roots.iter().filter(|root| matches!(root.name, Name::Reg(_)));
        if !block.is_live()
            || !block.allocator.is_heap()
            || roles.links(block.ty).count() != 1
            || registers.any(|root| root.value.mentions(*var))
        {
            continue;
        }
        let is_back = |ty, offset| roles.points_back(ty, offset);
        let ahead =
            |from: Var| state.reach([from], Certainty::Avoiding(&is_back, &[]), grammar).vars;
        for (at, cell) in block.cells.iter().enumerate().filter(|it| is_back(block.ty, it.1.offset))
        {
            let is_other =
                |&it: &Var| it != *var && state.numbers.is_address(it) && !state.is_member(it);
            let target = cell.value.base().filter(is_other);
            if let Some(target) = target.filter(|_| !cell.is_paired())
                && !leads_to(state, target, *var)
                && (state.mentions(target) > 1
                    || state.block(target).is_some_and(|it| !it.is_live()))
                && entrances(state, *var, roles) == 1
                && !ahead(*var).contains(&target)
                && !ahead(target).contains(var)
            {
                stale.push((index, at, state.is_present(&cell.value) && cell.value.constant == 0));
            }
        }
    }
    // An iterator may still copy one that it never follows.
    for &(index, at, is_present) in &stale {
        let addresses = Range::of_type(state.pointer_size, false);
        let range = if is_present { Range { lo: 1, ..addresses } } else { Range::ANY };
        state.blocks[index].1.cells[at].value = state.numbers.fresh(range).into();
    }
    !stale.is_empty()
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
