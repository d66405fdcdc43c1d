//! Checks the invariant that a type states, wherever a call leaves a value of it with the client.

use shapecheck_ir::FunctionBuilder;

use super::Client;
use super::calls::Call;
use crate::contracts;
use crate::lowering::{Condition, Lowered, Place};

impl Client<'_, '_> {
    /// An invariant that nothing checks must not pass for a proved one.
    pub(super) fn record_unchecked_invariants(&mut self) {
        for &def in &self.survey.functions {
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

    /// The call answers for a failure. Without one, the client has used a public field.
    pub(super) fn check_invariant(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        call: Option<&Call>,
    ) -> Lowered<()> {
        if !self.survey.is_abstract(&place.ty) {
            return Ok(());
        }
        let Some(invariant) = self.lowerer.invariant(&place.ty)? else { return Ok(()) };
        let (span, cause) = match call {
            Some(call) => (call.span, format!("`{}`", call.name)),
            None => (out.span, "a use of a public field".to_owned()),
        };
        let subject = format!("after {cause}, {}", invariant.subject).into();
        self.lowerer.emitter(out).contract(&Condition { subject, span, ..invariant }, &[place])
    }
}
