//! Member pointers: those that point to some block of a set, and own nothing (Li, 2018, ch. 4 and 6).
//!
//! Guarantees that the cases of `resolve` together describe all that went in. Finding the block
//! cuts a predicate in the middle, which is the thesis's non-local unfolding.

use std::collections::BTreeSet;

use shapecheck_ir::Allocator;

use super::{
    Args, Atom, Block, Expr, Grammar, Life, Pred, Range, Rule, SetParameter, State, Tags, Var,
};

/// Unique holders of one kind, and all the atoms that they may point into.
pub struct Group {
    pub holders: Vec<SetParameter>,
    pub atoms: BTreeSet<Var>,
}

impl State {
    /// Whether `var` is a pointer whose block is only known to be in a set.
    pub fn is_member(&self, var: Var) -> bool {
        self.sets.holds(var) && self.numbers.is_address(var)
    }

    /// A case for each block that the member pointer `var` may point to.
    pub fn resolve(mut self, var: Var, grammar: &Grammar, out: &mut Vec<State>) {
        let Some((kind, bound)) = self.sets.within(var).pop() else { return out.push(self) };
        self.sets.forget(var);
        for &atom in &bound.atoms {
            let mut state = self.clone();
            let cases = match atom {
                Atom::Freed => {
                    let block =
                        Block { life: Life::Ended, ..Block::new(Allocator::Malloc, 0.into(), 1) };
                    state.add_block(var, block);
                    out.push(state);
                    continue;
                }
                Atom::Untracked => {
                    out.push(state);
                    continue;
                }
                Atom::Named(block) if state.block(block).is_some() => vec![(state, block)],
                Atom::Named(name) => {
                    let index = state.preds.iter().position(|pred| pred.name == Some(name));
                    match index.and_then(|index| state.any_block_of(index, grammar)) {
                        Some(cases) => cases,
                        // The pointer is left untracked, so that any use of it costs the proof.
                        None => return out.push(self),
                    }
                }
            };
            for (mut state, block) in cases {
                if bound.is_unique && state.block(block).is_some_and(Block::is_live) {
                    state.sets.exclude(kind, block);
                }
                if state.substitute(var, &block.into()) && state.settle(grammar) {
                    out.push(state);
                }
            }
        }
    }

    /// Cases that each unfold one of the own blocks of the predicate at `index`, wherever it lies.
    /// `None` if one could lie off a segment's path.
    pub fn any_block_of(mut self, index: usize, grammar: &Grammar) -> Option<Vec<(State, Var)>> {
        let pred = self.preds[index].clone();
        let definition = &grammar[pred.def];
        if !definition.is_recursive() {
            return Some(self.first_block_of(index, grammar));
        }
        (pred.end.is_none() || !definition.branches()).then_some(())?;
        let path = if pred.end.is_some() { pred.def } else { grammar.with_paths(pred.def)? };
        let mut middle: Args = pred.start.clone();
        for position in (0..middle.len()).filter(|&at| !grammar[path].passes_on(at)) {
            middle[position] = self.numbers.fresh_address().into();
        }
        let before = Expr::from(self.numbers.fresh(Range::at_least(0)));
        let after = pred.length.minus(&before);
        if !self.numbers.assume(&after, Range::at_least(1)) {
            return Some(Vec::new());
        }
        let names = [(); 2].map(|()| self.name_part_of(&pred));
        self.retire(&pred, names.iter().flatten().copied());
        self.preds[index] = Pred {
            start: middle.clone(),
            length: after,
            first: Tags::default(),
            name: names[1],
            ..pred.clone()
        };
        self.preds.push(Pred {
            def: path,
            end: Some(middle),
            length: before,
            name: names[0],
            ..pred
        });
        Some(self.first_block_of(index, grammar))
    }

    /// A name for a predicate that takes over some of the member pointers of `whole`.
    pub(super) fn name_part_of(&mut self, whole: &Pred) -> Option<Var> {
        let bounds = self.sets.within(whole.name?);
        let var = self.numbers.fresh(Range::ANY);
        bounds
            .iter()
            .for_each(|(kind, bound)| self.sets.widen(SetParameter { var, kind: *kind }, bound));
        Some(var)
    }

    /// Says that the own blocks of `pred`, which is gone, are now those of `parts`.
    pub(super) fn retire(&mut self, pred: &Pred, parts: impl Iterator<Item = Var>) {
        if let Some(name) = pred.name {
            self.sets.forget(name);
            self.sets.replace(name, &parts.map(Atom::Named).collect::<Vec<_>>());
        }
    }

