//! Lowers contracts. A postcondition builds its closure where it is written, which copies the
//! variables that it mentions, and calls that closure at each return.

use shapecheck_ir::{Op, Operand, Reg, SpanId, Text};

use super::body::BodyLowering;
use super::place::constant;
use super::{Callee, Emitter, Lowered, Lowerer, Place};
use crate::contracts::{self, INVARIANT_METHOD, Marker, MarkerKind};
use crate::model::{
    self, AggregateKind, BasicBlock, BlockIndex, Rvalue, StatementKind, TerminatorKind, Ty, TyKind,
};

const MISREAD: &str = "a contract that could not be read";

pub(super) struct Postcondition {
    /// The block, which no run reaches, that builds the closure.
    block: BlockIndex,
    condition: Condition,
    closure: Place,
    is_reached: Reg,
}

#[derive(Clone)]
pub struct Condition {
    pub callee: Callee,
    pub subject: Text,
    pub span: SpanId,
}

impl Lowerer<'_> {
    /// The invariant that the type states, if any. Its function takes a shared reference.
    pub fn invariant(&mut self, ty: &Ty) -> Lowered<Option<Condition>> {
        let Some((def, args)) = self.inherent(ty, INVARIANT_METHOD) else { return Ok(None) };
        let body = self.store.body(def)?;
        let subject = contracts::markers(self.store, &body).find_map(|marker| marker.subject);
        let (subject, callee) = (subject.ok_or(MISREAD)?, self.body_function(def, args)?);
        Ok(Some(Condition { callee, subject, span: self.nowhere }))
    }
}

impl Emitter<'_, '_> {
    /// A condition that panics does not hold.
    pub fn contract(&mut self, condition: &Condition, referents: &[&Place]) -> Lowered<()> {
        let outer = std::mem::replace(&mut self.out.span, condition.span);
        let args = referents.iter().map(|place| self.borrow(place, false));
        let args = args.collect::<Lowered<Vec<_>>>()?;
        let holds = self.temporary(&condition.callee.output)?;
        let (panicked, end) = (self.out.block(), self.out.block());
        self.out.emit(Op::BeginContract);
        self.call(&condition.callee, &args, &holds, Some(panicked))?;
        self.out.jump(end);
        self.out.switch_to(panicked);
        self.set(&holds, constant(0))?;
        self.out.jump(end);
        self.out.switch_to(end);
        let (subject, condition) = (condition.subject.clone(), self.scalar(&holds)?);
        self.out.emit(Op::EndContract { condition, subject });
        self.out.span = outer;
        Ok(())
    }
}

