//! Links the C to the Rust, and reports where the two disagree about a symbol.

use std::collections::BTreeSet;

use shapecheck_analysis::{Certainty, Finding, Outcome, Step, StepKind};
use shapecheck_c_frontend::{self as frontend, Declarations, Models, Unit};
use shapecheck_ir::interface::{self, Interface, Mismatch, Severity};
use shapecheck_ir::{Code, Program};

use crate::error::{Error, Result};
use crate::settings::Settings;

/// Links `units`, and what the user declares, with the Rust that `program` holds and `rust` describes.
pub fn link(
    program: &mut Program,
    rust: &Interface,
    (units, models): (&[Unit], Models),
    settings: &Settings,
    options: frontend::Options,
) -> Result<Vec<Mismatch>> {
    let mut declarations = Declarations::default();
    for (file, table) in settings.functions() {
        let invalid = |cause| Error::new(format!("in `{}`, {cause}", file.display()));
        declarations.add(table).map_err(invalid)?;
    }
    let defined = program.functions.iter().filter(|(_, function)| function.body.is_some());
    let from_rust: BTreeSet<_> = defined.map(|(id, _)| id).collect();
    frontend::link(program, units, models, options);
    let mismatches = interface::compare(rust, &frontend::interface(program, units, rust));
    for mismatch in &mismatches {
        mismatch.enforce(program, &from_rust);
    }
    declarations.apply(program, options.assume_malloc_succeeds || options.sv_comp);
    Ok(mismatches)
}

/// Shows both sides under each use that was found, and warns of the mismatches with no such use.
pub fn explain(mismatches: &[Mismatch], program: &Program, outcome: &mut Outcome) {
    let steps = |labels: &[(_, String)]| -> Vec<Step> {
        let step = |(span, text): &(_, String)| Step {
            kind: StepKind::Block,
            span: *span,
            message: text.clone(),
        };
        labels.iter().map(step).collect()
    };
    let mut reported = BTreeSet::new();
    for finding in outcome.findings.iter_mut().filter(|it| it.code == Code::FfiMismatch) {
        if let Some(found) = mismatches.iter().find(|it| finding.message.ends_with(&*it.message)) {
            finding.label = format!("`{}` is used here", found.symbol);
            finding.trace.extend(steps(&found.labels));
            reported.insert(&found.cause);
        }
    }
    for mismatch in mismatches.iter().filter(|it| it.severity != Severity::Unmodelled) {
        let mut labels = mismatch.labels.clone();
        let own = labels.iter().position(|&(span, _)| program.is_user_span(span));
        if let Some(own) = own.filter(|_| reported.insert(&mismatch.cause)) {
            let (span, label) = labels.remove(own);
            outcome.findings.push(Finding {
                code: Code::FfiMismatch,
                certainty: Certainty::Possible,
                message: mismatch.message.to_string(),
                label,
                span,
                trace: steps(&labels),
                objection: None,
                broken_at: None,
                dependency: None,
                replay: None,
            });
        }
    }
    outcome.findings.sort_by_key(|finding| {
        let span = &program.spans[finding.span];
        (&program.files[span.file].path, span.start, span.end, finding.code)
    });
}
