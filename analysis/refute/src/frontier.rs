//! Keeps the quickest way to each of the user's blocks, so that runs can go on from those that have a
//! branch which no run has taken.
//!
//! It guarantees nothing. Code that reads its input piece by piece is passed in this way: the pieces
//! that got a run so far are kept, and the next are drawn anew.

use std::rc::Rc;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use shapecheck_ir::{BlockId, FunctionId, Program};

use crate::bias::Decision;

const CONTESTANTS: usize = 32;
/// A run may also take back this many of the decisions that led to the block.
const MOST_UNDONE: usize = 4;
/// How much likelier a block is to be picked if it has such a branch.
const FAVOUR: usize = 16;

pub type Position = (FunctionId, BlockId);

struct Way {
    position: Position,
    decisions: Rc<[Decision]>,
    /// How many of them come before the block.
    length: usize,
    picks: usize,
}

#[derive(Default)]
pub struct Frontier {
    ways: Vec<Way>,
    places: FxHashMap<Position, usize>,
}

impl Frontier {
    /// `arrivals` has the blocks of a run, each with the number of decisions before it.
    pub fn add(&mut self, decisions: &[Decision], arrivals: &[(Position, usize)]) {
        let mut shared: Option<Rc<[Decision]>> = None;
        let mut share = || shared.get_or_insert_with(|| decisions.into()).clone();
        for &(position, length) in arrivals {
            let place = *self.places.entry(position).or_insert_with(|| {
                self.ways.push(Way { position, decisions: share(), length, picks: 0 });
                self.ways.len() - 1
            });
            let way = &mut self.ways[place];
            if length < way.length {
                (way.decisions, way.length) = (share(), length);
            }
        }
    }

    pub fn blocks(&self) -> usize {
        self.ways.len()
    }

    /// The start of a run. The likeliest are short, and seldom picked.
    pub fn pick(&mut self, program: &Program, random: &mut Rng) -> Option<Vec<Decision>> {
        let cost = |&place: &usize| {
            let Way { position: (function, block), length, picks, .. } = self.ways[place];
            let body = program.functions[function].body.iter();
            let mut next = body.flat_map(|body| body.blocks[block].terminator.successors());
            let is_open = next.any(|next| !self.places.contains_key(&(function, next)));
            (1 + picks) * (1 + length) * if is_open { 1 } else { FAVOUR }
        };
        let contestants = (0..CONTESTANTS).filter_map(|_| random.choice(0..self.ways.len()));
        let place = contestants.min_by_key(cost)?;
        let way = &mut self.ways[place];
        way.picks += 1;
        let undone = if random.bool() { 0 } else { random.usize(1..=MOST_UNDONE) };
        Some(way.decisions[..way.length.saturating_sub(undone)].to_vec())
    }
}
