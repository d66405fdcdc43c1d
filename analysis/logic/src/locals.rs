//! The registers and stack slots of the running function.
//!
//! Guarantees that a block which has ended stays in the state while something points to it.

use shapecheck_ir::{Allocator, Operand};

use crate::{Expr, HOME, Name, SHARE, State};

impl State {
    /// The value of an operand that the state decides.
    pub fn held(&self, operand: Operand) -> Option<&Expr> {
        match operand {
            Operand::Reg(reg) => self.get(Name::Reg(reg)),
            Operand::Slot(slot) => self.get(Name::Slot(slot)),
            Operand::Const(_) | Operand::Uninit | Operand::Global(_) | Operand::Function(_) => None,
        }
    }

    pub fn end_locals(&mut self) {
        for root in std::mem::take(&mut self.roots) {
            match root.name {
                SHARE | HOME => self.roots.push(root),
                Name::Slot(_) | Name::Stacked(_) => self.end_block(&root.value),
                Name::Reg(_) => {}
                Name::Result | Name::Ghost(_) => self.roots.push(root),
            }
        }
    }

    pub fn prolong_callers_variables(&mut self) {
        let own =
            self.roots.iter().filter(|it| matches!(it.name, Name::Slot(_) | Name::Stacked(_)));
        let own = Vec::from_iter(own.filter_map(|root| root.value.base()));
        for (var, block) in &mut self.blocks {
            if block.allocator == Allocator::Stack && block.is_live() && !own.contains(var) {
                block.allocator = Allocator::Static;
            }
        }
    }

    /// Ends the block that starts at `address`.
    pub fn end_block(&mut self, address: &Expr) {
        if let Some(block) = address.base().and_then(|var| self.block_mut(var)) {
            block.end_life();
        }
    }
}
