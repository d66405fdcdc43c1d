//! Puts the heap of a value into a state, and takes it out again.
//!
//! Guarantees that `graft` gives the separating conjunction of its two states, and that the two
//! states of `detach` together describe the one that went in, but for the variables that it ends.
//! In a detached part, the root `Ghost(i)` is the address of the i-th variable.

use shapecheck_ir::{Allocator, GlobalId};

use super::{Block, Expr, Grammar, Life, Name, Reachability, State, Var};

impl State {
    /// Gives each of `variables` what `part` has for it. The globals of `part` replace those here.
    pub fn graft(&mut self, part: &State, variables: &[Var]) {
        self.age_ended_blocks(|_| true);
        self.excused |= part.excused;
        self.lost_partner |= part.lost_partner;
        let shifted = self.numbers.append(&part.numbers);
        let own: Vec<Option<Var>> = part.roots.iter().map(|root| root.value.base()).collect();
        let mut part = part.clone();
        part.rename_all(|var| {
            let position = own.iter().position(|&root| root == Some(var));
            Some(position.map_or_else(|| shifted(var), |position| variables[position]))
        });
        part.sets.bounds().iter().for_each(|(holder, bound)| self.sets.widen(*holder, bound));
        for (var, block) in part.blocks {
            self.blocks.retain(|entry| entry.0 != var);
            self.add_block(var, block);
        }
        self.preds.extend(part.preds);
    }

    /// Takes out all that `variables` and `globals` reach. The variables stay behind, uninitialised.
    pub fn detach(
        mut self,
        variables: &[Var],
        globals: &[GlobalId],
        grammar: &Grammar,
    ) -> Option<(State, State)> {
        let stays = |var: Var| matches!(var, Var::Global(id) if !globals.contains(&id));
        let mut kept: Vec<(Var, Block)> = self.blocks.extract_if(.., |it| stays(it.0)).collect();
        for &var in variables {
            let block = self.block_mut(var).filter(|block| block.is_live())?;
            block.life = Life::Live;
            let empty = Block::new(block.allocator, block.size.clone(), block.alignment());
            kept.push((var, Block { declared: block.declared, ..empty }));
        }
        let name = |index: usize| Name::Stacked(index as u32);
        let pointer_size = self.pointer_size;
        let roots = variables.iter().enumerate();
        let args = roots.map(|(index, &var)| (name(index), pointer_size, Some(Expr::from(var))));
        let is_excused = self.excused;
        let (mut part, frame) = self.split(args.collect(), true, Reachability::Maybe, grammar);
        let mut rest = frame.resume(&State::empty(pointer_size), None, grammar)?;
        kept.into_iter().for_each(|(var, block)| rest.add_block(var, block));

        part.roots.retain(|root| matches!(root.name, Name::Stacked(_)));
        for (index, root) in (0..).zip(&mut part.roots) {
            root.name = Name::Ghost(index);
        }
        // The value outlives the caller's other variables, so a pointer to one of them will dangle.
        let own: Vec<Var> = part.roots.iter().filter_map(|root| root.value.base()).collect();
        for (var, block) in &mut part.blocks {
            if block.allocator == Allocator::Stack && !own.contains(var) {
                block.end_life();
            }
        }
        part.age_ended_blocks(|_| true);
        part.excused = is_excused;
        Some((part, rest))
    }
}
