//! The shape analysis of one root: a forward abstract interpretation over disjunctions of shape
//! graphs (Chang, Rival and Necula, 2007), with a summary for each call.
//!
//! Guarantees what [`Proof`] says. Budgets count steps, so the result does not depend on the machine.

mod access;
mod alarms;
mod arithmetic;
mod arrays;
mod bits;
mod body;
mod budget;
mod calls;
mod clump;
mod compare;
mod contracts;
mod descent;
mod invariant;
mod obligation;
mod product;
mod proof;
mod reading;
#[cfg(test)]
pub mod record;
mod statics;
mod transfer;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::{Body, FunctionId, GlobalId, Program, SpanId, Text};

use crate::domain::{Block, Detail, Grammar};
use crate::facts::{Facts, Flow};
use crate::learn::{Catalogue, History, Roles};
use crate::{SetDomain, Techniques};
pub use alarms::add_alarm;
use budget::Budget;
use calls::Summaries;
pub use invariant::TypeInvariant;
pub use obligation::{Progress, Task, prove_obligation};
#[cfg(test)]
pub use product::IS_EAGER;
pub use proof::{Alarm, Proof};

/// How many cases to keep apart. More of them prove more, and cost more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Coarse,
    /// Also keeps apart small integers, the tags of folded blocks, and runs that may leak; and widens
    /// later.
    Fine,
}

/// A way to keep what only a few programs need, and what would slow down all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refinement {
    /// Folds and joins nothing, which only ends if the program has finitely many states.
    Exhaustion,
    /// Keeps the stretches of a list apart whose blocks have different tags.
    Stretches,
    /// Keeps the signs of numbers in folded blocks, and assumes that signed sums do not overflow.
    Signs,
    /// Splits arrays into runs of like elements, between symbolic bounds.
    Arrays,
}

/// How one attempt goes about its proof.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub precision: Precision,
    pub refinement: Option<Refinement>,
    pub steps: u64,
    /// After how many steps it asks whether to go on, unless an alarm comes first.
    pub pause: Option<u64>,
    pub clumps: bool,
    pub guides_joins: bool,
    pub decomposes: bool,
    pub forgets_links: bool,
    pub set_domain: SetDomain,
    /// Whether a recursive call is kept from what its back pointers lead to.
    pub descends: bool,
}

impl Settings {
    pub fn new(precision: Precision, steps: u64, techniques: Techniques) -> Settings {
        let Techniques { clumping, guided_join, decomposition, set_domain } = techniques;
        Settings {
            precision,
            refinement: None,
            pause: None,
            steps,
            clumps: clumping,
            guides_joins: guided_join,
            decomposes: decomposition,
            forgets_links: clumping,
            set_domain,
            descends: true,
        }
    }

    /// Without the guesses that trade precision for speed.
    pub fn cautious(self) -> Settings {
        Settings { decomposes: false, forgets_links: false, ..self }
    }
}

/// `reconsider` is called at the pause, and may give a lower limit on the steps.
pub fn prove<'f>(
    facts: &'f Facts<'f>,
    root: FunctionId,
    roles: Roles,
    settings: Settings,
    reconsider: &'f mut dyn FnMut() -> Option<u64>,
) -> Proof {
    let mut prover = Prover::new(facts, roles, settings, reconsider);
    let start = prover.initial_state(facts.globals_named(root).iter().copied());
    let result = prover.summary(root, start).map(|summary| summary.alarms.clone());
    prover.conclude(root, result)
}

struct Prover<'f> {
    facts: &'f Facts<'f>,
    program: &'f Program,
    precision: Precision,
    settings: Settings,
    roles: Roles,
    grammar: Grammar,
    history: History,
    catalogue: Catalogue,
    summaries: Summaries,
    invariants: obligation::Invariants,
    reading: reading::Reading,
    /// Read-only globals, which are in no state.
    constants: FxHashMap<GlobalId, Rc<Block>>,
    steps: arrays::Steps,
    /// The calls that are being analysed, outermost first.
    running: Vec<Activation<'f>>,
    budget: Budget,
    reconsider: &'f mut dyn FnMut() -> Option<u64>,
    /// Whether a checker's definition is being run, on a copy of the state.
    is_checking: bool,
    /// Whether some checker went undecided, so that a failing contract says little.
    doubts_contract: bool,
    proof: Proof,
}

