//! Folds every block that is not materialised into a predicate, and joins predicates that follow each
//! other (Lee, Yang and Yi, 2005). Lengths are kept, so it is the widening that decides how much
//! of them to forget. It guarantees nothing.

use shapecheck_ir::Program;
use shapecheck_logic::{Args, DefId, Expr, Grammar, Pred, State, Var};

use super::arrays::fold_arrays;
use super::members::{gather, is_atom, loosen};
use super::rule::{Description, describe};
use super::unite::without_path;
use super::{Materialised, Roles, unite};

pub fn fold(state: &State, program: &Program, roles: &Roles, grammar: &mut Grammar) -> State {
    let mut state = state.clone();
    loosen(&mut state, roles);
    let mut folder =
        Folder { materialised: Materialised::of(&state, roles), state, program, roles, grammar };
    loop {
        for pred in &mut folder.state.preds {
            if pred.end.as_ref().is_some_and(|end| end[0] == folder.grammar[pred.def].nil(end))
                && let Some(def) = without_path(folder.grammar, pred.def)
            {
                (pred.def, pred.end) = (def, None);
            }
        }
        let blocks = folder
            .state
            .blocks
            .iter()
            .filter(|(var, block)| block.is_live() && !folder.materialised.contains(*var));
        let blocks: Vec<Var> = blocks.map(|entry| entry.0).collect();
        // A block is only described once what hangs from it is in one piece.
        let mut changed = folder.extend_all() | folder.forget_freed_parents();
        changed |= fold_arrays(&mut folder.state, &folder.materialised, program, folder.grammar);
        for &var in blocks.iter().rev() {
            changed |= folder.fold_block(var).is_some() | folder.extend_all();
        }
        if !changed {
            break;
        }
    }
    let mut state = folder.state;
    let mut mentioned = Vec::new();
    state.for_each_value(|value| mentioned.extend(value.vars()));
    state.blocks.retain(|(var, block)| block.is_live() || mentioned.contains(var));
    state.canonicalise();
    state
}

struct Folder<'a> {
    state: State,
    materialised: Materialised,
    program: &'a Program,
    roles: &'a Roles,
    grammar: &'a mut Grammar,
}

