//! Leaves the last word on a run to whoever knows the caller's language.
//!
//! Guarantees that each fault of a witness is reviewed with one of its runs, and with an accepted one if
//! any of those that were tried is.

use std::collections::BTreeMap;

use rayon::prelude::*;
use shapecheck_ir::{Code, Program, Root, SpanId};
use shapecheck_refute::{Replay, Witness, cause};

/// So many runs of one fault are put forward.
const MOST_TRIES: usize = 3;

pub type Reviewer<'r> = Box<dyn Fn(&Replay, Code) -> Review + Sync + 'r>;

pub trait Referee: Sync {
    /// Only called if there is a run to review. `program` is the one that the runs are of.
    fn reviewer<'r>(&'r self, program: &'r Program) -> Reviewer<'r>;
}

#[derive(Default)]
pub struct Review {
    /// The lines of safe code that make the run.
    pub story: Vec<(SpanId, String)>,
    /// Why no program may be able to make it.
    pub objection: Option<String>,
}

pub struct Reviewed<'a> {
    pub root: &'a Root,
    pub witness: &'a Witness,
    pub review: Review,
}

pub fn review<'a>(
    program: &Program,
    referee: Option<&dyn Referee>,
    witnesses: Vec<(&'a Root, &'a Witness)>,
) -> Vec<Reviewed<'a>> {
    let Some(referee) = referee.filter(|_| !witnesses.is_empty()) else {
        let accept = |(root, witness)| Reviewed { root, witness, review: Review::default() };
        return witnesses.into_iter().map(accept).collect();
    };
    let mut faults: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (root, witness @ Witness { failure, .. }) in witnesses {
        let stack: Vec<SpanId> = failure.stack.iter().map(|&it| program.as_written(it)).collect();
        faults
            .entry((stack, failure.fault.code(), cause(program, failure)))
            .or_default()
            .push((root, witness));
    }
    let reviewer = referee.reviewer(program);
    let best = |mut runs: Vec<(&'a Root, &'a Witness)>| {
        runs.sort_by_key(|(_, witness)| witness.replay.decisions.len());
        let mut reviews = runs.into_iter().take(MOST_TRIES).map(|(root, witness)| Reviewed {
            root,
            witness,
            review: reviewer(&witness.replay, witness.failure.fault.code()),
        });
        let first = reviews.next()?;
        if first.review.objection.is_none() {
            return Some(first);
        }
        reviews.find(|it| it.review.objection.is_none()).or(Some(first))
    };
    Vec::from_iter(faults.into_values()).into_par_iter().with_max_len(1).filter_map(best).collect()
}
