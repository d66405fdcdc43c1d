//! Merges neighbouring runs of an array whose bound means nothing to the program (the
//! normalisation of segmentations in Cousot, Cousot and Logozzo, 2011). It guarantees nothing.

use shapecheck_logic::{Area, EXACT, Expr, Fill, Grammar, Hint, State, Var};

use crate::unite;

/// Beyond this many runs in one array, even bounds that have names go.
const MOST_RUNS: usize = 8;

pub(super) fn merge_runs(state: &mut State, var: Var, grammar: &mut Grammar) {
    loop {
        state.tidy_array(var, grammar);
        let found = state.array(var).areas().iter().find_map(|area| {
            (area.runs.start + 1..area.runs.end)
                .find_map(|right| Some((right, merged_fill(state, var, area, right, grammar)?)))
        });
        let Some((right, fill)) = found else { return };
        state.edit_pieces(var, |pieces| {
            let (right, left) = (pieces.remove(right).run, &mut pieces[right - 1].run);
            left.created = Hint(left.created.0.or(right.created.0));
            left.is_read = Hint(left.is_read.0 || right.is_read.0 && fill == Fill::Junk);
            (left.fill, left.length) = (fill, left.length.plus(&right.length));
        });
    }
}

/// What the run at `index` and the one before it should become, if anything.
fn merged_fill(
    state: &State,
    var: Var,
    area: &Area,
    index: usize,
    grammar: &mut Grammar,
) -> Option<Fill> {
    let runs = &state.array(var).runs;
    let (left, right) = (&runs[index - 1], &runs[index]);
    let end = state.terminator(&runs[area.runs.clone()]).map(|at| area.runs.start + at);
    let is_kept = end == Some(index) || end == Some(index - 1);
    (!is_kept && right.fill != Fill::Window && left.stride == right.stride).then_some(())?;
    let slack = if right.fill == Fill::Junk { 0 } else { area.stride };
    let is_named = || area.runs.len() <= MOST_RUNS && is_named(state, var, area, index, slack);
    if left.fill == Fill::Junk && right.fill != Fill::Withheld {
        // Between junk, a bound can only be where the last elements were taken from.
        let may_matter = right.fill != Fill::Junk || left.is_read.0 || right.is_read.0;
        // Code finds a value that follows a header by a constant, which no variable holds.
        let is_payload = right.fill != Fill::Junk
            && runs.len() == 2
            && runs.iter().all(|it| it.length.terms().is_empty());
        // Elements that were shifted up will be shifted back, by a distance that no variable need hold yet.
        let gap = runs[..index].iter().rev().take_while(|it| it.fill == Fill::Junk);
        let is_tail = gap.into_iter().any(|it| it.is_read.0)
            && right.fill != Fill::Junk
            && !right.length.terms().is_empty()
            && area.runs.len() <= MOST_RUNS;
        // Scattered writes leave islands that no read could be shown to hit.
        let is_kept = right.fill.owns(grammar)
            || is_payload
            || is_tail
            || may_matter && (is_named() || is_indexed(state, var, area, index));
        return (!is_kept).then_some(Fill::Junk);
    }
    let (fill, is_alike) =
        crate::arrays::fill::common_fill(grammar, left.fill, right.fill, left.stride, &mut unite)?;
    // What an edit leaves after a text is no part of it, though its length may not say so yet.
    if !fill.is_text() && runs[area.runs.start..index].iter().all(|run| run.fill.is_text()) {
        return None;
    }
    let fills = [left.fill, right.fill];
    if fills.contains(&Fill::Text) || fills.contains(&Fill::NonZeroAscii) && left.fill != right.fill
    {
        let is_scanned = || left.fill == Fill::NonZeroAscii && is_scanned(state, var, area, index);
        return (!is_named() && !is_scanned()).then_some(fill);
    }
    // A pointer to a field of an element relies on which variant that element is.
    if let (Fill::Elements(_), Fill::Elements(_)) = (left.fill, right.fill) {
        let loses_variant = |at: usize| runs[at].fill != fill && is_pointed_into(state, var, at);
        if !is_alike && (loses_variant(index - 1) || loses_variant(index)) {
            return None;
        }
        if !grammar.detail.tags {
            return Some(fill);
        }
    }
    // Of a string, only the part before its terminator matters.
    let may_matter = area.stride > 1
        || end.is_none_or(|end| index < end)
            && (right.fill == Fill::Zero
                || index == area.runs.start + 1 && left.fill != Fill::Data);
    (is_alike || !may_matter || !is_named()).then_some(fill)
}

