//! Unfolds predicates, forwards and backwards (Li, 2018, section 2.4.2).
//!
//! Guarantees that the states that come out together describe all that went in.

use shapecheck_ir::SpanId;

use super::definition::Instance;
use super::{
    Args, Block, Cell, Content, DefId, Expr, Grammar, Hint, Name, Pred, Range, Rule, SetParameter,
    State, Tags, Term, Var,
};

/// Holds values while a substitution is under way, so that it reaches them too.
fn scratch(index: usize) -> Name {
    Name::Ghost(u32::MAX - index as u32)
}

impl State {
    /// Whether `var` may be the address of a block that is folded away.
    pub fn is_folded(&self, var: Var, grammar: &Grammar) -> bool {
        self.block(var).is_none() && (self.folded_at(var, grammar).is_some() || self.is_member(var))
    }

    /// A predicate that starts at `var` or, if the flag is set, whose last block it points to.
    fn folded_at(&self, var: Var, grammar: &Grammar) -> Option<(usize, bool)> {
        let starts = |pred: &Pred| pred.start[0].base() == Some(var);
        let first = self.preds.iter().position(starts).map(|index| (index, false));
        first.or_else(|| {
            let ends = |pred: &Pred| pred.last_blocks(grammar).any(|last| last.base() == Some(var));
            Some((self.preds.iter().position(ends)?, true))
        })
    }

    /// Unfolds until `pick` names no variable that is still folded away.
    pub fn expose(self, grammar: &Grammar, pick: impl Fn(&State) -> Option<Var>) -> Vec<State> {
        let mut exposed = Vec::new();
        let mut pending = vec![self];
        while let Some(state) = pending.pop() {
            let var = pick(&state).filter(|&var| state.block(var).is_none());
            match var.and_then(|var| state.folded_at(var, grammar)) {
                Some((index, is_backwards)) => {
                    state.unfold(index, is_backwards, grammar, &mut pending)
                }
                None => match var.filter(|&var| state.is_member(var)) {
                    Some(var) => state.resolve(var, grammar, &mut pending),
                    None => exposed.push(state),
                },
            }
        }
        exposed
    }

    fn unfold(mut self, index: usize, is_backwards: bool, grammar: &Grammar, out: &mut Vec<State>) {
        let pred = self.preds.remove(index);
        out.extend(
            self.with_end_block(&pred, is_backwards, grammar).into_iter().map(|case| case.0),
        );
        if self.assume_empty(pred, grammar) && self.settle(grammar) {
            out.push(self);
        }
    }

    /// The cases in which the predicate at `index` is not empty, each with its first block.
    pub(super) fn first_block_of(mut self, index: usize, grammar: &Grammar) -> Vec<(State, Var)> {
        let pred = self.preds.remove(index);
        self.with_end_block(&pred, false, grammar)
    }

    /// A case for each rule of `def`, with the cells of an element. No number is replaced.
    pub(super) fn unfold_element(
        &self,
        def: DefId,
        created: Hint<Option<SpanId>>,
        grammar: &Grammar,
    ) -> Vec<(State, Vec<Cell>)> {
        let case = |rule: &Rule| {
            let mut state = self.clone();
            let this = state.numbers.fresh_address();
            let (start, first) = (Args::from_iter([this.into()]), Tags::default());
            let pred = Pred { def, start, end: None, length: 1.into(), first, name: None, created };
            state.apply(&pred, rule, (this, false), grammar).then_some(())?;
            let (_, element) = state.blocks.remove(state.block_index(this)?);
            Some((state, element.cells))
        };
        grammar[def].rules.iter().filter_map(case).collect()
    }

    fn with_end_block(
        &self,
        pred: &Pred,
        is_backwards: bool,
        grammar: &Grammar,
    ) -> Vec<(State, Var)> {
        let can_have_blocks = self.numbers.range(&pred.length).hi > 0;
        let fits = |rule: &&Rule| {
            can_have_blocks
                && rule.way.is_some() == pred.end.is_some()
                && (is_backwards || !pred.first.exclude(rule))
        };
        let case = |rule: &Rule| {
            let mut state = self.clone();
            let this = state.numbers.fresh_address();
            (state.apply(pred, rule, (this, is_backwards), grammar) && state.settle(grammar))
                .then_some((state, this))
        };
        grammar[pred.def].rules.iter().filter(fits).filter_map(case).collect()
    }

