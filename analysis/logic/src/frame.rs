//! Splits a state at a call into the callee's local heap and the caller's frame, and joins them
//! again (Rinetzky et al., "A Semantics for Procedure Local Heaps", POPL 2005).
//!
//! Any split is sound by the frame rule: a callee that needs memory from the frame finds none, and
//! is not proved. Values on both sides of the split are kept as ghost roots.

use shapecheck_ir::SpanId;

use super::garbage::Reachability;
use super::state::Root;
use super::{Area, Block, EXACT, Expr, Fill, Grammar, Life, Name, Run, State, Var};

/// The part of the caller's state that waits for the callee.
pub struct Frame {
    state: State,
    /// The caller's variable for each ghost.
    ghosts: Vec<Var>,
    /// The same for each variable of the entry state.
    order: Vec<usize>,
    /// The further ghosts that follow a cell, each with its index and its value over the caller's variables.
    watched: Vec<(u32, Expr)>,
}

/// No state has so many variables.
const FIRST_WATCHER: u32 = 1 << 24;

impl State {
    /// Gives the callee's entry state, in which `args` are the only roots besides the ghosts.
    pub fn split(
        mut self,
        args: Vec<(Name, u64, Option<Expr>)>,
        names_globals: bool,
        how: Reachability<'_>,
        grammar: &Grammar,
    ) -> (State, Frame) {
        let mut local = State::empty(self.pointer_size);
        local.sets = super::Sets::new(self.sets.domain());
        args.into_iter().for_each(|(name, size, value)| local.set(name, size, value));
        let seeds: Vec<Var> =
            local.roots.iter().filter_map(|root| self.address_in(&root.value)).collect();
        let mut reach = self.reach(seeds.iter().copied(), how, grammar);
        // A function pointer or a constant may lead to any global.
        if names_globals || reach.vars.iter().any(|var| var.index().is_none()) {
            let globals =
                self.blocks.iter().map(|entry| entry.0).filter(|var| var.index().is_none());
            reach = self.reach(seeds.into_iter().chain(globals), how, grammar);
        }
        self.keep_bounds_of_lengths(&reach.preds);
        let mut flags = reach.blocks.iter();
        local.blocks = self.blocks.extract_if(.., |_| flags.next() == Some(&true)).collect();
        let mut flags = reach.preds.iter();
        local.preds = self.preds.extract_if(.., |_| flags.next() == Some(&true)).collect();
        local.lost_partner = self.lost_partner && local.has_paired_cells(grammar);
        local.numbers = self.numbers.clone();
        for (holder, bound) in self.sets.bounds() {
            if reach.vars.contains(&holder.var)
                || local.preds.iter().any(|pred| pred.name == Some(holder.var))
            {
                local.sets.widen(holder, &bound);
                self.sets.forget(holder.var);
            }
        }
        for (var, block) in &mut local.blocks {
            if block.is_unnamed_slot() && self.holds_pointer_to(*var) {
                block.life = Life::Live;
            }
        }

        let mut is_in_frame = vec![false; self.numbers.count()];
        self.for_each_value(|value| {
            value.vars().filter_map(Var::index).for_each(|at| is_in_frame[at] = true)
        });
        // A member pointer that only the caller holds must learn what became of its set.
        let members = local.sets.bounds().into_iter().map(|entry| entry.0.var);
        let held: Vec<Var> =
            members.filter(|var| var.index().is_some_and(|at| is_in_frame[at])).collect();
        for (index, var) in (0..).zip(held) {
            local.set(Name::Ghost(index), self.pointer_size, Some(var.into()));
        }
        let order = local.canonicalise();
        local.roots.retain(|root| !matches!(root.name, Name::Ghost(_)));
        self.mark_related(&mut is_in_frame, &order);
        let mut ghosts = Vec::new();
        for (new, old) in order.iter().copied().enumerate() {
            let (outer, inner) = (Var::Local(old as u32), Var::Local(new as u32));
            if is_in_frame[old] || self.block(outer).is_some() {
                let size = if local.numbers.is_address(inner) { self.pointer_size } else { EXACT };
                local.roots.push(Root {
                    name: Name::Ghost(ghosts.len() as u32),
                    size,
                    value: inner.into(),
                });
                ghosts.push(outer);
            }
        }
        (local, Frame { state: self, ghosts, order, watched: Vec::new() })
    }

