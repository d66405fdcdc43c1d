//! Lowers the body of a function. Every variable is a slot, and every scalar value a register.
//!
//! What is not modelled ends its block with `Unsupported`. Lowering then goes on in a block that
//! nothing reaches, with a placeholder for the value.

mod arithmetic;
mod builtins;
mod call;
mod contracts;
mod declaration;
mod expression;
mod inner_arrays;
mod intrinsics;
mod order;
mod overflow;
mod place;
mod scope;
mod statement;

use rucc_sema::{CaseId, DeclId, ExprId, LabelId, StmtId, Tast};
use rucc_types::TypeId;
use rustc_hash::FxHashMap;
use shapecheck_ir::{
    Address, Body, FunctionBuilder, Op, Operand, SlotId, SourceFunctionId, Terminator,
};

pub use self::call::CallShape;
use self::contracts::Exits;
use self::scope::{AnchorId, Scopes};
use crate::Unit;
use crate::link::{Item, Linker, UnitId};
use crate::types::Class;

/// The result of an expression.
#[derive(Clone)]
enum Value {
    Void,
    Scalar(Operand),
    /// Where an aggregate lies. It must be copied before anything else is evaluated.
    Memory(Address),
}

struct Lowerer<'l, 'a> {
    linker: &'l mut Linker<'a>,
    unit: &'a Unit,
    unit_id: UnitId,
    tast: &'a Tast,
    source: Option<SourceFunctionId>,
    builder: FunctionBuilder,
    /// The size of a pointer.
    word: u8,
    result_type: TypeId,
    /// Where an aggregate result goes.
    result_pointer: Option<Operand>,
    variadic_arguments: Option<Operand>,
    /// The address of each automatic object.
    locals: FxHashMap<DeclId, Operand>,
    /// Expressions that the tree mentions more than once but that are evaluated once: the length
    /// of a variable-length array, the first operand of `?:`, and operands whose order matters.
    evaluated: FxHashMap<ExprId, Value>,
    /// Whether the orders of the expression that is being lowered have been seen to.
    is_ordered: bool,
    /// Whether this is a model or part of a contract, which no optimiser gives a second meaning.
    has_fixed_meaning: bool,
    /// Whether the place that is being found is only wanted for its address.
    takes_address: bool,
    /// The slots that end with the current full expression.
    temporaries: Vec<SlotId>,
    scopes: Scopes,
    labels: FxHashMap<LabelId, AnchorId>,
    cases: FxHashMap<CaseId, AnchorId>,
    defaults: FxHashMap<StmtId, AnchorId>,
    break_target: Option<AnchorId>,
    continue_target: Option<AnchorId>,
    exits: Exits<'a>,
}

pub fn function(linker: &mut Linker, item: Item) -> Body {
    let (unit, decl) = (linker.units[item.unit], linker.decl(item));
    let shape = CallShape::of(unit, decl.ty);
    let mut builder = FunctionBuilder::new(shape.result, linker.definition_span(item));
    let mut params = shape.params.iter().map(|&size| Operand::Reg(builder.param(size)));
    let result_pointer = shape.returns_in_memory.then(|| params.next()).flatten();
    let mut params: Vec<_> = params.collect();
    let (Some(signature), Some(body)) = (unit.signature(decl.ty), decl.body) else {
        return builder.finish();
    };
    let mut lowerer = Lowerer {
        source: linker.sources.get(&item).copied(),
        word: unit.target().pointer_size,
        has_fixed_meaning: linker.is_model(item.unit) || linker.in_contracts.contains(&item),
        linker,
        unit,
        unit_id: item.unit,
        tast: &unit.tast,
        builder,
        result_type: signature.ret,
        result_pointer,
        variadic_arguments: signature.variadic.then(|| params.pop()).flatten(),
        locals: FxHashMap::default(),
        evaluated: FxHashMap::default(),
        is_ordered: false,
        takes_address: false,
        temporaries: Vec::new(),
        scopes: Scopes::default(),
        labels: FxHashMap::default(),
        cases: FxHashMap::default(),
        defaults: FxHashMap::default(),
        break_target: None,
        continue_target: None,
        exits: Exits::default(),
    };
    let (entry, start) = (lowerer.builder.current(), lowerer.builder.block());
    lowerer.builder.jump(start);
    lowerer.builder.switch_to(start);
    let decls = &unit.tast[decl.params];
    lowerer.in_scope(|lowerer| {
        if decls.len() != params.len() {
            lowerer.unsupported("a definition whose parameters differ from its prototype's");
        }
        for ((&decl, &passed_as), value) in decls.iter().zip(&signature.params).zip(params) {
            lowerer.parameter(decl, passed_as, value);
        }
        lowerer.attached_contracts(item.decl);
        lowerer.statement(body);
        lowerer.move_to_end(body);
    });
    let fallen_off =
        if unit.name(item.decl) == "main" { Operand::Const(0) } else { Operand::Uninit };
    lowerer.exit(shape.result.map(|_| fallen_off));
    lowerer.finish_jumps();
    lowerer.finish_exits(entry);
    for &decl in decls.iter().filter(|decl| lowerer.scopes.used.contains(decl)) {
        lowerer.linker.used_parameters.insert(Item { decl, ..item });
    }
    lowerer.builder.finish()
}