    /// Puts one block of `rule`, and what it calls, in the place of `pred`.
    fn apply(
        &mut self,
        pred: &Pred,
        rule: &Rule,
        (this, is_backwards): (Var, bool),
        grammar: &Grammar,
    ) -> bool {
        let definition = &grammar[pred.def];
        let entry = Expr::from(this).offset(definition.entry);
        let mut same: Vec<(Expr, Expr)> = Vec::new();
        let mut parts: Vec<(Pred, Range)> = Vec::new();
        let mut args = pred.start.clone();
        if is_backwards {
            args[0] = entry;
            for position in (1..args.len()).filter(|&at| !definition.passes_on(at)) {
                args[position] = self.numbers.fresh_address().into();
            }
            parts.push((Pred { end: Some(args.clone()), ..pred.clone() }, Range::at_least(0)));
        } else {
            same.push((pred.start[0].clone(), entry));
        }

        let mut instance =
            Instance { this, params: &definition.params, args: &args, locals: Vec::new() };
        let mut block = Block::new(rule.allocator, self.number_in(rule.size), rule.align);
        (block.ty, block.created) = (definition.ty, pred.created);
        for &(offset, size, ref content) in &rule.cells {
            let value = match content {
                Content::Is(term) => instance.value(term, &mut || self.numbers.fresh_address()),
                Content::Within(range) => self.number_in(*range),
                Content::Partial(bits) => self.unknown().plus(&Var::Uninit(*bits).into()),
            };
            if let Some(count) = rule.counted_by.filter(|count| count.offset == offset) {
                block.size = count.size(&value);
                if !self.numbers.assume(&block.size, rule.size) {
                    return false;
                }
            }
            block.cells.push(Cell { offset, size, value });
        }
        for tiling in &rule.tilings {
            let owner = block.clone();
            let Some(buffer) = tiling.buffer else {
                if !self.lay_out(&mut block, tiling, &owner) {
                    return false;
                }
                continue;
            };
            let start = Term::Local(buffer.local, 0);
            let start = instance.value(&start, &mut || self.numbers.fresh_address());
            let mut owned = Block::new(buffer.allocator, self.number_in(buffer.size), buffer.align);
            owned.created = pred.created;
            if !self.lay_out(&mut owned, tiling, &owner) {
                return false;
            }
            self.add_block(start.base().expect("a local is a variable"), owned);
        }
        self.add_block(this, block);
        for &(local, kind) in &rule.members {
            let pointer =
                instance.value(&Term::Local(local, 0), &mut || self.numbers.fresh_address());
            let bounds = pred.name.map_or(Vec::new(), |name| self.sets.within(name));
            let bound = bounds.iter().find(|bound| bound.0 == kind && !bound.1.atoms.is_empty());
            let Some((var, (_, bound))) = pointer.base().zip(bound) else { return false };
            self.sets.widen(SetParameter { var, kind }, bound);
        }
        for (index, call) in rule.calls.iter().enumerate() {
            let fresh = &mut || self.numbers.fresh_address();
            let start = instance.values(&call.start, fresh);
            let end = call.end.as_ref().map(|terms| instance.values(terms, fresh));
            let own_end = pred.end.clone().filter(|_| rule.way == Some(index));
            match (call.def, own_end) {
                (Some(def), _) => {
                    let is_recursive = grammar[def].is_recursive();
                    let length =
                        self.number_in(call.length.meet(Range::at_most(if is_recursive {
                            i128::MAX
                        } else {
                            1
                        })));
                    let name = self.name_part_of(pred);
                    self.preds.push(Pred {
                        name,
                        def,
                        start,
                        end,
                        length,
                        first: call.first.clone(),
                        created: pred.created,
                    });
                }
                (None, Some(end)) if is_backwards => same.extend(end.into_iter().zip(start)),
                (None, end @ Some(_)) => parts.push((
                    Pred { start, end, first: Tags::default(), ..pred.clone() },
                    Range::at_least(0),
                )),
                (None, None) => {
                    let def = grammar.off_path(pred.def);
                    parts.push((
                        Pred { def, start, end, first: call.first.clone(), ..pred.clone() },
                        call.length,
                    ));
                }
            }
        }
        parts.iter_mut().for_each(|part| part.0.name = self.name_part_of(pred));
        self.retire(pred, parts.iter().filter_map(|part| part.0.name).chain([this]));
        self.add_parts(parts, pred.length.clone().offset(-1), same)
    }

