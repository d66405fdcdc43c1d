//! What is known on one way through a condition, and how what is still open gets its value.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shapecheck_ir::arithmetic::truncate;
use shapecheck_ir::{Comparison, FunctionBuilder, Op, Operand, Reg};

use super::{Generated, Generator, cannot};
use crate::callers::build::{Context, address, assume_limits};
use crate::callers::needs::{Need, Needs, Shape, ShapeId, ShapeKind};

pub type VarId = usize;
pub type RecordId = usize;
/// The shape and the offset of the cell that a variable first stood for.
pub type Home = (ShapeId, i64);

/// A value, plus an offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    /// The generated code has it. A constant has no offset.
    Known(Operand, i64),
    Var(VarId, i64),
    /// The address of a slot, or something computed from one.
    Opaque,
}

impl Term {
    pub fn constant(bits: u128) -> Term {
        Term::Known(Operand::Const(bits), 0)
    }

    pub fn as_constant(self) -> Option<u128> {
        if let Term::Known(Operand::Const(bits), _) = self { Some(bits) } else { None }
    }

    pub fn plus(self, bytes: i64, word: u8) -> Term {
        match self {
            _ if bytes == 0 => self,
            Term::Known(Operand::Const(bits), _) => {
                Term::constant(truncate(bits.wrapping_add_signed(bytes.into()), word))
            }
            Term::Known(base, offset) => Term::Known(base, offset.wrapping_add(bytes)),
            Term::Var(var, offset) => Term::Var(var, offset.wrapping_add(bytes)),
            Term::Opaque => self,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Var {
    pub need: Need,
    pub home: Option<Home>,
    pub record: Option<RecordId>,
    pub value: Option<Term>,
}

/// A block, some of whose cells this path must fill.
#[derive(Clone)]
pub struct Record {
    pub id: Option<ShapeId>,
    pub shape: Shape,
    pub owner: Owner,
    pub base: Operand,
    pub cells: BTreeMap<i64, Cell>,
    /// The offsets and sizes of the cells of a global that keep their initial values.
    pub kept: Vec<(i64, u8)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// It is no block: its cells are the export's parameters.
    Parameters,
    Global,
    /// This path allocated it.
    Path,
    /// A caller did, and fills all but the cells that are listed.
    Caller,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub size: u8,
    pub term: Term,
    pub is_stored: bool,
}

impl Record {
    pub fn new(needs: &Needs, id: ShapeId, owner: Owner, base: Operand) -> Record {
        Record { id: Some(id), shape: needs.shapes[id].clone(), owner, ..Record::lent(base) }
    }

    pub fn lent(base: Operand) -> Record {
        let (shape, cells, kept) = Default::default();
        Record { id: None, shape, owner: Owner::Caller, base, cells, kept }
    }

    /// Whether the path answers for the cell.
    pub fn has(&self, offset: i64) -> bool {
        self.cells.contains_key(&offset)
            || self.owner != Owner::Caller && !self.kept.iter().any(|kept| kept.0 == offset)
    }

    /// Whether the bytes are one cell, or lie in the block and in no cell.
    pub fn fits(&self, offset: i64, size: u8) -> bool {
        let end = offset + i64::from(size);
        match self.cells.range(..end).next_back() {
            Some((&start, cell)) if start + i64::from(cell.size) > offset => {
                (start, cell.size) == (offset, size)
            }
            _ => self.shape.start <= offset && end <= self.shape.end,
        }
    }
}

#[derive(Clone, Default)]
pub struct Path {
    pub registers: FxHashMap<Reg, Term>,
    pub vars: Vec<Var>,
    pub records: Vec<Record>,
    /// Terms of some size that must differ, once they have values.
    pub differences: Vec<(Term, Term, u8)>,
    /// What the function hands back.
    pub output: Option<(Term, u8)>,
    pub is_in_contract: bool,
    pub has_called: bool,
}

impl Path {
    pub fn resolve(&self, term: Term, word: u8) -> Term {
        match term {
            Term::Var(var, offset) => self.vars[var]
                .value
                .map_or(term, |value| self.resolve(value, word).plus(offset, word)),
            Term::Known(..) | Term::Opaque => term,
        }
    }

    pub fn variable(&mut self, need: Need, home: Option<Home>, record: Option<RecordId>) -> Term {
        self.vars.push(Var { need, home, record, value: None });
        Term::Var(self.vars.len() - 1, 0)
    }

    /// What a cell holds, which is a new variable the first time.
    pub fn cell(&mut self, id: RecordId, offset: i64, size: u8) -> Term {
        let record = &self.records[id];
        if let Some(cell) = record.cells.get(&offset) {
            return cell.term;
        }
        let need = record.shape.cells.get(&offset).copied().filter(|need| need.size == size);
        let home = record.id.map(|shape| (shape, offset));
        let term = self.variable(need.unwrap_or(Need::number(size)), home, Some(id));
        self.records[id].cells.insert(offset, Cell { size, term, is_stored: false });
        term
    }

    /// The record that answers for the cell at `offset` from `base`.
    pub fn record_of(&self, base: Operand, offset: i64) -> Option<RecordId> {
        let holds =
            |it: &Record| it.owner != Owner::Parameters && it.base == base && it.has(offset);
        self.records.iter().position(holds)
    }

    /// A cell in memory that is yet to be given the value of `var`.
    pub fn cell_for(&self, var: VarId, word: u8) -> Option<(RecordId, i64)> {
        let awaits =
            |cell: &Cell| !cell.is_stored && self.resolve(cell.term, word) == Term::Var(var, 0);
        let mut blocks =
            self.records.iter().enumerate().filter(|it| it.1.owner != Owner::Parameters);
        blocks.find_map(|(id, record)| Some((id, *record.cells.iter().find(|it| awaits(it.1))?.0)))
    }

    pub fn differ(&self, left: Term, right: Term, word: u8) -> bool {
        self.differences.iter().any(|&(a, b, _)| {
            let pair = (self.resolve(a, word), self.resolve(b, word));
            pair == (left, right) || pair == (right, left)
        })
    }
}

impl Generator<'_, '_> {
    /// The value of a term, which from now on is settled.
    pub fn force(
        &mut self,
        out: &mut FunctionBuilder,
        path: &mut Path,
        term: Term,
    ) -> Generated<Operand> {
        match path.resolve(term, self.builder.word()) {
            Term::Known(base, offset) => Ok(self.builder.offset(out, base, offset)),
            Term::Opaque => Err(cannot("uses the address of a local variable")),
            Term::Var(var, _) => {
                self.infer(out, path, var)?;
                self.force(out, path, term)
            }
        }
    }

    /// Gives a variable any value that meets its need.
    fn infer(&mut self, out: &mut FunctionBuilder, path: &mut Path, var: VarId) -> Generated<()> {
        let Var { mut need, home, record, .. } = path.vars[var];
        need.may_be_null &= !path.differ(Term::Var(var, 0), Term::constant(0), self.builder.word());
        let mut context =
            Context::within(record.map_or(Operand::Const(0), |it| path.records[it].base));
        context.is_kept = record.is_some_and(|it| path.records[it].owner == Owner::Parameters)
            && need.shape.is_some_and(|it| !self.builder.needs.shapes[it].cells.is_empty());
        if let Some(cell) = self.builder.count_cell(need) {
            let sibling =
                record.and_then(|it| Some((it, path.records[it].shape.cells.get(&cell)?.size)));
            let (record, size) = sibling.ok_or_else(|| cannot("hands an array to a checker"))?;
            let count = path.cell(record, cell, size);
            context.count = Some((self.force(out, path, count)?, size));
        }
        self.builder.guesses |= record.is_some_and(|it| path.records[it].owner == Owner::Global);
        self.builder.inferred.extend(home.map(|(shape, at)| (shape, at, need.may_be_null)));
        // Here it starts a structure of its own.
        let value = self.builder.value(out, Need { is_link: false, ..need }, context);
        path.vars[var].value = Some(Term::Known(value, 0));
        Ok(())
    }

    /// Settles a term that is about to be read through.
    pub fn dereference(
        &mut self,
        out: &mut FunctionBuilder,
        path: &mut Path,
        term: Term,
    ) -> Generated<Term> {
        let (word, needs) = (self.builder.word(), self.builder.needs);
        if let Term::Var(var, _) = path.resolve(term, word) {
            let id = path.vars[var].need.shape.ok_or_else(|| cannot("reads through a number"))?;
            if let ShapeKind::Record = needs.shapes[id].kind {
                let shape = needs.with_its_kin(self.builder.program, id);
                let base = self.builder.allocate(out, &shape);
                path.records.push(Record { shape, ..Record::new(needs, id, Owner::Path, base) });
                path.vars[var].value = Some(Term::Known(base, 0));
            } else {
                path.vars[var].need.may_be_null = false;
                self.infer(out, path, var)?;
            }
        }
        Ok(path.resolve(term, word))
    }

    /// Stores the cells whose values are settled.
    pub fn flush(&mut self, out: &mut FunctionBuilder, path: &mut Path) {
        for id in 0..path.records.len() {
            for (offset, cell) in path.records[id].cells.clone() {
                let record = &path.records[id];
                if let Term::Known(base, addend) = path.resolve(cell.term, self.builder.word())
                    && !cell.is_stored
                    && record.owner != Owner::Parameters
                {
                    let value = self.builder.offset(out, base, addend);
                    out.store(address(&record.shape, record.base, offset), cell.size, value);
                    path.records[id].cells.insert(offset, Cell { is_stored: true, ..cell });
                }
            }
        }
    }

    /// Settles and stores all that is left.
    pub fn finish(&mut self, out: &mut FunctionBuilder, path: &mut Path) -> Generated<()> {
        let mut id = 0;
        while let Some(record) = path.records.get(id) {
            let is_block = record.owner != Owner::Parameters;
            for (offset, need) in record.shape.cells.clone() {
                if is_block
                    && path.records[id].has(offset)
                    && path.records[id].fits(offset, need.size)
                {
                    path.cell(id, offset, need.size);
                }
            }
            let mut values = BTreeMap::new();
            for (offset, cell) in path.records[id].cells.clone() {
                values.insert(offset, (self.force(out, path, cell.term)?, cell.size));
            }
            let record = &path.records[id];
            // A contract that speaks of the numbers has the last word on them.
            let is_inferred = |at: i64| {
                record.id.is_some_and(|shape| self.builder.inferred.contains(&(shape, at, false)))
            };
            let limits = record.shape.limits.iter().copied().filter(|limit| is_inferred(limit.0));
            assume_limits(out, &limits.collect::<Vec<_>>(), &values);
            if matches!(record.owner, Owner::Path | Owner::Global) {
                let mut used: Vec<_> = values.iter().map(|(&at, value)| (at, value.1)).collect();
                used.extend(&record.kept);
                used.sort_unstable();
                self.builder.fill_gaps(out, &record.shape, record.base, used.into_iter());
            }
            id += 1;
        }
        for (left, right, size) in std::mem::take(&mut path.differences) {
            let (left, right) = (self.force(out, path, left)?, self.force(out, path, right)?);
            let holds = out.compare(Comparison::Ne, size, left, right);
            out.emit(Op::Assume(holds));
        }
        self.flush(out, path);
        Ok(())
    }
}
