//! The symbolic execution of a condition, which writes the generator as it goes.

use shapecheck_ir::arithmetic::{to_signed, truncate};
use shapecheck_ir::flow::{loop_heads, reverse_postorder};
use shapecheck_ir::{
    Address, BinaryOp, BlockId, Body, ChoiceKind, Comparison, FunctionBuilder, Op, Operand, Reg,
    Terminator,
};

use super::path::{Owner, Path, Term};
use super::reading::{compared_with, verdict};
use super::{Frame, Generated, Generator, Goal, cannot};
use crate::callers::preconditions::bypass;

const MOST_BLOCKS: usize = 4000;

/// `None` if no state goes this way; otherwise whether all that do come to a call.
pub type Outcome = Option<bool>;

/// One arm of a fork.
pub type Arm = (BlockId, Outcome);

impl Generator<'_, '_> {
    pub fn edge(
        &mut self,
        frame: &mut Frame<'_>,
        mut path: Path,
        target: BlockId,
    ) -> Generated<Outcome> {
        if let Goal::Call(callee) = frame.goal {
            if !self.preconditions.region.contains(&target) {
                return self.call_export(frame, &mut path, callee);
            }
        } else if loop_heads(&frame.body, &reverse_postorder(&frame.body))[target] {
            return self.go_round(frame, path, target);
        }
        self.walk(frame, path, target, 0)
    }

    fn call_export(
        &mut self,
        frame: &mut Frame<'_>,
        path: &mut Path,
        callee: shapecheck_ir::FunctionId,
    ) -> Generated<Outcome> {
        let (out, word) = (&mut *frame.out, self.builder.word());
        self.finish(out, path)?;
        let (mut args, mut held) = (Vec::new(), Vec::new());
        for cell in path.records[0].cells.clone().into_values() {
            args.push(self.force(out, path, cell.term)?);
            held.extend(args.last().copied().filter(|_| cell.size == word));
        }
        let result = frame.body.result.map(|size| out.register(size));
        out.call(result, Operand::Function(callee), args, None);
        held.extend(result.filter(|&it| out.size_of(it) == word).map(Operand::Reg));
        held.into_iter().for_each(|pointer| out.emit(Op::Disown(pointer)));
        out.terminate(Terminator::Return(None));
        Ok(Some(path.has_called))
    }

    pub fn term(&self, path: &Path, operand: Operand) -> Term {
        let term = match operand {
            Operand::Reg(reg) => path.registers.get(&reg).copied(),
            Operand::Slot(_) => Some(Term::Opaque),
            _ => Some(Term::Known(operand, 0)),
        };
        path.resolve(term.unwrap_or(Term::Known(Operand::Uninit, 0)), self.builder.word())
    }