    /// Adds predicates whose lengths lie in the given ranges and sum to `total`, and then assumes the
    /// pairs of `same`.
    fn add_parts(
        &mut self,
        parts: Vec<(Pred, Range)>,
        total: Expr,
        same: Vec<(Expr, Expr)>,
    ) -> bool {
        let is_alone = parts.len() == 1;
        let mut excess = total.clone();
        for (part, range) in parts {
            let length = if is_alone { total.clone() } else { self.number_in(range) };
            if !self.numbers.assume(&length, range) {
                return false;
            }
            excess = excess.minus(&length);
            self.preds.push(Pred { length, ..part });
        }
        self.assume_all(excess, same)
    }

    fn assume_empty(&mut self, pred: Pred, grammar: &Grammar) -> bool {
        self.retire(&pred, std::iter::empty());
        let end = pred.end.unwrap_or_else(|| Args::from_iter([grammar[pred.def].nil(&pred.start)]));
        self.assume_all(pred.length, pred.start.into_iter().zip(end).collect())
    }

    /// Assumes that `zero` is zero, and that the two values of each pair are the same.
    fn assume_all(&mut self, zero: Expr, same: Vec<(Expr, Expr)>) -> bool {
        let size = self.pointer_size;
        for (index, (left, right)) in same.iter().enumerate() {
            self.set(scratch(index), size, Some(left.minus(right)));
        }
        self.assume_zero(&zero)
            && (0..same.len()).all(|index| {
                let difference = self.get(scratch(index)).cloned().unwrap_or_default();
                self.set(scratch(index), size, None);
                self.identify(&difference, &Expr::default())
            })
    }

    fn number_in(&mut self, range: Range) -> Expr {
        range.single().map_or_else(|| self.numbers.fresh(range).into(), Expr::from)
    }

    /// Draws what follows from the latest assumptions: numbers that are now known, and predicates
    /// that must be empty. Returns false if the state is impossible.
    #[must_use]
    pub fn settle(&mut self, grammar: &Grammar) -> bool {
        loop {
            let is_feasible = if let Some((var, value)) = self.numbers.decided_var() {
                self.substitute(var, &value.into())
            } else if let Some(sum) = self.numbers.decided_sum() {
                self.assume_zero(&sum)
            } else if let Some(index) =
                self.preds.iter().position(|p| self.must_be_empty(p, grammar))
            {
                let pred = self.preds.remove(index);
                self.assume_empty(pred, grammar)
            } else {
                return true;
            };
            if !is_feasible {
                return false;
            }
        }
    }

    /// Whether `pointer` is sure not to be null.
    pub fn is_present(&self, pointer: &Expr) -> bool {
        let mut pointer = pointer;
        // An empty segment hands the question on to its end.
        for _ in 0..=self.preds.len() {
            let Some(var) = pointer.base() else { break };
            if var.index().is_none() || self.block(var).is_some() {
                return pointer.constant >= 0;
            }
            match self.preds.iter().find(|pred| pred.start[0] == *pointer) {
                Some(pred) if self.numbers.range(&pred.length).lo > 0 => return true,
                Some(Pred { end: Some(end), .. }) => pointer = &end[0],
                _ => break,
            }
        }
        false
    }

    fn must_be_empty(&self, pred: &Pred, grammar: &Grammar) -> bool {
        let is_elsewhere = |pointer: &Expr| {
            pointer.as_constant().is_some()
                || pointer
                    .base()
                    .is_some_and(|var| var.index().is_none() || self.block(var).is_some())
        };
        self.numbers.range(&pred.length).hi <= 0
            || is_elsewhere(&pred.start[0])
            || pred.last_blocks(grammar).any(is_elsewhere)
    }
}

impl Pred {
    /// The arguments that point into a segment's last block, if it has one.
    pub fn last_blocks<'a>(&'a self, grammar: &'a Grammar) -> impl Iterator<Item = &'a Expr> {
        let end = self.end.iter().flatten().enumerate();
        end.filter(|(position, _)| grammar[self.def].points_back(*position)).map(|(_, arg)| arg)
    }
}
