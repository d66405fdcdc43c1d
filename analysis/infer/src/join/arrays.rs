//! Joins two arrays by aligning their runs. Where only one has a run, the other is taken to have
//! an empty one (the unification of segmentations in Cousot, Cousot and Logozzo, 2011).
//!
//! It guarantees nothing: inclusion checks the result.

use shapecheck_logic::gcd;
use shapecheck_logic::{
    Area, Block, EXACT, Expr, Fill, Grammar, Hint, Name, Piece, Range, Run, State, Var,
};

use super::numbers::Affine;
use super::{Join, Unite};

/// What the steps of an alignment cost. A bound that one variable names on both sides makes two
/// empty runs likelier than one weakened run.
const EMPTY_RUN: i32 = 8;
const WEAKENED_RUN: i32 = 12;
const BOUND_BETWEEN_EMPTY_RUNS: i32 = -12;
const NAMED_BOUND: i32 = -1;
/// A number may equal a bound by chance, as a length of zero does. A pointer seldom does.
const BOUND_AT_CURSOR: i32 = -4;
/// Arrays are mostly filled from the front.
const LEADING_JUNK: i32 = 3;

const LARGEST_UNIT: u64 = 1 << 16;

/// An index that leaves room for one more element and a terminator is this far from the end.
const WIDEST_GAP: i128 = 2;

/// A block of the joined state that is an array, and the block that it is on each side.
pub(super) struct Array {
    pub var: Var,
    pub vars: [Var; 2],
    /// The length on each side of each run, once they are aligned.
    pub lengths: Option<Vec<[Expr; 2]>>,
}

/// A pointer into an array on each side.
pub(super) struct Cursor {
    arrays: [Var; 2],
    /// Where the array starts in its block. The offsets count from there.
    start: u64,
    offsets: [Expr; 2],
}

impl Cursor {
    /// How far it is from the start of each run on one side.
    fn gaps(&self, side: usize, pieces: &[Piece]) -> Vec<Expr> {
        let mut gap = self.offsets[side].clone();
        let pass = |piece: &Piece| {
            let next = gap.minus(&piece.run.length);
            std::mem::replace(&mut gap, next)
        };
        pieces.iter().map(pass).collect()
    }

    /// The run on each side that it points into, if it is known to which element.
    fn element(&self, sides: [&[Piece]; 2]) -> Option<[Option<usize>; 2]> {
        let found = [0, 1].map(|side| {
            let mut runs = self.gaps(side, sides[side]).into_iter().zip(sides[side]);
            runs.position(|(gap, piece)| piece.run.has_element_at(&gap))
        });
        (!found.contains(&None)).then_some(found)
    }
}

/// A run of the joined array, with its index on the sides that have it.
type Step = (Fill, [Option<usize>; 2]);

/// Some steps, after what they cost.
type Path = (i32, Vec<Step>);

