//! Turns the results of all roots into findings and a verdict for each function.
//!
//! Guarantees that a function is proved only if some root reaches it, and every root that reaches
//! it covered all its runs and raised no alarm while it was running; or if it only calls such functions.

mod callers;
mod forwarders;
mod trials;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{Code, FunctionId, Program, Role, Root, SourceFunctionId, SpanId};

use self::callers::Standing;
use crate::confirm::{Witness, cause};
use crate::findings::{confirmed_finding, place_text, possible_finding, sort_key};
use crate::prove::Proof;
use crate::root::RootResult;
use crate::shape::merge_shapes;
use crate::{Certainty, Finding, FunctionVerdict, Outcome, Step, StepKind, Verdict};

/// What the roots say about one function.
#[derive(Default)]
struct Evidence {
    is_faulty: bool,
    /// Reasons not to call it proved, the most telling first.
    doubts: BTreeSet<(Doubt, String)>,
    assumptions: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    LeadsToFault,
    PossibleFault,
    NotAnalysed,
    CallerNotAnalysed,
    CalleeNotProved,
    NeverMet,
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

    fn doubt(
        &mut self,
        functions: impl IntoIterator<Item = SourceFunctionId>,
        doubt: Doubt,
        reason: &str,
    ) {
        for function in functions {
            self.evidence.entry(function).or_default().doubts.insert((doubt, reason.to_owned()));
        }
    }

    fn add_coverage(&mut self, root: &Root, proof: &Proof) {
        let mut assumptions: Vec<String> =
            proof.assumptions.iter().map(|a| a.to_string()).collect();
        for (&operation, reason) in &proof.left_out {
            let function = &self.program.functions[operation];
            let name =
                if let Role::Operation(name) = &function.role { name } else { &function.name };
            assumptions.push(format!("`{name}` is not called"));
            let reason = format!("`{name}` could not be analysed: {reason}");
            self.doubt(
                self.reach_of_operation(root, proof, operation),
                Doubt::NotAnalysed,
                &reason,
            );
        }
        for function in self.reach(root.function, &root.trusts) {
            self.evidence.entry(function).or_default().assumptions.extend(assumptions.clone());
        }
        if let Some(reason) = &proof.abandoned {
            self.doubt(self.reach(root.function, &root.trusts), Doubt::NotAnalysed, reason);
        }
    }

    /// What an operation calls itself, and what the root only reaches through operations that were
    /// left out or, perhaps for that reason, never run. Other operations that it runs have their own say.
    fn reach_of_operation(
        &self,
        root: &Root,
        proof: &Proof,
        operation: FunctionId,
    ) -> BTreeSet<SourceFunctionId> {
        let is_ordinary = |id: FunctionId| !self.program.functions[id].role.is_operation();
        let mut own =
            self.sources_reached(operation, |item| item.function().is_none_or(is_ordinary));
        let missed = &self.reach(root.function, &root.trusts) - &self.analysed(root, proof);
        own.extend(missed.into_iter().filter(|id| !self.program.forwarders.contains_key(id)));
        own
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
            let reason =
                format!("it leads to the `{code}` at {}", place_text(program, finding.span));
            let running = witness.failure.stack.iter().filter_map(|&s| program.spans[s].function);
            self.doubt(running.clone(), Doubt::LeadsToFault, &reason);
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
            self.doubt(reached.iter().copied(), Doubt::NotAnalysed, &reason);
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
            self.doubt(
                if checked.is_empty() { others } else { checked },
                Doubt::PossibleFault,
                &reason,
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
        let is_unanalysed = |id: SourceFunctionId| {
            let doubts = self.evidence.get(&id).map(|evidence| &evidence.doubts);
            self.program.source_functions[id].gap.is_some()
                || doubts.into_iter().flatten().any(|doubt| doubt.0 == Doubt::NotAnalysed)
        };
        let callers: Vec<_> =
            self.program.dependants.iter().filter(|entry| is_unanalysed(*entry.0)).collect();
        for (&caller, dependants) in callers {
            let name = &self.program.source_functions[caller].name;
            let reason = format!("`{name}` may call it, and could not be analysed");
            self.doubt(dependants.iter().copied(), Doubt::CallerNotAnalysed, &reason);
        }
    }

    /// A fault that belongs to no function of the user's still stands in the way of a proof.
    fn doubt_all(&mut self, root: &Root, code: Code) {
        let reason = format!("`{code}` could not be ruled out in code that `{}` runs", root.name);
        self.doubt(self.reach(root.function, &[]), Doubt::PossibleFault, &reason);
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
        let doubt = evidence.and_then(|evidence| evidence.doubts.first());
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
        Some(FunctionVerdict { function: id, verdict, assumptions })
    }
}
