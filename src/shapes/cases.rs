//! Turns the rules of a shape into cases that code can tell apart by testing constants.

use std::collections::BTreeMap;

use shapecheck_analysis::{ShapeCall, ShapeField, ShapeRule, ShapeTerm};
use shapecheck_ir::spelling::{Member, MemberKind};

/// An index into a type's members.
pub type MemberId = usize;

/// What a member holds. A pointer's range is null, or else all but null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Within(i128, i128),
    Equals(Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Null,
    /// An address in the block.
    This(i64),
    Param(u64),
    /// What a member holds, plus a number of bytes.
    Member(MemberId, i64),
    /// Something that code cannot compute.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub shape: usize,
    /// The pointer, then the parameters.
    pub args: Vec<Term>,
    pub end: Option<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The tests that select this case, in an order in which each reads initialised memory.
    pub guard: Vec<(MemberId, Test)>,
    /// Has every member that is known to be initialised, even if it may hold anything.
    pub tests: BTreeMap<MemberId, Test>,
    pub calls: Vec<Call>,
}

/// Every block that one of the rules describes passes the guard of one case, and satisfies it.
pub fn of_rules(members: &[Member], rules: &[ShapeRule]) -> Vec<Case> {
    let mut cases: Vec<Case> = rules.iter().map(|rule| of_rule(members, rule)).collect();
    while let Some((first, second, both)) = exact_union(members, &cases) {
        cases[first] = both;
        cases.remove(second);
    }
    tell_apart(members, cases)
}

/// All the values that a member can hold.
pub fn full_range(member: &Member) -> (i128, i128) {
    let bits = (8 * member.size).min(126);
    match &member.kind {
        MemberKind::Integer { signed: true } => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
        MemberKind::Integer { signed: false } | MemberKind::Pointer { .. } => (0, (1 << bits) - 1),
        MemberKind::Cases(cases) => {
            let values = || cases.iter().map(|case| case.0);
            (values().min().unwrap_or(0), values().max().unwrap_or(0))
        }
    }
}

fn anything(member: &Member) -> Test {
    let (low, high) = full_range(member);
    Test::Within(low, high)
}

/// The range as the member's type reads its bits.
fn within(member: &Member, low: i128, high: i128) -> Test {
    let (least, most) = full_range(member);
    let modulus = 1i128.checked_shl(8 * member.size as u32).filter(|_| member.size <= 8);
    let shifts = [Some(0), modulus, modulus.map(|modulus| -modulus)].into_iter().flatten();
    let mut shifted = shifts.map(|by| (low.saturating_add(by), high.saturating_add(by)));
    let fitted = shifted.find(|&(low, high)| least <= low && high <= most);
    match (&member.kind, fitted) {
        (MemberKind::Pointer { .. }, Some((0, 0))) => Test::Within(0, 0),
        (MemberKind::Pointer { .. }, Some((1.., _))) => Test::Within(1, most),
        (MemberKind::Pointer { .. }, _) | (_, None) => anything(member),
        (_, Some((low, high))) => Test::Within(low, high),
    }
}

fn of_rule(members: &[Member], rule: &ShapeRule) -> Case {
    let chosen = choose_members(members, rule);
    let term = |term: &ShapeTerm| match *term {
        ShapeTerm::Constant(0) => Term::Null,
        ShapeTerm::This(offset) => Term::This(offset),
        ShapeTerm::Param(name) => Term::Param(name),
        ShapeTerm::Field(offset, bytes) => {
            let member = chosen.get(&offset).filter(|&&id| holds_addresses(&members[id]));
            member.map_or(Term::Unknown, |&id| Term::Member(id, bytes))
        }
        ShapeTerm::Constant(_) | ShapeTerm::Hidden => Term::Unknown,
    };
    let mut tests = BTreeMap::new();
    for (offset, _, content) in &rule.fields {
        let Some((id, member)) = chosen.get(offset).map(|&id| (id, &members[id])) else { continue };
        let test = match content {
            ShapeField::Is(ShapeTerm::Constant(value)) => within(member, *value, *value),
            ShapeField::Within(range) => within(member, *range.start(), *range.end()),
            ShapeField::Is(other) if holds_addresses(member) => match term(other) {
                Term::Member(same, _) if same == id => anything(member),
                other => Test::Equals(other),
            },
            ShapeField::Is(_) | ShapeField::Anything => anything(member),
        };
        tests.insert(id, test);
    }
    let mut calls = Vec::new();
    for ShapeCall { shape, start, end, may_be_null } in &rule.calls {
        let args: Vec<Term> = start.iter().map(term).collect();
        if let (Some(&Term::Member(id, 0)), false) = (args.first(), may_be_null) {
            tests.insert(id, within(&members[id], 1, full_range(&members[id]).1));
        }
        let end = end.as_ref().map(|end| end.first().map_or(Term::Unknown, term));
        calls.push(Call { shape: *shape, args, end });
    }
    Case { guard: Vec::new(), tests, calls }
}

fn holds_addresses(member: &Member) -> bool {
    match member.kind {
        MemberKind::Pointer { .. } => true,
        MemberKind::Integer { signed } => !signed,
        MemberKind::Cases(_) => false,
    }
}

