//! Finds a definition that covers two others (the `unify` and `simplify` of Lee, Yang and Yi, 2005).
//!
//! Rules with the same pointers are merged, and forget what their numbers do not agree on. Others
//! stay apart as variants, so a tag keeps its meaning. It guarantees nothing.

use rustc_hash::FxHashMap;
use shapecheck_ir::TypeId;
use shapecheck_logic::{Call, Content, DefId, Definition, Detail, Grammar, Range, Rule, Term};

use super::arrays::{merge_tilings, tie_cells};

const MOST_RULES: usize = 24;
/// Flags, colours and tags are worth remembering. Other numbers in nodes are not.
const SMALL_NUMBERS: Range = Range { lo: -1, hi: 64 };
const WIDEST_TAG_RANGE: i128 = 3;

pub fn unite(grammar: &mut Grammar, a: DefId, b: DefId) -> Option<DefId> {
    let family = |def: DefId| (grammar[def].ty, grammar[def].lane, grammar[def].entry);
    (family(a) == family(b)).then_some(())?;
    let covers = |weak: DefId, strong: DefId| {
        grammar[weak].is_for_segments() >= grammar[strong].is_for_segments()
            && grammar.implies(strong, weak)
    };
    if let Some((weak, _)) =
        [(a, b), (b, a)].into_iter().find(|&(weak, strong)| covers(weak, strong))
    {
        return Some(weak);
    }
    let mut united = grammar[a].restricted(&grammar[b].params);
    united.rules.extend(grammar[b].restricted(&united.params).rules);
    simplified(grammar, united)
}

/// The most general form that each rule has taken in a widening so far.
#[derive(Default)]
pub struct History(FxHashMap<(Option<TypeId>, u8, Vec<u64>), Vec<Rule>>);

impl History {
    /// Like `unite`, but if `old` has to grow, its rules grow as far as their like have elsewhere.
    /// Otherwise every invariant would climb the same chain of definitions a step at a time.
    pub fn widen(&mut self, grammar: &mut Grammar, old: DefId, new: DefId) -> Option<DefId> {
        let united = unite(grammar, old, new)?;
        if united == old {
            return Some(old);
        }
        let mut definition = grammar[united].clone();
        let seen =
            self.0.entry((definition.ty, definition.lane, definition.params.clone())).or_default();
        for rule in &mut definition.rules {
            absorb(grammar, seen, rule);
        }
        simplified(grammar, definition)
    }
}

/// Merges `rule` with its like among `rules`, in both places, or else adds it.
fn absorb(grammar: &mut Grammar, rules: &mut Vec<Rule>, rule: &mut Rule) {
    match rules.iter().enumerate().find_map(|(at, known)| Some((at, merge(grammar, known, rule)?)))
    {
        Some((index, merged)) => (rules[index], *rule) = (merged.clone(), merged),
        None => rules.push(rule.clone()),
    }
}

/// The definition of whole structures that covers the blocks of a segment of `def`.
pub(super) fn without_path(grammar: &mut Grammar, def: DefId) -> Option<DefId> {
    let mut whole = grammar[def].clone();
    whole.rules.iter_mut().for_each(|rule| rule.way = None);
    simplified(grammar, whole)
}

fn simplified(grammar: &mut Grammar, definition: Definition) -> Option<DefId> {
    let mut rules: Vec<Rule> = Vec::new();
    for mut rule in definition.rules {
        absorb(grammar, &mut rules, &mut rule);
    }
    rules.sort();
    (rules.len() <= MOST_RULES).then(|| grammar.add(Definition { rules, ..definition }))
}

pub(super) fn coarse_number(range: Range, size: u64, detail: Detail) -> Range {
    if size > 8 {
        return Range::ANY;
    }
    let natural = Range::new(0, Range::of_type(size, true).hi);
    if SMALL_NUMBERS.covers(range) && range.hi - range.lo <= WIDEST_TAG_RANGE && !detail.signs {
        range
    } else if detail.signs && natural.covers(range) {
        Range::new(range.lo.min(1), natural.hi)
    } else {
        Range::ANY
    }
}

