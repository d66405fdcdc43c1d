//! Inductive definitions (Chang, Rival and Necula, 2007; Li, 2018, ch. 4).
//!
//! An instance is empty, with a pointer that is null or its sentinel, or it is one whole block as a
//! rule describes it, together with the instances that the rule calls. There is no built-in list or tree. A definition
//! never changes once it is in the grammar, and only calls itself or older ones.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shapecheck_ir::{Allocator, TypeId};

use super::{Args, Expr, Kind, Range, Tags, Tiling, Var};

/// The name of a last parameter that takes the place of null, as the `nil` of a textbook tree does.
pub const SENTINEL: u64 = 1 << 47;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefId(u32);

impl DefId {
    pub(super) fn at(position: usize) -> DefId {
        DefId(position as u32)
    }

    pub(super) fn position(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definition {
    /// The type of its blocks. It guides folding, and proves nothing.
    pub ty: Option<TypeId>,
    /// Which of the type's lanes it follows, as in a skip list. It too only guides folding.
    pub lane: u8,
    /// How far into its block the pointer to an instance points.
    pub entry: i64,
    /// In order. Each is named by the offset of the cell that holds it, so that related definitions
    /// agree on names.
    pub params: Vec<u64>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Rule {
    pub allocator: Allocator,
    pub size: Range,
    pub counted_by: Option<Count>,
    pub align: u64,
    /// The offset, size and content of each cell, in order. Other bytes may be uninitialised.
    pub cells: Vec<(u64, u64, Content)>,
    pub calls: Vec<Call>,
    pub tilings: Vec<Tiling>,
    /// The locals that are member pointers. They lie in the set that the instance has for their kind.
    pub members: Vec<(u64, Kind)>,
    /// For a block on a segment's path, the recursive call that leads on to the segment's end. All
    /// other blocks follow the rules that have none.
    pub way: Option<usize>,
}

/// The size of a block with a flexible array: `fixed + each * n`, where the cell at `offset`, whose
/// content is `Within`, holds `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Count {
    pub offset: u64,
    pub each: i64,
    pub fixed: i128,
}

impl Count {
    pub fn size(self, count: &Expr) -> Expr {
        count.times(self.each).offset(self.fixed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Content {
    Is(Term),
    /// Some initialised integer.
    Within(Range),
    /// A byte of which these bits may be uninitialised.
    Partial(u8),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Term {
    /// A constant, or the address of a global or a function.
    Fixed(Expr),
    /// An address in the rule's own block.
    This(i64),
    Param(u64),
    /// An existential pointer of the rule, plus an offset.
    Local(u64, i64),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Call {
    /// `None` calls the definition itself, with no `end`. Then `length` says only whether the pointer
    /// is null: it is 0 if so, and at least 1 if not. With a sentinel it says nothing.
    pub def: Option<DefId>,
    pub start: Vec<Term>,
    pub end: Option<Vec<Term>>,
    pub length: Range,
    /// Empty on the way to a segment's end, where the next block may lie outside the segment.
    pub first: Tags,
}

impl Rule {
    /// Whether the bytes from `start` to `end` all belong to initialised integers.
    pub(super) fn holds_numbers(&self, start: u64, end: u64) -> bool {
        let numbers = self.cells.iter().filter(|cell| cell.2.as_number().is_some());
        numbers.fold(start, |at, cell| if cell.0 <= at { at.max(cell.0 + cell.1) } else { at })
            >= end
    }
}

impl Call {
    pub fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        self.start.iter_mut().chain(self.end.iter_mut().flatten())
    }
}

/// Gives the terms of one use of a rule their values.
pub(super) struct Instance<'a> {
    pub this: Var,
    pub params: &'a [u64],
    pub args: &'a Args,
    pub locals: Vec<(u64, Var)>,
}

impl Instance<'_> {
    pub fn value(&mut self, term: &Term, fresh: &mut impl FnMut() -> Var) -> Expr {
        match *term {
            Term::Fixed(ref value) => value.clone(),
            Term::This(offset) => Expr::from(self.this).offset(offset),
            Term::Param(name) => self.args[1 + self.params.partition_point(|&p| p < name)].clone(),
            Term::Local(name, offset) => {
                let known = self.locals.iter().find(|local| local.0 == name).map(|local| local.1);
                let var = known.unwrap_or_else(|| {
                    self.locals.push((name, fresh()));
                    self.locals[self.locals.len() - 1].1
                });
                Expr::from(var).offset(offset)
            }
        }
    }

    pub fn values(&mut self, terms: &[Term], fresh: &mut impl FnMut() -> Var) -> Args {
        terms.iter().map(|term| self.value(term, fresh)).collect()
    }
}

impl Definition {
    pub fn is_recursive(&self) -> bool {
        self.rules.iter().flat_map(|rule| &rule.calls).any(|call| call.def.is_none())
    }

    pub fn branches(&self) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.calls.iter().filter(|call| call.def.is_none()).count() > 1)
    }

    pub fn has_sentinel(&self) -> bool {
        self.params.last() == Some(&SENTINEL)
    }

    /// The pointer of an empty instance with these arguments.
    pub fn nil(&self, args: &[Expr]) -> Expr {
        args.last().filter(|_| self.has_sentinel()).cloned().unwrap_or_default()
    }

    pub fn is_for_segments(&self) -> bool {
        self.rules.iter().any(|rule| rule.way.is_some())
    }

    /// Whether the argument at `position` always passes `test` on the way to a segment's end.
    fn on_path(&self, position: usize, test: impl Fn(&Term) -> bool) -> bool {
        let mut calls = self.rules.iter().filter_map(|rule| Some(&rule.calls[rule.way?]));
        position > 0 && calls.all(|call| test(&call.start[position]))
    }

    /// Whether every block gets the argument at `position`, which is not the first, unchanged.
    pub fn shares(&self, position: usize) -> bool {
        let mut calls =
            self.rules.iter().flat_map(|rule| &rule.calls).filter(|call| call.def.is_none());
        calls.all(|call| matches!(call.start[position], Term::Param(_)))
    }

    /// Whether a segment ends with the argument at `position` that it starts with.
    pub fn passes_on(&self, position: usize) -> bool {
        self.on_path(position, |term| *term == Term::Param(self.params[position - 1]))
    }

    /// Whether every block holds the argument at `position`, which is not the first.
    pub fn stores(&self, position: usize) -> bool {
        let held = Content::Is(Term::Param(self.params[position - 1]));
        self.rules.iter().all(|rule| rule.cells.iter().any(|cell| cell.2 == held))
    }

    /// Whether the argument at `position` always points into the block that made the call. At the
    /// end of a segment that is not empty, it then points into the last block.
    pub fn points_back(&self, position: usize) -> bool {
        self.on_path(position, |term| matches!(term, Term::This(_)))
    }

    /// The arguments, for this definition, that remain when it is weakened to have `params`.
    pub fn project<T: Clone, C: FromIterator<T>>(&self, args: &[T], params: &[u64]) -> C {
        let is_kept =
            |position: usize| position == 0 || params.contains(&self.params[position - 1]);
        args.iter().enumerate().filter(|arg| is_kept(arg.0)).map(|arg| arg.1.clone()).collect()
    }

    fn with_paths(mut self) -> Definition {
        for rule in self.rules.clone() {
            for way in (0..rule.calls.len())
                .filter(|&at| rule.calls[at].def.is_none() && rule.calls[at].length.hi > 0)
            {
                let mut rule = Rule { way: Some(way), ..rule.clone() };
                rule.calls[way].first = Tags::default();
                self.rules.push(rule);
            }
        }
        self.rules.sort();
        self
    }

    /// The weaker definition that says nothing of its other parameters.
    pub fn restricted(&self, params: &[u64]) -> Definition {
        let is_lost = |term: &Term| matches!(term, Term::Param(name) if !params.contains(name));
        let mut rules = self.rules.clone();
        for rule in &mut rules {
            for (.., content) in &mut rule.cells {
                if matches!(content, Content::Is(term) if is_lost(term)) {
                    *content = Content::Within(Range::ANY);
                }
            }
            for call in &mut rule.calls {
                if call.def.is_none() {
                    call.start = self.project(&call.start, params);
                }
                for term in call.terms_mut() {
                    if let Term::Param(name) = *term
                        && is_lost(term)
                    {
                        *term = Term::Local(u64::MAX - name, 0);
                    }
                }
            }
        }
        let params = self.params.iter().copied().filter(|name| params.contains(name)).collect();
        Definition { params, rules, ..*self }
    }
}

/// All the definitions of one proof.
#[derive(Default)]
pub struct Grammar {
    /// Each with its part that describes whole structures.
    definitions: Vec<(Definition, DefId)>,
    ids: FxHashMap<Definition, DefId>,
    /// For a definition of whole structures, that of their segments.
    paths: FxHashMap<DefId, DefId>,
    /// The kinds of member pointer in each definition and in those that it calls.
    kinds: Vec<Vec<Kind>>,
    /// The same for paired cells.
    has_pairs: Vec<bool>,
    implications: RefCell<FxHashMap<(DefId, DefId), bool>>,
    pub detail: Detail,
}

/// What learning keeps about the numbers in blocks.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// Rules stay apart by their small constants.
    pub tags: bool,
    /// So do neighbouring stretches of a list.
    pub stretches: bool,
    pub signs: bool,
    /// Predicates have names, and can be cut in the middle.
    pub sets: bool,
    /// Runs of bytes say whether they are ASCII or UTF-8.
    pub text: bool,
}

impl std::ops::Index<DefId> for Grammar {
    type Output = Definition;

