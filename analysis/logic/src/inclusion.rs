//! Decides that one state describes no more than another (Chang, Rival and Necula, 2007, 4.2).
//!
//! Guarantees that `true` is a theorem: every variable of the larger state was given a value in the
//! smaller one, each live block and predicate of the smaller one was used exactly once, and all
//! numeric facts follow. `false` only means that no such match was found.

mod arrays;
mod bounds;

use super::definition::Instance;
use super::membership::Membership;
use super::state::Root;
use super::{
    Args, Block, Content, DefId, EXACT, Expr, Grammar, Name, Pred, Range, Read, Rule, Run,
    SetParameter, State, Tags, Term, Var,
};

/// The search backtracks, so it needs a limit.
const MOST_STEPS: u32 = 3000;

/// Whether `small` is included in `large`. Adds the steps of the search to `steps`.
pub fn includes(large: &State, small: &State, grammar: &Grammar, steps: &mut u64) -> bool {
    Search { large, small, grammar, steps: 0, tilings: None, may_leak: small.excused }.run(steps)
}

/// `small`, with each array cut as that of `large` is, if only ranges and bounds keep it from being included.
/// Unless it `may_leak`, it keeps all its elements.
pub fn cut_like(
    large: &State,
    small: &State,
    may_leak: bool,
    grammar: &Grammar,
    steps: &mut u64,
) -> Option<State> {
    let may_leak = may_leak && small.excused;
    let mut search =
        Search { large, small, grammar, steps: 0, tilings: Some(Vec::new()), may_leak };
    search.run(steps).then_some(())?;
    let mut cut = small.clone();
    for (index, runs) in search.tilings? {
        let block = &mut cut.blocks[index].1;
        block.cells.retain(|cell| !cell.is_in_window());
        block.runs = runs;
    }
    Some(cut)
}

impl Search<'_> {
    fn run(&mut self, steps: &mut u64) -> bool {
        let Search { large, small, .. } = *self;
        // A register may be forgotten, but a slot's name is what ends its block.
        let is_kept =
            |root: &Root| matches!(root.name, Name::Reg(_)) || large.get(root.name).is_some();
        if large.excused && !small.excused
            || small.lost_partner && !large.lost_partner
            || !small.roots.iter().all(is_kept)
        {
            return false;
        }
        let mut attempt = Attempt {
            values: vec![None; large.numbers.count()],
            next_unknown: small.numbers.count() as u32,
            used_blocks: vec![false; small.blocks.len()],
            used_preds: vec![false; small.preds.len()],
            blocks: (0..large.blocks.len()).collect(),
            goals: Vec::new(),
            tiles: Vec::new(),
            tilings: Vec::new(),
            tallies: Vec::new(),
            equations: Vec::new(),
            owners: Vec::new(),
            membership: Membership::default(),
        };
        for pred in &large.preds {
            let allowed = large.numbers.range(&pred.length);
            attempt.add_goal(pred.def, pred.start.clone(), pred.end.clone(), allowed, &pred.first);
            attempt.owners.push(pred.name);
        }
        let holds = large.roots.iter().all(|root| {
            small
                .get(root.name)
                .is_some_and(|value| self.equate(&mut attempt, &root.value, value, root.size))
        }) && self.solve(attempt);
        *steps += u64::from(self.steps);
        holds
    }
}

struct Search<'a> {
    large: &'a State,
    small: &'a State,
    grammar: &'a Grammar,
    steps: u32,
    /// Where to leave the tilings of a match, if ranges and bounds need not hold.
    tilings: Option<Vec<(usize, Vec<Run>)>>,
    /// Whether elements of the small state may be dropped where the large one has junk.
    may_leak: bool,
}

#[derive(Clone)]
struct Attempt {
    /// The value in the small state of each variable of the large one, and of each unfolding.
    values: Vec<Option<Expr>>,
    /// Names values of the small state that it knows nothing about.
    next_unknown: u32,
    used_blocks: Vec<bool>,
    used_preds: Vec<bool>,
    /// The large state's blocks that are still to be matched.
    blocks: Vec<usize>,
    goals: Vec<Goal>,
    tiles: Vec<arrays::Tiles>,
    /// The blocks of the small state that were matched by their bounds, with the runs that cover each.
    tilings: Vec<(usize, Vec<Run>)>,
    /// For each predicate to match, the blocks counted so far, and the lengths that it allows. The
    /// large state's own predicates come first.
    tallies: Vec<(Expr, Range)>,
    /// For each tally, the name of the large state's predicate that it is, or is nested in.
    owners: Vec<Option<Var>>,
    membership: Membership,
    /// A large value, a small value and a size. Lengths are solved before these.
    equations: Vec<(Expr, Expr, u64)>,
}

