//! Counts what a state says of arrays that no code could make use of. It guarantees nothing.
//!
//! In `[Junk^a, Elements^b, Junk^c]` with `head = a`, `len = b` and `cap = a + b + c`, each bound follows from the
//! program's values. If a join leaves `head` unrelated to `a`, no access can be shown to hit an element.

use std::collections::BTreeMap;

use shapecheck_logic::{Block, Cell, Expr, Fill, Grammar, Range, State, Var};

/// Ranks are found modulo this prime, so that no number grows.
const PRIME: i64 = (1 << 31) - 1;

/// By how much the sizes of blocks, and the bounds between what is there and what is not, raise the rank of the
/// values.
pub fn loose_ends(state: &State, grammar: &Grammar) -> usize {
    let blocks = || state.blocks.iter().map(|entry| &entry.1).filter(|it| it.is_live());
    let mut ends = Vec::new();
    for block in blocks().filter(|it| it.is_array() && state.terminator(&it.runs).is_none()) {
        let kind = |at: usize| {
            let fill = block.runs[at].fill;
            // A buffer that is pointed into may be anywhere among the others.
            let is_buffer = |cell: &Cell| {
                cell.value.base().and_then(|it| state.block(it)).is_some_and(Block::is_buffer)
            };
            let owns_buffer = fill == Fill::Window && block.piece(at).cells.iter().any(is_buffer);
            (matches!(fill, Fill::Junk | Fill::Withheld), fill.owns(grammar) || owns_buffer)
        };
        let bounds = (1..block.runs.len()).filter(|&at| kind(at - 1) != kind(at));
        ends.extend(bounds.map(|at| block.bound(at)).chain([block.size.clone()]));
    }
    if ends.is_empty() {
        return 0;
    }
    let mut basis = Basis { state, rows: Vec::new() };
    let cells = blocks().flat_map(|block| &block.cells).map(|cell| &cell.value);
    state.roots.iter().map(|root| &root.value).chain(cells).for_each(|it| _ = basis.add(it));
    ends.iter().filter(|end| basis.add(end)).count()
}

/// Whether the sides only differ in bounds, as the branches of a test do, or else one is a special case of the other
/// and has its numbers in the same order. An empty tail may excuse a length that would otherwise be too large.
pub fn loses_little(joined: &State, sides: [&State; 2]) -> bool {
    let [one, other] = sides.map(freedom);
    let general = sides[usize::from(one < other)];
    freedom(joined) <= one.max(other)
        && (one == other
            || count_texts(joined) <= count_texts(general)
                && ordered_pairs(joined) >= ordered_pairs(general))
}

/// How many of the values are independent.
pub fn rank<'a>(state: &State, values: impl Iterator<Item = &'a Expr>) -> usize {
    let mut basis = Basis { state, rows: Vec::new() };
    values.filter(|value| basis.add(value)).count()
}

/// Whether the fields that `old` has as the number of elements at the start of an array may all exceed it in `joined`.
/// One that does so alone may count something else, and have been equal by chance.
pub fn overruns(joined: &State, old: &State) -> bool {
    let (before, after) = (spare_elements(old), spare_elements(joined));
    let mut arrays: BTreeMap<usize, bool> = BTreeMap::new();
    for ((place, _), (_, spare)) in before.iter().zip(&after).filter(|it| it.0.1.is_zero()) {
        *arrays.entry(place.0).or_insert(true) &= !joined.entails(spare, Range::at_least(0));
    }
    before.iter().map(|it| it.0).eq(after.iter().map(|it| it.0))
        && arrays.into_values().any(|it| it)
}

/// For each array that is elements and then junk, and each field: the bytes of elements beyond the field's number.
fn spare_elements(state: &State) -> Vec<((usize, usize, u64), Expr)> {
    let blocks = || state.blocks.iter().map(|entry| &entry.1).enumerate();
    let mut spare = Vec::new();
    for (array, block) in blocks() {
        for area in block.areas() {
            let mut runs = block.runs[area.runs].iter().filter(|it| it.fill != Fill::Withheld);
            let (Some(used), Some(rest), None) = (runs.next(), runs.next(), runs.next()) else {
                continue;
            };
            if used.fill == Fill::Junk || rest.fill != Fill::Junk || used.length.terms().is_empty()
            {
                continue;
            }
            for (holder, block) in blocks() {
                let numbers = block.cells.iter().filter(|it| state.address_in(&it.value).is_none());
                spare.extend(numbers.map(|cell| {
                    let beyond = used.length.plus_times(&cell.value, -(area.stride as i64));
                    ((array, holder, cell.offset), beyond)
                }));
            }
        }
    }
    spare
}

/// ASCII may be cut anywhere, which other text may not.
fn count_texts(state: &State) -> usize {
    state.blocks.iter().flat_map(|entry| &entry.1.runs).filter(|run| run.fill == Fill::Text).count()
}

fn ordered_pairs(state: &State) -> usize {
    let cells =
        state.blocks.iter().flat_map(|entry| &entry.1.cells).filter(|it| !it.is_in_window());
    let registers = state.roots.iter().map(|it| (&it.value, it.size));
    let numbers: Vec<&Expr> = (cells.map(|it| (&it.value, it.size)).chain(registers))
        .filter(|(value, size)| {
            *size > 1 && !value.terms().is_empty() && state.address_in(value).is_none()
        })
        .map(|it| it.0)
        .collect();
    let pairs = numbers.iter().flat_map(|low| numbers.iter().map(|high| high.minus(low)));
    pairs.filter(|gap| state.entails(gap, Range::at_least(0))).count()
}

/// The rank of all its values, but for the offsets in blocks that have ended.
fn freedom(state: &State) -> usize {
    let mut basis = Basis { state, rows: Vec::new() };
    state.for_each_value(|value| {
        let target = state.address_in(value).and_then(|var| state.block(var));
        _ = target.is_none_or(|block| block.is_live()) && basis.add(value);
    });
    basis.rows.len()
}

/// In echelon form, each row with the column that it leads in.
struct Basis<'a> {
    state: &'a State,
    rows: Vec<(usize, Vec<i64>)>,
}

impl Basis<'_> {
    /// Returns whether the value is independent of the earlier ones.
    fn add(&mut self, value: &Expr) -> bool {
        let numbers = &self.state.numbers;
        if value.vars().all(|var| numbers.is_address(var)) {
            return false;
        }
        let entry =
            |var: Var| if numbers.is_address(var) { 0 } else { value.coefficient(var) % PRIME };
        let mut row: Vec<i64> = (0..numbers.count() as u32).map(Var::Local).map(entry).collect();
        for (lead, known) in &self.rows {
            let factor = row[*lead];
            for (own, other) in row.iter_mut().zip(known).filter(|_| factor != 0) {
                *own = (*own * known[*lead] - factor * other) % PRIME;
            }
        }
        let lead = row.iter().position(|&entry| entry != 0);
        self.rows.extend(lead.map(|lead| (lead, row)));
        lead.is_some()
    }
}
