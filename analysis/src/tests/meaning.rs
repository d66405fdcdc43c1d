//! What an abstract state means: whether a concrete heap satisfies it. It shares no code with unfolding
//! or inclusion, so that it can judge them.

use shapecheck_interp::{Allocation, Machine};
use shapecheck_ir::arithmetic::to_signed;
use shapecheck_logic::{
    Atom, Block, Content, DefId, EXACT, Expr, Grammar, Name, Range, Rule, SetParameter, State,
    Tags, Term, Var, modulus,
};

const MOST_STEPS: u32 = 20_000;

/// Whether the running function's variables and heap satisfy `state`. If `is_whole`, that must account
/// for every live block. `None` if the search cannot tell.
pub fn satisfies(
    machine: &Machine<'_>,
    state: &State,
    grammar: &Grammar,
    is_whole: bool,
) -> Option<bool> {
    let mut is_plain = true;
    state.for_each_value(|value| is_plain &= value.vars().all(|var| var.index().is_some()));
    (is_plain && state.blocks.iter().all(|entry| entry.0.index().is_some())).then_some(())?;
    let mut search = Search { machine, state, grammar, is_whole, steps: 0, is_unsure: false };
    let mut guess = Guess { values: vec![None; state.numbers.count()], ..Guess::default() };
    guess.blocks.extend(0..state.blocks.len());
    for (tally, pred) in state.preds.iter().enumerate() {
        let (start, end) = (pred.start.to_vec(), pred.end.as_ref().map(|end| end.to_vec()));
        let first = pred.first.clone();
        guess.goals.push(Goal { def: pred.def, start, end, first, tally, owner: pred.name });
        guess.tallies.push((0, Range::at_least(0)));
    }
    let frame = machine.activations().next_back()?;
    for root in &state.roots {
        let Name::Reg(reg) = root.name else { return None };
        let value = frame.registers[cranelift_entity::EntityRef::index(reg)];
        let is_set = to_signed(value.uninit, root.size as u8) == 0;
        if !(is_set && search.equate(&mut guess, &root.value, value.bits as i128, root.size)) {
            return Some(false);
        }
    }
    let holds = search.solve(guess);
    (holds || !search.is_unsure).then_some(holds)
}

struct Search<'a> {
    machine: &'a Machine<'a>,
    state: &'a State,
    grammar: &'a Grammar,
    is_whole: bool,
    steps: u32,
    is_unsure: bool,
}

#[derive(Clone, Default)]
struct Guess {
    /// Of the state's variables, and then of the rules' locals.
    values: Vec<Option<i128>>,
    /// The address of each block that was claimed, and the atom that it belongs to.
    claimed: Vec<(i128, Option<Var>)>,
    blocks: Vec<usize>,
    goals: Vec<Goal>,
    /// The blocks counted for each predicate, and how many it may have. The state's come first.
    tallies: Vec<(i128, Range)>,
    /// A sum, its value and its size.
    equations: Vec<(Expr, i128, u64)>,
    members: Vec<(SetParameter, i128)>,
}

#[derive(Clone)]
struct Goal {
    def: DefId,
    start: Vec<Expr>,
    end: Option<Vec<Expr>>,
    first: Tags,
    tally: usize,
    owner: Option<Var>,
}

impl Guess {
    /// The known part of a sum, and its other terms.
    fn split(&self, expr: &Expr) -> (i128, Vec<(usize, i128)>) {
        let (mut known, mut open) = (expr.constant, Vec::new());
        for &(var, factor) in expr.terms() {
            let index = var.index().expect("only local variables occur");
            match self.values[index] {
                Some(value) => known += value * i128::from(factor),
                None => open.push((index, factor.into())),
            }
        }
        (known, open)
    }

    fn value(&self, expr: &Expr) -> Option<i128> {
        let (known, open) = self.split(expr);
        open.is_empty().then_some(known)
    }
}

fn wrap(value: i128, size: u64) -> i128 {
    if size == EXACT { value } else { to_signed(value as u128, size.min(16) as u8) }
}