impl Folder<'_> {
    /// Whether more than one pointer enters a structure here, so that the place must keep its name.
    fn is_junction(&self, pointer: &Expr) -> bool {
        let Some(var) = pointer.base() else { return false };
        let in_preds = self.state.preds.iter().flat_map(|pred| {
            let shared = (1..pred.start.len()).filter(|&at| self.grammar[pred.def].shares(at));
            shared.map(|at| &pred.start[at]).chain(pred.end.iter().map(|end| &end[0]))
        });
        let in_blocks = self.materialised.entrances(&self.state, self.roles);
        self.materialised.contains(var)
            || in_blocks
                .chain(in_preds.filter_map(Expr::base))
                .filter(|&other| other == var)
                .count()
                > 1
    }

    /// The predicate that starts at `pointer`, if only one pointer leads there.
    fn follower(&self, pointer: &Expr) -> Option<usize> {
        let index = self.state.preds.iter().position(|pred| pred.start[0] == *pointer)?;
        (!self.is_junction(pointer)).then_some(index)
    }

    fn fold_block(&mut self, var: Var) -> Option<()> {
        let Description { mut definition, args, children, mut owned, members, buffers } =
            describe(&self.state, var, self.program, self.roles, self.grammar)?;
        let is_target =
            |&at: &usize| self.state.preds[at].name.is_some_and(|name| is_atom(&self.state, name));
        (!owned.iter().any(is_target)).then_some(())?;
        // Where structures meet there is often a sentinel, which is unlike the blocks after it.
        let stays_alone = self.is_junction(&args[0]);
        let alone = self.grammar.detail.stretches.then(|| self.grammar.add(definition.clone()));
        let is_whole = |at: &usize| {
            let pred = &self.state.preds[*at];
            let other = &self.grammar[pred.def];
            !stays_alone
                && pred.end.is_none()
                && !(children.len() == 1
                    && alone.is_some_and(|own| self.grammar.keeps_apart(own, pred.def)))
                && (other.ty, other.lane) == (definition.ty, definition.lane)
        };
        let present =
            children.iter().enumerate().filter(|child| child.1[0] != definition.nil(&args));
        let (wholes, open): (Vec<_>, Vec<_>) = present
            .map(|(call, child)| (call, child, self.follower(&child[0]).filter(is_whole)))
            .partition(|child| child.2.is_some());
        (open.len() <= 1).then_some(())?;
        let end = open.first().map(|child| child.1);
        definition.rules[0].way = open.first().map(|child| child.0);

        for &(call, _, index) in &wholes {
            definition.rules[0].calls[call].first = self.state.preds[index?].first.clone();
        }
        let first = self.grammar.tags(&definition.rules[0]);
        let own = self.grammar.add(definition);
        let (mut def, mut length) = (own, Expr::from(1));
        for (_, child, index) in wholes {
            def = self.common_def(def, own, child, index?)?;
            length = length.plus(&self.state.preds[index?].length);
            owned.extend(index);
        }
        let parts = owned.iter().filter_map(|&at| self.state.preds[at].name);
        let parts: Vec<Var> = parts.chain(members).chain([var]).collect();
        let name = self.grammar.detail.sets.then(|| gather(&mut self.state, &parts));
        let (_, block) = self.state.blocks.remove(self.state.block_index(var)?);
        self.state.blocks.retain(|entry| !buffers.contains(&entry.0));
        let mut indices = 0..;
        self.state.preds.retain(|_| indices.next().is_some_and(|index| !owned.contains(&index)));
        let (start, end) =
            (self.project(own, &args, def), end.map(|end| self.project(own, end, def)));
        self.state.preds.push(Pred {
            def,
            start,
            end,
            length,
            first,
            name,
            created: block.created,
        });
        Some(())
    }

    /// Subtrees whose parent was freed would otherwise stay tied together by its address.
    fn forget_freed_parents(&mut self) -> bool {
        let mut changed = false;
        for index in 0..self.state.preds.len() {
            let pred = &self.state.preds[index];
            let definition = &self.grammar[pred.def];
            let is_stale = |&at: &usize| {
                self.roles.points_back(definition.ty, definition.params[at - 1])
                    && pred.start[at].base().is_some_and(|var| {
                        !self.materialised.contains(var)
                            && self.state.block(var).is_some_and(|block| !block.is_live())
                    })
            };
            if let Some(at) = (1..pred.start.len()).find(is_stale).filter(|_| pred.end.is_none()) {
                self.state.preds[index].start[at] = self.state.numbers.fresh_address().into();
                changed = true;
            }
        }
        changed
    }

    /// Whether the segment at `index` is unlike the `next` one, and its like does not keep recurring.
    fn is_stretch_of_its_own(&self, index: usize, next: usize) -> bool {
        let preds = &self.state.preds;
        let is_apart = |other: usize| self.grammar.keeps_apart(preds[index].def, preds[other].def);
        let onward =
            |&at: &usize| self.follower(&preds[at].end.as_ref()?[0]).filter(|&at| at != index);
        is_apart(next) && {
            let chain: Vec<usize> =
                std::iter::successors(Some(next), onward).take(preds.len()).collect();
            chain.windows(2).filter(|pair| is_apart(pair[0]) && !is_apart(pair[1])).count() < 2
        }
    }

    fn extend_all(&mut self) -> bool {
        let count = self.state.preds.len();
        while (0..self.state.preds.len()).any(|index| self.extend(index).is_some()) {}
        self.state.preds.len() < count
    }

    /// Joins the segment at `index` with the predicate that starts at its end.
    fn extend(&mut self, index: usize) -> Option<()> {
        let first = self.state.preds[index].clone();
        let end = first.end.as_ref()?;
        let next = self
            .follower(&end[0])
            .filter(|&next| next != index && !self.is_junction(&first.start[0]))?;
        (!self.is_stretch_of_its_own(index, next)).then_some(())?;
        let def = match self.state.preds[next].end {
            Some(_) => first.def,
            None => without_path(self.grammar, first.def)?,
        };
        let def = self.common_def(def, first.def, end, next)?;
        let names = first.name.zip(self.state.preds[next].name);
        let name = names.map(|(a, b)| gather(&mut self.state, &[a, b]));
        let second = &self.state.preds[next];
        self.state.preds[index] = Pred {
            def,
            start: self.project(first.def, &first.start, def),
            end: second.end.as_ref().map(|end| self.project(second.def, end, def)),
            length: first.length.plus(&second.length),
            first: if self.state.range(&first.length).contains(0) {
                first.first.union(&second.first)
            } else {
                first.first
            },
            name,
            created: first.created,
        };
        self.state.preds.remove(next);
        Some(())
    }

    /// A definition that covers `def` and the predicate at `index`, without the parameters in which
    /// that predicate differs from the `passed` arguments of a call of `caller`.
    fn common_def(
        &mut self,
        def: DefId,
        caller: DefId,
        passed: &Args,
        index: usize,
    ) -> Option<DefId> {
        let pred = &self.state.preds[index];
        let given: Vec<_> = self.grammar[caller].params.iter().zip(&passed[1..]).collect();
        let taken = self.grammar[pred.def].params.iter().zip(&pred.start[1..]);
        let agreed: Vec<u64> =
            taken.filter(|param| given.contains(param)).map(|param| *param.0).collect();
        let restricted = self.grammar[def].restricted(&agreed);
        let restricted = self.grammar.add(restricted);
        unite(self.grammar, pred.def, restricted)
    }

    fn project(&self, from: DefId, args: &Args, to: DefId) -> Args {
        self.grammar[from].project(args, &self.grammar[to].params)
    }
}
