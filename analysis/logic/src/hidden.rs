//! Cells that a caller keeps back from a callee, which refines the frame rule from blocks to fields.
//!
//! Guarantees that a value only goes back into a cell that still bears its mark. The mark stands for a value that is
//! not known, so whoever is about to read it must ask for the real one.

use super::{Block, Cell, Expr, Name, State, Var};

/// The roots in which the block of the hidden cell at `index`, and its value, wait for the callee.
fn parking(index: usize) -> [Name; 2] {
    [0, 1].map(|which| Name::Stacked(u32::MAX - 2 * index as u32 - which))
}

fn mark(offset: u64) -> Expr {
    Expr::from(Var::Hidden).offset(offset)
}

impl Expr {
    pub fn is_hidden(&self) -> bool {
        self.mentions(Var::Hidden)
    }
}

impl Block {
    pub fn hidden_cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.value.is_hidden())
    }
}

impl State {
    /// Each of `cells` is a block, and the offset of a word in it.
    pub fn hide(&mut self, cells: &[(Var, u64)]) {
        for (index, &(var, offset)) in cells.iter().enumerate() {
            let cell = self.cell_at(var, offset).expect("only a cell is hidden");
            let (value, [block_name, value_name]) =
                (std::mem::replace(&mut cell.value, mark(offset)), parking(index));
            self.set(block_name, self.pointer_size, Some(var.into()));
            self.set(value_name, self.pointer_size, Some(value));
        }
    }

    /// Undoes [`State::hide`], given the same offsets. Fails with that of a cell which has lost its mark.
    pub fn unhide(&mut self, offsets: &[u64]) -> Result<(), u64> {
        for (index, &offset) in offsets.iter().enumerate() {
            let [block, value] = parking(index).map(|name| {
                let value = self.get(name).cloned();
                self.set(name, 0, None);
                value
            });
            let (var, value) = block.and_then(|it| it.base()).zip(value).ok_or(offset)?;
            if self.block(var).ok_or(offset)?.is_live() {
                let cell = self.cell_at(var, offset).filter(|it| it.value == mark(offset));
                cell.ok_or(offset)?.value = value;
            }
        }
        Ok(())
    }

    fn cell_at(&mut self, var: Var, offset: u64) -> Option<&mut Cell> {
        let size = self.pointer_size;
        self.block_mut(var)?.cells.iter_mut().find(|it| (it.offset, it.size) == (offset, size))
    }
}
