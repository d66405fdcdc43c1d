//! Forgets pointers into a tree or a list that are left over from where a block used to be. Each would
//! keep one more block unfolded, and multiply the cases.
//!
//! It only forgets cells. Should the program need one after all, the proof
//! fails, and is tried again with all cells kept.

use shapecheck_logic::{Block, Cell, Grammar, Name, Reachability, State, Var, Weakener};

use super::Roles;
use super::materialise::leads_to;
use super::roles::FieldRole;

/// Drops the pointers into a tree from blocks that were taken out of it. Returns whether it did.
pub fn forget_links_of_removed(state: &mut Weakener<'_>, roles: &Roles, grammar: &Grammar) -> bool {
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
                Some(FieldRole::Link { .. }) => {
                    entrances(state, target, roles) > 1 && !is_parent(state, var, target, roles)
                }
                Some(FieldRole::Back { .. }) => {
                    let others = state.root_addresses().filter(|&root| root != var);
                    let reach = state.reach(others, Reachability::Maybe, grammar);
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
        stale.into_iter().for_each(|offset| state.forget_cell(var, offset));
    }
    changed
}

/// Makes mere numbers of the back pointers of blocks that went from a doubly linked list to a singly
/// linked one, such as a list of spare nodes. Returns whether it did.
pub fn forget_back_pointers_of_spares(
    state: &mut Weakener<'_>,
    roles: &Roles,
    grammar: &Grammar,
) -> bool {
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
            |from: Var| state.reach([from], Reachability::Avoiding(&is_back, &[]), grammar).vars;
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
                stale.push((index, at));
            }
        }
    }
    stale.extend(pointers_of_emptied(state, roles));
    stale.sort_unstable();
    stale.dedup();
    // An iterator may still copy one that it never follows.
    for &(index, at) in &stale {
        let (var, block) = &state.blocks[index];
        let (var, offset) = (*var, block.cells[at].offset);
        state.forget_target(var, offset);
    }
    !stale.is_empty()
}

/// A draining iterator moves nodes to the spare list without unlinking them, so only their ended
/// payloads tell them from their old neighbours. Gives the cells between the two, by block and place.
fn pointers_of_emptied(state: &State, roles: &Roles) -> Vec<(usize, usize)> {
    let is_node = |block: &Block| {
        block.is_live() && block.allocator.is_heap() && roles.links(block.ty).count() == 1
    };
    let is_emptied = |var: Var| {
        let Some(block) = state.block(var).filter(|block| is_node(block)) else { return false };
        let is_payload = |cell: &&Cell| roles.of(block.ty, cell.offset) == Some(&FieldRole::Owns);
        let has_ended = |cell: &Cell| {
            cell.value.base().and_then(|var| state.block(var)).is_some_and(|it| !it.is_live())
        };
        let mut payloads = block.cells.iter().filter(is_payload).peekable();
        let mut registers = state.roots.iter().filter(|root| matches!(root.name, Name::Reg(_)));
        payloads.peek().is_some()
            && payloads.all(has_ended)
            && !registers.any(|root| root.value.mentions(var))
    };
    let mut stale = Vec::new();
    for (index, (var, block)) in state.blocks.iter().enumerate().filter(|it| is_node(&it.1.1)) {
        for (at, cell) in block.cells.iter().enumerate().filter(|it| !it.1.is_paired()) {
            let Some(target) = state.address_in(&cell.value) else { continue };
            let has_back = || block.cells.iter().any(|it| roles.points_back(block.ty, it.offset));
            let is_stale = match roles.of(block.ty, cell.offset) {
                Some(FieldRole::Back { .. }) => is_emptied(*var) || is_emptied(target),
                Some(FieldRole::Link { .. }) => {
                    is_emptied(target)
                        && !is_emptied(*var)
                        && has_back()
                        && entrances(state, target, roles) > 1
                }
                _ => false,
            };
            stale.extend(is_stale.then_some((index, at)));
        }
    }
    stale
}

/// Drops the link at `offset` of the tree's block `var`, which the program is going to overwrite,
/// unless it is all that leads to its target. Returns whether it did.
pub fn forget_overwritten_link(
    state: &mut Weakener<'_>,
    var: Var,
    offset: u64,
    roles: &Roles,
) -> bool {
    let is_spare = |block: &Block| {
        let cell = block.cells.iter().find(|cell| cell.offset == offset && !cell.is_paired())?;
        let target = state.address_in(&cell.value);
        let is_link = roles.of(block.ty, offset)?.lane().is_some() && branches(block, roles);
        Some(is_link && target.is_some_and(|target| entrances(state, target, roles) > 1))
    };
    if state.block(var).and_then(is_spare) != Some(true) {
        return false;
    }
    state.forget_cell(var, offset);
    true
}

fn branches(block: &Block, roles: &Roles) -> bool {
    let is_plain = |&offset: &u64| roles.of(block.ty, offset).and_then(FieldRole::lane) == Some(0);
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
