//! Calls of checkers, and turns of their loops. Each gets a function for each way in which its
//! arguments are known or open, as in the mode analysis of logic programs.

use shapecheck_ir::{
    Address, BlockId, FunctionBuilder, FunctionId, Op, Operand, Reg, Type, TypeKind,
};

use super::path::{Cell, Home, Path, Record, Term, VarId};
use super::reading::{cells_read, is_predicate, parameters, verdict};
use super::walk::{Outcome, drop_runs};
use super::{Frame, Generated, Generator, Goal, Key, cannot};
use crate::callers::build::address;
use crate::callers::needs::Need;

/// A variable that the callee settles.
type Open = (Need, Option<Home>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The caller has its value. The callee fills these cells behind it.
    Given(Vec<(i64, Open)>),
    /// The callee returns its value.
    Returned(Open),
    /// The callee is given the address at which to store its value.
    Stored(Open),
    /// It is no argument, but a global of which the callee fills these cells.
    Global(Operand, Vec<(i64, Open)>),
}

/// The variables that a call settles, and where their values then are.
#[derive(Default)]
struct Handover {
    returned: Option<VarId>,
    stored: Vec<(VarId, Address)>,
    taken: Vec<VarId>,
}

struct Call {
    key: Key,
    args: Vec<Operand>,
    handover: Handover,
}

impl Generator<'_, '_> {
    pub fn call_checker(
        &mut self,
        frame: &mut Frame<'_>,
        path: Path,
        (callee, args): (FunctionId, &[Operand]),
        dest: Option<Reg>,
        next: BlockId,
    ) -> Generated<Outcome> {
        let program = &*self.builder.program;
        let entry = program.callable_body(callee, Some(&frame.body), args, dest)?.entry();
        let dest = dest.ok_or_else(|| cannot("calls something other than a checker"))?;
        let terms: Vec<_> = args.iter().map(|&arg| self.term(&path, arg)).collect();
        let is_decisive = frame.goal != Goal::Compute && is_predicate(program, callee);
        let [if_false, if_true] =
            [0, 1].map(|bits| verdict(&frame.body, (next, 0), dest, bits).filter(|_| is_decisive));
        // Where one alternative is enough, the others need not be false.
        let cases = match (if_false, if_true) {
            (Some(false), _) => vec![Some(true)],
            (_, Some(true)) => vec![Some(true), Some(false)],
            _ => vec![None],
        };
        self.fork(frame, cases, |this, frame, holds| {
            let mut path = path.clone();
            let result = match holds {
                Some(false) => Term::constant(0),
                Some(true) if if_true == Some(true) && frame.goal == Goal::Hold => {
                    return this.call_last(frame, path, (callee, entry), &terms);
                }
                _ => {
                    let call = this.prepare(
                        frame.out,
                        &mut path,
                        (callee, entry),
                        &terms,
                        holds.is_some(),
                    )?;
                    this.call(frame.out, &mut path, call)?
                }
            };
            path.registers.insert(dest, result);
            this.edge(frame, path, next)
        })
    }

    pub fn go_round(
        &mut self,
        frame: &mut Frame<'_>,
        mut path: Path,
        head: BlockId,
    ) -> Generated<Outcome> {
        if head == frame.body.entry() {
            return Err(cannot("calls a checker that could not be read"));
        }
        let live = parameters(&frame.body, head).into_iter();
        let terms: Vec<_> = live.map(|reg| self.term(&path, reg.into())).collect();
        if frame.goal == Goal::Hold {
            return self.call_last(frame, path, (frame.function, head), &terms);
        }
        let call = self.prepare(frame.out, &mut path, (frame.function, head), &terms, false)?;
        let result = self.call(frame.out, &mut path, call)?;
        self.exit(frame, path, result)
    }

