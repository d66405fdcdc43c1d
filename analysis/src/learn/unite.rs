//! Finds a definition that covers two others (the `unify` and `simplify` of Lee, Yang and Yi, 2005).
//!
//! Rules with the same pointers are merged, and forget what their numbers do not agree on. Others
//! stay apart as variants, so a tag keeps its meaning. It guarantees nothing.

use crate::domain::{Call, Content, DefId, Definition, Grammar, Range, Rule, Term};

const MOST_RULES: usize = 12;
/// Flags, colours and tags are worth remembering. Other numbers in nodes are not.
const SMALL_NUMBERS: Range = Range { lo: -1, hi: 3 };

pub fn unite(grammar: &mut Grammar, a: DefId, b: DefId) -> Option<DefId> {
    if (grammar[a].ty, grammar[a].entry) != (grammar[b].ty, grammar[b].entry) {
        return None;
    }
    if grammar.implies(b, a) {
        return Some(a);
    }
    if grammar.implies(a, b) {
        return Some(b);
    }
    let Definition { ty, entry, params, mut rules } = grammar[a].restricted(&grammar[b].params);
    let mut pending = grammar[b].restricted(&params).rules;
    pending.append(&mut rules);
    for rule in pending {
        match rules
            .iter()
            .enumerate()
            .find_map(|(at, known)| Some((at, merge(grammar, known, &rule)?)))
        {
            Some((index, merged)) => rules[index] = merged,
            None => rules.push(rule),
        }
    }
    rules.sort();
    (rules.len() <= MOST_RULES).then(|| grammar.add(Definition { ty, entry, params, rules }))
}

pub(super) fn coarse_number(range: Range, size: u64) -> Range {
    if size <= 8 && SMALL_NUMBERS.covers(range) { range } else { Range::ANY }
}

fn merge(grammar: &mut Grammar, a: &Rule, b: &Rule) -> Option<Rule> {
    let outline = |rule: &Rule| (rule.allocator, rule.align, rule.cells.len(), rule.calls.len());
    (outline(a) == outline(b)).then_some(())?;
    let merge_cell = |(a, b): (&(u64, u64, Content), &(u64, u64, Content))| match () {
        () if a == b => Some(a.clone()),
        () if (a.0, a.1) != (b.0, b.1) => None,
        () => Some((
            a.0,
            a.1,
            Content::Within(coarse_number(a.2.as_number()?.hull(b.2.as_number()?), a.1)),
        )),
    };
    let cells = a.cells.iter().zip(&b.cells).map(merge_cell).collect::<Option<_>>()?;
    let calls = a
        .calls
        .iter()
        .zip(&b.calls)
        .map(|(a, b)| merge_call(grammar, a, b))
        .collect::<Option<_>>()?;
    let size = if a.size == b.size { a.size } else { Range::at_least(a.size.lo.min(b.size.lo)) };
    Some(Rule { size, cells, calls, ..*a })
}

fn merge_call(grammar: &mut Grammar, a: &Call, b: &Call) -> Option<Call> {
    let (Some(first), Some(second)) = (a.def, b.def) else { return (a == b).then(|| a.clone()) };
    let def = unite(grammar, first, second)?;
    let project = |call: &Call, own: DefId| {
        let project =
            |terms: &Vec<Term>| grammar[own].project::<_, Vec<_>>(terms, &grammar[def].params);
        (project(&call.start), call.end.as_ref().map(project))
    };
    let (start, end) = Some(project(a, first)).filter(|args| *args == project(b, second))?;
    Some(Call { def: Some(def), start, end, length: a.length.hull(b.length) })
}
