//! The fixpoint over one body.
//!
//! Guarantees that each state that reaches a loop head is included in a disjunct from which the
//! body was analysed, so the disjuncts are an inductive invariant. Inner loops settle before outer
//! ones go on, as in Bourdoncle (1993).

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use shapecheck_ir::{BlockId, ChoiceKind, Op, Operand, Terminator};
use shapecheck_logic::{HOME, Life, Name, State};

use super::addresses::forget_bare;
use super::calls::CallSite;
use super::digits::exact_turns;
use super::invariant::{Invariant, Joins};
use super::product::{Beside, Product, SplitHeads, Trigger};
use super::tables::PreviousLoad;
use super::{Prover, Stop};

/// An obligation that has a cheaper form is first tried as it is, for this long.
const STEPS_BEFORE_SKETCH: u64 = 2_000_000;
/// More than these at the head of a loop are joined, however few turns it makes.
const MOST_UNROLLED_STATES: usize = 64;

/// The states in which a function leaves.
#[derive(Clone, Default)]
pub(super) struct Exits {
    pub returns: Vec<State>,
    pub unwinds: Vec<State>,
    pub split: Vec<SplitExit>,
}

/// Exits that leave globals, or words of a holder, in factors of their own.
#[derive(Clone)]
pub(super) struct SplitExit {
    pub end: End,
    pub states: Vec<State>,
    pub globals: Product,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Return,
    Unwind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Block(BlockId),
    Exit(End),
}

/// The states that leave a block, by where they go and by the factors that a callee left beside them.
#[derive(Default)]
pub(super) struct Outflow(pub Vec<(Target, Product, Vec<State>)>);

impl Outflow {
    pub fn jump(&mut self, block: BlockId, state: State) {
        self.send(Target::Block(block), &Product::default(), state);
    }

    pub fn send(&mut self, target: Target, globals: &Product, state: State) {
        // A factor has a home for the holder in all its cases or in none.
        let is_alike = |other: &State| other.get(HOME).is_some() == state.get(HOME).is_some();
        let is_it = |group: &&mut (Target, Product, Vec<State>)| {
            group.0 == target && group.1 == *globals && is_alike(&group.2[0])
        };
        match self.0.iter_mut().rfind(is_it) {
            Some(group) => group.2.push(state),
            None => self.0.push((target, globals.clone(), vec![state])),
        }
    }
}

/// A disjunction of whole states and of products.
#[derive(Clone, Default)]
pub(super) struct Waiting {
    pub states: Vec<State>,
    pub products: Vec<Product>,
}

impl Waiting {
    fn is_empty(&self) -> bool {
        self.states.is_empty() && self.products.is_empty()
    }
}

/// What waits at the start of each block, and what has left.
#[derive(Default)]
pub(super) struct Pending {
    blocks: SecondaryMap<BlockId, Waiting>,
    returns: Waiting,
    unwinds: Waiting,
}

impl Pending {
    pub fn at(&mut self, target: Target) -> &mut Waiting {
        match target {
            Target::Block(block) => &mut self.blocks[block],
            Target::Exit(End::Return) => &mut self.returns,
            Target::Exit(End::Unwind) => &mut self.unwinds,
        }
    }
}

/// What the fixpoint over a body keeps for its blocks.
#[derive(Default)]
struct Kept {
    invariants: FxHashMap<BlockId, Invariant>,
    /// Once a product has reached a loop head, all that arrives there goes here.
    split_heads: FxHashMap<BlockId, SplitHeads>,
    /// How many more times each loop head is passed as if it were none.
    exact_turns: FxHashMap<BlockId, u32>,
    /// One for each loop head, and one for all other blocks.
    triggers: FxHashMap<Option<BlockId>, Trigger>,
}

