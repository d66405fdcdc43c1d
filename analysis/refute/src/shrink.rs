//! Shortens a faulty run by deleting whole turns of its loops and simplifying what is left.
//!
//! Every candidate is replayed, so the result is a real run with the same fault.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use shapecheck_interp::{self as interp, Environment, Failure, Run, Site};
use shapecheck_ir::{ChoiceKind, FunctionId, Program, SpanId};

use super::bias::Decision;
use super::{STEPS_OF_ONLY_RUN, STEPS_PER_RUN, Trail, is_tolerated};

const SHRINKING_STEPS: u64 = 3_000_000;
const MOST_REPLAYS: u64 = 500;
const LONG_RUN: usize = 100;

/// `pick` finds the fault in a run.
pub fn shortest(
    program: &Program,
    root: FunctionId,
    Trail { decisions, tolerated }: Trail,
    pick: impl Fn(&Run) -> Option<Failure>,
) -> Option<(Failure, Run)> {
    let replay = |decisions: &[Decision], steps: u64| {
        let mut replay = Replay::of(program, decisions, &tolerated);
        let run = interp::run(program, root, &mut replay, steps);
        (run, replay.made)
    };
    let idle = idle_sites(&decisions);
    // A run that leaks may never end, so it is followed no further than it was when it was found.
    let (mut best, mut decisions) =
        [STEPS_PER_RUN, STEPS_OF_ONLY_RUN].into_iter().find_map(|steps| {
            let (run, made) = replay(&decisions, steps);
            Some(((pick(&run)?, run), made))
        })?;
    // A long run has more to lose, and loses most by the turns of its outer loop.
    let most = if decisions.len() > LONG_RUN { 3 * SHRINKING_STEPS } else { SHRINKING_STEPS };
    // Nobody reads a story of hundreds of calls, so that is worth a replay for each of them.
    let moves = decisions.iter().filter(|it| it.is_move).count() as u64;
    let most = most.max(moves.min(MOST_REPLAYS) * best.1.steps);
    let (mut spent, mut improved, mut is_rough) = (0, true, decisions.len() > LONG_RUN);
    while std::mem::take(&mut improved) {
        let mut index = 0;
        while index < decisions.len() && spent < most {
            let simpler = simplifications(&decisions, index, is_rough).find_map(|candidate| {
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
        improved |= std::mem::take(&mut is_rough);
    }
    // The budget may have ended before the choices that do not matter, such as an order of evaluation in C.
    for site in idle.into_iter().filter(|_| spent >= most) {
        let is_open = |decision: &Decision| decision.site == site && decision.value != 0;
        if decisions.iter().any(is_open) {
            let plain =
                |it: &Decision| Decision { value: if is_open(it) { 0 } else { it.value }, ..*it };
            let (run, made) = replay(
                &Vec::from_iter(decisions.iter().map(plain)),
                best.1.steps.saturating_mul(2),
            );
            if let Some(failure) = pick(&run).filter(|_| made.len() <= decisions.len()) {
                (best, decisions) = ((failure, run), made);
            }
        }
    }
    Some(best)
}

/// The sites of the choices among equals that did not take their first target, each once.
fn idle_sites(decisions: &[Decision]) -> Vec<Site> {
    let mut sites = Vec::new();
    for decision in decisions.iter().filter(|it| it.kind == Some(ChoiceKind::Even) && it.value != 0)
    {
        if !sites.contains(&decision.site) {
            sites.push(decision.site);
        }
    }
    sites
}

fn cost(decisions: &[Decision]) -> (usize, Vec<u128>) {
    (decisions.len(), decisions.iter().map(|decision| decision.value).collect())
}

/// Variants of `decisions` that differ from `index` on, boldest first. A rough pass only tries a few
/// deletions of moves.
fn simplifications(
    decisions: &[Decision],
    index: usize,
    is_rough: bool,
) -> impl Iterator<Item = Vec<Decision>> {
    let Decision { site, value, is_move, .. } = decisions[index];
    let later: Vec<usize> =
        (index + 1..decisions.len()).filter(|&other| decisions[other].site == site).collect();
    let mut turns: Vec<usize> =
        std::iter::successors(Some(later.len()), |n| Some(n / 2)).take_while(|&n| n > 0).collect();
    // Some turns only matter in pairs, such as a push and its pop.
    if later.len() >= 2 && !turns.contains(&2) {
        turns.push(2);
    }
    if is_rough {
        turns = [64, 16, 4, 1].into_iter().filter(|&n| is_move && n <= later.len()).collect();
    }
    let deletions =
        turns.into_iter().map(move |n| [&decisions[..index], &decisions[later[n - 1]..]].concat());
    let smaller = [0, 1, 2].into_iter().filter(move |&smaller| !is_rough && smaller < value).map(
        move |value| {
            let mut changed = decisions.to_vec();
            changed[index].value = value;
            changed
        },
    );
    deletions.chain(smaller)
}

/// Repeats decisions site by site, so that a deletion at one site does not shift the others.
struct Replay<'a> {
    program: &'a Program,
    tolerated: &'a [SpanId],
    queues: FxHashMap<Site, VecDeque<u128>>,
    made: Vec<Decision>,
}

impl<'a> Replay<'a> {
    fn of(program: &'a Program, decisions: &[Decision], tolerated: &'a [SpanId]) -> Replay<'a> {
        let mut queues: FxHashMap<Site, VecDeque<u128>> = FxHashMap::default();
        for decision in decisions {
            queues.entry(decision.site).or_default().push_back(decision.value);
        }
        Replay { program, tolerated, queues, made: Vec::new() }
    }

    fn next(&mut self, site: Site, is_move: bool) -> u128 {
        let value = self.queues.get_mut(&site).and_then(VecDeque::pop_front).unwrap_or(0);
        self.made.push(Decision { site, value, is_move, kind: None, count: 0, size: 0 });
        value
    }
}

impl Environment for Replay<'_> {
    fn tolerates(&mut self, place: SpanId) -> bool {
        is_tolerated(self.program, self.tolerated, place)
    }

    fn choose(&mut self, site: Site, kind: ChoiceKind, count: usize) -> usize {
        self.next(site, kind == ChoiceKind::Repeat && count > 2) as usize
    }

    fn input(&mut self, site: Site, _size: u8) -> u128 {
        self.next(site, false)
    }
}
