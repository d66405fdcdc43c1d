//! Looks for concrete runs that fault.
//!
//! Guarantees that every witness is a run of the interpreter through exact models only. Runs are
//! drawn as in Groce et al., "Swarm Testing" (ISSTA 2012): each gets its own bias at every choice.
//! The seed is fixed, so a program always gives the same witnesses.

mod bias;
mod feedback;
mod manifest;
mod shrink;
mod trials;

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use shapecheck_interp::{self as interp, End, Failure, Machine, Memory, Narration, Run};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Code, FunctionId, Program, Role, SpanId, Text};

use bias::{Biased, Decision, Stubborn, Wariness};
use feedback::{Goals, Lead, Script, Tests};
pub use manifest::Callers;

const STEPS_PER_RUN: u64 = 200_000;
/// A program that leaves nothing open has one run, which may be long.
const STEPS_OF_ONLY_RUN: u64 = 10_000_000;
const SAMPLING_STEPS: u64 = 60_000;
const SEARCH_STEPS: u64 = 12_000_000;
/// A root with more operations than this searches for longer, since a fault needs a few of them in a row.
const OPERATIONS_PER_SEARCH: u64 = 20;
const MOST_SEARCHES: u64 = 4;
/// What starting a run costs, so that short runs cannot go on for ever.
const STEPS_TO_START: u64 = 400;
/// Once a fault is confirmed, the search ends this many steps after the latest new one.
const PATIENCE: u64 = 3_000_000;

/// A root that is given so many bytes by one loop may be parsing them.
const BYTES_OF_A_TEXT: usize = 16;
const RUNS_FOR_A_LEAD: u32 = 48;
/// How many times the steps of a search the leads may take.
const SEARCHES_FOR_LEADS: u64 = 3;

/// A run that faults.
#[derive(Serialize, Deserialize)]
pub struct Witness {
    pub failure: Failure,
    pub story: Vec<Narration>,
    pub replay: Replay,
}

/// All that is needed to make a run of the cleaned-up program again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub root: FunctionId,
    /// The answer to each choice and input, in order.
    pub decisions: Vec<u128>,
}

/// What a proof leaves for runs to find.
#[derive(Default)]
pub struct Suspicions {
    /// The code and the place of each fault that it could not rule out.
    pub faults: Vec<(Code, Option<SpanId>)>,
    /// Whether there can be no others.
    pub is_exhaustive: bool,
    /// Each may have a fault of its own.
    pub failed_obligations: usize,
}

/// Faults with one code at one place are the same fault.
type Signature = (Code, Option<SpanId>);

pub struct Explorer<'f> {
    facts: &'f Facts<'f>,
    root: FunctionId,
    random: fastrand::Rng,
    constants: Vec<i128>,
    wariness: Wariness,
    /// The decisions of the shortest run to each fault.
    found: BTreeMap<Signature, Vec<Decision>>,
    /// The same for each [`cause`].
    causes: BTreeMap<SpanId, Vec<Decision>>,
    /// The operations that freed a block which a later one used, each with its shortest such run.
    culprits: BTreeMap<Text, Vec<Decision>>,
    is_deterministic: bool,
    /// The steps of the search so far, and at its latest new fault.
    searched: (u64, Option<u64>),
    /// Whether a run was given a text, and no search has tried to parse one.
    has_text: bool,
}

