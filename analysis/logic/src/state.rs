//! One disjunct: a separating conjunction of blocks and inductive predicates, over numbers.
//!
//! Guarantees that its live blocks and its predicates own disjoint memory, and together own all the
//! heap that the running function can reach (Chang, Rival and Necula, 2007; Li, 2018, ch. 2).

use serde::{Deserialize, Serialize};
use shapecheck_ir::{Reg, SlotId, SpanId};
use smallvec::SmallVec;

use super::numbers::Numbers;
use super::{Block, DefId, Expr, Hint, Life, Range, Sets, Tags, Var};

/// The size of a value that is a mathematical integer, such as a length.
pub const EXACT: u64 = 0;

/// Among so few, a scan beats a search.
const FEW_BLOCKS: usize = 24;

/// Where a value is held from outside the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Name {
    Slot(SlotId),
    /// A block that was allocated on the stack at run time.
    Stacked(u32),
    Reg(Reg),
    Result,
    /// A value that the callers also hold: a cutpoint, or a number that they know more about.
    Ghost(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Root {
    pub name: Name,
    pub size: u64,
    pub value: Expr,
}

/// The pointer that a structure starts at, then its parameters.
pub type Args = SmallVec<[Expr; 2]>;

/// An instance of an inductive definition, or a segment: an instance with one sub-instance, whose
/// arguments are `end`, left out. A segment does not imply that its start and end differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pred {
    pub def: DefId,
    pub start: Args,
    pub end: Option<Args>,
    /// How many blocks the definition's own rules account for.
    pub length: Expr,
    pub first: Tags,
    /// Names the set of its own blocks, and its member pointers. Only a program that has such pointers needs it.
    pub name: Option<Var>,
    pub created: Hint<Option<SpanId>>,
}

