//! The fixpoint over one body.
//!
//! Guarantees that each state that reaches a loop head is included in a disjunct from which the
//! body was analysed, so the disjuncts are an inductive invariant. Inner loops settle before outer
//! ones go on, as in Bourdoncle (1993).

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{BlockId, Operand, Terminator};

use super::calls::CallSite;
use super::invariant::Invariant;
use super::{Precision, Prover, Stop};
use crate::domain::{Expr, Life, Name, State};
use crate::learn::Pins;

/// Where paths meet, more states than this are folded and joined as at a loop head.
const MOST_EXACT_STATES: usize = 200;
/// Each exit multiplies the caller's work.
const MOST_EXACT_EXITS: usize = 24;

/// The states in which a function leaves.
#[derive(Clone, Default)]
pub(super) struct Exits {
    pub returns: Vec<State>,
    pub unwinds: Vec<State>,
}

/// The states that wait at the start of each block, and those that have left.
#[derive(Default)]
pub(super) struct Pending {
    pub blocks: SecondaryMap<BlockId, Vec<State>>,
    pub exits: Exits,
}

impl Prover<'_> {
    pub(super) fn analyse_body(&mut self, entry: State) -> Result<Exits, Stop> {
        let (body, flow) = (self.current().body, self.current().flow);
        let mut pending = Pending::default();
        pending.blocks[body.entry()].push(entry);
        let mut invariants: FxHashMap<BlockId, Invariant> = FxHashMap::default();
        let mut position = 0;
        loop {
            let block = flow.order[position];
            let states = std::mem::take(&mut pending.blocks[block]);
            if !states.is_empty() {
                let states = self.arrive(block, states, &mut invariants)?;
                self.analyse_block(block, states, &mut pending)?;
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
        let Exits { returns, unwinds } = pending.exits;
        Ok(Exits { returns: self.leave(returns)?, unwinds: self.leave(unwinds)? })
    }

    /// The states to analyse `block` from.
    fn arrive(
        &mut self,
        block: BlockId,
        mut states: Vec<State>,
        invariants: &mut FxHashMap<BlockId, Invariant>,
    ) -> Result<Vec<State>, Stop> {
        let (code, flow) = (&self.current().body.blocks[block], self.current().flow);
        states.iter_mut().for_each(|state| state.excused |= flow.only_unwinds[block]);
        if !flow.is_loop_head[block] && (flow.incoming[block] < 2 || states.len() < 2) {
            return Ok(states);
        }
        self.current_mut().span = code.insts.first().map_or(code.span, |inst| inst.span);
        for state in &mut states {
            self.forget_dead(state, block, |name| flow.is_live_in(block, name));
            // Elsewhere a lost block waits, since a panic may yet excuse it.
            if flow.is_loop_head[block] || state.excused {
                self.collect_garbage(state);
            }
            state.canonicalise();
        }
        self.spend(4 * states.iter().map(State::weight).sum::<u64>())?;
        if !flow.is_loop_head[block] {
            return self.condense(states, MOST_EXACT_STATES);
        }
        let invariant = invariants.entry(block).or_default();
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

    /// Drops repeats from canonical states, and folds and joins them if more than `most` are left.
    fn condense(&mut self, mut states: Vec<State>, most: usize) -> Result<Vec<State>, Stop> {
        if states.len() < 2 {
            return Ok(states);
        }
        states.sort_by_key(|state| state.excused);
        let mut seen = FxHashSet::default();
        states.retain(|state| seen.insert(State { excused: false, ..state.clone() }));
        if states.len() <= most {
            return Ok(states);
        }
        let mut invariant = Invariant::default();
        for mut state in states {
            self.collect_garbage(&mut state);
            self.cover(&mut invariant, state)?;
        }
        Ok(invariant.take_new())
    }

    /// Ends the function's registers and slots, and drops states that others include.
    fn leave(&mut self, mut states: Vec<State>) -> Result<Vec<State>, Stop> {
        for state in &mut states {
            for root in std::mem::take(&mut state.roots) {
                match root.name {
                    Name::Slot(_) | Name::Stacked(_) => state.end_block(&root.value),
                    Name::Reg(_) => {}
                    Name::Result | Name::Ghost(_) => state.roots.push(root),
                }
            }
            self.collect_garbage(state);
            state.canonicalise();
        }
        let is_coarse = self.precision == Precision::Coarse;
        let states =
            self.condense(states, if is_coarse { MOST_EXACT_EXITS } else { MOST_EXACT_STATES })?;
        let mut kept: Vec<(u64, State)> = Vec::new();
        for state in states.into_iter().rev() {
            self.spend(state.weight())?;
            let silhouette = self.silhouette(&state, &Pins::of(&state, &self.roles));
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

    fn analyse_block(
        &mut self,
        id: BlockId,
        mut states: Vec<State>,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        let block = &self.current().body.blocks[id];
        for inst in &block.insts {
            self.current_mut().span = inst.span;
            self.spend(cost_of_step(&states))?;
            let mut next = Vec::with_capacity(states.len());
            for state in states {
                log::trace!("{} runs {:?} on {state}", self.position(), inst.op);
                self.execute(&inst.op, state, &mut next)?;
            }
            states = next;
        }
        self.current_mut().span = block.span;
        self.spend(cost_of_step(&states))?;
        states.into_iter().try_for_each(|state| self.terminate(id, state, pending))
    }

    fn terminate(
        &mut self,
        id: BlockId,
        mut state: State,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        let body = self.current().body;
        match body.blocks[id].terminator {
            Terminator::Jump(target) => pending.blocks[target].push(state),
            Terminator::Choice { ref targets, .. } => {
                targets.iter().for_each(|&target| pending.blocks[target].push(state.clone()));
            }
            Terminator::Switch { value, size, ref cases, default } => {
                self.require_initialised(&mut state, value, size.into())?;
                let mut rest = vec![state];
                for &(bits, target) in cases {
                    for state in std::mem::take(&mut rest) {
                        for (state, is_equal) in
                            self.test_equal(state, [value, Operand::Const(bits)], size.into())?
                        {
                            if is_equal {
                                pending.blocks[target].push(state)
                            } else {
                                rest.push(state)
                            }
                        }
                    }
                }
                pending.blocks[default].append(&mut rest);
            }
            Terminator::Call { dest, callee, ref args, next, unwind } => {
                self.call(
                    state,
                    CallSite { block: id, dest, callee, args, next, unwind },
                    pending,
                )?;
            }
            Terminator::Return(value) => {
                if let Some((value, size)) = value.zip(body.result) {
                    let value = self.value(&state, value, size.into())?;
                    state.set(Name::Result, size.into(), value);
                }
                pending.exits.returns.push(state);
            }
            Terminator::Unwind => pending.exits.unwinds.push(state),
            Terminator::Halt => self.collect_garbage(&mut state),
            Terminator::Unsupported(ref reason) => return Err(self.stop(reason.clone())),
        }
        Ok(())
    }
}

fn cost_of_step(states: &[State]) -> u64 {
    states.iter().map(|state| 4 + state.weight() / 2).sum()
}

impl State {
    /// Ends the block that starts at `address`.
    pub(super) fn end_block(&mut self, address: &Expr) {
        if let Some(block) = address.base().and_then(|var| self.block_mut(var)) {
            block.end_life();
        }
    }
}
