//! Counts what a state says of arrays that no code could make use of. It guarantees nothing.
//!
//! In `[Junk^a, Elements^b, Junk^c]` with `head = a`, `len = b` and `cap = a + b + c`, each bound follows from the
//! program's values. If a join leaves `head` unrelated to `a`, no access can be shown to hit an element.

use shapecheck_logic::{Expr, Fill, Grammar, State, Var};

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
            (matches!(fill, Fill::Junk | Fill::Withheld), fill.owns(grammar))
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