    /// A call on which alone the rest of a rule depends. If it can be, it is the last thing done, and a
    /// jump: a structure then grows in a loop, whole at each turn, which is the easiest to analyse.
    fn call_last(
        &mut self,
        frame: &mut Frame<'_>,
        mut path: Path,
        start: (FunctionId, BlockId),
        terms: &[Term],
    ) -> Generated<Outcome> {
        let (out, word) = (&mut *frame.out, self.builder.word());
        let call = self.prepare(out, &mut path, start, terms, true)?;
        let Handover { returned, stored, taken } = &call.handover;
        let is_taken =
            |term| matches!(path.resolve(term, word), Term::Var(var, _) if taken.contains(&var));
        let output = path.output.map(|output| path.resolve(output.0, word));
        let cells = path.records.iter().flat_map(|record| record.cells.values());
        let is_last = output == returned.map(|var| Term::Var(var, 0))
            && !cells.filter(|cell| !cell.is_stored).any(|cell| is_taken(cell.term))
            && !path.differences.iter().any(|pair| is_taken(pair.0) || is_taken(pair.1))
            && !stored.iter().any(|place| matches!(place.1.base, Operand::Slot(_)));
        let restart = frame.restart.as_ref().filter(|restart| is_last && restart.0 == call.key);
        let Some((_, head, params)) = restart else {
            let result = self.call(out, &mut path, call)?;
            return self.exit(frame, path, result);
        };
        taken.iter().for_each(|&var| path.vars[var].value = Some(Term::Known(Operand::Uninit, 0)));
        self.finish(out, &mut path)?;
        let copy = |(&param, value): (&Reg, Operand)| {
            out.define(out.size_of(param), |dest| Op::Assign { dest, value })
        };
        let copies: Vec<_> = params.iter().zip(call.args).map(copy).collect();
        params.iter().zip(copies).for_each(|(&dest, value)| out.emit(Op::Assign { dest, value }));
        out.jump(*head);
        Ok(Some(true))
    }

    /// Decides which variables a callee settles.
    fn prepare(
        &mut self,
        out: &mut FunctionBuilder,
        path: &mut Path,
        (function, block): (FunctionId, BlockId),
        terms: &[Term],
        must_hold: bool,
    ) -> Generated<Call> {
        let word = self.builder.word();
        let body = self.body(function)?;
        let (mut handover, mut args, mut modes) = (Handover::default(), Vec::new(), Vec::new());
        for &term in terms {
            match path.resolve(term, word) {
                Term::Var(var, 0) if handover.taken.contains(&var) => {
                    return Err(cannot(
                        "gives a checker the same structure twice, as for a set parameter",
                    ));
                }
                Term::Var(var, 0) if self.builder.count_cell(path.vars[var].need).is_none() => {
                    handover.taken.push(var);
                }
                Term::Var(var, _) if path.vars[var].need.shape.is_some() => {
                    self.dereference(out, path, term)?;
                }
                _ => _ = self.force(out, path, term)?,
            }
        }
        for (&term, param) in terms.iter().zip(parameters(&body, block)) {
            modes.push(match path.resolve(term, word) {
                Term::Var(var, _)
                    if must_hold
                        && handover.returned.is_none()
                        && path.cell_for(var, word).is_none() =>
                {
                    handover.returned = Some(var);
                    Mode::Returned((path.vars[var].need, path.vars[var].home))
                }
                Term::Var(var, _) => {
                    let place = self.place_for(out, path, var);
                    args.push(self.builder.offset(out, place.base, place.offset));
                    handover.stored.push((var, place));
                    Mode::Stored((path.vars[var].need, path.vars[var].home))
                }
                known => {
                    args.push(self.force(out, path, known)?);
                    Mode::Given(self.lend(path, &mut handover, known, (function, param.into())))
                }
            });
        }
        let globals = path.records.iter().map(|record| record.base);
        let mut globals: Vec<_> = globals.filter(|it| matches!(it, Operand::Global(_))).collect();
        globals.dedup();
        for global in globals {
            let cells = self.lend(path, &mut handover, Term::Known(global, 0), (function, global));
            modes.extend((!cells.is_empty()).then_some(Mode::Global(global, cells)));
        }
        Ok(Call { key: Key { function, block, modes, must_hold }, args, handover })
    }

    /// Gives the checker's result.
    fn call(&mut self, out: &mut FunctionBuilder, path: &mut Path, call: Call) -> Generated<Term> {
        let Call { key, args, handover } = call;
        let (body, must_hold) = (self.body(key.function)?, key.must_hold);
        self.flush(out, path);
        let callee = self.function(key)?;
        let size = if must_hold {
            handover.returned.map(|var| path.vars[var].need.size)
        } else {
            body.result
        };
        let dest = size.map(|size| out.register(size));
        out.call(dest, Operand::Function(callee), args, None);
        path.has_called = true;
        let result = dest.map(|dest| Term::Known(dest.into(), 0));
        handover.returned.into_iter().for_each(|var| path.vars[var].value = result);
        for (var, place) in handover.stored {
            let base = place.base;
            path.vars[var].value = Some(Term::Known(out.load(place, path.vars[var].need.size), 0));
            if let Operand::Slot(slot) = base {
                out.emit(Op::Leave(slot));
            }
        }
        Ok(result.filter(|_| !must_hold).unwrap_or(Term::constant(1)))
    }

