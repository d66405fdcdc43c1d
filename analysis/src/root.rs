//! Checks one root: runs it, tries to prove it, and looks harder for whatever stays open.

use std::cell::Cell;

use shapecheck_ir::FunctionId;

use crate::Techniques;
use crate::confirm::{Explorer, Witness};
use crate::facts::Facts;
use crate::learn::{HeapGraph, Roles};
use crate::prove::{Precision, Proof, Refinement, Settings, prove};

/// Most proofs need far less. An attempt at the wrong precision may need far more, so both are
/// tried briefly before either gets the whole budget.
const BRIEF_STEPS: u64 = 4_000_000;
const FULL_STEPS: u64 = 240_000_000;
/// A fault often tangles the heap beyond any definition, and the user has work to do anyway.
const STEPS_AFTER_A_FAULT: u64 = 40_000_000;

const EXHAUSTION_STEPS: u64 = 40_000_000;

pub struct RootResult {
    pub proof: Proof,
    pub witnesses: Vec<Witness>,
    pub attempts: u32,
}

pub fn check_root(facts: &Facts<'_>, root: FunctionId, techniques: Techniques) -> RootResult {
    let mut explorer = Explorer::new(facts, root);
    let mut samples = Vec::new();
    let pointer_size = facts.program.target.pointer_size;
    explorer.sample(&mut |memory| samples.push(HeapGraph::of_memory(memory, pointer_size)));
    let mut roles = Roles::default();
    roles.learn(&samples);
    let attempts = Cell::new(0);
    let run = |settings| {
        attempts.set(attempts.get() + 1);
        prove(facts, root, roles.clone(), settings)
    };
    let attempt = |precision, steps| {
        let settings = Settings::new(precision, steps, techniques);
        let proof = run(settings);
        if !(proof.was_decomposed || proof.forgot_links)
            || proof.is_complete() && proof.alarms.is_empty()
        {
            return proof;
        }
        let whole = run(Settings { decomposes: false, forgets_links: false, ..settings });
        if proof.weakness() < whole.weakness() { proof } else { whole }
    };

    let mut coarse = attempt(Precision::Coarse, BRIEF_STEPS);
    let may_gain = |proof: &Proof, explorer: &Explorer<'_>| {
        proof.is_imprecise || explorer.leaves_alarms_open(proof)
    };
    let mut fine = may_gain(&coarse, &explorer).then(|| attempt(Precision::Fine, BRIEF_STEPS));
    if let Some(proof) =
        fine.take_if(|fine| fine.is_complete() && !explorer.leaves_alarms_open(fine))
    {
        return RootResult {
            proof,
            witnesses: explorer.into_witnesses(),
            attempts: attempts.get(),
        };
    }

    explorer.search(&coarse);
    let is_faulty = explorer.has_witness();
    if !is_faulty && may_gain(&coarse, &explorer) {
        let refinements = [
            (Refinement::Exhaustion, Precision::Fine, EXHAUSTION_STEPS, explorer.seems_finite()),
            (Refinement::Stretches, Precision::Fine, BRIEF_STEPS, !coarse.ran_out),
            (Refinement::Signs, Precision::Coarse, 4 * BRIEF_STEPS, coarse.may_overflow),
        ];
        for (refinement, precision, steps, _) in refinements.into_iter().filter(|way| way.3) {
            let settings = Settings::new(precision, steps, techniques);
            let proof = run(Settings {
                refinement: Some(refinement),
                decomposes: false,
                forgets_links: false,
                ..settings
            });
            if proof.is_complete() && proof.alarms.is_empty() {
                return RootResult { proof, witnesses: Vec::new(), attempts: attempts.get() };
            }
        }
    }
    if coarse.ran_out {
        coarse =
            attempt(Precision::Coarse, if is_faulty { STEPS_AFTER_A_FAULT } else { FULL_STEPS });
    }
    if !is_faulty
        && !coarse.ran_out
        && may_gain(&coarse, &explorer)
        && fine.as_ref().is_some_and(|fine| fine.ran_out)
    {
        fine = Some(attempt(Precision::Fine, FULL_STEPS / 2));
    }
    let proof = fine.filter(|fine| fine.weakness() < coarse.weakness()).unwrap_or(coarse);
    RootResult { proof, witnesses: explorer.into_witnesses(), attempts: attempts.get() }
}