impl Join<'_> {
    /// Two pointers into arrays, as one whose offset counts elements.
    pub(super) fn pair_in_arrays(&mut self, values: [&Expr; 2], size: u64) -> Option<Expr> {
        let states = self.sides.each_ref().map(|side| side.state);
        let (area, other) = (states[0].area_of(values[0])?, states[1].area_of(values[1])?);
        let bases = [states[0].address_in(values[0])?, states[1].address_in(values[1])?];
        let start = i128::from(area.start);
        let offsets = [0, 1].map(|side| values[side].without(bases[side]).offset(-start));
        let is_fixed = bases.iter().any(|base| base.index().is_none());
        (area.start == other.start && (!is_fixed || bases[0] == bases[1])).then_some(())?;
        self.cursors.push(Cursor { arrays: bases, start: area.start, offsets: offsets.clone() });
        let phase = offsets[0].phase(area.stride).unwrap_or(0);
        let (counts, unit) = in_units(offsets.map(|o| o.offset(-i128::from(phase))), area.stride);
        let base = if is_fixed {
            bases[0].into()
        } else {
            self.node([&bases[0].into(), &bases[1].into()])
        };
        Some(base.plus_times(&self.number(counts, size), unit).offset(start + i128::from(phase)))
    }

    /// Two amounts of bytes whose elements are not known, in the largest steps that lead from one to the other. So a
    /// capacity that counts those steps stays tied to them.
    pub(super) fn bytes(&mut self, amounts: [Expr; 2]) -> Expr {
        let gap = u64::try_from((amounts[0].constant - amounts[1].constant).abs()).unwrap_or(1);
        let unit = amounts.iter().map(Expr::common_factor).fold(gap, gcd);
        let unit = if (1..=LARGEST_UNIT).contains(&unit) { unit as i64 } else { 1 };
        let rest = amounts[0].constant.rem_euclid(unit.into());
        let counts =
            amounts.map(|it| it.offset(-rest).divided(unit).expect("the unit divides both"));
        self.number(counts, EXACT).times(unit).offset(rest)
    }

    /// `Some(false)` if no array is left.
    pub(super) fn join_some_array(
        &mut self,
        grammar: &mut Grammar,
        unite: &mut Unite<'_>,
    ) -> Option<bool> {
        let Some(index) = self.arrays.iter().position(|array| array.lengths.is_none()) else {
            return Some(false);
        };
        let Array { var, vars, .. } = self.arrays[index];
        let blocks = [0, 1].map(|side| self.sides[side].state.array(vars[side]));
        let fields = blocks.map(|block| {
            let runs = block.runs.iter().filter(|run| matches!(run.fill, Fill::Fields(_)));
            runs.map(|run| (run.fill, &run.length)).collect::<Vec<_>>()
        });
        let [areas, others] = blocks.map(|block| block.areas());
        (fields[0] == fields[1] && areas.len() == others.len()).then_some(())?;
        let old = blocks.map(|block| block.pieces());
        let own = self.joined.array(var).clone();
        let (mut pieces, mut lengths) = (Vec::new(), Vec::new());
        let add_fields = |pieces: &mut Vec<Piece>, lengths: &mut Vec<_>, at: usize| {
            if let Some(Piece { run, .. }) = old[0].get(at) {
                let cells = own.slice(run.origin(at), run.width()?, &mut Expr::default);
                lengths.push([run.length.clone(), run.length.clone()]);
                pieces.push(Piece { run: run.clone(), cells });
            }
            Some(())
        };
        if areas.first().is_none_or(|area| area.runs.start > 0) {
            add_fields(&mut pieces, &mut lengths, 0)?;
        }
        for (area, other) in areas.iter().zip(&others) {
            let mut sides =
                [&old[0][area.runs.clone()], &old[1][other.runs.clone()]].map(Vec::from);
            let cursors =
                || self.cursors.iter().filter(|it| (it.arrays, it.start) == (vars, area.start));
            cursors().for_each(|cursor| self.cut_junk_at(cursor, &mut sides));
            let cursors: Vec<&Cursor> = cursors().collect();
            let sides = sides.each_ref().map(Vec::as_slice);
            // Bytes that were never used may be the room of any elements.
            let is_blank = |side: usize| sides[side].iter().all(|it| it.run.fill == Fill::Junk);
            let stride = match (area.stride, other.stride) {
                (1, stride) if is_blank(0) => stride,
                (stride, 1) if is_blank(1) => stride,
                (stride, same) => (stride == same).then_some(stride)?,
            };
            let steps = self.align(sides, &cursors, stride, grammar, unite)?;
            let mut rest = fixed_length(area, other).map(Expr::from);
            for (at, &(fill, found)) in steps.iter().enumerate() {
                let found = [0, 1].map(|side| Some(&sides[side][found[side]?]));
                let both = found.map(|piece| piece.map_or(0.into(), |p| p.run.length.clone()));
                // An array of a fixed size ends its last run of unknown length.
                let is_last = steps[at + 1..].iter().all(|step| step.0 == Fill::Window);
                let windows = steps[at + 1..].iter().filter_map(|step| sides[0].get(step.1[0]?));
                let length = match &rest {
                    Some(rest) if is_last && fill != Fill::Window => {
                        windows.fold(rest.clone(), |rest, piece| rest.minus(&piece.run.length))
                    }
                    _ if fill == Fill::Junk
                        && (stride == 1 || both.iter().any(|it| it.phase(stride) != Some(0))) =>
                    {
                        self.bytes(both.clone())
                    }
                    _ => {
                        let (counts, unit) = in_units(both.clone(), stride);
                        self.number(counts, EXACT).times(unit)
                    }
                };
                rest = rest.map(|rest| rest.minus(&length));
                let cells = match found {
                    [Some(a), Some(b)] => self.join_cells([&a.as_block(), &b.as_block()])?,
                    _ => Vec::new(),
                };
                let runs = || found.iter().flatten().map(|piece| &piece.run);
                let run = Run {
                    is_read: Hint(runs().any(|run| run.is_read.0)),
                    is_pinned: Hint(runs().any(Run::is_witness)),
                    created: Hint(runs().find_map(|run| run.created.0)),
                    ..Run::new(fill, length, stride)
                };
                pieces.push(Piece { run, cells });
                lengths.push(both);
            }
            add_fields(&mut pieces, &mut lengths, area.runs.end)?;
        }
        let block = self.joined.block_mut(var)?;
        block.set_pieces(pieces);
        block.size = block.bound(block.runs.len());
        self.arrays[index].lengths = Some(lengths);
        Some(true)
    }

    /// Where a cursor is at the first element on one side and in junk on the other, as that of a spent iterator is,
    /// the missing run belongs at the cursor.
    fn cut_junk_at(&self, cursor: &Cursor, sides: &mut [Vec<Piece>; 2]) {
        for (side, other) in [(0, 1), (1, 0)] {
            let is_at_elements = (cursor.gaps(other, &sides[other]).iter().zip(&sides[other]))
                .any(|(gap, piece)| gap.is_zero() && piece.run.fill != Fill::Junk);
            let gaps = cursor.gaps(side, &sides[side]);
            let holds = |&at: &usize| {
                let Run { fill, length, .. } = &sides[side][at].run;
                *fill == Fill::Junk
                    && [&gaps[at], &length.minus(&gaps[at])]
                        .iter()
                        .all(|room| self.sides[side].state.entails(room, Range::at_least(0)))
            };
            if is_at_elements
                && !gaps.iter().any(Expr::is_zero)
                && let Some(at) = (0..gaps.len()).find(holds)
            {
                let mut rest = sides[side][at].clone();
                rest.run.length = rest.run.length.minus(&gaps[at]);
                sides[side][at].run.length = gaps[at].clone();
                sides[side].insert(at + 1, rest);
            }
        }
    }

    /// The cheapest way to pair the runs of two arrays, as in an edit distance.
    fn align(
        &self,
        sides: [&[Piece]; 2],
        cursors: &[&Cursor],
        stride: u64,
        grammar: &mut Grammar,
        unite: &mut Unite<'_>,
    ) -> Option<Vec<Step>> {
        let bounds = sides.map(|side| {
            let ends = side.iter().scan(Expr::default(), |sum, piece| {
                *sum = sum.plus(&piece.run.length);
                Some(sum.clone())
            });
            std::iter::once(Expr::default()).chain(ends).collect::<Vec<_>>()
        });
        let is_named = |at: [usize; 2]| {
            self.numbers.iter().any(|(_, values, _)| {
                let gaps = [0, 1].map(|side| {
                    bounds[side][at[side]].plus_times(&values[side], -(stride as i64)).as_constant()
                });
                gaps[0] == gaps[1] && (gaps[0] == Some(0) || gaps[0] == Some(stride.into()))
            })
        };
        let counts = sides.map(<[Piece]>::len);
        // An element that is pointed into stays that element, and a string stays a string.
        let mut anchors: Vec<_> =
            cursors.iter().filter_map(|cursor| cursor.element(sides)).collect();
        anchors.push([0, 1].map(|side| {
            let runs: Vec<Run> = sides[side].iter().map(|piece| piece.run.clone()).collect();
            self.sides[side].state.terminator(&runs).filter(|_| stride == 1)
        }));
        let mut best: Vec<Vec<Option<Path>>> = vec![vec![None; counts[1] + 1]; counts[0] + 1];
        best[0][0] = Some((0, Vec::new()));
        for at in (0..=counts[0]).flat_map(|old| (0..=counts[1]).map(move |new| [old, new])) {
            let Some((cost, steps)) = best[at[0]][at[1]].clone() else { continue };
            let runs = [0, 1].map(|side| sides[side].get(at[side]).map(|piece| &piece.run));
            let is_named = is_named(at);
            let is_at_cursor = cursors
                .iter()
                .any(|cursor| (0..2).all(|side| cursor.offsets[side] == bounds[side][at[side]]));
            let mut moves: Vec<(i32, Step)> = Vec::new();
            if let [Some(old), Some(new)] = runs
                && let Some((fill, is_alike)) = common_fill(old, new, grammar, unite)
            {
                moves.push((if is_alike { 0 } else { WEAKENED_RUN }, (fill, at.map(Some))));
            }
            for side in 0..2 {
                if let Some(run) = runs[side].filter(|run| run.fill != Fill::Window) {
                    let found = [0, 1].map(|own| (own == side).then_some(at[side]));
                    let is_leading = run.fill == Fill::Junk && steps.is_empty();
                    let price = EMPTY_RUN + if is_leading { LEADING_JUNK } else { 0 };
                    moves.push((price, (run.fill, found)));
                }
            }
            let keeps = |step: &Step, anchor: &[Option<usize>; 2]| {
                let [old, new] = [0, 1].map(|at| anchor[at].is_some() && step.1[at] == anchor[at]);
                old == new
            };
            moves.retain(|(_, step)| anchors.iter().all(|anchor| keeps(step, anchor)));
            for (price, step) in moves {
                let to = [0, 1].map(|side| at[side] + usize::from(step.1[side].is_some()));
                let is_one_sided = step.1.contains(&None);
                let follows_other = steps.last().is_some_and(|last: &Step| {
                    last.1.contains(&None) && last.1[0].is_some() != step.1[0].is_some()
                });
                let owns =
                    || steps.last().into_iter().chain([&step]).any(|own| own.0.owns(grammar));
                let bonus = match (is_one_sided && follows_other, is_named) {
                    (true, true) => BOUND_BETWEEN_EMPTY_RUNS,
                    (true, false) if owns() => continue,
                    (false, true) => NAMED_BOUND,
                    (_, false) => 0,
                };
                let cost = cost + price + bonus + if is_at_cursor { BOUND_AT_CURSOR } else { 0 };
                let known = &mut best[to[0]][to[1]];
                if known.as_ref().is_none_or(|known| cost < known.0) {
                    *known = Some((cost, steps.iter().copied().chain([step]).collect()));
                }
            }
        }
        // Arrays that differ more are cases of their own, as the two states of a ring buffer are.
        let longest = counts[0].max(counts[1]).max(if stride == 1 { 5 } else { 3 });
        let witnesses = sides[0].iter().filter(|it| it.run.is_witness()).count();
        let longest = longest + witnesses;
        let (_, steps) = best[counts[0]][counts[1]].take()?;
        (steps.len() <= longest).then_some(steps)
    }
}

