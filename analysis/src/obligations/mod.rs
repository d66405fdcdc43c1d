//! Discharges the obligations of one root, and finds their invariants as it goes.
//!
//! Guarantees that, at the end, each obligation has either failed or been proved from all of the final
//! invariants, which cover all that it consumes. So an invariant holds of every real value unless an
//! obligation that establishes it has failed, and [`Discharge::blockers`] names those.
//!
//! The order of work depends only on the obligations and their results, never on threads or on the
//! cache. An edit that leaves the invariants as they were replays the same steps, and all but the
//! edited obligation are found in the cache.

mod blockers;
mod held;
mod tasks;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shapecheck_infer::{Catalogue, Roles};
use shapecheck_ir::references::Item;
use shapecheck_ir::{Obligation, Role, SourceFunctionId, Text};
use shapecheck_logic::Grammar;
use shapecheck_prove::{
    Alarm, Discharge, Progress, Proof, Settings, Task, TypeInvariant, add_alarm,
};

pub use self::tasks::Tasks;

/// How many obligations that may weaken an invariant run side by side. If two do, the second is
/// repeated. It is not the number of threads, which must not change the result.
const BATCH: usize = 6;
/// Each obligation that spends its budget in vain halves that of the next, down to this share. The
/// trouble is then mostly in the invariant, which they all start from.
const LEAST_SHARE: u64 = 16;
/// A function has no proof once one of its obligations has run out of steps, so its others get only these.
const STEPS_IN_VAIN: u64 = 200_000;
/// Two obligations can feed each other new states, each turn well within its budget.
const BUDGETS_FOR_ALL_TURNS: u64 = 2;

/// Its depth, and whether it leaves its context, has arguments to produce, and has weakened nothing.
type Stage = (usize, bool, bool, bool);

/// An obligation under way.
struct Pending<'p> {
    obligation: &'p Obligation,
    /// The invariants that its code produces from, each with the version that it was last given.
    produces: BTreeMap<Text, u32>,
    consumes: BTreeSet<Text>,
    /// The version of its start that it has been proved from.
    seen: u32,
    /// When it last ran, counting batches from 1.
    turn: u32,
    has_weakened: bool,
    /// When it is due, if it has something new to be proved from.
    stage: Option<Stage>,
    steps: u64,
    discharge: Discharge,
}

struct Fixpoint<'f> {
    tasks: &'f Tasks<'f>,
    pending: Vec<Pending<'f>>,
    invariants: BTreeMap<Text, TypeInvariant>,
    /// How many steps of a caller it takes to come by a value of each invariant.
    depths: BTreeMap<Text, usize>,
    /// What the obligations have in common.
    proof: Proof,
}

/// Obligations of the operations named in `culprits` count as failed, and add nothing to any invariant.
/// The proof is abandoned at an alarm that `is_fatal`.
pub fn discharge(
    tasks: &Tasks<'_>,
    roles: &Roles,
    settings: Settings,
    culprits: &BTreeSet<Text>,
    is_fatal: &dyn Fn(&Alarm) -> bool,
) -> Proof {
    let obligations = &tasks.facts.program.roots[0].obligations;
    let pending: Vec<_> = obligations.iter().map(|it| Pending::new(tasks, it, culprits)).collect();
    let (depths, invariants, proof) = (depths(&pending), BTreeMap::new(), Proof::default());
    let mut fixpoint = Fixpoint { tasks, pending, invariants, depths, proof };
    (0..obligations.len()).for_each(|index| fixpoint.schedule(index));
    let (mut steps, mut lost) = (settings.steps, BTreeSet::new());
    for turn in 1.. {
        let batch = fixpoint.next_batch();
        if batch.is_empty() {
            break;
        }
        let given: Vec<Task> = batch.iter().map(|&index| fixpoint.task(index)).collect();
        let run = |(&index, task): (&usize, &Task)| {
            let all = BUDGETS_FOR_ALL_TURNS.saturating_mul(settings.steps);
            let pending = &fixpoint.pending[index];
            let most = if lost.contains(&pending.purpose()) { STEPS_IN_VAIN } else { u64::MAX };
            let steps = steps.min(most).min(all.saturating_sub(pending.steps));
            tasks.run(task, roles, Settings { steps, ..settings })
        };
        let results: Vec<Progress> =
            batch.par_iter().zip(&given).with_max_len(1).map(run).collect();
        for ((index, task), progress) in batch.into_iter().zip(given).zip(results) {
            if progress.proof.alarms.iter().any(is_fatal) {
                return Proof::abandoned("a fault is left".into());
            }
            let pending = &fixpoint.pending[index];
            if progress.proof.ran_out && !pending.obligation.is_guessed {
                lost.insert(pending.purpose());
            }
            if progress.proof.ran_out && !pending.consumes.is_empty() {
                steps = (steps / 2).max(settings.steps / LEAST_SHARE);
            }
            fixpoint.pending[index].turn = turn;
            let weakened: Vec<Text> = progress.weakened.keys().cloned().collect();
            fixpoint.commit(index, &task, progress);
            for other in if weakened.is_empty() { index..index + 1 } else { 0..obligations.len() } {
                if other == index
                    || fixpoint.pending[other].premises().any(|it| weakened.contains(it))
                {
                    fixpoint.schedule(other);
                }
            }
        }
    }
    fixpoint.conclude()
}

