//! Calls, by summaries of local heaps (Rinetzky et al., 2005), tabulated as in Sharir and Pnueli
//! (1981).
//!
//! Guarantees that a summary covers every way in which its function can leave its entry state. A
//! recursive function is analysed until its exits include all that its body gives from them, and
//! nothing that rests on unfinished exits outlives them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::facts::Flow;
use shapecheck_ir::{BlockId, FunctionId, Operand, Reg, Role, Terminator, Use, Violation};
use shapecheck_logic::{EXACT, Expr, HOME, Name, Reachability, Root, SHARE, State, Var};

use super::alarms::add_alarm;
use super::body::{End, Exits, Outflow, Target};
use super::invariant::{Invariant, Joins};
use super::product::{Beside, Product};
use super::{Activation, Alarm, Precision, Prover, Stop};

/// A function whose summaries were this many, and took this many steps each, has its entries widened.
const FEW_SUMMARIES: u64 = 4;
const COSTLY_SUMMARY: u64 = 30_000;
/// How many of its caller's numbers a recursive call follows.
const MOST_RECURSIVE_NUMBERS: usize = 6;
const DEEPEST_CALLS: usize = 400;
/// For each unit of a state's weight.
const STEPS_PER_CALL: u64 = 6;

pub(super) struct CallSite<'a> {
    pub block: BlockId,
    pub dest: Option<Reg>,
    pub callee: Operand,
    pub args: &'a [Operand],
    pub next: BlockId,
    pub unwind: Option<BlockId>,
}

impl CallSite<'_> {
    pub fn of(block: BlockId, terminator: &Terminator) -> Option<CallSite<'_>> {
        let Terminator::Call { dest, callee, ref args, next, unwind } = *terminator else {
            return None;
        };
        Some(CallSite { block, dest, callee, args, next, unwind })
    }

    pub fn is_needed_later(&self, flow: &Flow, name: Name) -> bool {
        crate::is_live_in(flow, self.next, name) && self.dest.map(Name::Reg) != Some(name)
            || self.unwind.is_some_and(|unwind| crate::is_live_in(flow, unwind, name))
    }
}

/// What a call passes on.
pub(super) struct Call {
    pub callee: FunctionId,
    pub args: Vec<(Name, u64, Option<Expr>)>,
    pub names_globals: bool,
}

/// The caller's states after a call, each with where it goes on and the factors beside it.
pub(super) type Ends = Vec<(Target, Product, State)>;

#[derive(Default)]
pub(super) struct Summary {
    pub exits: Exits,
    pub alarms: Vec<Alarm>,
}

/// The entry is the product of the state and of the factors, which hold only globals and words of the holder.
type Key = (FunctionId, State, Product);

#[derive(Default)]
pub(super) struct Summaries {
    /// With each summary, the depth of the outermost running call whose exits it rests on.
    table: FxHashMap<Key, (Rc<Summary>, Option<usize>)>,
    /// The keys of finished summaries that rest on running calls, oldest first.
    provisional: Vec<Key>,
    /// For each running call, the outermost one that it rests on, and whether any rests on it.
    reliance: Vec<(usize, bool)>,
    /// How many summaries of each function were made, and in how many steps.
    costs: FxHashMap<FunctionId, (u64, u64)>,
    /// Entry states that are widened, so that recursion ends and summaries serve many calls. Those
    /// that may be frozen are kept apart.
    entries: FxHashMap<(FunctionId, bool), Invariant>,
    /// The returns and unwinds found so far for recursive calls. When an outer call goes round again,
    /// an inner one starts from these; otherwise nesting would cost exponential time.
    exits: FxHashMap<Key, (Invariant, Invariant)>,
}