impl Pred {
    pub fn args(&self) -> impl Iterator<Item = &Expr> {
        self.start.iter().chain(self.end.iter().flatten())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State {
    /// In order of name. A register that is not here may hold anything, or be uninitialised.
    pub roots: Vec<Root>,
    /// In order of variable. Each variable is the address of its block's first byte.
    pub blocks: Vec<(Var, Block)>,
    pub preds: Vec<Pred>,
    pub numbers: Numbers,
    pub sets: Sets,
    /// Whether all its runs have panicked, or have otherwise been excused from leaks.
    pub excused: bool,
    /// Whether a paired cell may have outlived its partner.
    pub lost_partner: bool,
    pub pointer_size: u64,
}

impl State {
    pub fn empty(pointer_size: u64) -> State {
        State {
            roots: Vec::new(),
            blocks: Vec::new(),
            preds: Vec::new(),
            numbers: Numbers::default(),
            sets: Sets::default(),
            excused: false,
            lost_partner: false,
            pointer_size,
        }
    }

    pub fn get(&self, name: Name) -> Option<&Expr> {
        let index = self.roots.binary_search_by_key(&name, |root| root.name).ok()?;
        Some(&self.roots[index].value)
    }

    pub fn set(&mut self, name: Name, size: u64, value: Option<Expr>) {
        let place = self.roots.binary_search_by_key(&name, |root| root.name);
        match (place, value.map(|value| Root { name, size, value: value.wrapped(size) })) {
            (Ok(index), Some(root)) => self.roots[index] = root,
            (Err(index), Some(root)) => self.roots.insert(index, root),
            (Ok(index), None) => drop(self.roots.remove(index)),
            (Err(_), None) => {}
        }
    }

    pub fn block_index(&self, var: Var) -> Option<usize> {
        match self.blocks.len() {
            ..=FEW_BLOCKS => self.blocks.iter().position(|entry| entry.0 == var),
            _ => self.blocks.binary_search_by_key(&var, |entry| entry.0).ok(),
        }
    }

    pub fn block(&self, var: Var) -> Option<&Block> {
        Some(&self.blocks[self.block_index(var)?].1)
    }

    pub fn block_mut(&mut self, var: Var) -> Option<&mut Block> {
        let index = self.block_index(var)?;
        Some(&mut self.blocks[index].1)
    }

    pub fn add_block(&mut self, var: Var, block: Block) {
        let index = self.blocks.partition_point(|entry| entry.0 < var);
        self.blocks.insert(index, (var, block));
    }

    /// Makes a block at a new address, which any block that has ended may have had.
    pub fn allocate(&mut self, block: Block) -> Var {
        self.age_ended_blocks(|ended| ended.allocator.is_heap() == block.allocator.is_heap());
        let var = self.numbers.fresh_address();
        self.add_block(var, block);
        var
    }

    pub fn age_ended_blocks(&mut self, is_affected: impl Fn(&Block) -> bool) {
        for (_, block) in &mut self.blocks {
            if block.life == Life::JustEnded && is_affected(block) {
                block.life = Life::Ended;
            }
        }
    }

    /// A measure of what it costs to copy or walk the state.
    pub fn weight(&self) -> u64 {
        let cells: usize =
            self.blocks.iter().map(|entry| 2 + entry.1.cells.len() + 2 * entry.1.runs.len()).sum();
        let bounds = self.numbers.bounds.len();
        // Each question may try every chain of them.
        let chains = bounds.saturating_sub(16) * bounds * bounds / 4;
        // Each term of a sum is bounded by all the others.
        let terms =
            self.numbers.bounds.iter().map(|it| it.0.terms().len().saturating_sub(4).pow(2));
        let numbers = self.numbers.count() / 2 + 8 * bounds + chains + 4 * terms.sum::<usize>();
        (self.roots.len() + cells + 4 * self.preds.len() + numbers) as u64
    }

    /// Some initialised value.
    pub fn unknown(&mut self) -> Expr {
        self.numbers.fresh(Range::ANY).into()
    }

    pub fn address_in(&self, expr: &Expr) -> Option<Var> {
        self.numbers.address_in(expr)
    }

    /// Also uses that all the blocks of all predicates fit in the address space.
    pub fn range(&self, expr: &Expr) -> Range {
        let mut range = self.numbers.range(expr);
        let most_blocks = (1 << (8 * self.pointer_size)) / i128::from(self.pointer_size);
        if range.hi > most_blocks || range.lo < -most_blocks {
            let shares = |pred: &&Pred| pred.length.vars().any(|var| expr.mentions(var));
            let lengths = self.preds.iter().filter(shares).map(|pred| &pred.length);
            let total = lengths.fold(Expr::default(), |total, length| total.plus(length));
            let factor = expr.largest_coefficient().min(1 << 16) as i64;
            let most = most_blocks * i128::from(factor);
            let above = self.numbers.range(&expr.plus_times(&total, -factor)).shifted(most);
            let below = self.numbers.range(&expr.plus_times(&total, factor)).shifted(-most);
            range = range.meet(Range::new(below.lo, above.hi));
        }
        range
    }

    /// Tries harder than `range` does.
    pub fn entails(&self, expr: &Expr, range: Range) -> bool {
        self.numbers.entails(expr, self.range(expr), range)
    }

    /// How many values mention `var`.
    pub fn mentions(&self, var: Var) -> usize {
        let mut count = 0;
        self.for_each_value(|value| count += usize::from(value.mentions(var)));
        count
    }

    /// Gives new names to the variables of values, blocks and sets. `rename` must not merge two.
    pub(super) fn rename_all(&mut self, rename: impl Fn(Var) -> Option<Var>) {
        let renamed = |var: Var| rename(var).unwrap_or(var);
        self.for_each_value_mut(|value, _| value.rename(renamed));
        self.blocks.iter_mut().for_each(|entry| entry.0 = renamed(entry.0));
        self.preds.iter_mut().for_each(|pred| pred.name = pred.name.map(renamed));
        self.sets.rename(rename);
    }

    /// Visits each value.
    pub fn for_each_value(&self, mut visit: impl FnMut(&Expr)) {
        self.roots.iter().for_each(|root| visit(&root.value));
        for (_, block) in &self.blocks {
            visit(&block.size);
            block.cells.iter().for_each(|cell| visit(&cell.value));
            block.runs.iter().for_each(|run| visit(&run.length));
        }
        for pred in &self.preds {
            pred.args().chain([&pred.length]).for_each(&mut visit);
        }
    }

    /// Visits each value with its size.
    pub fn for_each_value_mut(&mut self, mut visit: impl FnMut(&mut Expr, u64)) {
        self.roots.iter_mut().for_each(|root| visit(&mut root.value, root.size));
        for (_, block) in &mut self.blocks {
            visit(&mut block.size, EXACT);
            block.cells.iter_mut().for_each(|cell| visit(&mut cell.value, cell.size));
            block.runs.iter_mut().for_each(|run| visit(&mut run.length, EXACT));
        }
        for pred in &mut self.preds {
            for arg in pred.start.iter_mut().chain(pred.end.iter_mut().flatten()) {
                visit(arg, self.pointer_size);
            }
            visit(&mut pred.length, EXACT);
        }
    }

    /// Replaces `var`, which must not be a block, everywhere. Returns false if no value is left.
    #[must_use]
    pub fn substitute(&mut self, var: Var, value: &Expr) -> bool {
        self.for_each_value_mut(|expr, size| {
            if expr.mentions(var) {
                expr.substitute(var, value);
                *expr = std::mem::take(expr).wrapped(size);
            }
        });
        // Forgetting a pointer's bound is sound, and it is rare for one to be equated unresolved.
        self.sets.forget(var);
        self.numbers.substitute(var, value)
    }

    /// Assumes that a sum with no address in it is zero. Returns false if it cannot be.
    #[must_use]
    pub fn assume_zero(&mut self, expr: &Expr) -> bool {
        if self.numbers.is_nonzero(expr) {
            return false;
        }
        let is_small = expr.largest_coefficient() <= 1 << 8;
        match expr.terms().iter().find(|term| term.1.abs() == 1).filter(|_| is_small) {
            Some(&(var, factor)) => self.substitute(var, &expr.without(var).times(-factor)),
            None => self.numbers.assume(expr, Range::point(0)),
        }
    }

    /// Assumes that two values are the very same: the same block, not just the same number.
    /// Returns false if they cannot be.
    #[must_use]
    pub(super) fn identify(&mut self, left: &Expr, right: &Expr) -> bool {
        let difference = left.minus(right).wrapped(self.pointer_size);
        if let Some(constant) = difference.as_constant() {
            return constant == 0;
        }
        let is_open = |var: Var| var.index().is_some() && self.block(var).is_none();
        let mut terms = difference.terms().iter().filter(|term| term.1.abs() == 1);
        if let Some(&(var, factor)) =
            terms.find(|term| self.numbers.is_address(term.0) && is_open(term.0))
        {
            return self.substitute(var, &difference.without(var).times(-factor));
        }
        // A block is neither another block nor a constant; but two ended ones may be the same.
        let is_ended = |var| self.block(var).is_some_and(|block| !block.is_live());
        difference.vars().any(is_open)
            || difference.vars().filter(|&var| is_ended(var)).count() == 2
    }
}
