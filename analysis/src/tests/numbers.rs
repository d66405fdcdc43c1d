//! The numeric procedure against brute force: random arithmetic on bytes, run on every input.

use std::fmt::Write;

use fastrand::Rng;
use shapecheck_ir::{BinaryOp, Comparison, UnaryOp};

use super::{seeds, try_proof};

const OPERATORS: [(&str, BinaryOp); 14] = [
    ("add", BinaryOp::Add),
    ("sub", BinaryOp::Sub),
    ("mul", BinaryOp::Mul),
    ("udiv", BinaryOp::Div { signed: false }),
    ("sdiv", BinaryOp::Div { signed: true }),
    ("urem", BinaryOp::Rem { signed: false }),
    ("srem", BinaryOp::Rem { signed: true }),
    ("and", BinaryOp::And),
    ("and", BinaryOp::And),
    ("or", BinaryOp::Or),
    ("xor", BinaryOp::Xor),
    ("shl", BinaryOp::Shl),
    ("ushr", BinaryOp::Shr { signed: false }),
    ("sshr", BinaryOp::Shr { signed: true }),
];
const COMPARISONS: [(&str, Comparison); 6] = [
    ("eq", Comparison::Eq),
    ("ne", Comparison::Ne),
    ("ult", Comparison::Lt { signed: false }),
    ("ule", Comparison::Le { signed: false }),
    ("slt", Comparison::Lt { signed: true }),
    ("uadd_overflows", Comparison::AddOverflows { signed: false }),
];
const CONSTANTS: [u8; 14] = [0, 1, 1, 1, 2, 3, 4, 7, 8, 10, 100, 128, 248, 255];

/// A program so far, with the values of its registers in each run that has come this far.
struct Draft {
    random: Rng,
    text: String,
    runs: Vec<Vec<u8>>,
    registers: usize,
}

#[derive(Clone, Copy)]
enum Operand {
    Register(usize),
    Constant(u8),
}

impl Operand {
    fn text(self) -> String {
        match self {
            Operand::Register(index) => format!("r{index}"),
            Operand::Constant(value) => value.to_string(),
        }
    }

    fn value(self, run: &[u8]) -> u128 {
        match self {
            Operand::Register(index) => run[index].into(),
            Operand::Constant(value) => value.into(),
        }
    }
}

impl Draft {
    fn new(seed: u64) -> Draft {
        let start = "root @main\nfn @main checked () {\nr0:1 = input\nr1:1 = input\nc:1 = ult.1 r1, 24\nassume c\n";
        let runs = (0..=255).flat_map(|x| (0..24).map(move |y| vec![x, y])).collect();
        Draft { random: Rng::with_seed(seed), text: start.into(), runs, registers: 2 }
    }

    fn operands(&mut self) -> [Operand; 2] {
        let mut register = || Operand::Register(self.random.usize(..self.registers));
        let [left, right] = [register(), register()];
        let constant = Operand::Constant(CONSTANTS[self.random.usize(..CONSTANTS.len())]);
        [[left, right], [left, constant], [left, constant], [constant, right]]
            [self.random.usize(..4)]
    }

    /// A run that divides by zero ends.
    fn define(&mut self, expression: String, value: impl Fn(&[u8]) -> Option<u128>) {
        writeln!(self.text, "r{}:1 = {expression}", self.registers).unwrap();
        self.runs.retain_mut(|run| value(run).map(|it| run.push(it as u8)).is_some());
        self.registers += 1;
    }

    fn compute(&mut self) {
        let [left, right] = self.operands();
        let (name, op) = OPERATORS[self.random.usize(..OPERATORS.len())];
        match self.random.u8(..12) {
            0 => self.define(format!("count_ones.1 {}", left.text()), |run| {
                Some(UnaryOp::CountOnes.apply(left.value(run), 1, 1))
            }),
            1 | 2 => {
                let less = Operand::Register(self.registers);
                self.define(format!("sub {}, 1", left.text()), |run| {
                    BinaryOp::Sub.apply(left.value(run), 1, 1)
                });
                let other = if self.random.bool() { left } else { right };
                self.define(format!("and {}, {}", other.text(), less.text()), |run| {
                    Some(other.value(run) & less.value(run))
                })
            }
            _ => self.define(format!("{name} {}, {}", left.text(), right.text()), |run| {
                op.apply(left.value(run), right.value(run), 1)
            }),
        }
    }

    /// Writes a comparison, and ends the runs on which it fails. Gives its line, and whether there were any.
    fn test(&mut self, instruction: &str) -> (u32, bool) {
        let [left, right] = self.operands();
        let (name, op) = COMPARISONS[self.random.usize(..COMPARISONS.len())];
        let holds = |run: &Vec<u8>| op.apply(left.value(run), right.value(run), 1);
        if !self.runs.iter().any(holds) {
            return self.test(instruction);
        }
        writeln!(self.text, "c = {name}.1 {}, {}\n{instruction}", left.text(), right.text())
            .unwrap();
        let before = self.runs.len();
        self.runs.retain(holds);
        (self.text.lines().count() as u32, self.runs.len() < before)
    }
}

#[test]
fn every_assertion_that_some_input_fails_has_an_alarm() {
    let (mut truths, mut proved) = (0, 0);
    for seed in seeds(600) {
        let (mut draft, mut assertions) = (Draft::new(seed), Vec::new());
        for _ in 0..12 {
            match draft.random.u8(..6) {
                _ if draft.runs.is_empty() => break,
                0 => _ = draft.test("assume c"),
                1 | 2 => assertions.push(draft.test("assert c, \"assertion-failure\"")),
                _ => draft.compute(),
            }
        }
        let text = draft.text + "return\n}\n";
        let (program, proof, _) = try_proof(seed, &text, |settings| settings);
        assert!(proof.is_complete(), "seed {seed}\n{text}");
        let places = proof.alarms.iter().filter_map(|alarm| alarm.stack.last());
        let alarms = Vec::from_iter(places.map(|&span| program.spans[span].start.line));
        for (line, may_fail) in assertions {
            assert!(
                !may_fail || alarms.contains(&line),
                "seed {seed}: no alarm at line {line}\n{text}"
            );
            truths += usize::from(!may_fail);
            proved += usize::from(!alarms.contains(&line));
        }
    }
    // A prover that raised every alarm would pass for nothing.
    assert!(4 * proved > 3 * truths, "{proved} of {truths} true assertions are proved");
}
