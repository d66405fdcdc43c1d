//! Runs of an export's root in which the caller's heap, the caller's numbers and the function's own
//! choices can each be varied alone.

use fastrand::Rng;
use shapecheck_ir::arithmetic::to_signed;
use shapecheck_ir::interp::{self, End, Environment, Failure, Machine, Run, Site};
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{ChoiceKind, Export, Op, Operand, Program, SpanId, Terminator};

const STEPS_PER_RUN: u64 = 20_000;
/// After this many choices of its own, the caller ends every structure.
const MOST_GROWTH: u32 = 40;
const MOST_FAILURE_POINTS: usize = 16;
/// What goes wrong on a later turn of a loop shows on the second.
const MOST_TURNS: usize = 2;

/// A place where something may fail, and how often the run has passed it before.
pub type FailurePoint = (Site, usize);

/// The seeds of one run.
#[derive(Clone, Copy)]
pub struct Trial {
    pub heap: u64,
    pub numbers: u64,
    /// Picks a few of the numbers, and gives them other values.
    pub mutation: Option<u64>,
    pub own: u64,
    /// The one thing that fails.
    pub fails: Option<FailurePoint>,
}

impl Trial {
    pub fn of(seed: u64) -> Trial {
        Trial { heap: seed, numbers: seed, mutation: None, own: seed, fails: None }
    }
}

pub struct Outcome {
    pub run: Run,
    pub failure_points: Vec<FailurePoint>,
    /// Whether the export was called.
    pub has_entered: bool,
    pub has_failed: bool,
    pub comparisons_before_failing: u64,
    /// Whether it came to the place of the fault that is looked for, and whether it had that fault.
    pub has_passed: bool,
    pub has_fault: bool,
}

pub struct Trials<'a> {
    program: &'a Program,
    pub export: &'a Export,
    /// What the code compares values with.
    constants: Vec<i128>,
}

impl<'a> Trials<'a> {
    pub fn new(program: &'a Program, references: &References, export: &'a Export) -> Trials<'a> {
        let reached = references.reach(Item::Function(export.function), |_| true).into_iter();
        let bodies = reached.filter_map(|item| program.functions[item.function()?].body.as_ref());
        let mut constants = vec![0];
        for block in bodies.flat_map(|body| body.blocks.values()) {
            for inst in &block.insts {
                if let Op::Compare { size, left: Operand::Const(bits), .. }
                | Op::Compare { size, right: Operand::Const(bits), .. } = inst.op
                {
                    constants.push(to_signed(bits, size));
                }
            }
            if let Terminator::Switch { size, cases, .. } = &block.terminator {
                constants.extend(cases.iter().map(|case| to_signed(case.0, *size)));
            }
        }
        constants.sort_unstable();
        constants.dedup();
        Trials { program, export, constants }
    }

    fn number(&self, random: &mut Rng) -> u128 {
        match random.u8(..8) {
            0 => 0,
            1..4 => random.u128(1..6),
            4..7 => {
                let near = [-1, 0, 0, 0, 1][random.usize(..5)];
                self.constants[random.usize(..self.constants.len())].wrapping_add(near) as u128
            }
            _ => random.u128(..),
        }
    }

    pub fn run(&self, trial: Trial, wanted: Option<&Failure>) -> Outcome {
        let program = self.program;
        let place = |failure: &Failure| failure.stack.last().map(|&span| program.as_written(span));
        let mut runner = Runner {
            trials: self,
            fails: trial.fails,
            place: wanted.and_then(place),
            heap: Rng::with_seed(trial.heap),
            numbers: Rng::with_seed(!trial.numbers),
            mutation: trial.mutation.map(Rng::with_seed),
            own: Rng::with_seed(trial.own),
            growth: 0,
            seen: Seen::default(),
        };
        let run = interp::run(program, self.export.caller, &mut runner, STEPS_PER_RUN);
        let fault = if let End::Faulted(failure) = &run.end { Some(&**failure) } else { None };
        let has_fault = fault.into_iter().chain(&run.leaks).any(|own| {
            wanted.is_some_and(|it| (it.fault.code(), place(it)) == (own.fault.code(), place(own)))
        });
        let Seen { failure_points, has_entered, has_passed, failed_after, .. } = runner.seen;
        let (has_failed, comparisons_before_failing) =
            (failed_after.is_some(), failed_after.unwrap_or(0));
        Outcome {
            run,
            failure_points,
            has_entered,
            has_failed,
            comparisons_before_failing,
            has_passed,
            has_fault,
        }
    }
}

