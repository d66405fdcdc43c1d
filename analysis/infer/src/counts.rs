//! Guesses how much of a count some variables need. It guarantees nothing: whatever it gives is taken from the
//! total, and the variables are then checked as any others are.
//!
//! If the invariant of a vector says `count = len`, each half of a split vector gets its own `len`, and one whose
//! drain was forgotten gives up the rest. So the invariant stays an equality, which joins keep.

use shapecheck_logic::{Expr, Name, Read, State, Var};

/// A larger gap is a coincidence.
const WIDEST_GAP: u128 = 8;

/// `variables` are those of the disjunct, as `state` has them. The count is the word at `offset` in `holder`.
pub fn least_count(
    disjunct: &State,
    state: &State,
    variables: &[Var],
    (holder, offset): (Var, u64),
) -> Option<Expr> {
    let own = |index: usize| disjunct.get(Name::Ghost(index as u32))?.base();
    let home = own(variables.iter().position(|&it| it == holder)?)?;
    let Read::Exact(count) = disjunct.block(home)?.read(offset, state.pointer_size) else {
        return None;
    };
    let blocks = (0..variables.len()).map(|at| Some((own(at)?, variables[at])));
    let pairs = paired_numbers([disjunct, state], blocks.collect::<Option<_>>()?, (home, offset))?;
    let near = || {
        pairs.iter().find_map(|(known, actual)| {
            let gap = disjunct.range(&count.minus(known)).lo;
            (gap.unsigned_abs() <= WIDEST_GAP).then(|| actual.clone().offset(gap))
        })
    };
    let least = || disjunct.range(&count).lo.clamp(0, 1).into();
    Some(solve(count.clone(), pairs.clone()).or_else(near).unwrap_or_else(least))
}

/// The numbers in the cells of the disjunct, other than constants, each with what the state has there. `None` if the
/// two differ in shape.
fn paired_numbers(
    [disjunct, state]: [&State; 2],
    mut pending: Vec<(Var, Var)>,
    count: (Var, u64),
) -> Option<Vec<(Expr, Expr)>> {
    let (mut seen, mut pairs) = (Vec::new(), Vec::new());
    while let Some((known, actual)) = pending.pop() {
        let Some(block) = disjunct.block(known).filter(|_| !seen.contains(&known)) else {
            continue;
        };
        seen.push(known);
        for cell in
            block.cells.iter().filter(|it| !it.is_in_window() && (known, it.offset) != count)
        {
            let Read::Exact(value) = state.block(actual)?.read(cell.offset, cell.size) else {
                continue;
            };
            match (disjunct.address_in(&cell.value), state.address_in(&value)) {
                (Some(known), Some(actual)) => {
                    (known.index().is_some() == actual.index().is_some()).then_some(())?;
                    pending.push((known, actual));
                }
                (None, None) if !cell.value.terms().is_empty() => {
                    pairs.push((cell.value.clone(), value))
                }
                (None, None) => (cell.value == value).then_some(())?,
                _ => return None,
            }
        }
    }
    Some(pairs)
}

/// What `wanted` comes to in the state, if the first of each pair comes to the second.
fn solve(mut wanted: Expr, mut pairs: Vec<(Expr, Expr)>) -> Option<Expr> {
    let mut value = Expr::default();
    while let Some((known, actual)) = pairs.pop() {
        let Some(&(var, sign)) = known.terms().iter().find(|term| term.1.abs() == 1) else {
            continue;
        };
        for (other, its) in &mut pairs {
            let factor = -sign * other.coefficient(var);
            (*other, *its) = (other.plus_times(&known, factor), its.plus_times(&actual, factor));
        }
        let factor = sign * wanted.coefficient(var);
        (wanted, value) = (wanted.plus_times(&known, -factor), value.plus_times(&actual, factor));
    }
    Some(value.offset(wanted.as_constant()?))
}