/// The number that stands for `&&label`.
pub fn label_address(label: LabelId) -> u128 {
    label.index() as u128 + 1
}

impl Lowerer<'_, '_> {
    fn item(&self, decl: DeclId) -> Item {
        Item { unit: self.unit_id, decl }
    }

    fn ty(&self, expr: ExprId) -> TypeId {
        self.tast[expr].ty
    }

    fn move_to(&mut self, span: rucc_diag::Span) {
        if !span.is_dummy() {
            self.builder.span = self.linker.span(self.unit_id, span, self.source);
        }
    }

    /// Moves to the last token of a statement, such as a closing brace.
    fn move_to_end(&mut self, statement: StmtId) {
        let span = self.tast.stmt_span(statement);
        if !span.is_dummy() && !span.is_empty() {
            self.move_to(rucc_diag::Span::new(span.hi - 1, span.hi));
        }
    }

    /// Runs `lower` with the span of `expr`.
    fn at<T>(&mut self, expr: ExprId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.span;
        self.move_to(self.tast.expr_span(expr));
        let result = lower(self);
        self.builder.span = outer;
        result
    }

    /// Gives up on the runs that come here, because `what` is not modelled.
    fn unsupported(&mut self, what: &str) -> Operand {
        self.builder.terminate(Terminator::Unsupported(format!("{what} is not modelled").into()));
        Operand::Uninit
    }

    /// Lowers what only proofs go through.
    fn in_proofs(&mut self, lower: impl FnOnce(&mut Self)) {
        let (end, proofs) = self.builder.runs_and_proofs();
        self.builder.switch_to(proofs);
        lower(self);
        self.builder.jump(end);
        self.builder.switch_to(end);
    }

    fn unsupported_type(&mut self, ty: TypeId) -> Operand {
        self.unsupported(&format!("this use of `{}`", self.unit.spell(ty)))
    }

    /// A slot that lasts until the end of the full expression.
    fn temporary(&mut self, ty: TypeId) -> Address {
        if self.unit.size(ty).is_none() {
            self.unsupported_type(ty);
        }
        let described = self.linker.ir_type(self.unit_id, ty);
        self.temporary_slot(described, self.unit.align(ty))
    }

    fn temporary_slot(&mut self, ty: shapecheck_ir::TypeId, align: u64) -> Address {
        let slot = self.builder.slot(ty, align, None);
        self.builder.emit(Op::Enter(slot));
        self.temporaries.push(slot);
        Address::new(Operand::Slot(slot), 0)
    }

    fn full_expression<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.temporaries);
        let result = lower(self);
        for slot in std::mem::replace(&mut self.temporaries, outer) {
            self.builder.emit(Op::Leave(slot));
        }
        result
    }

    /// Somewhere for several paths to put a value of type `ty`, through [`Lowerer::deliver`].
    fn destination(&mut self, ty: TypeId) -> Value {
        match self.unit.class(ty) {
            Class::Void => Value::Void,
            Class::Scalar(size) => Value::Scalar(self.builder.register(size).into()),
            Class::Memory => Value::Memory(self.temporary(ty)),
        }
    }

    fn deliver(&mut self, destination: &Value, expr: ExprId, ty: TypeId) {
        match *destination {
            Value::Scalar(Operand::Reg(dest)) => {
                let value = self.scalar_as(expr, ty);
                self.builder.emit(Op::Assign { dest, value });
            }
            Value::Memory(ref to) => {
                let value = self.value(expr);
                self.store(to.clone(), ty, value);
            }
            Value::Void | Value::Scalar(_) => self.discard(expr),
        }
    }
}