    /// Goes on from the instruction at `first`.
    pub fn walk(
        &mut self,
        frame: &mut Frame<'_>,
        mut path: Path,
        id: BlockId,
        first: usize,
    ) -> Generated<Outcome> {
        self.blocks += 1;
        if self.blocks > MOST_BLOCKS {
            return Err(cannot("has too many cases"));
        }
        let body = frame.body.clone();
        for (index, inst) in body.blocks[id].insts.iter().enumerate().skip(first) {
            let is_root = matches!(frame.goal, Goal::Call(_));
            if is_root
                && inst.op.dest().is_some_and(|it| !self.preconditions.relevant.contains(&it))
            {
                continue;
            }
            match inst.op {
                Op::Compare {
                    dest,
                    op: op @ (Comparison::Eq | Comparison::Ne),
                    size,
                    left,
                    right,
                } => {
                    let terms = [left, right].map(|operand| self.term(&path, operand));
                    let Some(mut cases) = self.cases(&path, terms, size) else {
                        self.compute(frame, &mut path, &inst.op, dest)?;
                        continue;
                    };
                    // Where being equal is enough, the other alternatives do not need them to differ.
                    let if_equal = u128::from(op == Comparison::Eq);
                    if frame.goal != Goal::Compute
                        && verdict(&body, (id, index + 1), dest, if_equal) == Some(true)
                    {
                        cases
                            .iter_mut()
                            .for_each(|case| case.0.differences.truncate(path.differences.len()));
                    }
                    return self.fork(frame, cases, |this, frame, (mut path, is_equal)| {
                        let holds = is_equal == (op == Comparison::Eq);
                        path.registers.insert(dest, Term::constant(holds.into()));
                        this.walk(frame, path, id, index + 1)
                    });
                }
                Op::BeginContract => path.is_in_contract = true,
                Op::EndContract { condition, .. } | Op::Assert { condition, .. } => {
                    let condition = self.term(&path, condition);
                    if !self.assume(frame.out, &mut path, condition, 1)? {
                        return Ok(None);
                    }
                    path.is_in_contract &= !matches!(inst.op, Op::EndContract { .. });
                }
                Op::Load { dest, ref from } => {
                    if let Some(cases) = self.aliases(&body, &path, from.base) {
                        return self.fork(frame, cases, |this, frame, (path, _)| {
                            this.walk(frame, path, id, index)
                        });
                    }
                    let Some(term) =
                        self.load(frame.out, &mut path, from, body.registers[dest].size)?
                    else {
                        return Ok(None);
                    };
                    path.registers.insert(dest, term);
                }
                Op::Assign { dest, .. }
                | Op::Unary { dest, .. }
                | Op::Binary { dest, .. }
                | Op::Compare { dest, .. } => self.compute(frame, &mut path, &inst.op, dest)?,
                Op::Store { ref to, .. } | Op::Copy { ref to, .. } | Op::Fill { ref to, .. }
                    if matches!(to.base, Operand::Slot(_)) => {}
                Op::Touch { ref at, .. } if path.is_in_contract || !is_root => {
                    let pointer = self.term(&path, at.base);
                    if self.dereference(frame.out, &mut path, pointer)?.as_constant().is_some() {
                        return Ok(None);
                    }
                }
                Op::Touch { .. }
                | Op::AssertAligned { .. }
                | Op::AssertWithin { .. }
                | Op::Enter(_)
                | Op::Leave(_)
                | Op::AssertInit { .. }
                | Op::ExcuseLeaks => {}
                _ => return Err(cannot("does more than read and compute")),
            }
        }
        self.terminator(frame, path, id)
    }

    fn terminator(&mut self, frame: &mut Frame<'_>, path: Path, id: BlockId) -> Generated<Outcome> {
        let body = frame.body.clone();
        match body.blocks[id].terminator {
            Terminator::Jump(target) => self.edge(frame, path, target),
            Terminator::Switch { value, size, ref cases, default } => {
                self.switch(frame, path, (value, size), cases, default)
            }
            Terminator::Choice { ref targets, .. } => {
                let is_root = matches!(frame.goal, Goal::Call(_));
                let is_assumed = is_root && self.preconditions.gates.contains(&id);
                let after = bypass(&body, id).ok_or_else(|| cannot("makes a choice"))?;
                self.edge(frame, path, if is_assumed { targets[0] } else { after })
            }
            Terminator::Call {
                dest, callee: Operand::Function(callee), ref args, next, ..
            } => self.call_checker(frame, path, (callee, args), dest, next),
            Terminator::Return(Some(value)) => {
                let result = self.term(&path, value);
                self.exit(frame, path, result)
            }
            Terminator::Halt | Terminator::Unwind => Ok(None),
            Terminator::Unsupported(ref reason) => Err(reason.clone()),
            Terminator::Call { .. } | Terminator::Return(None) => {
                Err(cannot("calls something other than a checker"))
            }
        }
    }

    pub fn exit(
        &mut self,
        frame: &mut Frame<'_>,
        mut path: Path,
        result: Term,
    ) -> Generated<Outcome> {
        let size = frame.body.result.unwrap_or(1);
        let returned = match frame.goal {
            Goal::Hold if !self.assume(frame.out, &mut path, result, size)? => return Ok(None),
            Goal::Hold | Goal::Call(_) => path.output.map(|output| output.0),
            Goal::Compute => Some(result),
        };
        let returned = returned.map(|term| self.force(frame.out, &mut path, term)).transpose()?;
        self.finish(frame.out, &mut path)?;
        frame.out.terminate(Terminator::Return(returned));
        Ok(Some(path.has_called))
    }

    /// Keeps the states in which `condition` is not zero. Returns whether there may be any.
    fn assume(
        &mut self,
        out: &mut FunctionBuilder,
        path: &mut Path,
        condition: Term,
        size: u8,
    ) -> Generated<bool> {
        if let Some(bits) = condition.as_constant() {
            return Ok(truncate(bits, size) != 0);
        }
        let value = self.force(out, path, condition)?;
        let holds = out.compare(Comparison::Ne, size, value, Operand::Const(0));
        out.emit(Op::Assume(holds));
        Ok(true)
    }

