//! Decides which checkers to print, and drops what they could not compute or would not use.

use std::collections::BTreeSet;

use shapecheck_analysis::{Shape, ShapeCall, ShapeRule};
use shapecheck_ir::spelling::{Member, Spelling};
use shapecheck_ir::{Language, Program};

use super::cases::{self, Call, Case, Term, Test};

#[derive(Clone)]
pub struct Checker<'a> {
    pub type_name: &'a str,
    pub spelling: &'a Spelling,
    /// How far into the block its pointer points.
    pub entry: i64,
    /// The position of each parameter among a call's arguments, and the offset that names it.
    pub params: Vec<(usize, u64)>,
    pub cases: Vec<Case>,
    /// Whether the proofs only met segments of it, such as a ring, or a queue up to its tail.
    pub is_endless: bool,
}

/// One for each shape, if it can be written and says anything.
pub fn plan<'a>(program: &'a Program, shapes: &[Shape]) -> Vec<Option<Checker<'a>>> {
    let checker = |(index, shape): (usize, &Shape)| {
        let spelling = program.spellings.get(&shape.ty)?;
        let is_own = |call: &ShapeCall| call.shape == index && call.end.is_none();
        let goes_on = |rule: &ShapeRule| rule.calls.iter().any(|it| is_own(it) && !it.may_be_null);
        let (is_endless, mut rules) = (shape.rules.iter().all(goes_on), shape.rules.clone());
        // Otherwise no finite structure would pass.
        for call in rules.iter_mut().flat_map(|rule| &mut rule.calls).filter(|it| is_own(it)) {
            call.may_be_null |= is_endless;
        }
        let checker = Checker {
            is_endless,
            type_name: &program.types[shape.ty].name,
            spelling,
            entry: shape.entry,
            params: (1..).zip(shape.params.iter().copied()).collect(),
            cases: cases::of_rules(&spelling.members, &rules),
        };
        checker.can_compute(Term::This(shape.entry), true).then_some(checker)
    };
    let mut checkers: Vec<_> = shapes.iter().enumerate().map(checker).collect();
    loop {
        let before = size(&checkers);
        let earlier = checkers.clone();
        for checker in checkers.iter_mut().flatten() {
            checker.drop_what_cannot_be_computed(&earlier);
        }
        keep_useful_params(&mut checkers);
        checkers.iter_mut().for_each(|slot| _ = slot.take_if(|checker| checker.says_nothing()));
        if size(&checkers) == before {
            return checkers;
        }
    }
}

/// Falls whenever anything is dropped.
fn size(checkers: &[Option<Checker>]) -> usize {
    let of_case = |case: &Case| case.tests.len() + case.calls.len();
    let of_checker =
        |it: &Checker| 1 + it.params.len() + it.cases.iter().map(of_case).sum::<usize>();
    checkers.iter().flatten().map(of_checker).sum()
}

/// A parameter stays if every call can pass it, and it leads to a test or to the end of a segment.
fn keep_useful_params(checkers: &mut [Option<Checker>]) {
    let (mut useful, mut lost) = (BTreeSet::new(), BTreeSet::new());
    loop {
        let before = useful.len();
        for (index, checker) in checkers.iter().enumerate() {
            let Some(checker) = checker else { continue };
            let mut used = Vec::new();
            for case in &checker.cases {
                used.extend(case.tests.values().filter_map(|test| match test {
                    Test::Equals(term) => Some(*term),
                    Test::Within(..) => None,
                }));
                for call in &case.calls {
                    used.extend(call.args.first().into_iter().chain(&call.end));
                    for &(position, name) in checkers[call.shape].iter().flat_map(|it| &it.params) {
                        let arg = call.args.get(position).copied().unwrap_or(Term::Unknown);
                        if !checker.can_compute(arg, false) {
                            lost.insert((call.shape, name));
                        } else if useful.contains(&(call.shape, name)) {
                            used.push(arg);
                        }
                    }
                }
            }
            useful.extend(used.into_iter().filter_map(|term| match term {
                Term::Param(name) => Some((index, name)),
                _ => None,
            }));
        }
        if useful.len() == before {
            break;
        }
    }
    for (index, checker) in checkers.iter_mut().enumerate() {
        let is_kept = |name| useful.contains(&(index, name)) && !lost.contains(&(index, name));
        checker.iter_mut().for_each(|checker| checker.params.retain(|&(_, name)| is_kept(name)));
    }
}

impl Checker<'_> {
    /// The first member at an offset that fields alone lead to.
    pub fn member_at(&self, offset: i64) -> Option<&Member> {
        self.spelling.members.iter().find(|it| it.offset as i64 == offset && it.path.is_some())
    }

    /// The entry itself has to be found by its name, and other addresses may be found from it.
    fn can_compute(&self, term: Term, is_entry: bool) -> bool {
        match term {
            Term::Null | Term::Member(..) | Term::This(0) => true,
            Term::This(offset) => {
                offset == self.entry && !is_entry
                    || self.member_at(offset).is_some()
                    || self.spelling.language == Language::C
            }
            Term::Param(name) => self.params.iter().any(|param| param.1 == name),
            Term::Unknown => false,
        }
    }

    /// Whether one path leads through each instance, so that code can stop at a given block.
    pub fn is_linear(&self, own_index: usize) -> bool {
        let count = |case: &Case| case.calls.iter().filter(|it| it.shape == own_index).count();
        self.cases.iter().all(|case| count(case) <= 1)
    }

    fn drop_what_cannot_be_computed(&mut self, checkers: &[Option<Checker>]) {
        let mut cases = std::mem::take(&mut self.cases);
        let can_call = |call: &Call| {
            checkers.get(call.shape).and_then(Option::as_ref).is_some_and(|callee| {
                callee.spelling.language == self.spelling.language
                    && call.args.first().is_some_and(|&start| self.can_compute(start, false))
                    && call.end.is_none_or(|end| {
                        self.can_compute(end, false) && callee.is_linear(call.shape)
                    })
            })
        };
        for case in &mut cases {
            case.calls.retain(can_call);
            case.tests.retain(|&id, test| match *test {
                Test::Equals(term) => self.can_compute(term, false),
                Test::Within(low, high) => {
                    (low, high) != cases::full_range(&self.spelling.members[id])
                        && !case.guard.contains(&(id, *test))
                }
            });
        }
        self.cases = cases;
    }

    fn says_nothing(&self) -> bool {
        self.cases
            .iter()
            .all(|it| it.guard.is_empty() && it.tests.is_empty() && it.calls.is_empty())
    }
}
