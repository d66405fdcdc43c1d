//! Keeps the shortest run that did each thing, so that later runs can start from them.
//!
//! It guarantees nothing. As in AFL, a *feature* of a run is a basic block, with the magnitude of how
//! often it was passed. So a structure that grows is rewarded, as a new branch is. The user's blocks count
//! once more for each operation that comes to them.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use cranelift_entity::EntityRef;
use fastrand::Rng;
use rustc_hash::FxBuildHasher;
use shapecheck_interp::Machine;
use shapecheck_ir::{FunctionId, Program, Role, SpanId, Text};

use crate::Trail;
use crate::bias::Decision;
use crate::frontier::Arrival;

/// How much likelier a run is to be picked if it comes to a place that a proof left open.
const FAVOUR: u64 = 8;
const CONTESTANTS: usize = 16;
const MAGNITUDES: usize = 10;

/// A basic block, by its place among those of all functions.
pub type Spot = usize;

/// How much of a run a variant can build on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    Nothing,
    /// It ended at a guess, which a variant may avoid.
    Start,
    All,
}

pub struct Entry {
    pub decisions: Vec<Decision>,
    /// The numbers that its tests compared, once a run has watched them.
    pub operands: Option<Vec<i128>>,
    spots: Vec<Spot>,
    steps: u64,
    picks: u64,
    is_near: bool,
    worth: Worth,
}

#[derive(Clone, Copy, Default)]
struct Feature {
    runs: u32,
    /// The index of the entry that stands for it.
    entry: u32,
}

/// The blocks of one run.
pub struct Coverage {
    /// Where the blocks of each function start. None for those that only choose a caller's steps.
    starts: Vec<Option<Spot>>,
    /// How many blocks there are. The spots after them are for pairs of a block and an operation.
    blocks: usize,
    counts: Vec<u32>,
    spots: Vec<Spot>,
    is_users: Vec<bool>,
    /// The latest block of the user's code.
    pub latest: Option<Spot>,
    /// At all such blocks.
    pub arrivals: Vec<Arrival>,
}

pub struct Corpus {
    pub coverage: Coverage,
    pub entries: Vec<Entry>,
    /// By block and magnitude, and the places of those that some run has had.
    features: Vec<Feature>,
    seen: Vec<usize>,
    suspect: BTreeSet<Spot>,
    /// The names of the operations, and the first block of each of their functions.
    names: Vec<Text>,
    name_at: Vec<Option<usize>>,
    /// For each block, the operations that every run through it has had.
    companions: Vec<Option<Operations>>,
}

/// A set, by [`Corpus::names`].
#[derive(Clone)]
pub struct Operations(Vec<u64>);

impl Operations {
    pub fn intersect(&mut self, other: &Operations) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own &= other);
    }

    fn has(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }
}

impl Coverage {
    pub fn pass(&mut self, machine: &Machine<'_>) {
        let (function, block) = machine.position();
        let Some(start) = self.starts[function.index()] else { return };
        let spot = start + block.index();
        // How often a library's block is passed says little, and would favour the longest runs.
        if self.counts[spot] == 0 || self.is_users[function.index()] {
            self.count(spot);
        }
        if self.is_users[function.index()] {
            self.latest = Some(spot);
            if self.counts[spot] == 1 {
                let hash = FxBuildHasher.hash_one(spot) >> 8;
                self.arrivals.push(Arrival::after(&self.arrivals, machine, hash));
            }
            if let Some(operation) = machine.operation_function() {
                let hash = FxBuildHasher.hash_one((spot, operation)) as usize;
                self.count(self.counts.len() - 1 - hash % (self.counts.len() - self.blocks));
            }
        }
    }

    fn count(&mut self, spot: Spot) {
        self.counts[spot] += 1;
        if self.counts[spot] == 1 {
            self.spots.push(spot);
        }
    }
}

impl Corpus {
    pub fn new(program: &Program) -> Corpus {
        let (mut starts, mut names, mut name_at) = (Vec::new(), Vec::new(), Vec::new());
        for function in program.functions.values() {
            let (start, body) = (name_at.len(), function.body.as_ref());
            starts.push((function.role != Role::Sequence).then_some(start));
            name_at.resize(start + body.map_or(0, |it| it.blocks.len()), None);
            if let (Role::Operation(name), Some(body)) = (&function.role, body) {
                let index = names.iter().position(|it| it == name).unwrap_or(names.len());
                names.extend((index == names.len()).then(|| name.clone()));
                name_at[start + body.entry().index()] = Some(index);
            }
        }
        let blocks = name_at.len();
        name_at.resize(if names.is_empty() { blocks } else { 4 * blocks }, None);
        let is_users = |it: &shapecheck_ir::Function| it.source.is_some() || it.role.is_operation();
        let (count, is_users) = (name_at.len(), program.functions.values().map(is_users).collect());
        Corpus {
            coverage: Coverage {
                starts,
                blocks,
                counts: vec![0; count],
                spots: Vec::new(),
                is_users,
                latest: None,
                arrivals: Vec::new(),
            },
            entries: Vec::new(),
            features: vec![Feature::default(); count * MAGNITUDES],
            seen: Vec::new(),
            suspect: BTreeSet::new(),
            names,
            name_at,
            companions: vec![None; count],
        }
    }

