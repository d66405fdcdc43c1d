//! Gets runs past tests of magic bytes, which chance never passes. When bytes of the input are compared
//! with other bytes, the run is repeated with those in their place: the input-to-state correspondence
//! of Aschermann et al., "REDQUEEN" (NDSS 2019).
//!
//! It guarantees nothing: it only proposes decisions, which are then run like any others.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_interp::{Event, Machine, Site};
use shapecheck_ir::arithmetic::{to_signed, truncate};
use shapecheck_ir::{ChoiceKind, Comparison, Op, Operand, Terminator};

use super::bias::Decision;

/// Bytes that occur more often in the input could have come from too many places.
const MOST_PLACES: usize = 3;
/// A test that has passed with so many values compares two inputs, or a table.
const MOST_VALUES: usize = 24;
const MOST_TRIES: usize = 8;
const MOST_OPERANDS: usize = 128;
const MOST_REPAIRS: usize = 6;
pub const RECENT_DECISIONS: usize = 32;

/// Decisions for a run to repeat, site by site. Where there is none, the run draws one.
#[derive(Default)]
pub struct Script(FxHashMap<Site, VecDeque<Option<u128>>>);

impl Script {
    pub fn next(&mut self, site: Site) -> Option<u128> {
        self.0.get_mut(&site)?.pop_front()?
    }

    pub fn exactly(decisions: &[Decision]) -> Script {
        Script::of(decisions.iter().map(|decision| (decision.site, Some(decision.value))))
    }

    fn of(decisions: impl Iterator<Item = (Site, Option<u128>)>) -> Script {
        let mut script = Script::default();
        decisions.for_each(|(site, value)| script.0.entry(site).or_default().push_back(value));
        script
    }
}

/// What the tests of one run compare.
#[derive(Default)]
pub struct Comparisons {
    /// The operands in the user's code, other than addresses.
    pub operands: BTreeSet<i128>,
    /// For the last tests that an input failed: the decisions that would pass, by their indices.
    pub repairs: VecDeque<Vec<(usize, u128)>>,
}

impl Comparisons {
    /// `decisions` are those that the run has made so far.
    pub fn watch(&mut self, machine: &Machine<'_>, event: Event<'_>, decisions: &[Decision]) {
        let number = |operand: Operand, size: u8| {
            let bits = truncate(machine.peek(operand)?.bits, size);
            machine.memory().nearest(bits as u64).is_none().then_some(bits)
        };
        let (operands, size) = match event {
            Event::Execute(&Op::Compare { op, size, left, right, .. }) => {
                if let (Comparison::Eq | Comparison::Ne, Some(given), Some(other)) =
                    (op, number(left, size), number(right, size))
                {
                    self.repair(
                        decisions,
                        size,
                        (given, other),
                        matches!(right, Operand::Const(_)),
                    );
                    self.repair(decisions, size, (other, given), matches!(left, Operand::Const(_)));
                }
                (vec![left, right], size)
            }
            Event::Leave(Terminator::Switch { value, size, cases, .. }) => {
                if let ([(wanted, _)], Some(given)) = (&cases[..], number(*value, *size)) {
                    self.repair(decisions, *size, (given, truncate(*wanted, *size)), true);
                }
                (cases.iter().map(|case| Operand::Const(case.0)).collect(), *size)
            }
            Event::Execute(_) | Event::Leave(_) => return,
        };
        if machine.is_in_users_code() && self.operands.len() < MOST_OPERANDS {
            let numbers = operands.into_iter().filter_map(|it| number(it, size));
            self.operands.extend(numbers.map(|bits| to_signed(bits, size)));
        }
    }

    /// A signature or a checksum is tested just after it is read. It may be read byte by byte, in
    /// either order, and some of its bits may be masked if `wanted` is a constant.
    fn repair(
        &mut self,
        decisions: &[Decision],
        size: u8,
        (given, wanted): (u128, u128),
        is_constant: bool,
    ) {
        // Habits draw small numbers anyway.
        if wanted <= 3 || wanted == given {
            return;
        }
        let recent = (0..decisions.len()).rev().take(RECENT_DECISIONS);
        let inputs =
            recent.filter(|&at| decisions[at].kind.is_none() && decisions[at].size <= size);
        // Each call of a reader may take a second input, for its own state.
        for (skipped, stride) in [(1, 2), (0, 2), (0, 1)] {
            let places = inputs.clone().skip(skipped).step_by(stride);
            let Some(width) = places.clone().next().map(|at| decisions[at].size) else { continue };
            let count = (given | wanted).ilog2() / (8 * u32::from(width)) + 1;
            let mut places = Vec::from_iter(places.take(count as usize));
            let part =
                |bits: u128, index: u32| truncate(bits >> (8 * u32::from(width) * index), width);
            let spells = |(&at, index): (&usize, u32)| {
                let (bits, input) = (part(given, index), truncate(decisions[at].value, width));
                bits == input || is_constant && count > 1 && bits & !input == 0
            };
            for _ in 0..count.min(2) {
                let repair = places.iter().zip(0..).map(|(&at, index)| (at, part(wanted, index)));
                let repair = Vec::from_iter(repair);
                if places.len() == count as usize
                    && places.iter().zip(0..).all(spells)
                    && !self.repairs.contains(&repair)
                {
                    self.repairs.push_front(repair);
                    self.repairs.truncate(MOST_REPAIRS);
                }
                places.reverse();
            }
        }
    }
}