    fn index(&self, id: DefId) -> &Definition {
        &self.definitions[id.0 as usize].0
    }
}

impl Grammar {
    pub fn new(detail: Detail) -> Grammar {
        Grammar { detail, ..Grammar::default() }
    }

    pub fn tags(&self, rule: &Rule) -> Tags {
        if self.detail.tags { Tags::of(rule) } else { Tags::default() }
    }

    /// Whether the blocks of two definitions should stay in different stretches.
    pub fn keeps_apart(&self, a: DefId, b: DefId) -> bool {
        let is_shared = |rule| self[b].rules.iter().any(|other| Tags::of(other) == Tags::of(rule));
        self.detail.stretches && !self[a].rules.iter().any(is_shared)
    }

    pub fn add(&mut self, definition: Definition) -> DefId {
        if let Some(&id) = self.ids.get(&definition) {
            return id;
        }
        let whole = definition.is_for_segments().then(|| {
            let rules =
                definition.rules.iter().filter(|rule| rule.way.is_none()).cloned().collect();
            self.add(Definition { rules, params: definition.params.clone(), ..definition })
        });
        // Adding its whole part may have added it.
        if let Some(&id) = self.ids.get(&definition) {
            return id;
        }
        let id = DefId(self.definitions.len() as u32);
        log::debug!("{id:?} {definition}");
        self.definitions.push((definition.clone(), whole.unwrap_or(id)));
        let nested =
            definition.rules.iter().flat_map(|rule| &rule.calls).filter_map(|call| call.def);
        let own = definition.rules.iter().flat_map(|rule| &rule.members).map(|member| member.1);
        let kinds: BTreeSet<Kind> =
            own.chain(nested.flat_map(|def| self.kinds(def).iter().copied())).collect();
        let has_pairs = |rule: &Rule| {
            rule.pairings().count() > 0
                || rule.calls.iter().filter_map(|call| call.def).any(|def| self.has_pairs(def))
        };
        let has_pairs = definition.rules.iter().any(has_pairs);
        self.has_pairs.push(has_pairs);
        self.kinds.push(kinds.into_iter().collect());
        self.ids.insert(definition.clone(), id);
        if self.detail.sets {
            self.add_paths(id);
        }
        id
    }

