//! A block of memory as sized cells at byte offsets (Laviron, Chang and Rival, 2010).
//!
//! Guarantees that cells never overlap. Bytes in no cell may hold anything, or be uninitialised.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use shapecheck_ir::{Allocator, SpanId, TypeId};

use super::{Expr, Fill, Run, Var};

/// Something that only serves messages, and so never tells two states apart.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Hint<T>(pub T);

impl<T> PartialEq for Hint<T> {
    fn eq(&self, _other: &Hint<T>) -> bool {
        true
    }
}

impl<T> Eq for Hint<T> {}

impl<T> Hash for Hint<T> {
    fn hash<H: Hasher>(&self, _hasher: &mut H) {}
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    pub allocator: Allocator,
    /// Once it has ended, a constant that its size was at least.
    pub size: Expr,
    pub align: u64,
    pub life: Life,
    /// The largest type that was accessed at its start. It guides folding, and proves nothing.
    pub ty: Option<TypeId>,
    /// Whether it was accessed as an array. That too only guides folding.
    pub is_indexed: bool,
    /// The largest size of an element that it was indexed by, while arrays have runs.
    pub step: u64,
    /// The type of a slot or a global, which says where its arrays are.
    pub declared: Hint<Option<TypeId>>,
    pub created: Hint<Option<SpanId>>,
    /// In order of offset.
    pub cells: Vec<Cell>,
    /// Empty unless it holds an array. Once it has ended, those that may have leaked.
    pub runs: Vec<Run>,
}

/// A block that has ended owns no memory, so two variables may stand for the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Life {
    /// Live. On the heap, it may leak; on the stack, its function does not name it again.
    Disowned,
    Live,
    /// Nothing was allocated since, so no live block has its address.
    JustEnded,
    Ended,
}

/// Beyond 16 bytes, the only constant is zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub offset: u64,
    pub size: u64,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Read {
    /// Some of it may be uninitialised.
    Junk,
    /// Initialised, but made of parts of values.
    Opaque,
    Exact(Expr),
}

impl Cell {
    pub fn end(&self) -> u64 {
        self.offset + self.size
    }

    /// The bits from `start` to `end`, if the cell is constant.
    fn bits(&self, start: u64, end: u64) -> Option<u128> {
        let all = self.value.as_constant()? as u128;
        let low = all.checked_shr(8 * (start - self.offset).min(16) as u32).unwrap_or(0);
        Some(low & u128::MAX >> (128 - 8 * (end - start).min(16)))
    }
}

