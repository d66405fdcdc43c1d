//! Lowers statements.

use rucc_sema::{AsmId, CaseList, ExprId, LabelId, Stmt, StmtId};
use rucc_types::TypeId;
use shapecheck_ir::{Address, BinaryOp, BlockId, Comparison, Operand, Terminator};

use super::arithmetic::truncate;
use super::scope::AnchorId;
use super::{Lowerer, Value};
use crate::types::Class;

impl Lowerer<'_, '_> {
    pub fn statement(&mut self, statement: StmtId) {
        self.move_to(self.tast.stmt_span(statement));
        match self.tast[statement] {
            Stmt::Error => _ = self.unsupported("a statement that could not be read"),
            Stmt::Empty => {}
            Stmt::Expr(expr) => self.full_expression(|this| this.discard(expr)),
            Stmt::Block(list) => self.in_scope(|this| {
                this.tast[list].iter().for_each(|&inner| this.statement(inner));
                this.move_to_end(statement);
            }),
            Stmt::Decls(list) => self.tast[list].iter().for_each(|&decl| self.declaration(decl)),
            Stmt::If { cond, then, otherwise } => {
                self.in_scope(|this| this.if_statement(cond, then, otherwise));
            }
            Stmt::While { cond, body } => {
                self.in_scope(|this| this.repeat(Some(cond), body, |_, _| {}));
            }
            Stmt::DoWhile { body, cond } => self.in_scope(|this| {
                this.repeat(None, body, |this, exit| this.leave_unless(cond, exit));
            }),
            Stmt::For { init, cond, step, body } => self.in_scope(|this| {
                init.into_iter().for_each(|init| this.statement(init));
                this.repeat(cond, body, |this, _| {
                    this.full_expression(|this| step.into_iter().for_each(|e| this.discard(e)));
                });
            }),
            Stmt::Switch { cond, body, cases, default } => {
                self.in_scope(|this| this.switch(cond, body, cases, default));
            }
            Stmt::Case { case, body } => self.labelled(self.cases.get(&case).copied(), body),
            Stmt::Default { body } => self.labelled(self.defaults.get(&body).copied(), body),
            Stmt::Label { label, body } => {
                let anchor = self.label(label);
                self.labelled(Some(anchor), body);
            }
            Stmt::Goto(label) => {
                let anchor = self.label(label);
                self.go_to(Some(anchor));
            }
            Stmt::IndirectGoto(address) => {
                let address = self.full_expression(|this| this.word_sized(address));
                let edge = self.computed_edge(address);
                self.builder.jump(edge);
            }
            Stmt::Break => self.go_to(self.break_target),
            Stmt::Continue => self.go_to(self.continue_target),
            Stmt::Return(value) => self.return_statement(value),
            Stmt::Asm(assembly) => self.assembly(assembly),
        }
    }

    /// The body of an `if` or a loop is a block even without braces.
    fn substatement(&mut self, statement: StmtId) {
        match self.tast[statement] {
            Stmt::Block(_) => self.statement(statement),
            _ => self.in_scope(|this| this.statement(statement)),
        }
    }

    /// The temporaries of a condition end on both of its ways out.
    fn test(&mut self, cond: ExprId, yes: BlockId, no: BlockId) {
        let outer = std::mem::take(&mut self.temporaries);
        let exits = [self.builder.block(), self.builder.block()];
        self.branch_on(cond, exits[0], exits[1]);
        let temporaries = std::mem::replace(&mut self.temporaries, outer);
        for (exit, target) in exits.into_iter().zip([yes, no]) {
            self.builder.switch_to(exit);
            temporaries.iter().for_each(|&slot| self.builder.emit(shapecheck_ir::Op::Leave(slot)));
            self.builder.jump(target);
        }
    }

    fn leave_unless(&mut self, cond: ExprId, exit: BlockId) {
        let next = self.builder.block();
        self.test(cond, next, exit);
        self.builder.switch_to(next);
    }

    fn if_statement(&mut self, cond: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (no, end) = (self.builder.block(), self.builder.block());
        self.leave_unless(cond, no);
        self.substatement(then);
        self.builder.jump(end);
        self.builder.switch_to(no);
        otherwise.into_iter().for_each(|otherwise| self.substatement(otherwise));
        self.builder.jump(end);
        self.builder.switch_to(end);
    }

    /// A loop. `latch` lowers what comes after the body, and is given the way out.
    fn repeat(
        &mut self,
        cond: Option<ExprId>,
        body: StmtId,
        latch: impl FnOnce(&mut Self, BlockId),
    ) {
        let (head, next, end) = (self.anchor(), self.anchor(), self.anchor());
        self.arrive(head);
        if let Some(cond) = cond {
            self.leave_unless(cond, self.block_of(end));
        }
        let outer = (self.break_target.replace(end), self.continue_target.replace(next));
        self.substatement(body);
        (self.break_target, self.continue_target) = outer;
        self.arrive(next);
        latch(self, self.block_of(end));
        self.builder.jump(self.block_of(head));
        self.arrive(end);
    }