/// Whether a pointer into the array and an index from there come to the start of a run, as in a loop over a slice.
fn is_indexed(state: &State, var: Var, area: &Area, index: usize) -> bool {
    let (bound, values) =
        (state.array(var).bound(index), || state.roots.iter().map(|it| &it.value));
    let is_index = |it: &&Expr| state.address_in(it).is_none() && it.largest_coefficient() == 1;
    let is_step = |gap: Expr| {
        let mut indices = values()
            .filter(|it| is_index(it) || it.as_constant().is_some_and(|it| (1..8).contains(&it)));
        indices.any(|it| it.times(area.stride as i64) == gap)
    };
    let mut bases = values().filter(|it| state.address_in(it) == Some(var));
    area.runs.len() <= MOST_RUNS && bases.any(|base| is_step(bound.minus(&base.without(var))))
}

/// Whether a scan has come to the start of a run, or to the byte before. Its place is a pointer into the array plus
/// one number or two, as in `text[start + length]`.
fn is_scanned(state: &State, var: Var, area: &Area, index: usize) -> bool {
    let cells = state.blocks.iter().flat_map(|entry| &entry.1.cells).map(|it| (&it.value, it.size));
    let values = cells.chain(state.roots.iter().map(|it| (&it.value, it.size)));
    let words = Vec::from_iter(values.filter(|it| it.1 == state.pointer_size).map(|it| it.0));
    let numbers = || words.iter().filter(|it| state.address_in(it).is_none());
    let is_reached = |gap: &Expr| gap.as_constant().is_some_and(|it| (0..=1).contains(&it));
    let is_step = |gap: Expr| {
        numbers()
            .map(|it| gap.minus(it))
            .any(|rest| is_reached(&rest) || numbers().any(|it| is_reached(&rest.minus(it))))
    };
    let (bound, mut bases) =
        (state.array(var).bound(index), words.iter().filter(|it| it.mentions(var)));
    area.runs.len() <= MOST_RUNS && bases.any(|base| is_step(bound.minus(&base.without(var))))
}

/// Whether some pointer leads to a known element of the run.
fn is_pointed_into(state: &State, var: Var, index: usize) -> bool {
    let mut is_target = false;
    state.for_each_value(|value| is_target |= state.element_at(value) == Some((var, index)));
    is_target
}

/// Whether a variable is the index of, or points to, the start of a run or `slack` bytes before.
fn is_named(state: &State, var: Var, area: &Area, index: usize, slack: u64) -> bool {
    let (bound, stride) = (state.array(var).bound(index), area.stride as i64);
    let names = |value: &Expr, size: u64| {
        let offset = match state.address_in(value) {
            Some(base) if base == var => value.without(var),
            None if size != 1 && value.largest_coefficient() < 1 << 20 && size <= 8 => {
                value.times(stride).offset(area.start)
            }
            _ => return false,
        };
        let gap = bound.minus(&offset);
        // A cursor that has yet to leave the first run still relies on all that it has passed.
        let is_inside = || {
            index == area.runs.start + 1
                && slack > 0
                && size != EXACT
                && state.range(&offset).lo >= area.start.into()
                && !offset.terms().is_empty()
                && state.range(&gap).lo >= 0
        };
        gap.as_constant().is_some_and(|gap| gap == 0 || gap == slack.into()) || is_inside()
    };
    let cells = state.blocks.iter().flat_map(|entry| &entry.1.cells);
    state.roots.iter().any(|root| names(&root.value, root.size))
        || cells.into_iter().any(|cell| names(&cell.value, cell.size))
}