/// A test for equality, by its address, and the value that it looks for.
type Goal = (usize, u128);

/// What the tests for equality of one run saw, in order: the value that each was given.
#[derive(Default)]
pub struct Tests(Vec<(Goal, u128)>);

impl Tests {
    pub fn watch(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        let value = |operand: Operand, size: u8| {
            let value = machine.peek(operand).filter(|value| truncate(value.uninit, size) == 0)?;
            Some(truncate(value.bits, size))
        };
        match event {
            Event::Execute(
                test @ &Op::Compare {
                    op: Comparison::Eq | Comparison::Ne, size, left, right, ..
                },
            ) => {
                for (given, wanted) in [(left, right), (right, left)] {
                    if let (Operand::Reg(_), Some(given), Some(wanted)) =
                        (given, value(given, size), value(wanted, size))
                    {
                        self.0.push(((std::ptr::from_ref(test).addr(), wanted), given));
                    }
                }
            }
            Event::Leave(test @ Terminator::Switch { value: given, size, cases, .. }) => {
                let wanted =
                    cases.iter().map(|case| truncate(case.0, *size)).filter(|&bits| bits > 1);
                for (wanted, given) in wanted.zip(value(*given, *size).into_iter().cycle()) {
                    self.0.push(((std::ptr::from_ref(test).addr(), wanted), given));
                }
            }
            Event::Execute(_) | Event::Leave(_) => {}
        }
    }

    pub fn has_passed(&self, goal: Goal) -> bool {
        self.0.contains(&(goal, goal.1))
    }
}

/// A run, and which of its bytes were solved for. Runs that follow it keep those and its choices, and
/// draw the other inputs anew.
#[derive(Clone, Default)]
pub struct Lead {
    pub decisions: Vec<Decision>,
    /// Each as its site, and how many decisions that site had made before.
    solved: Vec<(Site, usize)>,
}

impl Lead {
    /// A run all of whose bytes were solved for.
    #[cfg(test)]
    pub fn solving(decisions: Vec<Decision>) -> Lead {
        let lead = Lead { decisions, solved: Vec::new() };
        let bytes = lead.decisions.iter().zip(lead.places()).filter(|it| it.0.is_byte());
        Lead { solved: bytes.map(|it| it.1).collect(), ..lead }
    }

    /// The same run again.
    pub fn exactly(&self) -> Script {
        Script::exactly(&self.decisions)
    }

    pub fn loosely(&self) -> Script {
        let places: Vec<_> = self.places().collect();
        let end =
            places.iter().rposition(|place| self.solved.contains(place)).map_or(0, |at| at + 1);
        Script::of(self.decisions[..end].iter().zip(places).map(|(decision, place)| {
            // A text may have to be longer than it was.
            let is_exit = decision.kind == Some(ChoiceKind::Repeat) && decision.value == 0;
            let is_kept = !decision.is_byte() && !is_exit || self.solved.contains(&place);
            (decision.site, is_kept.then_some(decision.value))
        }))
    }

    /// A test for zero is often one of a length, which a byte only happened to equal. That byte may be
    /// part of a signature, so some runs draw it anew.
    pub fn without_zeros(&self) -> Lead {
        let places = self.decisions.iter().zip(self.places());
        let solved =
            places.filter(|(decision, place)| decision.value != 0 && self.solved.contains(place));
        Lead { decisions: self.decisions.clone(), solved: solved.map(|it| it.1).collect() }
    }

    /// Whether it has all the bytes that were solved for in `earlier`, which it was made from.
    pub fn extends(&self, earlier: &Lead) -> bool {
        self.solved[earlier.solved.len()..].iter().all(|place| !earlier.solved.contains(place))
    }