    /// Marks each number that a bound ties to one which the callee does not get. If the caller knows that
    /// `index <= length`, it must learn what has become of `length`.
    fn mark_related(&self, is_in_frame: &mut [bool], local: &[usize]) {
        loop {
            let stays = |at: usize| is_in_frame[at] && !local.contains(&at);
            let ties =
                self.numbers.sums().filter(|sum| sum.vars().filter_map(Var::index).any(stays));
            let mut related = ties.flat_map(Expr::vars).filter_map(Var::index);
            let Some(at) = related.find(|&at| !is_in_frame[at]) else { return };
            is_in_frame[at] = true;
        }
    }

    /// The address space bounds the lengths that stay behind, which the callee could not know.
    fn keep_bounds_of_lengths(&mut self, is_local: &[bool]) {
        let lengths = |local: bool| {
            let preds = self.preds.iter().zip(is_local).filter(move |pred| *pred.1 == local);
            preds.flat_map(|pred| pred.0.length.vars())
        };
        let left: Vec<Var> =
            lengths(false).filter(|&var| lengths(true).all(|other| other != var)).collect();
        for var in left {
            let range = self.range(&var.into());
            let _ = self.numbers.assume(&var.into(), range);
        }
    }
}

impl Name {
    /// Whether it is a ghost that a frame has added to follow some number.
    pub fn is_watcher(self) -> bool {
        matches!(self, Name::Ghost(index) if index >= FIRST_WATCHER)
    }
}

impl Frame {
    /// Gives `entry` a ghost for each number in a cell that follows from those of the caller's. Ghosts of variables
    /// mean something else at each call, so a join of two entries would tie neither to its cells.
    pub fn watch_numbers(&mut self, entry: &mut State) {
        let cells = entry.blocks.iter().flat_map(|entry| &entry.1.cells);
        let values =
            cells.map(|cell| Some(cell.value.clone()).filter(|_| cell.size <= 8)).collect();
        self.watch(entry, FIRST_WATCHER, values);
    }

    /// Follows every word of `entry` that holds a number, the size of each text and the place of each pointer in it,
    /// and no other number. Its ghosts are then the same at each call, and still say what the callee was given if it
    /// starts from a weaker state.
    pub fn watch_words(&mut self, entry: &mut State) {
        entry.roots.retain(|root| !matches!(root.name, Name::Ghost(_)) || root.size != EXACT);
        let cells = entry.blocks.iter().flat_map(|entry| &entry.1.cells);
        let words = cells.map(|it| (&it.value, it.size));
        let words = words.chain(entry.roots.iter().map(|it| (&it.value, it.size)));
        let is_text = |block: &Block| block.runs.iter().any(|run| run.fill.is_text());
        let number = |value: &Expr| match entry.address_in(value) {
            Some(var) if entry.block(var).is_some_and(is_text) => value.without(var),
            _ => value.clone(),
        };
        let words = words.filter(|it| it.1 == entry.pointer_size).map(|it| number(it.0));
        let texts = entry.blocks.iter().map(|it| &it.1).filter(|it| is_text(it));
        let values = words.chain(texts.map(|it| it.size.clone()));
        let is_number = |value: &Expr| value.vars().all(|var| !entry.numbers.is_address(var));
        let values = Vec::from_iter(values.filter(is_number));
        for (index, value) in (FIRST_WATCHER..).zip(values) {
            let mut own = value.clone();
            own.rename(|var| var.index().map_or(var, |at| Var::Local(self.order[at] as u32)));
            self.watched.push((index, own));
            entry.set(Name::Ghost(index), EXACT, Some(value));
        }
        entry.canonicalise();
    }

    /// Gives `entry` a ghost for as much of the capacity of each buffer as the caller knows of. It may rely on a
    /// buffer that is replaced being no shorter.
    pub fn watch_capacities(&mut self, entry: &mut State) {
        let buffers = entry.blocks.iter().map(|entry| &entry.1).filter(|it| it.allocator.is_heap());
        let known = |area: Area| {
            let count = area.end.offset(-i128::from(area.start)).divided(area.stride as i64)?;
            let hidden = count.vars().filter(|&var| self.outer(entry, var).is_none());
            Some(hidden.fold(count.clone(), |rest, var| rest.without(var)))
        };
        let values =
            buffers.filter(|it| !it.is_frozen()).flat_map(Block::areas).map(known).collect();
        self.watch(entry, 2 * FIRST_WATCHER, values);
    }