#[derive(Default)]
struct Seen {
    failure_points: Vec<FailurePoint>,
    has_entered: bool,
    has_passed: bool,
    comparisons: u64,
    /// How many comparisons came before the failure.
    failed_after: Option<u64>,
}

struct Runner<'a> {
    trials: &'a Trials<'a>,
    fails: Option<FailurePoint>,
    place: Option<SpanId>,
    heap: Rng,
    numbers: Rng,
    mutation: Option<Rng>,
    own: Rng,
    growth: u32,
    seen: Seen,
}

impl Runner<'_> {
    fn is_callers(&self, site: Site) -> bool {
        self.trials.program.functions[site.function].role.is_caller()
    }

    fn mutated<T>(&mut self, draw: impl FnOnce(&Trials<'_>, &mut Rng) -> T) -> Option<T> {
        let random = self.mutation.as_mut()?;
        (random.u8(..4) == 0).then(|| draw(self.trials, random))
    }

    fn fails_at(&mut self, site: Site) -> bool {
        let points = &mut self.seen.failure_points;
        let point = (site, points.iter().filter(|point| point.0 == site).count());
        if point.1 >= MOST_TURNS || points.len() >= MOST_FAILURE_POINTS {
            return false;
        }
        points.push(point);
        let fails = self.fails == Some(point);
        if fails {
            self.seen.failed_after = Some(self.seen.comparisons);
        }
        fails
    }
}

impl Environment for Runner<'_> {
    fn choose(&mut self, site: Site, kind: ChoiceKind, count: usize) -> usize {
        self.growth += u32::from(self.is_callers(site));
        match (self.is_callers(site), kind) {
            (_, ChoiceKind::Model) => 0,
            // A callback that does not return.
            (true, ChoiceKind::Failure) => usize::from(self.mutated(|_, _| ()).is_some()),
            (true, ChoiceKind::Repeat) if self.growth > MOST_GROWTH || self.heap.u8(..3) == 0 => 0,
            (true, ChoiceKind::Repeat) => self.heap.usize(1..count),
            (true, ChoiceKind::Even) => self.heap.usize(..count),
            (false, ChoiceKind::Failure) => usize::from(self.fails_at(site)),
            (false, ChoiceKind::Repeat | ChoiceKind::Even) => self.own.usize(..count),
        }
    }

    fn input(&mut self, site: Site, _size: u8) -> u128 {
        if !self.is_callers(site) {
            return self.trials.number(&mut self.own);
        }
        let number = self.trials.number(&mut self.numbers);
        self.mutated(|trials, random| trials.number(random)).unwrap_or(number)
    }

    fn observe(&mut self, machine: &Machine<'_>) {
        let (program, (function, block)) = (self.trials.program, machine.position());
        let function = &program.functions[function];
        self.seen.has_entered |=
            function.source == program.functions[self.trials.export.function].source;
        self.seen.comparisons = machine.provenance().comparisons;
        if let Some(body) =
            function.body.as_ref().filter(|_| self.place.is_some() && !self.seen.has_passed)
        {
            let block = &body.blocks[block];
            let spans = block.insts.iter().map(|inst| inst.span).chain([block.span]);
            let mut places = spans.filter_map(|span| program.user_span(span));
            self.seen.has_passed = places.any(|span| Some(program.as_written(span)) == self.place);
        }
    }

    fn traces_provenance(&self) -> bool {
        true
    }
}
