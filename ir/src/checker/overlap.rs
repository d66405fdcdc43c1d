//! Finds cells that a checker visits twice whenever it goes on: once in a rule and once in a call,
//! or in two calls. Visits that coincide only on some heaps are found when the checker runs.

use crate::{Address, BlockId, SpanId};

/// How many calls deep to look.
const DEPTH: usize = 3;

/// A parameter, and the offsets of the fields that are followed from it.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Path {
    parameter: usize,
    fields: Vec<i64>,
}

impl Path {
    pub fn of_parameter(parameter: usize) -> Path {
        Path { parameter, fields: Vec::new() }
    }

    /// The parameter, if no field is followed.
    pub fn as_parameter(&self) -> Option<usize> {
        self.fields.is_empty().then_some(self.parameter)
    }

    pub fn starts_at(&self, parameter: usize) -> bool {
        self.parameter == parameter
    }

    pub fn field(&self, offset: i64) -> Path {
        Path { parameter: self.parameter, fields: [&self.fields[..], &[offset]].concat() }
    }
}

type Reads = Vec<(Path, SpanId)>;

#[derive(Clone, Default)]
pub(super) struct RuleShape {
    pub reads: Reads,
    pub calls: Vec<CallShape>,
}

#[derive(Clone)]
pub(super) struct CallShape {
    /// The index of its definition.
    pub callee: usize,
    /// Where the arguments come from.
    pub args: Vec<Option<Path>>,
    /// The cell that some argument was read from.
    pub source: Option<Address>,
    /// The block that it ends, and those that follow on each answer.
    pub block: BlockId,
    pub held: BlockId,
    pub failed: BlockId,
}

pub(super) fn visited_twice(definitions: &[Vec<RuleShape>]) -> Option<SpanId> {
    definitions.iter().flatten().find_map(|rule| {
        let reads = reads_of_rule(definitions, rule, DEPTH);
        let is_repeated = |at: &usize| reads[at + 1..].iter().any(|later| later.0 == reads[*at].0);
        (0..reads.len()).find(is_repeated).map(|at| reads[at].1)
    })
}

fn reads_of_rule(definitions: &[Vec<RuleShape>], rule: &RuleShape, depth: usize) -> Reads {
    let mut reads = rule.reads.clone();
    for CallShape { callee, args, .. } in rule.calls.iter().filter(|_| depth > 0) {
        // What every rule of the callee reads, but for its base cases.
        let rules =
            definitions[*callee].iter().map(|rule| reads_of_rule(definitions, rule, depth - 1));
        let common = rules.filter(|reads| !reads.is_empty()).reduce(|mut common, reads| {
            common.retain(|read| reads.iter().any(|other| other.0 == read.0));
            common
        });
        reads.extend(common.into_iter().flatten().filter_map(|(path, span)| {
            let start = args[path.parameter].clone()?;
            Some((path.fields.iter().fold(start, |path, &offset| path.field(offset)), span))
        }));
    }
    reads
}