impl<'f> Explorer<'f> {
    pub fn new(facts: &'f Facts<'f>, root: FunctionId) -> Explorer<'f> {
        Explorer {
            facts,
            root,
            random: fastrand::Rng::with_seed(0x5ca1_ab1e),
            constants: facts.constants_near(root),
            wariness: Wariness::default(),
            found: BTreeMap::new(),
            causes: BTreeMap::new(),
            culprits: BTreeMap::new(),
            is_deterministic: false,
            searched: (0, None),
            has_text: false,
        }
    }

    /// Makes a few runs, showing `look` some of their heaps at loop heads and function entries.
    pub fn sample(&mut self, look: &mut dyn FnMut(&Memory)) {
        let facts = self.facts;
        let mut spent = 0;
        while spent < SAMPLING_STEPS && !self.is_deterministic {
            let (mut passed, mut next) = (0_u32, 4);
            spent += self.run(SAMPLING_STEPS / 4, &mut |machine| {
                let (function, block) = machine.position();
                if facts
                    .flow(function)
                    .is_some_and(|f| f.is_loop_head[block] || f.order[0] == block)
                {
                    passed += 1;
                    if passed == next {
                        next += next / 2;
                        look(machine.memory());
                    }
                }
            });
        }
    }

    /// Makes many runs, until all suspicions are confirmed or the budget is spent. All searches share
    /// that budget, which `allowed` makes of the steps that they would like.
    pub fn search(&mut self, suspicions: &Suspicions, allowed: impl Fn(u64) -> u64) {
        let scale = (self.facts.operations_near(self.root) as u64 / OPERATIONS_PER_SEARCH)
            .clamp(1, MOST_SEARCHES);
        let most = allowed(scale * SEARCH_STEPS);
        let failed = suspicions.failed_obligations.max(1) as u64;
        let deadline = |latest: Option<u64>| {
            latest.map_or(most, |at| most.min(at + scale * failed * PATIENCE))
        };
        if self.has_witness() {
            self.searched.1.get_or_insert(0);
        }
        while self.searched.0 < deadline(self.searched.1) {
            let is_confirmed =
                |&(code, place): &(Code, Option<SpanId>)| self.has_confirmed(code, place);
            if suspicions.is_exhaustive && suspicions.faults.iter().all(is_confirmed) {
                return;
            }
            if self.is_deterministic {
                self.run(STEPS_OF_ONLY_RUN, &mut |_| {});
                self.searched.0 = most;
                return;
            }
            let known = self.found.len();
            self.searched.0 += self.run(STEPS_PER_RUN, &mut |_| {});
            if self.found.len() > known {
                self.searched.1 = Some(self.searched.0);
            }
        }
        log::info!("{} steps of runs have found {} faults", self.searched.0, self.found.len());
        if self.has_text && scale == 1 {
            self.follow_leads(SEARCHES_FOR_LEADS * most);
        }
        self.has_text = false;
    }

    /// Solves for the bytes that runs are tested for, and makes more runs that keep each solution.
    fn follow_leads(&mut self, most_steps: u64) {
        let (mut goals, mut spent) = (Goals::default(), 0);
        let mut leads = VecDeque::from([(Lead::default(), 0)]);
        while let Some((lead, runs)) = leads.pop_front().filter(|_| spent < most_steps) {
            let start = if runs % 4 == 3 { lead.without_zeros() } else { lead.clone() };
            let (steps, decisions, tests) = self.run_script(start.loosely());
            spent += steps;
            let mut pending = vec![(start.followed_by(decisions), tests, false)];
            while let Some((run, tests, is_solved)) = pending.pop().filter(|_| spent < most_steps) {
                let known = pending.len();
                for (goal, attempt) in goals.attempts(&run, &tests) {
                    if goals.is_open(goal) {
                        let (steps, decisions, tests) = self.run_script(attempt.exactly());
                        spent += steps;
                        if tests.has_passed(goal) {
                            goals.note_passed(goal);
                            pending.push((attempt.followed_by(decisions), tests, true));
                        }
                    }
                }
                // Half of a signature leads nowhere that the whole does not.
                if is_solved && pending.len() == known {
                    leads.push_back((run, 0));
                }
            }
            if runs < RUNS_FOR_A_LEAD {
                leads.push_back((lead, runs + 1));
            }
        }
    }

    pub fn has_confirmed(&self, code: Code, place: Option<SpanId>) -> bool {
        let place = place.map(|span| self.facts.program.as_written(span));
        // An invariant does not say where its blocks were allocated.
        let is_leak = |code: Code| {
            code == Code::MemoryLeak && !self.facts.program.roots[0].obligations.is_empty()
        };
        self.found.contains_key(&(code, place))
            || is_leak(code) && self.found.keys().any(|found| is_leak(found.0))
    }

    /// Whether the runs that try hardest to go on still end soon, so that all may be few enough to list.
    pub fn seems_finite(&self) -> bool {
        [0, 1, 1000].into_iter().all(|value| {
            let run =
                interp::run(self.facts.program, self.root, &mut Stubborn(value), STEPS_PER_RUN);
            !matches!(run.end, End::Exhausted)
        })
    }

    pub fn faults(&self) -> impl Iterator<Item = Signature> {
        self.found.keys().copied()
    }

    /// The likeliest first. Once a value is broken any operation may free too much, but only after a longer run.
    pub fn culprits(&self) -> Vec<Text> {
        let mut culprits = Vec::from_iter(&self.culprits);
        culprits.sort_by_key(|(_, decisions)| decisions.len());
        culprits.into_iter().map(|(name, _)| name.clone()).collect()
    }

    pub fn has_witness(&self) -> bool {
        !self.found.is_empty()
    }

    pub fn into_witnesses(self) -> Vec<Witness> {
        let program = self.facts.program;
        let shorten = |decisions, is_wanted: &dyn Fn(&Failure) -> bool| {
            let pick = |run: &Run| failures(run).find(|failure| is_wanted(failure)).cloned();
            let (failure, run) = shrink::shortest(program, self.root, decisions, pick)?;
            let replay = Replay { root: self.root, decisions: run.decisions };
            Some(Witness { failure, story: run.story, replay })
        };
        let mut witnesses = Vec::new();
        for (signature, decisions) in self.found {
            witnesses.extend(shorten(decisions, &|failure| sign(program, failure) == signature));
        }
        for (wanted, decisions) in self.causes {
            let has_cause = |failure: &Failure| cause(program, failure) == Some(wanted);
            if !witnesses.iter().any(|witness| has_cause(&witness.failure)) {
                witnesses.extend(shorten(decisions, &has_cause));
            }
        }
        witnesses
    }

    /// Makes one run, and gives its cost.
    fn run(&mut self, steps: u64, observe: &mut dyn FnMut(&Machine<'_>)) -> u64 {
        let program = self.facts.program;
        let mut biased = Biased::new(self.random.fork(), &self.constants, &self.wariness);
        biased.observer = Some(observe);
        let run = interp::run(program, self.root, &mut biased, steps);
        let decisions = biased.decisions;
        self.is_deterministic = decisions.is_empty();
        self.has_text |= self.searched.0 == 0 && has_text(&decisions);
        self.learn_from(&run, &decisions)
    }

    fn run_script(&mut self, script: Script) -> (u64, Vec<Decision>, Tests) {
        let mut biased = Biased::new(self.random.fork(), &self.constants, &self.wariness);
        biased.follow(script, self.facts.program);
        let run = interp::run(self.facts.program, self.root, &mut biased, STEPS_PER_RUN);
        let (decisions, tests) = (biased.decisions, biased.tests.unwrap_or_default());
        (self.learn_from(&run, &decisions), decisions, tests)
    }

    /// Gives the cost of the run.
    fn learn_from(&mut self, run: &Run, decisions: &[Decision]) -> u64 {
        let program = self.facts.program;
        if run.approximate || matches!(run.end, End::Unsupported(_) | End::Faulted(_)) {
            self.wariness.blame(decisions);
        }
        for failure in failures(run) {
            keep_shortest(&mut self.found, sign(program, failure), decisions);
            if let Some(Role::Operation(name)) =
                failure.culprit.map(|id| &program.functions[id].role)
            {
                keep_shortest(&mut self.culprits, name.clone(), decisions);
            }
            if let Some(cause) = cause(program, failure) {
                keep_shortest(&mut self.causes, cause, decisions);
            }
        }
        run.steps + STEPS_TO_START
    }
}

