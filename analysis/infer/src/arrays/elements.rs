//! Describes each window of an array, and what only it points to, as a run of one element (the
//! `fold` of Lee, Yang and Yi, 2005). It guarantees nothing.

use shapecheck_ir::{Program, TypeKind};
use shapecheck_logic::{Block, Cell, Fill, Grammar, Hint, Piece, Run, State, Var, Weakener};

use crate::rule::describe;
use crate::{Materialised, Roles};

/// Keeps the definitions of elements apart from those of blocks with no type.
const ELEMENT_LANE: u8 = u8::MAX - 1;

/// Forgets the pointers that were left behind when an element was moved or freed.
pub(super) fn forget_moved(
    state: &mut State,
    var: Var,
    materialised: &Materialised,
    grammar: &Grammar,
) {
    for index in (0..state.array(var).runs.len()).rev() {
        let window = state.array(var).piece(index);
        if window.run.fill != Fill::Window || window.run.is_witness() {
            continue;
        }
        let target = |cell: &Cell| state.address_in(&cell.value).filter(|to| to.index().is_some());
        let is_stale = |cell: &Cell| {
            target(cell).is_some_and(|to| match state.block(to) {
                Some(block) if !block.is_live() => true,
                None if !state.is_folded(to, grammar) => true,
                _ => window.run.is_read.0 && has_other_owner(state, (var, index), to, materialised),
            })
        };
        let (stale, kept): (Vec<Cell>, Vec<Cell>) =
            window.cells.iter().cloned().partition(is_stale);
        if stale.is_empty() {
            continue;
        }
        let piece = match kept.iter().any(|cell| target(cell).is_some()) {
            true => Piece { cells: kept, ..window },
            false => Run { fill: Fill::Junk, ..window.run }.into(),
        };
        state.edit_pieces(var, |pieces| pieces[index] = piece);
    }
}

/// A walk that reads a pointer to lent memory from an array of its own is done with that element.
pub fn forget_popped(state: &mut Weakener<'_>) {
    let own = state.blocks.iter().filter(|(_, block)| block.is_live() && !block.is_frozen());
    for var in own.filter(|entry| entry.1.is_array()).map(|entry| entry.0).collect::<Vec<_>>() {
        let is_lent = |cell: &Cell| {
            cell.value.base().and_then(|to| state.block(to)).is_some_and(Block::is_frozen)
        };
        let pieces = state.array(var).pieces();
        let is_popped = |&index: &usize| {
            let Piece { run, cells, .. } = &pieces[index];
            run.fill == Fill::Window && run.is_read.0 && cells.iter().any(is_lent)
        };
        let popped: Vec<usize> = (0..pieces.len()).filter(is_popped).collect();
        state.forget_elements(var, &popped);
    }
}

/// Whether another window points to `target` or, once no variable does, anything else.
fn has_other_owner(
    state: &State,
    (var, index): (Var, usize),
    target: Var,
    materialised: &Materialised,
) -> bool {
    let own = state.array(var).runs[index].origin(index);
    let own = own..state.array(var).runs[index].origin(index + 1);
    let is_free = !materialised.contains(target);
    let mut ends = state.preds.iter().filter_map(|pred| pred.end.as_ref());
    let is_owner = |from: Var, cell: &Cell| {
        cell.value.mentions(target)
            && from != target
            && !(from == var && own.contains(&cell.offset))
            && (cell.is_in_window() || is_free && !leads_back(state, target, from))
    };
    state.blocks.iter().any(|(from, block)| block.cells.iter().any(|cell| is_owner(*from, cell)))
        || is_free && ends.any(|end| end[0].mentions(target))
}

/// A back pointer owns nothing.
fn leads_back(state: &State, from: Var, to: Var) -> bool {
    state.block(from).is_some_and(|block| block.cells.iter().any(|cell| cell.value.mentions(to)))
}

