//! Looks for concrete runs that fault.
//!
//! Guarantees that every witness is a run of the interpreter through exact models only. Runs are
//! drawn as in Groce et al., "Swarm Testing" (ISSTA 2012): each gets its own bias at every choice.
//! Those that do something new are varied further, towards what a proof has left open.
//! The seed is fixed, so a program always gives the same witnesses.

mod bias;
mod corpus;
mod feedback;
mod frontier;
mod history;
mod leads;
mod manifest;
mod mutate;
mod shrink;
mod trials;

use std::cell::Cell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shapecheck_interp::{self as interp, End, Failure, Machine, Memory, Run};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Code, FunctionId, Program, Role, SpanId, Text};

use bias::{Biased, Decision, Stubborn, Wariness};
use corpus::{Corpus, Operations, Spot, Worth};
use feedback::{Comparisons, Goals, Lead, RECENT_DECISIONS, Script, Tests};
use frontier::{Frontier, Start};
pub use history::Move;
use leads::Leads;
pub use manifest::Callers;

const STEPS_PER_RUN: u64 = 200_000;
/// A program that leaves nothing open has one run, which may be long.
const STEPS_OF_ONLY_RUN: u64 = 10_000_000;
/// A run that is varied may have been made to build hundreds of nodes.
const STEPS_PER_VARIANT: u64 = 600_000;
/// The steps that go to variants for each hundred of fresh runs. A warning is worth more of them.
const VARIED_PERCENT: u64 = 40;
const VARIED_PERCENT_FOR_WARNING: u64 = 150;
/// Of those, the share that goes on from blocks which few runs have reached.
const FRONTIER_PERCENT: u64 = 50;
/// The same, once fresh runs have ended.
const LATE_FRONTIER_PERCENT: u64 = 90;
/// How many times the steps of a search the variants may take, if they keep advancing.
const SEARCHES_FOR_VARIANTS: u64 = 8;
/// Among so many, variants come to new code without end, and that is no sign of progress.
const CROWD_OF_OPERATIONS: u64 = 500;
const RESTARTS_OF_A_PARSER: u32 = 2;
const STEPS_OF_LONG_RUN: u64 = 20_000;
const SAMPLING_STEPS: u64 = 60_000;
const SEARCH_STEPS: u64 = 12_000_000;
/// A root with more operations than this searches for longer, since a fault needs a few of them in a row.
const OPERATIONS_PER_SEARCH: u64 = 20;
const MOST_SEARCHES: u64 = 4;
/// What starting a run costs, so that short runs cannot go on for ever.
const STEPS_TO_START: u64 = 400;
/// Once an error is confirmed, the search ends this many steps after the latest new one.
const PATIENCE: u64 = 3_000_000;

/// A root that is given so many bytes by one loop may be parsing them.
const BYTES_OF_A_TEXT: usize = 16;
/// How many times the steps of a search the leads may take.
const SEARCHES_FOR_LEADS: u64 = 6;

/// A run that faults.
#[derive(Serialize, Deserialize)]
pub struct Witness {
    pub failure: Failure,
    pub replay: Replay,
    pub moves: Vec<Move>,
}

/// All that is needed to make a run of the cleaned-up program again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub root: FunctionId,
    /// The answer to each choice and input, in order.
    pub decisions: Vec<u128>,
    /// The places of the other faults that it goes on from, as they are written.
    pub tolerated: Vec<SpanId>,
}

/// The same, in a form that can be shortened.
#[derive(Clone)]
struct Trail {
    decisions: Vec<Decision>,
    tolerated: Vec<SpanId>,
}

/// How a run is decided.
enum Plan<'a> {
    /// Its heaps are wanted, whether or not it rests on a guess.
    Sample,
    Fresh,
    /// It solves for the bytes of a text.
    Lead {
        script: Script,
        is_modest: bool,
    },
    /// It starts with these decisions, and then draws numbers near these. With none, it notes those that
    /// it compares.
    Variant(&'a [Decision], Option<&'a [i128]>, Rest),
}

/// What a variant draws after the decisions that it repeats.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    /// A few more, of any kind.
    Short,
    /// Varied input, for as long as the running call reads on.
    Text,
}

