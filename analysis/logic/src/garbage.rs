//! Reachability in a shape graph, and the leaks that it shows.
//!
//! Guarantees that whatever `collect_garbage` keeps is reachable in every concrete heap of the
//! state, so a state that loses nothing has no leak (the `rmjunk` step of Lee, Yang and Yi, 2005).

use shapecheck_ir::{Allocator, SpanId, TypeId};

use super::state::Root;
use super::{Expr, Grammar, Life, Name, Pred, Run, State, Var};

/// Memory that may no longer be reachable.
pub struct Leak {
    pub ty: Option<TypeId>,
    pub created: Option<SpanId>,
}

/// Which blocks and predicates of a state were reached, by index.
#[derive(Clone, PartialEq, Eq)]
pub struct Reach {
    pub blocks: Vec<bool>,
    pub preds: Vec<bool>,
    /// The variables that were met on the way.
    pub vars: Vec<Var>,
}

impl Reach {
    /// Adds the parts that both of the others have.
    fn add_where(&mut self, first: &Reach, second: &Reach) {
        let blocks = self.blocks.iter_mut().zip(first.blocks.iter().zip(&second.blocks));
        let preds = self.preds.iter_mut().zip(first.preds.iter().zip(&second.preds));
        blocks.chain(preds).for_each(|(own, (first, second))| *own |= first & second);
    }
}

#[derive(Clone, Copy)]
pub enum Reachability<'a> {
    /// Reached in every concrete heap.
    Surely,
    /// Reached in some.
    Maybe,
    /// Reached in some, without the fields that this picks by type and offset, or those of these blocks.
    Avoiding(&'a dyn Fn(Option<TypeId>, u64) -> bool, &'a [Var]),
}

impl Reachability<'_> {
    fn follows(self, ty: Option<TypeId>, offset: u64) -> bool {
        !matches!(self, Reachability::Avoiding(is_avoided, _) if is_avoided(ty, offset))
    }
}

impl State {
    pub fn reach(
        &self,
        seeds: impl IntoIterator<Item = Var>,
        how: Reachability<'_>,
        grammar: &Grammar,
    ) -> Reach {
        let (blocks, preds) = (vec![false; self.blocks.len()], vec![false; self.preds.len()]);
        let mut reach = Reach { blocks, preds, vars: Vec::new() };
        self.extend_reach(&mut reach, seeds, how, grammar);
        while !matches!(how, Reachability::Surely)
            && self.reach_through_sets(&mut reach, how, grammar)
        {}
        reach
    }

    /// Adds what member pointers and paired cells tie to `reach`. Returns whether there was anything.
    fn reach_through_sets(
        &self,
        reach: &mut Reach,
        how: Reachability<'_>,
        grammar: &Grammar,
    ) -> bool {
        let named = |var: Var| self.preds.iter().position(|pred| pred.name == Some(var));
        let is_reached =
            |var: Var| named(var).map_or(reach.vars.contains(&var), |at| reach.preds[at]);
        let tied = self.tied_by_sets(is_reached);
        for &var in &tied {
            match named(var) {
                Some(index) => {
                    reach.preds[index] = true;
                    self.extend_reach(reach, self.preds[index].start[0].base(), how, grammar);
                }
                None => self.extend_reach(reach, [var], how, grammar),
            }
        }
        let partners = grammar.detail.sets.then(|| self.reach_partners(reach, grammar)).flatten();
        self.extend_reach(reach, partners.iter().flatten().copied(), how, grammar);
        !tied.is_empty() || partners.is_some()
    }

    fn extend_reach(
        &self,
        reach: &mut Reach,
        seeds: impl IntoIterator<Item = Var>,
        how: Reachability<'_>,
        grammar: &Grammar,
    ) {
        let mut pending: Vec<Var> = seeds.into_iter().collect();
        while let Some(var) = pending.pop() {
            if reach.vars.contains(&var) {
                continue;
            }
            reach.vars.push(var);
            let mut follow = |value: &Expr| pending.extend(self.address_in(value));
            if let Some(index) = self.block_index(var) {
                reach.blocks[index] = true;
                if matches!(how, Reachability::Avoiding(_, shut) if shut.contains(&var)) {
                    continue;
                }
                let block = &self.blocks[index].1;
                block
                    .cells
                    .iter()
                    .filter(|cell| how.follows(block.ty, cell.offset))
                    .for_each(|cell| follow(&cell.value));
                continue;
            }
            for (index, pred) in self.preds.iter().enumerate() {
                reach.preds[index] |= self.walk_through(pred, var, how, grammar, &mut follow);
            }
        }
    }