/// The fill that covers two runs, and whether it loses next to nothing.
fn common_fill(
    old: &Run,
    new: &Run,
    grammar: &mut Grammar,
    unite: &mut Unite<'_>,
) -> Option<(Fill, bool)> {
    match (old.fill, new.fill) {
        (Fill::Window, Fill::Window) => (old.length == new.length).then_some((Fill::Window, true)),
        (a, b) if a == b => Some((a, true)),
        // The result would include the later iterates of a loop that clears the array.
        (Fill::Zero, own) | (own, Fill::Zero) if own.owns(grammar) => None,
        (a, b) => crate::arrays::fill::common_fill(grammar, a, b, old.stride, unite),
    }
}

fn fixed_length(area: &Area, other: &Area) -> Option<i128> {
    Some(area.end.as_constant().filter(|_| area.end == other.end)? - i128::from(area.start))
}

/// Two amounts of bytes as multiples of the largest part of `stride` that divides both.
fn in_units(amounts: [Expr; 2], stride: u64) -> ([Expr; 2], i64) {
    let unit = amounts.iter().fold(stride, |unit, amount| {
        let rest = amount.constant.rem_euclid(unit.into()) as u64;
        gcd(gcd(unit, amount.common_factor()), rest)
    }) as i64;
    (amounts.map(|amount| amount.divided(unit).unwrap_or(amount)), unit)
}