/// The analysis of one function from one entry state.
struct Activation<'f> {
    function: FunctionId,
    body: &'f Body,
    flow: &'f Flow,
    /// The instruction that is being analysed.
    span: SpanId,
    alarms: Vec<Alarm>,
}

/// Ends the analysis of the innermost operation, or else of the root.
struct Stop {
    reason: Text,
    place: Option<SpanId>,
    /// What the functions that it has ended so far had found.
    alarms: Vec<Alarm>,
}

impl Stop {
    fn explain(&self, program: &Program) -> Text {
        match self.place {
            Some(place) => {
                format!("{} ({})", self.reason, crate::findings::place_text(program, place)).into()
            }
            None => self.reason.clone(),
        }
    }
}

impl<'f> Prover<'f> {
    fn new(
        facts: &'f Facts<'f>,
        roles: Roles,
        settings: Settings,
        reconsider: &'f mut dyn FnMut() -> Option<u64>,
    ) -> Prover<'f> {
        let Settings { precision, steps, .. } = settings;
        // Sets tie all their parts together.
        let settings =
            Settings { decomposes: settings.decomposes && !roles.needs_sets(), ..settings };
        Prover {
            facts,
            program: facts.program,
            precision,
            settings,
            grammar: Grammar::new(Detail {
                tags: precision == Precision::Fine,
                stretches: settings.refinement == Some(Refinement::Stretches),
                sets: roles.needs_sets(),
                signs: settings.refinement == Some(Refinement::Signs),
            }),
            roles,
            history: History::default(),
            catalogue: Catalogue::default(),
            summaries: Summaries::default(),
            invariants: obligation::Invariants::default(),
            reading: reading::Reading::default(),
            constants: FxHashMap::default(),
            steps: arrays::Steps::default(),
            running: Vec::new(),
            budget: Budget::of(steps),
            reconsider,
            is_checking: false,
            doubts_contract: false,
            proof: Proof::default(),
        }
    }

    fn conclude(mut self, root: FunctionId, result: Result<Vec<Alarm>, Stop>) -> Proof {
        match result {
            Ok(alarms) => self.proof.alarms = alarms,
            Err(stop) => {
                self.proof.abandoned = Some(stop.explain(self.program));
                self.proof.alarms = stop.alarms;
            }
        }
        if let Some(reason) = self.proof.alarms.iter().find_map(|alarm| alarm.lost_track.clone()) {
            self.proof.abandoned.get_or_insert(reason);
            self.proof.lost_track = true;
        }
        self.proof.shapes = self.catalogue.shapes(&mut self.grammar);
        #[cfg(test)]
        record::RECORD.with_borrow_mut(|record| record.grammar = std::mem::take(&mut self.grammar));
        self.log_costs();
        self.proof.stats.steps = self.budget.spent();
        log::info!(
            "{}: {} steps, {} alarms, left out {:?}, abandoned {:?}",
            self.program.functions[root].name,
            self.budget.spent(),
            self.proof.alarms.len(),
            self.proof.left_out,
            self.proof.abandoned
        );
        self.proof
    }

    fn current(&self) -> &Activation<'f> {
        self.running.last().expect("instructions are only analysed inside a function")
    }

    fn current_mut(&mut self) -> &mut Activation<'f> {
        self.running.last_mut().expect("instructions are only analysed inside a function")
    }

    fn stop(&self, reason: impl Into<Text>) -> Stop {
        let place = self.running.iter().rev().find_map(|call| self.program.user_span(call.span));
        Stop { reason: reason.into(), place, alarms: Vec::new() }
    }

    fn give_up(&mut self, reason: &str) -> Stop {
        self.proof.is_imprecise = true;
        self.stop(reason)
    }

    fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        if self.settings.pause.take_if(|pause| *pause <= self.budget.spent()).is_some()
            && let Some(limit) = (self.reconsider)()
        {
            self.budget.lower(limit);
        }
        self.budget.spend(steps);
        if self.budget.is_spent() {
            self.proof.ran_out = true;
            return Err(self.give_up("the analysis ran out of its budget of steps"));
        }
        Ok(())
    }

    /// The function and the line that are being analysed, for the log.
    fn position(&self) -> String {
        let Activation { function, span, .. } = *self.current();
        let line = self.program.spans[self.program.user_span(span).unwrap_or(span)].start.line;
        format!("{}:{line}", self.program.functions[function].name)
    }

    fn pointer_size(&self) -> u64 {
        self.program.target.pointer_size.into()
    }
}
