//! Why a function is not proved: the reason nearest to it, and the cause at the end of that chain.

use shapecheck_ir::SourceFunctionId;

use super::Assembly;
use crate::{CauseKind, RootCause};

/// The order of the fields puts the most telling reason first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reason {
    pub doubt: Doubt,
    pub distance: Distance,
    pub text: String,
    pub cause: RootCause,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    PossibleFault,
    NotAnalysed,
    NeverMet,
}

/// How far the trouble is from the function that it costs a proof.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// It is in the function's own body, or in the operation that calls it as a user would.
    Own,
    /// It is in a function that calls this one, or that this one calls.
    Call,
    /// It is somewhere in a root that reaches the function.
    Root,
}

impl Reason {
    /// A reason that is its own root cause.
    pub fn new(doubt: Doubt, kind: CauseKind, distance: Distance, message: String) -> Reason {
        Reason { doubt, distance, text: message.clone(), cause: RootCause { kind, message } }
    }
}

impl Assembly<'_> {
    pub(super) fn doubt(
        &mut self,
        functions: impl IntoIterator<Item = SourceFunctionId>,
        reason: &Reason,
    ) {
        for function in functions {
            self.evidence.entry(function).or_default().doubts.insert(reason.clone());
        }
    }

    /// For trouble that lies in `home`, if that is one of the functions.
    pub(super) fn doubt_around(
        &mut self,
        home: Option<SourceFunctionId>,
        functions: impl IntoIterator<Item = SourceFunctionId>,
        reason: &Reason,
    ) {
        for function in functions {
            let distance = if home == Some(function) { Distance::Own } else { reason.distance };
            self.doubt([function], &Reason { distance, ..reason.clone() });
        }
    }

    /// The root cause of the reason that a function shows.
    pub(super) fn root_cause(&self, id: SourceFunctionId) -> Option<RootCause> {
        let evidence = self.evidence.get(&id);
        let cause = evidence.and_then(|it| it.doubts.first()).map(|it| it.cause.clone());
        match evidence.is_some_and(|it| it.is_faulty) {
            true => {
                let name = &self.program.source_functions[id].name;
                let broken = || format!("`{name}` leaves a value with which a later call faults");
                let message = evidence.and_then(|it| it.fault.clone()).unwrap_or_else(broken);
                Some(RootCause { kind: CauseKind::Fault, message })
            }
            false => self.gap(id).or(cause),
        }
    }

    pub(super) fn gap(&self, id: SourceFunctionId) -> Option<RootCause> {
        let message = self.program.source_functions[id].gap.as_ref()?.to_string();
        Some(RootCause { kind: CauseKind::NotModelled, message })
    }
}
