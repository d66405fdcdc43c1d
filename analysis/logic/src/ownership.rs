//! Hands the blocks of a structure over to the unique member pointers that point to them. That is how
//! a destructor is followed which frees a list's nodes in the order of an index, and leaves the links be.
//!
//! Guarantees a state that describes all of the old one but the blocks that nothing points to, which
//! are counted.

use super::members::Group;
use super::{
    Call, Content, DefId, Definition, Expr, Grammar, Pred, Range, Rule, State, Tags, Term,
};

impl State {
    /// Gives the new state, and how many blocks it has lost.
    pub fn hand_over(&self, group: &Group, grammar: &mut Grammar) -> Option<(State, Expr)> {
        let targets: Vec<&Pred> =
            group.atoms.iter().map(|&name| self.named(name)).collect::<Option<_>>()?;
        let single = single_blocks(&targets, grammar)?;
        let created = targets.first()?.created;
        let mut state = self.clone();
        for holder in &group.holders {
            (self.sets.within(holder.var).len() == 1 && !group.atoms.contains(&holder.var))
                .then_some(())?;
            state.sets.forget(holder.var);
            match state.preds.iter_mut().find(|pred| pred.name == Some(holder.var)) {
                Some(pred) => pred.def = owning(pred.def, group, single, grammar)?,
                None => {
                    let name = Some(state.numbers.fresh(Range::ANY));
                    let start = [Expr::from(holder.var)].into_iter().collect();
                    state.preds.push(Pred {
                        def: single,
                        start,
                        end: None,
                        length: 1.into(),
                        first: Tags::default(),
                        name,
                        created,
                    });
                }
            }
        }
        state.preds.retain(|pred| pred.name.is_none_or(|name| !group.atoms.contains(&name)));
        state.drop_lost_members();
        Some((state, self.spare_blocks(group, grammar)))
    }
}

/// A definition of any one own block of `preds`, which says nothing of its links.
fn single_blocks(preds: &[&Pred], grammar: &mut Grammar) -> Option<DefId> {
    let mut rules: Vec<Rule> = Vec::new();
    for pred in preds {
        (grammar.kinds(pred.def).is_empty() && !grammar.has_pairs(pred.def)).then_some(())?;
        for rule in &grammar[pred.def].rules {
            let (links, calls): (Vec<&Call>, Vec<&Call>) =
                rule.calls.iter().partition(|call| call.def.is_none());
            let is_link = |term: &Term| match term {
                Term::Local(name, _) => links
                    .iter()
                    .flat_map(|link| &link.start)
                    .any(|arg| matches!(arg, Term::Local(own, _) if own == name)),
                Term::Param(_) => true,
                Term::Fixed(_) | Term::This(_) => false,
            };
            (!calls
                .iter()
                .flat_map(|call| call.start.iter().chain(call.end.iter().flatten()))
                .any(is_link))
            .then_some(())?;
            let cells = rule.cells.iter().map(|cell| match &cell.2 {
                Content::Is(term) if is_link(term) => (cell.0, cell.1, Content::Within(Range::ANY)),
                _ => cell.clone(),
            });
            rules.push(Rule {
                cells: cells.collect(),
                calls: calls.into_iter().cloned().collect(),
                way: None,
                ..rule.clone()
            });
        }
    }
    rules.sort();
    rules.dedup();
    let ty = grammar[preds.first()?.def].ty;
    Some(grammar.add(Definition { ty, lane: 0, entry: 0, params: Vec::new(), rules }))
}

/// `def`, with an instance of `single` at each member pointer.
fn owning(def: DefId, group: &Group, single: DefId, grammar: &mut Grammar) -> Option<DefId> {
    let mut definition = grammar[def].clone();
    for rule in &mut definition.rules {
        rule.calls
            .iter()
            .filter_map(|call| call.def)
            .all(|nested| grammar.kinds(nested).is_empty())
            .then_some(())?;
        for (local, kind) in std::mem::take(&mut rule.members) {
            (kind == group.holders[0].kind).then_some(())?;
            let start = vec![Term::Local(local, 0)];
            rule.calls.push(Call {
                def: Some(single),
                start,
                end: None,
                length: Range::at_least(1),
                first: Tags::default(),
            });
        }
    }
    Some(grammar.add(definition))
}
