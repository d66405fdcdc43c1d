//! Describes one block, and the structures that only it points to, as a rule (the `fold` of Lee,
//! Yang and Yi, 2005). It guarantees nothing.

use shapecheck_ir::{Program, TypeId, TypeKind};
use shapecheck_logic::{
    Args, Block, Call, Cell, Content, Count, Definition, Expr, Grammar, Pred, Range, Rule,
    SENTINEL, State, Tags, Term, Var,
};

use super::Roles;
use super::arrays::{is_foldable, tie_cells, tiling_of};
use super::roles::FieldRole;
use super::sentinel::sentinel_of;
use super::unite::coarse_number;

/// A walk that cuts each link behind it leaves blocks that only back pointers lead to. They form a
/// list along those, whose lane is this.
pub const UPWARD_LANE: u8 = u8::MAX;
/// Names of locals that no cell holds start here.
const FIRST_HIDDEN_LOCAL: u64 = 1 << 48;

/// A definition with one rule, of which a block is an instance.
pub struct Description {
    pub definition: Definition,
    pub args: Args,
    /// The arguments of each recursive call.
    pub children: Vec<Args>,
    /// The predicates that the rule takes in, by index.
    pub owned: Vec<usize>,
    /// Its member pointers.
    pub members: Vec<Var>,
    /// The arrays that the rule takes in.
    pub buffers: Vec<Var>,
}

/// `None` while something that the block owns is unfolded, or is also reached from elsewhere.
pub fn describe(
    state: &State,
    this: Var,
    program: &Program,
    roles: &Roles,
    grammar: &Grammar,
) -> Option<Description> {
    // A buffer is folded with its owner, which knows its length.
    let block = state.block(this).filter(|block| is_foldable(block) && !block.is_buffer())?;
    let cells = cells_by_field(block, program);
    let entry = roles.entry(block.ty).unwrap_or(0);
    let mut draft = Draft {
        state,
        this,
        params: Vec::new(),
        locals: Vec::new(),
        links: Vec::new(),
        sentinel: None,
        members: Vec::new(),
        buffers: Vec::new(),
    };
    draft.sentinel = sentinel_of(state, block.ty, roles, grammar);
    draft.sentinel.as_ref().is_none_or(|sentinel| !sentinel.mentions(this)).then_some(())?;
    let role =
        |cell: &Cell| roles.of(block.ty, cell.offset).filter(|_| cell.size == state.pointer_size);
    // Links of other lanes are treated as data.
    let lane = lane_of(state, this, roles, grammar);
    let upward_link = FieldRole::Link { entry, lane, is_tagged: false };
    let role = |cell: &Cell| match role(cell) {
        Some(FieldRole::Back { .. }) if lane == UPWARD_LANE => Some(&upward_link),
        role => role.filter(|role| role.lane().is_none_or(|own| own == lane)),
    };

    let mut contents: Vec<Option<Content>> =
        cells.iter().map(|cell| draft.link_or_param(cell, role(cell))).collect();
    draft.params.extend(draft.sentinel.clone().map(|sentinel| (SENTINEL, sentinel)));
    let first_owned = draft.locals.len();
    let is_number =
        |cell: &Cell| cell.value.uninit_bits() == 0 && state.address_in(&cell.value).is_none();
    // What a buffer holds is not worth a rule for each byte.
    if block.is_indexed
        && !block.is_array()
        && draft.links.is_empty()
        && cells.iter().all(is_number)
    {
        contents.iter_mut().for_each(|content| {
            content.get_or_insert(Content::Within(Range::ANY));
        });
    }
    for (cell, content) in cells.iter().zip(&mut contents).filter(|cell| cell.1.is_none()) {
        *content = Some(draft.data(cell, grammar)?);
    }

    let mut calls = Vec::new();
    let mut children = Vec::new();
    for (link, value) in &draft.links {
        let passed = |(name, own): &(u64, Expr)| match roles.of(block.ty, *name) {
            Some(FieldRole::Back { offsets, siblings }) if !siblings.contains(link) => {
                let offset = offsets.get(link).or(offsets.values().next()).copied().unwrap_or(0);
                (Term::This(offset), Expr::from(this).offset(offset))
            }
            _ => (Term::Param(*name), own.clone()),
        };
        let first = (Term::Local(*link, 0), value.clone());
        let (start, args) = [first].into_iter().chain(draft.params.iter().map(passed)).unzip();
        let length = if draft.sentinel.is_some() || roles.is_index(block.ty) {
            Range::at_least(0)
        } else if value.is_zero() {
            Range::point(0)
        } else {
            Range::at_least(state.is_present(value).into())
        };
        calls.push(Call { def: None, start, end: None, length, first: Tags::default() });
        children.push(args);
    }
    let owned = draft.take_in_owned(first_owned, &mut calls, grammar)?;

    let counter = cells.iter().zip(&mut contents).find_map(|(cell, content)| {
        let (count, range) = counted_by(state, block, cell).filter(|_| !block.is_array())?;
        *content = Some(Content::Within(range));
        Some(count)
    });
    let size = state.range(&block.size);
    let counts = cells.iter().zip(&contents).filter(|(cell, content)| {
        is_number(cell) && content.as_ref().and_then(Content::as_number).is_some()
    });
    let counts: Vec<&Cell> = counts.map(|count| count.0).collect();
    let buffers = draft.buffers.iter().map(|&(local, var)| (state.array(var), Some(local)));
    let arrays = block.is_array().then_some((block, None)).into_iter().chain(buffers);
    let mut rule = Rule {
        tilings: arrays.map(|(array, local)| tiling_of(state, array, local, &counts)).collect(),
        allocator: block.allocator,
        size: if size.single().is_some() { size } else { Range::at_least(size.lo) },
        counted_by: counter,
        align: block.align,
        cells: cells
            .iter()
            .zip(contents)
            .filter_map(|(c, content)| Some((c.offset, c.size, content?)))
            .collect(),
        calls,
        members: draft
            .members
            .iter()
            .filter_map(|&(name, var)| Some((name, state.sets.within(var).first()?.0)))
            .collect(),
        way: None,
    };
    tie_cells(&mut rule.cells, &rule.tilings, |offset| {
        Some(state.range(&counts.iter().find(|cell| cell.offset == offset)?.value))
    });
    let (params, values): (Vec<u64>, Vec<Expr>) = draft.params.into_iter().unzip();
    Some(Description {
        definition: Definition { ty: block.ty, lane, entry, params, rules: vec![rule] },
        args: [Expr::from(this).offset(entry)].into_iter().chain(values).collect(),
        children,
        members: draft.members.iter().map(|member| member.1).collect(),
        buffers: draft.buffers.iter().map(|buffer| buffer.1).collect(),
        owned,
    })
}

