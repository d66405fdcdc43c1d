//! The cases of a generic item: one choice for each parameter, and enough of them to stand for every instance.
//!
//! Guarantees that, unless it says what is left out, the cases hold each impl of a closed trait, a symbol for
//! each const parameter, and each flavour that the code can tell from another, in every combination.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{Text, only_where};

use super::observations::Observed;
use super::{Flavour, Lowerer, Unfit};
use crate::model::Ty;

/// Each case is lowered and proved apart.
const MOST_CASES: usize = 48;
pub(super) const MOST_IMPLS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// The flavour of each stand-in that has no pick.
    pub usual: Flavour,
    /// By the order in which parameters are chosen.
    pub(super) picks: BTreeMap<usize, Pick>,
    /// Whether const parameters are symbols. No run can take such a case.
    pub(super) is_symbolic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pick {
    Flavour(Flavour),
    Impl(usize),
    /// By its index among the identities.
    Type(usize),
}

/// What was chosen for one parameter.
#[derive(Clone)]
pub(super) enum Choice {
    Constant,
    /// A stand-in that other cases vary.
    Elsewhere,
    /// One of so many impls. The text says which.
    Impl {
        count: usize,
        chosen: Text,
    },
    StandIn {
        ty: Ty,
        is_copy: bool,
    },
    /// The stand-in for an associated type. No particular type is tried in its place.
    Associate {
        ty: Ty,
        is_copy: bool,
    },
}

/// The case that is being chosen, and what has been so far.
#[derive(Clone)]
pub(super) struct Choosing {
    pub case: Case,
    pub choices: Vec<Choice>,
}

/// All the choices of one case.
#[derive(Clone, Default)]
pub struct Choices(pub(super) Vec<Choice>);

/// The stand-ins for associated types, such as `I::Item`. They are made when code first needs them, so a case
/// knows them by their spelling.
#[derive(Clone, Default)]
pub(super) struct Associates {
    spellings: Vec<Text>,
    /// For the stand-in of each parameter, its case and its associated types with their places.
    families: FxHashMap<Ty, (Case, Vec<(usize, Choice)>)>,
    /// The parameter that each associated type comes from.
    parameters: FxHashMap<Ty, Ty>,
}

impl Associates {
    pub fn open(&mut self, parameter: &Ty, case: &Case) {
        self.families.insert(parameter.clone(), (case.clone(), Vec::new()));
    }

    /// The place and the flavour of an associated type of `owner`. Places count down, to miss those of parameters.
    pub fn pick(&mut self, owner: &Ty, spelling: &Text) -> (usize, Flavour) {
        let index = self.spellings.iter().position(|it| it == spelling).unwrap_or_else(|| {
            self.spellings.push(spelling.clone());
            self.spellings.len() - 1
        });
        let place = usize::MAX - index;
        let family = self.families.get(self.parameters.get(owner).unwrap_or(owner));
        match family.and_then(|(case, _)| case.picks.get(&place)) {
            Some(&Pick::Flavour(flavour)) => (place, flavour),
            _ => (place, Flavour::Owning),
        }
    }

    pub fn add(&mut self, owner: &Ty, place: usize, ty: &Ty, is_copy: bool) {
        let parameter = self.parameters.get(owner).unwrap_or(owner).clone();
        if let Some((_, members)) = self.families.get_mut(&parameter) {
            members.push((place, Choice::Associate { ty: ty.clone(), is_copy }));
            self.parameters.insert(ty.clone(), parameter);
        }
    }

    /// The choices with their places, and after each parameter its associated types.
    fn places_of(&self, choices: &Choices) -> Vec<(usize, Choice)> {
        let mut places = Vec::new();
        for (place, choice) in choices.0.iter().enumerate() {
            places.push((place, choice.clone()));
            if let Choice::StandIn { ty, .. } = choice {
                places.extend(self.families.get(ty).into_iter().flat_map(|it| it.1.clone()));
            }
        }
        places
    }
}

pub struct Cases {
    pending: VecDeque<Case>,
    seen: FxHashSet<Case>,
    /// For each place in the order of choice, its stand-ins and what code can tell of any of them.
    places: BTreeMap<usize, (Vec<Ty>, Observed)>,
    left_out: Option<Text>,
}

impl From<Flavour> for Case {
    fn from(usual: Flavour) -> Case {
        Case { usual, picks: BTreeMap::new(), is_symbolic: false }
    }
}

impl Case {
    pub fn is_symbolic_twin_of(&self, other: &Case) -> bool {
        self.is_symbolic && (self.usual, &self.picks) == (other.usual, &other.picks)
    }
}

impl Choices {
    /// Leaves alone the stand-ins that `ty` does not mention.
    pub fn keep_those_of(&mut self, ty: &Ty) {
        for choice in &mut self.0 {
            if matches!(choice, Choice::StandIn { ty: own, .. } if !ty.any(&mut |part| part == own))
            {
                *choice = Choice::Elsewhere;
            }
        }
    }
}

impl Choosing {
    pub fn pick(&self) -> Option<Pick> {
        self.case.picks.get(&self.choices.len()).copied()
    }
}

impl Cases {
    /// They start with `first`, which the caller is about to try.
    pub fn new(first: &Case) -> Cases {
        let seen = FxHashSet::from_iter([first.clone()]);
        Cases { pending: VecDeque::new(), seen, places: BTreeMap::new(), left_out: None }
    }

