//! Checks one root: runs it, tries to prove it, and looks harder for whatever stays open.

use std::collections::BTreeSet;

use shapecheck_infer::{HeapGraph, Heuristics, Roles, stated_members};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Code, FunctionId, Program, Role, Root, Text};
use shapecheck_prove::{Alarm, Precision, Proof, Refinement, Settings, prove};
use shapecheck_refute::{Explorer, Suspicions, Witness};

use crate::Techniques;
use crate::allowance::Allowance;
use crate::obligations::{Tasks, discharge};

/// Most proofs need far less. An attempt at the wrong precision may need far more, so both are
/// tried briefly before either gets the whole budget.
const BRIEF_STEPS: u64 = 4_000_000;
/// A long program is given enough to pass through all its functions.
const BRIEF_STEPS_PER_FUNCTION: u64 = 10_000;
/// A proof that took more is not tried again at a finer precision.
const COSTLY_STEPS: u64 = 120_000_000;
/// A fault often tangles the heap beyond any definition, and the user has work to do anyway.
const STEPS_AFTER_A_FAULT: u64 = 24_000_000;
const MIDDLE_STEPS: u64 = 60_000_000;

const EXHAUSTION_STEPS: u64 = 40_000_000;

/// An instance that only runs try gets this part of a search.
const SEARCHES_PER_SAMPLE: u64 = 6;

const FURTHER_SAMPLINGS: u32 = 16;
const FEW_OBLIGATIONS: usize = 12;
/// Each costs one more attempt.
const MOST_SUSPECTS: usize = 2;

pub struct RootResult {
    pub proof: Proof,
    pub witnesses: Vec<Witness>,
    pub attempts: u32,
}

/// All that the result of a root depends on besides its code.
#[derive(Debug)]
pub struct Start {
    pub techniques: Techniques,
    pub allowance: Allowance,
    /// The operations that were seen to spoil another case of its type. A case with symbols has no runs to show that.
    pub culprits: BTreeSet<Text>,
}

/// The operations that a proof of `root` has left out.
pub fn culprits_of(program: &Program, root: &Root, proof: &Proof) -> BTreeSet<Text> {
    let left_out = root.obligations.iter().zip(&proof.obligations).filter(|it| it.1.is_culprit);
    left_out.filter_map(|it| operation_name(program, it.0.function)).collect()
}

fn operation_name(program: &Program, function: FunctionId) -> Option<Text> {
    if let Role::Operation(name) = &program.functions[function].role {
        Some(name.clone())
    } else {
        None
    }
}

/// Checks the first root of the tasks' program.
pub fn check_root(tasks: &Tasks<'_>, start: &Start) -> RootResult {
    let Start { techniques, allowance, .. } = *start;
    let (facts, root) = (tasks.facts, tasks.facts.program.roots[0].function);
    let mut explorer = Explorer::new(facts, root);
    if facts.program.roots[0].is_sample(facts.program) {
        explorer.sample(&mut |_| {});
        explorer.search(&Suspicions::default(), |steps| {
            allowance.steps_of_runs(steps / SEARCHES_PER_SAMPLE)
        });
        return RootResult {
            proof: Proof::default(),
            witnesses: explorer.into_witnesses(),
            attempts: 0,
        };
    }
    let mut check = Check {
        facts,
        tasks,
        culprits: start.culprits.clone(),
        suspects: BTreeSet::new(),
        acquitted: BTreeSet::new(),
        root,
        techniques,
        explorer,
        samples: Vec::new(),
        roles: Roles::default(),
        attempts: 0,
        lost_track: false,
        allowance,
    };
    let mut proof = check.best_proof();
    let is_clean = proof.weakness() == Proof::default().weakness();
    debug_assert!(!is_clean || !check.explorer.has_witness(), "a run contradicts a proof");
    // No finer cases mend a proof that did not end, and coarse ones often lose a block.
    let is_cut_short = proof.ran_out || proof.lost_track || proof.abandoned.is_some();
    // What follows a doubt rests on values that the proof has made up.
    // Those may have gone into an invariant, too.
    let doubts = Vec::from_iter(
        proof.obligations.iter().map(|it| it.alarms.iter().any(|it| it.is_imprecise)),
    );
    for (discharge, &own) in proof.obligations.iter_mut().zip(&doubts) {
        let has_doubt = own || discharge.blockers.iter().any(|&it| doubts[it]);
        discharge.alarms.iter_mut().for_each(|it| it.is_imprecise |= has_doubt);
    }
    let nested = proof.obligations.iter_mut().flat_map(|discharge| &mut discharge.alarms);
    for alarm in proof.alarms.iter_mut().chain(nested).filter(|_| is_cut_short) {
        alarm.is_imprecise |= alarm.fault.code() == Code::MemoryLeak;
    }
    RootResult { proof, witnesses: check.explorer.into_witnesses(), attempts: check.attempts }
}

