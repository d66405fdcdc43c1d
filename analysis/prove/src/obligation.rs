//! The proof of one obligation, from given invariants.
//!
//! Guarantees that, unless the proof is abandoned, each state that the obligation consumes is covered
//! by the invariants that it gives back, and that it has started from every new disjunct of its own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{FunctionId, GlobalId, Operand, Role, Text};
use shapecheck_logic::{Expr, Guide, Name, State, Var};

use super::body::Outflow;
use super::calls::CallSite;
use super::invariant::{Invariant, TypeInvariant};
use super::{Precision, Proof, Prover, Settings, Stop};

/// Every obligation of a type pays for each of them, so there may be fewer than at a loop's head.
const MOST_DISJUNCTS: usize = 128;

/// An obligation, with all that its proof depends on besides the code.
#[derive(Debug)]
pub struct Task {
    pub function: FunctionId,
    /// With the latest version that the obligation was proved from.
    pub start: Option<(Text, u32)>,
    pub only_reads: bool,
    /// Whether other obligations count on that, so that a write fails it.
    pub must_only_read: bool,
    /// Each one that it starts from, produces or consumes.
    pub invariants: BTreeMap<Text, TypeInvariant>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub proof: Proof,
    /// The invariants that it had to weaken.
    pub weakened: BTreeMap<Text, TypeInvariant>,
    /// Whether it wrote to what it was expected only to read, and so consumed that.
    pub has_written: bool,
}

#[derive(Default)]
pub(super) struct Invariants {
    /// As they were given. Summaries rest on these, so they must not change during a proof.
    given: BTreeMap<Text, Vec<State>>,
    growing: BTreeMap<Text, Invariant>,
}

/// One that is expected only to read is tried on frozen memory first.
pub fn prove_obligation<'f>(
    facts: &'f Facts<'f>,
    task: &Task,
    new_guide: &dyn Fn() -> Box<dyn Guide + 'f>,
    settings: Settings,
) -> Progress {
    let progress = attempt(facts, task, new_guide(), settings, task.only_reads);
    match progress.has_written && task.only_reads && !task.must_only_read {
        true => {
            Progress { has_written: true, ..attempt(facts, task, new_guide(), settings, false) }
        }
        false => Progress { has_written: false, ..progress },
    }
}

fn attempt<'f>(
    facts: &'f Facts<'f>,
    task: &Task,
    guide: Box<dyn Guide + 'f>,
    settings: Settings,
    freezes: bool,
) -> Progress {
    let never = &mut || None;
    let mut prover = Prover::new(facts, guide, settings, never);
    let result = prover.enter(task.function).and_then(|()| prover.discharge(task, freezes));
    let has_written = prover.reading.has_written;
    let mut alarms = prover.running.pop().map(|call| call.alarms).unwrap_or_default();
    alarms.iter_mut().for_each(|it| it.is_imprecise |= prover.is_sketching);
    let mut weakened = BTreeMap::new();
    for (name, invariant) in &prover.invariants.growing {
        if invariant.version() > task.invariants[name].version() {
            weakened.insert(name.clone(), invariant.export(&prover.grammar));
        }
    }
    let mut proof = prover.conclude(task.function, result.map(|()| alarms));
    if let Some(reason) = proof.left_out.remove(&task.function) {
        proof.abandoned.get_or_insert(reason);
    }
    Progress { proof, weakened, has_written }
}

