//! Weighs the proof of an abstraction inside a crate against those of its real callers.
//!
//! Guarantees that a function is proved only if one of the two proves it, and that a fault which only
//! the crate's own code could cause is never an error.

use crate::{Certainty, FunctionVerdict, Outcome, Verdict};

const CAVEAT: &str = "only this crate's own code can make these calls";

/// `real` comes from the roots that other crates could make, and `alone` from the internal ones.
pub(super) fn weigh(
    mut real: Outcome,
    alone: Outcome,
    function_of: impl Fn(shapecheck_ir::SpanId) -> Option<shapecheck_ir::SourceFunctionId>,
) -> Outcome {
    let is_proved = |function| {
        real.functions
            .iter()
            .any(|it| Some(it.function) == function && it.verdict == Verdict::Proved)
    };
    let mut warnings = Vec::new();
    for mut finding in alone.findings {
        let is_known =
            real.findings.iter().any(|it| (it.span, it.code) == (finding.span, finding.code));
        let mut places = finding.trace.iter().map(|step| step.span).chain([finding.span]);
        let is_harmless = places.all(|span| is_proved(function_of(span)));
        if !is_known && !is_harmless && finding.certainty == Certainty::Confirmed {
            finding.certainty = Certainty::Possible;
            finding.message = format!("possible: {}; {CAVEAT}", finding.message);
            warnings.push(finding);
        }
    }
    real.findings.extend(warnings);
    for mut own in alone.functions {
        if own.verdict == Verdict::Faulty {
            let message = format!("it faults for some callers, though {CAVEAT}");
            let cause =
                crate::RootCause { kind: crate::CauseKind::Fault, message: message.clone() };
            own = FunctionVerdict {
                verdict: Verdict::Unproved(message),
                root_cause: Some(cause),
                ..own
            };
        }
        match real.functions.iter_mut().find(|it| it.function == own.function) {
            Some(known)
                if is_unreached(known)
                    || !known.blocked_by.is_empty() && own.verdict == Verdict::Proved =>
            {
                *known = own
            }
            Some(_) => {}
            None => real.functions.push(own),
        }
    }
    real
}

fn is_unreached(function: &FunctionVerdict) -> bool {
    function.root_cause.as_ref().is_some_and(|cause| cause.message == super::UNREACHED)
}