impl<'p> Pending<'p> {
    fn new(
        tasks: &Tasks<'_>,
        obligation: &'p Obligation,
        culprits: &BTreeSet<Text>,
    ) -> Pending<'p> {
        let functions = &tasks.facts.program.functions;
        let (mut produces, mut consumes) = (BTreeMap::new(), BTreeSet::new());
        for function in tasks.facts.proof_reach(obligation.function).filter_map(Item::function) {
            match &functions[function].role {
                Role::Produce { invariant, .. } => _ = produces.insert(invariant.clone(), 0),
                Role::Consume(invariant) => _ = consumes.insert(invariant.clone()),
                _ => {}
            }
        }
        let role = &functions[obligation.function].role;
        let is_culprit = matches!(role, Role::Operation(name) if culprits.contains(name));
        let discharge =
            Discharge { is_culprit, is_guessed: obligation.is_guessed, ..Discharge::default() };
        Pending {
            obligation,
            produces,
            consumes,
            seen: 0,
            turn: 0,
            has_weakened: false,
            stage: None,
            steps: 0,
            discharge,
        }
    }

    /// The function that it is for, and whether it calls that.
    fn purpose(&self) -> (SourceFunctionId, bool) {
        (self.obligation.source, self.obligation.calls_source)
    }

    /// The invariants that its proof takes for granted.
    fn premises(&self) -> impl Iterator<Item = &Text> {
        self.obligation.start.iter().chain(self.produces.keys())
    }
}