    /// In the order of the text.
    pub fn solved_bytes(&self) -> impl Iterator<Item = u128> {
        let places = self.decisions.iter().zip(self.places());
        places.filter(|(_, place)| self.solved.contains(place)).map(|(decision, _)| decision.value)
    }

    /// The site that gave the latest byte that was solved for.
    pub fn source(&self) -> Option<Site> {
        Some(self.solved.last()?.0)
    }

    /// The same text, given to the operation of this first move.
    pub fn opened_by(&self, other: Decision) -> Lead {
        let mut lead = self.clone();
        lead.decisions.iter_mut().find(|it| it.is_move).into_iter().for_each(|it| *it = other);
        lead
    }

    /// A run that followed this one.
    pub fn followed_by(&self, decisions: Vec<Decision>) -> Lead {
        Lead { decisions, solved: self.solved.clone() }
    }

    fn places(&self) -> impl Iterator<Item = (Site, usize)> {
        let mut counts: FxHashMap<Site, usize> = FxHashMap::default();
        self.decisions.iter().map(move |decision| {
            let count = counts.entry(decision.site).or_default();
            (decision.site, std::mem::replace(count, *count + 1))
        })
    }

    /// The runs in which `wanted` stands where the input spells `given`, in either byte order.
    fn solutions(&self, given: u128, wanted: u128) -> Vec<Lead> {
        let Some(width) =
            [1, 2, 4, 8].into_iter().find(|width| (given | wanted) >> (8 * width) == 0)
        else {
            return Vec::new();
        };
        let bytes: Vec<usize> =
            (0..self.decisions.len()).filter(|&at| self.decisions[at].is_byte()).collect();
        let mut found = Vec::new();
        for is_big_endian in [false, true].into_iter().take(width.min(2)) {
            let byte = move |value: u128, index: usize| {
                value.to_le_bytes()[if is_big_endian { width - 1 - index } else { index }]
            };
            let spells = |window: &&[usize]| {
                (0..width).all(|at| self.decisions[window[at]].value as u8 == byte(given, at))
            };
            found.extend(bytes.windows(width).filter(spells).map(|window| (window, byte)));
        }
        let places: Vec<_> = self.places().collect();
        let (taken, mut found): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|(window, _)| window.iter().any(|&at| self.solved.contains(&places[at])));
        // Small numbers are counters and flags, and habits draw them anyway.
        if found.len() > MOST_PLACES || given <= 3 {
            found.clear();
        }
        // A byte may have been solved for another format, which this run has already left.
        found.extend(taken.into_iter().take(MOST_PLACES));
        let solved = found.into_iter().map(|(window, byte)| {
            let mut lead = self.clone();
            for (index, &at) in window.iter().enumerate() {
                lead.decisions[at].value = byte(wanted, index).into();
                lead.solved.push(places[at]);
            }
            lead
        });
        solved.collect()
    }
}

/// What the runs of one search have passed, and have tried to.
#[derive(Default)]
pub struct Goals {
    passed: FxHashMap<usize, FxHashSet<u128>>,
    /// The values that were replaced for each goal. One that keeps failing must not use up its tries.
    tries: FxHashMap<Goal, FxHashSet<u128>>,
}

impl Goals {
    pub fn note_passed(&mut self, goal: Goal) {
        self.passed.entry(goal.0).or_default().insert(goal.1);
    }

    pub fn is_open(&self, goal: Goal) -> bool {
        (self.passed.get(&goal.0))
            .is_none_or(|values| values.len() < MOST_VALUES && !values.contains(&goal.1))
    }

    /// Runs like `run` that may pass a test which it failed, each with its goal.
    pub fn attempts(&mut self, run: &Lead, tests: &Tests) -> Vec<(Goal, Lead)> {
        let (mut attempts, mut seen) = (Vec::new(), FxHashSet::default());
        let mut has_byte = [false; 256];
        for decision in run.decisions.iter().filter(|decision| decision.is_byte()) {
            has_byte[usize::from(decision.value as u8)] = true;
        }
        for &(goal, given) in &tests.0 {
            if given != goal.1
                && has_byte[usize::from(given as u8)]
                && self.is_open(goal)
                && self
                    .tries
                    .get(&goal)
                    .is_none_or(|it| it.len() < MOST_TRIES && !it.contains(&given))
                && seen.insert(goal)
            {
                let solutions = run.solutions(given, goal.1);
                self.tries
                    .entry(goal)
                    .or_default()
                    .extend((!solutions.is_empty()).then_some(given));
                attempts.extend(solutions.into_iter().map(|lead| (goal, lead)));
            }
        }
        attempts
    }
}