    /// Drops the bounds that say nothing of the state, and stops naming blocks that were freed.
    pub(super) fn tidy_sets(&mut self, grammar: &Grammar) {
        for (holder, _) in self.sets.bounds() {
            let is_held = match self.preds.iter().find(|pred| pred.name == Some(holder.var)) {
                Some(pred) => !grammar.kinds(pred.def).is_empty(),
                None => self.mentions(holder.var) > 0,
            };
            if !is_held {
                self.sets.forget(holder.var);
            }
        }
        for (_, bound) in self.sets.bounds() {
            for var in bound.named() {
                if self.block(var).is_some_and(|block| !block.is_live()) {
                    self.sets.replace(var, &[Atom::Freed]);
                }
            }
        }
    }

    /// Stops tracking the member pointers that may point to a part of the state that was dropped.
    pub(super) fn drop_lost_members(&mut self) {
        let is_part = |state: &State, var: Var| {
            state.block(var).is_some() || state.preds.iter().any(|pred| pred.name == Some(var))
        };
        for (_, bound) in self.sets.bounds() {
            for var in bound.named() {
                if !is_part(self, var) {
                    self.sets.replace(var, &[Atom::Untracked]);
                }
            }
        }
    }

    /// The blocks, pointers and names of predicates that must stay with those that were reached, since
    /// a bound ties them together.
    pub(super) fn tied_by_sets(&self, is_reached: impl Fn(Var) -> bool) -> Vec<Var> {
        let bounds = self.sets.bounds();
        let parts = |(holder, bound): &(SetParameter, super::Bound)| {
            let holds =
                |block: &Block| block.cells.iter().any(|cell| cell.value.mentions(holder.var));
            let blocks = self.blocks.iter().filter(|entry| holds(&entry.1)).map(|entry| entry.0);
            blocks.chain([holder.var]).chain(bound.named()).collect::<Vec<_>>()
        };
        let groups =
            bounds.iter().map(parts).filter(|parts| parts.iter().any(|&var| is_reached(var)));
        groups.flatten().filter(|&var| !is_reached(var)).collect()
    }

    /// The unique holders, in groups that can point to the same blocks.
    pub fn groups(&self) -> Vec<Group> {
        let mut bounds = self.sets.bounds();
        bounds.retain(|(_, bound)| bound.is_unique && bound.named().count() == bound.atoms.len());
        let mut groups = Vec::new();
        while let Some((holder, bound)) = bounds.pop() {
            let mut group = Group { holders: vec![holder], atoms: bound.named().collect() };
            while let Some(at) = bounds.iter().position(|(other, bound)| {
                other.kind == holder.kind && bound.named().any(|var| group.atoms.contains(&var))
            }) {
                let (other, bound) = bounds.remove(at);
                group.holders.push(other);
                group.atoms.extend(bound.named());
            }
            groups.push(group);
        }
        groups
    }

    /// At most how many blocks of a group's atoms none of its pointers points to.
    pub(super) fn spare_blocks(&self, group: &Group, grammar: &Grammar) -> Expr {
        let blocks = group
            .atoms
            .iter()
            .map(|&var| self.named(var).map_or(1.into(), |pred| pred.length.clone()));
        let pointers =
            group.holders.iter().map(|&holder| self.least_pointers(holder, grammar).times(-1));
        blocks.chain(pointers).fold(Expr::default(), |sum, count| sum.plus(&count))
    }

    /// Assumes that there are no more unique pointers than blocks for them to point to. Returns false
    /// if there must be.
    #[must_use]
    pub fn count_members(&mut self, grammar: &Grammar) -> bool {
        self.groups().iter().all(|group| {
            let spare = self.spare_blocks(group, grammar);
            self.numbers.assume(&spare, Range::at_least(0))
        }) && self.settle(grammar)
    }

    fn least_pointers(&self, holder: SetParameter, grammar: &Grammar) -> Expr {
        let has_one = |rule: &Rule| rule.members.iter().any(|member| member.1 == holder.kind);
        match self.named(holder.var) {
            Some(pred) if grammar[pred.def].rules.iter().all(has_one) => pred.length.clone(),
            Some(_) => 0.into(),
            None => i128::from(self.is_member(holder.var)).into(),
        }
    }

    pub fn named(&self, name: Var) -> Option<&Pred> {
        self.preds.iter().find(|pred| pred.name == Some(name))
    }
}