fn read(block: &Allocation, offset: u64, size: u64) -> Option<i128> {
    let value =
        (size <= 16 && offset + size <= block.size).then(|| block.read(offset, size as u8))?;
    (value.uninit == 0).then(|| wrap(value.bits as i128, size))
}

impl<'a> Search<'a> {
    fn block_at(&self, address: i128) -> Option<&'a Allocation> {
        self.machine.memory().blocks().iter().find(|block| i128::from(block.start) == address)
    }

    fn give_up(&mut self) -> bool {
        self.is_unsure = true;
        false
    }

    /// Pointers get their values at once, and numbers when the lengths are known.
    fn equate(&self, guess: &mut Guess, expr: &Expr, value: i128, size: u64) -> bool {
        let is_pointer = |index: usize| {
            index >= self.state.numbers.count()
                || self.state.numbers.is_address(Var::Local(index as u32))
        };
        let (known, open) = guess.split(expr);
        match open[..] {
            [] => return wrap(known - value, size) == 0,
            [(index, 1)] if is_pointer(index) => {
                guess.values[index] = Some(wrap(value - known, size))
            }
            _ => guess.equations.push((expr.clone(), value, size)),
        }
        true
    }

    fn solve(&mut self, mut guess: Guess) -> bool {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return self.give_up();
        }
        let address = |index: usize| guess.value(&self.state.blocks[index].0.into());
        if let Some((at, address)) =
            guess.blocks.iter().enumerate().find_map(|(at, &index)| Some((at, address(index)?)))
        {
            let (var, block) = &self.state.blocks[guess.blocks.swap_remove(at)];
            return self.has_block(&mut guess, (*var, block), address) && self.solve(guess);
        }
        if let Some(at) = guess.goals.iter().rposition(|goal| guess.value(&goal.start[0]).is_some())
        {
            let goal = guess.goals.remove(at);
            return self.has_instance(&guess, &goal);
        }
        // What no known pointer leads to may lie anywhere.
        let hidden = guess.blocks.first().map(|&index| (Expr::from(self.state.blocks[index].0), 0));
        let hidden = hidden.or_else(|| {
            guess.goals.first().map(|goal| (goal.start[0].clone(), self.grammar[goal.def].entry))
        });
        let Some((pointer, entry)) = hidden else { return self.finish(guess) };
        let starts = self.machine.memory().blocks().iter().map(|block| block.start as i64 + entry);
        starts.chain([0]).any(|start| {
            let mut guess = guess.clone();
            self.equate(&mut guess, &pointer, start.into(), 8) && self.solve(guess)
        })
    }

    fn claim(&self, guess: &mut Guess, address: i128, atom: Option<Var>) -> Option<&'a Allocation> {
        let block = self.block_at(address).filter(|block| block.live)?;
        guess.claimed.iter().all(|other| other.0 != address).then_some(())?;
        guess.claimed.push((address, atom));
        Some(block)
    }

    fn has_block(
        &mut self,
        guess: &mut Guess,
        (var, wanted): (Var, &Block),
        address: i128,
    ) -> bool {
        if !wanted.is_live() {
            return self.block_at(address).is_some_and(|block| !block.live);
        }
        if wanted.is_array() || wanted.cells.iter().any(|cell| cell.size > 16) {
            return self.give_up();
        }
        let Some(block) = self.claim(guess, address, Some(var)) else { return false };
        (block.allocator, block.align) == (wanted.allocator, wanted.align)
            && self.equate(guess, &wanted.size, block.size.into(), EXACT)
            && wanted.cells.iter().all(|cell| {
                read(block, cell.offset, cell.size)
                    .is_some_and(|value| self.equate(guess, &cell.value, value, cell.size))
            })
    }

    fn has_instance(&mut self, guess: &Guess, goal: &Goal) -> bool {
        let definition = &self.grammar[goal.def];
        let mut empty = guess.clone();
        let nil = [definition.nil(&goal.start)];
        let mut pairs = goal.start.iter().zip(goal.end.as_deref().unwrap_or(&nil));
        let may_be_empty = pairs.all(|(start, end)| match (empty.value(start), empty.value(end)) {
            (Some(value), _) => self.equate(&mut empty, end, value, 8),
            (None, Some(value)) => self.equate(&mut empty, start, value, 8),
            (None, None) => {
                empty.equations.push((start.minus(end), 0, 8));
                true
            }
        });
        if may_be_empty && self.solve(empty) {
            return true;
        }
        let address = guess.value(&goal.start[0]).unwrap_or(0) - i128::from(definition.entry);
        let mut rules =
            definition.rules.iter().filter(|rule| rule.way.is_some() == goal.end.is_some());
        rules.any(|rule| {
            let mut guess = guess.clone();
            self.has_rule(&mut guess, goal, rule, address).is_some() && self.solve(guess)
        })
    }

    fn has_rule(
        &mut self,
        guess: &mut Guess,
        goal: &Goal,
        rule: &Rule,
        address: i128,
    ) -> Option<()> {
        let is_outermost = goal.tally < self.state.preds.len();
        let block = self.claim(guess, address, goal.owner.filter(|_| is_outermost))?;
        self.is_unsure |= !rule.tilings.is_empty() || self.grammar.has_pairs(goal.def);
        let fits = (block.allocator, block.align) == (rule.allocator, rule.align)
            && rule.size.contains(block.size.into())
            && goal.first.admit(|offset, size| read(block, offset, size.into()));
        fits.then_some(())?;
        guess.tallies[goal.tally].0 += 1;
        let (definition, mut locals) = (&self.grammar[goal.def], Vec::new());
        let mut meaning = |term: &Term, guess: &mut Guess| match *term {
            Term::Fixed(ref value) => value.clone(),
            Term::This(offset) => Expr::from(address + i128::from(offset)),
            Term::Param(name) => goal.start
                [1 + definition.params.iter().position(|&own| own == name).unwrap()]
            .clone(),
            Term::Local(name, offset) => {
                if locals.iter().all(|local: &(u64, Var)| local.0 != name) {
                    locals.push((name, Var::Local(guess.values.len() as u32)));
                    guess.values.push(None);
                }
                Expr::from(locals.iter().find(|local| local.0 == name).unwrap().1).offset(offset)
            }
        };
        for (offset, size, content) in &rule.cells {
            let value = read(block, *offset, *size)?;
            let holds = match content {
                Content::Is(Term::Fixed(fixed)) if fixed.as_constant().is_none() => self.give_up(),
                Content::Is(term) => {
                    let wanted = meaning(term, guess);
                    self.equate(guess, &wanted, value, *size)
                }
                Content::Within(range) => Range::point(value).shift_into(*range, *size).is_some(),
                Content::Partial(_) => self.give_up(),
            };
            holds.then_some(())?;
        }
        for &(local, kind) in &rule.members {
            let pointer = meaning(&Term::Local(local, 0), guess);
            guess.members.push((SetParameter { var: goal.owner?, kind }, guess.value(&pointer)?));
        }
        for (index, call) in rule.calls.iter().enumerate() {
            let mut values =
                |terms: &Vec<Term>| terms.iter().map(|term| meaning(term, guess)).collect();
            let (start, end): (Vec<Expr>, _) = (values(&call.start), call.end.as_ref().map(values));
            let mut next = Goal { start, end, first: call.first.clone(), ..goal.clone() };
            if let Some(def) = call.def {
                (next.def, next.tally) = (def, guess.tallies.len());
                guess.tallies.push((0, call.length));
            } else {
                let is_null = guess.value(&next.start[0])? == 0;
                let is_allowed = if is_null { call.length.lo == 0 } else { call.length.hi > 0 };
                (is_allowed || definition.has_sentinel()).then_some(())?;
                match rule.way == Some(index) {
                    true => next.end.clone_from(&goal.end),
                    false => next.def = self.grammar.off_path(goal.def),
                }
            }
            guess.goals.push(next);
        }
        Some(())
    }

    fn finish(&mut self, mut guess: Guess) -> bool {
        let live = self.machine.memory().blocks().iter().filter(|block| block.live).count();
        let lengths = self.state.preds.iter().zip(&guess.tallies);
        guess.equations.extend(lengths.map(|(pred, tally)| (pred.length.clone(), tally.0, EXACT)));
        guess
            .equations
            .sort_by_key(|equation| (equation.2 != EXACT, std::cmp::Reverse(equation.2)));
        (!self.is_whole || guess.claimed.len() == live)
            && guess.tallies.iter().all(|(count, allowed)| allowed.contains(*count))
            && self.has_members(&guess)
            && self.has_numbers(guess)
    }

    fn has_members(&self, guess: &Guess) -> bool {
        let bounds = self.state.sets.bounds();
        let alone = bounds.iter().filter(|entry| self.state.is_member(entry.0.var));
        let alone = alone.filter_map(|entry| Some((entry.0, guess.value(&entry.0.var.into())?)));
        let mut taken = Vec::new();
        guess.members.iter().copied().chain(alone).all(|(holder, pointer)| {
            let Some((_, bound)) = bounds.iter().find(|entry| entry.0 == holder) else {
                return false;
            };
            let is_live = self.block_at(pointer).map(|block| block.live);
            let holds = |atom: &Atom| match *atom {
                Atom::Named(var) if is_live == Some(false) => {
                    guess.value(&var.into()) == Some(pointer)
                }
                Atom::Named(var) => guess.claimed.contains(&(pointer, Some(var))),
                Atom::Freed => is_live == Some(false),
                Atom::Untracked => true,
            };
            let is_counted = bound.is_unique && is_live == Some(true);
            let is_first = !is_counted || !taken.contains(&(holder.kind, pointer));
            taken.extend(is_counted.then_some((holder.kind, pointer)));
            is_first && bound.atoms.iter().any(holds)
        })
    }

    fn has_numbers(&mut self, mut guess: Guess) -> bool {
        let numbers = &self.state.numbers;
        let ready =
            guess.equations.iter().position(|equation| guess.split(&equation.0).1.len() <= 1);
        let Some(ready) = ready else {
            let ranges = numbers
                .ranges()
                .map(|(sum, range)| guess.value(&sum).is_none_or(|value| range.contains(value)));
            let nonzero = numbers.nonzero().iter().map(|sum| guess.value(sum) != Some(0));
            let is_solved = guess.equations.is_empty();
            let is_power = |it: i128| it > 0 && it.count_ones() == 1;
            let powers = numbers.powers().iter().map(|sum| guess.value(sum).is_none_or(is_power));
            let bits = numbers.bit_facts.iter().map(|fact| {
                let values = guess.value(&fact.value).zip(guess.value(&fact.source));
                values.is_none_or(|(value, source)| fact.holds_of(value, source))
            });
            return ranges.chain(nonzero).chain(powers).chain(bits).all(|holds| holds)
                && (is_solved || self.give_up());
        };
        let (sum, value, size) = guess.equations.remove(ready);
        let (known, open) = guess.split(&sum);
        let [(index, factor)] = open[..] else {
            return wrap(known - value, size) == 0 && self.has_numbers(guess);
        };
        if factor.abs() != 1 || size > 8 {
            return self.give_up();
        }
        let range = numbers.range_of_var(Var::Local(index as u32));
        let nearest = wrap((value - known) * factor, size);
        let turns: &[i128] = if size == EXACT { &[0] } else { &[0, 1, -1] };
        let shifts = turns.iter().map(|turn| if size == EXACT { 0 } else { turn * modulus(size) });
        let into_range = (size != EXACT).then(|| Range::point(nearest).shift_into(range, size));
        let found = shifts.chain(into_range.flatten()).any(|shift| {
            let mut guess = guess.clone();
            guess.values[index] = Some(nearest + shift);
            range.contains(nearest + shift) && self.has_numbers(guess)
        });
        // A narrow cell leaves open how often its number has wrapped.
        let is_wide = range.hi.checked_sub(range.lo).is_none_or(|width| width > 1 << 9);
        found
            || (1..8).contains(&size)
                && is_wide
                && numbers.ranges().count() > numbers.count()
                && self.give_up()
    }
}
