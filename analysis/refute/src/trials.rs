//! Runs of an export's root in which the caller's heap, the caller's numbers and the function's own
//! choices can each be varied alone. Each of those is a stream of the search's decisions.

use fastrand::Rng;
use shapecheck_interp::{self as interp, End, Environment, Failure, Machine, Run, Site};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{ChoiceKind, Export, Program, SpanId};

use crate::bias::{Biased, Wariness};

const STEPS_PER_RUN: u64 = 20_000;
/// Small heaps tell as much as large ones, and their runs come to an end.
const DECISIONS_PER_STREAM: usize = 12;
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
    pub fn new(facts: &Facts<'a>, export: &'a Export) -> Trials<'a> {
        Trials { program: facts.program, export, constants: facts.constants_near(export.function) }
    }

    pub fn run(&self, trial: Trial, wanted: Option<&Failure>) -> Outcome {
        let program = self.program;
        let place = |failure: &Failure| failure.stack.last().map(|&span| program.as_written(span));
        let wariness = Wariness::default();
        let stream = |seed: u64, number: u64| {
            let random = Rng::with_seed(4 * seed + number);
            Biased::new(random, &self.constants, &wariness).of_length(DECISIONS_PER_STREAM)
        };
        let mut runner = Runner {
            trials: self,
            fails: trial.fails,
            place: wanted.and_then(place),
            heap: stream(trial.heap, 0),
            numbers: stream(trial.numbers, 1),
            mutation: trial.mutation.map(|seed| (Rng::with_seed(seed), stream(seed, 2))),
            own: stream(trial.own, 3),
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
    heap: Biased<'a>,
    numbers: Biased<'a>,
    /// Says which decisions to change, and to what.
    mutation: Option<(Rng, Biased<'a>)>,
    own: Biased<'a>,
    seen: Seen,
}

impl<'a> Runner<'a> {
    fn is_callers(&self, site: Site) -> bool {
        self.trials.program.functions[site.function].role.is_caller()
    }

    /// The stream to take this decision from, if it is one of those that change.
    fn mutant(&mut self) -> Option<&mut Biased<'a>> {
        let (random, stream) = self.mutation.as_mut()?;
        (random.u8(..4) == 0).then_some(stream)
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
        match (self.is_callers(site), kind) {
            (_, ChoiceKind::Model | ChoiceKind::Sketch) => 0,
            // A callback that does not return.
            (true, ChoiceKind::Failure) => usize::from(self.mutant().is_some()),
            (true, ChoiceKind::Repeat | ChoiceKind::Even) => self.heap.choose(site, kind, count),
            (false, ChoiceKind::Failure) => usize::from(self.fails_at(site)),
            (false, ChoiceKind::Repeat | ChoiceKind::Even) => self.own.choose(site, kind, count),
        }
    }

    fn input(&mut self, site: Site, size: u8) -> u128 {
        if !self.is_callers(site) {
            return self.own.input(site, size);
        }
        let number = self.numbers.input(site, size);
        self.mutant().map_or(number, |stream| stream.input(site, size))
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
