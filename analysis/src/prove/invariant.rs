//! A growing disjunction that covers every state that was added to it.
//!
//! Guarantees that each added state is included in a disjunct, and that a disjunct only goes when
//! another includes it. Folding and joining propose disjuncts; only inclusion admits them. The
//! widening is guided by history, as in Chang, Rival and Necula (2007): a length or a bound is
//! forgotten only once two iterates differ in it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shapecheck_ir::Violation;

use super::{Precision, Prover, Refinement, Stop};
use crate::domain::{Grammar, Name, Portable, Renumbering, State, Widening, includes, join};
use crate::learn::{Pins, fold, forget_back_pointers_of_spares, pair_cells, torn_group, unite};

const MOST_DISJUNCTS: usize = 800;
const MOST_CUTPOINTS: usize = 40;
const MOST_JOINS: u32 = 60;
/// After this many joins, widening no longer stops at the program's constants.
const JOINS_WITH_THRESHOLDS: u32 = 6;
/// What these cost, for each unit of a state's weight.
const STEPS_PER_JOIN: u64 = 4;
const STEPS_PER_FOLD: u64 = 16;

#[derive(Default)]
pub(super) struct Invariant {
    disjuncts: Vec<Disjunct>,
    /// States that are known to be covered.
    covered: FxHashSet<State>,
    /// How many disjuncts were added, counting each widening.
    version: u32,
    /// The version at the last call of `take_new`.
    taken: u32,
}

struct Disjunct {
    state: State,
    silhouette: u64,
    joins: u32,
    /// The version that added it.
    since: u32,
}

/// An invariant between proofs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TypeInvariant {
    states: Portable,
    /// How often each state was joined, and the version that added it.
    ages: Vec<(u32, u32)>,
    version: u32,
}

impl TypeInvariant {
    /// It grows with each change, and is 0 while there is no state.
    pub fn version(&self) -> u32 {
        self.version
    }

    pub fn import(&self, grammar: &mut Grammar) -> Vec<State> {
        self.states.import(grammar)
    }

    pub fn renumber(&mut self, ids: &mut dyn Renumbering) {
        self.states.renumber(ids);
    }
}

impl Invariant {
    pub fn export(&self, grammar: &Grammar) -> TypeInvariant {
        TypeInvariant {
            states: Portable::of(self.states().cloned().collect(), grammar),
            ages: self.disjuncts.iter().map(|it| (it.joins, it.since)).collect(),
            version: self.version,
        }
    }

    /// The oldest disjunct that is newer than `version`, with its own version.
    pub fn next_after(&self, version: u32) -> Option<(State, u32)> {
        let next = self.disjuncts.iter().find(|disjunct| disjunct.since > version)?;
        Some((next.state.clone(), next.since))
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.disjuncts.iter().map(|disjunct| &disjunct.state)
    }

    /// The disjuncts that were added or widened since the last call.
    pub fn take_new(&mut self) -> Vec<State> {
        let taken = std::mem::replace(&mut self.taken, self.version);
        let new = self.disjuncts.iter().filter(|disjunct| disjunct.since > taken);
        new.map(|disjunct| disjunct.state.clone()).collect()
    }

    #[cfg(test)]
    pub fn arrivals(&self) -> impl Iterator<Item = &State> {
        self.covered.iter()
    }

    pub fn version(&self) -> u32 {
        self.version
    }

    fn add(&mut self, state: State, silhouette: u64, joins: u32) -> usize {
        self.version += 1;
        self.disjuncts.push(Disjunct { state, silhouette, joins, since: self.version });
        self.disjuncts.len() - 1
    }
}

