//! Follows a faulty run once more, to see what its earlier operations did that may have caused the fault.

use serde::{Deserialize, Serialize};
use shapecheck_interp::{self as interp, Environment, Event, Machine, Site};
use shapecheck_ir::{ChoiceKind, FunctionId, Op, Program, SpanId};

use crate::{Replay, STEPS_OF_ONLY_RUN, is_tolerated};

/// One run of an operation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Move {
    pub operation: FunctionId,
    /// The stack at which it first panicked, got an unlawful answer or forgot a value.
    pub upset_at: Vec<SpanId>,
    /// The stack at which it freed the block that the fault is about.
    pub freed_at: Vec<SpanId>,
    /// Whether every run to the fault had it, and runs without it passed that place safely.
    pub is_needed: bool,
}

/// The moves before the one that faults, or all of them if the run leaks. `block` is the one at fault.
pub fn moves(program: &Program, replay: &Replay, block: Option<usize>, is_leak: bool) -> Vec<Move> {
    let (decisions, moves) = (replay.decisions.iter(), Vec::new());
    let mut historian =
        Historian { program, replay, decisions, block, moves, latest: 0, freeing: None };
    interp::run(program, replay.root, &mut historian, STEPS_OF_ONLY_RUN);
    let faulting = (!is_leak).then_some(historian.latest);
    historian.moves.into_iter().filter(|it| Some(it.0) != faulting).map(|it| it.1).collect()
}

struct Historian<'a> {
    program: &'a Program,
    replay: &'a Replay,
    decisions: std::slice::Iter<'a, u128>,
    block: Option<usize>,
    /// By the serial number of the operation.
    moves: Vec<(u32, Move)>,
    latest: u32,
    /// The stack of the latest instruction, if that frees something while the block is live.
    freeing: Option<Vec<SpanId>>,
}

impl Environment for Historian<'_> {
    fn choose(&mut self, site: Site, _kind: ChoiceKind, _count: usize) -> usize {
        self.input(site, 1) as usize
    }

    fn input(&mut self, _site: Site, _size: u8) -> u128 {
        self.decisions.next().copied().unwrap_or(0)
    }

    fn tolerates(&mut self, place: SpanId) -> bool {
        is_tolerated(self.program, &self.replay.tolerated, place)
    }

    fn is_watching(&self) -> bool {
        true
    }

    fn watch(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        let (Some(operation), serial) = (machine.operation_function(), machine.operation()) else {
            return;
        };
        self.latest = serial;
        if self.moves.last().is_none_or(|last| last.0 < serial) {
            let (upset_at, freed_at) = Default::default();
            self.moves.push((serial, Move { operation, upset_at, freed_at, is_needed: false }));
        }
        let Some((_, current)) = self.moves.iter_mut().rfind(|it| it.0 == serial) else { return };
        let block = self.block.and_then(|index| machine.memory().blocks().get(index));
        let is_live = block.is_some_and(|it| it.live && it.allocator.is_heap());
        if let Some(stack) = self.freeing.take().filter(|_| !is_live) {
            current.freed_at = stack;
        }
        match event {
            Event::Execute(Op::Free { .. }) if is_live => self.freeing = Some(machine.stack()),
            Event::Execute(Op::ExcuseLeaks) if current.upset_at.is_empty() => {
                current.upset_at = machine.stack()
            }
            Event::Execute(_) | Event::Leave(_) => {}
        }
    }
}