    /// Whether `var` leads to all the blocks of `pred`; if so, follows what lies beyond.
    fn walk_through(
        &self,
        pred: &Pred,
        var: Var,
        how: Reachability<'_>,
        grammar: &Grammar,
        follow: &mut impl FnMut(&Expr),
    ) -> bool {
        let definition = &grammar[pred.def];
        let end = pred.end.as_deref().unwrap_or_default();
        let is_last = |at: usize| {
            end[at].base() == Some(var) && definition.points_back(at) && definition.stores(at)
        };
        // If the predicate is empty, `var` is the argument across from it, and leads to no other.
        if pred.start[0].base() == Some(var) {
            end.first().into_iter().for_each(&mut *follow);
        } else if let Some(position) = (1..end.len()).find(|&at| is_last(at)) {
            follow(&pred.start[position]);
        } else {
            return false;
        }
        let is_sure = matches!(how, Reachability::Surely);
        if !is_sure || self.numbers.range(&pred.length).lo > 0 {
            let is_followed = |at: usize| how.follows(definition.ty, definition.params[at - 1]);
            let stored = (1..pred.start.len())
                .filter(|&at| is_followed(at) && (!is_sure || definition.stores(at)));
            let held = stored.map(|at| &pred.start[at]).chain([&pred.start[0]]).chain(end.first());
            held.chain(pred.last_blocks(grammar)).for_each(follow);
        }
        true
    }