/// How the size of `block` follows from `cell`, if it does, and the type of number that it holds.
fn counted_by(state: &State, block: &Block, cell: &Cell) -> Option<(Count, Range)> {
    let each = block.size.coefficient(cell.value.base().filter(|_| cell.size <= 8)?);
    let fixed = block.size.minus(&cell.value.times(each)).as_constant().filter(|_| each > 0)?;
    let mut types =
        [true, false].into_iter().map(|signed| Range::new(0, Range::of_type(cell.size, signed).hi));
    Some((
        Count { offset: cell.offset, each, fixed },
        types.find(|range| range.covers(state.range(&cell.value)))?,
    ))
}

/// The highest lane that leaves or enters a block.
fn lane_of(state: &State, this: Var, roles: &Roles, grammar: &Grammar) -> u8 {
    let cells = || {
        state
            .blocks
            .iter()
            .flat_map(|(var, block)| block.cells.iter().map(move |cell| (*var, block.ty, cell)))
    };
    let lane = |(_, ty, cell): (Var, _, &Cell)| roles.of(ty, cell.offset)?.lane();
    let ends_here = |pred: &&Pred| pred.end.as_ref().is_some_and(|end| end[0].mentions(this));
    let segments = state.preds.iter().filter(ends_here).map(|pred| grammar[pred.def].lane);
    let entering =
        cells().filter(|cell| cell.2.value.mentions(this)).filter_map(lane).chain(segments).max();
    let is_left_behind = |(from, ty, cell): (Var, _, &Cell)| {
        cell.value.mentions(this)
            && roles.points_back(ty, cell.offset)
            && !is_below(state, from, this, roles)
    };
    if entering.is_none() && cells().any(is_left_behind) {
        return UPWARD_LANE;
    }
    let leaving =
        cells().filter(|cell| cell.0 == this && cell.2.value.base().is_some()).filter_map(lane);
    leaving.chain(entering).max().unwrap_or(0)
}

