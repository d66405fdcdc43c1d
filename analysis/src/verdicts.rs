//! Turns the results of all roots into findings and a verdict for each function.
//!
//! Guarantees that a function is proved only if some proof reaches it, no alarm was raised while it was
//! running, and all that it rests on is proved too.

mod blocking;
mod callers;
mod causes;
mod internal;
mod obligations;
mod reasons;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shapecheck_ir::facts::Facts;
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{Code, FunctionId, Program, Root, SourceFunctionId, SpanId};
use shapecheck_logic::merge_shapes;
use shapecheck_prove::place_text;
use shapecheck_prove::{Alarm, Proof};
use shapecheck_refute::cause;

use self::callers::Standing;
use self::causes::Causes;
use self::reasons::{Distance, Doubt, Reason};
use crate::findings::{possible_finding, shown_finding, sort_key};
use crate::referee::{Referee, Reviewed, review};
use crate::root::RootResult;
use crate::{
    CauseKind, Certainty, Finding, FunctionVerdict, Outcome, RootCause, Step, StepKind, Verdict,
};

const UNREACHED: &str = "nothing that is checked calls it, and it has no contract";

/// What the roots say about one function.
#[derive(Default)]
struct Evidence {
    is_faulty: bool,
    /// The first fault that was confirmed in it.
    fault: Option<String>,
    /// Reasons not to call it proved, the most telling first.
    doubts: BTreeSet<Reason>,
    /// It is not proved unless these are.
    rests_on: BTreeSet<SourceFunctionId>,
    assumptions: BTreeSet<String>,
    /// Whether a proof of one of its own obligations called it, and saw it return.
    was_called: bool,
    has_returned: bool,
    /// A confirmed fault that a call of it led to.
    leads_to: Option<String>,
}

struct Assembly<'a> {
    program: &'a Program,
    references: &'a References,
    /// What each root of a library calls, and those of them that are exported.
    exports: BTreeMap<FunctionId, SourceFunctionId>,
    exported: BTreeSet<SourceFunctionId>,
    /// The functions that have obligations of their own.
    entries: BTreeSet<SourceFunctionId>,
    /// The exports that are proved from the invariants of their types, and so need no proof from their own roots.
    guessed: BTreeSet<SourceFunctionId>,
    evidence: BTreeMap<SourceFunctionId, Evidence>,
    findings: BTreeMap<(SpanId, Code), Finding>,
    /// The shortest finding for each [`cause`].
    by_cause: BTreeMap<SpanId, Finding>,
}

pub fn assemble(
    facts: &Facts<'_>,
    references: &References,
    results: &[RootResult],
    referee: Option<&dyn Referee>,
) -> Outcome {
    let program = facts.program;
    let (internal, real): (Vec<_>, Vec<_>) =
        program.roots.iter().zip(results).partition(|(root, _)| root.is_internal);
    let mut outcome = assemble_roots(facts, references, &real, referee);
    if !internal.is_empty() {
        let mut alone = assemble_roots(facts, references, &internal, referee);
        alone.functions.retain(|it| !program.safe_callers.contains_key(&it.function));
        outcome = internal::weigh(outcome, alone, |span| program.spans[span].function);
    }
    outcome.functions.sort_by_key(|verdict| {
        let function = &program.source_functions[verdict.function];
        (sort_key(program, function.span), &function.name)
    });
    outcome.findings.sort_by_key(|finding| (sort_key(program, finding.span), finding.code));
    let shapes = merge_shapes(results.iter().map(|result| &result.proof.shapes[..]));
    Outcome { shapes, ..outcome }
}