impl Block {
    pub fn new(allocator: Allocator, size: Expr, align: u64) -> Block {
        Block {
            allocator,
            size,
            align,
            life: Life::Live,
            ty: None,
            is_indexed: false,
            step: 0,
            declared: Hint(None),
            created: Hint(None),
            cells: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn is_live(&self) -> bool {
        self.life <= Life::Live
    }

    pub fn is_unnamed_slot(&self) -> bool {
        self.life == Life::Disowned && !self.allocator.is_heap()
    }

    pub fn end_life(&mut self) {
        self.life = Life::JustEnded;
        self.size = self.size.as_constant().unwrap_or(0).into();
        // A paired cell stays until its state has noted that a partner is lost.
        self.cells.retain(|cell| matches!(cell.value.base(), Some(Var::Paired(_))));
        self.runs.retain(|run| matches!(run.fill, Fill::Elements(_)));
    }

    fn overlapping(&self, start: u64, end: u64) -> std::ops::Range<usize> {
        let first = self.cells.partition_point(|cell| cell.end() <= start);
        first..self.cells.partition_point(|cell| cell.offset < end).max(first)
    }

    /// A copy that only serves to read these bytes.
    pub fn part(&self, offset: u64, size: u64) -> Block {
        let cells = self.cells[self.overlapping(offset, offset + size)].to_vec();
        Block { cells, ..Block::new(self.allocator, Expr::default(), self.align) }
    }

    pub fn read(&self, offset: u64, size: u64) -> Read {
        let end = offset + size;
        let cells = &self.cells[self.overlapping(offset, end)];
        if let [cell] = cells
            && (cell.offset, cell.size) == (offset, size)
        {
            return Read::Exact(cell.value.clone());
        }
        let mut covered = offset;
        let mut bits = Some(0_u128);
        for cell in cells {
            if cell.offset > covered || cell.value.uninit_bits() != 0 {
                return Read::Junk;
            }
            let piece = cell.bits(covered, cell.end().min(end));
            bits = match (bits, piece) {
                (bits, Some(0)) => bits,
                (Some(bits), Some(piece)) if size <= 16 => {
                    Some(bits | piece << (8 * (covered - offset)))
                }
                _ => None,
            };
            covered = cell.end();
        }
        match bits {
            _ if covered < end => Read::Junk,
            Some(bits) => Read::Exact(Expr::of_bits(bits, size)),
            None => Read::Opaque,
        }
    }

    pub fn is_initialised(&self, offset: u64, size: u64) -> bool {
        match self.read(offset, size) {
            Read::Junk => false,
            Read::Opaque => true,
            Read::Exact(value) => value.uninit_bits() == 0,
        }
    }

    /// Makes a cell boundary at `at`. The parts of a value that is not constant become `unknown`.
    pub fn cut(&mut self, at: u64, unknown: &mut impl FnMut() -> Expr) {
        let index = self.cells.partition_point(|cell| cell.end() <= at);
        let Some(cell) = self.cells.get(index).filter(|cell| cell.offset < at) else { return };
        let parts = [(cell.offset, at), (at, cell.end())].map(|(start, end)| {
            let value = cell.bits(start, end).map(|bits| Expr::of_bits(bits, end - start));
            Cell { offset: start, size: end - start, value: value.unwrap_or_else(&mut *unknown) }
        });
        self.cells.splice(index..=index, parts);
    }

    /// The cells of `length` bytes at `offset`, with offsets from there.
    pub fn slice(&self, offset: u64, length: u64, unknown: &mut impl FnMut() -> Expr) -> Vec<Cell> {
        let end = offset + length;
        let part = |cell: &Cell| {
            let (start, end) = (cell.offset.max(offset), cell.end().min(end));
            let value = match cell.bits(start, end) {
                _ if end - start == cell.size => cell.value.clone(),
                Some(bits) => Expr::of_bits(bits, end - start),
                None => unknown(),
            };
            Cell { offset: start - offset, size: end - start, value }
        };
        self.cells[self.overlapping(offset, end)].iter().map(part).collect()
    }

    /// Replaces `length` bytes at `offset` with `cells`, whose offsets count from there.
    pub fn replace(
        &mut self,
        offset: u64,
        length: u64,
        cells: Vec<Cell>,
        unknown: &mut impl FnMut() -> Expr,
    ) {
        self.cut(offset, unknown);
        self.cut(offset + length, unknown);
        let old = self.overlapping(offset, offset + length);
        self.cells.splice(
            old,
            cells.into_iter().map(|cell| Cell { offset: cell.offset + offset, ..cell }),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constant_writes_read_back_as_bytes_do() {
        let mut random = fastrand::Rng::with_seed(2);
        let unknown = &mut || unreachable!("constants split exactly");
        for _ in 0..300 {
            let mut block = Block::new(Allocator::Malloc, 40.into(), 8);
            let mut bytes = [None; 40];
            bytes[4..36].fill(Some(0));
            block.replace(4, 32, vec![Cell { offset: 0, size: 32, value: 0.into() }], unknown);
            for _ in 0..8 {
                let size = 1 << random.u64(0..5);
                let (offset, bits) = (random.u64(0..=40 - size), random.u128(..));
                let span = offset as usize..(offset + size) as usize;
                let held = bytes[span.clone()]
                    .iter()
                    .rev()
                    .try_fold(0, |all, byte| Some(all << 8 | (*byte)?));
                let expected =
                    held.map_or(Read::Junk, |bits| Read::Exact(Expr::of_bits(bits, size)));
                assert_eq!(block.read(offset, size), expected);
                let cell = Cell { offset: 0, size, value: Expr::of_bits(bits, size) };
                block.replace(offset, size, vec![cell], unknown);
                span.zip(bits.to_le_bytes()).for_each(|(at, byte)| bytes[at] = Some(byte.into()));
            }
        }
    }
}