impl Prover<'_> {
    pub(super) fn import(&mut self, stored: &TypeInvariant) -> Invariant {
        let states = stored.import(&mut self.grammar);
        states.iter().for_each(|state| self.roles.learn_from_state(state, &self.grammar));
        let disjunct = |(state, &(joins, since)): (State, &(u32, u32))| {
            let silhouette = self.silhouette(&state, &Pins::of(&state, &self.roles));
            Disjunct { state, silhouette, joins, since }
        };
        let disjuncts = states.into_iter().zip(&stored.ages).map(disjunct).collect();
        Invariant { disjuncts, version: stored.version, ..Invariant::default() }
    }

    /// `state` must be canonical, and free of garbage.
    pub(super) fn cover(&mut self, invariant: &mut Invariant, state: State) -> Result<(), Stop> {
        if invariant.covered.insert(state.clone()) {
            self.covering_disjuncts(invariant, state)?;
        }
        Ok(())
    }

    /// Covers `state`, and gives disjuncts that together include it.
    pub(super) fn covering_disjuncts(
        &mut self,
        invariant: &mut Invariant,
        mut state: State,
    ) -> Result<Vec<State>, Stop> {
        if self.settings.refinement == Some(Refinement::Exhaustion) && !self.is_checking {
            invariant.add(state.clone(), 0, 0);
            return Ok(vec![state]);
        }
        let ghosts = state.roots.iter().filter(|root| matches!(root.name, Name::Ghost(_)));
        if ghosts.filter(|root| root.value.vars().any(|var| state.numbers.is_address(var))).count()
            > MOST_CUTPOINTS
        {
            return Err(self.give_up("the callers hold too many pointers into the heap here"));
        }
        self.roles.spread_types(&mut state);
        if self.settings.forgets_links && !self.is_checking {
            self.proof.forgot_links |=
                forget_back_pointers_of_spares(&mut state, &self.roles, &self.grammar);
        }
        pair_cells(&mut state, &self.roles);
        self.roles.learn_from_state(&state, &self.grammar);
        let mut covering = Vec::new();
        for case in Pins::expose(state, &self.roles, &self.grammar) {
            if self.grammar.detail.sets && !case.can_pair_up(&self.grammar) {
                continue;
            }
            self.spend(case.weight())?;
            let case = self.annexed(&case).unwrap_or(case);
            let index = self.cover_case(invariant, &case)?;
            covering.push(invariant.disjuncts[index].state.clone());
        }
        Ok(covering)
    }

    /// `state`, with a list that is being torn down handed over to the pointers that index it.
    fn annexed(&mut self, state: &State) -> Option<State> {
        (self.grammar.detail.sets && self.settings.forgets_links && torn_group(state).is_some())
            .then_some(())?;
        let folded = fold(state, self.program, &self.roles, &mut self.grammar);
        let group = torn_group(&folded).filter(|_| self.includes(&folded, state))?;
        let (mut annexed, lost) = folded.annex(&group, &mut self.grammar)?;
        if !annexed.excused && annexed.range(&lost).hi > 0 {
            self.doubt(Violation::Leak);
        }
        self.proof.forgot_links = true;
        self.collect_garbage(&mut annexed);
        annexed.canonicalise();
        Some(annexed)
    }

    pub(super) fn silhouette(&self, state: &State, pins: &Pins) -> u64 {
        let counters = self.current().flow.counters(self.current().body);
        let is_flag = |name: Name| matches!(name, Name::Reg(reg) if !counters[reg]);
        pins.silhouette(state, &self.roles, self.precision == Precision::Fine, is_flag)
    }

    pub(super) fn includes(&mut self, large: &State, small: &State) -> bool {
        let mut steps = 1;
        let holds = includes(large, small, &self.grammar, &mut steps);
        // The next step that can stop the analysis will notice if this was too much.
        self.budget.spend(steps * large.weight());
        holds
    }

    /// Gives the index of a disjunct that includes `state`.
    fn cover_case(&mut self, invariant: &mut Invariant, state: &State) -> Result<usize, Stop> {
        let pins = Pins::of(state, &self.roles);
        let silhouette = self.silhouette(state, &pins);
        let disjuncts = &mut invariant.disjuncts;
        let peers: Vec<usize> =
            (0..disjuncts.len()).filter(|&at| disjuncts[at].silhouette == silhouette).collect();
        if let Some(&index) = peers.iter().find(|&&at| self.includes(&disjuncts[at].state, state)) {
            return Ok(index);
        }

        self.spend((STEPS_PER_FOLD + STEPS_PER_JOIN * peers.len() as u64) * state.weight())?;
        let folded = fold(state, self.program, &self.roles, &mut self.grammar);
        let widened = peers.iter().find_map(|&at| {
            let Disjunct { state: old, joins, .. } = &disjuncts[at];
            let joined = self.join(old, &folded, Some(*joins))?;
            (self.includes(&joined, state) && self.includes(&joined, old)).then_some((
                joined,
                joins + 1,
                Some(at),
            ))
        });
        // Joining a state with itself gives each number a variable of its own.
        let (state, joins, replaced) = widened.unwrap_or_else(|| {
            let alone =
                self.join(&folded, &folded, None).filter(|alone| self.includes(alone, state));
            if alone.is_none() {
                log::debug!("{folded} does not include {state}");
            }
            (alone.unwrap_or_else(|| state.clone()), 0, None)
        });
        log::debug!(
            "{} has {} disjuncts; after {joins} joins: {state}",
            self.position(),
            disjuncts.len()
        );
        if state.blocks.len() + state.preds.len() > 12 + 4 * pins.count() {
            return Err(self.give_up("no inductive definition was found for the heap here"));
        }
        if state.blocks.iter().any(|entry| entry.1.is_ragged()) {
            return Err(self.give_up("no pattern was found in the elements of an array"));
        }
        if joins > MOST_JOINS || disjuncts.len() > MOST_DISJUNCTS {
            return Err(self.give_up("the heap has too many different shapes here"));
        }
        for &index in peers.iter().rev() {
            if replaced == Some(index) || self.includes(&state, &disjuncts[index].state) {
                disjuncts.remove(index);
            }
        }
        if !self.is_checking && !self.reading.is_on {
            self.catalogue.note(&state, self.running.len(), &self.grammar);
        }
        Ok(invariant.add(state, silhouette, joins))
    }

    /// An index has a pointer to each node only until a panic or a lie, and only then may nodes leak.
    pub(super) fn keeps_excuses_apart(&self) -> bool {
        self.grammar.detail.sets
    }

    /// `joins` is how often `old` was joined before, if this join is a widening.
    fn join(&mut self, old: &State, new: &State, joins: Option<u32>) -> Option<State> {
        if (self.precision == Precision::Fine || self.keeps_excuses_apart())
            && old.excused != new.excused
        {
            return None;
        }
        let delay = if self.precision == Precision::Fine { 2 } else { 0 };
        let widening = match joins.and_then(|joins| joins.checked_sub(delay)) {
            None => Widening::None,
            Some(joins)
                if joins < JOINS_WITH_THRESHOLDS && (delay > 0 || !self.grammar.detail.sets) =>
            {
                Widening::To(&self.current().flow.constants)
            }
            Some(_) => Widening::To(&[]),
        };
        join(
            old,
            new,
            widening,
            self.settings.guides_joins,
            &mut self.grammar,
            &mut |grammar, old, new| match self.precision {
                Precision::Coarse => self.history.widen(grammar, old, new),
                Precision::Fine if grammar.keeps_apart(old, new) => None,
                Precision::Fine => unite(grammar, old, new),
            },
        )
    }
}