fn assemble_roots(
    facts: &Facts<'_>,
    references: &References,
    results: &[(&Root, &RootResult)],
    referee: Option<&dyn Referee>,
) -> Outcome {
    let program = facts.program;
    let exports = program.library.exports.iter();
    let exports: BTreeMap<_, _> = exports
        .filter_map(|it| Some((it.caller, program.functions[it.function].source?)))
        .collect();
    let exported =
        exports.values().copied().filter(|&it| program.source_functions[it].exported).collect();
    let (evidence, findings, by_cause) = Default::default();
    let obligations = results.iter().flat_map(|(root, _)| &root.obligations);
    let entries =
        obligations.filter(|it| it.calls_source && !it.is_guessed).map(|it| it.source).collect();
    let guessed = obligations::guesses_that_hold(results);
    let mut assembly = Assembly {
        program,
        references,
        exports,
        exported,
        entries,
        guessed,
        evidence,
        findings,
        by_cause,
    };
    let judge = |&(root, result)| Standing::of(facts, root, result);
    let standings: Vec<_> = results.par_iter().with_max_len(1).map(judge).collect();
    let witnesses =
        standings.iter().flat_map(|it| it.witnesses.iter().map(|&witness| (it.root, witness)));
    let mut runs = review(program, referee, witnesses.collect());
    // That a sample does not compile says nothing of the instances that do.
    runs.retain(|it| it.review.objection.is_none() || !it.root.is_sample(program));
    let causes = Causes::new(program, results, &runs).of_all(&runs);
    runs.iter().zip(causes).for_each(|(run, cause)| assembly.add_witness(run, cause));
    for (standing, (_, result)) in standings.iter().zip(results) {
        match standing.root.obligations.is_empty() {
            true if standing.root.is_sample(program) => {}
            true => assembly.add_proof(standing, &result.proof),
            false => assembly.add_obligations(standing, &result.proof),
        }
    }
    assembly.blame_failed_callers();
    assembly.add_dependants();
    assembly.doubt_vacuous_proofs();
    assembly.doubt_partial_proofs();
    assembly.add_safe_callers();
    let blockers = assembly.root_blockers();
    let blocking: BTreeSet<_> = blockers.values().flatten().copied().collect();
    let verdict = |id| {
        let blocked_by = blockers.get(&id).cloned().unwrap_or_default();
        assembly.verdict(id, blocked_by, blocking.contains(&id))
    };
    let functions = program.source_functions.keys().filter_map(verdict).collect();
    let mut findings: Vec<_> = assembly.findings.into_values().collect();
    for (cause, finding) in assembly.by_cause {
        let is_cause = |step: &Step| step.kind == StepKind::Block && step.span == cause;
        let shows =
            |shown: &Finding| shown.code == finding.code && shown.trace.iter().any(is_cause);
        if !findings.iter().any(shows) {
            findings.push(finding);
        }
    }
    Outcome { findings, functions, ..Outcome::default() }
}

