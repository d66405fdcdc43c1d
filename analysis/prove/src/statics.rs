//! Globals as blocks. Guarantees exactly the contents that a run starts with.

use std::rc::Rc;

use shapecheck_ir::{Allocator, Contents, Global, GlobalId, Operand};
use shapecheck_logic::{Block, Cell, Expr, Sets, State, Var};

use super::Prover;

impl Prover<'_> {
    /// Holds those of `globals` that may be written.
    pub(super) fn initial_state(&self, globals: impl Iterator<Item = GlobalId>) -> State {
        let mut state = State::empty(self.pointer_size());
        if self.grammar.detail.sets {
            state.sets = Sets::new(self.settings.set_domain);
        }
        for id in globals {
            let global = &self.program.globals[id];
            if let Some(block) = self.block_of(global).filter(|_| !global.read_only) {
                state.add_block(Var::Global(id), block);
            }
        }
        state
    }

    /// The block of a read-only global whose contents are known.
    pub(super) fn constant(&mut self, id: GlobalId) -> Option<Rc<Block>> {
        let global = &self.program.globals[id];
        if global.read_only && !self.constants.contains_key(&id) {
            self.constants.insert(id, Rc::new(self.block_of(global)?));
        }
        self.constants.get(&id).cloned()
    }

    fn block_of(&self, global: &Global) -> Option<Block> {
        let Contents::Data { bytes, pointers, uninit } = &global.contents else { return None };
        let mut block = Block::new(Allocator::Static, i128::from(global.size).into(), global.align);
        block.cells = constant_cells(bytes, global.size);
        let unused = &mut Expr::default;
        for range in uninit {
            block.replace(range.start, range.end - range.start, Vec::new(), unused);
        }
        let size = self.pointer_size();
        for &(offset, target, addend) in pointers {
            let var = match target {
                Operand::Global(id) => Var::Global(id),
                Operand::Function(id) => Var::Function(id),
                _ => return None,
            };
            let value = Expr::from(var).offset(addend);
            block.replace(offset, size, vec![Cell { offset: 0, size, value }], unused);
        }
        Some(block)
    }
}

/// `bytes`, then zeros up to `size`.
pub(super) fn constant_cells(bytes: &[u8], size: u64) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    let word = |chunk: &[u8]| {
        let bits = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        (chunk.len() as u64, Expr::of_bits(bits, chunk.len() as u64))
    };
    let zeros = Some((size - bytes.len() as u64, Expr::default())).filter(|zeros| zeros.0 > 0);
    for (size, value) in bytes.chunks(8).map(word).chain(zeros) {
        match cells.last_mut() {
            Some(last) if last.value.is_zero() && value.is_zero() => last.size += size,
            last => {
                let offset = last.map_or(0, |last| last.end());
                cells.push(Cell { offset, size, value });
            }
        }
    }
    cells
}