/// A predicate, over the large state's variables, that is still to be matched.
#[derive(Clone)]
struct Goal {
    def: DefId,
    start: Args,
    end: Option<Args>,
    first: Tags,
    tally: usize,
}

impl Attempt {
    fn add_goal(
        &mut self,
        def: DefId,
        start: Args,
        end: Option<Args>,
        length: Range,
        first: &Tags,
    ) {
        self.goals.push(Goal { def, start, end, first: first.clone(), tally: self.tallies.len() });
        self.tallies.push((Expr::default(), length));
    }

    fn fresh(&mut self, value: Option<Expr>) -> Var {
        self.values.push(value);
        Var::Local(self.values.len() as u32 - 1)
    }

    fn unknown(&mut self) -> Expr {
        self.next_unknown += 1;
        Var::Local(self.next_unknown - 1).into()
    }

    /// The part of `expr` that has a value, and the terms that have none.
    fn evaluate(&self, expr: &Expr) -> (Expr, Vec<(Var, i64)>) {
        let (mut known, mut open) = (Expr::from(expr.constant), Vec::new());
        for &(var, factor) in expr.terms() {
            match var.index().map(|index| &self.values[index]) {
                None => known = known.plus_times(&var.into(), factor),
                Some(Some(value)) => known = known.plus_times(value, factor),
                Some(None) => open.push((var, factor)),
            }
        }
        (known, open)
    }

    fn value(&self, expr: &Expr) -> Option<Expr> {
        let (known, open) = self.evaluate(expr);
        open.is_empty().then_some(known)
    }

    fn bind(&mut self, var: Var, value: Expr) {
        if let Some(index) = var.index() {
            self.values[index] = Some(value);
        }
    }

    fn count(&mut self, goal: &Goal, blocks: &Expr) {
        self.tallies[goal.tally].0 = self.tallies[goal.tally].0.plus(blocks);
    }
}