/// Returns whether any window was folded.
pub(super) fn fold_windows(
    state: &mut State,
    var: Var,
    materialised: &Materialised,
    program: &Program,
    grammar: &mut Grammar,
) -> bool {
    let mut changed = false;
    // Other bytes are taken for text.
    let is_enum = state
        .array(var)
        .ty
        .map(|ty| &program.types[ty])
        .is_some_and(|it| it.size == 1 && matches!(it.kind, TypeKind::Record(_)));
    for index in length_digits(state.array(var))..state.array(var).runs.len() {
        let window = state.array(var).piece(index);
        let targets = || window.cells.iter().filter_map(|cell| state.address_in(&cell.value));
        let is_held = |to: Var| to.index().is_some() && materialised.contains(to);
        // Witnesses stand for the other elements, so nothing will follow the pointers of those.
        let is_spare = targets().any(is_held);
        let has_witness = state.array(var).runs.iter().any(Run::is_witness);
        if window.run.fill != Fill::Window || window.run.is_witness() || is_spare && !has_witness {
            continue;
        }
        if grammar.detail.text && is_awaited(state, &window) {
            continue;
        }
        let is_element = window.run.width() == Some(window.run.stride)
            && (window.run.stride > 1 || is_enum || targets().next().is_some());
        let plain = if is_spare { Fill::Junk } else { state.plain_fill(&window, grammar) };
        if is_spare || targets().next().is_none() && (!is_element || plain == Fill::Zero) {
            state.edit_pieces(var, |pieces| {
                pieces[index] = Run { fill: plain, ..window.run }.into()
            });
            changed = true;
        } else if is_element
            && let Some(folded) = with_element(state.clone(), (var, index), program, grammar)
        {
            (*state, changed) = (folded, true);
        }
    }
    changed
}

/// How many bytes at the start of a block spell its size. The first is tied to that, and each other to the one before.
fn length_digits(block: &Block) -> usize {
    let mut known = block.size.clone();
    let is_digit = |&index: &usize| {
        let Piece { run, cells } = block.piece(index);
        let [cell] = &cells[..] else { return false };
        let before = std::mem::replace(&mut known, cell.value.clone());
        (run.fill, run.width()) == (Fill::Window, Some(1))
            && cell.value.vars().any(|it| before.mentions(it))
    };
    (0..block.runs.len()).take_while(is_digit).count()
}

/// Whether it is a byte that has been written and not read, and a global has kept to compare it with.
fn is_awaited(state: &State, window: &Piece) -> bool {
    let [Cell { size: 1, value, .. }] = &window.cells[..] else { return false };
    let globals = state.blocks.iter().filter(|entry| matches!(entry.0, Var::Global(_)));
    let mut kept = globals.flat_map(|entry| &entry.1.cells).filter(|it| !it.is_in_window());
    !window.run.is_read.0 && value.base().is_some() && kept.any(|cell| cell.value == *value)
}

fn with_element(
    mut state: State,
    (var, index): (Var, usize),
    program: &Program,
    grammar: &mut Grammar,
) -> Option<State> {
    let element = state.edit_pieces(var, |pieces| {
        let element = pieces[index].as_block();
        pieces[index].cells.clear();
        element
    });
    let this = state.numbers.fresh_address();
    state.add_block(this, element);
    let mut found = describe(&state, this, program, &Roles::default(), grammar)?;
    (found.definition.params.is_empty() && found.members.is_empty()).then_some(())?;
    let in_preds = found.owned.iter().map(|&at| state.preds[at].created);
    let mut places = in_preds.chain(found.buffers.iter().map(|&own| state.array(own).created));
    let created = places.find_map(|place| place.0);
    state.blocks.retain(|entry| entry.0 != this && !found.buffers.contains(&entry.0));
    let mut indices = 0..;
    state.preds.retain(|_| indices.next().is_some_and(|at| !found.owned.contains(&at)));
    found.definition.lane = ELEMENT_LANE;
    let def = grammar.add(found.definition);
    state.edit_pieces(var, |pieces| {
        let run = &mut pieces[index].run;
        (run.fill, run.created) =
            (crate::arrays::fill::fill_of(grammar, def, run.stride), Hint(created));
    });
    Some(state)
}