/// The member by which to read each field of a rule. Of a union's arms, it prefers the one that
/// fits the rule best.
fn choose_members(members: &[Member], rule: &ShapeRule) -> BTreeMap<u64, MemberId> {
    let content = |member: &Member| {
        let field = rule.fields.iter().find(|it| (it.0, it.1) == (member.offset, member.size));
        field.map(|(_, _, content)| content)
    };
    let has_tag = |&(offset, value): &(u64, i128)| {
        rule.fields.iter().any(|(at, size, content)| {
            let constant = match content {
                ShapeField::Is(ShapeTerm::Constant(constant)) => *constant,
                ShapeField::Within(range) if range.start() == range.end() => *range.start(),
                _ => return false,
            };
            *at == offset && u64::from((constant ^ value).trailing_zeros()) >= 8 * size
        })
    };
    let fit = |member: &Member| match (content(member), &member.kind) {
        (None, _) => -1,
        (Some(ShapeField::Is(ShapeTerm::Constant(_))), _) => 2,
        (Some(ShapeField::Is(_)), MemberKind::Pointer { .. }) => 2,
        (Some(ShapeField::Is(_)), _) | (_, MemberKind::Pointer { .. }) => 1,
        _ => 2,
    };
    let arm_fit = |id: &MemberId| -> i32 {
        members.iter().filter(|other| other.arm == members[*id].arm).map(fit).sum()
    };
    let mut ids: Vec<MemberId> = (0..members.len()).collect();
    ids.retain(|&id| content(&members[id]).is_some() && members[id].tags.iter().all(has_tag));
    ids.sort_by_key(|id| (arm_fit(id), std::cmp::Reverse(*id)));
    ids.into_iter().map(|id| (members[id].offset, id)).collect()
}

/// Two cases that differ in one member's range, and the one case that says just what they do.
fn exact_union(members: &[Member], cases: &[Case]) -> Option<(usize, usize, Case)> {
    let mut pairs =
        (0..cases.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs.find_map(|(first, second)| {
        let (left, right) = (&cases[first], &cases[second]);
        let both = weaken(members, left, right);
        let mut differences =
            left.tests.iter().filter(|(id, test)| right.tests.get(id) != Some(test));
        let are_adjacent =
            differences.next().is_none_or(|(id, test)| match (test, right.tests.get(id)) {
                (Test::Within(a, b), Some(Test::Within(c, d))) => *a <= d + 1 && *c <= b + 1,
                _ => false,
            });
        let is_exact = are_adjacent
            && differences.next().is_none()
            && left.tests.len() == right.tests.len()
            && left.calls.iter().chain(&right.calls).all(|call| both.calls.contains(call));
        is_exact.then_some((first, second, both))
    })
}

/// A case that covers both.
fn weaken(members: &[Member], left: &Case, right: &Case) -> Case {
    let common = left.tests.iter().filter_map(|(&id, &test)| {
        Some((
            id,
            match (test, *right.tests.get(&id)?) {
                (Test::Within(a, b), Test::Within(c, d)) => Test::Within(a.min(c), b.max(d)),
                (test, other) if test == other => test,
                _ => anything(&members[id]),
            },
        ))
    });
    let tests: BTreeMap<_, _> = common.collect();
    let allows = |case: &Case, call: &Call| {
        let is_null = matches!(call.args.first(), Some(Term::Member(id, 0)) if case.tests.get(id) == Some(&Test::Within(0, 0)));
        case.calls.contains(call) || is_null && call.end.is_none()
    };
    let is_readable = |term: &Term| !matches!(term, Term::Member(id, _) if !tests.contains_key(id));
    let mut calls: Vec<Call> = Vec::new();
    for call in left.calls.iter().chain(&right.calls) {
        let is_new = calls.iter().all(|known| known.args.first() != call.args.first());
        if is_new && allows(left, call) && allows(right, call) && call.args.iter().all(is_readable)
        {
            calls.push(call.clone());
        }
    }
    Case { guard: left.guard.clone(), tests, calls }
}

/// Splits the cases by a member whose ranges do not overlap, again and again, and weakens those that
/// no member splits into one.
fn tell_apart(members: &[Member], cases: Vec<Case>) -> Vec<Case> {
    // A tag tells a reader more than a null pointer does.
    let mut ids: Vec<MemberId> = (0..members.len()).collect();
    ids.sort_by_key(|&id| matches!(members[id].kind, MemberKind::Pointer { .. }));
    let Some((id, groups)) = ids.into_iter().find_map(|id| Some((id, split(&cases, id)?))) else {
        return cases
            .into_iter()
            .reduce(|left, right| weaken(members, &left, &right))
            .into_iter()
            .collect();
    };
    let mut result = Vec::new();
    for (low, high, mut group) in groups {
        group.iter_mut().for_each(|case| case.guard.push((id, Test::Within(low, high))));
        result.extend(tell_apart(members, group));
    }
    result
}

/// Two or more groups, each with the range of the member in it.
fn split(cases: &[Case], id: MemberId) -> Option<Vec<(i128, i128, Vec<Case>)>> {
    let ranges = cases.iter().map(|case| match case.tests.get(&id) {
        Some(&Test::Within(low, high)) => Some((low, high, case)),
        _ => None,
    });
    let mut ranges: Vec<_> = ranges.collect::<Option<_>>()?;
    ranges.sort_by_key(|&(low, ..)| low);
    let mut groups: Vec<(i128, i128, Vec<Case>)> = Vec::new();
    for (low, high, case) in ranges {
        match groups.last_mut() {
            Some((_, end, group)) if low <= *end => {
                *end = high.max(*end);
                group.push(case.clone());
            }
            _ => groups.push((low, high, vec![case.clone()])),
        }
    }
    (groups.len() > 1).then_some(groups)
}