impl Prover<'_> {
    /// Starts from the product of `entry` and `globals`.
    pub(super) fn analyse_body(&mut self, entry: State, globals: &Product) -> Result<Exits, Stop> {
        let (body, flow) = (self.current().body, self.current().flow);
        let (mut pending, mut start) = (Pending::default(), Outflow::default());
        start.jump(body.entry(), entry);
        self.deliver(start, globals, &mut pending)?;
        let mut kept = Kept::default();
        let mut position = 0;
        loop {
            let block = flow.order[position];
            let waiting = std::mem::take(&mut pending.blocks[block]);
            if !waiting.is_empty() {
                self.visit(block, waiting, &mut kept, &mut pending)?;
            }
            let is_waiting = |block: &&BlockId| !pending.blocks[**block].is_empty();
            let is_last = position + 1 == flow.order.len();
            let again = if is_last { &flow.order } else { &flow.closes[block] };
            position = match again.iter().find(is_waiting) {
                Some(&head) => flow.position[head],
                None if is_last => break,
                None => position + 1,
            };
        }
        self.record(&kept.invariants);
        let mut exits = Exits::default();
        let Pending { mut returns, mut unwinds, .. } = pending;
        self.leave_apart(End::Return, returns.products, &mut returns.states, &mut exits)?;
        self.leave_apart(End::Unwind, unwinds.products, &mut unwinds.states, &mut exits)?;
        Ok(Exits {
            returns: self.leave(returns.states)?,
            unwinds: self.leave(unwinds.states)?,
            ..exits
        })
    }

    fn visit(
        &mut self,
        block: BlockId,
        Waiting { states, mut products }: Waiting,
        kept: &mut Kept,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        let (code, flow) = (&self.current().body.blocks[block], self.current().flow);
        self.reached.insert((self.current().function, block));
        let head = Some(block).filter(|&block| flow.is_loop_head[block]);
        let is_whole = products.is_empty() && !kept.split_heads.contains_key(&block);
        let split = is_whole.then(|| {
            let known = kept.invariants.get(&block).into_iter().flat_map(Invariant::states);
            self.plan_split(block, &states, known, kept.triggers.entry(head).or_default())
        });
        if matches!(split, Some(None)) {
            let is_entry = head.is_some() && !kept.invariants.contains_key(&block);
            let states = if is_entry { self.skip_loop(block, states, pending)? } else { states };
            let is_unrolled = is_entry && states.len() <= MOST_UNROLLED_STATES && {
                let body = self.current().body;
                let left =
                    kept.exact_turns.entry(block).or_insert_with(|| exact_turns(body, flow, block));
                left.checked_sub(1).map(|fewer| *left = fewer).is_some()
            };
            let states = if is_unrolled {
                states
            } else {
                self.arrive(block, states, &mut kept.invariants)?
            };
            let outflow = self.run_block(block, states)?;
            return self.deliver(outflow, &Product::default(), pending);
        }
        let is_alone = states.is_empty() && products.len() == 1;
        let is_plain = head.is_none() && !flow.only_unwinds[block] && flow.incoming[block] < 2;
        if let Some(product) =
            products.pop_if(|only| is_alone && is_plain && !only.has_large_factor())
        {
            return self.analyse_block_apart(block, product, pending);
        }
        self.current_mut().span = code.insts.first().map_or(code.span, |inst| inst.span);
        let products = self.tidy_all(block, products, states, split.flatten())?;
        let products = match head {
            Some(head) => {
                self.cover_products(kept.split_heads.entry(head).or_default(), products)?
            }
            None => self.merge(products)?,
        };
        products
            .into_iter()
            .try_for_each(|product| self.analyse_block_apart(block, product, pending))
    }

    /// Lets attempts that assume different things about overflow be compared.
    pub(super) fn record_reached(&mut self) {
        let functions = &self.program.functions;
        let blocks = functions.values().flat_map(|it| &it.body).flat_map(|it| it.blocks.values());
        let is_signed = |op: &Op| matches!(*op, Op::Binary { op, .. } if op != op.wrapping());
        if !blocks.flat_map(|block| &block.insts).any(|inst| is_signed(&inst.op)) {
            return;
        }
        let computes = |op: &Op| {
            matches!(
                op,
                Op::Assign { .. } | Op::Unary { .. } | Op::Binary { .. } | Op::Compare { .. }
            )
        };
        for &(function, id) in &self.reached {
            let Some(body) = &functions[function].body else { continue };
            let only_branches = matches!(
                body.blocks[id].terminator,
                Terminator::Jump(_) | Terminator::Switch { .. } | Terminator::Choice { .. }
            );
            if !only_branches || !body.blocks[id].insts.iter().all(|inst| computes(&inst.op)) {
                self.proof.reached.insert((functions[function].name.clone(), id));
            }
        }
    }

    /// Sends on the states that fail a loop's test at once, and gives the rest. What holds of those that enter may
    /// not hold of the others: after `while i < n && keeps(i)`, a second loop is entered only if there is a hole.
    fn skip_loop(
        &mut self,
        head: BlockId,
        states: Vec<State>,
        pending: &mut Pending,
    ) -> Result<Vec<State>, Stop> {
        let (code, flow) = (&self.current().body.blocks[head], self.current().flow);
        if !self.expects_arrays || !matches!(code.terminator, Terminator::Switch { .. }) {
            return Ok(states);
        }
        let end = flow.order.iter().position(|&block| flow.closes[block].contains(&head));
        let is_after = |target: &Target| match *target {
            Target::Block(block) => end.is_some_and(|end| flow.position[block] > end),
            Target::Exit(_) => true,
        };
        let mut entering = Vec::new();
        for state in states {
            let outflow = self.run_block(head, vec![state.clone()])?;
            match outflow.0.iter().all(|group| is_after(&group.0)) {
                true => self.deliver(outflow, &Product::default(), pending)?,
                false => entering.push(state),
            }
        }
        Ok(entering)
    }

    /// The states to analyse `block` from.
    fn arrive(
        &mut self,
        block: BlockId,
        mut states: Vec<State>,
        invariants: &mut FxHashMap<BlockId, Invariant>,
    ) -> Result<Vec<State>, Stop> {
        let (code, flow) = (&self.current().body.blocks[block], self.current().flow);
        states.retain_mut(State::bound_by_memory);
        states.iter_mut().for_each(|state| state.excused |= flow.only_unwinds[block]);
        if !flow.is_loop_head[block]
            && (flow.incoming[block] < 2 && !flow.follows_call[block] || states.len() < 2)
        {
            return Ok(states);
        }
        self.current_mut().span = code.insts.first().map_or(code.span, |inst| inst.span);
        for state in &mut states {
            self.forget_dead(state, block, |name| crate::is_live_in(flow, block, name));
            if flow.is_loop_head[block] {
                self.forget_stale_links(state, Some(block));
            }
            // Between loop heads a lost block waits, since a panic may yet excuse it.
            if flow.is_loop_head[block] || state.excused {
                self.collect_garbage(state);
            }
            state.canonicalise();
        }
        self.spend(4 * states.iter().map(State::weight).sum::<u64>())?;
        if !flow.is_loop_head[block] {
            return self.condense(states, self.most_exact(false));
        }
        let invariant = invariants.entry(block).or_insert_with(|| Invariant::of(Joins::Loop));
        // States that must not leak come first, since they may cover the others.
        states.sort_by_key(|state| state.excused);
        states.into_iter().try_for_each(|state| self.cover(invariant, state))?;
        self.proof.stats.note_loop_head(invariant.states().count());
        Ok(invariant.take_new())
    }

    /// Forgets the registers and slots that are dead in `block`. Where the function cannot return, a
    /// variable may still be in scope when the program ends, and so it stays.
    pub(super) fn forget_dead(
        &self,
        state: &mut State,
        block: BlockId,
        is_live: impl Fn(Name) -> bool,
    ) {
        let (body, flow) = (self.current().body, self.current().flow);
        let keeps_variables = !flow.may_return[block] && !state.excused;
        state.roots.retain(|root| match root.name {
            // No join knows how to keep a byte in a wider register.
            Name::Reg(_) if root.size > 1 && root.value.uninit_bits() != 0 => false,
            Name::Reg(reg) => {
                is_live(root.name) || keeps_variables && body.registers[reg].variable.is_some()
            }
            _ => true,
        });
        let slots = state.roots.iter().filter(|root| matches!(root.name, Name::Slot(_)));
        let dead = slots.filter(|root| !keeps_variables && !is_live(root.name));
        for var in dead.filter_map(|root| root.value.base()).collect::<Vec<_>>() {
            if let Some(block) = state.block_mut(var).filter(|block| block.is_live()) {
                block.life = Life::Disowned;
            }
        }
    }

    /// Ends the function's registers and slots, and drops states that others include.
    pub(super) fn leave(&mut self, mut states: Vec<State>) -> Result<Vec<State>, Stop> {
        for state in &mut states {
            state.end_locals();
            self.collect_garbage(state);
            state.canonicalise();
        }
        let states = self.condense(states, self.most_exact(true))?;
        let mut kept: Vec<(u64, State)> = Vec::new();
        for state in states.into_iter().rev() {
            self.spend(state.weight())?;
            let silhouette = self.silhouette(&state).hash;
            if !kept
                .iter()
                .any(|(other, large)| *other == silhouette && self.includes(large, &state))
            {
                kept.retain(|(other, small)| *other != silhouette || !self.includes(&state, small));
                kept.push((silhouette, state));
            }
        }
        Ok(kept.into_iter().rev().map(|kept| kept.1).collect())
    }

    fn run_block(&mut self, id: BlockId, mut states: Vec<State>) -> Result<Outflow, Stop> {
        let block = &self.current().body.blocks[id];
        if self.grammar.detail.sets {
            states.retain_mut(|state| state.count_members(&self.grammar));
        }
        for inst in &block.insts {
            self.current_mut().span = inst.span;
            let next = self.execute_all(&inst.op, states);
            self.previous_load = PreviousLoad::of(&inst.op).filter(|_| next.is_ok());
            states = next?;
        }
        self.previous_load = None;
        self.current_mut().span = block.span;
        self.terminate_all(id, states, &Beside::default())
    }

    pub(super) fn execute_all(&mut self, op: &Op, states: Vec<State>) -> Result<Vec<State>, Stop> {
        self.spend(cost_of_step(&states))?;
        let mut next = Vec::with_capacity(states.len());
        for state in states {
            log::trace!("{} runs {op:?} on {state}", self.position());
            if self.reading.is_on {
                self.forbid_frozen_write(op, &state)?;
            }
            let before = log::log_enabled!(log::Level::Debug)
                .then(|| (self.current().alarms.len(), state.clone()));
            self.execute(op, state, &mut next)?;
            if let Some((_, state)) = before.filter(|it| it.0 < self.current().alarms.len()) {
                log::debug!("{} may fault at {op:?} in {state}", self.position());
            }
        }
        Ok(next)
    }

    /// Only a call has anything `beside` its states.
    pub(super) fn terminate_all(
        &mut self,
        id: BlockId,
        states: Vec<State>,
        beside: &Beside,
    ) -> Result<Outflow, Stop> {
        self.spend(cost_of_step(&states))?;
        let site = CallSite::of(id, &self.current().body.blocks[id].terminator);
        let mut out = Outflow::default();
        for mut state in states {
            forget_bare(&mut state);
            if self.is_sketching {
                state.forget_cuts_in_text(&self.grammar);
            }
            match &site {
                Some(site) => self.call(state, beside, site, &mut out)?,
                None => self.terminate(id, state, &mut out)?,
            }
        }
        Ok(out)
    }

    fn terminate(&mut self, id: BlockId, mut state: State, out: &mut Outflow) -> Result<(), Stop> {
        let body = self.current().body;
        match body.blocks[id].terminator {
            Terminator::Jump(target) => out.jump(target, state),
            Terminator::Choice { kind: ChoiceKind::Model, ref targets } => {
                out.jump(targets[targets.len() - 1], state);
            }
            Terminator::Choice { kind: ChoiceKind::Sketch, ref targets } => {
                self.is_sketching = self.settings.sketches;
                self.proof.forgot_values |= self.is_sketching;
                if !self.is_sketching && !self.settings.keeps_values {
                    self.proof.has_sketch = true;
                    self.fuel.lower(STEPS_BEFORE_SKETCH);
                }
                out.jump(targets[usize::from(self.is_sketching)], state);
            }
            Terminator::Choice { ref targets, .. } => {
                targets.iter().for_each(|&target| out.jump(target, state.clone()));
            }
            Terminator::Switch { value, size, ref cases, default } => {
                self.require_initialised(&mut state, value, size.into())?;
                let mut rest = vec![state];
                for &(bits, target) in cases {
                    for state in std::mem::take(&mut rest) {
                        for (state, is_equal) in
                            self.test_equal(state, [value, Operand::Const(bits)], size.into())?
                        {
                            if is_equal { out.jump(target, state) } else { rest.push(state) }
                        }
                    }
                }
                rest.into_iter().for_each(|state| out.jump(default, state));
            }
            Terminator::Call { .. } => unreachable!("a call has a site"),
            Terminator::Return(value) => {
                if let Some((value, size)) = value.zip(body.result) {
                    let value = self.value(&state, value, size.into())?;
                    state.set(Name::Result, size.into(), value);
                }
                out.send(Target::Exit(End::Return), &Product::default(), state);
            }
            Terminator::Unwind => out.send(Target::Exit(End::Unwind), &Product::default(), state),
            Terminator::Halt => self.collect_garbage(&mut state),
            Terminator::Unsupported(ref reason) => return Err(self.stop(reason.clone())),
        }
        Ok(())
    }
}

fn cost_of_step(states: &[State]) -> u64 {
    states.iter().map(|state| 4 + state.weight() / 2).sum()
}