    /// Lets the instances of `id` be cut in the middle.
    pub fn add_paths(&mut self, id: DefId) {
        let definition = &self[id];
        if definition.is_recursive() && !definition.is_for_segments() {
            let paths = self.add(definition.clone().with_paths());
            self.paths.insert(id, paths);
        }
    }

    pub fn has_pairs(&self, id: DefId) -> bool {
        self.has_pairs[id.0 as usize]
    }

    pub fn kinds(&self, id: DefId) -> &[Kind] {
        &self.kinds[id.0 as usize]
    }

    /// A definition whose segments are all the paths into the instances of `id`.
    pub fn with_paths(&self, id: DefId) -> Option<DefId> {
        self.paths.get(&id).copied()
    }

    /// The definition of what hangs from the sides of a segment's path.
    pub fn off_path(&self, id: DefId) -> DefId {
        self.definitions[id.0 as usize].1
    }

    /// Whether every instance or segment of `strong` is one of `weak`, of the same length, with the
    /// arguments that `weak` has. If only `strong` is for segments, it says that such a segment and
    /// an instance of `weak` at its end make an instance of `weak`. The proof is by induction, rule for rule.
    pub fn implies(&self, strong: DefId, weak: DefId) -> bool {
        if strong == weak {
            return true;
        }
        if let Some(&known) = self.implications.borrow().get(&(strong, weak)) {
            return known;
        }
        let (from, to) = (&self[strong], &self[weak]);
        let holds = from.entry == to.entry
            && from.has_sentinel() == to.has_sentinel()
            && to.params.iter().all(|name| from.params.contains(name))
            && from.restricted(&to.params).rules.iter().all(|rule| {
                let way = rule.way.filter(|_| to.is_for_segments());
                to.rules.iter().any(|other| other.way == way && self.rule_implies(rule, other))
            });
        self.implications.borrow_mut().insert((strong, weak), holds);
        holds
    }

