//! Calls that only read what they are given. The caller goes on from the state
//! that it had, so a walk or a clone costs it none of what it knew.
//!
//! Guarantees the callee's alarms, and a state for each way in which it can end. The callee runs on a
//! frozen heap, and at its first write there it is called in the ordinary way instead.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::facts::Flow;
use shapecheck_ir::{Address, FunctionId, Op, Operand};
use shapecheck_logic::{Block, DefId, Name, State};

use super::body::{End, Outflow, Target};
use super::calls::CallSite;
use super::product::Product;
use super::{Prover, Stop};

#[derive(Default)]
pub(super) struct Reading {
    /// The functions that were seen to write, or to return more than a number.
    writers: FxHashSet<FunctionId>,
    frozen: FxHashMap<DefId, DefId>,
    /// Whether the running code may meet frozen memory.
    pub is_on: bool,
    /// Whether the stop that is under way is at a write to it.
    pub has_written: bool,
}

impl Prover<'_> {
    pub(super) fn freeze(&mut self, state: &mut State) {
        state.freeze(&mut self.grammar, &mut self.reading.frozen);
        self.reading.is_on = true;
    }

    /// Code may rely on what a call has tested. It is hoped that the caller of a walk that keeps its
    /// way in an array does not, and the elements of that can then own what they point to.
    pub(super) fn may_only_read(
        &self,
        callee: FunctionId,
        site: &CallSite<'_>,
        state: &State,
    ) -> bool {
        let is_walk = || {
            self.has_runs()
                && self.facts.makes_array(callee)
                && self.facts.flow(callee).is_some_and(Flow::has_loop)
                && site.args.iter().filter_map(|&arg| state.held(arg)?.base()).any(
                    |var| match state.block(var) {
                        Some(block) => !self.guide.links(block.ty).is_empty(),
                        None => state.is_folded(var, &self.grammar),
                    },
                )
        };
        is_walk() && !self.is_checking && !self.reading.writers.contains(&callee)
    }

    pub(super) fn forbid_frozen_write(&mut self, op: &Op, state: &State) -> Result<(), Stop> {
        let target: Operand = match op {
            // An atomic that a pun may have put in read-only memory is written back as it is loaded.
            Op::Store { to, size, value }
                if self.holds_already(state, to, (*size).into(), *value) =>
            {
                return Ok(());
            }
            Op::Store { to, .. } | Op::Copy { to, .. } | Op::Fill { to, .. } => to.base,
            Op::Free { pointer, .. } | Op::Expire(pointer) => *pointer,
            // A claim only forgets cells, in a checker's copy of the state.
            Op::Claim { .. }
            | Op::Withhold { .. }
            | Op::AssumeText { .. }
            | Op::IsText { .. }
            | Op::Assign { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::Compare { .. }
            | Op::Input { .. }
            | Op::Unknown { .. }
            | Op::Load { .. }
            | Op::Touch { .. }
            | Op::Enter(_)
            | Op::Leave(_)
            | Op::Alloc { .. }
            | Op::BlockSize { .. }
            | Op::List { .. }
            | Op::Assume(_)
            | Op::Assert { .. }
            | Op::AssertAligned { .. }
            | Op::AssertSignature { .. }
            | Op::AssertWithin { .. }
            | Op::AssertApart { .. }
            | Op::AssertUnaliased(_)
            | Op::Share { .. }
            | Op::Disown(_)
            | Op::Prolong
            | Op::Returned
            | Op::AssertInit { .. }
            | Op::BeginContract
            | Op::EndContract { .. }
            | Op::Refute { .. }
            | Op::ExcuseLeaks
            | Op::OutOfMemory
            | Op::RequireSeparate { .. }
            | Op::Approximate
            | Op::Assumption(_)
            | Op::Narrate { .. } => return Ok(()),
        };
        let block = |state: &State| {
            let value = self.value(state, target, self.pointer_size()).ok()??;
            state.block(state.address_in(&value)?).map(Block::is_frozen)
        };
        let is_frozen = |state: &State| block(state) == Some(true);
        if block(state)
            .unwrap_or_else(|| self.focus(state.clone(), &[target]).iter().any(is_frozen))
        {
            self.reading.has_written = true;
            return Err(self.stop("it writes to memory that it was expected only to read"));
        }
        Ok(())
    }

    fn holds_already(&self, state: &State, at: &Address, size: u64, value: Operand) -> bool {
        let held = || {
            let pointer = state.held(at.base)?;
            let offset = u64::try_from(pointer.constant + i128::from(at.offset)).ok()?;
            let block = state.block(pointer.base()?).filter(|it| !it.is_array())?;
            let cell = block.cells.iter().find(|it| (it.offset, it.size) == (offset, size))?;
            Some(cell.value == self.value(state, value, size).ok()??)
        };
        held() == Some(true)
    }

    /// `entry` is the part of `state` that the callee sees. Returns false, having done nothing, if it writes there.
    pub(super) fn call_reader(
        &mut self,
        state: &State,
        (callee, mut entry): (FunctionId, State),
        site: &CallSite<'_>,
        out: &mut Outflow,
    ) -> Result<bool, Stop> {
        // Nothing comes back, so the caller's other pointers need not be followed. A walk may even
        // drop what it has passed.
        entry.roots.retain(|root| matches!(root.name, Name::Reg(_)));
        entry.freeze(&mut self.grammar, &mut self.reading.frozen);
        entry.collect_garbage(&self.grammar);
        entry.canonicalise();

        let was_on = std::mem::replace(&mut self.reading.is_on, true);
        let summaries = self.summaries_for(callee, entry);
        self.reading.is_on = was_on;
        if std::mem::take(&mut self.reading.has_written) {
            self.reading.writers.insert(callee);
            return Ok(false);
        }
        let summaries = summaries.map_err(|stop| self.pass_up(stop, state.excused))?;
        let gives_pointer = |exit: &State| {
            exit.get(Name::Result)
                .is_none_or(|value| exit.address_in(value).is_some() || value.uninit_bits() != 0)
        };
        if site.dest.is_some()
            && summaries.iter().any(|summary| {
                !summary.exits.split.is_empty() || summary.exits.returns.iter().any(gives_pointer)
            })
        {
            self.reading.writers.insert(callee);
            return Ok(false);
        }
        let mut ends: Vec<(End, bool)> = Vec::new();
        for summary in summaries {
            self.inherit_alarms(&summary.alarms, state.excused);
            let exits = self.rejoin_exits(summary.exits.clone())?;
            for (end, exits) in [(End::Return, exits.returns), (End::Unwind, exits.unwinds)] {
                ends.extend(exits.iter().map(|exit| (end, exit.excused)));
            }
        }
        for (end, target) in [
            (End::Return, Target::Block(site.next)),
            (End::Unwind, site.unwind.map_or(Target::Exit(End::Unwind), Target::Block)),
        ] {
            if let Some(is_excused) =
                ends.iter().filter(|found| found.0 == end).map(|found| found.1).min()
            {
                let mut state = State { excused: state.excused || is_excused, ..state.clone() };
                if let Some(dest) = site.dest.filter(|_| end == End::Return) {
                    let result = state.unknown();
                    self.assign(&mut state, dest, Some(result));
                }
                out.send(target, &Product::default(), state);
            }
        }
        Ok(true)
    }
}
