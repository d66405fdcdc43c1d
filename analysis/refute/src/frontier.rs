//! Keeps a few cheap ways to each of the user's blocks, so that runs can go on from there.
//!
//! It guarantees nothing. Code that reads its input piece by piece is passed in this way: the pieces
//! that got a run so far are kept, and the next are drawn anew. The ways to one block differ in the
//! blocks before it, since what a header says decides what can go wrong in the body.

use std::rc::Rc;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use shapecheck_interp::Machine;
use shapecheck_ir::{BlockId, FunctionId, Program, Role};

use crate::bias::Decision;

const CONTESTANTS: usize = 32;
/// A run may also take back this many of the decisions that led to the block.
const MOST_UNDONE: usize = 4;
/// How much likelier a way is to be picked if the call that it is in reads on.
const FAVOUR: u64 = 4;
const MOST_WAYS_TO_A_BLOCK: u64 = 16;
/// What has been allocated is mostly yet to be filled or read. A header that announces two items is as
/// quick to pass as one that announces a thousand, but far cheaper to go on from.
const STEPS_PER_HEAP_BYTE: u64 = 32;

type Position = (FunctionId, BlockId);

/// The first time that a run comes to a block.
#[derive(Clone, Copy)]
pub struct Arrival {
    position: Position,
    /// How many decisions come before it.
    length: usize,
    /// The steps that it took, and those that are likely to follow.
    cost: u64,
    /// A hash of the set of the user's blocks so far.
    path: u64,
}

impl Arrival {
    /// `hash` is that of the running block.
    pub fn after(earlier: &[Arrival], machine: &Machine<'_>, hash: u64) -> Arrival {
        Arrival {
            position: machine.position(),
            length: machine.decision_count(),
            cost: machine.steps() + STEPS_PER_HEAP_BYTE * machine.memory().heap_bytes(),
            path: earlier.last().map_or(0, |it| it.path).wrapping_add(hash),
        }
    }
}

struct Way {
    arrival: Arrival,
    decisions: Rc<[Decision]>,
    /// The steps of the runs that went on from it.
    spent: u64,
}

impl Way {
    /// Whether its next decision is made during a call, and not between two.
    fn reads_on(&self, program: &Program) -> bool {
        let next = self.decisions.get(self.arrival.length);
        next.is_some_and(|it| program.functions[it.site.function].role != Role::Sequence)
    }
}

/// How a run is to start.
pub struct Start {
    pub way: usize,
    pub decisions: Vec<Decision>,
    pub cost: u64,
    pub reads_on: bool,
}

#[derive(Default)]
pub struct Frontier {
    ways: Vec<Way>,
    /// By block, and by the class of the path.
    places: FxHashMap<(Position, u64), usize>,
    /// How many runs have come to each block.
    visits: FxHashMap<Position, u64>,
}

impl Frontier {
    pub fn add(&mut self, decisions: &[Decision], arrivals: &[Arrival]) {
        let mut shared: Option<Rc<[Decision]>> = None;
        let mut share = || shared.get_or_insert_with(|| decisions.into()).clone();
        // With no decision between two blocks, to go on from one is to go on from the other. The
        // rarest of them stands for all.
        for alike in arrivals.chunk_by(|left, right| left.length == right.length) {
            let rarest = alike.iter().map(|it| it.position).min_by_key(|it| self.visits.get(it));
            let last = alike[alike.len() - 1];
            let arrival = Arrival { position: rarest.unwrap_or(last.position), ..last };
            let key = (arrival.position, arrival.path % MOST_WAYS_TO_A_BLOCK);
            let place = *self.places.entry(key).or_insert_with(|| {
                self.ways.push(Way { arrival, decisions: share(), spent: 0 });
                self.ways.len() - 1
            });
            let way = &mut self.ways[place];
            if arrival.cost < way.arrival.cost {
                (way.decisions, way.arrival) = (share(), arrival);
            }
        }
        arrivals.iter().for_each(|it| *self.visits.entry(it.position).or_default() += 1);
    }

    pub fn blocks(&self) -> usize {
        self.visits.len()
    }

    pub fn ways(&self) -> usize {
        self.ways.len()
    }

    /// The likeliest ways are cheap, have had few steps, and lead where few runs come.
    pub fn pick(&self, program: &Program, random: &mut Rng) -> Option<Start> {
        let cost = |&place: &usize| {
            let way = &self.ways[place];
            let visits = self.visits[&way.arrival.position];
            (way.arrival.cost + way.spent) * visits * if way.reads_on(program) { 1 } else { FAVOUR }
        };
        let contestants = (0..CONTESTANTS).filter_map(|_| random.choice(0..self.ways.len()));
        let place = contestants.min_by_key(cost)?;
        let way = &self.ways[place];
        let undone = if random.bool() { 0 } else { random.usize(1..=MOST_UNDONE) };
        Some(Start {
            way: place,
            decisions: way.decisions[..way.arrival.length.saturating_sub(undone)].to_vec(),
            cost: way.arrival.cost,
            reads_on: way.reads_on(program),
        })
    }

    pub fn charge(&mut self, way: usize, steps: u64) {
        self.ways[way].spent += steps;
    }
}