impl Search<'_> {
    fn solve(&mut self, mut attempt: Attempt) -> bool {
        self.steps += 1;
        if self.steps > MOST_STEPS || !self.match_known_blocks(&mut attempt) {
            return false;
        }
        if let Some(tiles) = attempt.tiles.pop() {
            return self.match_array(attempt, tiles);
        }
        let is_known = |value: &Expr| attempt.value(value).is_some();
        let is_anchored = |goal: &Goal| is_known(&goal.start[0]);
        let is_delimited = |goal: &Goal| {
            is_anchored(goal) && goal.end.as_ref().is_none_or(|end| is_known(&end[0]))
        };
        let goals = &attempt.goals;
        let forwards =
            goals.iter().rposition(is_delimited).or_else(|| goals.iter().position(is_anchored));
        if let Some(index) = forwards {
            let goal = attempt.goals.remove(index);
            return self.match_forwards(attempt, &goal);
        }
        let last_block = |goal: &Goal| {
            let end = goal.end.as_ref()?;
            (1..end.len()).find(|&at| self.grammar[goal.def].points_back(at) && is_known(&end[at]))
        };
        if let Some((index, at)) =
            goals.iter().enumerate().find_map(|(i, goal)| Some((i, last_block(goal)?)))
        {
            let goal = attempt.goals.remove(index);
            return self.match_backwards(attempt, &goal, at);
        }
        attempt.goals.is_empty() && attempt.blocks.is_empty() && self.finish(attempt)
    }

    /// Goes on from a step that may have completed a predicate.
    fn close(&mut self, attempt: Attempt, tally: usize) -> bool {
        let (counted, allowed) = &attempt.tallies[tally];
        let is_complete = attempt.goals.iter().all(|goal| goal.tally != tally);
        (!is_complete || allowed.covers(self.length_range(counted))) && self.solve(attempt)
    }

    fn length_range(&self, length: &Expr) -> Range {
        self.small.range(length).meet(Range::at_least(0))
    }

    fn match_known_blocks(&self, attempt: &mut Attempt) -> bool {
        let address =
            |attempt: &Attempt, index: usize| attempt.value(&self.large.blocks[index].0.into());
        while let Some(at) =
            attempt.blocks.iter().position(|&index| address(attempt, index).is_some())
        {
            let index = attempt.blocks.swap_remove(at);
            let found = address(attempt, index).and_then(|address| self.small_block_at(&address));
            if let Some(found) = found.filter(|_| !self.large.sets.is_empty()) {
                attempt
                    .membership
                    .images
                    .push((self.small.blocks[found].0, self.large.blocks[index].0));
            }
            if !found
                .is_some_and(|found| self.match_block(attempt, &self.large.blocks[index].1, found))
            {
                return false;
            }
        }
        true
    }

    fn small_block_at(&self, address: &Expr) -> Option<usize> {
        self.small.block_index(address.base().filter(|_| address.constant == 0)?)
    }

    fn match_block(&self, attempt: &mut Attempt, wanted: &Block, index: usize) -> bool {
        let block = &self.small.blocks[index].1;
        if block.is_live() != wanted.is_live() || block.life > wanted.life {
            return false;
        }
        if !block.is_live() {
            return block.allocator.is_heap() == wanted.allocator.is_heap()
                && block.size.constant >= wanted.size.constant;
        }
        (block.allocator, block.align) == (wanted.allocator, wanted.align)
            && block.paired_cells().count() == wanted.paired_cells().count()
            && !std::mem::replace(&mut attempt.used_blocks[index], true)
            && self.equate(attempt, &wanted.size, &block.size, EXACT)
            && self.want_runs(attempt, wanted, index)
            && wanted.cells.iter().filter(|cell| !cell.is_in_window()).all(|cell| {
                let value = read(attempt, block, cell.offset, cell.size);
                value.is_some_and(|value| self.equate(attempt, &cell.value, &value, cell.size))
            })
    }

    fn match_forwards(&mut self, attempt: Attempt, goal: &Goal) -> bool {
        let Some(first) = attempt.value(&goal.start[0]) else { return false };
        let nil = self.grammar[goal.def].nil(&goal.start);
        let end = attempt.value(goal.end.as_ref().map_or(&nil, |end| &end[0]));
        let may_be_empty = end.is_none_or(|end| end == first);
        let fits =
            |pred: &Pred| pred.start[0] == first && (pred.end.is_some() || goal.end.is_none());
        let block = self.small_block_at(&first.clone().offset(-self.grammar[goal.def].entry));
        // Copying the attempt is most of the cost, so the last alternative takes it.
        if block.is_none() && !self.small.preds.iter().any(fits) {
            return may_be_empty && self.match_empty(attempt, goal);
        }
        if may_be_empty && self.match_empty(attempt.clone(), goal) {
            return true;
        }
        for (index, pred) in self.usable_preds(&attempt, goal, fits) {
            let mut next = attempt.clone();
            if self.use_pred(&mut next, goal, index, &goal.start, &pred.start) {
                if let Some(end) = &pred.end {
                    let start = self.carry(&mut next, pred, end, goal);
                    // If the predicate is empty, the first block is yet to come.
                    let is_empty = self.small.numbers.range(&pred.length).contains(0);
                    let first = if is_empty { goal.first.clone() } else { Tags::default() };
                    next.goals.push(Goal { start, first, ..goal.clone() });
                }
                if self.close(next, goal.tally) {
                    return true;
                }
            }
        }
        block.is_some_and(|block| self.match_rules(attempt, goal, block, false))
    }

    /// Matches a segment from its last block, which the argument at `position` points into.
    fn match_backwards(&mut self, attempt: Attempt, goal: &Goal, position: usize) -> bool {
        let Some(end) = &goal.end else { return false };
        if self.match_empty(attempt.clone(), goal) {
            return true;
        }
        for (index, pred) in self.usable_preds(&attempt, goal, |pred| pred.end.is_some()) {
            let mut next = attempt.clone();
            if pred.end.as_ref().is_some_and(|own| self.use_pred(&mut next, goal, index, end, own))
            {
                let end = Some(self.carry(&mut next, pred, &pred.start, goal));
                next.goals.push(Goal { end, ..goal.clone() });
                if self.solve(next) {
                    return true;
                }
            }
        }
        let block =
            attempt.value(&end[position]).and_then(|last| self.small.block_index(last.base()?));
        block.is_some_and(|block| self.match_rules(attempt, goal, block, true))
    }

    fn match_empty(&mut self, mut next: Attempt, goal: &Goal) -> bool {
        let null = Args::from_iter([self.grammar[goal.def].nil(&goal.start)]);
        let mut pairs = goal.start.iter().zip(goal.end.as_ref().unwrap_or(&null));
        pairs.all(|(start, end)| self.equate_large(&mut next, start, end))
            && self.close(next, goal.tally)
    }

    fn usable_preds<'s>(
        &self,
        attempt: &Attempt,
        goal: &Goal,
        fits: impl Fn(&Pred) -> bool,
    ) -> Vec<(usize, &'s Pred)>
    where
        Self: 's,
    {
        let small: &'s State = self.small;
        let is_well_formed = self.grammar[goal.def].is_for_segments() == goal.end.is_some();
        let preds = small.preds.iter().enumerate().filter(|_| is_well_formed);
        preds
            .filter(|(at, pred)| {
                !attempt.used_preds[*at]
                    && fits(pred)
                    && goal.first.covers(&pred.first)
                    && self.grammar.implies(pred.def, goal.def)
            })
            .collect()
    }

    /// Uses a predicate of the small state whose arguments `own` must be the goal's `wanted`.
    fn use_pred(
        &self,
        attempt: &mut Attempt,
        goal: &Goal,
        index: usize,
        wanted: &Args,
        own: &Args,
    ) -> bool {
        let pred = &self.small.preds[index];
        attempt.used_preds[index] = true;
        attempt.count(goal, &pred.length);
        self.place(attempt, goal, pred.name);
        for (kind, _) in pred.name.map_or(Vec::new(), |name| self.small.sets.within(name)) {
            let Some((var, name)) = attempt.owners[goal.tally].zip(pred.name) else { return false };
            attempt.membership.claims.push((SetParameter { var, kind }, name.into()));
        }
        let own: Args = self.grammar[pred.def].project(own, &self.grammar[goal.def].params);
        wanted
            .iter()
            .zip(&own)
            .all(|(wanted, own)| self.equate(attempt, wanted, own, self.small.pointer_size))
    }

    /// Notes that an atom of the small state is among the blocks that `goal` stands for.
    fn place(&self, attempt: &mut Attempt, goal: &Goal, atom: Option<Var>) {
        let is_outermost = goal.tally < self.large.preds.len();
        let image = atom.zip(attempt.owners[goal.tally]).filter(|_| is_outermost);
        attempt.membership.images.extend(image);
    }

    /// Arguments of a small predicate, as arguments of the goal.
    fn carry(&self, attempt: &mut Attempt, pred: &Pred, args: &Args, goal: &Goal) -> Args {
        let args: Args = self.grammar[pred.def].project(args, &self.grammar[goal.def].params);
        args.into_iter().map(|value| attempt.fresh(Some(value)).into()).collect()
    }

    /// Takes a block of the small state as the goal's first or, if `is_last`, its last.
    fn match_rules(&mut self, attempt: Attempt, goal: &Goal, block: usize, is_last: bool) -> bool {
        // The last block may also be the first.
        if attempt.used_blocks[block]
            || !goal.first.hold_in(&self.small.blocks[block].1, self.small)
        {
            return false;
        }
        let grammar = self.grammar;
        let rules =
            grammar[goal.def].rules.iter().filter(|rule| rule.way.is_some() == goal.end.is_some());
        let attempts = std::iter::repeat_n(attempt, rules.clone().count());
        rules.zip(attempts).any(|(rule, mut next)| {
            next.used_blocks[block] = true;
            next.count(goal, &1.into());
            self.steps += 1;
            let (var, own) = &self.small.blocks[block];
            self.match_rule(&mut next, goal, rule, (*var, own), is_last).is_some()
                && self.close(next, goal.tally)
        })
    }

    /// Matches the cells, and adds goals for what else the rule asks.
    fn match_rule(
        &self,
        attempt: &mut Attempt,
        goal: &Goal,
        rule: &Rule,
        (var, block): (Var, &Block),
        is_last: bool,
    ) -> Option<()> {
        let definition = &self.grammar[goal.def];
        let fits = block.is_live()
            && (block.allocator, block.align) == (rule.allocator, rule.align)
            && block.paired_cells().count() == rule.pairings().count()
            && block.is_array() == rule.tilings.iter().any(|tiling| tiling.buffer.is_none())
            && rule.size.covers(self.small.range(&block.size));
        fits.then_some(())?;
        let this = attempt.fresh(Some(var.into()));
        let mut args = goal.start.clone();
        if is_last {
            args.iter_mut().for_each(|arg| *arg = attempt.fresh(None).into());
            args[0] = Expr::from(this).offset(definition.entry);
            attempt.goals.push(Goal { end: Some(args.clone()), ..goal.clone() });
        }
        let mut instance =
            Instance { this, params: &definition.params, args: &args, locals: Vec::new() };
        for &(offset, size, ref content) in &rule.cells {
            let value = read(attempt, block, offset, size)?;
            let holds = match content {
                Content::Partial(bits) => value.uninit_bits() & !bits == 0,
                Content::Within(range) => {
                    let shift = self.small.range(&value).shift_into(*range, size)?;
                    let count = rule.counted_by.filter(|count| count.offset == offset);
                    value.uninit_bits() == 0
                        && count.is_none_or(|count| {
                            self.are_equal(&count.size(&value.offset(shift)), &block.size, EXACT)
                        })
                }
                Content::Is(term) => {
                    let wanted = instance.value(term, &mut || attempt.fresh(None));
                    self.equate(attempt, &wanted, &value, size)
                }
            };
            holds.then_some(())?;
        }
        for tiling in &rule.tilings {
            let start = tiling.buffer.map_or(Term::This(0), |buffer| Term::Local(buffer.local, 0));
            let start = instance.value(&start, &mut || attempt.fresh(None));
            let index = self.small_block_at(&attempt.value(&start)?)?;
            self.want_tiling(attempt, (rule, tiling), block, index)?;
        }
        self.place(attempt, goal, Some(var));
        for &(local, kind) in &rule.members {
            let pointer = instance.value(&Term::Local(local, 0), &mut || attempt.fresh(None));
            let claim =
                (SetParameter { var: attempt.owners[goal.tally]?, kind }, attempt.value(&pointer)?);
            attempt.membership.claims.push(claim);
        }
        for (index, call) in rule.calls.iter().enumerate() {
            let fresh = &mut || attempt.fresh(None);
            let start = instance.values(&call.start, fresh);
            let end = call.end.as_ref().map(|terms| instance.values(terms, fresh));
            if let Some(def) = call.def {
                attempt.add_goal(def, start, end, call.length, &call.first);
                attempt.owners.push(attempt.owners[goal.tally]);
                continue;
            }
            let pointer = attempt.value(&start[0])?;
            (!definition.has_sentinel() || call.length == Range::at_least(0)).then_some(())?;
            (call.length.hi > 0 || pointer.is_zero()).then_some(())?;
            (call.length.lo == 0 || self.small.is_present(&pointer)).then_some(())?;
            match goal.end.as_ref().filter(|_| rule.way == Some(index)) {
                Some(end) if is_last => start
                    .iter()
                    .zip(end)
                    .all(|(a, b)| self.equate_large(attempt, a, b))
                    .then_some(())?,
                Some(_) => {
                    attempt.goals.push(Goal { start, first: Tags::default(), ..goal.clone() })
                }
                None => attempt.goals.push(Goal {
                    def: self.grammar.off_path(goal.def),
                    start,
                    end,
                    first: call.first.clone(),
                    tally: goal.tally,
                }),
            }
        }
        Some(())
    }

    /// Requires that two pointers over the large state's variables are the same.
    fn equate_large(&self, attempt: &mut Attempt, left: &Expr, right: &Expr) -> bool {
        let size = self.small.pointer_size;
        let value = attempt
            .value(left)
            .or_else(|| attempt.value(right))
            .unwrap_or_else(|| attempt.unknown());
        self.equate(attempt, left, &value, size) && self.equate(attempt, right, &value, size)
    }

    /// Requires that the large value `wanted` is the small `value`, in `size` bytes. Pointers are
    /// bound at once, since the search follows them; numbers wait until the lengths are known.
    fn equate(&self, attempt: &mut Attempt, wanted: &Expr, value: &Expr, size: u64) -> bool {
        if wanted.uninit_bits() != value.uninit_bits() || value.is_hidden() && wanted != value {
            return false;
        }
        let (known, open) = attempt.evaluate(wanted);
        let is_pointer = |var: Var| {
            self.large.numbers.is_address(var) || var.index() >= Some(self.large.numbers.count())
        };
        match open[..] {
            [] => return self.are_equal(&known, value, size),
            [(var, 1)] if is_pointer(var) && wanted.terms().len() == 1 => {
                attempt.bind(var, value.minus(&known).wrapped(size));
                return true;
            }
            _ => {}
        }
        if let Some(&(var, _)) = open.iter().find(|term| is_pointer(term.0)) {
            let Some(base) = self.small.address_in(value) else { return false };
            attempt.bind(var, base.into());
        }
        attempt.equations.push((wanted.clone(), value.clone(), size));
        true
    }

    fn are_equal(&self, left: &Expr, right: &Expr, size: u64) -> bool {
        left == right
            || size <= 8
                && (self.small.range(&left.minus(right)).single())
                    .is_some_and(|gap| Expr::from(gap).wrapped(size).is_zero())
    }

    fn finish(&mut self, mut attempt: Attempt) -> bool {
        let mut blocks = self.small.blocks.iter().zip(&attempt.used_blocks);
        if blocks.any(|(entry, &is_used)| (entry.1.is_live() || entry.1.is_array()) && !is_used)
            || attempt.used_preds.contains(&false)
        {
            return false;
        }
        for (holder, _) in
            self.large.sets.bounds().into_iter().filter(|entry| self.large.is_member(entry.0.var))
        {
            let Some(value) = attempt.value(&holder.var.into()) else { return false };
            attempt.membership.claims.push((holder, value));
        }
        if !attempt.membership.hold(self.large, self.small) {
            return false;
        }
        let lengths = self.large.preds.iter().zip(&attempt.tallies);
        let lengths = lengths.map(|(pred, tally)| (pred.length.clone(), tally.0.clone(), EXACT));
        attempt.equations.splice(..0, Vec::from_iter(lengths));
        if !self.solve_equations(&mut attempt) || !attempt.equations.is_empty() {
            return false;
        }
        if let Some(tilings) = &mut self.tilings {
            *tilings = attempt.tilings;
            return true;
        }
        let numbers = &self.large.numbers;
        let holds = |expr: &Expr, range: Range| {
            range == Range::ANY
                || attempt.value(expr).is_some_and(|value| self.small.entails(&value, range))
        };
        let mut vars = (0..numbers.count() as u32).map(Var::Local);
        attempt.tallies.iter().all(|(counted, allowed)| allowed.covers(self.length_range(counted)))
            && vars.all(|var| holds(&var.into(), numbers.range_of_var(var)))
            && numbers.bounds.iter().all(|(sum, range)| holds(sum, *range))
            && (numbers.powers.iter()).all(|expr| {
                attempt.value(expr).is_some_and(|value| self.small.numbers.is_power(&value))
            })
            && (numbers.bit_facts.iter()).all(|fact| {
                fact.map(|expr| attempt.value(expr)).is_some_and(|own| self.small.knows(&own))
            })
            && (numbers.nonzero.iter()).all(|expr| {
                attempt.value(expr).is_some_and(|value| self.small.numbers.is_nonzero(&value))
            })
    }

    /// Takes each equation that has at most one unknown left. Returns false if one cannot hold.
    fn solve_equations(&self, attempt: &mut Attempt) -> bool {
        attempt.equations.sort_by_key(|equation| equation.2 != EXACT);
        while let Some(index) = attempt.equations.iter().position(|it| self.is_ready(attempt, it)) {
            let (wanted, value, size) = attempt.equations.remove(index);
            let (known, open) = attempt.evaluate(&wanted);
            match open[..] {
                [(var, factor)] => {
                    let Some(solution) = self.solution(var, factor, &known, &value, size) else {
                        return false;
                    };
                    attempt.bind(var, solution);
                }
                _ if self.are_equal(&known, &value, size) => {}
                _ => return false,
            }
        }
        true
    }

    fn is_ready(&self, attempt: &Attempt, (wanted, value, size): &(Expr, Expr, u64)) -> bool {
        let (known, open) = attempt.evaluate(wanted);
        match open[..] {
            [] => true,
            [(var, factor)] => self.solution(var, factor, &known, value, *size).is_some(),
            _ => false,
        }
    }

    /// A value for `var` with which `known + factor * var` is `value`, in its range if possible.
    fn solution(
        &self,
        var: Var,
        factor: i64,
        known: &Expr,
        value: &Expr,
        size: u64,
    ) -> Option<Expr> {
        if size > 8 {
            return (known.is_zero() && factor == 1).then(|| value.clone());
        }
        let solution = value.minus(known).divided(factor)?;
        let shift =
            self.small.range(&solution).shift_into(self.large.numbers.range_of_var(var), size);
        Some(solution.offset(shift.unwrap_or(0)))
    }
}

fn read(attempt: &mut Attempt, block: &Block, offset: u64, size: u64) -> Option<Expr> {
    match block.read(offset, size) {
        Read::Junk => None,
        Read::Opaque => Some(attempt.unknown()),
        Read::Exact(value) => Some(value),
    }
}