impl Prover<'_> {
    fn discharge(&mut self, task: &Task, freezes: bool) -> Result<(), Stop> {
        for (name, invariant) in &task.invariants {
            let invariant = self.import(invariant);
            self.invariants.given.insert(name.clone(), invariant.states().cloned().collect());
            self.invariants.growing.insert(name.clone(), invariant);
        }
        self.expects_arrays = self.has_runs()
            && (self.facts.makes_array(task.function)
                || self.invariants.given.values().flatten().any(State::has_array));
        let Some((name, mut seen)) = task.start.clone() else {
            return self.run_from(task, self.initial_state(self.program.globals.keys())).map(drop);
        };
        while let Some((mut start, version)) = self.invariants.growing[&name].next_after(seen) {
            if self.proof.left_out.contains_key(&task.function) {
                break;
            }
            seen = version;
            if freezes {
                self.freeze(&mut start);
            }
            let entry = self.entry_from(&start);
            let summary = self.run_from(task, entry)?;
            if task.only_reads && !freezes {
                for exit in self.rejoin_exits(summary.exits.clone())?.returns {
                    let ghosts =
                        exit.roots.iter().filter(|root| matches!(root.name, Name::Ghost(_)));
                    let variables: Vec<Var> = ghosts.filter_map(|root| root.value.base()).collect();
                    self.consume(exit, &name, &variables, &[])?;
                }
            }
        }
        Ok(())
    }

    /// The parameters point to the variables of `start`, which outlive the call.
    fn entry_from(&mut self, start: &State) -> State {
        let mut state = self.initial_state(self.program.globals.keys());
        let size = self.pointer_size();
        let mut variables = Vec::new();
        for (index, &param) in (0..).zip(&self.current().body.params) {
            let var = state.numbers.fresh_address();
            state.set(Name::Reg(param), size, Some(var.into()));
            state.set(Name::Ghost(index), size, Some(var.into()));
            variables.push(var);
        }
        state.graft(start, &variables);
        state.canonicalise();
        state
    }

    fn run_from(
        &mut self,
        task: &Task,
        entry: State,
    ) -> Result<std::rc::Rc<super::calls::Summary>, Stop> {
        self.reading.is_on = entry.blocks.iter().any(|entry| entry.1.is_frozen());
        let summary = self.summary(task.function, entry)?;
        for alarm in &summary.alarms {
            super::alarms::add_alarm(self.program, &mut self.current_mut().alarms, alarm.clone());
        }
        Ok(summary)
    }

    /// Adds what `variables` and `globals` reach to an invariant, and gives the rest of the state.
    fn consume(
        &mut self,
        state: State,
        name: &Text,
        variables: &[Var],
        globals: &[GlobalId],
    ) -> Result<State, Stop> {
        self.require_all_in_sight(&state)?;
        let detached = state.detach(variables, globals, &self.grammar);
        let (mut part, rest) =
            detached.ok_or_else(|| self.stop("a variable of the caller's has ended"))?;
        self.collect_garbage(&mut part);
        part.canonicalise();
        let mut invariant = self.invariants.growing.remove(name).unwrap_or_default();
        let known: Vec<State> = invariant.states().filter(|it| it.has_array()).cloned().collect();
        let (version, covered) = (invariant.version(), self.cover(&mut invariant, part));
        // Readers would fail from such a state and be blamed for it, unless each checks the length. Finer cases
        // find that out.
        let overruns = invariant.next_after(version).is_some_and(|(new, _)| {
            let mut gone = known.iter().filter(|old| invariant.states().all(|it| it != *old));
            gone.any(|old| self.guide.overruns(&new, old))
        });
        let disjuncts = invariant.states().count();
        // Segments run between blocks that have names. Any more are pieces that would not join up.
        let is_in_pieces = invariant.states().any(|state| {
            state.preds.iter().filter(|pred| pred.end.is_some()).count() > state.blocks.len()
        });
        self.proof.stats.note_loop_head(disjuncts);
        self.invariants.growing.insert(name.clone(), invariant);
        if overruns && self.precision == Precision::Coarse {
            return Err(
                self.give_up("it may leave a length that counts more elements than there are")
            );
        }
        if disjuncts > MOST_DISJUNCTS || is_in_pieces {
            return Err(self.give_up("it leaves too many different shapes of the heap"));
        }
        covered.map(|()| rest)
    }

    /// Gives the guess, or else the largest number.
    fn guess_count(
        &mut self,
        mut state: State,
        name: &Text,
        site: &CallSite<'_>,
        out: &mut Outflow,
    ) -> Result<(), Stop> {
        let guess = || {
            let [is_surplus, place, variables @ ..] = site.args else { return None };
            // Elsewhere a surplus is no leak but what a young invariant has yet to see.
            (state.excused || *is_surplus == Operand::Const(0)).then_some(())?;
            let place = state.held(*place)?;
            let place = (place.base()?, place.constant as u64);
            let variables: Option<Vec<Var>> =
                variables.iter().map(|&arg| state.held(arg)?.base()).collect();
            let (variables, disjuncts) = (variables?, self.invariants.growing.get(name)?.states());
            disjuncts
                .filter_map(|it| self.guide.least_count(it, &state, &variables, place))
                .min_by_key(|it| it.terms().is_empty())
        };
        let guess = guess().unwrap_or(Expr::from(-1));
        site.dest.into_iter().for_each(|dest| self.assign(&mut state, dest, Some(guess.clone())));
        out.jump(site.next, state);
        Ok(())
    }

    /// A call of a function whose role is to produce or to consume.
    pub(super) fn cross_boundary(
        &mut self,
        state: State,
        callee: FunctionId,
        site: &CallSite<'_>,
        out: &mut Outflow,
    ) -> Result<(), Stop> {
        if let Role::Least(name) = &self.program.functions[callee].role {
            return self.guess_count(state, name, site, out);
        }
        let variables: Option<Vec<Var>> =
            site.args.iter().map(|&arg| state.held(arg)?.base()).collect();
        let variables = variables.ok_or_else(|| self.stop("a value has no variable of its own"))?;
        match &self.program.functions[callee].role {
            Role::Produce { invariant, frozen } => {
                for mut part in self.invariants.given.get(invariant).cloned().unwrap_or_default() {
                    self.spend(part.weight())?;
                    if *frozen {
                        self.freeze(&mut part);
                    }
                    let mut state = state.clone();
                    state.graft(&part, &variables);
                    out.jump(site.next, state);
                }
            }
            Role::Consume(name) => {
                let globals = self.facts.globals_named(callee);
                // An earlier value has taken the statics with it.
                if variables.is_empty()
                    && globals.iter().all(|&id| state.block(Var::Global(id)).is_none())
                {
                    out.jump(site.next, state);
                    return Ok(());
                }
                out.jump(site.next, self.consume(state, name, &variables, globals)?);
            }
            Role::Ordinary
            | Role::Operation(_)
            | Role::Sequence
            | Role::Least(_)
            | Role::Checker
            | Role::Definition
            | Role::Caller { .. } => return Err(self.stop("a call was taken for a boundary")),
        }
        Ok(())
    }
}
