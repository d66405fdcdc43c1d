//! Lowers contracts. A postcondition copies its variables where it is written, and is checked at
//! each return that comes after that.

use rucc_sema::{DeclId, ExprId};
use shapecheck_ir::{Address, BlockId, Op, Operand, Reg, SpanId, Terminator};

use super::{Lowerer, Value};
use crate::contracts::Clause;

/// What is left to do once the whole body is lowered.
#[derive(Default)]
pub struct Exits<'a> {
    postconditions: Vec<Postcondition<'a>>,
    returns: Vec<(BlockId, SpanId, Option<Operand>)>,
}

struct Postcondition<'a> {
    clause: &'a Clause,
    span: SpanId,
    is_reached: Reg,
    /// The address of the copy of each variable.
    copies: Vec<(DeclId, Operand)>,
}

impl<'a> Lowerer<'_, 'a> {
    /// Gives `None`, having emitted nothing, if the call is not that of a contract.
    pub fn contract(&mut self, callee: ExprId) -> Option<Value> {
        let clause = self.unit.contracts.clauses.get(&callee)?;
        match clause.is_postcondition {
            true => self.promise(clause),
            false => self.check_clause(clause),
        }
        Some(Value::Void)
    }

    /// Lowers the block of contracts that is written apart from a function, if it has one.
    pub fn attached_contracts(&mut self, function: DeclId) {
        let Some(&block) = self.unit.contracts.attached.get(&function) else { return };
        if let Some(reason) = self.unit.unread.get(&block) {
            self.builder.terminate(Terminator::Unsupported(reason.as_str().into()));
            return;
        }
        let params = |decl: DeclId| &self.tast[self.tast[decl].params];
        for (&alias, param) in params(block).iter().zip(params(function)) {
            self.locals.extend(self.locals.get(param).map(|&object| (alias, object)));
        }
        self.tast[block].body.into_iter().for_each(|body| self.statement(body));
    }

    fn check_clause(&mut self, clause: &Clause) {
        self.builder.emit(Op::BeginContract);
        let holds = self.builder.register(1);
        let (yes, no, end) = (self.builder.block(), self.builder.block(), self.builder.block());
        let outer = std::mem::replace(&mut self.has_fixed_meaning, true);
        self.full_expression(|this| {
            this.branch_on(clause.condition, yes, no);
            for (block, value) in [(yes, 1), (no, 0)] {
                this.builder.switch_to(block);
                this.builder.emit(Op::Assign { dest: holds, value: Operand::Const(value) });
                this.builder.jump(end);
            }
            this.builder.switch_to(end);
        });
        self.has_fixed_meaning = outer;
        let subject = clause.subject.as_str().into();
        self.builder.emit(Op::EndContract { condition: holds.into(), subject });
    }

    fn promise(&mut self, clause: &'a Clause) {
        let mut copies = Vec::new();
        for &decl in &clause.variables {
            let ty = self.tast[decl].ty;
            let (Some(&object), Some(_)) = (self.locals.get(&decl), self.unit.size(ty)) else {
                self.unsupported("a variable-length array in a postcondition");
                continue;
            };
            self.scopes.used.insert(decl);
            let value = self.load(Address::new(object, 0), ty);
            copies.push((decl, self.lasting_copy(decl, value)));
        }
        let is_reached = self.builder.register(1);
        self.builder.emit(Op::Assign { dest: is_reached, value: Operand::Const(1) });
        let span = self.builder.span;
        self.exits.postconditions.push(Postcondition { clause, span, is_reached, copies });
    }

    /// A slot like that of `decl` which holds `value` until the function returns.
    fn lasting_copy(&mut self, decl: DeclId, value: Value) -> Operand {
        let ty = self.tast[decl].ty;
        let described = self.linker.ir_type(self.unit_id, ty);
        let slot = self.builder.slot(described, self.unit.align(ty), None);
        self.builder.emit(Op::Enter(slot));
        self.store(Address::new(Operand::Slot(slot), 0), ty, value);
        Operand::Slot(slot)
    }

    /// Returns, by way of the postconditions. Some may not have been seen yet.
    pub fn exit(&mut self, result: Option<Operand>) {
        self.exits.returns.push((self.builder.current(), self.builder.span, result));
        self.builder.terminate(Terminator::Return(result));
    }

    /// Puts the postconditions before each return. `entry` runs once, before the body.
    pub fn finish_exits(&mut self, entry: BlockId) {
        let Exits { postconditions, returns } = std::mem::take(&mut self.exits);
        self.builder.switch_to(entry);
        for postcondition in &postconditions {
            self.builder
                .emit(Op::Assign { dest: postcondition.is_reached, value: Operand::Const(0) });
        }
        for (block, span, result) in returns {
            self.builder.switch_to(block);
            for postcondition in &postconditions {
                self.check_postcondition(postcondition, result);
            }
            self.builder.span = span;
            self.builder.terminate(Terminator::Return(result));
        }
    }

    fn check_postcondition(&mut self, postcondition: &Postcondition, result: Option<Operand>) {
        let (reached, next) = (self.builder.block(), self.builder.block());
        self.builder.span = postcondition.span;
        self.builder.branch(postcondition.is_reached.into(), 1, reached, next);
        self.builder.switch_to(reached);
        self.locals.extend(postcondition.copies.iter().copied());
        if let Some(decl) = postcondition.clause.result {
            let in_memory = self.result_pointer.map(|to| Value::Memory(Address::new(to, 0)));
            let value = result.map(Value::Scalar).or(in_memory).unwrap_or(Value::Void);
            let copy = self.lasting_copy(decl, value);
            self.locals.insert(decl, copy);
        }
        self.check_clause(postcondition.clause);
        self.builder.jump(next);
        self.builder.switch_to(next);
    }
}
