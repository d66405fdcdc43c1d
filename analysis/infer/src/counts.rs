//! Guesses how much of a count one value needs, where a step shares that count among several. It guarantees
//! nothing: whatever it gives is taken from the total, and the value is then checked as any other is.
//!
//! If the invariant of a vector says `count >= len`, each half of a split vector gets its own `len`.

use shapecheck_logic::{Expr, Name, Read, State, Var};

/// A larger gap is a coincidence.
const WIDEST_GAP: u128 = 8;

/// The count is the word at `offset` in `variable`, and in the first variable of the disjunct.
pub fn least_count(
    disjunct: &State,
    state: &State,
    (variable, offset): (Var, u64),
) -> Option<Expr> {
    let own = disjunct.get(Name::Ghost(0))?.base()?;
    let Read::Exact(count) = disjunct.block(own)?.read(offset, state.pointer_size) else {
        return None;
    };
    let (mut pending, mut seen, mut guess) = (vec![(own, variable)], Vec::new(), None);
    while let Some((known, actual)) = pending.pop() {
        seen.push(known);
        let Some(block) = disjunct.block(known) else { continue };
        for cell in block
            .cells
            .iter()
            .filter(|it| !it.is_in_window() && (known, it.offset) != (own, offset))
        {
            let Read::Exact(value) = state.block(actual)?.read(cell.offset, cell.size) else {
                continue;
            };
            match (disjunct.address_in(&cell.value), state.address_in(&value)) {
                (Some(known), Some(actual)) => {
                    (known.index().is_some() == actual.index().is_some()).then_some(())?;
                    pending.extend((!seen.contains(&known)).then_some((known, actual)));
                }
                (None, None) if !cell.value.terms().is_empty() => {
                    let gap = disjunct.range(&count.minus(&cell.value)).lo;
                    guess = guess.or((gap.unsigned_abs() <= WIDEST_GAP).then(|| value.offset(gap)));
                }
                (None, None) => (cell.value == value).then_some(())?,
                _ => return None,
            }
        }
    }
    guess.or(Some(disjunct.range(&count).lo.clamp(0, 1).into()))
}
