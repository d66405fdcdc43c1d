//! Guesses a fill that covers two others, for folding and joining. It guarantees nothing.

use shapecheck_logic::{Content, DefId, Definition, Fill, Grammar, Range, Rule, Term};

use crate::join::Unite;

/// Also says whether the two are so alike that nothing is lost. Uninitialised bytes, and
/// numbers beside owners, have nothing in common that is worth keeping.
pub fn common_fill(
    grammar: &mut Grammar,
    a: Fill,
    b: Fill,
    stride: u64,
    unite: &mut Unite<'_>,
) -> Option<(Fill, bool)> {
    let (a, b) = (a.min(b), a.max(b));
    match (a, b) {
        (Fill::Fields(_) | Fill::Window, _) => None,
        _ if a == b => Some((a, true)),
        (Fill::Junk | Fill::Withheld, _) | (_, Fill::Withheld) => None,
        (Fill::Elements(a), Fill::Elements(b)) => {
            let def = unite(grammar, a, b)?;
            let is_alike =
                [a, b].iter().all(|&own| grammar[own].rules.len() == grammar[def].rules.len());
            Some((fill_of(grammar, def, stride), is_alike))
        }
        (Fill::Zero, Fill::Elements(def)) => {
            let zeros = zeros_like(grammar, def, stride);
            let def = unite(grammar, def, zeros)?;
            Some((fill_of(grammar, def, stride), false))
        }
        (_, Fill::Elements(_)) if b.owns(grammar) => None,
        (_, Fill::Elements(_)) if b.implies(Fill::Data, stride, grammar) => {
            Some((Fill::Data, true))
        }
        (_, Fill::Elements(def)) => {
            let numbers = filled_with(grammar, def, Content::Within(Range::ANY));
            Some((Fill::Elements(unite(grammar, def, numbers)?), true))
        }
        (Fill::Zero | Fill::Ascii, Fill::Ascii | Fill::Text) => Some((b, a != Fill::Zero)),
        (Fill::NonZeroAscii, Fill::NonZero | Fill::Ascii | Fill::Text) => Some((b, false)),
        (Fill::Zero, Fill::NonZeroAscii) => Some((Fill::Ascii, false)),
        _ => Some((Fill::Data, false)),
    }
}

/// Elements that are any numbers at all need no definition.
pub fn fill_of(grammar: &Grammar, def: DefId, stride: u64) -> Fill {
    let own = Fill::Elements(def);
    let is_data =
        own.implies(Fill::Data, stride, grammar) && Fill::Data.implies(own, stride, grammar);
    if is_data { Fill::Data } else { own }
}

/// Elements that are zeros, with the cells of those of `def`. If each of those has a tag that is not zero, these are
/// of another variant, whose fields may lie anywhere.
fn zeros_like(grammar: &mut Grammar, def: DefId, stride: u64) -> DefId {
    let zero = Content::Is(Term::Fixed(0.into()));
    let is_tagged = |rule: &Rule| {
        let mut bytes = rule.cells.iter().filter(|cell| cell.1 == 1);
        bytes.any(|cell| cell.2.as_number().is_some_and(|it| !it.contains(0)))
    };
    let zeros = filled_with(grammar, def, zero.clone());
    if !grammar[def].rules.iter().all(is_tagged) {
        return zeros;
    }
    let mut whole = grammar[zeros].clone();
    for rule in &mut whole.rules {
        let ends = [0].into_iter().chain(rule.cells.iter().map(|cell| cell.0 + cell.1));
        let starts = rule.cells.iter().map(|cell| cell.0).chain([stride]);
        let gaps = ends.zip(starts).filter(|(end, start)| end < start);
        let gaps = Vec::from_iter(gaps.map(|(end, start)| (end, start - end, zero.clone())));
        rule.cells.extend(gaps);
        rule.cells.sort();
    }
    grammar.add(whole)
}

/// Elements with the cells of those of `def`, which all have one content.
fn filled_with(grammar: &mut Grammar, def: DefId, content: Content) -> DefId {
    let definition = &grammar[def];
    let fullest = definition.rules.iter().max_by_key(|rule| rule.cells.len());
    let filled = |rule: &Rule| Rule {
        cells: rule.cells.iter().map(|cell| (cell.0, cell.1, content.clone())).collect(),
        calls: Vec::new(),
        tilings: Vec::new(),
        ..rule.clone()
    };
    let rules = Vec::from_iter(fullest.map(filled));
    grammar.add(Definition { rules, params: Vec::new(), ..*definition })
}
