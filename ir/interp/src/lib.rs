//! The concrete interpreter: the reference semantics of the IR.
//!
//! A fault that it reports on a run that is not `approximate` is one that a real execution has.

mod contracts;
mod inspect;
mod leaks;
mod machine;
mod memory;
pub mod names;
mod provenance;
pub mod script;
mod statics;
mod step;
mod value;

use serde::{Deserialize, Serialize};
use shapecheck_ir::{
    BlockId, ChoiceKind, Fault, FunctionId, InvalidChecker, Program, SpanId, Text, passes,
};

pub use inspect::{Activation, Event};
pub use machine::Machine;
pub use memory::{Allocation, Memory};
pub use provenance::Provenance;
pub use statics::compute_contents;
pub use value::Value;

/// Makes a program that has no exports ready to run. Gives the functions that cannot be checkers.
pub fn prepare(program: &mut Program) -> Vec<InvalidChecker> {
    passes::clean_up(program, compute_contents);
    passes::compile_checkers(program)
}

/// Runs `function`, which takes no arguments, for at most `steps` instructions.
pub fn run(
    program: &Program,
    function: FunctionId,
    environment: &mut dyn Environment,
    steps: u64,
) -> Run {
    Machine::new(program, steps).run(function, &[], environment)
}

/// Makes the decisions that the program leaves open.
pub trait Environment {
    /// The index of the target to take, out of `count`.
    fn choose(&mut self, site: Site, kind: ChoiceKind, count: usize) -> usize;

    /// An input, which is then truncated to `size` bytes.
    fn input(&mut self, site: Site, size: u8) -> u128;

    /// Whether to go on from this place, though it has made a value that is not initialised.
    fn tolerates(&mut self, _place: SpanId) -> bool {
        false
    }

    /// Called as each basic block starts.
    fn observe(&mut self, _machine: &Machine<'_>) {}

    /// Whether [`Environment::watch`] is to be called.
    fn is_watching(&self) -> bool {
        false
    }

    /// Called before each instruction and terminator.
    fn watch(&mut self, _machine: &Machine<'_>, _event: Event<'_>) {}

    /// Whether one that is watching has seen enough. The run then halts.
    fn is_done(&self) -> bool {
        false
    }

    /// Whether a run that has become approximate is of no use. It then ends as infeasible.
    fn needs_exact(&self) -> bool {
        false
    }

    /// Whether all that a [`shapecheck_ir::Role::Caller`] makes counts as guessed. See [`Provenance`].
    fn traces_provenance(&self) -> bool {
        false
    }
}

/// Takes the first target of every choice, and 0 for every input.
pub struct Simplest;

impl Environment for Simplest {
    fn choose(&mut self, _site: Site, _kind: ChoiceKind, _count: usize) -> usize {
        0
    }

    fn input(&mut self, _site: Site, _size: u8) -> u128 {
        0
    }
}

/// A place where the program leaves something open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub block: BlockId,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub end: End,
    /// Blocks that were lost by the time that the run ended without a fault.
    pub leaks: Vec<Failure>,
    /// What the environment answered, in order.
    pub decisions: Vec<u128>,
    /// Whether the run may be one that no real execution makes.
    pub approximate: bool,
    pub provenance: Provenance,
    pub steps: u64,
}

#[derive(Clone, Debug)]
pub enum End {
    Returned(Option<Value>),
    Unwound,
    Halted,
    Faulted(Box<Failure>),
    /// An `Assume` did not hold.
    Infeasible,
    Unsupported(Text),
    /// It ran out of steps, stack or memory.
    Exhausted,
}

/// A fault in a concrete run. Its spans lie in the user's source, except for `beyond`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub fault: Fault,
    /// The calls that lead to the fault, outermost first, and then the fault. For a leak, just the
    /// allocation.
    pub stack: Vec<SpanId>,
    /// The same for the libraries that the last of those calls.
    pub beyond: Vec<SpanId>,
    /// The block at fault, by its index in the memory of the run, and where it began and ended.
    pub block: Option<usize>,
    pub created: Option<SpanId>,
    pub ended: Option<SpanId>,
    /// The operation that freed the block, if the fault shows in another one.
    pub culprit: Option<FunctionId>,
}

impl Failure {
    /// For a fault that concerns no block.
    pub(crate) fn at(fault: Fault, stack: Vec<SpanId>) -> Failure {
        Failure {
            fault,
            stack,
            beyond: Vec::new(),
            block: None,
            created: None,
            ended: None,
            culprit: None,
        }
    }
}