/// Where each slice that is stored in a block ends in its array, in elements: on each side, and in the join.
pub(super) fn ends_of_slices(
    images: &[(Var, [Option<Var>; 2])],
    states: [&State; 3],
) -> Vec<[Expr; 3]> {
    let end = |side: usize, var: Option<Var>, offset: u64| {
        let (state, word) = (states[side], states[side].pointer_size);
        let cell =
            |at: u64| state.block(var?)?.cells.iter().find(|it| (it.offset, it.size) == (at, word));
        let (pointer, length) = (&cell(offset)?.value, &cell(offset + word)?.value);
        let area = state.area_of(pointer).filter(|_| state.address_in(length).is_none())?;
        let start = pointer.without(state.address_in(pointer)?).offset(-i128::from(area.start));
        Some(start.divided(area.stride as i64)?.plus(length))
    };
    let mut ends = Vec::new();
    for &(var, [old, new]) in images {
        let cells = states[2].block(var).into_iter().flat_map(|block| &block.cells);
        // The end of one that starts with its array is its length, which is compared anyway.
        for cell in cells.filter(|it| !it.is_in_window() && it.value.terms().len() > 1) {
            let sides =
                [(0, old), (1, new), (2, Some(var))].map(|(side, var)| end(side, var, cell.offset));
            if let [Some(old), Some(new), Some(own)] = sides {
                ends.push([old, new, own]);
            }
        }
    }
    ends
}