/// What a run leaves for those after it.
struct Trace {
    cost: u64,
    decisions: Vec<Decision>,
    tests: Tests,
    comparisons: Comparisons,
}

/// What a proof leaves for runs to find.
#[derive(Default)]
pub struct Suspicions {
    /// The code and the place of each fault that it could not rule out.
    pub faults: Vec<(Code, Option<SpanId>)>,
    /// Whether one of them is certain enough to be reported.
    pub has_warning: bool,
    /// Whether there can be no others.
    pub is_exhaustive: bool,
    /// Each may have a fault of its own.
    pub failed_obligations: Vec<FunctionId>,
    /// The bounds of the numbers in its counterexamples.
    pub hints: Vec<i128>,
}

/// Faults with one code at one place are the same fault.
type Signature = (Code, Option<SpanId>);

pub struct Explorer<'f> {
    facts: &'f Facts<'f>,
    root: FunctionId,
    random: fastrand::Rng,
    constants: Vec<i128>,
    wariness: Wariness,
    corpus: Corpus,
    frontier: Frontier,
    /// How often that has been emptied.
    restarts: u32,
    /// What variants draw from and have learned. Fresh runs do not depend on them.
    variants: (fastrand::Rng, Wariness),
    varied_steps: u64,
    /// The parts of those that went to the frontier and to long runs.
    frontier_steps: u64,
    long_steps: u64,
    /// Their number when a variant last came to a new block or, in a parser, by a new way.
    advanced_at: Option<u64>,
    /// The shortest run to each fault.
    found: BTreeMap<Signature, Trail>,
    /// The operations that all runs to each fault had, and the block of the first one's fault.
    common: BTreeMap<Signature, (Operations, Option<Spot>)>,
    /// The shortest run for each [`cause`].
    causes: BTreeMap<SpanId, Trail>,
    /// The operations that freed a block which a later one used, each with its shortest such run.
    culprits: BTreeMap<Text, Trail>,
    is_deterministic: bool,
    /// The steps of the search so far, and at its latest new fault.
    searched: (u64, Option<u64>),
    /// Whether a run was given a text, and no search has tried to parse one.
    has_text: bool,
    /// Whether a run has come to new code by several inputs that were solved for, as a signature is.
    is_parser: bool,
}