    /// The runs that come to a place which a proof left open, shortest first.
    pub fn near_runs(&self) -> Vec<Vec<Decision>> {
        let mut near = Vec::from_iter(self.entries.iter().filter(|it| it.is_near));
        near.sort_by_key(|it| it.steps);
        near.into_iter().map(|it| it.decisions.clone()).collect()
    }

    /// Favours the runs that come to these places, or make these operations.
    pub fn steer(
        &mut self,
        program: &Program,
        places: &BTreeSet<SpanId>,
        operations: &[FunctionId],
    ) {
        let is_suspect = |span| {
            program.user_span(span).is_some_and(|it| places.contains(&program.as_written(it)))
        };
        self.suspect.clear();
        for (id, function) in program.functions.iter() {
            let Some((start, body)) = self.coverage.starts[id.index()].zip(function.body.as_ref())
            else {
                continue;
            };
            for (block, contents) in body.blocks.iter() {
                let mut spans = contents.insts.iter().map(|it| it.span).chain([contents.span]);
                if block == body.entry() && operations.contains(&id) || spans.any(is_suspect) {
                    self.suspect.insert(start + block.index());
                }
            }
        }
        for entry in &mut self.entries {
            entry.is_near = entry.spots.iter().any(|spot| self.suspect.contains(spot));
        }
    }

    /// Takes in the run that the coverage is of, and gives its operations.
    pub(crate) fn add(&mut self, trail: &Trail, steps: u64, worth: Worth) -> Operations {
        let decisions = &trail.decisions;
        let spots = std::mem::take(&mut self.coverage.spots);
        let mut operations = Operations(vec![0; self.names.len().div_ceil(64)]);
        for index in spots.iter().filter_map(|&spot| self.name_at[spot]) {
            operations.0[index / 64] |= 1 << (index % 64);
        }
        let (mut is_kept, own) = (false, self.entries.len() as u32);
        for &spot in &spots {
            let magnitude = std::mem::take(&mut self.coverage.counts[spot]).ilog2() as usize;
            let place = spot * MAGNITUDES + magnitude.min(MAGNITUDES - 1);
            let feature = &mut self.features[place];
            if worth > Worth::Nothing && !decisions.is_empty() {
                feature.runs += 1;
                self.seen.extend((feature.runs == 1).then_some(place));
                let beats = |old: &Entry| (worth, 2 * old.steps) > (old.worth, 3 * steps);
                if feature.runs == 1 || beats(&self.entries[feature.entry as usize]) {
                    (feature.entry, is_kept) = (own, true);
                }
            }
            // A run that goes on from faults does not show that a block can be passed safely.
            if trail.tolerated.is_empty() {
                self.companions[spot]
                    .get_or_insert_with(|| operations.clone())
                    .intersect(&operations);
            }
        }
        if is_kept {
            let is_near = spots.iter().any(|spot| self.suspect.contains(spot));
            let decisions = decisions.to_vec();
            self.entries.push(Entry {
                decisions,
                operands: None,
                spots,
                steps,
                picks: 0,
                is_near,
                worth,
            });
        }
        operations
    }

    /// The index of a run to vary. The likeliest are short, seldom picked, and do what few others do.
    pub fn pick(&mut self, random: &mut Rng) -> Option<usize> {
        let cost = |feature: &Feature| {
            let Entry { steps, picks, is_near, .. } = self.entries[feature.entry as usize];
            (1 + picks) * steps * u64::from(feature.runs) * if is_near { 1 } else { FAVOUR }
        };
        let contestants = (0..CONTESTANTS).filter_map(|_| random.choice(&self.seen));
        let index = contestants.map(|&place| self.features[place]).min_by_key(cost)?.entry as usize;
        self.entries[index].picks += 1;
        Some(index)
    }

    /// Whether all the runs to a fault had the operation, though some run came to its block without.
    pub fn is_needed(&self, name: &Text, faulty: &Operations, spot: Spot) -> bool {
        self.names.iter().position(|it| it == name).is_some_and(|index| {
            faulty.has(index) && self.companions[spot].as_ref().is_some_and(|it| !it.has(index))
        })
    }
}