/// Whether a proof came to its end only at such cost that a finer one would not.
fn is_costly(proof: &Proof) -> bool {
    !proof.ran_out && proof.stats.steps > COSTLY_STEPS
}

struct Check<'f> {
    facts: &'f Facts<'f>,
    tasks: &'f Tasks<'f>,
    /// The operations that attempts leave out.
    culprits: BTreeSet<Text>,
    /// Those that are left out on trial.
    suspects: BTreeSet<Text>,
    /// The sets of them that have been tried.
    acquitted: BTreeSet<BTreeSet<Text>>,
    root: FunctionId,
    techniques: Techniques,
    explorer: Explorer<'f>,
    allowance: Allowance,
    samples: Vec<HeapGraph>,
    roles: Roles,
    attempts: u32,
    /// Whether an attempt lost track of a pointer, perhaps one that it kept from a recursive call.
    lost_track: bool,
}

impl Check<'_> {
    /// Goes from the cheapest attempt to the costliest, and stops at one that leaves nothing open.
    fn best_proof(&mut self) -> Proof {
        let mut coarse = self.first_attempt();
        // Finer cases may end a small proof sooner, but never one with many obligations.
        let is_large = coarse.ran_out && coarse.duties().count() > FEW_OBLIGATIONS;
        let mut fine = (self.may_gain(&coarse) && !is_large)
            .then(|| self.attempt(Precision::Fine, BRIEF_STEPS));
        if let Some(proof) = fine.take_if(|fine| fine.is_complete() && !self.may_gain(fine)) {
            return proof;
        }

        if !coarse.ran_out || !coarse.alarms.is_empty() {
            self.search(&coarse);
        }
        if let Some(proof) = self.without_culprits(&coarse) {
            return proof;
        }
        if coarse.ran_out {
            coarse = self.long_attempt();
            self.search(&coarse);
            if let Some(proof) = self.without_culprits(&coarse) {
                return proof;
            }
        }

        if !self.explorer.has_witness() && self.may_gain(&coarse) && !is_costly(&coarse) {
            if let Some(proof) = self.refine(&coarse) {
                return proof;
            }
            if !coarse.ran_out && fine.as_ref().is_some_and(|fine| fine.ran_out) {
                let steps = self.allowance.most() / 2;
                let settings = Settings { steps, ..self.settings(Precision::Fine, 0) };
                fine = Some(self.attempt_with(settings));
            }
        }
        fine.filter(|fine| fine.weakness() < coarse.weakness()).unwrap_or(coarse)
    }

    /// A method that leaves a dangling pointer behind would cost all that follow it their proofs. If
    /// the confirmed faults are gone without such a method, it is what is wrong.
    fn without_culprits(&mut self, spoilt: &Proof) -> Option<Proof> {
        (!spoilt.obligations.is_empty()).then_some(())?;
        let suspects: Vec<Text> = self
            .explorer
            .culprits()
            .into_iter()
            .chain(self.leaking_constructor())
            .take(MOST_SUSPECTS)
            .collect();
        log::info!("of {:?}, the first are left out in turn", self.explorer.culprits());
        let alone = suspects.iter().map(|it| BTreeSet::from([it.clone()]));
        for culprits in alone.chain([suspects.iter().cloned().collect()]) {
            if culprits.is_empty() || !self.acquitted.insert(culprits.clone()) {
                continue;
            }
            self.suspects = culprits;
            let proof = self.attempt(Precision::Coarse, self.allowance.most());
            let others =
                || spoilt.obligations.iter().zip(&proof.obligations).filter(|it| !it.1.is_culprit);
            let is_cure = proof.abandoned.is_none()
                && others().filter(|it| !it.1.holds()).count()
                    < others().filter(|it| !it.0.holds()).count();
            if is_cure {
                return Some(proof);
            }
        }
        self.suspects.clear();
        None
    }

    /// The one constructor, of several, whose arguments are all that runs have leaked. The values that it makes
    /// hold more than they know of.
    fn leaking_constructor(&self) -> Option<Text> {
        let program = self.facts.program;
        let leaks = self.explorer.faults().filter(|it| it.0 == Code::MemoryLeak);
        let sources: BTreeSet<_> = leaks.map(|it| program.spans[it.1?].function).collect();
        let source = (*sources.first().filter(|_| sources.len() == 1)?)?;
        let constructors = || program.roots[0].obligations.iter().filter(|it| it.start.is_none());
        let own = constructors().find(|it| it.source == source)?;
        constructors().find(|it| it.source != source && it.establishes == own.establishes)?;
        operation_name(program, own.function)
    }

    fn first_attempt(&mut self) -> Proof {
        self.learn(1);
        let functions = &self.facts.program.functions;
        let is_program = functions[self.root].role == Role::Ordinary
            && self.facts.operations_near(self.root) == 0;
        let length = if is_program { functions.len() as u64 } else { 0 };
        let steps = BRIEF_STEPS.max(length * BRIEF_STEPS_PER_FUNCTION);
        let coarse = self.attempt(Precision::Coarse, steps);
        // A pointer that few runs make may have been missed, or mistaken.
        if self.may_gain(&coarse) && self.learn(FURTHER_SAMPLINGS) {
            return self.attempt(Precision::Coarse, steps);
        }
        coarse
    }

    /// With no sign of a fault, a longer proof is likelier to pay than a search. So the proof pauses
    /// for the search only at its first alarm, or when it has become long.
    fn long_attempt(&mut self) -> Proof {
        let after_a_fault = self.allowance.steps(STEPS_AFTER_A_FAULT);
        // The fault of one obligation is no reason to give up on the others.
        let is_tangled =
            self.explorer.has_witness() && self.facts.program.roots[0].obligations.is_empty();
        let steps = if is_tangled { after_a_fault } else { self.allowance.most() };
        self.attempt_with(Settings {
            pause: Some(self.allowance.steps(MIDDLE_STEPS)),
            steps,
            ..self.settings(Precision::Coarse, 0)
        })
    }

    /// Samples some more heaps. Returns whether they changed the role of a field.
    fn learn(&mut self, rounds: u32) -> bool {
        let pointer_size = self.facts.program.target.pointer_size;
        for _ in 0..rounds {
            self.explorer.sample(&mut |memory| {
                self.samples.push(HeapGraph::of_memory(memory, pointer_size))
            });
        }
        let mut roles = Roles::default();
        roles.learn(&self.samples);
        stated_members(self.facts.program).for_each(|field| roles.prefer_member(field));
        log::debug!("{} samples give {roles:?}", self.samples.len());
        std::mem::replace(&mut self.roles, roles) != self.roles
    }

    fn search(&mut self, proof: &Proof) {
        let obligations = self.facts.program.roots[0].obligations.iter().zip(&proof.obligations);
        let failed = obligations.filter(|it| !it.1.holds() && !it.1.is_guessed);
        let suspicions = Suspicions {
            faults: proof
                .alarms
                .iter()
                .map(|it| (it.fault.code(), it.stack.last().copied()))
                .collect(),
            has_warning: proof.alarms.iter().any(|it| !it.is_imprecise),
            // A proof stops at a fault, which a run may get past or avoid.
            is_exhaustive: proof.is_complete()
                && proof.duties().all(|it| it.was_entered || proof.alarms.is_empty()),
            failed_obligations: failed.map(|it| it.0.function).collect(),
            hints: Vec::from_iter(proof.hints.iter().copied()),
        };
        self.explorer.search(&suspicions, |steps| self.allowance.steps_of_runs(steps));
    }

    fn has_confirmed(&self, alarm: &Alarm) -> bool {
        self.explorer.has_confirmed(alarm.fault.code(), alarm.stack.last().copied())
    }

    fn may_gain(&self, proof: &Proof) -> bool {
        proof.is_imprecise
            || proof.lost_track
            || !proof.alarms.iter().all(|it| self.has_confirmed(it))
    }

    fn attempt(&mut self, precision: Precision, steps: u64) -> Proof {
        self.attempt_with(self.settings(precision, steps))
    }

    fn settings(&self, precision: Precision, steps: u64) -> Settings {
        let obligations = self.facts.program.roots[0].obligations.iter().map(|it| it.function);
        let follows_text = obligations.chain([self.root]).any(|it| self.facts.asks_for_text(it));
        let settings = Settings::new(precision, self.allowance.steps(steps), self.techniques);
        Settings { follows_text, ..settings }
    }

    /// What decomposition and the dropping of stale links cannot prove is tried again without them.
    fn attempt_with(&mut self, settings: Settings) -> Proof {
        let proof = self.run(settings);
        // Whole states cost more, so they are no cure for a spent budget.
        let is_open = proof.abandoned.is_some() || self.may_gain(&proof);
        if !(proof.was_decomposed || proof.forgot_links || proof.forgot_values)
            || proof.ran_out
            || !is_open
            || is_costly(&proof)
        {
            return proof;
        }
        let whole = self.run(proof.cautious_settings(settings));
        if proof.is_better_than(&whole) {
            Proof { ran_out: proof.ran_out || whole.ran_out, ..proof }
        } else {
            whole
        }
    }

    /// A proof with no alarm, by a refinement that suits what `coarse` met.
    fn refine(&mut self, coarse: &Proof) -> Option<Proof> {
        let refinements = [
            (
                Refinement::Exhaustion,
                Precision::Fine,
                EXHAUSTION_STEPS,
                coarse.obligations.len() <= 1 && self.is_run() && self.explorer.seems_finite(),
            ),
            (Refinement::Stretches, Precision::Fine, BRIEF_STEPS, !coarse.ran_out),
            (
                Refinement::Signs,
                Precision::Coarse,
                BRIEF_STEPS + 2 * coarse.stats.steps,
                coarse.may_overflow && !coarse.ran_out,
            ),
        ];
        refinements.into_iter().filter(|way| way.3).find_map(|(refinement, precision, steps, _)| {
            let settings = self.settings(precision, steps).cautious();
            let proof = self.run(Settings { refinement: Some(refinement), ..settings });
            // Code that only an overflow leads to, as after `for (i = 1; i; i++)`, must not go unchecked.
            let skips_code =
                refinement == Refinement::Signs && !coarse.reached.is_subset(&proof.reached);
            (proof.is_complete() && proof.alarms.is_empty() && !skips_code).then_some(proof)
        })
    }

    /// Whether runs take the steps that proofs do. None takes one whose const parameter is a symbol.
    fn is_run(&self) -> bool {
        let obligations = &self.facts.program.roots[0].obligations;
        obligations
            .iter()
            .all(|it| self.facts.reach(self.root).any(|item| item.function() == Some(it.function)))
    }

    /// An assertion that fails only after an allocation has is no fault.
    fn run(&mut self, settings: Settings) -> Proof {
        let mut proof = self.run_once(settings);
        let is_assertion = |alarm: &Alarm| alarm.fault.code() == Code::AssertionFailure;
        let is_open = |alarm: &Alarm| is_assertion(alarm) && !self.has_confirmed(alarm);
        if proof.may_lack_memory && proof.is_complete() && proof.alarms.iter().any(is_open) {
            let other = self.run_once(Settings { has_memory: true, ..settings });
            if other.is_complete() && other.obligations.iter().all(|it| !it.is_given_up()) {
                let stays = |alarm: &Alarm| {
                    !is_assertion(alarm)
                        || other
                            .alarms
                            .iter()
                            .any(|it| is_assertion(it) && it.stack.last() == alarm.stack.last())
                };
                proof.alarms.retain(stays);
                proof.obligations.iter_mut().for_each(|it| it.alarms.retain(stays));
            }
        }
        proof
    }

    fn run_once(&mut self, settings: Settings) -> Proof {
        self.attempts += 1;
        if !self.facts.program.roots[0].obligations.is_empty() {
            let settings = Settings { pause: None, ..settings };
            // If a confirmed fault is still there, the wrong operations were left out.
            let is_fatal = |alarm: &Alarm| !self.suspects.is_empty() && self.has_confirmed(alarm);
            return discharge(
                self.tasks,
                &self.roles,
                settings,
                &(&self.culprits | &self.suspects),
                &is_fatal,
            );
        }
        let descends = settings.precision == Precision::Coarse || !self.lost_track;
        let mut reconsider = || {
            self.explorer
                .search(&Suspicions::default(), |steps| self.allowance.steps_of_runs(steps));
            self.explorer.has_witness().then(|| self.allowance.steps(STEPS_AFTER_A_FAULT))
        };
        let settings = Settings { descends, ..settings };
        let guide = Heuristics::new(self.facts.program, self.roles.clone(), settings.guides_joins);
        let proof = prove(self.facts, self.root, Box::new(guide), settings, &mut reconsider);
        self.lost_track |= (proof.lost_track || proof.abandoned.is_some()) && !proof.is_imprecise;
        proof
    }
}