fn merge(grammar: &mut Grammar, a: &Rule, b: &Rule) -> Option<Rule> {
    let outline =
        |rule: &Rule| (rule.allocator, rule.align, rule.counted_by, rule.way, rule.calls.len());
    (outline(a) == outline(b) && a.members == b.members && grammar.tags(a) == grammar.tags(b))
        .then_some(())?;
    (a.tilings.len() == b.tilings.len()).then_some(())?;
    let (a_cells, b_cells) = (with_zeros_cut(a, b), with_zeros_cut(b, a));
    let (a_cells, b_cells) =
        (in_common_layout(&a_cells, &b_cells), in_common_layout(&b_cells, &a_cells));
    (a_cells.len() == b_cells.len()).then_some(())?;
    let merge_cell = |(a, b): (&Cell, &Cell)| match () {
        () if a == b => Some(a.clone()),
        () if (a.0, a.1) != (b.0, b.1) || a.2.uninit_bits() != b.2.uninit_bits() => None,
        () if let Some(bits) = a.2.uninit_bits() => Some((a.0, a.1, Content::Partial(bits))),
        () => Some((
            a.0,
            a.1,
            Content::Within(coarse_number(
                a.2.as_number()?.hull(b.2.as_number()?),
                a.1,
                grammar.detail,
            )),
        )),
    };
    let mut cells: Vec<_> = a_cells.iter().zip(&b_cells).map(merge_cell).collect::<Option<_>>()?;
    let tilings = a.tilings.iter().zip(&b.tilings);
    let tilings: Vec<_> =
        tilings.map(|(a, b)| merge_tilings(grammar, [a, b], &cells)).collect::<Option<_>>()?;
    tie_cells(&mut cells, &tilings, |offset| {
        let range = |rule: &Rule| rule.cells.iter().find(|cell| cell.0 == offset)?.2.as_number();
        Some(range(a)?.hull(range(b)?))
    });
    let calls = a
        .calls
        .iter()
        .zip(&b.calls)
        .map(|(a, b)| merge_call(grammar, a, b))
        .collect::<Option<_>>()?;
    let size = if a.size == b.size { a.size } else { Range::at_least(a.size.lo.min(b.size.lo)) };
    Some(Rule { size, cells, calls, tilings, members: a.members.clone(), ..*a })
}

type Cell = (u64, u64, Content);

/// The cells of `rule`, with zeros cut where a cell of `other` starts. A tag among them then stays a tag.
fn with_zeros_cut(rule: &Rule, other: &Rule) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (offset, size, content) in &rule.cells {
        let (is_zero, end) = (content.as_number() == Some(Range::point(0)), offset + size);
        let cuts =
            other.cells.iter().map(|it| it.0).filter(|at| is_zero && offset < at && *at < end);
        let mut start = *offset;
        for cut in cuts.chain([end]) {
            cells.push((start, cut - start, content.clone()));
            start = cut;
        }
    }
    cells
}

/// The cells of `rule`, with neighbouring numbers run together wherever `other` has one number
/// across their boundary. A buffer then needs no rule for each way in which it was written.
fn in_common_layout(rule: &[Cell], other: &[Cell]) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    for cell in rule {
        let spans = |other: &Cell| other.0 < cell.0 && cell.0 < other.0 + other.1;
        match cells.last_mut() {
            Some(last)
                if last.0 + last.1 == cell.0
                    && last.2.as_number().and(cell.2.as_number()).is_some()
                    && other.iter().any(spans) =>
            {
                *last = (last.0, last.1 + cell.1, Content::Within(Range::ANY));
            }
            _ => cells.push(cell.clone()),
        }
    }
    cells
}

fn merge_call(grammar: &mut Grammar, a: &Call, b: &Call) -> Option<Call> {
    let tags = match (a.length.hi, b.length.hi) {
        (0, _) => b.first.clone(),
        (_, 0) => a.first.clone(),
        _ => a.first.union(&b.first),
    };
    let (Some(first), Some(second)) = (a.def, b.def) else {
        return (a.def == b.def && a.start == b.start).then(|| Call {
            length: a.length.hull(b.length),
            first: tags,
            ..a.clone()
        });
    };
    // The elements of a clone are like those of its frozen source, but must stay free to be dropped.
    let is_alike = grammar.is_frozen(first) == grammar.is_frozen(second);
    (is_alike && a.end.is_some() == b.end.is_some()).then_some(())?;
    let def = unite(grammar, first, second)?;
    let project = |call: &Call, own: DefId| {
        let project =
            |terms: &Vec<Term>| grammar[own].project::<_, Vec<_>>(terms, &grammar[def].params);
        (project(&call.start), call.end.as_ref().map(project))
    };
    let (start, end) = Some(project(a, first)).filter(|args| *args == project(b, second))?;
    Some(Call { def: Some(def), start, end, length: a.length.hull(b.length), first: tags })
}
