//! Turns the results of all roots into findings and a verdict for each function.
//!
//! Guarantees that a function is proved only if some root reaches it, and every root that reaches
//! it covered all its runs and raised no alarm while it was running; or if it only calls such functions.

mod callers;
mod forwarders;
mod reasons;
mod trials;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{Code, FunctionId, Program, Role, Root, SourceFunctionId, SpanId};

use self::callers::Standing;
use self::reasons::{Distance, Doubt, Reason};
use crate::confirm::{Witness, cause};
use crate::findings::{confirmed_finding, place_text, possible_finding, sort_key};
use crate::prove::Proof;
use crate::root::RootResult;
use crate::shape::merge_shapes;
use crate::{
    CauseKind, Certainty, Finding, FunctionVerdict, Outcome, RootCause, Step, StepKind, Verdict,
};

/// What the roots say about one function.
#[derive(Default)]
struct Evidence {
    is_faulty: bool,
    /// Reasons not to call it proved, the most telling first.
    doubts: BTreeSet<Reason>,
    assumptions: BTreeSet<String>,
}

struct Assembly<'a> {
    program: &'a Program,
    references: &'a References,
    /// What each root of a library calls, and those of them that are exported.
    exports: BTreeMap<FunctionId, SourceFunctionId>,
    exported: BTreeSet<SourceFunctionId>,
    evidence: BTreeMap<SourceFunctionId, Evidence>,
    findings: BTreeMap<(SpanId, Code), Finding>,
    /// The shortest finding for each [`cause`].
    by_cause: BTreeMap<SpanId, Finding>,
}

