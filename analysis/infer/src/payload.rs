//! Forgets how the keys in linked blocks compare. Each comparison would otherwise split states that
//! have the same heap, and keep summaries from being used again.
//!
//! Guarantees a weaker state: it only drops facts about numbers.

use shapecheck_logic::{Expr, State, Var, Weakener, modulus};

use super::Roles;

pub fn forget_payloads(state: &mut Weakener<'_>, roles: &Roles) {
    // A search in a skip list only keeps to its lane by comparing one key twice.
    let has_lanes = |ty| roles.inner_fields(ty).any(|field| field.1.lane() > Some(0));
    let linked = state
        .blocks
        .iter()
        .filter(|entry| roles.entry(entry.1.ty).is_some() && !has_lanes(entry.1.ty));
    let mut payloads: Vec<Var> = linked
        .flat_map(|(_, block)| {
            block.cells.iter().filter(|it| roles.of(block.ty, it.offset).is_none())
        })
        .filter(|cell| (2..=8).contains(&cell.size))
        .filter_map(|cell| cell.value.base().filter(|&var| is_wide(state, var, cell.size)))
        .collect();
    if payloads.is_empty() {
        return;
    }
    let mut keep = |value: &Expr| payloads.retain(|&var| !value.mentions(var));
    state.blocks.iter().for_each(|entry| keep(&entry.1.size));
    state.preds.iter().for_each(|pred| keep(&pred.length));
    state.for_each_value(|value| {
        if state.address_in(value).is_some() {
            keep(value);
        }
    });
    let compared = state.forget_numbers(&payloads);
    // What the keys were compared with has only lost a value or two at the ends of its range.
    let rest: Vec<Var> =
        compared.into_iter().filter(|&var| state.numbers.is_nearly_free(var)).collect();
    state.forget_numbers(&rest);
}

fn is_wide(state: &State, var: Var, size: u64) -> bool {
    let range = state.numbers.range_of_var(var);
    let width = range.hi.checked_sub(range.lo);
    let fills = |width: i128| size > 8 || width > modulus(size) / 4 * 3;
    !state.numbers.is_address(var) && width.is_none_or(fills)
}
