//! Calls of a generated client that only read what they are given. The caller goes on from the state
//! that it had, so a walk or a clone costs it none of what it knew.
//!
//! Guarantees the callee's alarms, and a state for each way in which it can end. The callee runs on a
//! frozen heap, and at its first write there it is called in the ordinary way instead.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{FunctionId, Op, Operand, Terminator};

use super::body::{End, Outflow, Target};
use super::calls::CallSite;
use super::product::Product;
use super::{Prover, Stop};
use crate::domain::{Block, DefId, Name, State};

#[derive(Default)]
pub(super) struct Reading {
    /// The functions that were seen to write.
    writers: FxHashSet<FunctionId>,
    frozen: FxHashMap<DefId, DefId>,
    /// Whether the running code may meet frozen memory.
    pub is_on: bool,
    /// Whether the stop that is under way is at a write to it.
    pub has_written: bool,
}

impl Prover<'_> {
    /// Other code may rely on what a call has tested, but a client never does.
    pub(super) fn may_only_read(&self, callee: FunctionId, site: &CallSite<'_>) -> bool {
        site.dest.is_none()
            && (self.program.functions[callee].role.is_operation() || self.calls_operation(callee))
            && !self.is_checking
            && !self.reading.writers.contains(&callee)
    }

    fn calls_operation(&self, function: FunctionId) -> bool {
        let mut blocks =
            self.program.functions[function].body.iter().flat_map(|body| body.blocks.values());
        blocks.any(|block| matches!(block.terminator, Terminator::Call { callee: Operand::Function(callee), .. } if self.program.functions[callee].role.is_operation()))
    }

    pub(super) fn forbid_frozen_write(&mut self, op: &Op, state: &State) -> Result<(), Stop> {
        let target: Operand = match op {
            Op::Store { to, .. } | Op::Copy { to, .. } | Op::Fill { to, .. } => to.base,
            Op::Free { pointer, .. } | Op::Disown(pointer) => *pointer,
            _ => return Ok(()),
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
            return Err(self.stop("memory that was lent to be read is written"));
        }
        Ok(())
    }

    /// `entry` is the part of `state` that the callee sees. Returns false, having done nothing, if it writes there.
    pub(super) fn call_reader(
        &mut self,
        state: &State,
        (callee, mut entry): (FunctionId, State),
        site: &CallSite<'_>,
        out: &mut Outflow,
    ) -> Result<bool, Stop> {
        // Nothing comes back, so the caller's other pointers need not be followed.
        entry.roots.retain(|root| matches!(root.name, Name::Reg(_)));
        for (index, root) in (0..).zip(entry.roots.clone()) {
            entry.set(Name::Ghost(index), root.size, Some(root.value));
        }
        entry.collect_garbage(&self.grammar);
        entry.freeze(&mut self.grammar, &mut self.reading.frozen);
        entry.canonicalise();

        let was_on = std::mem::replace(&mut self.reading.is_on, true);
        let summaries = self.summaries_for(callee, entry);
        self.reading.is_on = was_on;
        if std::mem::take(&mut self.reading.has_written) {
            self.reading.writers.insert(callee);
            return Ok(false);
        }
        let mut ends: Vec<(End, bool)> = Vec::new();
        for summary in summaries.map_err(|stop| self.pass_up(stop, state.excused))? {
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
                out.send(
                    target,
                    &Product::default(),
                    State { excused: state.excused || is_excused, ..state.clone() },
                );
            }
        }
        Ok(true)
    }
}
