//! The only ways in which a heuristic can change a real state.
//!
//! Guarantees that each leaves a state which describes all the heaps that it described before.

use std::ops::Deref;

use shapecheck_ir::TypeId;

use crate::{Fill, Pairing, Range, Run, State, Var};

pub struct Weakener<'a>(&'a mut State);

impl Deref for Weakener<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        self.0
    }
}

impl<'a> Weakener<'a> {
    pub fn of(state: &'a mut State) -> Weakener<'a> {
        Weakener(state)
    }

    /// The bytes may then be uninitialised. A paired cell stays, since its partner relies on it.
    pub fn forget_cell(&mut self, block: Var, offset: u64) {
        if let Some(block) = self.0.block_mut(block) {
            block.cells.retain(|cell| cell.offset != offset || cell.is_paired());
        }
    }

    /// Makes a mere number of a pointer, which can then be copied but not followed.
    pub fn forget_target(&mut self, block: Var, offset: u64) -> Option<()> {
        let cells = &self.0.block(block)?.cells;
        let at = cells.iter().position(|cell| cell.offset == offset && !cell.is_paired())?;
        let value = &cells[at].value;
        (cells[at].size == self.0.pointer_size && value.uninit_bits() == 0).then_some(())?;
        let is_present = self.0.is_present(value) && value.constant == 0;
        let range = if is_present { Range::of_type(self.0.pointer_size, true) } else { Range::ANY };
        let number = self.0.numbers.fresh(range);
        // This is the form in which a join keeps that a number is not zero.
        (!is_present || self.0.numbers.assume_nonzero(&number.into())).then_some(())?;
        self.0.block_mut(block)?.cells[at].value = number.into();
        Some(())
    }

    /// Drops all that is known of `vars`, and gives the others that they shared a fact with.
    pub fn forget_numbers(&mut self, vars: &[Var]) -> Vec<Var> {
        self.0.numbers.forget(vars)
    }

    /// Forgets what the pieces of an array at these indices hold.
    pub fn forget_elements(&mut self, array: Var, indices: &[usize]) {
        self.0.edit_pieces(array, |pieces| {
            for &index in indices {
                pieces[index] = Run { fill: Fill::Junk, ..pieces[index].run.clone() }.into();
            }
        });
    }

    /// Lets a cell and the one that points back to it forget their targets, if there is such a one.
    pub fn pair(&mut self, block: Var, offset: u64, pairing: Pairing) {
        self.0.pair(block, offset, pairing);
    }

    /// A type only says which definitions to try on a block.
    pub fn label(&mut self, block: Var, ty: Option<TypeId>) {
        if let Some(block) = self.0.block_mut(block) {
            block.ty = ty;
        }
    }
}