impl Assembly<'_> {
    /// The user's functions that `start` leads to, except through those in `trusted`.
    fn reach(&self, start: FunctionId, trusted: &[SourceFunctionId]) -> BTreeSet<SourceFunctionId> {
        // An export with a root of its own is proved for the callers that its assumptions describe.
        let own = self.exports.get(&start);
        let is_trusted = |source: SourceFunctionId| {
            trusted.contains(&source)
                || own.is_some_and(|&own| own != source && self.exported.contains(&source))
        };
        self.sources_reached(start, |item| self.source(item).is_none_or(|it| !is_trusted(it)))
    }

    fn sources_reached(
        &self,
        start: FunctionId,
        enter: impl Fn(Item) -> bool,
    ) -> BTreeSet<SourceFunctionId> {
        let reached = self.references.reach(Item::Function(start), enter);
        reached.into_iter().filter_map(|item| self.source(item)).collect()
    }

    fn source(&self, item: Item) -> Option<SourceFunctionId> {
        self.program.functions[item.function()?].source
    }

    /// The function that a root is for, unless it is for a type.
    fn entry(&self, root: &Root) -> Option<SourceFunctionId> {
        self.exports.get(&root.function).copied().or(self.program.functions[root.function].source)
    }

    /// For a root that is proved as a whole.
    fn add_proof(&mut self, standing: &Standing<'_>, proof: &Proof) {
        let root = standing.root;
        let (home, reached) = (self.entry(root), self.reach(root.function, &root.trusts));
        if standing.export.and(home).is_some_and(|it| self.guessed.contains(&it)) {
            return;
        }
        for &function in &reached {
            let assumptions = proof.assumptions.iter().map(|it| it.to_string());
            self.evidence.entry(function).or_default().assumptions.extend(assumptions);
        }
        let vacuous = format!("no state was found that meets the preconditions of `{}`", root.name);
        let reasons = proof.abandoned.iter().map(|why| why.to_string());
        for why in reasons.chain(standing.is_vacuous.then_some(vacuous)) {
            self.doubt_around(home, reached.iter().copied(), &not_analysed(Distance::Root, why));
        }
        proof.alarms.iter().for_each(|alarm| self.add_alarm(standing, alarm, None));
    }

    fn add_witness(
        &mut self,
        Reviewed { root, witness, review }: &Reviewed<'_>,
        broken_at: Option<SpanId>,
    ) {
        let (program, code) = (self.program, witness.failure.fault.code());
        let Some(mut finding) = shown_finding(program, witness, review) else {
            return self.doubt_all(root, code);
        };
        let running = witness.failure.stack.iter().filter_map(|&it| program.spans[it].function);
        let place = place_text(program, finding.span);
        match program.spans[finding.span].function {
            home if review.objection.is_some() => {
                let reason = format!("`{code}` could not be ruled out at {place}");
                self.doubt_around(home, running, &possible_fault(Distance::Call, reason));
                return self.add_finding(finding);
            }
            Some(function) => self.blame(function, running, &format!("the `{code}` at {place}")),
            None => self.doubt_all(root, code),
        }
        if let Some(function) = broken_at.and_then(|span| program.spans[span].function) {
            self.evidence.entry(function).or_default().is_faulty = true;
            finding.broken_at = broken_at;
        }
        if let Some(cause) = cause(program, &witness.failure)
            && self.by_cause.get(&cause).is_none_or(|known| finding.trace.len() < known.trace.len())
        {
            self.by_cause.insert(cause, finding.clone());
        }
        self.add_finding(finding);
    }

    /// `home` holds the fault, and the other functions that are running lead to it.
    fn blame(
        &mut self,
        home: SourceFunctionId,
        running: impl Iterator<Item = SourceFunctionId>,
        fault: &str,
    ) {
        let name = |id: SourceFunctionId| &*self.program.source_functions[id].name;
        for id in running {
            let evidence = self.evidence.entry(id).or_default();
            // A function that is declared inside another is part of it.
            if id == home
                || name(home).strip_prefix(name(id)).is_some_and(|it| it.starts_with("::"))
            {
                evidence.is_faulty = true;
                evidence.fault.get_or_insert_with(|| fault.into());
            } else {
                evidence.rests_on.insert(home);
                evidence.leads_to.get_or_insert_with(|| fault.into());
            }
        }
    }

    /// `caller` is the function whose obligation raised the alarm, if one did.
    fn add_alarm(
        &mut self,
        standing: &Standing<'_>,
        alarm: &Alarm,
        caller: Option<SourceFunctionId>,
    ) {
        let (program, Standing { root, witnesses, .. }) = (self.program, standing);
        let code = alarm.fault.code();
        let Some(finding) = possible_finding(program, alarm).filter(|_| !alarm.involved.is_empty())
        else {
            return self.doubt_all(root, code);
        };
        let reached = self.reach(root.function, &root.trusts);
        let (home, place) =
            (program.spans[finding.span].function, place_text(program, finding.span));
        let reason = format!("`{code}` could not be ruled out at {place}{}", standing.caveat());
        let is_own = |id: &&SourceFunctionId| standing.export.is_none() || reached.contains(id);
        let involved = alarm.involved.iter().filter(is_own).chain(self.exports.get(&root.function));
        let (checked, others): (Vec<_>, Vec<_>) =
            involved.partition(|&&id| program.source_functions[id].checked);
        let mut involved = if checked.is_empty() { others } else { checked };
        // A function with obligations of its own answers only for those.
        involved.retain(|id| caller.is_none() || !self.entries.contains(id));
        involved.extend(caller);
        let is_faulty =
            |id: &SourceFunctionId| self.evidence.get(id).is_some_and(|it| it.is_faulty);
        match home.filter(is_faulty) {
            Some(faulty) => involved.into_iter().filter(|&id| id != faulty).for_each(|id| {
                self.evidence.entry(id).or_default().rests_on.insert(faulty);
            }),
            None => self.doubt_around(home, involved, &possible_fault(Distance::Call, reason)),
        }
        // The other places where a confirmed fault may show are not causes of their own. A type has
        // several roots, and a run of any of them may have shown the cause.
        let span = finding.span;
        let is_near = |finding: &Finding| {
            finding.certainty == Certainty::Confirmed
                && (finding.code == code || finding.span == span)
                && program.spans[finding.span].function.is_some_and(|it| reached.contains(&it))
        };
        let is_explained = self.findings.values().any(is_near)
            || witnesses.iter().any(|witness| witness.failure.fault.code() == code);
        if !alarm.is_imprecise && !is_explained && standing.may_report(program, &finding) {
            self.add_finding(finding);
        }
    }

    /// What a function may call in a state that no proof has seen waits for that function.
    fn add_dependants(&mut self) {
        for (&caller, dependants) in &self.program.dependants {
            let mut doubts = self.evidence.get(&caller).into_iter().flat_map(|it| &it.doubts);
            if doubts.any(|it| it.doubt == Doubt::NotAnalysed) || self.gap(caller).is_some() {
                for &id in dependants {
                    self.evidence.entry(id).or_default().rests_on.insert(caller);
                }
            }
        }
    }

    fn doubt_unreached(&mut self, functions: Vec<SourceFunctionId>) {
        let (doubt, kind) = (Doubt::NeverMet, CauseKind::Unreached);
        self.doubt(functions, &Reason::new(doubt, kind, Distance::Own, UNREACHED.into()));
    }

    /// A fault that belongs to no function of the user's still stands in the way of a proof.
    fn doubt_all(&mut self, root: &Root, code: Code) {
        let reason = format!("`{code}` could not be ruled out in code that `{}` runs", root.name);
        self.doubt(self.reach(root.function, &[]), &possible_fault(Distance::Root, reason));
    }

    fn add_finding(&mut self, finding: Finding) {
        let rank =
            |finding: &Finding| (finding.certainty, finding.replay.is_none(), finding.trace.len());
        let key = (finding.span, finding.code);
        if self.findings.get(&key).is_none_or(|known| rank(&finding) < rank(known)) {
            self.findings.insert(key, finding);
        }
    }

    /// A function with no unsafe code is listed when others wait for it, or nothing else would show
    /// its possible fault.
    fn verdict(
        &self,
        id: SourceFunctionId,
        mut blocked_by: Vec<SourceFunctionId>,
        is_blocking: bool,
    ) -> Option<FunctionVerdict> {
        let function = &self.program.source_functions[id];
        let evidence = self.evidence.get(&id);
        let doubt = evidence.and_then(|it| it.doubts.first());
        let is_listed =
            |doubt: Doubt| function.checked || is_blocking || doubt == Doubt::PossibleFault;
        let verdict = match (evidence, &function.gap, doubt) {
            (Some(evidence), ..) if evidence.is_faulty => Verdict::Faulty,
            (_, Some(gap), _) => Verdict::Unproved(gap.to_string()),
            (.., Some(reason)) if is_listed(reason.doubt) => Verdict::Unproved(reason.text.clone()),
            _ if !function.checked => return None,
            _ if !blocked_by.is_empty() => Verdict::Unproved(self.waiting_for(&blocked_by)),
            (Some(_), ..) => Verdict::Proved,
            _ if function.exported => Verdict::Unproved(UNREACHED.into()),
            _ => return None,
        };
        let assumptions = evidence.filter(|_| verdict == Verdict::Proved);
        let assumptions = assumptions.into_iter().flat_map(|e| &e.assumptions).cloned().collect();
        let root_cause = match &verdict {
            Verdict::Unproved(reason) => {
                self.root_cause(*blocked_by.first().unwrap_or(&id)).or_else(|| {
                    Some(RootCause { kind: CauseKind::Unreached, message: reason.clone() })
                })
            }
            Verdict::Proved | Verdict::Faulty => {
                blocked_by.clear();
                None
            }
        };
        Some(FunctionVerdict { function: id, verdict, root_cause, blocked_by, assumptions })
    }

    fn waiting_for(&self, blockers: &[SourceFunctionId]) -> String {
        let first = &self.program.source_functions[blockers[0]].name;
        match blockers.len() - 1 {
            0 => format!("it only waits for `{first}`"),
            more => format!("it only waits for `{first}` and {more} more"),
        }
    }
}

fn not_analysed(distance: Distance, message: String) -> Reason {
    Reason::new(Doubt::NotAnalysed, CauseKind::NotAnalysed, distance, message)
}

fn possible_fault(distance: Distance, message: String) -> Reason {
    Reason::new(Doubt::PossibleFault, CauseKind::PossibleFault, distance, message)
}