pub fn assemble(program: &Program, references: &References, results: &[RootResult]) -> Outcome {
    let exports = program.library.exports.iter();
    let exports: BTreeMap<_, _> = exports
        .filter_map(|it| Some((it.caller, program.functions[it.function].source?)))
        .collect();
    let exported =
        exports.values().copied().filter(|&it| program.source_functions[it].exported).collect();
    let (evidence, findings, by_cause) = Default::default();
    let mut assembly =
        Assembly { program, references, exports, exported, evidence, findings, by_cause };
    let judge = |(root, result)| Standing::of(program, references, root, result);
    let standings: Vec<_> =
        program.roots.par_iter().zip(results).with_max_len(1).map(judge).collect();
    for (standing, result) in standings.iter().zip(results) {
        assembly.add_coverage(standing.root, &result.proof);
        assembly.add_witnesses(standing.root, &standing.witnesses);
    }
    for (standing, result) in standings.iter().zip(results) {
        assembly.add_alarms(standing, &result.proof);
    }
    assembly.doubt_dependants();
    assembly.doubt_what_is_passed_over(results);
    assembly.judge_forwarders();
    let mut functions: Vec<_> =
        program.source_functions.keys().filter_map(|id| assembly.verdict(id)).collect();
    functions.sort_by_key(|verdict| {
        let function = &program.source_functions[verdict.function];
        (sort_key(program, function.span), &function.name)
    });
    let mut findings: Vec<_> = assembly.findings.into_values().collect();
    for (cause, finding) in assembly.by_cause {
        let is_cause = |step: &Step| step.kind == StepKind::Block && step.span == cause;
        let shows =
            |shown: &Finding| shown.code == finding.code && shown.trace.iter().any(is_cause);
        if !findings.iter().any(shows) {
            findings.push(finding);
        }
    }
    findings.sort_by_key(|finding| (sort_key(program, finding.span), finding.code));
    let shapes = merge_shapes(results.iter().map(|result| &result.proof.shapes[..]));
    Outcome { findings, functions, shapes, ..Outcome::default() }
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

    fn add_coverage(&mut self, root: &Root, proof: &Proof) {
        let mut assumptions: Vec<String> =
            proof.assumptions.iter().map(|a| a.to_string()).collect();
        for (&operation, reason) in &proof.left_out {
            let function = &self.program.functions[operation];
            let name =
                if let Role::Operation(name) = &function.role { name } else { &function.name };
            assumptions.push(format!("`{name}` is not called"));
            self.doubt_operation(root, proof, operation, name, reason);
        }
        for function in self.reach(root.function, &root.trusts) {
            self.evidence.entry(function).or_default().assumptions.extend(assumptions.clone());
        }
        if let Some(why) = &proof.abandoned {
            let (home, reached) = (self.entry(root), self.reach(root.function, &root.trusts));
            self.doubt_around(home, reached, &not_analysed(Distance::Root, why.to_string()));
        }
    }

    /// Doubts what an operation calls itself, and what the root only reaches through operations that
    /// were left out or, perhaps for that reason, never run. Other operations that it runs have their own say.
    fn doubt_operation(
        &mut self,
        root: &Root,
        proof: &Proof,
        operation: FunctionId,
        name: &str,
        why: &str,
    ) {
        let program = self.program;
        let is_ordinary = |id: FunctionId| !program.functions[id].role.is_operation();
        let called =
            self.sources_reached(operation, |item| item.function().is_none_or(is_ordinary));
        let below = self.sources_reached(operation, |_| true);
        let mut missed = &self.reach(root.function, &root.trusts) - &self.analysed(root, proof);
        missed.retain(|id| !program.forwarders.contains_key(id));
        for id in &called | &missed {
            let distance = match called.contains(&id) {
                true if *program.source_functions[id].name == *name => Distance::Own,
                true => Distance::Call,
                false if below.contains(&id) => Distance::Operation,
                false => Distance::Root,
            };
            let text = format!("`{name}` could not be analysed: {why}");
            self.doubt([id], &Reason { text, ..not_analysed(distance, why.to_owned()) });
        }
    }

    /// What the root leads to through the operations that its proof ran to their end.
    fn analysed(&self, root: &Root, proof: &Proof) -> BTreeSet<SourceFunctionId> {
        let has_run = |id: FunctionId| {
            !self.program.functions[id].role.is_operation()
                || proof.entered.contains(&id) && !proof.left_out.contains_key(&id)
        };
        self.sources_reached(root.function, |item| item.function().is_none_or(has_run))
    }

    fn add_witnesses(&mut self, root: &Root, witnesses: &[&Witness]) {
        let program = self.program;
        for witness in witnesses {
            let code = witness.failure.fault.code();
            let Some(finding) = confirmed_finding(program, witness) else {
                self.doubt_all(root, code);
                continue;
            };
            let fault = format!("the `{code}` at {}", place_text(program, finding.span));
            let reason = Reason {
                text: format!("it leads to {fault}"),
                ..Reason::new(Doubt::LeadsToFault, CauseKind::Fault, Distance::Call, fault)
            };
            let running = witness.failure.stack.iter().filter_map(|&s| program.spans[s].function);
            self.doubt_around(program.spans[finding.span].function, running.clone(), &reason);
            match program.spans[finding.span].function {
                Some(function) => {
                    // A function that is declared inside another is part of it.
                    let name = |id: SourceFunctionId| &*program.source_functions[id].name;
                    let holds_fault = |&id: &SourceFunctionId| {
                        name(function)
                            .strip_prefix(name(id))
                            .is_some_and(|rest| rest.starts_with("::"))
                            || id == function
                    };
                    for id in running.filter(holds_fault) {
                        self.evidence.entry(id).or_default().is_faulty = true;
                    }
                }
                None => self.doubt_all(root, code),
            }
            if let Some(cause) = cause(program, &witness.failure)
                && self
                    .by_cause
                    .get(&cause)
                    .is_none_or(|known| finding.trace.len() < known.trace.len())
            {
                self.by_cause.insert(cause, finding.clone());
            }
            self.add_finding(finding);
        }
    }

    fn add_alarms(&mut self, standing: &Standing<'_>, proof: &Proof) {
        let (program, Standing { root, witnesses, .. }) = (self.program, standing);
        // A type has several roots, and a run of any of them may have shown the cause of an alarm.
        let reached = self.reach(root.function, &root.trusts);
        if standing.is_vacuous {
            let reason =
                format!("no state was found that meets the preconditions of `{}`", root.name);
            let reason = not_analysed(Distance::Root, reason);
            self.doubt_around(self.entry(root), reached.iter().copied(), &reason);
        }
        let is_near = |finding: &&Finding| {
            finding.certainty == Certainty::Confirmed
                && program.spans[finding.span]
                    .function
                    .is_some_and(|function| reached.contains(&function))
        };
        let near = self.findings.values().filter(is_near).map(|finding| finding.code);
        let confirmed: BTreeSet<Code> =
            near.chain(witnesses.iter().map(|witness| witness.failure.fault.code())).collect();
        for alarm in &proof.alarms {
            let code = alarm.fault.code();
            let Some(finding) =
                possible_finding(program, alarm).filter(|_| !alarm.involved.is_empty())
            else {
                self.doubt_all(root, code);
                continue;
            };
            let place = place_text(program, finding.span);
            let reason = format!("`{code}` could not be ruled out at {place}{}", standing.caveat());
            let is_own = |id: &&SourceFunctionId| standing.export.is_none() || reached.contains(id);
            let involved =
                alarm.involved.iter().filter(is_own).chain(self.exports.get(&root.function));
            let (checked, others): (Vec<_>, Vec<_>) =
                involved.partition(|&&id| program.source_functions[id].checked);
            self.doubt_around(
                program.spans[finding.span].function,
                if checked.is_empty() { others } else { checked },
                &possible_fault(Distance::Call, reason),
            );
            // The other places where a confirmed fault may show are not causes of their own.
            if !alarm.is_vague
                && !confirmed.contains(&code)
                && standing.may_report(program, &finding)
            {
                self.add_finding(finding);
            }
        }
    }

    fn doubt_dependants(&mut self) {
        let why_unanalysed = |id: SourceFunctionId| {
            let mut doubts = self.evidence.get(&id).into_iter().flat_map(|it| &it.doubts);
            let stopped = doubts.find(|reason| reason.doubt == Doubt::NotAnalysed);
            self.gap(id).or_else(|| Some(stopped?.cause.clone()))
        };
        let callers: Vec<_> = (self.program.dependants.iter())
            .filter_map(|(&caller, dependants)| Some((caller, dependants, why_unanalysed(caller)?)))
            .collect();
        for (caller, dependants, cause) in callers {
            let name = &self.program.source_functions[caller].name;
            let text = format!("`{name}` may call it, and could not be analysed");
            let (doubt, distance) = (Doubt::CallerNotAnalysed, Distance::Call);
            self.doubt(dependants.iter().copied(), &Reason { doubt, distance, text, cause });
        }
    }

    /// A fault that belongs to no function of the user's still stands in the way of a proof.
    fn doubt_all(&mut self, root: &Root, code: Code) {
        let reason = format!("`{code}` could not be ruled out in code that `{}` runs", root.name);
        self.doubt(self.reach(root.function, &[]), &possible_fault(Distance::Root, reason));
    }

    fn add_finding(&mut self, finding: Finding) {
        let rank =
            |finding: &Finding| (finding.certainty != Certainty::Confirmed, finding.trace.len());
        let key = (finding.span, finding.code);
        if self.findings.get(&key).is_none_or(|known| rank(&finding) < rank(known)) {
            self.findings.insert(key, finding);
        }
    }

    fn verdict(&self, id: SourceFunctionId) -> Option<FunctionVerdict> {
        let function = &self.program.source_functions[id];
        let evidence = self.evidence.get(&id);
        let doubt = evidence.and_then(|it| it.doubts.first()).map(|it| (&it.doubt, &it.text));
        let verdict = match (evidence, &function.gap, doubt) {
            (Some(evidence), ..) if evidence.is_faulty => Verdict::Faulty,
            (_, Some(gap), _) => Verdict::Unproved(gap.to_string()),
            // An unchecked function is listed when nothing else would show its possible fault.
            (.., Some((kind, reason))) if function.checked || *kind == Doubt::PossibleFault => {
                Verdict::Unproved(reason.clone())
            }
            _ if !function.checked => return None,
            (Some(_), ..) => Verdict::Proved,
            _ if function.exported => {
                Verdict::Unproved("nothing that is checked calls it, and it has no contract".into())
            }
            _ => return None,
        };
        let assumptions = evidence.filter(|_| verdict == Verdict::Proved);
        let assumptions = assumptions.into_iter().flat_map(|e| &e.assumptions).cloned().collect();
        let root_cause = match &verdict {
            Verdict::Unproved(reason) => self.root_cause(id).or_else(|| {
                Some(RootCause { kind: CauseKind::Unreached, message: reason.clone() })
            }),
            Verdict::Proved | Verdict::Faulty => None,
        };
        Some(FunctionVerdict { function: id, verdict, root_cause, assumptions })
    }
}

fn not_analysed(distance: Distance, message: String) -> Reason {
    Reason::new(Doubt::NotAnalysed, CauseKind::NotAnalysed, distance, message)
}

fn possible_fault(distance: Distance, message: String) -> Reason {
    Reason::new(Doubt::PossibleFault, CauseKind::PossibleFault, distance, message)
}