impl Prover<'_> {
    pub(super) fn log_costs(&self) {
        for (&function, (count, steps)) in &self.summaries.costs {
            log::debug!(
                "cost {steps} in {count} summaries of {}",
                self.program.functions[function].name
            );
        }
    }

    pub(super) fn call(
        &mut self,
        mut state: State,
        beside: &Beside,
        site: &CallSite<'_>,
        out: &mut Outflow,
    ) -> Result<(), Stop> {
        self.spend(STEPS_PER_CALL * state.weight())?;
        let (caller, flow) = (self.current().body, self.current().flow);
        let Some(callee) = self.callee(&state, site.callee)? else { return Ok(()) };
        let body = self.program.callable_body(callee, Some(caller), site.args, site.dest);
        let body = body.map_err(|reason| self.stop(reason))?;

        let globals = &beside.factors;
        let is_apart = !globals.is_empty() || beside.passes_holder;
        let is_definition = self.program.functions[callee].role == Role::Definition;
        // The entries of a recursion are widened as whole states.
        if is_apart && (self.is_running(callee) || is_definition && self.is_checking) {
            return self.call_whole(state, beside, site, out);
        }
        if matches!(
            self.program.functions[callee].role,
            Role::Produce { .. } | Role::Consume(_) | Role::Least(_)
        ) {
            return match is_apart {
                true => self.call_whole(state, beside, site, out),
                false => self.cross_boundary(state, callee, site, out),
            };
        }
        let unchecked = (is_apart && is_definition).then(|| state.clone());

        let is_needed_later = |name: Name| site.is_needed_later(flow, name);
        let is_passed = |name: Name| match name {
            Name::Reg(reg) => site.args.contains(&Operand::Reg(reg)),
            Name::Slot(slot) => site.args.contains(&Operand::Slot(slot)),
            _ => false,
        };
        self.forget_dead(&mut state, site.block, |name| is_needed_later(name) || is_passed(name));
        self.collect_garbage(&mut state);
        if self.facts.flow(callee).is_some_and(Flow::has_loop) {
            self.forget_stale_links(&mut state, None);
        }
        let mut args = Vec::new();
        for (&param, &arg) in body.params.iter().zip(site.args) {
            let size = body.registers[param].size.into();
            args.push((Name::Reg(param), size, self.value(&state, arg, size)?));
        }
        let may_only_read = self.may_only_read(callee, site, &state);
        self.forget_dead(&mut state, site.block, is_needed_later);
        for name in [SHARE, HOME].into_iter().filter(|_| beside.passes_holder) {
            args.push((name, self.pointer_size(), state.get(name).cloned()));
            state.set(name, 0, None);
        }
        let is_excused = state.excused;
        let names_globals =
            self.facts.globals_named(callee).iter().any(|&id| !self.program.globals[id].read_only);
        if self.is_checking && state.roots.iter().any(|root| matches!(root.name, Name::Reg(_))) {
            self.cut_back_pointers(&mut state);
        }
        if is_definition && self.program.functions[self.current().function].role != Role::Definition
        {
            let (entry, _) =
                state.clone().split(args, names_globals, Reachability::Maybe, &self.grammar);
            if let Some(mut state) = unchecked {
                if !self.holds_apart(callee, entry) {
                    return self.call_whole(state, beside, site, out);
                }
                site.dest
                    .into_iter()
                    .for_each(|dest| self.assign(&mut state, dest, Some(1.into())));
                out.send(Target::Block(site.next), globals, state);
                return Ok(());
            }
            for &holds in self.answers(callee, entry) {
                let mut state = state.clone();
                site.dest
                    .into_iter()
                    .for_each(|dest| self.assign(&mut state, dest, Some(i128::from(holds).into())));
                out.jump(site.next, state);
            }
            return Ok(());
        }
        if globals.is_empty() && !beside.passes_holder && !beside.keeps_holder && may_only_read {
            let (entry, _) = state.clone().split(
                args.clone(),
                names_globals,
                Reachability::Maybe,
                &self.grammar,
            );
            if self.call_reader(&state, (callee, entry), site, out)? {
                return Ok(());
            }
        }
        let call = Call { callee, args, names_globals };
        let ends = match is_apart || beside.keeps_holder {
            true => self.call_by_summary(state, &call, beside, site),
            false => self.call_on_footprint(state, &call, site),
        };
        for (target, globals, state) in ends.map_err(|stop| self.pass_up(stop, is_excused))? {
            out.send(target, &globals, state);
        }
        Ok(())
    }

    pub(super) fn call_by_summary(
        &mut self,
        state: State,
        call: &Call,
        beside: &Beside,
        site: &CallSite<'_>,
    ) -> Result<Ends, Stop> {
        let (callee, is_excused, caller) = (call.callee, state.excused, self.current().body);
        let (mut entry, mut frame) =
            self.split_for(callee, state, call.args.clone(), call.names_globals);
        let shares_summary = self.shares_summaries(callee) && beside.factors.is_empty();
        if self.is_running(callee) && self.is_sketching {
            frame.watch_words(&mut entry);
        } else if self.is_running(callee) {
            // A length that is halved at each level would bring one more at each, so no entry would cover the next.
            let is_number = |root: &Root| matches!(root.name, Name::Ghost(_)) && root.size == EXACT;
            if entry.roots.iter().filter(|root| is_number(root)).count() > MOST_RECURSIVE_NUMBERS {
                entry.roots.retain(|root| !is_number(root));
            }
            if self.expects_arrays {
                frame.watch_numbers(&mut entry);
            }
        } else if shares_summary {
            frame.watch_words(&mut entry);
            self.proof.forgot_values = true;
        } else if self.facts.makes_array(callee) {
            frame.watch_capacities(&mut entry);
        }
        if self.expects_arrays && !self.is_running(callee) {
            frame.watch_elements(&mut entry, &self.grammar);
        }
        entry.excused = is_excused && self.keeps_excuses_apart();

        let place = self.program.user_span(self.current().span);
        let mut ends = Vec::new();
        let summaries = match shares_summary {
            true => self.widened_beside(callee, entry, &beside.factors)?,
            false => self.summaries_beside(callee, entry, &beside.factors)?,
        };
        for summary in summaries {
            self.inherit_alarms(&summary.alarms, is_excused);
            // A product has one holder, so the callee's own is made whole.
            let has_other_holder = beside.keeps_holder && summary.exits.has_holder();
            let whole =
                has_other_holder.then(|| self.rejoin_exits(summary.exits.clone())).transpose()?;
            let Exits { returns, unwinds, split } = whole.as_ref().unwrap_or(&summary.exits);
            let none = Product::default();
            let whole = [(End::Return, returns, &none), (End::Unwind, unwinds, &none)];
            let split = split.iter().map(|exit| (exit.end, &exit.states, &exit.globals));
            for (end, exits, globals) in whole.into_iter().chain(split) {
                self.spend(STEPS_PER_CALL * exits.iter().map(State::weight).sum::<u64>())?;
                let target = match end {
                    End::Return => Target::Block(site.next),
                    End::Unwind => site.unwind.map_or(Target::Exit(end), Target::Block),
                };
                for mut state in
                    exits.iter().filter_map(|exit| frame.resume(exit, place, &self.grammar))
                {
                    let result = state.get(Name::Result).cloned();
                    state.set(Name::Result, 0, None);
                    if let Some(dest) = site.dest.filter(|_| end == End::Return) {
                        state.set(Name::Reg(dest), caller.registers[dest].size.into(), result);
                    }
                    ends.push((target, globals.clone(), state));
                }
            }
        }
        Ok(ends)
    }

    fn is_slow(&self, function: FunctionId) -> bool {
        let (count, steps) = self.summaries.costs.get(&function).copied().unwrap_or_default();
        self.settings.clumps && count >= FEW_SUMMARIES && steps / count > COSTLY_SUMMARY
    }

    /// Whether to widen the entries of a function that is given arrays. What a model does to a length seldom rests
    /// on what its caller knows of that.
    fn shares_summaries(&self, function: FunctionId) -> bool {
        self.expects_arrays
            && !self.settings.keeps_values
            && self.precision == Precision::Coarse
            && self.program.functions[function].source.is_none()
            && self.program.functions[function].role == Role::Ordinary
            && self.is_slow(function)
            && !self.is_running(function)
    }

    fn call_whole(
        &mut self,
        state: State,
        beside: &Beside,
        site: &CallSite<'_>,
        out: &mut Outflow,
    ) -> Result<(), Stop> {
        let mut states = self.rejoin(state, &beside.factors, beside.passes_holder)?.into_iter();
        let beside = Beside { keeps_holder: beside.keeps_holder, ..Beside::default() };
        states.try_for_each(|state| self.call(state, &beside, site, out))
    }

    pub(super) fn is_running(&self, function: FunctionId) -> bool {
        self.running.iter().any(|call| call.function == function)
    }

    pub(super) fn pass_up(&mut self, mut stop: Stop, is_excused: bool) -> Stop {
        self.inherit_alarms(&std::mem::take(&mut stop.alarms), is_excused);
        stop
    }

    fn callee(&mut self, state: &State, callee: Operand) -> Result<Option<FunctionId>, Stop> {
        match self.value(state, callee, self.pointer_size())? {
            Some(value) if value.is_zero() => self.alarm(Violation::Null(Use::Call)),
            Some(value) => match value.base() {
                Some(Var::Function(function)) if value.constant == 0 => return Ok(Some(function)),
                _ => self.lose_track(Violation::Wild(Use::Call)),
            },
            None => self.lose_track(Violation::UninitPointer(Use::Call)),
        }
        Ok(None)
    }

    pub(super) fn summaries_for(
        &mut self,
        callee: FunctionId,
        entry: State,
    ) -> Result<Vec<Rc<Summary>>, Stop> {
        self.summaries_beside(callee, entry, &Product::default())
    }

    fn summaries_beside(
        &mut self,
        callee: FunctionId,
        entry: State,
        globals: &Product,
    ) -> Result<Vec<Rc<Summary>>, Stop> {
        let key = (callee, entry, globals.clone());
        let is_recursive = self.is_running(callee);
        // Analysing a loop again for each length of each list would multiply the cost at every level.
        let is_costly = self.precision == Precision::Coarse
            && !key.1.blocks.iter().any(|entry| entry.1.is_array())
            && !(self.expects_arrays && key.1.preds.is_empty())
            && (self.facts.flow(callee).is_some_and(Flow::has_loop) || self.is_slow(callee));
        if self.summaries.table.contains_key(&key) || !(is_recursive || is_costly) {
            return Ok(vec![self.summary_at(key)?]);
        }
        self.widened_beside(callee, key.1, globals)
    }

    fn widened_beside(
        &mut self,
        callee: FunctionId,
        entry: State,
        globals: &Product,
    ) -> Result<Vec<Rc<Summary>>, Stop> {
        let slot = (callee, self.reading.is_on);
        let mut entries = self.summaries.entries.remove(&slot).unwrap_or_default();
        entries.joins = if self.is_running(callee) { Joins::Cyclic } else { Joins::Acyclic };
        let covering = self.covering_disjuncts(&mut entries, entry);
        self.summaries.entries.insert(slot, entries);
        covering?
            .into_iter()
            .map(|entry| self.summary_at((callee, entry, globals.clone())))
            .collect()
    }

    pub(super) fn summary(
        &mut self,
        function: FunctionId,
        entry: State,
    ) -> Result<Rc<Summary>, Stop> {
        self.summary_at((function, entry, Product::default()))
    }

    fn summary_at(&mut self, key: Key) -> Result<Rc<Summary>, Stop> {
        let function = key.0;
        if self.proof.left_out.contains_key(&function) {
            return Ok(Rc::default());
        }
        if let Some((summary, rests_on)) = self.summaries.table.get(&key).cloned() {
            if let Some(depth) = rests_on {
                self.summaries.reliance[depth].1 = true;
                self.rest_on(depth);
            }
            return Ok(summary);
        }

        let is_operation = self.program.functions[function].role.is_operation();
        let depth = self.running.len();
        let older = self.summaries.provisional.len();
        self.enter(function)?;
        let before = self.fuel.spent();
        let exits = self.iterate(&key, depth, older);
        let cost = self.summaries.costs.entry(function).or_default();
        *cost = (cost.0 + 1, cost.1 + self.fuel.spent() - before);
        let mut alarms = self.running.pop().map(|call| call.alarms).unwrap_or_default();
        let exits = match is_operation.then(|| self.seal(&mut alarms)).flatten() {
            Some(reason) if exits.is_ok() => {
                log::info!("{} is left out: {reason:?}", self.program.functions[function].name);
                self.proof.left_out.insert(function, reason);
                Ok(Exits::default())
            }
            _ => exits,
        };
        let outermost = self.summaries.reliance.pop().map_or(depth, |reliance| reliance.0);
        match exits {
            Ok(exits) => {
                let summary = Rc::new(Summary { exits, alarms });
                self.store(key, summary.clone(), (outermost < depth).then_some(outermost), older);
                Ok(summary)
            }
            Err(mut stop) => {
                self.discard_provisional(older);
                self.summaries.table.remove(&key);
                alarms
                    .into_iter()
                    .for_each(|alarm| add_alarm(self.program, &mut stop.alarms, alarm));
                let is_retried = self.reading.has_written || !stop.needs.is_empty();
                if !is_operation || self.fuel.is_spent() || is_retried {
                    return Err(stop);
                }
                let reason = stop.explain(self.program);
                log::info!("{} is left out: {reason:?}", self.program.functions[function].name);
                self.proof.left_out.insert(function, reason);
                Ok(Rc::new(Summary { exits: Exits::default(), alarms: stop.alarms }))
            }
        }
    }

    pub(super) fn enter(&mut self, function: FunctionId) -> Result<(), Stop> {
        let body = self.program.functions[function].body.as_ref();
        let (Some(body), Some(flow)) = (body, self.facts.flow(function)) else {
            return Err(self.stop(format!(
                "`{}` has no body in sight",
                self.program.functions[function].name
            )));
        };
        if self.running.len() > DEEPEST_CALLS {
            return Err(self.stop("calls nest too deeply"));
        }
        let span = body.blocks[body.entry()].span;
        self.summaries.reliance.push((self.running.len(), false));
        self.running.push(Activation { function, body, flow, span, alarms: Vec::new() });
        Ok(())
    }

    /// Analyses the running call until the exits that its recursive calls were given are enough.
    fn iterate(&mut self, key: &Key, depth: usize, older: usize) -> Result<Exits, Stop> {
        let (mut returns, mut unwinds) = self.summaries.exits.remove(key).unwrap_or_default();
        loop {
            let assumed = Exits {
                returns: returns.states().cloned().collect(),
                unwinds: unwinds.states().cloned().collect(),
                split: Vec::new(),
            };
            let summary = Summary { exits: assumed.clone(), alarms: self.current().alarms.clone() };
            self.summaries.table.insert(key.clone(), (Rc::new(summary), Some(depth)));
            let exits = self.analyse_body(key.1.clone(), &key.2)?;
            if !self.summaries.reliance[depth].1 {
                return Ok(exits);
            }
            let exits = self.rejoin_exits(exits)?;
            exits.returns.into_iter().try_for_each(|state| self.cover(&mut returns, state))?;
            exits.unwinds.into_iter().try_for_each(|state| self.cover(&mut unwinds, state))?;
            if returns.take_new().len() + unwinds.take_new().len() == 0 {
                self.summaries.exits.insert(key.clone(), (returns, unwinds));
                return Ok(assumed);
            }
            self.discard_provisional(older);
        }
    }

    fn rest_on(&mut self, depth: usize) {
        if let Some((outermost, _)) = self.summaries.reliance.last_mut() {
            *outermost = depth.min(*outermost);
        }
    }

    /// What rested on a finished call now rests on whatever that call does.
    fn store(&mut self, key: Key, summary: Rc<Summary>, rests_on: Option<usize>, older: usize) {
        let Summaries { table, provisional, .. } = &mut self.summaries;
        for key in &provisional[older..] {
            table.entry(key.clone()).and_modify(|entry| entry.1 = rests_on);
        }
        table.insert(key.clone(), (summary, rests_on));
        match rests_on {
            Some(depth) => {
                provisional.push(key);
                self.rest_on(depth);
            }
            None => provisional.truncate(older),
        }
    }

    fn discard_provisional(&mut self, older: usize) {
        for key in self.summaries.provisional.drain(older..) {
            self.summaries.table.remove(&key);
        }
    }
}