/// Keeps that a pointer into a text has so many bytes after it. Which number is its length is not known once both are
/// in registers.
pub(super) fn keep_texts_in_bounds(arrays: &[Array], affine: &Affine<'_>, joined: &mut State) {
    let sides = [affine.old, affine.new];
    let registers = Vec::from_iter(
        joined
            .roots
            .iter()
            .filter(|it| matches!(it.name, Name::Reg(_)) && it.size == joined.pointer_size)
            .cloned(),
    );
    for Array { var, vars, .. } in arrays {
        if !joined.array(*var).runs.iter().any(|run| run.fill.is_text()) {
            continue;
        }
        let pointers =
            registers.iter().filter(|it| it.value.mentions(*var) && it.value.terms().len() > 1);
        let lengths =
            Vec::from_iter(registers.iter().filter(|it| joined.address_in(&it.value).is_none()));
        for (pointer, length) in
            pointers.flat_map(|it| lengths.iter().map(move |length| (it.name, length.name)))
        {
            let room = |state: &State, var: Var| {
                let end = state.get(pointer)?.without(var).plus(state.get(length)?);
                Some(state.array(var).size.minus(&end))
            };
            let fits = |side: usize| {
                room(sides[side], vars[side])
                    .is_some_and(|it| sides[side].entails(&it, Range::at_least(0)))
            };
            if let Some(room) = room(joined, *var).filter(|_| fits(0) && fits(1)) {
                let _ = joined.numbers.assume(&room, Range::at_least(0));
            }
        }
    }
}

