//! A growing disjunction that covers every state that was added to it.
//!
//! Guarantees that each added state is included in a disjunct, and that a disjunct only goes when
//! another includes it. Folding and joining propose disjuncts; only inclusion admits them. The
//! widening is guided by history, as in Chang, Rival and Necula (2007): a length or a bound is
//! forgotten only once two iterates differ in it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shapecheck_ir::Violation;
use shapecheck_logic::{
    Block, EXACT, Grammar, Joined, Name, Portable, Renumbering, Silhouette, State, Var, Weakener,
    Widening, cut_like, includes,
};

use super::{Precision, Prover, Refinement, Stop};

const MOST_DISJUNCTS: usize = 800;
const MOST_CUTPOINTS: usize = 40;
const MOST_JOINS: u32 = 60;
/// After this many joins, widening no longer stops at the program's constants.
const JOINS_WITH_THRESHOLDS: u32 = 6;
const JOINS_WITH_NEW_BOUNDS: u32 = 16;
/// So many joins of states that come round no loop are not widened.
const EXACT_JOINS: u32 = 6;
/// A join that unties the bound of an array from the program's values is put off, until so many more cases
/// have the same runs.
const CASES_FOR_BOUNDS: usize = 2;
/// The same for an oblique join at the head of a loop.
const MOST_PHASES: usize = 8;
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
    pub joins: Joins,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Joins {
    /// The states that it gives out come back to it, so it must widen.
    #[default]
    Cyclic,
    /// The same, at the head of a loop.
    Loop,
    /// None does, so it can afford to be exact.
    Acyclic,
    /// It also makes only the joins that lose next to nothing.
    Gentle,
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
    pub fn of(joins: Joins) -> Invariant {
        Invariant { joins, ..Invariant::default() }
    }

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
        // They are in order of age. An exhaustive proof has one for each turn, too many to scan each time.
        let first = self.disjuncts.partition_point(|disjunct| disjunct.since <= taken);
        self.disjuncts[first..].iter().map(|disjunct| disjunct.state.clone()).collect()
    }

    pub fn arrivals(&self) -> impl Iterator<Item = &State> {
        self.covered.iter()
    }

    pub fn version(&self) -> u32 {
        self.version
    }

    fn add(&mut self, state: State, silhouette: u64, joins: u32) -> usize {
        self.version += 1;
        let since = self.version;
        self.disjuncts.push(Disjunct { state, silhouette, joins, since });
        self.disjuncts.len() - 1
    }
}

