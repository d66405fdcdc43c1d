//! The shape analysis of one root: a forward abstract interpretation over disjunctions of shape
//! graphs (Chang, Rival and Necula, 2007), with a summary for each call.
//!
//! Guarantees what [`Proof`] says. Budgets count steps, so the result does not depend on the machine.

mod access;
mod addresses;
mod alarms;
mod arithmetic;
mod arrays;
mod bits;
mod body;
mod calls;
mod clump;
mod compare;
mod contracts;
mod descent;
mod digits;
mod footprint;
mod fuel;
mod invariant;
mod lists;
mod measures;
mod obligation;
mod places;
mod pointers;
mod powers;
mod product;
mod proof;
mod reading;
pub mod record;
mod settings;
mod statics;
mod tables;
mod transfer;
mod wide;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::facts::{Facts, Flow};
use shapecheck_ir::{BlockId, Body, FunctionId, GlobalId, Program, SpanId, Text};
use shapecheck_logic::{Block, Detail, Grammar, Guide, Name, Scope};

pub use alarms::add_alarm;
use calls::Summaries;
use fuel::Fuel;
pub use invariant::TypeInvariant;
pub use obligation::{Progress, Task, prove_obligation};
pub use places::{PLACE_MARK, place_text};
pub use product::IS_EAGER;
pub use proof::{Alarm, Discharge, Effort, Proof};
pub use settings::{Precision, Refinement, Settings, Techniques};

/// `reconsider` is called at the pause, and may give a lower limit on the steps.
pub fn prove<'f>(
    facts: &'f Facts<'f>,
    root: FunctionId,
    guide: Box<dyn Guide + 'f>,
    settings: Settings,
    reconsider: &'f mut dyn FnMut() -> Option<u64>,
) -> Proof {
    let mut prover = Prover::new(facts, guide, settings, reconsider);
    prover.expects_arrays = prover.has_runs() && facts.makes_array(root);
    let start = prover.initial_state(facts.globals_named(root).iter().copied());
    let result = prover.summary(root, start).map(|summary| summary.alarms.clone());
    prover.conclude(root, result)
}

struct Prover<'f> {
    facts: &'f Facts<'f>,
    program: &'f Program,
    precision: Precision,
    settings: Settings,
    guide: Box<dyn Guide + 'f>,
    grammar: Grammar,
    summaries: Summaries,
    invariants: obligation::Invariants,
    reading: reading::Reading,
    footprints: footprint::Footprints,
    /// Read-only globals, which are in no state.
    constants: FxHashMap<GlobalId, Rc<Block>>,
    previous_load: Option<tables::PreviousLoad>,
    steps: arrays::Steps,
    /// The calls that are being analysed, outermost first.
    running: Vec<Activation<'f>>,
    fuel: Fuel,
    reconsider: &'f mut dyn FnMut() -> Option<u64>,
    /// Whether its code makes an array, or its invariants have one. It then pays for keeping more of its numbers.
    expects_arrays: bool,
    /// Whether it has multiplied two unknowns, so that a bound which fails says little.
    has_product: bool,
    /// Whether a checker's definition is being run, on a copy of the state.
    is_checking: bool,
    /// Whether some checker went undecided, so that a failing contract says little.
    doubts_contract: bool,
    /// Whether it has taken the cheaper form of a proof, which covers runs that no code makes.
    is_sketching: bool,
    comparisons: measures::Comparisons,
    /// The blocks that some state came to.
    reached: FxHashSet<(FunctionId, BlockId)>,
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
    /// The offsets of the hidden cells that it has come across. The call that hid them starts again.
    needs: Vec<u64>,
}

impl Stop {
    fn explain(&self, program: &Program) -> Text {
        match self.place {
            Some(place) => format!("{} ({})", self.reason, place_text(program, place)).into(),
            None => self.reason.clone(),
        }
    }
}

impl<'f> Prover<'f> {
    fn new(
        facts: &'f Facts<'f>,
        guide: Box<dyn Guide + 'f>,
        settings: Settings,
        reconsider: &'f mut dyn FnMut() -> Option<u64>,
    ) -> Prover<'f> {
        let Settings { precision, steps, .. } = settings;
        // Sets tie all their parts together.
        let settings =
            Settings { decomposes: settings.decomposes && !guide.needs_sets(), ..settings };
        Prover {
            facts,
            program: facts.program,
            precision,
            settings,
            grammar: Grammar::new(Detail {
                tags: precision == Precision::Fine,
                stretches: settings.refinement == Some(Refinement::Stretches),
                sets: guide.needs_sets(),
                text: settings.follows_text && !guide.needs_sets(),
                signs: settings.refinement == Some(Refinement::Signs),
            }),
            guide,
            summaries: Summaries::default(),
            invariants: obligation::Invariants::default(),
            reading: reading::Reading::default(),
            footprints: footprint::Footprints::default(),
            constants: FxHashMap::default(),
            previous_load: None,
            steps: arrays::Steps::default(),
            running: Vec::new(),
            fuel: Fuel::of(steps),
            reconsider,
            expects_arrays: false,
            has_product: false,
            is_checking: false,
            doubts_contract: false,
            is_sketching: false,
            comparisons: Default::default(),
            reached: FxHashSet::default(),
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
        self.proof.assumptions.extend(self.comparisons.limit());
        self.proof.shapes = self.guide.shapes(&mut self.grammar);
        self.record_reached();
        self.record_grammar();
        self.log_costs();
        self.proof.stats.steps = self.fuel.spent();
        log::info!(
            "{}: {} steps, {} alarms, left out {:?}, abandoned {:?}",
            self.program.functions[root].name,
            self.fuel.spent(),
            self.proof.alarms.len(),
            self.proof.left_out,
            self.proof.abandoned
        );
        self.proof
    }

    fn current(&self) -> &Activation<'f> {
        self.running.last().expect("instructions are only analysed inside a function")
    }

    fn scope(&self) -> Scope<'f> {
        let Activation { function, body, flow, .. } = *self.current();
        Scope { function, body, flow }
    }

    fn current_mut(&mut self) -> &mut Activation<'f> {
        self.running.last_mut().expect("instructions are only analysed inside a function")
    }

    fn stop(&self, reason: impl Into<Text>) -> Stop {
        let place = self.running.iter().rev().find_map(|call| self.program.user_span(call.span));
        Stop { reason: reason.into(), place, alarms: Vec::new(), needs: Vec::new() }
    }

    fn give_up(&mut self, reason: &str) -> Stop {
        self.proof.is_imprecise = true;
        self.stop(reason)
    }

    fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        if self.settings.pause.take_if(|pause| *pause <= self.fuel.spent()).is_some()
            && let Some(limit) = (self.reconsider)()
        {
            self.fuel.lower(limit);
        }
        self.fuel.spend(steps);
        if self.fuel.is_spent() {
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

/// Whether the code from `block` on may use what `name` holds.
fn is_live_in(flow: &Flow, block: BlockId, name: Name) -> bool {
    match name {
        Name::Reg(reg) => flow.liveness.is_live_in(block, reg),
        Name::Slot(slot) => flow.liveness.is_named_from(block, slot),
        Name::Stacked(_) | Name::Result | Name::Ghost(_) => true,
    }
}
