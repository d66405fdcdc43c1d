//! Decides which faults in the runs of an export's root are faults of the export.
//!
//! A contract makes each state that it allows a fair one. An inferred precondition does not, so there
//! a fault must be one that all callers meet.

use shapecheck_interp::Failure;
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{
    Export, Language, Parameter, ParameterKind, Program, ROOM, Role, Root, Violation,
};
use shapecheck_refute::Callers;
use shapecheck_refute::Witness;

use crate::Finding;
use crate::root::RootResult;

/// What a root's results count for.
pub struct Standing<'a> {
    pub root: &'a Root,
    pub export: Option<&'a Export>,
    /// Those that may be reported.
    pub witnesses: Vec<&'a Witness>,
    /// Whether no run was seen to get as far as the export, so that its proof may say nothing.
    pub is_vacuous: bool,
    guesses: bool,
}

impl<'a> Standing<'a> {
    pub fn of(facts: &Facts<'a>, root: &'a Root, result: &'a RootResult) -> Standing<'a> {
        let program = facts.program;
        let export = program.library.exports.iter().find(|export| export.caller == root.function);
        let guesses = program.functions[root.function].role == Role::Caller { guesses: true };
        let witnesses = result.witnesses.iter().collect();
        let mut standing = Standing { root, export, witnesses, is_vacuous: false, guesses };
        let Some(export) = export else { return standing };
        if result.witnesses.is_empty() && !result.proof.is_complete() {
            return standing;
        }
        let callers = Callers::new(facts, export);
        standing.witnesses.retain(|Witness { failure, .. }| {
            !guesses && is_fair(program, export, failure) || callers.all_meet(failure)
        });
        // No run has room for an array of any length. The same export with numbers for its lengths has the runs.
        let has_room = |param: &Parameter| matches!(param.kind, ParameterKind::Aggregate(ty) | ParameterKind::Pointer(Some(ty)) if program.types[ty].size >= ROOM);
        standing.is_vacuous = result.proof.is_complete()
            && !export.params.iter().any(has_room)
            && !callers.any_enters();
        standing
    }

    /// Whether a fault that no run confirmed is worth a warning.
    pub fn may_report(&self, program: &Program, finding: &Finding) -> bool {
        !self.guesses
            && self.export.is_none_or(|export| is_c(program, export) && finding.span != export.span)
    }

    /// What to add to the reason why a proof failed.
    pub fn caveat(&self) -> String {
        match self.guesses {
            true => format!(
                ", given the inferred precondition of `{}`; a contract can say more",
                self.root.name
            ),
            false => String::new(),
        }
    }
}

/// No contract says how large a block is, or what Rust's types promise of their values. The root's own
/// code is not the user's.
fn is_fair(program: &Program, export: &Export, failure: &Failure) -> bool {
    match failure.fault.violation {
        Violation::Leak if is_c(program, export) => true,
        _ if failure.stack.last() == Some(&export.span) => false,
        Violation::Null(_) | Violation::Dangling(_) | Violation::Contract { .. } => true,
        Violation::Wild(_) => false,
        Violation::OutOfBounds(_) if failure.created == Some(export.span) => false,
        _ => is_c(program, export),
    }
}

fn is_c(program: &Program, export: &Export) -> bool {
    let source = program.functions[export.function].source;
    source.is_some_and(|source| program.source_functions[source].language == Language::C)
}
