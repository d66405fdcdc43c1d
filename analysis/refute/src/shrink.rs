//! Shortens a faulty run by deleting whole turns of its loops and simplifying what is left.
//!
//! Every candidate is replayed, so the result is a real run with the same fault.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use shapecheck_interp::{self as interp, Environment, Failure, Run, Site};
use shapecheck_ir::{ChoiceKind, FunctionId, Program};

use super::bias::Decision;
use super::{STEPS_OF_ONLY_RUN, STEPS_PER_RUN};

const SHRINKING_STEPS: u64 = 3_000_000;

/// `pick` finds the fault in a run.
pub fn shortest(
    program: &Program,
    root: FunctionId,
    decisions: Vec<Decision>,
    pick: impl Fn(&Run) -> Option<Failure>,
) -> Option<(Failure, Run)> {
    let replay = |decisions: &[Decision], steps: u64| {
        let mut replay = Replay::of(decisions);
        let run = interp::run(program, root, &mut replay, steps);
        (run, replay.made)
    };
    // A run that leaks may never end, so it is followed no further than it was when it was found.
    let (mut best, mut decisions) =
        [STEPS_PER_RUN, STEPS_OF_ONLY_RUN].into_iter().find_map(|steps| {
            let (run, made) = replay(&decisions, steps);
            Some(((pick(&run)?, run), made))
        })?;
    let mut spent = 0;
    let mut improved = true;
    while std::mem::take(&mut improved) {
        let mut index = 0;
        while index < decisions.len() && spent < SHRINKING_STEPS {
            let simpler = simplifications(&decisions, index).find_map(|candidate| {
                let (run, made) = replay(&candidate, best.1.steps.saturating_mul(2));
                spent += run.steps + candidate.len() as u64;
                let failure = pick(&run).filter(|_| cost(&made) < cost(&decisions))?;
                Some((failure, run, made))
            });
            match simpler {
                Some((failure, run, made)) => {
                    (best, decisions) = ((failure, run), made);
                    improved = true;
                }
                None => index += 1,
            }
        }
    }
    Some(best)
}

fn cost(decisions: &[Decision]) -> (usize, Vec<u128>) {
    (decisions.len(), decisions.iter().map(|decision| decision.value).collect())
}

/// Variants of `decisions` that differ from `index` on, boldest first.
fn simplifications(decisions: &[Decision], index: usize) -> impl Iterator<Item = Vec<Decision>> {
    let Decision { site, value, .. } = decisions[index];
    let later: Vec<usize> =
        (index + 1..decisions.len()).filter(|&other| decisions[other].site == site).collect();
    let mut turns: Vec<usize> =
        std::iter::successors(Some(later.len()), |n| Some(n / 2)).take_while(|&n| n > 0).collect();
    // Some turns only matter in pairs, such as a push and its pop.
    if later.len() >= 2 && !turns.contains(&2) {
        turns.push(2);
    }
    let deletions =
        turns.into_iter().map(move |n| [&decisions[..index], &decisions[later[n - 1]..]].concat());
    let smaller = [0, 1, 2].into_iter().filter(move |&smaller| smaller < value).map(move |value| {
        let mut changed = decisions.to_vec();
        changed[index].value = value;
        changed
    });
    deletions.chain(smaller)
}

/// Repeats decisions site by site, so that a deletion at one site does not shift the others.
struct Replay {
    queues: FxHashMap<Site, VecDeque<u128>>,
    made: Vec<Decision>,
}

impl Replay {
    fn of(decisions: &[Decision]) -> Replay {
        let mut queues: FxHashMap<Site, VecDeque<u128>> = FxHashMap::default();
        for decision in decisions {
            queues.entry(decision.site).or_default().push_back(decision.value);
        }
        Replay { queues, made: Vec::new() }
    }

    fn next(&mut self, site: Site) -> u128 {
        let value = self.queues.get_mut(&site).and_then(VecDeque::pop_front).unwrap_or(0);
        self.made.push(Decision { site, value, is_move: false, is_byte: false });
        value
    }
}

impl Environment for Replay {
    fn choose(&mut self, site: Site, _kind: ChoiceKind, _count: usize) -> usize {
        self.next(site) as usize
    }

    fn input(&mut self, site: Site, _size: u8) -> u128 {
        self.next(site)
    }
}