    /// The paths on which two terms are equal, or are not. `None` if only a run can tell.
    fn cases(&self, path: &Path, [left, right]: [Term; 2], size: u8) -> Option<Vec<(Path, bool)>> {
        let word = self.builder.word();
        let is_new =
            |base| path.records.iter().any(|it| it.owner == Owner::Path && it.base == base);
        let points = |var: usize| path.vars[var].need.shape.is_some();
        let (var, offset, value) = match (left, right) {
            (Term::Opaque, _) | (_, Term::Opaque) => return None,
            (Term::Known(Operand::Const(a), _), Term::Known(Operand::Const(b), _)) => {
                return Some(vec![(path.clone(), truncate(a, size) == truncate(b, size))]);
            }
            (Term::Known(Operand::Const(0), _), Term::Known(base, _))
            | (Term::Known(base, _), Term::Known(Operand::Const(0), _))
                if is_new(base) =>
            {
                return Some(vec![(path.clone(), false)]);
            }
            (Term::Known(..), Term::Known(..)) => {
                let is_decided = left == right || path.differ(left, right, word);
                return is_decided.then(|| vec![(path.clone(), left == right)]);
            }
            (Term::Var(a, _), Term::Var(b, _)) if a == b => {
                return Some(vec![(path.clone(), left == right)]);
            }
            (Term::Var(a, _), Term::Var(b, offset)) if points(a) => (b, offset, left),
            (Term::Var(var, offset), other) | (other, Term::Var(var, offset)) => {
                (var, offset, other)
            }
        };
        let (mut equal, mut unequal) = (path.clone(), path.clone());
        equal.vars[var].value = Some(value.plus(offset.wrapping_neg(), word));
        unequal.differences.push((left, right, size));
        let equal = (!path.differ(left, right, word)).then_some((equal, true));
        Some(equal.into_iter().chain([(unequal, false)]).collect())
    }

    /// The cases for a variable that is read through before it is compared with some known pointer.
    fn aliases(&self, body: &Body, path: &Path, pointer: Operand) -> Option<Vec<(Path, bool)>> {
        let (own @ Term::Var(..), word) = (self.term(path, pointer), self.builder.word()) else {
            return None;
        };
        let other =
            compared_with(body, pointer).map(|other| self.term(path, other)).find(|&other| {
                matches!(other, Term::Known(Operand::Reg(_) | Operand::Global(_), _))
                    && !path.differ(own, other, word)
            })?;
        self.cases(path, [own, other], word)
    }

