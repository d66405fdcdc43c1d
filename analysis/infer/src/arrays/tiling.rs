//! Describes the runs of a block that is being folded, and ties their bounds to the cells of its
//! rule. Every tie that holds is kept, until another block of its kind breaks it. It guarantees nothing.

use shapecheck_logic::{
    Block, Buffer, Cell, Content, Expr, Fill, Grammar, Range, Run, Span, State, Tie, Tiling,
};

use crate::unite;

pub fn is_foldable(block: &Block) -> bool {
    block.runs.iter().all(|run| run.fill != Fill::Window)
}

/// `counts` are the cells of the rule that hold numbers. A buffer is held by `local`.
pub fn tiling_of(state: &State, block: &Block, local: Option<u64>, counts: &[&Cell]) -> Tiling {
    let areas = block.areas();
    let ties = |amount: &Expr, start: u64, stride: u64| -> Vec<Tie> {
        counts.iter().flat_map(|cell| ties(state, amount, cell, start, stride)).collect()
    };
    let (mut spans, mut end) = (Vec::new(), Expr::default());
    for (index, run) in block.runs.iter().enumerate() {
        if let Some(width) = run.width() {
            let length = Range::point(width.into());
            spans.push(Span { fill: run.fill, stride: 1, length, ties: Vec::new() });
            end = end.plus(&run.length);
        }
        let Some(area) = areas.iter().find(|area| area.runs.start == index) else { continue };
        for run in in_usual_form(state, &block.runs[area.runs.clone()], area.stride) {
            end = end.plus(&run.length);
            let (known, stride) = (state.range(&run.length), i128::from(run.stride));
            let is_exact = known.hi == 0 || run.fill == Fill::Zero && known.hi == stride;
            let least = if known.lo >= stride && run.fill != Fill::Junk { stride } else { 0 };
            spans.push(Span {
                fill: run.fill,
                stride: run.stride,
                length: Range::new(least, if is_exact { known.hi } else { i128::MAX }),
                ties: match run.fill {
                    Fill::Junk => Vec::new(),
                    _ => ties(&end, area.start, area.stride),
                },
            });
        }
    }
    let size = state.range(&block.size);
    let size = if size.single().is_some() { size } else { Range::at_least(size.lo.clamp(0, 1)) };
    let (allocator, align) = (block.allocator, block.align);
    let last = areas.last().filter(|area| area.runs.end == block.runs.len());
    Tiling {
        buffer: local.map(|local| Buffer { local, allocator, align, size }),
        size: last.map_or(Vec::new(), |area| ties(&block.size, area.start, area.stride)),
        spans,
    }
}

/// Adds empty runs, so that few rules serve: all arrays end in junk, and all strings are their
/// text, their terminator, and whatever else is initialised.
fn in_usual_form(state: &State, runs: &[Run], stride: u64) -> Vec<Run> {
    let empty = |fill: Fill| Run::new(fill, Expr::default(), stride);
    let mut usual = runs.to_vec();
    if usual.last().is_none_or(|last| last.fill != Fill::Junk) {
        usual.push(empty(Fill::Junk));
    }
    match state.terminator(runs).filter(|_| stride == 1) {
        Some(index) => {
            if usual[index + 1].fill == Fill::Junk {
                usual.insert(index + 1, empty(Fill::Data));
            }
            if index == 0 {
                usual.insert(0, empty(Fill::NonZero));
            }
        }
        None if usual.len() == 1 => usual.insert(0, empty(Fill::Data)),
        None => {}
    }
    usual
}

/// How `amount` relates to the elements that `cell` may count from `start`.
fn ties(state: &State, amount: &Expr, cell: &Cell, start: u64, stride: u64) -> Vec<Tie> {
    if count_range(state.range(&cell.value), cell.size).is_none() {
        return Vec::new();
    }
    let (offset, size, each, start) = (cell.offset, cell.size, stride as i64, i128::from(start));
    let tie = |fixed: i128, is_exact: bool| Tie { offset, size, each, fixed, is_exact };
    let excess = state.range(&amount.plus_times(&cell.value, -each));
    let exact = excess.single().filter(|&fixed| {
        cell.value.as_constant().is_none() || fixed == start || fixed == start + i128::from(each)
    });
    let least = (excess.lo >= start).then(|| tie(start, false));
    exact.map(|fixed| tie(fixed, true)).into_iter().chain(least).collect()
}

/// The values of a count of this size that lies in `range`.
fn count_range(range: Range, size: u64) -> Option<Range> {
    let largest = |signed| if size == 8 { i128::MAX } else { Range::of_type(size, signed).hi };
    let mut types = [true, false].into_iter().filter(|_| (2..=8).contains(&size));
    types.find_map(|signed| Some(Range::new(0, largest(signed))).filter(|all| all.covers(range)))
}

/// Lets each cell that has a tie be any count, unless it is a constant. `known` gives its range.
pub fn tie_cells(
    cells: &mut [(u64, u64, Content)],
    tilings: &[Tiling],
    known: impl Fn(u64) -> Option<Range>,
) {
    for (offset, size, content) in cells {
        if matches!(content, Content::Within(_))
            && tilings.iter().flat_map(Tiling::ties).any(|tie| tie.offset == *offset)
            && let Some(range) = known(*offset).and_then(|range| count_range(range, *size))
        {
            *content = Content::Within(range);
        }
    }
}

/// Keeps only the ties that both have, to one of `cells`.
pub fn merge_tilings(
    grammar: &mut Grammar,
    [a, b]: [&Tiling; 2],
    cells: &[(u64, u64, Content)],
) -> Option<Tiling> {
    let hull = |a: Range, b: Range| if a == b { a } else { Range::at_least(a.lo.min(b.lo)) };
    let common = |a: &[Tie], b: &[Tie]| {
        let has_cell = |tie: &Tie| cells.iter().any(|c| (c.0, c.1) == (tie.offset, tie.size));
        a.iter().copied().filter(|tie| b.contains(tie) && has_cell(tie)).collect()
    };
    let buffer = match (a.buffer, b.buffer) {
        (None, None) => None,
        (Some(a), Some(b)) if Buffer { size: b.size, ..a } == b => {
            let size = if a.size == b.size {
                a.size
            } else {
                hull(a.size, Range::at_least(b.size.lo.min(1)))
            };
            Some(Buffer { size, ..a })
        }
        _ => return None,
    };
    (a.spans.len() == b.spans.len()).then_some(())?;
    let span = |(a, b): (&Span, &Span)| {
        let fill = match (a.length.hi, b.length.hi) {
            _ if a.stride != b.stride => return None,
            _ if a.fill.has_cells() || b.fill.has_cells() => return (a == b).then(|| a.clone()),
            _ if (a.fill == Fill::Junk) != (b.fill == Fill::Junk) => return None,
            (0, _) => b.fill,
            (_, 0) => a.fill,
            _ => crate::arrays::fill::common_fill(grammar, a.fill, b.fill, a.stride, &mut unite)?.0,
        };
        Some(Span { fill, length: hull(a.length, b.length), ties: common(&a.ties, &b.ties), ..*a })
    };
    let spans = a.spans.iter().zip(&b.spans).map(span).collect::<Option<_>>()?;
    Some(Tiling { buffer, size: common(&a.size, &b.size), spans })
}