    /// Gives `entry` a ghost for each pointer of the caller's into an element that is one of several variants. The
    /// caller relies on which it is, so the callee must keep that element apart.
    pub fn watch_elements(&mut self, entry: &mut State, grammar: &Grammar) {
        let inner = |var: Var| {
            let index = self.ghosts.iter().position(|&ghost| ghost == var)?;
            entry.get(Name::Ghost(index as u32))?.base()
        };
        let has_variants =
            |run: &Run| matches!(run.fill, Fill::Elements(def) if grammar[def].rules.len() > 1);
        let mut pointers: Vec<(Expr, Expr)> = Vec::new();
        self.state.for_each_value(|value| {
            let array = self.state.address_in(value).and_then(|var| entry.block(inner(var)?));
            if array.is_some_and(|it| it.runs.iter().any(has_variants))
                && value.vars().all(|var| inner(var).is_some())
                && pointers.iter().all(|known| known.0 != *value)
            {
                let mut own = value.clone();
                own.rename(|var| inner(var).unwrap_or(var));
                pointers.extend(entry.element_at(&own).map(|_| (value.clone(), own)));
            }
        });
        for (index, (outer, own)) in (3 * FIRST_WATCHER..).zip(pointers) {
            self.watched.push((index, outer));
            entry.set(Name::Ghost(index), entry.pointer_size, Some(own));
        }
    }

    /// The caller's variable for a number of the entry's.
    fn outer(&self, entry: &State, var: Var) -> Option<Var> {
        let is_it = |&index: &u32| entry.get(Name::Ghost(index)) == Some(&var.into());
        let index = (0..self.ghosts.len() as u32).find(is_it)?;
        (!entry.numbers.is_address(var)).then(|| self.ghosts[index as usize])
    }

    fn watch(&mut self, entry: &mut State, first: u32, values: Vec<Option<Expr>>) {
        for (index, value) in (first..).zip(values) {
            let is_known = |it: &Expr| it.vars().all(|var| self.outer(entry, var).is_some());
            if let Some(value) = value.filter(|it| !it.terms().is_empty() && is_known(it)) {
                let mut own = value.clone();
                own.rename(|var| self.outer(entry, var).unwrap_or(var));
                self.watched.push((index, own));
                entry.set(Name::Ghost(index), EXACT, Some(value));
            }
        }
    }

    /// The caller's state once the callee has left in state `exit`, with the result still in
    /// `Name::Result`. Blocks that the callee could not place get the place of the `call`.
    pub fn resume(&self, exit: &State, call: Option<SpanId>, grammar: &Grammar) -> Option<State> {
        let mut state = self.state.clone();
        state.age_ended_blocks(|_| true);
        state.excused |= exit.excused;
        state.lost_partner |= exit.lost_partner;
        let rename = state.numbers.append(&exit.numbers);
        let mut exit = exit.clone();
        exit.rename_all(|var| Some(rename(var)));
        exit.sets.bounds().iter().for_each(|(holder, bound)| state.sets.widen(*holder, bound));
        for (var, mut block) in exit.blocks {
            block.created.0 = block.created.0.or(call);
            state.add_block(var, block);
        }
        for mut pred in exit.preds {
            pred.created.0 = pred.created.0.or(call);
            state.preds.push(pred);
        }
        // Each ghost stays a root until its turn, so that earlier substitutions reach it.
        let parked = |index: u32| Name::Ghost(u32::MAX / 2 + index);
        for Root { name, size, value } in exit.roots {
            state.set(
                if let Name::Ghost(index) = name { parked(index) } else { name },
                size,
                Some(value),
            );
        }
        for (index, value) in &self.watched {
            let gap = state.get(parked(*index)).map(|now| now.minus(value));
            state.set(parked(*index), EXACT, gap);
        }
        for (index, &var) in (0..).zip(&self.ghosts) {
            let Some(value) = state.get(parked(index)).cloned() else { continue };
            state.set(parked(index), EXACT, None);
            let is_feasible = match state.block(var) {
                Some(_) => state.identify(&value, &var.into()),
                None => state.substitute(var, &value),
            };
            is_feasible.then_some(())?;
        }
        for &(index, _) in &self.watched {
            let Some(gap) = state.get(parked(index)).cloned() else { continue };
            state.set(parked(index), EXACT, None);
            state.assume_zero(&gap).then_some(())?;
        }
        state.settle(grammar).then_some(state)
    }
}