    pub fn pop(&mut self) -> Option<Case> {
        self.pending.pop_front()
    }

    /// Notes that no arguments were found for a case, though some may exist.
    pub fn fail(&mut self, unfit: Unfit) {
        if let Unfit::Unsupported(reason) = unfit {
            self.left_out.get_or_insert_with(|| only_where(&format!("the type arguments are those that were tried: others were not, because of {reason}")));
        }
    }

    /// Asks for the case again, with stand-ins that are `Copy`.
    pub fn add_copy(&mut self, case: &Case, choices: &Choices) {
        let mut copy = Case { usual: Flavour::Large, ..symbolic(case, choices) };
        for pick in copy.picks.values_mut() {
            if let Pick::Flavour(flavour) = pick {
                *flavour = flavour.copied();
            }
        }
        self.add(copy);
    }

    fn add(&mut self, case: Case) {
        if self.seen.len() >= MOST_CASES && !self.seen.contains(&case) {
            self.left_out.get_or_insert_with(|| {
                only_where(&format!(
                    "the type arguments are among the first {MOST_CASES} combinations"
                ))
            });
        } else if self.seen.insert(case.clone()) {
            self.pending.push_back(case);
        }
    }

    /// Adds the cases that differ in one choice from one whose code has been lowered.
    pub fn vary(&mut self, lowerer: &mut Lowerer, case: &Case, choices: &Choices) {
        if choices.0.iter().any(|it| matches!(it, Choice::StandIn { .. })) {
            lowerer.drain();
        }
        let places = lowerer.stand_ins.associates.places_of(choices);
        let places = || places.iter().map(|(place, choice)| (*place, choice));
        for (place, choice) in places() {
            if let Choice::StandIn { ty, .. } | Choice::Associate { ty, .. } = choice {
                let (stand_ins, observed) = self.places.entry(place).or_default();
                observed.add(&lowerer.observed(ty));
                observed.types.retain(|_| matches!(choice, Choice::StandIn { .. }));
                stand_ins.push(ty.clone());
            }
        }
        let ways = places().map(|(place, choice)| match choice {
            Choice::Constant | Choice::Elsewhere => 1,
            Choice::Impl { count, .. } => *count,
            Choice::StandIn { .. } | Choice::Associate { .. } => {
                1 + self.places[&place].1.needs().len() + self.places[&place].1.types.len()
            }
        });
        if ways.fold(1, usize::saturating_mul) > MOST_CASES {
            return self.give_up(case, choices);
        }
        let case = symbolic(case, choices);
        self.add(case.clone());
        for (place, choice) in places() {
            match choice {
                Choice::Constant | Choice::Elsewhere => {}
                Choice::Impl { count, .. } => {
                    for index in 0..*count {
                        // Another impl has other parameters.
                        let mut other = case.clone();
                        other.picks.retain(|&at, _| at < place);
                        other.picks.extend((index > 0).then_some((place, Pick::Impl(index))));
                        self.add(other);
                    }
                }
                Choice::StandIn { is_copy, .. } | Choice::Associate { is_copy, .. } => {
                    let is_parameter = matches!(choice, Choice::StandIn { .. });
                    let usual = if is_parameter { case.usual } else { Flavour::Owning };
                    for index in self.places[&place].1.types.clone() {
                        let mut other = case.clone();
                        other.picks.insert(place, Pick::Type(index));
                        self.add(other);
                    }
                    let fit = |it: Flavour| if *is_copy { it.copied() } else { it };
                    for flavour in self.places[&place].1.needs().into_iter().map(fit) {
                        let mut other = case.clone();
                        other.picks.remove(&place);
                        other.picks.extend(
                            (flavour != fit(usual)).then_some((place, Pick::Flavour(flavour))),
                        );
                        self.add(other);
                    }
                }
            }
        }
    }

    /// With so many cases there is no proof, and a few will do to look for faults.
    fn give_up(&mut self, case: &Case, choices: &Choices) {
        let chosen = choices.0.iter().find_map(|choice| match choice {
            Choice::Impl { count: 2.., chosen } => Some(&**chosen),
            _ => None,
        });
        let text =
            chosen.unwrap_or("the type arguments have one of the few layouts that were tried");
        self.left_out.get_or_insert_with(|| only_where(text));
        self.pending.retain(|it| it.picks.is_empty());
        for usual in [Flavour::Large, Flavour::Empty].into_iter().filter(|_| case.picks.is_empty())
        {
            if self.has_observed() {
                self.add(usual.into());
            }
        }
    }

    /// Whether the code depends on the layout of some stand-in.
    pub fn has_observed(&self) -> bool {
        self.places.values().any(|(_, observed)| !observed.flavours.is_empty())
    }

    /// Gives an assumption for the proofs of all the cases, if some were left out.
    pub fn finish(self, lowerer: &mut Lowerer) -> Option<Text> {
        for (stand_ins, observed) in self.places.into_values() {
            stand_ins.into_iter().for_each(|it| lowerer.set_tried(it, observed.clone()));
        }
        self.left_out
    }
}

/// Only the first case has numbers for its const parameters, so that runs can take it.
fn symbolic(case: &Case, choices: &Choices) -> Case {
    let has_constant = choices.0.iter().any(|it| matches!(it, Choice::Constant));
    Case { is_symbolic: case.is_symbolic || has_constant, ..case.clone() }
}
