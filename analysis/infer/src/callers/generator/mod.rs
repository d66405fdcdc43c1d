//! Runs preconditions backwards: writes code whose runs build the states in which they hold.
//!
//! A condition is executed symbolically, with *lazy initialisation* (Khurshid, Păsăreanu and Visser,
//! 2003). A parameter or a cell is a variable until a test equates it with something, or a read through
//! it makes it a new block. Each test of a variable becomes a choice, each checker that loops or
//! recurses a function, and a search of what is already built picks a block of it.
//!
//! Guarantees that every state which is built meets the preconditions, and that every state which meets
//! them is built, provided that the pointers which they follow lead to separate blocks, and that what
//! they leave open meets its inferred need. A cell is uninitialised until its value is settled, so a
//! checker that reads it too early costs the proof.

mod calls;
mod path;
mod reading;
mod walk;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::{BlockId, Body, FunctionBuilder, FunctionId, Op, Operand, Reg, Text};

use self::calls::Mode;
use self::path::{Owner, Path, Record};
use super::build::{Builder, address, gaps};
use super::preconditions::Preconditions;

/// Why a precondition cannot be run backwards.
type Generated<T> = Result<T, Text>;

struct Generator<'b, 'a> {
    builder: &'b mut Builder<'a>,
    preconditions: &'b Preconditions,
    functions: FxHashMap<Key, FunctionId>,
    /// How many blocks have been walked.
    blocks: usize,
}

/// One way to run a checker from one of its blocks.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    function: FunctionId,
    block: BlockId,
    modes: Vec<Mode>,
    /// Whether only the states are wanted of which it holds. Otherwise it also returns its result.
    must_hold: bool,
}

/// The function that is being written.
struct Frame<'o> {
    function: FunctionId,
    body: Rc<Body>,
    out: &'o mut FunctionBuilder,
    goal: Goal,
    /// What a call of itself would be, and the block and parameters with which it can jump instead.
    restart: Option<(Key, BlockId, Vec<Reg>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// To get past the preconditions, and then call this.
    Call(FunctionId),
    /// To return true, and hand back the first parameter that was a variable.
    Hold,
    Compute,
}

/// Builds the arguments and globals for `function`, and calls `callee` with them.
pub fn write_root(
    builder: &mut Builder<'_>,
    out: &mut FunctionBuilder,
    (function, callee): (FunctionId, FunctionId),
    preconditions: &Preconditions,
) -> Generated<()> {
    let needs = builder.needs;
    let mut path = Path::default();
    path.records.push(Record::new(needs, needs.parameters, Owner::Parameters, Operand::Const(0)));
    for &(global, shape) in &needs.globals {
        let mut record = Record::new(needs, shape, Owner::Global, Operand::Global(global));
        for &(offset, ..) in builder.program.initial_pointers(global) {
            record.kept.push((offset as i64, builder.word()));
        }
        record.kept.sort_unstable();
        for (start, length) in gaps(&record.shape, record.kept.iter().copied()) {
            let (to, length) =
                (address(&record.shape, record.base, start), Operand::Const(length.into()));
            out.emit(Op::Fill { to, byte: Operand::Uninit, length });
        }
        path.records.push(record);
    }

    let mut generator =
        Generator { builder, preconditions, functions: FxHashMap::default(), blocks: 0 };
    let body = generator.body(function)?;
    for (index, &param) in body.params.iter().enumerate() {
        let term = path.cell(0, index as i64, body.registers[param].size);
        path.registers.insert(param, term);
    }
    let entry = body.entry();
    let mut frame = Frame { function, body, out, goal: Goal::Call(callee), restart: None };
    match generator.edge(&mut frame, path, entry)? {
        Some(_) => Ok(()),
        None => Err("no state meets its preconditions".into()),
    }
}

impl Generator<'_, '_> {
    fn body(&self, function: FunctionId) -> Generated<Rc<Body>> {
        let body = self.builder.program.functions[function].body.clone();
        body.map(Rc::new).ok_or_else(|| cannot("calls a function with no body"))
    }
}

fn cannot(what: &str) -> Text {
    format!("the states of its precondition cannot be listed, because it {what}").into()
}
