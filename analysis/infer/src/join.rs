//! Guesses a state that covers two folded ones, by walking both from the roots and pairing their
//! nodes (Chang, Rival and Necula, 2007, 4.2). Where only one has a predicate, the other is taken
//! to have an empty one. Where they differ in any other way, there is no join.
//!
//! It guarantees nothing: inclusion checks the result.

mod arrays;
mod numbers;

use shapecheck_logic::{
    Args, Atom, Block, Bound, Cell, DefId, EXACT, Expr, Grammar, Joined, Pred, Read, Root,
    SetParameter, State, Var, Widening,
};

use self::numbers::Affine;

/// Gives a definition that two others imply.
pub type Unite<'a> = dyn FnMut(&mut Grammar, DefId, DefId) -> Option<DefId> + 'a;

/// `old` is the earlier iterate, so bounds that `new` exceeds are widened.
pub fn join(
    old: &State,
    new: &State,
    widening: Widening<'_>,
    is_guided: bool,
    grammar: &mut Grammar,
    unite: &mut Unite<'_>,
) -> Option<Joined> {
    let side = |state| Side { state, used_blocks: Vec::new(), used_preds: Vec::new() };
    let mut join = Join {
        sides: [side(old), side(new)],
        joined: State {
            excused: old.excused && new.excused,
            lost_partner: old.lost_partner || new.lost_partner,
            sets: shapecheck_logic::Sets::new(old.sets.domain()),
            ..State::empty(old.pointer_size)
        },
        nodes: Vec::new(),
        numbers: Vec::new(),
        idle: Vec::new(),
        images: Vec::new(),
        arrays: Vec::new(),
        cursors: Vec::new(),
        is_guided,
    };
    (old.roots.len() == new.roots.len()).then_some(())?;
    for (a, b) in old.roots.iter().zip(&new.roots) {
        (a.name == b.name).then_some(())?;
        let value = join.pair([&a.value, &b.value], a.size)?;
        join.joined.roots.push(Root { value, ..*a });
    }
    for (var, block) in old.blocks.iter().filter(|entry| entry.0.index().is_none()) {
        join.join_blocks(*var, [*var, *var], [block, new.block(*var)?])?;
    }
    // Blocks come first, since they say which nodes belong together.
    while join.join_some_block()?
        || join.join_some_array(grammar, unite)?
        || join.join_some_pred(grammar, unite)?
    {}
    join.join_sets()?;
    join.is_finished(grammar).then_some(())?;
    join.join_numbers(widening, grammar)
}

struct Side<'a> {
    state: &'a State,
    used_blocks: Vec<Var>,
    used_preds: Vec<usize>,
}

impl<'a> Side<'a> {
    fn unused_pred(&self, is_it: impl Fn(&Pred) -> bool) -> Option<(usize, &'a Pred)> {
        self.state
            .preds
            .iter()
            .enumerate()
            .find(|(at, pred)| !self.used_preds.contains(at) && is_it(pred))
    }
}

/// An address of the joined state, and what it is on each side.
struct Node {
    var: Var,
    values: [Expr; 2],
    is_done: bool,
}

struct Join<'a> {
    sides: [Side<'a>; 2],
    joined: State,
    nodes: Vec<Node>,
    /// Stand-ins for numbers, each with its value on both sides and its size.
    numbers: Vec<(Var, [Expr; 2], u64)>,
    /// Those of them whose bounds no code could use: the offsets in blocks that have ended.
    idle: Vec<Var>,
    /// Each block and predicate of the joined state, and its atom on each side.
    images: Vec<(Var, [Option<Var>; 2])>,
    arrays: Vec<arrays::Array>,
    cursors: Vec<arrays::Cursor>,
    /// Whether a side that lacks a predicate may be given an empty one.
    is_guided: bool,
}