    /// The addresses in roots, and the globals.
    pub fn root_addresses(&self) -> impl Iterator<Item = Var> + '_ {
        let globals = self.blocks.iter().map(|entry| entry.0).filter(|var| var.index().is_none());
        self.roots.iter().filter_map(|root| self.address_in(&root.value)).chain(globals)
    }

    /// Drops what the roots do not reach, and gives the parts of it that may have leaked.
    pub fn collect_garbage(&mut self, grammar: &Grammar) -> Vec<Leak> {
        for (_, block) in self.blocks.iter_mut().filter(|entry| !entry.1.is_live()) {
            self.lost_partner |= !std::mem::take(&mut block.cells).is_empty();
        }
        let mut leaks = self.drop_lost_runs(grammar);
        self.empty_unused_slots();
        self.tidy_sets(grammar);
        let mut kept = self.reach(self.root_addresses(), Reachability::Surely, grammar);
        if kept.blocks.iter().chain(&kept.preds).all(|&is_kept| is_kept) {
            return leaks;
        }
        // The caller still has what it lent, so that never leaks. It stays while it may be of use.
        let lent = self.frozen_parts(grammar);
        if !self.excused {
            let mut accounted = kept.clone();
            accounted.add_where(&lent, &lent);
            leaks.extend(self.leaks(accounted, grammar));
        }
        // Sets would tie a checker to all that it has passed, and its recursion would never repeat.
        if !grammar.detail.sets && (lent.blocks.contains(&true) || lent.preds.contains(&true)) {
            kept.add_where(&lent, &self.reach(self.root_addresses(), Reachability::Maybe, grammar));
        }
        let lost_blocks = self.blocks.iter().zip(&kept.blocks).filter(|block| !block.1);
        let mut lost_preds = self.preds.iter().zip(&kept.preds).filter(|pred| !pred.1);
        self.lost_partner |= lost_blocks.flat_map(|block| block.0.1.paired_cells()).count() > 0
            || lost_preds.any(|pred| grammar.has_pairs(pred.0.def));
        let mut flags = kept.preds.iter();
        self.preds.retain(|_| flags.next() == Some(&true));
        // A predicate may still end at a block that has ended.
        let mut flags = kept.blocks.iter();
        self.blocks.retain(|(var, block)| {
            flags.next() == Some(&true)
                || !block.is_live()
                    && self.preds.iter().flat_map(Pred::args).any(|arg| arg.mentions(*var))
        });
        self.drop_lost_members();
        self.tidy_sets(grammar);
        self.lost_partner &= self.has_paired_cells(grammar);
        leaks
    }

    fn frozen_parts(&self, grammar: &Grammar) -> Reach {
        Reach {
            blocks: self.blocks.iter().map(|entry| entry.1.is_frozen()).collect(),
            preds: self.preds.iter().map(|pred| grammar.is_frozen(pred.def)).collect(),
            vars: Vec::new(),
        }
    }

    /// The elements of arrays that have ended own what nothing else points to.
    fn drop_lost_runs(&mut self, grammar: &Grammar) -> Vec<Leak> {
        let ended = self.blocks.iter_mut().filter(|entry| !entry.1.is_live());
        let lost = ended.flat_map(|entry| std::mem::take(&mut entry.1.runs));
        lost.filter(|run| run.fill.owns_thawed(grammar) && self.numbers.range(&run.length).hi > 0)
            .map(|run| Leak { ty: None, created: run.created.0 })
            .collect::<Vec<_>>()
            .into_iter()
            .filter(|_| !self.excused)
            .collect()
    }

    /// A value that was moved out of a slot leaves stale pointers there, each of which would keep a
    /// block unfolded. Forgetting cells is always sound.
    fn empty_unused_slots(&mut self) {
        for index in 0..self.blocks.len() {
            let (var, block) = &self.blocks[index];
            if block.is_unnamed_slot()
                && block.paired_cells().count() == 0
                && (!block.cells.is_empty() || block.runs.iter().any(Run::is_witness))
                && !self.holds_pointer_to(*var)
            {
                self.blocks[index].1.forget_contents();
            }
        }
    }

    /// Whether anything but the name of a slot, here or in a caller, points to `var`.
    pub(super) fn holds_pointer_to(&self, var: Var) -> bool {
        let is_name = |root: &&Root| {
            matches!(root.name, Name::Slot(_) | Name::Ghost(_)) && root.value.mentions(var)
        };
        self.mentions(var) > self.roots.iter().filter(is_name).count()
    }

    /// One leak for each lost structure, rather than for each of its parts.
    fn leaks(&self, mut accounted: Reach, grammar: &Grammar) -> Vec<Leak> {
        // Folding forgets that a block was disowned, but not its allocator.
        let disowned = self.blocks.iter().filter(|(_, block)| {
            block.life == Life::Disowned && block.allocator.is_heap()
                || block.is_live() && block.allocator.needs_no_free()
        });
        self.extend_reach(
            &mut accounted,
            disowned.map(|entry| entry.0),
            Reachability::Maybe,
            grammar,
        );
        let blocks = self
            .blocks
            .iter()
            .zip(&accounted.blocks)
            .filter(|(entry, kept)| !**kept && entry.1.is_live())
            .filter(|(entry, _)| !matches!(entry.1.allocator, Allocator::Address { .. }));
        let preds = self
            .preds
            .iter()
            .zip(&accounted.preds)
            .filter(|(pred, kept)| !**kept && !grammar.is_runtime_block(pred.def));
        let lost: Vec<(Option<Var>, Leak)> = blocks
            .map(|((var, block), _)| (Some(*var), Leak { ty: block.ty, created: block.created.0 }))
            .chain(preds.map(|(pred, _)| {
                (pred.start[0].base(), Leak { ty: grammar[pred.def].ty, created: pred.created.0 })
            }))
            .collect();
        let reached: Vec<Reach> =
            lost.iter().map(|part| self.reach(part.0, Reachability::Maybe, grammar)).collect();
        let starts: Vec<Option<Var>> = lost.iter().map(|part| part.0).collect();
        let leads = |from: usize, to: usize| {
            starts[to].is_some_and(|var| reached[from].vars.contains(&var))
        };
        let is_inner = |part: usize| {
            (0..starts.len()).any(|other| {
                other != part && leads(other, part) && (other < part || !leads(part, other))
            })
        };
        lost.into_iter()
            .enumerate()
            .filter(|(part, _)| !is_inner(*part))
            .map(|(_, part)| part.1)
            .collect()
    }
}