impl<'f> Explorer<'f> {
    pub fn new(facts: &'f Facts<'f>, root: FunctionId) -> Explorer<'f> {
        Explorer {
            facts,
            root,
            random: fastrand::Rng::with_seed(0x5ca1_ab1e),
            constants: facts.constants_near(root),
            wariness: Wariness::default(),
            corpus: Corpus::new(facts.program),
            frontier: Frontier::default(),
            restarts: 0,
            variants: (fastrand::Rng::with_seed(0xc0ff_ee00), Wariness::default()),
            varied_steps: 0,
            frontier_steps: 0,
            long_steps: 0,
            advanced_at: None,
            found: BTreeMap::new(),
            common: BTreeMap::new(),
            causes: BTreeMap::new(),
            culprits: BTreeMap::new(),
            is_deterministic: false,
            searched: (0, None),
            has_text: false,
            is_parser: false,
        }
    }

    /// Makes a few runs, showing `look` some of their heaps at loop heads and function entries.
    pub fn sample(&mut self, look: &mut dyn FnMut(&Memory)) {
        let facts = self.facts;
        let mut spent = 0;
        while spent < SAMPLING_STEPS && !self.is_deterministic {
            let (mut passed, mut next) = (0_u32, 4);
            spent += self.run(Plan::Sample, SAMPLING_STEPS / 4, &mut |machine| {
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
        let scale = self.scale();
        let most = allowed(scale * SEARCH_STEPS);
        let failed = suspicions.failed_obligations.len().max(1) as u64;
        let program = self.facts.program;
        let places = suspicions.faults.iter().filter_map(|it| Some(program.as_written(it.1?)));
        self.corpus.steer(program, &places.collect(), &suspicions.failed_obligations);
        self.variants.1.favour(program, &suspicions.failed_obligations);
        let deadline = |latest: Option<u64>| {
            latest.map_or(most, |at| most.min(at + scale * failed * PATIENCE))
        };
        // A leak is no error, so the search for one goes on.
        let errors = |this: &Self| {
            this.faults().filter(|it| it.0 != Code::MemoryLeak).count() + this.causes.len()
        };
        if errors(self) > 0 {
            self.searched.1.get_or_insert(0);
        }
        while self.searched.0 < deadline(self.searched.1) {
            let is_confirmed =
                |&(code, place): &(Code, Option<SpanId>)| self.has_confirmed(code, place);
            if suspicions.is_exhaustive && suspicions.faults.iter().all(is_confirmed) {
                return;
            }
            if self.is_deterministic {
                // It may now get past a fault, and come to a choice.
                self.run(Plan::Fresh, STEPS_OF_ONLY_RUN, &mut |_| {});
                if self.is_deterministic {
                    self.searched.0 = most;
                    return;
                }
            }
            let known = errors(self);
            self.searched.0 += self.run(Plan::Fresh, STEPS_PER_RUN, &mut |_| {});
            let percent = match suspicions.has_warning && !self.has_witness() {
                true => VARIED_PERCENT_FOR_WARNING,
                false => VARIED_PERCENT,
            };
            while 100 * self.varied_steps < percent * self.searched.0 {
                self.advance(&suspicions.hints, FRONTIER_PERCENT);
            }
            if errors(self) > known {
                self.searched.1 = Some(self.searched.0);
            }
        }
        if !suspicions.faults.iter().all(|&(code, place)| self.has_confirmed(code, place)) {
            self.try_huge_limits(&suspicions.hints, most / 4);
        }
        // A parser gives way one test at a time, so variants go on while they come to new code.
        let patience = if suspicions.has_warning { 2 * most } else { most / 2 };
        let crowds = 1 + self.facts.operations_near(self.root) as u64 / CROWD_OF_OPERATIONS;
        self.persist(&suspicions.hints, patience, SEARCHES_FOR_VARIANTS * most / crowds);
        // The first headers that get through crowd out all others, so a new start gains more than
        // further steps do.
        while self.is_parser && !self.has_witness() && self.restarts < RESTARTS_OF_A_PARSER {
            (self.frontier, self.restarts) = (Frontier::default(), self.restarts + 1);
            self.advanced_at = Some(self.varied_steps);
            let end = self.varied_steps + SEARCHES_FOR_VARIANTS * most;
            self.persist(&suspicions.hints, patience, end);
        }
        let (name, steps) =
            (&program.functions[self.root].name, self.searched.0 + self.varied_steps);
        log::info!("{name}: {steps} steps of runs have found {} faults", self.found.len());
        if self.has_text && scale == 1 {
            // Code that a variant came to by chance is still new to a lead, which can come back to it.
            let frontier = std::mem::take(&mut self.frontier);
            self.follow_leads(SEARCHES_FOR_LEADS * most);
            self.frontier = frontier;
        }
        self.has_text = false;
    }

    /// How many searches' steps the root gets. One that gets more than one is a collection, and no parser.
    fn scale(&self) -> u64 {
        (self.facts.operations_near(self.root) as u64 / OPERATIONS_PER_SEARCH)
            .clamp(1, MOST_SEARCHES)
    }

    /// A fault that needs a size within a few bytes of `isize::MAX` is too rare for random variants. So each such
    /// limit of a counterexample takes the place of each word that a run near the fault was given.
    fn try_huge_limits(&mut self, hints: &[i128], mut steps: u64) {
        let limits = Vec::from_iter(hints.iter().filter(|&&it| it > u32::MAX.into()));
        for mut decisions in if limits.is_empty() { Vec::new() } else { self.corpus.near_runs() } {
            for at in (0..decisions.len()).rev() {
                let old = decisions[at];
                for &&limit in limits.iter().filter(|_| old.kind.is_none() && old.size == 8) {
                    decisions[at].value = limit as u128;
                    let plan = Plan::Variant(&decisions, None, Rest::Short);
                    let cost = self.trace(plan, STEPS_PER_VARIANT, &mut |_| {}).cost;
                    let Some(left) = steps.checked_sub(cost) else { return };
                    steps = left;
                }
                decisions[at] = old;
            }
        }
    }

    /// Advances until that has been in vain for `patience` steps, or the variants have had `end` in all.
    fn persist(&mut self, hints: &[i128], patience: u64, end: u64) {
        while !self.has_witness()
            && self.advanced_at.is_some_and(|at| self.varied_steps < (at + patience).min(end))
        {
            self.advance(hints, LATE_FRONTIER_PERCENT);
        }
    }

    /// Varies a run, or goes on from a block that few have reached, which gets `percent` of the steps.
    fn advance(&mut self, hints: &[i128], percent: u64) {
        let progress = |this: &Self| match this.is_parser {
            true => this.frontier.ways(),
            false => this.frontier.blocks(),
        };
        let (before, is_turn) =
            (progress(self), 100 * self.frontier_steps < percent * self.varied_steps);
        let start = is_turn.then(|| self.frontier.pick(self.facts.program, &mut self.variants.0));
        self.varied_steps += match start.flatten() {
            Some(Start { way, decisions, cost, reads_on }) => {
                let first = decisions.len().saturating_sub(RECENT_DECISIONS);
                let steps = STEPS_PER_RUN.min(2 * cost + STEPS_OF_LONG_RUN);
                let rest = if reads_on && self.is_parser { Rest::Text } else { Rest::Short };
                let (cost, _) = self.solve(&decisions, first, rest, steps);
                self.frontier_steps += cost;
                self.frontier.charge(way, cost);
                cost
            }
            None => {
                let cost = self.vary(hints);
                self.long_steps += if cost > STEPS_OF_LONG_RUN { cost } else { 0 };
                cost
            }
        };
        if progress(self) > before {
            self.advanced_at = Some(self.varied_steps);
        }
    }

    /// Makes a run that starts so, and then one for each test that an input from `first` on has failed.
    /// Gives their cost, and the numbers that it compared.
    fn solve(
        &mut self,
        start: &[Decision],
        first: usize,
        rest: Rest,
        steps: u64,
    ) -> (u64, Vec<i128>) {
        let trace = self.trace(Plan::Variant(start, None, rest), steps, &mut |_| {});
        let Comparisons { operands, repairs } = trace.comparisons;
        let (operands, mut cost) = (Vec::from_iter(operands), trace.cost);
        for repair in repairs.into_iter().filter(|it| it.iter().all(|&(at, _)| at >= first)) {
            let (mut decisions, blocks) = (trace.decisions.clone(), self.frontier.blocks());
            repair.iter().for_each(|&(at, value)| decisions[at].value = value);
            cost += self
                .trace(Plan::Variant(&decisions, Some(&operands), rest), steps, &mut |_| {})
                .cost;
            self.is_parser |=
                repair.len() > 1 && self.frontier.blocks() > blocks && self.scale() == 1;
        }
        (cost, operands)
    }

    /// Makes a variant of a run that did something new, and gives its cost.
    fn vary(&mut self, hints: &[i128]) -> u64 {
        let Some(index) = self.corpus.pick(&mut self.variants.0) else { return STEPS_PER_RUN };
        let entry = &self.corpus.entries[index];
        let Some(operands) = &entry.operands else {
            let (cost, operands) =
                self.solve(&entry.decisions.clone(), 0, Rest::Short, STEPS_PER_VARIANT);
            self.corpus.entries[index].operands = Some(operands);
            return cost;
        };
        let sources = [&operands[..], operands, hints, &self.constants];
        let numbers =
            self.variants.0.choice(Vec::from_iter(sources.into_iter().filter(|it| !it.is_empty())));
        let numbers = numbers.unwrap_or_default().to_vec();
        // One long run costs as much as hundreds of others.
        let may_grow = 3 * self.long_steps <= self.varied_steps;
        let decisions = mutate::mutate(&entry.decisions, &numbers, may_grow, &mut self.variants.0);
        self.trace(
            Plan::Variant(&decisions, Some(&numbers), Rest::Short),
            STEPS_PER_VARIANT,
            &mut |_| {},
        )
        .cost
    }

    /// Solves for the bytes that runs are tested for, and makes more runs that keep each solution.
    fn follow_leads(&mut self, most_steps: u64) {
        let (mut goals, mut spent) = (Goals::default(), 0);
        let mut leads = Leads::default();
        leads.add(Lead::default(), true);
        while let Some((index, lead, round)) = leads.pick().filter(|_| spent < most_steps) {
            let before = spent;
            let start = if round % 4 == 1 { lead.without_zeros() } else { lead.clone() };
            // Varied bytes can be solved for, but announce sizes that no run has the steps for.
            let (steps, decisions, tests) = self.run_script(start.loosely(), round % 2 == 1);
            leads.note_opening(&decisions);
            spent += steps;
            let mut pending = vec![(start.followed_by(decisions), tests, None)];
            while let Some((run, tests, is_new)) = pending.pop().filter(|_| spent < most_steps) {
                let mut is_extended = false;
                for (goal, attempt) in goals.attempts(&run, &tests) {
                    if goals.is_open(goal) {
                        let blocks = self.frontier.blocks();
                        let (steps, decisions, tests) = self.run_script(attempt.exactly(), false);
                        spent += steps;
                        if tests.has_passed(goal) {
                            goals.note_passed(goal);
                            is_extended |= attempt.extends(&run);
                            let is_new = self.frontier.blocks() > blocks;
                            pending.push((attempt.followed_by(decisions), tests, Some(is_new)));
                        }
                    }
                }
                // Half of a signature leads nowhere that the whole does not.
                if let Some(is_new) = is_new.filter(|_| !is_extended) {
                    leads.add(run, is_new);
                }
            }
            leads.charge(index, spent - before);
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
        culprits.sort_by_key(|(_, trail)| trail.decisions.len());
        culprits.into_iter().map(|(name, _)| name.clone()).collect()
    }

    pub fn has_witness(&self) -> bool {
        !self.found.is_empty()
    }

    pub fn into_witnesses(self) -> Vec<Witness> {
        let program = self.facts.program;
        let shorten = |trail: Trail, is_wanted: &dyn Fn(&Failure) -> bool| {
            let pick = |run: &Run| failures(run).find(|failure| is_wanted(failure)).cloned();
            let tolerated = trail.tolerated.clone();
            let (failure, run) = shrink::shortest(program, self.root, trail, pick)?;
            let replay = Replay { root: self.root, decisions: run.decisions, tolerated };
            let is_leak = failure.fault.code() == Code::MemoryLeak;
            let has_moves = program.functions[self.root].role == Role::Sequence;
            let mut moves = if has_moves {
                history::moves(program, &replay, failure.block, is_leak)
            } else {
                Vec::new()
            };
            for step in &mut moves {
                if let Role::Operation(name) = &program.functions[step.operation].role
                    && let Some((operations, Some(spot))) =
                        self.common.get(&sign(program, &failure))
                {
                    step.is_needed = self.corpus.is_needed(name, operations, *spot);
                }
            }
            Some(Witness { failure, replay, moves })
        };
        let mut witnesses = Vec::new();
        for (signature, trail) in self.found {
            witnesses.extend(shorten(trail, &|failure| sign(program, failure) == signature));
        }
        for (wanted, trail) in self.causes {
            let has_cause = |failure: &Failure| cause(program, failure) == Some(wanted);
            if !witnesses.iter().any(|witness| has_cause(&witness.failure)) {
                witnesses.extend(shorten(trail, &has_cause));
            }
        }
        witnesses
    }

    /// Makes one fresh run, and gives its cost.
    fn run(&mut self, plan: Plan<'_>, steps: u64, observe: &mut dyn FnMut(&Machine<'_>)) -> u64 {
        let Trace { cost, decisions, .. } = self.trace(plan, steps, observe);
        self.is_deterministic = decisions.is_empty();
        self.has_text |= self.searched.0 == 0 && has_text(&decisions);
        cost
    }

    fn run_script(&mut self, script: Script, is_modest: bool) -> (u64, Vec<Decision>, Tests) {
        let Trace { cost, decisions, tests, .. } =
            self.trace(Plan::Lead { script, is_modest }, STEPS_PER_RUN, &mut |_| {});
        (cost, decisions, tests)
    }

    fn trace(
        &mut self,
        plan: Plan<'_>,
        steps: u64,
        observe: &mut dyn FnMut(&Machine<'_>),
    ) -> Trace {
        let (program, is_variant) = (self.facts.program, matches!(plan, Plan::Variant(..)));
        let (random, wariness) = match is_variant {
            true => (&mut self.variants.0, &mut self.variants.1),
            false => (&mut self.random, &mut self.wariness),
        };
        let mut biased = Biased::new(random.fork(), &self.constants, wariness);
        biased.needs_exact = matches!(plan, Plan::Fresh | Plan::Variant(..));
        match plan {
            Plan::Sample | Plan::Fresh => {}
            Plan::Lead { script, is_modest } => {
                biased.follow(script, program);
                biased.is_modest = is_modest;
            }
            Plan::Variant(decisions, numbers, rest) => {
                biased.repeat(decisions, numbers);
                if rest == Rest::Text {
                    biased.read_on(program);
                }
            }
        }
        // A fault that is known would hide all that lie behind it.
        let (mut tolerated, is_tainted, mut operation) = (Vec::new(), Cell::new(false), 0);
        let mut tolerance = |place: SpanId| {
            let place = program.as_written(place);
            let is_known =
                is_tainted.get() || self.found.contains_key(&(Code::UninitRead, Some(place)));
            tolerated.extend((is_known && !tolerated.contains(&place)).then_some(place));
            is_tainted.set(is_known);
            is_known
        };
        let mut observer = |machine: &Machine<'_>| {
            self.corpus.coverage.pass(machine);
            if std::mem::replace(&mut operation, machine.operation()) < operation {
                is_tainted.set(false);
            }
            observe(machine)
        };
        biased.observer = Some(&mut observer);
        biased.tolerance = Some(&mut tolerance);
        let mut run = interp::run(program, self.root, &mut biased, steps);
        // That the same call goes on to use the value is no fault of its own.
        run.approximate |=
            is_tainted.get() && failures(&run).any(|it| it.fault.code() == Code::UninitRead);
        let Biased { decisions, tests, comparisons, .. } = biased;
        if run.approximate || matches!(run.end, End::Unsupported(_) | End::Faulted(_)) {
            wariness.blame(&decisions);
        }
        let trail = Trail { decisions, tolerated };
        self.learn_from(&run, &trail);
        let (tests, comparisons) = (tests.unwrap_or_default(), comparisons.unwrap_or_default());
        Trace { cost: run.steps + STEPS_TO_START, decisions: trail.decisions, tests, comparisons }
    }

    fn learn_from(&mut self, run: &Run, trail: &Trail) {
        let (program, spot) = (self.facts.program, self.corpus.coverage.latest.take());
        let worth = match run.end {
            End::Infeasible if run.approximate => Worth::Start,
            _ if run.approximate || matches!(run.end, End::Exhausted) => Worth::Nothing,
            _ => Worth::All,
        };
        let operations = self.corpus.add(trail, run.steps + STEPS_TO_START, worth);
        self.frontier.add(&trail.decisions, &self.corpus.coverage.arrivals);
        self.corpus.coverage.arrivals.clear();
        for failure in failures(run) {
            let signature = sign(program, failure);
            keep_shortest(&mut self.found, signature, trail);
            let spot = spot.filter(|_| signature.0 != Code::MemoryLeak);
            self.common
                .entry(signature)
                .or_insert_with(|| (operations.clone(), spot))
                .0
                .intersect(&operations);
            if let Some(Role::Operation(name)) =
                failure.culprit.map(|id| &program.functions[id].role)
            {
                keep_shortest(&mut self.culprits, name.clone(), trail);
            }
            if let Some(cause) = cause(program, failure) {
                keep_shortest(&mut self.causes, cause, trail);
            }
        }
    }
}

/// A run that passes no other fault comes first.
fn keep_shortest<K: Ord>(runs: &mut BTreeMap<K, Trail>, key: K, trail: &Trail) {
    let (shortest, length) = (runs.entry(key).or_insert_with(|| trail.clone()), |it: &Trail| {
        (it.tolerated.len(), it.decisions.len())
    });
    if length(trail) < length(shortest) {
        *shortest = trail.clone();
    }
}

fn is_tolerated(program: &Program, tolerated: &[SpanId], place: SpanId) -> bool {
    tolerated.contains(&program.as_written(place))
}

/// Whether a loop does nothing but take bytes.
fn has_text(decisions: &[Decision]) -> bool {
    let turns =
        decisions.windows(3).filter(|turn| turn[0].is_byte() && turn[0].site == turn[2].site);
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