fn depths(pending: &[Pending<'_>]) -> BTreeMap<Text, usize> {
    let mut depths: BTreeMap<Text, usize> = BTreeMap::new();
    for depth in 1.. {
        let is_ready =
            |it: &&Pending<'_>| it.obligation.start.iter().all(|name| depths.contains_key(name));
        let reached = pending.iter().filter(is_ready).flat_map(|it| &it.consumes);
        let new: Vec<Text> = reached.filter(|name| !depths.contains_key(*name)).cloned().collect();
        if new.is_empty() {
            break;
        }
        depths.extend(new.into_iter().map(|name| (name, depth)));
    }
    depths
}

impl Fixpoint<'_> {
    fn version(&self, name: &Text) -> u32 {
        self.invariants.get(name).map_or(0, TypeInvariant::version)
    }

    fn has_new_arguments(&self, pending: &Pending<'_>) -> bool {
        pending.produces.iter().any(|(name, &version)| version < self.version(name))
    }

    fn is_stale(&self, pending: &Pending<'_>) -> bool {
        !pending.discharge.is_given_up()
            && match &pending.obligation.start {
                Some(start) => {
                    let version = self.version(start);
                    pending.seen < version || version > 0 && self.has_new_arguments(pending)
                }
                None => pending.turn == 0 || self.has_new_arguments(pending),
            }
    }

    /// An owner's invariant settles before those of its borrowers, and all settle before the
    /// obligations that can weaken none. So most obligations run once, from the final states.
    fn schedule(&mut self, index: usize) {
        let pending = &self.pending[index];
        let start = pending.obligation.start.as_ref();
        let depth = start.map_or(Some(0), |name| self.depths.get(name).copied());
        let loops = start.is_some_and(|name| pending.consumes.contains(name));
        let stage = match depth.filter(|_| !pending.consumes.is_empty()) {
            Some(depth) => (depth, !loops, !pending.produces.is_empty(), !pending.has_weakened),
            None => (usize::MAX, false, false, true),
        };
        self.pending[index].stage = self.is_stale(pending).then_some(stage);
    }

    fn next_batch(&self) -> Vec<usize> {
        let Some(first) = self.pending.iter().filter_map(|it| it.stage).min() else {
            return Vec::new();
        };
        let mut stale: Vec<usize> = (0..self.pending.len())
            .filter(|&index| self.pending[index].stage == Some(first))
            .collect();
        stale.sort_by_key(|&index| self.pending[index].turn);
        match first {
            (usize::MAX, ..) => {}
            (.., false) => stale.truncate(1),
            _ => stale.truncate(BATCH),
        }
        stale
    }

    fn task(&self, index: usize) -> Task {
        let pending = &self.pending[index];
        let Obligation { function, start, only_reads, .. } = pending.obligation.clone();
        let must_only_read = start.iter().any(|it| pending.obligation.establishes.contains(it));
        let seen = if self.has_new_arguments(pending) { 0 } else { pending.seen };
        let names = pending.premises().chain(&pending.consumes);
        let given =
            |name: &Text| (name.clone(), self.invariants.get(name).cloned().unwrap_or_default());
        let (start, invariants) = (start.map(|name| (name, seen)), names.map(given).collect());
        Task { function, start, only_reads, must_only_read, invariants }
    }

    fn commit(
        &mut self,
        index: usize,
        task: &Task,
        Progress { proof, weakened, has_written }: Progress,
    ) {
        let is_outdated =
            weakened.keys().any(|name| task.invariants[name].version() < self.version(name));
        let pending = &mut self.pending[index];
        if !pending.obligation.is_guessed {
            self.proof.absorb_signs_of(&proof);
        }
        pending.steps += proof.stats.steps;
        pending.consumes.extend(pending.obligation.start.clone().filter(|_| has_written));
        let discharge = &mut pending.discharge;
        for alarm in proof.alarms {
            add_alarm(self.tasks.facts.program, &mut discharge.alarms, alarm);
        }
        discharge.abandoned = proof.abandoned;
        discharge.left_out.extend(proof.left_out);
        discharge.assumptions.extend(proof.assumptions);
        discharge.has_returned |= proof.has_returned;
        discharge.was_entered = true;
        discharge.leaves_shared |= proof.leaves_shared;
        if pending.premises().next().is_none() && pending.consumes.is_empty() {
            self.proof.shapes.extend(proof.shapes);
        }
        pending.has_weakened |= !weakened.is_empty();
        if pending.discharge.is_given_up() {
            return;
        }
        if is_outdated {
            // It stays stale, and is proved again from the invariant as it is now.
            pending.turn = 0;
            return;
        }
        for (name, version) in &mut pending.produces {
            *version = task.invariants[name].version();
        }
        if let Some((start, _)) = &task.start {
            pending.seen = weakened.get(start).unwrap_or(&task.invariants[start]).version();
        }
        for (name, invariant) in weakened {
            log::info!(
                "{name} is weakened by {}",
                self.tasks.facts.program.functions[task.function].name
            );
            self.invariants.insert(name, invariant);
        }
    }

    fn conclude(mut self) -> Proof {
        blockers::propagate(&mut self.pending);
        for (name, invariant) in &mut self.invariants {
            let held = held::functions(self.tasks.facts, invariant);
            for pending in self.pending.iter_mut().filter(|it| it.premises().any(|it| it == name)) {
                pending.discharge.held.extend(&held);
            }
        }
        let (mut catalogue, mut grammar) = (Catalogue::default(), Grammar::default());
        for (name, invariant) in
            self.invariants.iter().filter(|_| log::log_enabled!(log::Level::Info))
        {
            invariant.import(&mut grammar).iter().for_each(|state| log::info!("{name}: {state}"));
        }
        for state in self
            .invariants
            .values()
            .flat_map(|it| it.import(&mut grammar).into_iter())
            .collect::<Vec<_>>()
        {
            if state.roots.len() <= 1 {
                catalogue.note(&state, 0, &grammar);
            }
        }
        if !self.invariants.is_empty() {
            self.proof.shapes = catalogue.shapes(&mut grammar);
        }
        for Pending { discharge, .. } in self.pending {
            for alarm in discharge.alarms.iter().filter(|_| !discharge.is_guessed) {
                add_alarm(self.tasks.facts.program, &mut self.proof.alarms, alarm.clone());
            }
            self.proof.obligations.push(discharge);
        }
        self.proof
    }
}
