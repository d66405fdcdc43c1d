//! Arrays, as runs of like bytes between symbolic bounds (Cousot, Cousot and Logozzo, 2011).
//!
//! Guarantees that the runs of a block, if it has any, tile it from its first byte to its last.
//! The cells of an element that is spelled out stay among the block's cells, at offsets that no
//! byte has, so whatever follows pointers needs to know nothing of arrays.

mod cut;
mod fill;
mod text;
mod tidy;
mod tiling;

use serde::{Deserialize, Serialize};
use shapecheck_ir::SpanId;

use super::{Block, Cell, Expr, Hint, State, Var};
pub use cut::Unaligned;
pub use fill::Fill;
pub use tiling::{Buffer, Span, Tie, Tiling};

/// The cells of the window that is run `k` start at `WINDOWS + k * WIDEST_WINDOW`.
const WINDOWS: u64 = 1 << 63;
const WIDEST_WINDOW: u64 = 1 << 40;
/// A drain that has been used from both ends leaves six, and an element may have been taken from those.
const MOST_FOLDED_RUNS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub fill: Fill,
    /// In bytes. It may be zero, and is a constant if the run has cells.
    pub length: Expr,
    /// The size of an element. Unless the fill is `Elements`, it only guides folding.
    pub stride: u64,
    /// Whether it was read since it was written, and so may have been moved out of.
    pub is_read: Hint<bool>,
    /// Whether it is a window that should stay one.
    pub is_pinned: Hint<bool>,
    /// Where what it owns was allocated.
    pub created: Hint<Option<SpanId>>,
}

/// A run with its cells, whose offsets count from its start.
#[derive(Clone)]
pub struct Piece {
    pub run: Run,
    pub cells: Vec<Cell>,
}

/// One array: the runs between a block's fields.
pub struct Area {
    pub runs: std::ops::Range<usize>,
    pub start: u64,
    pub end: Expr,
    pub stride: u64,
}

impl Run {
    pub fn new(fill: Fill, length: Expr, stride: u64) -> Run {
        Run {
            fill,
            length,
            stride,
            is_read: Hint(false),
            is_pinned: Hint(false),
            created: Hint(None),
        }
    }

    /// Its length, if it has cells.
    pub fn width(&self) -> Option<u64> {
        let has_cells = matches!(self.fill, Fill::Fields(_) | Fill::Window);
        u64::try_from(self.length.as_constant().filter(|_| has_cells)?).ok()
    }

    pub fn is_witness(&self) -> bool {
        self.is_pinned.0 && self.fill == Fill::Window
    }

    /// Whether it is a known number of elements, and holds the byte that lies `offset` from its start.
    pub fn has_element_at(&self, offset: &Expr) -> bool {
        let within = offset.as_constant().zip(self.length.as_constant());
        matches!(self.fill, Fill::Elements(_) | Fill::Window)
            && within.is_some_and(|(offset, length)| (0..length).contains(&offset))
    }

    /// The offset of the first of its cells, if it is the run at `index`.
    pub fn origin(&self, index: usize) -> u64 {
        match self.fill {
            Fill::Fields(offset) => offset,
            _ => WINDOWS + index as u64 * WIDEST_WINDOW,
        }
    }
}

impl From<Run> for Piece {
    fn from(run: Run) -> Piece {
        Piece { run, cells: Vec::new() }
    }
}

impl Cell {
    pub fn is_in_window(&self) -> bool {
        self.offset >= WINDOWS
    }
}

impl Piece {
    pub fn window(cells: Vec<Cell>, width: u64, stride: u64) -> Piece {
        Piece { run: Run::new(Fill::Window, i128::from(width).into(), stride), cells }
    }

    pub fn of_byte(value: Expr, stride: u64) -> Piece {
        Piece::window(vec![Cell { offset: 0, size: 1, value }], 1, stride)
    }