/// Says what holds of every array, and keeps the order of the indices and bounds that have one on
/// both sides. Returns false if that leaves nothing.
pub(super) fn keep_order(
    arrays: &[Array],
    ends: Vec<[Expr; 3]>,
    affine: &Affine<'_>,
    joined: &mut State,
) -> bool {
    let largest = Range::of_type(joined.pointer_size, true).hi;
    let mut bounds = ends;
    for array in arrays {
        let (block, lengths) = (joined.array(array.var).clone(), array.lengths.iter().flatten());
        let lengths: Vec<&[Expr; 2]> = lengths.collect();
        for (run, [old, new]) in block.runs.iter().zip(&lengths) {
            let least = affine.old.range(old).lo.min(affine.new.range(new).lo);
            let stride = i128::from(run.stride);
            let least = (least / stride).clamp(0, WIDEST_GAP) * stride;
            if !joined.numbers.assume(&run.length, Range::at_least(least)) {
                return false;
            }
        }
        if !joined.numbers.assume(&block.size, Range::at_most(largest)) {
            return false;
        }
        // An index may count from a pointer into the array, such as one to a record's last field.
        let pointers = joined.roots.iter().filter(|root| root.value.base() == Some(array.var));
        let origins: Vec<i128> = pointers.map(|root| root.value.constant).collect();
        for area in block.areas() {
            let origins = origins.iter().map(|origin| origin - i128::from(area.start));
            let origins: Vec<i128> =
                std::iter::once(0).chain(origins.filter(|&it| it > WIDEST_GAP)).collect();
            let mut sums: [Expr; 3] = Default::default();
            for at in area.runs {
                let parts = [&lengths[at][0], &lengths[at][1], &block.runs[at].length];
                sums = [0, 1, 2].map(|side| sums[side].plus(parts[side]));
                for origin in &origins {
                    let index =
                        |sum: &Expr| sum.clone().offset(-origin).divided(area.stride as i64);
                    if let [Some(old), Some(new), Some(own)] = sums.each_ref().map(index) {
                        bounds.push([old, new, own]);
                    }
                }
            }
        }
    }
    if bounds.is_empty() {
        return true;
    }
    for root in joined.roots.iter().filter(|root| root.name.is_watcher() && root.size == EXACT) {
        let sides = affine.old.get(root.name).zip(affine.new.get(root.name));
        bounds.extend(sides.map(|(old, new)| [old, new, &root.value].map(Expr::clone)));
    }
    // A limit that was passed as a constant is no threshold of the running function.
    let limits = joined.roots.iter().filter(|root| root.size > 1).map(|root| &root.value);
    let limits = limits.filter(|value| value.as_constant().is_some_and(|own| own > WIDEST_GAP));
    bounds.extend(limits.map(|limit| std::array::from_fn(|_| limit.clone())));
    let is_index = |value: &&([Expr; 3], u64)| {
        value.1 > 1
            && !value.0[2].terms().is_empty()
            && affine.old.range(&value.0[0]).lo >= -1
            && affine.new.range(&value.0[1]).lo >= -1
    };
    let mut marks: Vec<&[Expr; 3]> = Vec::new();
    for mark in bounds.iter().chain(affine.values.iter().filter(is_index).map(|value| &value.0)) {
        if marks.iter().all(|known| known[2] != mark[2]) {
            marks.push(mark);
        }
    }
    let pairs = marks.iter().flat_map(|low| marks.iter().map(move |high| (low, high)));
    pairs.into_iter().all(|(low, high)| {
        let [old, new, own] = [0, 1, 2].map(|side| high[side].minus(&low[side]));
        if own.terms().is_empty() {
            return true;
        }
        let most = affine.old.range(&old).lo.min(WIDEST_GAP);
        let most = if most < 0 && affine.old.entails(&old, Range::at_least(0)) { 0 } else { most };
        let mut gaps = (0..=most).rev().map(Range::at_least);
        gaps.find(|&gap| affine.new.entails(&new, gap))
            .is_none_or(|gap| joined.numbers.assume(&own, gap))
    })
}

/// Drops from an invariant the bounds that relate an array of buffers, or one of those, to another array. An element
/// that is folded loses them, so no later call can rely on them. But where each new chunk is twice the last there are dozens, and each that
/// fails later costs a turn.
pub(super) fn forget_coincidences(joined: &mut State, grammar: &Grammar) {
    let arrays = || joined.blocks.iter().filter(|entry| entry.1.is_live() && entry.1.is_array());
    let holds_buffers = |run: &Run| match run.fill {
        Fill::Elements(def) => grammar[def].rules.iter().any(|it| !it.tilings.is_empty()),
        _ => false,
    };
    let windows = || arrays().flat_map(|entry| &entry.1.cells).filter(|it| it.is_in_window());
    let is_nested = |(var, block): &(Var, Block)| {
        block.runs.iter().any(holds_buffers) || windows().any(|it| it.value.mentions(*var))
    };
    let is_between_calls = joined.roots.iter().all(|root| {
        matches!(root.name, Name::Ghost(_)) && joined.address_in(&root.value).is_some()
    });
    if !is_between_calls || !arrays().any(is_nested) {
        return;
    }
    // The variables in the bounds of each array, and in the pointers into it.
    let measures = |entry: &(Var, Block)| {
        let mut vars = Vec::from_iter(entry.1.runs.iter().flat_map(|run| run.length.vars()));
        joined.for_each_value(|it| vars.extend(it.vars().filter(|_| it.mentions(entry.0))));
        (is_nested(entry), vars)
    };
    let measures = Vec::from_iter(arrays().map(measures));
    joined.numbers.bounds.retain(|(sum, _)| {
        let lengths = || sum.vars().filter(|var| measures.iter().any(|it| it.1.contains(var)));
        measures.iter().any(|it| lengths().all(|var| it.1.contains(&var)))
            || !measures.iter().any(|it| it.0 && lengths().any(|var| it.1.contains(&var)))
    });
}