    /// A cell that is to hold the variable, or else a new slot.
    fn place_for(&mut self, out: &mut FunctionBuilder, path: &mut Path, var: VarId) -> Address {
        if let Some((id, offset)) = path.cell_for(var, self.builder.word()) {
            let record = &mut path.records[id];
            record.cells.entry(offset).and_modify(|cell| cell.is_stored = true);
            return address(&record.shape, record.base, offset);
        }
        let size = path.vars[var].need.size.into();
        let ty = Type { name: "value".into(), size, kind: TypeKind::Scalar };
        let slot = out.slot(self.builder.program.add_type(ty), size, None);
        out.emit(Op::Enter(slot));
        Address::new(Operand::Slot(slot), 0)
    }

    /// Hands over the open cells behind `pointer` that a function reads through one of its operands.
    fn lend(
        &self,
        path: &mut Path,
        handover: &mut Handover,
        pointer: Term,
        (function, operand): (FunctionId, Operand),
    ) -> Vec<(i64, Open)> {
        let (Term::Known(base, start), mut cells) = (pointer, Vec::new()) else {
            return Vec::new();
        };
        for (within, size) in cells_read(self.builder.program, function, operand) {
            let offset = start.wrapping_add(within);
            let record = path.record_of(base, offset);
            let Some(id) = record.filter(|&id| path.records[id].fits(offset, size)) else {
                continue;
            };
            let term = path.cell(id, offset, size);
            if let Term::Var(var, 0) = path.resolve(term, self.builder.word())
                && !handover.taken.contains(&var)
            {
                let record = &mut path.records[id];
                record.cells.insert(offset, Cell { size, term, is_stored: true });
                handover.taken.push(var);
                handover.stored.push((var, address(&record.shape, base, offset)));
                cells.push((within, (path.vars[var].need, path.vars[var].home)));
            }
        }
        cells
    }

    fn function(&mut self, key: Key) -> Generated<FunctionId> {
        if let Some(&known) = self.functions.get(&key) {
            return Ok(known);
        }
        let name = &self.builder.program.functions[key.function].name;
        let id = self.builder.declare(format!("make {name}"));
        self.functions.insert(key.clone(), id);
        let body = self.body(key.function)?;
        let returned = key.modes.iter().find_map(|mode| match mode {
            Mode::Returned((need, _)) => Some(need.size),
            Mode::Given(_) | Mode::Stored(_) | Mode::Global(..) => None,
        });
        let result = if key.must_hold { returned } else { body.result };
        let mut out = FunctionBuilder::new(result, self.builder.span);
        let mut path = Path::default();
        let mut params = parameters(&body, key.block).into_iter();
        for mode in &key.modes {
            let param = params.next();
            let term = match mode {
                Mode::Returned((need, home)) => {
                    let term = path.variable(*need, *home, None);
                    path.output = Some((term, need.size));
                    term
                }
                Mode::Stored(open) => {
                    let place = out.param(self.builder.word()).into();
                    let id = borrow(&mut path, place, &[(0, *open)]);
                    path.records[id].cells[&0].term
                }
                Mode::Given(cells) => {
                    let value = out.param(param.map_or(1, |it| body.registers[it].size)).into();
                    borrow(&mut path, value, cells);
                    Term::Known(value, 0)
                }
                Mode::Global(global, cells) => {
                    borrow(&mut path, *global, cells);
                    continue;
                }
            };
            path.registers.extend(param.map(|param| (param, term)));
        }
        let goal = if key.must_hold { Goal::Hold } else { Goal::Compute };
        let entry = out.block();
        out.jump(entry);
        out.switch_to(entry);
        let restart = Some((key.clone(), entry, out.params().to_vec()));
        let mut frame = Frame { function: key.function, body, out: &mut out, goal, restart };
        if self.walk(&mut frame, path, key.block, 0)?.is_none() {
            out.switch_to(entry);
            drop_runs(&mut out);
        }
        self.builder.program.functions[id].body = Some(out.finish());
        Ok(id)
    }
}

/// Adds the record of a caller's block, with its open cells.
fn borrow(path: &mut Path, base: Operand, cells: &[(i64, Open)]) -> usize {
    let (id, mut record) = (path.records.len(), Record::lent(base));
    for &(offset, (need, home)) in cells {
        let term = path.variable(need, home, Some(id));
        record.cells.insert(offset, Cell { size: need.size, term, is_stored: false });
    }
    path.records.push(record);
    id
}