    fn switch(&mut self, cond: ExprId, body: StmtId, table: CaseList, default: Option<StmtId>) {
        let value = self.full_expression(|this| this.scalar(cond));
        let size = self.scalar_size(self.ty(cond));
        let end = self.anchor();
        let mut cases = Vec::new();
        for id in table.iter() {
            let (case, anchor) = (self.tast[id], self.anchor());
            self.cases.insert(id, anchor);
            let (edge, low) = (self.edge_to(anchor), truncate(case.low as u128, size));
            if case.low == case.high {
                cases.push((low, edge));
            } else if case.low < case.high {
                let width =
                    Operand::Const(truncate(case.high.wrapping_sub(case.low) as u128, size));
                let above = self.builder.binary(BinaryOp::Sub, size, value, Operand::Const(low));
                let at_most = Comparison::Le { signed: false };
                let (inside, next) =
                    (self.builder.compare(at_most, size, above, width), self.builder.block());
                self.builder.branch(inside, 1, edge, next);
                self.builder.switch_to(next);
            }
        }
        let anchor = default.map_or(end, |labelled| {
            let anchor = self.anchor();
            self.defaults.insert(labelled, anchor);
            anchor
        });
        let default = self.edge_to(anchor);
        self.at(cond, |this| {
            this.builder.terminate(Terminator::Switch { value, size, cases, default })
        });
        let outer = self.break_target.replace(end);
        self.substatement(body);
        self.break_target = outer;
        self.arrive(end);
    }

    pub fn label(&mut self, label: LabelId) -> AnchorId {
        let anchor = self.labels.get(&label).copied().unwrap_or_else(|| self.anchor());
        self.labels.insert(label, anchor);
        anchor
    }

    fn labelled(&mut self, anchor: Option<AnchorId>, body: StmtId) {
        match anchor {
            Some(anchor) => self.arrive(anchor),
            None => _ = self.unsupported("a `case` outside a `switch`"),
        }
        self.statement(body);
    }

    fn go_to(&mut self, anchor: Option<AnchorId>) {
        match anchor.map(|anchor| self.edge_to(anchor)) {
            Some(edge) => self.builder.jump(edge),
            None => _ = self.unsupported("a `break` or `continue` in the head of a loop"),
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        let ty = self.result_type;
        let result = self.full_expression(|this| match (this.unit.class(ty), value) {
            (Class::Scalar(_), Some(value)) => Some(this.scalar_as(value, ty)),
            (Class::Scalar(_), None) => Some(Operand::Uninit),
            (_, None) => None,
            (_, Some(value)) => {
                let to = this.result_pointer.map(|pointer| Value::Memory(Address::new(pointer, 0)));
                this.deliver(&to.unwrap_or(Value::Void), value, ty);
                None
            }
        });
        self.leave_all_scopes();
        self.exit(result);
    }

    /// An empty template with no operand only stops the optimiser from moving accesses.
    fn assembly(&mut self, assembly: AsmId) {
        let assembly = &self.tast[assembly];
        let is_barrier = self.unit.string(assembly.template).trim().is_empty()
            && assembly.outputs.is_empty()
            && assembly.inputs.is_empty();
        if !is_barrier {
            self.unsupported("inline assembly");
        }
    }

    /// `({ ... })`, whose value is that of its last statement.
    pub fn statement_expression(&mut self, block: StmtId, ty: TypeId) -> Value {
        let destination = self.destination(ty);
        let (span, statements) = match self.tast[block] {
            Stmt::Block(list) => (self.builder.span, &self.tast[list]),
            _ => (self.builder.span, &[block][..]),
        };
        let outer = std::mem::take(&mut self.is_ordered);
        self.in_scope(|this| {
            let Some((&(mut last), before)) = statements.split_last() else { return };
            before.iter().for_each(|&statement| this.statement(statement));
            while let Stmt::Label { label, body } = this.tast[last] {
                let anchor = this.label(label);
                this.arrive(anchor);
                last = body;
            }
            match (this.tast[last], &destination) {
                (Stmt::Expr(expr), _) => {
                    this.full_expression(|this| this.deliver(&destination, expr, ty));
                }
                (_, Value::Void) => this.statement(last),
                _ => _ = this.unsupported("this form of statement expression"),
            }
        });
        self.is_ordered = outer;
        self.builder.span = span;
        destination
    }
}