    fn rule_implies(&self, strong: &Rule, weak: &Rule) -> bool {
        let cell_holds = |(offset, size, wanted): &(u64, u64, Content)| {
            if *wanted == Content::Within(Range::ANY)
                && strong.holds_numbers(*offset, offset + size)
            {
                return true;
            }
            let has_zeros = |cell: &(u64, u64, Content)| {
                cell.0 <= *offset
                    && offset + size <= cell.0 + cell.1
                    && cell.2.as_number() == Some(Range::point(0))
            };
            if wanted.as_number().is_some_and(|it| it.contains(0))
                && strong.cells.iter().any(has_zeros)
            {
                return true;
            }
            let cell = strong.cells.iter().find(|cell| (cell.0, cell.1) == (*offset, *size));
            cell.is_some_and(|cell| match (cell.2.as_number(), wanted) {
                (Some(range), Content::Within(allowed)) => allowed.covers(range),
                (_, Content::Partial(allowed)) => {
                    cell.2.uninit_bits().is_some_and(|bits| bits & !allowed == 0)
                }
                _ => cell.2 == *wanted,
            })
        };
        let has_tags = |(call, wanted): (&Call, &Call)| {
            call.length.hi == 0 || wanted.first.covers(&call.first)
        };
        let call_holds = |(call, wanted): (&Call, &Call)| match (call.def, wanted.def) {
            (Some(from), Some(to)) => {
                let project =
                    |terms: &Vec<Term>| self[from].project::<_, Vec<_>>(terms, &self[to].params);
                self.implies(from, to)
                    && wanted.length.covers(call.length)
                    && project(&call.start) == wanted.start
                    && call.end.as_ref().map(project) == wanted.end
            }
            (from, to) => {
                from == to && call.start == wanted.start && wanted.length.covers(call.length)
            }
        };
        (strong.allocator, strong.align) == (weak.allocator, weak.align)
            && strong.members == weak.members
            && strong.pairings().count() == weak.pairings().count()
            && weak.size.covers(strong.size)
            && weak.counted_by.is_none_or(|count| strong.counted_by == Some(count))
            && weak.cells.iter().all(cell_holds)
            && strong.tilings.len() == weak.tilings.len()
            && strong.tilings.iter().zip(&weak.tilings).all(|(own, other)| own.implies(other, self))
            && strong.calls.len() == weak.calls.len()
            && strong
                .calls
                .iter()
                .zip(&weak.calls)
                .all(|calls| call_holds(calls) && has_tags(calls))
    }
}

impl Content {
    /// Its bits that may be uninitialised, if it is such a byte.
    pub fn uninit_bits(&self) -> Option<u8> {
        match self {
            Content::Partial(bits) => Some(*bits),
            Content::Is(Term::Fixed(value)) => Some(value.uninit_bits()).filter(|&bits| bits != 0),
            Content::Is(_) | Content::Within(_) => None,
        }
    }

    /// The values that it allows, if it is an integer.
    pub fn as_number(&self) -> Option<Range> {
        match self {
            Content::Within(range) => Some(*range),
            Content::Is(Term::Fixed(value)) => value.as_constant().map(Range::point),
            Content::Is(_) | Content::Partial(_) => None,
        }
    }
}