    /// Both must have cells.
    fn append(&mut self, next: Piece) {
        let width = self.run.width().unwrap_or(0);
        let moved = |cell: Cell| Cell { offset: cell.offset + width, ..cell };
        self.cells.extend(next.cells.into_iter().map(moved));
        self.run.length = self.run.length.plus(&next.run.length);
    }

    /// Its cells, as a block of their own.
    pub fn as_block(&self) -> Block {
        let block = Block::new(shapecheck_ir::Allocator::Malloc, self.run.length.clone(), 1);
        Block { cells: self.cells.clone(), ..block }
    }
}

impl Block {
    pub fn is_array(&self) -> bool {
        !self.runs.is_empty()
    }

    /// Whether its size, or else that of the room which it withholds, is not known.
    pub fn has_any_size(&self) -> bool {
        self.size.as_constant().is_none() || self.runs.iter().any(|run| run.fill == Fill::Withheld)
    }

    /// Whether it is one array with no fields.
    pub fn is_buffer(&self) -> bool {
        self.is_array() && self.runs.iter().all(|run| !matches!(run.fill, Fill::Fields(_)))
    }

    /// Whether folding has left so many runs in an array that they follow no pattern.
    pub fn is_ragged(&self) -> bool {
        let count = |area: &Area| {
            let runs = self.runs[area.runs.clone()].iter();
            runs.filter(|run| !matches!(run.fill, Fill::Window | Fill::Withheld)).count()
        };
        self.areas().iter().any(|area| count(area) > MOST_FOLDED_RUNS)
    }

    /// Where the run at `index` starts.
    pub fn bound(&self, index: usize) -> Expr {
        self.runs[..index].iter().fold(Expr::default(), |sum, run| sum.plus(&run.length))
    }

    pub fn areas(&self) -> Vec<Area> {
        let mut areas: Vec<Area> = Vec::new();
        let mut start = 0;
        for (index, run) in self.runs.iter().enumerate() {
            match (run.fill, areas.last_mut()) {
                (Fill::Fields(offset), _) => start = offset + run.width().unwrap_or(0),
                (_, Some(area)) if area.runs.end == index => {
                    area.runs.end += 1;
                    area.end = area.end.plus(&run.length);
                }
                _ => {
                    let end = run.length.clone().offset(start);
                    areas.push(Area { runs: index..index + 1, start, end, stride: run.stride })
                }
            }
        }
        areas
    }

    /// The array that `offset` lies in, or just after.
    pub fn area_at(&self, offset: i128) -> Option<Area> {
        let area = self.areas().into_iter().rfind(|area| i128::from(area.start) <= offset)?;
        area.end.as_constant().is_none_or(|end| offset <= end).then_some(area)
    }

    /// Whether these bytes are all among its fields.
    pub fn has_fields_at(&self, start: u64, length: u64) -> bool {
        let holds = |run: &Run| match (run.fill, run.width()) {
            (Fill::Fields(offset), Some(width)) => {
                offset <= start && start + length <= offset + width
            }
            _ => false,
        };
        !self.is_array() || self.runs.iter().any(holds)
    }

    pub fn piece(&self, index: usize) -> Piece {
        let run = self.runs[index].clone();
        let cells = run.width().map_or(Vec::new(), |width| {
            let origin = run.origin(index);
            let own = |cell: &&Cell| origin <= cell.offset && cell.end() <= origin + width;
            let moved = |cell: &Cell| Cell { offset: cell.offset - origin, ..cell.clone() };
            self.cells.iter().filter(own).map(moved).collect()
        });
        Piece { run, cells }
    }