/// Whether links and segments lead from the block `above` to the block `below`.
fn is_below(state: &State, below: Var, above: Var, roles: &Roles) -> bool {
    let mut reached = vec![above];
    let mut next = 0;
    while let Some(&var) = reached.get(next).filter(|&&var| var != below) {
        next += 1;
        let links = state.block(var).into_iter().flat_map(|block| {
            block
                .cells
                .iter()
                .filter(|cell| !roles.points_back(block.ty, cell.offset))
                .map(|cell| &cell.value)
        });
        let segments = state.preds.iter().filter(|pred| pred.start[0].mentions(var));
        for target in links
            .chain(segments.filter_map(|pred| pred.end.as_ref()?.first()))
            .filter_map(Expr::base)
        {
            if !reached.contains(&target) {
                reached.push(target);
            }
        }
    }
    next < reached.len()
}

/// Each entry is a name, which is the offset of a cell, and a value in the state.
struct Draft<'a> {
    state: &'a State,
    this: Var,
    params: Vec<(u64, Expr)>,
    locals: Vec<(u64, Expr)>,
    links: Vec<(u64, Expr)>,
    sentinel: Option<Expr>,
    members: Vec<(u64, Var)>,
    buffers: Vec<(u64, Var)>,
}

impl Draft<'_> {
    fn link_or_param(&mut self, cell: &Cell, role: Option<&FieldRole>) -> Option<Content> {
        let target = self.state.address_in(&cell.value);
        let is_pointer = cell.value.is_zero() || target.is_some() && cell.value.base().is_some();
        let is_on_stack = || {
            let block =
                target.and_then(|var| self.state.block(var).filter(|_| var.index().is_some()));
            block.is_some_and(|block| block.is_live() && !block.allocator.is_heap())
        };
        // A segment may end at a freed block that something else still points to.
        let just_dangles = || {
            let mut mentions = 0;
            self.state.for_each_value(|value| {
                mentions += usize::from(target.is_some_and(|var| value.mentions(var)))
            });
            mentions == 1
                && target
                    .is_some_and(|var| self.state.block(var).is_none_or(|block| !block.is_live()))
        };
        let entry = (cell.offset, cell.value.clone());
        match role {
            _ if let Some(var) = cell.value.base().filter(|&var| self.state.is_member(var)) => {
                let known =
                    self.members.iter().find(|member| member.1 == var).map(|member| member.0);
                self.members.extend(known.is_none().then_some((cell.offset, var)));
                Some(Content::Is(Term::Local(
                    known.unwrap_or(cell.offset),
                    cell.value.constant as i64,
                )))
            }
            Some(FieldRole::Link { .. }) if target == Some(self.this) || just_dangles() => None,
            // A second link to the same place is only a copy.
            Some(FieldRole::Link { .. })
                if target.is_some()
                    && self.sentinel.as_ref() != Some(&cell.value)
                    && self.links.iter().any(|link| link.1 == cell.value) =>
            {
                None
            }
            Some(&FieldRole::Link { is_tagged, .. })
                if is_pointer || is_tagged && cell.value.as_constant().is_some() =>
            {
                let tag =
                    if is_tagged { cell.value.constant.rem_euclid(cell.size.into()) } else { 0 };
                let link = (cell.offset, cell.value.clone().offset(-tag));
                self.links.push(link.clone());
                self.locals.push(link);
                Some(Content::Is(Term::Local(cell.offset, tag as i64)))
            }
            _ if is_pointer
                && (matches!(role, Some(FieldRole::Back { .. } | FieldRole::Shared))
                    || is_on_stack()) =>
            {
                self.params.push(entry);
                Some(Content::Is(Term::Param(cell.offset)))
            }
            _ => None,
        }
    }

    fn data(&mut self, cell: &Cell, grammar: &Grammar) -> Option<Content> {
        if let bits @ 1.. = cell.value.uninit_bits()
            && cell.value.terms().len() > 1
        {
            return Some(Content::Partial(bits));
        }
        let Some(target) = self.state.address_in(&cell.value) else {
            return Some(match self.known_term(&cell.value) {
                Some(term) => Content::Is(term),
                None => Content::Within(coarse_number(
                    self.state.range(&cell.value),
                    cell.size,
                    grammar.detail,
                )),
            });
        };
        if let Some(term) = self.known_term(&cell.value) {
            return Some(Content::Is(term));
        }
        if let Some(block) = self.state.block(target).filter(|block| block.is_live()) {
            let is_owned = block.is_buffer()
                && is_foldable(block)
                && block.allocator.is_heap()
                && cell.value == target.into()
                && self.state.mentions(target) == 1;
            self.buffers.extend(is_owned.then_some((cell.offset, target)));
            return is_owned.then_some(Content::Is(Term::Local(cell.offset, 0)));
        }
        if cell.value.base().is_none() || !self.state.is_folded(target, grammar) {
            return Some(Content::Within(Range::ANY));
        }
        self.locals.push((cell.offset, cell.value.clone()));
        Some(Content::Is(Term::Local(cell.offset, 0)))
    }

    fn known_term(&self, value: &Expr) -> Option<Term> {
        if value.vars().all(|var| var.index().is_none()) {
            return Some(Term::Fixed(value.clone()));
        }
        let gap = |from: &Expr| i64::try_from(value.minus(from).as_constant()?).ok();
        let local =
            || self.locals.iter().find_map(|(name, own)| Some(Term::Local(*name, gap(own)?)));
        let param = || self.params.iter().find(|param| param.1 == *value).map(|p| Term::Param(p.0));
        gap(&self.this.into()).map(Term::This).or_else(local).or_else(param)
    }

    /// Adds a call for each predicate that hangs from the locals from `first` on.
    fn take_in_owned(
        &mut self,
        first: usize,
        calls: &mut Vec<Call>,
        grammar: &Grammar,
    ) -> Option<Vec<usize>> {
        let state = self.state;
        let mut owned = Vec::new();
        let mut next = first;
        while let Some(var) = self.locals.get(next).and_then(|local| local.1.base()) {
            next += 1;
            for (index, pred) in state.preds.iter().enumerate() {
                let mut entrances = [&pred.start[0]].into_iter().chain(pred.last_blocks(grammar));
                if owned.contains(&index) || !entrances.any(|pointer| pointer.mentions(var)) {
                    continue;
                }
                owned.push(index);
                let start = self.terms(&pred.start)?;
                let end = match &pred.end {
                    Some(end) => Some(self.terms(end)?),
                    None => None,
                };
                let length = Range::at_least(state.range(&pred.length).lo.clamp(0, 1));
                calls.push(Call {
                    def: Some(pred.def),
                    start,
                    end,
                    length,
                    first: pred.first.clone(),
                });
            }
        }
        let is_private = |var: Var| {
            let others = state.preds.iter().enumerate().filter(|pred| !owned.contains(&pred.0));
            let blocks = state.blocks.iter().filter(|entry| entry.0 != self.this);
            let held = blocks.flat_map(|entry| &entry.1.cells).map(|cell| &cell.value);
            let mut outside = held.chain(others.flat_map(|pred| pred.1.args()));
            state.block(var).is_none()
                && !outside.any(|value| value.mentions(var))
                && !state.roots.iter().any(|root| root.value.mentions(var))
        };
        self.locals[first..]
            .iter()
            .flat_map(|local| local.1.vars())
            .all(is_private)
            .then_some(owned)
    }

    fn terms(&mut self, values: &Args) -> Option<Vec<Term>> {
        let term = |value: &Expr| {
            self.known_term(value).or_else(|| {
                let hidden =
                    self.locals.iter().filter(|local| local.0 >= FIRST_HIDDEN_LOCAL).count();
                let name = FIRST_HIDDEN_LOCAL + hidden as u64;
                self.locals.push((name, value.clone()));
                value.base().map(|_| Term::Local(name, 0))
            })
        };
        values.iter().map(term).collect()
    }
}

/// The block's cells, with runs of constants cut into fields, so that it does not matter which
/// fields of a zeroed block were written.
fn cells_by_field(block: &Block, program: &Program) -> Vec<Cell> {
    fn boundaries(program: &Program, ty: TypeId, start: u64, out: &mut Vec<u64>) {
        out.extend([start, start + program.types[ty].size]);
        if let TypeKind::Record(fields) = &program.types[ty].kind {
            fields
                .iter()
                .for_each(|field| boundaries(program, field.ty, start + field.offset, out));
        }
    }
    let mut cuts = Vec::new();
    block.ty.into_iter().for_each(|ty| boundaries(program, ty, 0, &mut cuts));
    let mut block = block.clone();
    for at in cuts {
        if block.cells.iter().any(|c| c.offset < at && at < c.end() && c.value.is_zero()) {
            block.cut(at, &mut Expr::default);
        }
    }
    block.cells
}