fn keep_shortest<K: Ord>(runs: &mut BTreeMap<K, Vec<Decision>>, key: K, decisions: &[Decision]) {
    let shortest = runs.entry(key).or_insert_with(|| decisions.to_vec());
    if decisions.len() < shortest.len() {
        *shortest = decisions.to_vec();
    }
}

/// Whether a loop does nothing but take bytes.
fn has_text(decisions: &[Decision]) -> bool {
    let turns = decisions.windows(3).filter(|turn| turn[0].is_byte && turn[0].site == turn[2].site);
    turns.count() >= BYTES_OF_A_TEXT
}

/// The faults that a run confirms.
fn failures(run: &Run) -> impl Iterator<Item = &Failure> {
    let fault = if let End::Faulted(failure) = &run.end { Some(&**failure) } else { None };
    fault.into_iter().chain(&run.leaks).filter(|_| !run.approximate)
}

fn sign(program: &Program, failure: &Failure) -> Signature {
    (failure.fault.code(), failure.stack.last().map(|&span| program.as_written(span)))
}

/// Where a block was freed too early. Several such causes may show at one place, and each is reported.
pub fn cause(program: &Program, failure: &Failure) -> Option<SpanId> {
    let is_late = matches!(failure.fault.code(), Code::UseAfterFree | Code::DoubleFree);
    let freed = failure.ended.filter(|_| is_late);
    freed.map(|span| program.as_written(span))
}