impl Prover<'_> {
    pub(super) fn import(&mut self, stored: &TypeInvariant) -> Invariant {
        let states = stored.import(&mut self.grammar);
        states.iter().for_each(|state| self.guide.learn(state, &self.grammar));
        let disjunct = |(state, &(joins, since)): (State, &(u32, u32))| {
            let silhouette = self.silhouette(&state).hash;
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
        let may_forget = self.settings.forgets_links && !self.is_checking;
        self.proof.forgot_links |=
            self.guide.prepare_to_fold(&mut Weakener::of(&mut state), may_forget, &self.grammar);
        self.guide.learn(&state, &self.grammar);
        let mut covering = Vec::new();
        let materialiser = self.guide.materialiser(&state, &self.grammar);
        let cases = state.expose(&self.grammar, materialiser);
        for mut case in cases {
            if self.grammar.detail.sets
                && !(case.can_pair_up(&self.grammar) && case.count_members(&self.grammar))
            {
                continue;
            }
            self.spend(case.weight())?;
            let case = self.handed_over(&case).unwrap_or(case);
            let index = self.cover_case(invariant, &case)?;
            covering.push(invariant.disjuncts[index].state.clone());
        }
        Ok(covering)
    }

    /// `state`, with a list that is being torn down handed over to the pointers that index it.
    fn handed_over(&mut self, state: &State) -> Option<State> {
        (self.grammar.detail.sets
            && self.settings.forgets_links
            && self.guide.torn_group(state).is_some())
        .then_some(())?;
        let folded = self.guide.fold(state, &mut self.grammar);
        let group = self.guide.torn_group(&folded).filter(|_| self.includes(&folded, state))?;
        let (mut handed_over, lost) = folded.hand_over(&group, &mut self.grammar)?;
        if !handed_over.excused && handed_over.range(&lost).hi > 0 {
            self.doubt(Violation::Leak);
        }
        self.proof.forgot_links = true;
        self.collect_garbage(&mut handed_over);
        handed_over.canonicalise();
        Some(handed_over)
    }

    pub(super) fn silhouette(&mut self, state: &State) -> Silhouette {
        let scope = self.scope();
        self.guide.silhouette(state, scope, &self.grammar)
    }

    pub(super) fn includes(&mut self, large: &State, small: &State) -> bool {
        let mut steps = 1;
        let holds = includes(large, small, &self.grammar, &mut steps);
        // The next step that can stop the analysis will notice if this was too much.
        self.fuel.spend(steps * large.weight());
        holds
    }

    /// Gives the index of a disjunct that includes `state`.
    fn cover_case(&mut self, invariant: &mut Invariant, state: &State) -> Result<usize, Stop> {
        let Silhouette { hash: silhouette, materialised } = self.silhouette(state);
        // Sets make many more joins, and rest on how lengths relate.
        let is_exact =
            !matches!(invariant.joins, Joins::Cyclic | Joins::Loop) && self.grammar.detail.sets;
        let exact_joins = match invariant.joins {
            Joins::Gentle => MOST_JOINS,
            Joins::Acyclic if is_exact || self.expects_arrays => EXACT_JOINS,
            Joins::Acyclic | Joins::Cyclic | Joins::Loop => 0,
        };
        let is_gentle = invariant.joins == Joins::Gentle;
        // Witnesses tell the phases of a loop apart already.
        let is_turn = invariant.joins == Joins::Loop && invariant.taken > 0 && !state.has_witness();
        // Within a function, a guard may yet drop the elements that no length counts.
        let may_leak = invariant.joins == Joins::Cyclic;
        let disjuncts = &mut invariant.disjuncts;
        let peers: Vec<usize> =
            (0..disjuncts.len()).filter(|&at| disjuncts[at].silhouette == silhouette).collect();
        let ties = |state: &State| if is_exact { ghost_ties(state) } else { 0 };
        let mut as_tied = peers.iter().filter(|&&at| ties(&disjuncts[at].state) >= ties(state));
        if let Some(&index) = as_tied.find(|&&at| self.includes(&disjuncts[at].state, state)) {
            return Ok(index);
        }

        self.spend((STEPS_PER_FOLD + STEPS_PER_JOIN * peers.len() as u64) * state.weight())?;
        let folded = self.guide.fold(state, &mut self.grammar);
        // Leaked elements are dropped only from runs, so the folded state may be included where this is not.
        let has_arrays = folded.has_array();
        let is_folding_true = has_arrays && self.includes(&folded, state);
        let covers =
            |this: &mut Self, large: &State| is_folding_true && this.includes(large, &folded);
        if let Some(&index) = peers.iter().find(|&&at| covers(self, &disjuncts[at].state)) {
            return Ok(index);
        }
        // A disjunct that has the same runs and equalities is the best to join with.
        let cut = |&at: &usize| {
            let (old, mut steps) = (&disjuncts[at].state, 1);
            let cut = cut_like(old, &folded, may_leak, &self.grammar, &mut steps);
            self.fuel.spend(steps * old.weight());
            Some((at, State { excused: old.excused, ..cut? }))
        };
        let alike: Vec<_> = peers.iter().filter(|_| is_folding_true).filter_map(cut).collect();
        let mut candidates =
            alike.iter().map(|(at, cut)| (*at, cut)).chain(peers.iter().map(|&at| (at, &folded)));
        let own_ends = self.guide.loose_ends(&folded, &self.grammar);
        let (mut loose, mut phases) = (Vec::new(), Vec::new());
        let keeps_phases = self.settings.keeps_values || has_arrays;
        let widened = candidates.find_map(|(at, new)| {
            let Disjunct { state: old, joins, .. } = &disjuncts[at];
            let Joined { state: joined, is_oblique } =
                self.join(old, new, joins.checked_sub(exact_joins))?;
            (ties(&joined) >= ties(old).max(ties(new))).then_some(())?;
            (!is_gentle || self.guide.loses_little(&joined, [old, new])).then_some(())?;
            let is_cover = covers(self, &joined) || self.includes(&joined, state);
            (is_cover && self.includes(&joined, old)).then_some(())?;
            let [ends, old_ends] =
                [&joined, old].map(|it| self.guide.loose_ends(it, &self.grammar));
            let is_alike = [old, new].iter().all(|it| count_runs(it) == count_runs(&joined));
            // In `if i < len { n += 1 }`, `n = i` holds for a while, and then `n = len`.
            // The length of a list starts anew at each cursor, so the joins of a walk are all oblique.
            let is_new_phase = is_oblique && is_turn && (has_arrays || joined.preds.is_empty());
            self.proof.forgot_values |= is_new_phase && !keeps_phases;
            let widened = (joined, joins + 1, Some(at));
            if ends > old_ends.max(own_ends) {
                loose.extend(is_alike.then_some(widened));
                return None;
            }
            if is_new_phase && keeps_phases {
                phases.push(widened);
                return None;
            }
            Some(widened)
        });
        let widened = widened.or_else(|| loose.pop().filter(|_| loose.len() >= CASES_FOR_BOUNDS));
        let widened = widened.or_else(|| phases.pop().filter(|_| phases.len() >= MOST_PHASES));
        // Joining a state with itself gives each number a variable of its own.
        let (state, joins, replaced) = widened.unwrap_or_else(|| {
            let alone = self
                .join(&folded, &folded, None)
                .map(|it| it.state)
                .filter(|alone| self.includes(alone, state));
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
        if state.blocks.len() + state.preds.len() > 12 + 4 * materialised {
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
            self.guide.note_invariant(&state, self.running.len(), &self.grammar);
        }
        Ok(invariant.add(state, silhouette, joins))
    }

    /// An index has a pointer to each node, and a length counts each element, only until a panic or a lie. Only
    /// then may they leak.
    pub(super) fn keeps_excuses_apart(&self) -> bool {
        self.grammar.detail.sets || self.expects_arrays
    }

    /// `joins` is how often `old` was joined before, if this join is a widening.
    fn join(&mut self, old: &State, new: &State, joins: Option<u32>) -> Option<Joined> {
        if (self.precision == Precision::Fine || self.keeps_excuses_apart())
            && old.excused != new.excused
        {
            return None;
        }
        let delay = if self.precision == Precision::Fine { 2 } else { 0 };
        // Numbers beside buffers of any size count elements, and a stop at each small constant would only cost a turn.
        let arrays = || old.blocks.iter().map(|entry| &entry.1).filter(|it| it.is_array());
        let is_unsized = arrays().next().is_some() && arrays().all(Block::has_any_size);
        let has_thresholds = !self.grammar.detail.sets && !is_unsized;
        // A constant may be all that bounds the depth of a parser's recursion.
        let is_descent = self.is_sketching && !self.scope().flow.has_loop();
        let widening = match joins.and_then(|joins| joins.checked_sub(delay)) {
            None => Widening::None,
            Some(..JOINS_WITH_THRESHOLDS) if is_descent => Widening::To(&self.scope().flow.limits),
            Some(joins) if joins < JOINS_WITH_THRESHOLDS && (delay > 0 || has_thresholds) => {
                Widening::To(&self.scope().flow.constants)
            }
            Some(..JOINS_WITH_NEW_BOUNDS) => Widening::To(&[]),
            Some(_) => Widening::Last,
        };
        self.guide.join(old, new, widening, &mut self.grammar)
    }
}

fn count_runs(state: &State) -> usize {
    state.blocks.iter().map(|entry| entry.1.runs.len()).sum()
}

/// How many values follow a number that the caller holds too. If a count is the length of a list at one
/// call and one less at another, a join of the two would give the caller back either.
fn ghost_ties(state: &State) -> usize {
    let ghosts = state.roots.iter().filter(|root| matches!(root.name, Name::Ghost(_)));
    let numbers = ghosts.filter(|root| root.size == EXACT).flat_map(|root| root.value.vars());
    let ties = |var: Var| {
        let cells = state.blocks.iter().flat_map(|(_, block)| &block.cells);
        let is_length = state.preds.iter().any(|pred| pred.length.mentions(var));
        cells.filter(|cell| cell.value.mentions(var)).count() + usize::from(is_length)
    };
    numbers.map(ties).sum()
}