impl BodyLowering<'_, '_, '_> {
    /// Makes room for the postconditions, since a return may be lowered before they are.
    pub fn declare_postconditions(&mut self) -> Lowered<()> {
        for (index, block) in self.body.blocks.iter().enumerate() {
            let marker = contracts::marker(self.e.cx.store, self.body, block);
            let Some(marker) = marker.filter(|it| it.kind == MarkerKind::Postcondition) else {
                continue;
            };
            let (ty, condition) = self.condition(&marker)?;
            let (closure, is_reached) = (self.e.variable(&ty, None)?, self.e.out.register(1));
            self.e.out.emit(Op::Assign { dest: is_reached, value: Operand::Const(0) });
            self.postconditions.push(Postcondition {
                block: index,
                condition,
                closure,
                is_reached,
            });
        }
        Ok(())
    }

    pub fn check_postconditions(&mut self) -> Lowered<()> {
        for Postcondition { condition, closure, is_reached, .. } in &self.postconditions {
            let (reached, next) = (self.e.out.block(), self.e.out.block());
            self.e.out.branch((*is_reached).into(), 1, reached, next);
            self.e.out.switch_to(reached);
            let result = self.e.in_memory(&self.locals[0].clone()?)?;
            self.e.contract(condition, &[closure, &result])?;
            self.e.out.jump(next);
            self.e.out.switch_to(next);
        }
        Ok(())
    }

    /// Lowers the call that ends the block, if it is part of a contract, and gives the next block.
    pub fn contract(&mut self, block: &BasicBlock) -> Lowered<Option<BlockIndex>> {
        let marker = contracts::marker(self.e.cx.store, self.body, block);
        let (Some(marker), TerminatorKind::Call { args, dest, target, .. }) =
            (marker, &block.terminator.kind)
        else {
            return Ok(None);
        };
        let target = target.ok_or(MISREAD)?;
        match marker.kind {
            MarkerKind::Check => {
                let (_, condition) = self.condition(&marker)?;
                let reference = self.operand(args.first().ok_or(MISREAD)?)?;
                let closure = self.e.deref(&reference)?;
                self.e.contract(&condition, &[&closure])?;
            }
            MarkerKind::PostconditionFollows => {
                self.promise(target)?;
                let dest = self.place(dest)?;
                self.e.set(&dest, constant(0))?;
            }
            MarkerKind::Invariant => {}
            MarkerKind::Postcondition | MarkerKind::Scaffolding => return Err(MISREAD.into()),
        }
        Ok(Some(target))
    }

    /// The type of a marker's closure, and how to call it.
    fn condition(&mut self, marker: &Marker) -> Lowered<(Ty, Condition)> {
        let ty = self.ty(marker.condition.as_ref().ok_or(MISREAD)?);
        let TyKind::Closure { def, args } = ty.kind() else { return Err(MISREAD.into()) };
        let cx = &mut *self.e.cx;
        let callee = cx.body_function(*def, args.clone())?;
        // The macro's own code is in another crate, so the place is that of the condition's.
        let body = cx.store.body(*def)?;
        let spans = body.blocks.iter().flat_map(|block| {
            block.statements.iter().map(|it| &it.span).chain([&block.terminator.span])
        });
        let function = cx.sources.own_span(cx.store, cx.store.parent(*def).unwrap_or(*def));
        let hull = spans.filter(|span| span.file == function.file).cloned().reduce(|hull, span| {
            model::Span { start: hull.start.min(span.start), end: hull.end.max(span.end), ..hull }
        });
        let span = cx.sources.span(cx.program, &hull.unwrap_or(function), self.source);
        let subject = marker.subject.clone().ok_or(MISREAD)?;
        Ok((ty, Condition { callee, subject, span }))
    }

    /// Builds the closure of the postcondition that the branch in block `test` leads to.
    fn promise(&mut self, test: BlockIndex) -> Lowered<()> {
        let blocks = &self.body.blocks;
        // The way there takes the branch, and then passes by the `return` that infers the type.
        let mut way = std::iter::successors(Some(test), |&at| match &blocks[at].terminator.kind {
            TerminatorKind::Switch { otherwise, .. } if at == test => Some(*otherwise),
            TerminatorKind::Switch { cases, .. } => cases.first().map(|&(_, zero)| zero),
            TerminatorKind::Call { target, .. } => *target,
            TerminatorKind::Goto(target) => Some(*target),
            _ => None,
        })
        .take(blocks.len());
        let found = way.find_map(|at| self.postconditions.iter().find(|it| it.block == at));
        let found = found.ok_or(MISREAD)?;
        let (block, closure, is_reached) = (found.block, found.closure.clone(), found.is_reached);
        let mut is_built = false;
        for statement in &blocks[block].statements {
            match &statement.kind {
                StatementKind::Assign(_, Rvalue::Aggregate(AggregateKind::Closure, operands)) => {
                    let fields = operands.iter().map(|operand| self.operand(operand));
                    let fields = fields.collect::<Lowered<Vec<_>>>()?;
                    self.e.build(&closure, 0, &fields)?;
                    is_built = true;
                }
                // The captures are copies, so the drop flags that a move would clear stay set.
                StatementKind::Assign(_, Rvalue::Use(model::Operand::Const(_))) => {}
                StatementKind::StorageDead(_) => {}
                StatementKind::Assign(dest, Rvalue::Use(operand)) => {
                    let (dest, value) = (self.place(dest)?, self.operand(operand)?);
                    self.e.assign(&dest, &value)?;
                }
                other => self.statement(other)?,
            }
        }
        self.e.out.emit(Op::Assign { dest: is_reached, value: Operand::Const(1) });
        if is_built { Ok(()) } else { Err(MISREAD.into()) }
    }
}