impl Join<'_> {
    fn pair(&mut self, values: [&Expr; 2], size: u64) -> Option<Expr> {
        let bases = [0, 1].map(|side| self.sides[side].state.address_in(values[side]));
        if let bits @ 1.. = values[0].uninit_bits() | values[1].uninit_bits() {
            (values[0].uninit_bits() == values[1].uninit_bits()).then_some(())?;
            let known = self.number(values.map(|value| value.without(Var::Uninit(bits))), size);
            return Some(known.plus(&Var::Uninit(bits).into()));
        }
        if bases == [None, None] {
            return Some(self.number(values.map(Expr::clone), size));
        }
        if let Some(pointer) = self.pair_in_arrays(values, size) {
            return Some(pointer);
        }
        if let [Some(a), Some(b)] = bases
            && (a.index().is_none()
                || b.index().is_none()
                || values.iter().any(|v| v.terms().len() > 1))
        {
            let is_fixed = a.index().is_none() || b.index().is_none();
            let base = match () {
                () if is_fixed && a == b => a.into(),
                () if values.iter().all(|value| value.terms().len() == 1) => {
                    return Some(self.node(values));
                }
                () => self.node([&a.into(), &b.into()]),
            };
            let offset = self.number([values[0].without(a), values[1].without(b)], size);
            let has_ended = |side: usize, var| {
                self.sides[side].state.block(var).is_some_and(|it| !it.is_live())
            };
            self.idle.extend(offset.base().filter(|_| has_ended(0, a) && has_ended(1, b)));
            return Some(base.plus(&offset));
        }
        values.iter().all(|value| value.terms().len() <= 1).then(|| self.node(values))
    }

    fn node(&mut self, values: [&Expr; 2]) -> Expr {
        for node in &self.nodes {
            let gaps = [0, 1].map(|side| values[side].minus(&node.values[side]).as_constant());
            if let [Some(a), Some(b)] = gaps
                && a == b
            {
                return Expr::from(node.var).offset(a);
            }
        }
        // The node is the start of a block wherever both sides agree on the offset.
        let offset = if values[0].constant == values[1].constant { values[0].constant } else { 0 };
        let var = self.joined.numbers.fresh_address();
        self.nodes.push(Node {
            var,
            values: values.map(|v| v.clone().offset(-offset)),
            is_done: false,
        });
        Expr::from(var).offset(offset)
    }

    fn number(&mut self, values: [Expr; 2], size: u64) -> Expr {
        if values[0] == values[1] && values[0].as_constant().is_some() {
            return values[0].clone();
        }
        let var = self.joined.numbers.fresh(shapecheck_logic::Range::ANY);
        self.numbers.push((var, values, size));
        var.into()
    }

    /// `Some(false)` if no node is left that is a block on both sides.
    fn join_some_block(&mut self) -> Option<bool> {
        let states = self.sides.each_ref().map(|side| side.state);
        let found = self.nodes.iter_mut().filter(|node| !node.is_done).find_map(|node| {
            let vars = [0, 1]
                .map(|side| node.values[side].base().filter(|_| node.values[side].constant == 0));
            let vars = [vars[0]?, vars[1]?];
            let blocks = [states[0].block(vars[0])?, states[1].block(vars[1])?];
            Some((node, vars, blocks))
        });
        let Some((node, vars, blocks)) = found else { return Some(false) };
        node.is_done = true;
        let var = node.var;
        // A second pairing of one block can only be the end of a segment, which is checked later.
        if (0..2).any(|side| self.sides[side].used_blocks.contains(&vars[side])) {
            return Some(true);
        }
        self.join_blocks(var, vars, blocks).map(|()| true)
    }

    fn join_blocks(&mut self, var: Var, vars: [Var; 2], [a, b]: [&Block; 2]) -> Option<()> {
        let life = a.life.max(b.life);
        if !a.is_live() && !b.is_live() && a.allocator.is_heap() == b.allocator.is_heap() {
            let size = a.size.constant.min(b.size.constant).into();
            self.joined.add_block(var, Block { life, size, ..a.clone() });
            return Some(());
        }
        (a.is_live() && b.is_live() && (a.allocator, a.align) == (b.allocator, b.align))
            .then_some(())?;
        (0..2).for_each(|side| self.sides[side].used_blocks.push(vars[side]));
        self.images.push((var, vars.map(Some)));
        // Code that works on a slot knows its size.
        let is_sized = !a.allocator.is_heap();
        let sizes = a.size.as_constant().zip(b.size.as_constant()).filter(|_| is_sized);
        (a.is_array() == b.is_array() && sizes.is_none_or(|(a, b)| a == b)).then_some(())?;
        let size = if a.is_array() {
            self.arrays.push(arrays::Array { var, vars, lengths: None });
            Expr::default()
        } else {
            self.bytes([a.size.clone(), b.size.clone()])
        };
        let block = Block {
            size,
            life,
            ty: a.ty.or(b.ty),
            is_indexed: a.is_indexed || b.is_indexed,
            step: a.step.max(b.step),
            cells: self.join_cells([a, b])?,
            runs: Vec::new(),
            ..*a
        };
        self.joined.add_block(var, block);
        Some(())
    }

    /// Leaves out those of windows.
    fn join_cells(&mut self, [a, b]: [&Block; 2]) -> Option<Vec<Cell>> {
        let cells = a.cells.iter().chain(&b.cells).filter(|cell| !cell.is_in_window());
        let mut cuts: Vec<u64> = cells.flat_map(|cell| [cell.offset, cell.end()]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut cells = Vec::new();
        for bounds in cuts.windows(2) {
            let (offset, size) = (bounds[0], bounds[1] - bounds[0]);
            let value = match (a.read(offset, size), b.read(offset, size)) {
                (Read::Junk, Read::Junk) => continue,
                // Whether a cell is initialised usually goes with some tag, so it is worth a case.
                (Read::Junk, _) | (_, Read::Junk) => return None,
                (Read::Exact(a), Read::Exact(b)) => self.pair([&a, &b], size)?,
                _ => self.joined.unknown(),
            };
            cells.push(Cell { offset, size, value });
        }
        Some(cells)
    }

    /// `Some(false)` if no node is left that a predicate starts or ends at.
    fn join_some_pred(&mut self, grammar: &mut Grammar, unite: &mut Unite<'_>) -> Option<bool> {
        for is_backwards in [false, true] {
            for index in 0..self.nodes.len() {
                let node = &self.nodes[index];
                let is_anchor = |pred: &Pred| match is_backwards {
                    false => pred.start[0].mentions(node.var),
                    true => pred.last_blocks(grammar).any(|last| last.mentions(node.var)),
                };
                if self.joined.preds.iter().any(is_anchor) || self.joined.block(node.var).is_some()
                {
                    continue;
                }
                let is_here = |pointer: &Expr, side: usize| {
                    pointer.base().is_some() && pointer.base() == node.values[side].base()
                };
                let mut preds = [0, 1].map(|side| {
                    self.sides[side].unused_pred(|pred| match is_backwards {
                        false => is_here(&pred.start[0], side),
                        true => pred.last_blocks(grammar).any(|last| is_here(last, side)),
                    })
                });
                // What one side starts with may come after a segment on the other.
                if let [Some((_, a)), Some((_, b))] = preds {
                    let order = |pred: &Pred| (pred.end.is_none(), grammar[pred.def].lane);
                    if order(a) != order(b) {
                        preds[usize::from(order(a) < order(b))] = None;
                    }
                }
                if preds.iter().any(Option::is_some) {
                    return self
                        .join_preds((index, is_backwards), preds, grammar, unite)
                        .map(|()| true);
                }
            }
        }
        Some(false)
    }

    fn join_preds(
        &mut self,
        anchor: (usize, bool),
        found: [Option<(usize, &Pred)>; 2],
        grammar: &mut Grammar,
        unite: &mut Unite<'_>,
    ) -> Option<()> {
        let present = usize::from(found[0].is_none());
        let model = found[present]?.1;
        let other = match found[1 - present] {
            Some((_, pred)) => pred.clone(),
            None => self.empty_twin(model, present, anchor, grammar).filter(|_| self.is_guided)?,
        };
        let preds = if present == 0 { [model, &other] } else { [&other, model] };
        for (side, found) in self.sides.iter_mut().zip(found) {
            side.used_preds.extend(found.map(|found| found.0));
        }
        let def = unite(grammar, preds[0].def, preds[1].def)?;
        let size = self.joined.pointer_size;
        let mut pair_args = |args: [&Args; 2]| -> Option<Args> {
            let [a, b]: [Args; 2] = [0, 1]
                .map(|side| grammar[preds[side].def].project(args[side], &grammar[def].params));
            a.iter().zip(&b).map(|(a, b)| self.pair([a, b], size)).collect()
        };
        let start = pair_args(preds.map(|pred| &pred.start))?;
        let end = match preds.map(|pred| pred.end.as_ref()) {
            [Some(a), Some(b)] => Some(pair_args([a, b])?),
            _ => None,
        };
        let length = self.number(preds.map(|pred| pred.length.clone()), EXACT);
        let name = model.name.map(|_| self.joined.numbers.fresh(shapecheck_logic::Range::ANY));
        self.images.extend(name.map(|name| (name, preds.map(|pred| pred.name))));
        self.joined.preds.push(Pred {
            name,
            def,
            start,
            end,
            length,
            first: model.first.union(&other.first),
            created: model.created,
        });
        Some(())
    }

    /// The empty predicate that the other side would have for `pred`, which starts or, backwards,
    /// ends at `node` on `side`.
    fn empty_twin(
        &self,
        pred: &Pred,
        side: usize,
        (node, is_backwards): (usize, bool),
        grammar: &Grammar,
    ) -> Option<Pred> {
        let partner_in = |node: &Node, value: &Expr| {
            let gap =
                value.minus(&node.values[side]).as_constant().filter(|_| value.base().is_some())?;
            Some(node.values[1 - side].clone().offset(gap))
        };
        let partner = |value: &Expr| self.nodes.iter().find_map(|node| partner_in(node, value));
        let argument = |position: usize| {
            let (start, end) = (&pred.start[position], pred.end.as_ref().map(|end| &end[position]));
            // The side of the predicate that faces `node` says most.
            let (near, far) = if is_backwards {
                (end.unwrap_or(start), start)
            } else {
                (start, end.unwrap_or(start))
            };
            let is_anchor = is_backwards == (position > 0);
            (partner_in(&self.nodes[node], near).filter(|_| is_anchor))
                .or_else(|| partner(near))
                .or_else(|| partner(far))
                .or_else(|| start.vars().all(|var| var.index().is_none()).then(|| start.clone()))
        };
        let start: Args = (0..pred.start.len()).map(argument).collect::<Option<_>>()?;
        (pred.end.is_some() || start[0] == grammar[pred.def].nil(&start)).then_some(())?;
        let end = pred.end.as_ref().map(|_| start.clone());
        Some(Pred { start, end, length: Expr::default(), name: None, ..pred.clone() })
    }

    /// Lets each holder point wherever it does on either side.
    fn join_sets(&mut self) -> Option<()> {
        let states = self.sides.each_ref().map(|side| side.state);
        let pointers =
            self.nodes.iter().map(|node| (node.var, node.values.each_ref().map(Expr::base)));
        let pointers = pointers.filter(|(_, vars)| {
            (0..2).all(|at| vars[at].is_some_and(|var| states[at].is_member(var)))
        });
        for (var, vars) in pointers.chain(self.images.iter().copied()) {
            for side in 0..2 {
                for (kind, bound) in
                    vars[side].map_or(Vec::new(), |var| states[side].sets.within(var))
                {
                    let image = |&atom: &Atom| match atom {
                        Atom::Named(var) => Some(Atom::Named(
                            self.images.iter().find(|image| image.1[side] == Some(var))?.0,
                        )),
                        other => Some(other),
                    };
                    let atoms: Vec<Atom> = bound.atoms.iter().map(image).collect::<Option<_>>()?;
                    self.joined
                        .sets
                        .widen(SetParameter { var, kind }, &Bound::new(atoms, bound.is_unique));
                }
            }
        }
        Some(())
    }

    /// Whether all memory was paired, and no pointer that led somewhere now leads nowhere.
    fn is_finished(&self, grammar: &Grammar) -> bool {
        let is_used_up = |side: &Side<'_>| {
            side.used_preds.len() == side.state.preds.len()
                && side.used_blocks.len()
                    == side.state.blocks.iter().filter(|entry| entry.1.is_live()).count()
        };
        let leads_somewhere = |state: &State, var: Var| {
            var.index().is_none() || state.block(var).is_some() || state.is_folded(var, grammar)
        };
        let is_kept = |node: &Node| {
            let led = |side: usize| {
                node.values[side].vars().any(|var| leads_somewhere(self.sides[side].state, var))
            };
            leads_somewhere(&self.joined, node.var) || !(led(0) || led(1))
        };
        self.sides.iter().all(is_used_up) && self.nodes.iter().all(is_kept)
    }

    fn join_numbers(mut self, widening: Widening<'_>, grammar: &Grammar) -> Option<Joined> {
        let [old, new] = self.sides.map(|side| side.state);
        let mut affine = Affine {
            old,
            new,
            widening,
            has_array: self.joined.has_array(),
            basis: Vec::new(),
            dependents: Vec::new(),
            values: Vec::new(),
        };
        // Counters are better said in terms of lengths than the other way round.
        let is_length = |var: Var| {
            let runs = self.joined.blocks.iter().flat_map(|entry| &entry.1.runs);
            let lengths = self.joined.preds.iter().map(|pred| &pred.length);
            lengths.chain(runs.map(|run| &run.length)).any(|length| length.mentions(var))
        };
        self.numbers.sort_by_key(|&(var, _, size)| {
            (self.idle.contains(&var), !is_length(var), size != EXACT)
        });
        for (var, [a, b], size) in &self.numbers {
            let value = affine.join(a, b, *size, &mut self.joined);
            if self.idle.contains(var) {
                affine.values.pop();
            }
            self.joined.substitute(*var, &value).then_some(())?;
        }
        let ends = arrays::ends_of_slices(&self.images, [old, new, &self.joined]);
        arrays::keep_order(&self.arrays, ends, &affine, &mut self.joined).then_some(())?;
        arrays::keep_texts_in_bounds(&self.arrays, &affine, &mut self.joined);
        let is_oblique = affine.is_oblique();
        affine.finish(&mut self.joined).then_some(())?;
        arrays::forget_coincidences(&mut self.joined, grammar);
        self.joined.canonicalise();
        Some(Joined { state: self.joined, is_oblique })
    }
}