    /// A block with no runs gives one piece of fields, and junk beyond them if its size is unknown.
    pub fn pieces(&self) -> Vec<Piece> {
        match self.size.as_constant() {
            _ if self.is_array() => (0..self.runs.len()).map(|at| self.piece(at)).collect(),
            Some(_) => {
                let run = Run::new(Fill::Fields(0), self.size.clone(), 1);
                vec![Piece { run, cells: self.cells.clone() }]
            }
            None => {
                let end = i128::from(self.cells.last().map_or(0, Cell::end));
                let run = Run::new(Fill::Fields(0), end.into(), 1);
                let fields = (end > 0).then(|| Piece { run, cells: self.cells.clone() });
                let rest = Run::new(Fill::Junk, self.size.clone().offset(-end), self.step.max(1));
                fields.into_iter().chain([rest.into()]).collect()
            }
        }
    }

    /// Forgets its cells, and its runs of mere bytes.
    pub fn forget_contents(&mut self) {
        self.cells.clear();
        let is_bytes =
            |run: &Run| !matches!(run.fill, Fill::Fields(_) | Fill::Withheld | Fill::Elements(_));
        for run in self.runs.iter_mut().filter(|run| is_bytes(run)) {
            *run = Run::new(Fill::Junk, run.length.clone(), run.stride);
        }
        self.runs.dedup_by(|next, run| {
            let are_junk =
                (run.fill, next.fill, run.stride) == (Fill::Junk, Fill::Junk, next.stride);
            if are_junk {
                run.length = run.length.plus(&next.length);
            }
            are_junk
        });
    }

    /// Keeps the index of each piece. Fields must lie where they say that they do.
    pub fn set_pieces(&mut self, pieces: Vec<Piece>) {
        (self.runs, self.cells) = (Vec::new(), Vec::new());
        for (index, Piece { mut run, mut cells }) in pieces.into_iter().enumerate() {
            if run.fill == Fill::Window && run.width().is_none_or(|width| width > WIDEST_WINDOW) {
                (run.fill, cells) = (Fill::Junk, Vec::new());
            }
            let origin = run.origin(index);
            let moved = |cell: Cell| Cell { offset: cell.offset + origin, ..cell };
            self.cells.extend(cells.into_iter().map(moved));
            self.runs.push(run);
        }
        self.cells.sort_by_key(|cell| cell.offset);
    }
}

impl State {
    pub fn has_array(&self) -> bool {
        self.blocks.iter().any(|entry| entry.1.is_array())
    }

    pub fn has_witness(&self) -> bool {
        self.blocks.iter().flat_map(|entry| &entry.1.runs).any(Run::is_witness)
    }

    pub fn array(&self, var: Var) -> &Block {
        self.block(var).expect("an array is a block")
    }

    pub fn edit_pieces<T>(&mut self, var: Var, edit: impl FnOnce(&mut Vec<Piece>) -> T) -> T {
        let block = self.block_mut(var).expect("an array is a block");
        let mut pieces = block.pieces();
        let result = edit(&mut pieces);
        block.set_pieces(pieces);
        result
    }

    pub fn is_zero(&self, amount: &Expr) -> bool {
        self.numbers.range(amount).single() == Some(0)
    }

    /// The block and the run that `pointer` points into, if it is known to which element.
    pub fn element_at(&self, pointer: &Expr) -> Option<(Var, usize)> {
        let var = self.address_in(pointer)?;
        let mut offset = pointer.minus(&var.into());
        let holds = |run: &Run| {
            let next = offset.minus(&run.length);
            run.has_element_at(&std::mem::replace(&mut offset, next))
        };
        Some((var, self.block(var)?.runs.iter().position(holds)?))
    }

    /// The array that `pointer` points into, or just after.
    pub fn area_of(&self, pointer: &Expr) -> Option<Area> {
        let var = self.address_in(pointer).filter(|&var| pointer.coefficient(var) == 1)?;
        let block = self.block(var).filter(|block| block.is_live() && block.is_array())?;
        let offset = pointer.without(var);
        let area = block.area_at(self.range(&offset).lo);
        // A walk backwards may end before the start.
        area.or_else(|| block.area_at(0).filter(|_| self.range(&offset).lo < 0))
    }
}