    /// Writes a choice among the cases that some state goes through.
    pub fn fork<T>(
        &mut self,
        frame: &mut Frame<'_>,
        cases: Vec<T>,
        mut go: impl FnMut(&mut Self, &mut Frame<'_>, T) -> Generated<Outcome>,
    ) -> Generated<Outcome> {
        let (start, mut arms) = (frame.out.current(), Vec::new());
        for case in cases {
            arms.push(self.arm(frame, |this, frame| go(this, frame, case))?);
        }
        arms.retain(|arm| arm.1.is_some());
        arms.sort_by_key(|arm| arm.1);
        let is_loop = arms.first().map(|arm| arm.1) != arms.last().map(|arm| arm.1);
        let kind = if is_loop { ChoiceKind::Repeat } else { ChoiceKind::Even };
        frame.out.switch_to(start);
        match arms[..] {
            [] => {}
            [(only, _)] => frame.out.jump(only),
            _ => frame.out.terminate(Terminator::Choice {
                kind,
                targets: arms.iter().map(|arm| arm.0).collect(),
            }),
        }
        Ok(arms.first().and_then(|arm| arm.1))
    }

    /// Writes a new block, which no run enters if no state goes through it.
    fn arm(
        &mut self,
        frame: &mut Frame<'_>,
        go: impl FnOnce(&mut Self, &mut Frame<'_>) -> Generated<Outcome>,
    ) -> Generated<Arm> {
        let block = frame.out.block();
        frame.out.switch_to(block);
        let outcome = go(self, frame)?;
        if outcome.is_some() {
            return Ok((block, outcome));
        }
        let dead = frame.out.block();
        frame.out.switch_to(dead);
        drop_runs(frame.out);
        Ok((dead, None))
    }

    fn switch(
        &mut self,
        frame: &mut Frame<'_>,
        mut path: Path,
        (value, size): (Operand, u8),
        cases: &[(u128, BlockId)],
        default: BlockId,
    ) -> Generated<Outcome> {
        let term = self.term(&path, value);
        let (mut ways, mut rest) = (Vec::new(), Some(path.clone()));
        for &(bits, target) in cases {
            let Some(open) = rest.take() else { break };
            let Some(found) = self.cases(&open, [term, Term::constant(bits)], size) else {
                let (value, start) = (self.force(frame.out, &mut path, term)?, frame.out.current());
                let mut arms = Vec::new();
                for target in cases.iter().map(|case| case.1).chain([default]) {
                    arms.push(
                        self.arm(frame, |this, frame| this.edge(frame, path.clone(), target))?,
                    );
                }
                let cases = cases.iter().zip(&arms).map(|(case, arm)| (case.0, arm.0)).collect();
                frame.out.switch_to(start);
                frame.out.terminate(Terminator::Switch {
                    value,
                    size,
                    cases,
                    default: arms[arms.len() - 1].0,
                });
                return Ok(arms.iter().filter_map(|arm| arm.1).min());
            };
            for (path, is_equal) in found {
                if is_equal { ways.push((path, target)) } else { rest = Some(path) }
            }
        }
        ways.extend(rest.map(|path| (path, default)));
        self.fork(frame, ways, |this, frame, (path, target)| this.edge(frame, path, target))
    }

    /// `None` if the read is sure to fault.
    fn load(
        &mut self,
        out: &mut FunctionBuilder,
        path: &mut Path,
        from: &Address,
        size: u8,
    ) -> Generated<Option<Term>> {
        let pointer = self.term(path, from.base).plus(from.offset, self.builder.word());
        Ok(match self.dereference(out, path, pointer)? {
            Term::Known(Operand::Const(_), _) => None,
            Term::Known(base, offset) => Some(match path.record_of(base, offset) {
                Some(id) if path.records[id].fits(offset, size) => path.cell(id, offset, size),
                Some(_) => return Err(cannot("reads the same bytes in two ways")),
                None => {
                    self.flush(out, path);
                    Term::Known(
                        out.load(Address { base, offset, access: from.access.clone() }, size),
                        0,
                    )
                }
            }),
            Term::Var(..) | Term::Opaque => Some(Term::Opaque),
        })
    }

    fn compute(
        &mut self,
        frame: &mut Frame<'_>,
        path: &mut Path,
        op: &Op,
        dest: Reg,
    ) -> Generated<()> {
        let (size, word) = (frame.body.registers[dest].size, self.builder.word());
        let mut terms = Vec::new();
        op.for_each_operand(|operand| terms.push(self.term(path, *operand)));
        let constants: Vec<_> = terms.iter().map(|term| term.as_constant()).collect();
        let folded = match (op, &constants[..]) {
            (Op::Assign { .. }, &[bits]) => {
                Some(bits.map_or(terms[0], |it| Term::constant(truncate(it, size))))
            }
            _ if terms.contains(&Term::Opaque) => Some(Term::Opaque),
            (&Op::Unary { op, size: from, .. }, &[Some(bits)]) => {
                Some(Term::constant(op.apply(bits, from, size)))
            }
            (Op::Binary { op, .. }, &[Some(a), Some(b)]) => {
                op.apply(a, b, size).map(Term::constant)
            }
            (&Op::Compare { op, size, .. }, &[Some(a), Some(b)]) => {
                Some(Term::constant(op.apply(a, b, size).into()))
            }
            (Op::Binary { op: BinaryOp::Add, .. }, &[None, Some(bits)]) if size == word => {
                Some(terms[0].plus(to_signed(bits, word) as i64, word))
            }
            (Op::Binary { op: BinaryOp::Sub, .. }, &[None, Some(bits)]) if size == word => {
                Some(terms[0].plus((to_signed(bits, word) as i64).wrapping_neg(), word))
            }
            _ => None,
        };
        let term = match folded {
            Some(term) => term,
            None => {
                let values = terms.into_iter().map(|term| self.force(frame.out, path, term));
                let mut values = values.collect::<Generated<Vec<_>>>()?.into_iter();
                let (mut op, result) = (op.clone(), frame.out.register(size));
                op.for_each_operand_mut(|operand| {
                    *operand = values.next().unwrap_or(Operand::Uninit)
                });
                op.dest_mut().into_iter().for_each(|dest| *dest = result);
                frame.out.emit(op);
                Term::Known(result.into(), 0)
            }
        };
        path.registers.insert(dest, term);
        Ok(())
    }
}

/// Ends the open block so that no run gets through it.
pub fn drop_runs(out: &mut FunctionBuilder) {
    out.emit(Op::Assume(Operand::Const(0)));
    out.terminate(Terminator::Halt);
}
