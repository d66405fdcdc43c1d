//! Checks the invariant that a type states, wherever a step leaves a value of it with the caller.

use shapecheck_ir::FunctionBuilder;

use super::Writer;
use crate::contracts;
use crate::lowering::{Condition, Lowered, Place};

impl Writer<'_, '_> {
    /// An invariant that nothing checks must not pass for a proved one.
    pub(super) fn record_unchecked_invariants(&mut self) {
        for &def in &self.api.functions {
            let source = self.source(def).filter(|_| contracts::is_invariant(self.store, def));
            let program = &mut *self.lowerer.program;
            if let Some(id) = source
                && program.functions.values().all(|function| function.source != source)
            {
                let reason = "no caller outside the type's module can get a value of it and rely on \
                              its private fields; use `check!` instead";
                program.source_functions[id].gap = Some(reason.into());
            }
        }
    }

    /// The step answers for a failure.
    pub(super) fn check_invariant(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
    ) -> Lowered<()> {
        let Some(invariant) = self.lowerer.invariant(&place.ty)? else { return Ok(()) };
        let Some(heading) = self.draft.heading.clone() else { return Ok(()) };
        let cause = if heading.calls_def {
            format!("`{}`", heading.name)
        } else {
            format!("a caller's step to {}", heading.name)
        };
        let subject = format!("after {cause}, {}", invariant.subject).into();
        self.lowerer
            .emitter(out)
            .contract(&Condition { subject, span: heading.span, ..invariant }, &[place])
    }
}
