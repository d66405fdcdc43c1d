//! Runs the cases in the interpreter, against the models.

use std::collections::BTreeSet;
use std::path::Path;

use shapecheck_interp::{self as interp, End, Environment, Event, Machine, Site};
use shapecheck_ir::{self as ir, Body, ChoiceKind, FunctionId, Inst, Op, Operand, Role, Root};

use crate::coverage::Models;
use crate::native::Libraries;
use crate::{Log, support};

const MOST_STEPS: u64 = 2_000_000;
const ENTERS: &str = "enters";
const RECORDS: &str = "records";

pub struct Program {
    code: ir::Program,
    entry: FunctionId,
}

pub struct Run {
    pub log: Log,
    pub is_approximate: bool,
    /// A fault, a leak or any other end that the real run does not have.
    pub trouble: Option<String>,
}

impl Program {
    /// Marks the functions before the passes inline them, so that runs still show each call.
    pub fn new(folder: &Path, source: &str, libraries: &Libraries, models: &Models) -> Program {
        let mut code = support::lower_with(folder, source, &libraries.flags, &libraries.commands);
        let [entry, record] = ["run_plan", "record"].map(|name| code.function_for_symbol(name));
        for function in Vec::from_iter(code.functions.keys()) {
            let Some(body) = &code.functions[function].body else { continue };
            let Some(index) = models.written_as(&code, body) else { continue };
            let values = vec![Operand::Const(index as u128)];
            let body = code.functions[function].body.as_mut().unwrap();
            prepend(body, Op::Narrate { text: ENTERS.into(), values });
        }
        // This role is not inlined, so the arguments stay in registers.
        code.functions[record].role = Role::Sequence;
        let body = code.functions[record].body.as_mut().unwrap();
        let values = body.params.iter().map(|&param| Operand::Reg(param)).collect();
        prepend(body, Op::Narrate { text: RECORDS.into(), values });
        let body = code.functions[entry].body.as_mut().unwrap();
        let dest = body.params.pop().unwrap();
        prepend(body, Op::Input { dest });

        code.roots = vec![Root::new("run_plan", entry)];
        interp::prepare(&mut code);
        Program { code, entry }
    }

    pub fn run(&self, plan: u64, entered: &mut BTreeSet<usize>) -> Run {
        let mut recorder = Recorder { plan, entered, is_in_calls: false, log: Log::new() };
        let run = interp::run(&self.code, self.entry, &mut recorder, MOST_STEPS);
        let trouble = match run.end {
            End::Returned(_) if run.leaks.is_empty() => None,
            End::Returned(_) => Some("it leaks".into()),
            End::Faulted(failure) => Some(format!("it faults: {:?}", failure.fault.violation)),
            end => Some(format!("it ends in {end:?}")),
        };
        Run { log: recorder.log, is_approximate: run.approximate, trouble }
    }
}

fn prepend(body: &mut Body, op: Op) {
    let entry = body.entry();
    let block = &mut body.blocks[entry];
    block.insts.insert(0, Inst { op, span: block.span });
}

struct Recorder<'a> {
    /// The first input. The others are zero.
    plan: u64,
    entered: &'a mut BTreeSet<usize>,
    /// What only the setup of a case calls is not compared, so it does not count as entered.
    is_in_calls: bool,
    log: Log,
}

impl Environment for Recorder<'_> {
    fn choose(&mut self, _: Site, _: ChoiceKind, _: usize) -> usize {
        0
    }

    fn input(&mut self, _: Site, _: u8) -> u128 {
        std::mem::take(&mut self.plan).into()
    }

    fn is_watching(&self) -> bool {
        true
    }

    fn watch(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        let Event::Execute(Op::Narrate { text, values }) = event else { return };
        let value = |index: usize| machine.peek(values[index]).unwrap();
        if &**text == ENTERS && self.is_in_calls {
            self.entered.insert(value(0).bits as usize);
        } else if &**text == RECORDS {
            let length = value(1).bits as u8;
            let bytes = machine.peek_at(value(0).bits as u64, length).unwrap().bits.to_le_bytes();
            let name = std::str::from_utf8(&bytes[..length.into()]).unwrap();
            let number = value(2);
            if name == "watching" {
                self.is_in_calls = number.bits == 1;
            }
            self.log.push(match number.guessed || number.uninit != 0 {
                true => format!("{name} unknown"),
                false => format!("{name} {}", number.bits as u64),
            });
        }
    }
}
