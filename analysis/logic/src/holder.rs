//! Lets the parts of a state share one block, the *holder*, and each own some words of it, as the
//! separating shape graphs of Laviron, Chang and Rival (2010) own single fields. Otherwise a struct
//! with the heads of many lists would connect them all.
//!
//! A part that has words of the holder, or points to it, has a copy of the block with just its own
//! cells, and a root that marks it. The roots keep the block alive, so whoever sets them must see to
//! it that the program can reach the holder too.

use super::{Block, Cell, Grammar, Key, Name, Reachability, State, Var};

/// Marks the holder in each part that has it. No function has this many blocks on its stack.
pub const SHARE: Name = Name::Stacked(u32::MAX);
/// Marks it in just one part, so that it outlasts all the others.
pub const HOME: Name = Name::Stacked(u32::MAX - 1);

const WORD: u64 = 8;
const LARGEST_HOLDER: i128 = 1 << 14;

impl Key {
    /// The keys of the holder's bytes from `start` to `end`.
    pub fn words(start: u64, end: u64) -> impl Iterator<Item = Key> {
        (start / WORD..end.min(LARGEST_HOLDER as u64).div_ceil(WORD)).map(Key::Word)
    }
}

impl Block {
    pub fn can_be_shared(&self) -> bool {
        self.is_live() && self.size.as_constant().is_some_and(|size| size <= LARGEST_HOLDER)
    }

    pub(super) fn with_cells(&self, cells: Vec<Cell>) -> Block {
        Block { cells, size: self.size.clone(), runs: Vec::new(), ..*self }
    }
}

impl State {
    pub fn holder(&self) -> Option<Var> {
        self.get(SHARE)?.base()
    }

    /// Whether it has a holder that has since ended, or that it does not show.
    pub fn has_lost_holder(&self) -> bool {
        self.get(SHARE).is_some()
            && !self.holder().and_then(|var| self.block(var)).is_some_and(Block::can_be_shared)
    }

    /// Makes `var`, which can be shared, the holder of a state that has none.
    pub fn share(&mut self, var: Var) {
        self.set(SHARE, self.pointer_size, Some(var.into()));
        self.set(HOME, self.pointer_size, Some(var.into()));
        let Some(block) = self.block_mut(var) else { return };
        let constants = block.cells.iter().filter(|cell| cell.value.as_constant().is_some());
        let inner = |cell: &Cell| (cell.offset + 1).div_ceil(WORD)..cell.end().div_ceil(WORD);
        for word in constants.flat_map(inner).collect::<Vec<_>>() {
            block.cut(word * WORD, &mut || unreachable!("constants split exactly"));
        }
    }

    /// For a state that has all the words of its holder, or whose holder has ended.
    pub fn unshare(&mut self) {
        self.set(SHARE, 0, None);
        self.set(HOME, 0, None);
    }

    /// Whether the program's own roots reach the holder in every concrete heap.
    pub fn reaches_holder(&self, grammar: &Grammar) -> bool {
        let roots = self.roots.iter().filter(|root| root.name != SHARE && root.name != HOME);
        let seeds =
            roots.filter_map(|root| self.address_in(&root.value)).chain(self.global_blocks());
        self.holder()
            .is_some_and(|var| self.reach(seeds, Reachability::Surely, grammar).vars.contains(&var))
    }

    pub fn global_blocks(&self) -> impl Iterator<Item = Var> + '_ {
        self.blocks.iter().map(|entry| entry.0).filter(|var| var.index().is_none())
    }

    /// Adds the words that another part has of the holder.
    pub(super) fn add_words(&mut self, var: Var, other: Block) {
        let block = self.block_mut(var).expect("a part shows its holder");
        block.life = block.life.max(other.life);
        block.ty = block.ty.or(other.ty);
        block.cells.extend(other.cells);
        block.cells.sort_unstable_by_key(|cell| cell.offset);
        let are_apart = block.cells.windows(2).all(|pair| pair[0].end() <= pair[1].offset);
        assert!(are_apart, "two parts of a state have one cell");
    }
}
