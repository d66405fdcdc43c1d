//! What there is to check: functions to run, and the obligations that stand for all their runs.

use crate::{FunctionId, Program, Role, SourceFunctionId, Text};

/// A function with no parameters whose runs are checked. Each run starts from the initial globals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    /// For people: `main`, `Queue<T>`.
    pub name: Text,
    pub function: FunctionId,
    /// Functions that another root checks for every caller like this one. They, and what only they
    /// call, keep their proofs if this root cannot be analysed.
    pub trusts: Vec<SourceFunctionId>,
    /// If there are any, a proof discharges these, and `function` is only run.
    pub obligations: Vec<Obligation>,
    /// Whether it makes calls that only the checked code itself can make. Its faults then count only
    /// where the real callers are not proved.
    pub is_internal: bool,
}

/// One step of a caller, to be proved from any state that the invariants allow.
///
/// An invariant is known by its name. It describes some variables and all that they reach, and it is
/// the least one that covers what each [`Role::Consume`](crate::Role::Consume) of that name is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obligation {
    /// It takes a pointer to each variable of `start`.
    pub function: FunctionId,
    /// The function that answers for it.
    pub source: SourceFunctionId,
    /// Whether the step is a call of `source`, which then needs no other caller for its verdict.
    pub calls_source: bool,
    pub start: Option<Text>,
    /// Whether it promises to change nothing that `start` describes. A proof checks that.
    pub only_reads: bool,
    /// The invariants that cannot be relied on unless this is discharged.
    pub establishes: Vec<Text>,
    /// Whether a proof that never comes to an [`Op::Returned`](crate::Op::Returned) is vacuous.
    pub may_return: bool,
    /// Whether it starts from a guess at the precondition of `source`, and so counts only if it holds. It leaves
    /// no value, and `source` has a root of its own besides.
    pub is_guessed: bool,
}

impl Root {
    pub fn new(name: impl Into<Text>, function: FunctionId) -> Root {
        let (trusts, obligations) = (Vec::new(), Vec::new());
        Root { name: name.into(), function, trusts, obligations, is_internal: false }
    }

    /// Whether it is only run: a generated caller of an instance that no obligation is about.
    pub fn is_sample(&self, program: &Program) -> bool {
        self.obligations.is_empty() && program.functions[self.function].role == Role::Sequence
    }

    /// Its own function, and those of its obligations.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + '_ {
        std::iter::once(self.function).chain(self.obligations.iter().map(|it| it.function))
    }
}
