//! What evaluating an expression or calling a function may read and write, which decides whether the
//! order of two operands can matter. Every answer errs towards more.

use std::rc::Rc;

use rucc_ast::UnaryOp as Unary;
use rucc_sema::{
    Conversion, DeclId, DeclKind, ExprId, ExprKind, Linkage, Stmt, StmtId, StorageDuration,
};
use rucc_types::{ArrayLen, TypeId, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Unit;
use crate::contracts::expressions;
use crate::folded::ASSUME_ALIGNED;
use crate::link::{Item, Linker, UnitId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    /// It is exposed if a pointer may lead to it.
    Variable { item: Item, is_automatic: bool, is_exposed: bool },
    /// Whatever a pointer may lead to.
    Pointee,
    /// That, and every static variable.
    Any,
}

impl Object {
    /// Whether no callee can reach it.
    pub fn is_private(self) -> bool {
        matches!(self, Object::Variable { is_automatic: true, is_exposed: false, .. })
    }

    fn overlaps(self, other: Object) -> bool {
        use Object::{Any, Pointee, Variable};
        match (self, other) {
            (Variable { .. }, Variable { .. }) => self == other,
            (Any, object) | (object, Any) => !object.is_private(),
            (Pointee, Variable { is_exposed, .. }) | (Variable { is_exposed, .. }, Pointee) => {
                is_exposed
            }
            (Pointee, Pointee) => true,
        }
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: FxHashSet<Object>,
    pub writes: FxHashSet<Object>,
    /// The functions whose effects are not yet among these.
    calls: FxHashSet<Item>,
    pub may_fault: bool,
    /// Whether it may end the program, or loop for ever.
    pub may_stop: bool,
    /// Whether it has a jump, which may leave a statement expression.
    pub jumps: bool,
    pub has_label: bool,
}

impl Effects {
    /// Whether doing this before `other` gives the same result, and every fault, of doing it after.
    pub fn may_precede(&self, other: &Effects) -> bool {
        let changes = |writer: &Effects, user: &Effects| {
            let mut used = user.reads.iter().chain(&user.writes);
            used.any(|&used| writer.writes.iter().any(|written| written.overlaps(used)))
        };
        let hides = other.may_fault && (self.may_stop || self.jumps);
        let is_skipped = other.jumps && !self.writes.is_empty();
        !(hides || is_skipped || changes(self, other) || changes(other, self))
    }

    pub fn commutes_with(&self, other: &Effects) -> bool {
        self.may_precede(other) && other.may_precede(self)
    }

    fn add_unknown(&mut self) {
        self.writes.insert(Object::Any);
        self.may_stop = true;
    }

    fn add_callee(&mut self, callee: &Effects) {
        self.reads.extend(&callee.reads);
        self.writes.extend(&callee.writes);
        self.may_stop |= callee.may_stop;
    }
}

/// What has been worked out so far.
#[derive(Default)]
pub struct KnownEffects {
    exposed: Option<FxHashSet<Item>>,
    /// Of each function's own body.
    bodies: FxHashMap<Item, Rc<Effects>>,
    /// Of a call, with all that it calls in turn.
    calls: FxHashMap<Item, Rc<Effects>>,
}

impl Unit {
    /// The operands that an expression evaluates, in the order in which they are lowered. Those of a
    /// statement expression are left out.
    pub(crate) fn operands(&self, expr: ExprId) -> Vec<ExprId> {
        use ExprKind as Kind;
        match self.tast[expr].kind {
            Kind::Member { base: operand, .. }
            | Kind::Unary { operand, .. }
            | Kind::Convert { operand, .. }
            | Kind::VaArg { list: operand }
            | Kind::VaStart { list: operand }
            | Kind::VaEnd { list: operand }
            | Kind::FpClassify { value: operand, .. }
            | Kind::Abs { operand }
            | Kind::ByteSwap { operand }
            | Kind::BitCount { operand, .. }
            | Kind::Prefetch { address: operand, .. }
            | Kind::Alloca { size: operand } => vec![operand],
            Kind::Subscript { base: first, index: second }
            | Kind::Binary { lhs: first, rhs: second, .. }
            | Kind::Assign { rhs: first, lhs: second, .. }
            | Kind::Comma { lhs: first, rhs: second }
            | Kind::VaCopy { dst: first, src: second }
            | Kind::Expect { value: first, hint: second, .. } => vec![first, second],
            Kind::Classify { lhs, rhs, .. } | Kind::Sign { lhs, rhs, .. } => {
                [lhs].into_iter().chain(rhs).collect()
            }
            Kind::Cond { cond, then, otherwise } => vec![cond, then, otherwise],
            Kind::Cast(operand) => [self.lengths(self.tast[expr].ty), vec![operand]].concat(),
            Kind::Call { callee, .. } if self.contracts.clauses.contains_key(&callee) => Vec::new(),
            Kind::Call { callee, args } => [&[callee], &self.tast[args]].concat(),
            Kind::Overflow { args, .. } | Kind::Atomic { args, .. } => self.tast[args].to_vec(),
            Kind::CompoundLiteral(decl) => self.initialisers(decl),
            // The rest evaluate nothing, or are not modelled.
            _ => Vec::new(),
        }
    }

    /// In the order of the members, which is the one that gcc and clang take.
    pub(crate) fn initialisers(&self, decl: DeclId) -> Vec<ExprId> {
        let decl = &self.tast[decl];
        let list = decl.init.filter(|_| decl.duration == StorageDuration::Automatic);
        let mut entries = Vec::from_iter(list.iter().flat_map(|&list| &self.tast[list]));
        entries.sort_by_key(|entry| (entry.offset, entry.bit_offset));
        // A range designator repeats one expression.
        let mut seen = FxHashSet::default();
        entries.into_iter().map(|entry| entry.value).filter(|&it| seen.insert(it)).collect()
    }

    /// The lengths of the variable-length arrays in a type.
    fn lengths(&self, ty: TypeId) -> Vec<ExprId> {
        match self.kind(ty) {
            TypeKind::Array { elem, len: ArrayLen::Variable(id) } => {
                [vec![self.tast.vla_size(id)], self.lengths(elem)].concat()
            }
            TypeKind::Pointer(inner) | TypeKind::Array { elem: inner, .. } => self.lengths(inner),
            _ => Vec::new(),
        }
    }

    /// The array that is indexed, if `base` is one and no mere pointer.
    fn indexed_array(&self, base: ExprId) -> Option<ExprId> {
        match self.tast[base].kind {
            ExprKind::Convert { kind: Conversion::ArrayDecay, operand } => Some(operand),
            _ => None,
        }
    }

    /// The variable that an lvalue is part of, unless it goes through a pointer.
    fn variable(&self, place: ExprId) -> Option<DeclId> {
        match self.tast[place].kind {
            ExprKind::Decl(decl) => Some(decl),
            ExprKind::Member { base, .. } => self.variable(base),
            ExprKind::Subscript { base, .. } => self.variable(self.indexed_array(base)?),
            _ => None,
        }
    }

    fn variables_with_address(&self) -> impl Iterator<Item = DeclId> {
        let base = |expr: ExprId| match self.tast[expr].kind {
            ExprKind::Subscript { base, .. } => Some(base),
            _ => None,
        };
        let indexed: FxHashSet<ExprId> = expressions(self).filter_map(base).collect();
        expressions(self).filter_map(move |expr| match self.tast[expr].kind {
            ExprKind::Unary { op: Unary::AddrOf, operand } => self.variable(operand),
            _ if indexed.contains(&expr) => None,
            _ => self.variable(self.indexed_array(expr)?),
        })
    }
}

impl Linker<'_> {
    /// What an expression does once its operands have their values, if it does more than compute.
    pub fn own_effects(&mut self, unit: UnitId, expr: ExprId) -> Option<Effects> {
        let mut effects = Effects::default();
        self.add_own(unit, expr, &mut effects);
        (effects.may_fault || !effects.reads.is_empty()).then_some(effects)
    }

    /// Whether whole expressions may be evaluated in any order, to the same effect.
    pub fn all_commute(&mut self, unit: UnitId, exprs: &[ExprId]) -> bool {
        let mut earlier = Effects::default();
        exprs.iter().all(|&expr| {
            let mut effects = Effects::default();
            self.add_expression(unit, expr, &mut effects);
            self.resolve_calls(&mut effects);
            let commutes = effects.commutes_with(&earlier);
            earlier.add_callee(&effects);
            earlier.may_fault |= effects.may_fault;
            earlier.jumps |= effects.jumps;
            commutes
        })
    }

    /// Adds what the functions that are called do.
    pub fn resolve_calls(&mut self, effects: &mut Effects) {
        for callee in std::mem::take(&mut effects.calls) {
            effects.add_callee(&self.call_effects(callee));
        }
    }

    fn call_effects(&mut self, function: Item) -> Rc<Effects> {
        if let Some(known) = self.effects.calls.get(&function) {
            return known.clone();
        }
        let mut all = Effects::default();
        let (mut seen, mut pending) = (FxHashSet::from_iter([function]), vec![function]);
        while let Some(next) = pending.pop().filter(|_| !all.writes.contains(&Object::Any)) {
            let known = self.effects.calls.get(&next).cloned();
            let effects = known.unwrap_or_else(|| self.body_effects(next));
            all.add_callee(&effects);
            pending.extend(effects.calls.iter().filter(|&&callee| seen.insert(callee)));
        }
        self.effects.calls.entry(function).or_insert(Rc::new(all)).clone()
    }

    fn body_effects(&mut self, function: Item) -> Rc<Effects> {
        if let Some(known) = self.effects.bodies.get(&function) {
            return known.clone();
        }
        let (unit, decl) = (self.units[function.unit], self.decl(function));
        let mut effects = Effects::default();
        for &param in &unit.tast[decl.params] {
            self.add_declaration(Item { decl: param, ..function }, &mut effects);
        }
        match decl.body.filter(|_| !unit.unread.contains_key(&function.decl)) {
            Some(body) => self.add_statement(function.unit, body, &mut effects),
            None => effects.add_unknown(),
        }
        let outlasts = |it: &Object| !matches!(it, Object::Variable { is_automatic: true, .. });
        effects.reads.retain(outlasts);
        effects.writes.retain(outlasts);
        self.effects.bodies.entry(function).or_insert(Rc::new(effects)).clone()
    }

    fn add_declaration(&mut self, item: Item, effects: &mut Effects) {
        let (unit, decl) = (self.units[item.unit], self.decl(item));
        let lengths = unit.lengths(unit.tast.adjusted_from(item.decl).unwrap_or(decl.ty));
        for expr in lengths.into_iter().chain(unit.initialisers(item.decl)) {
            self.add_expression(item.unit, expr, effects);
        }
        if let Some(cleanup) = decl.cleanup {
            self.add_call(Item { decl: cleanup, ..item }, effects);
        }
    }

    fn add_statement(&mut self, unit: UnitId, statement: StmtId, effects: &mut Effects) {
        let tast = &self.units[unit].tast;
        let (exprs, statements) = match tast[statement] {
            Stmt::Empty | Stmt::Goto(_) | Stmt::Break | Stmt::Continue => (vec![], vec![]),
            Stmt::Error | Stmt::Asm(_) => return effects.add_unknown(),
            Stmt::Expr(expr) | Stmt::IndirectGoto(expr) => (vec![expr], vec![]),
            Stmt::Return(value) => (Vec::from_iter(value), vec![]),
            Stmt::Block(list) => (vec![], tast[list].to_vec()),
            Stmt::Decls(list) => {
                let items = tast[list].iter().map(|&decl| Item { unit, decl });
                return items.for_each(|item| self.add_declaration(item, effects));
            }
            Stmt::If { cond, then, otherwise } => {
                (vec![cond], [then].into_iter().chain(otherwise).collect())
            }
            Stmt::While { cond, body }
            | Stmt::DoWhile { body, cond }
            | Stmt::Switch { cond, body, .. } => (vec![cond], vec![body]),
            Stmt::For { init, cond, step, body } => {
                (cond.into_iter().chain(step).collect(), init.into_iter().chain([body]).collect())
            }
            Stmt::Case { body, .. } | Stmt::Default { body } | Stmt::Label { body, .. } => {
                (vec![], vec![body])
            }
        };
        let may_loop = match tast[statement] {
            Stmt::DoWhile { cond, .. } => {
                self.units[unit].evaluator().integer(cond).ok() != Some(0)
            }
            Stmt::While { .. } | Stmt::For { .. } | Stmt::Label { .. } => true,
            _ => false,
        };
        effects.may_stop |= may_loop && !self.is_model(unit);
        effects.has_label |= matches!(tast[statement], Stmt::Label { .. });
        effects.jumps |= matches!(
            tast[statement],
            Stmt::Goto(_) | Stmt::IndirectGoto(_) | Stmt::Break | Stmt::Continue | Stmt::Return(_)
        );
        exprs.into_iter().for_each(|expr| self.add_expression(unit, expr, effects));
        statements.into_iter().for_each(|inner| self.add_statement(unit, inner, effects));
    }

    fn add_expression(&mut self, unit: UnitId, expr: ExprId, effects: &mut Effects) {
        for operand in self.units[unit].operands(expr) {
            self.add_expression(unit, operand, effects);
        }
        self.add_own(unit, expr, effects);
    }

    fn add_own(&mut self, id: UnitId, expr: ExprId, effects: &mut Effects) {
        use Unary::{PostDec, PostInc, PreDec, PreInc};
        let unit = self.units[id];
        match unit.tast[expr].kind {
            ExprKind::Convert { kind: Conversion::Lvalue, operand } => {
                effects.reads.insert(self.object_at(id, operand));
                if matches!(unit.tast[operand].kind, ExprKind::Decl(_)) {
                    return;
                }
            }
            ExprKind::Assign { lhs: operand, .. }
            | ExprKind::Unary { op: PreInc | PreDec | PostInc | PostDec, operand } => {
                effects.writes.insert(self.object_at(id, operand));
            }
            ExprKind::Call { callee, .. } if unit.contracts.clauses.contains_key(&callee) => {
                effects.reads.insert(Object::Any);
            }
            ExprKind::Call { callee, .. } => match unit.named_function(callee) {
                Some(decl) => self.add_call(Item { unit: id, decl }, effects),
                None => effects.add_unknown(),
            },
            ExprKind::StmtExpr(block) => self.add_statement(id, block, effects),
            ExprKind::VaArg { .. }
            | ExprKind::VaStart { .. }
            | ExprKind::VaCopy { .. }
            | ExprKind::Overflow { .. }
            | ExprKind::Atomic { .. } => _ = effects.writes.insert(Object::Pointee),
            ExprKind::Trap | ExprKind::Unreachable => effects.may_stop = true,
            _ => return,
        }
        effects.may_fault = true;
    }

    fn add_call(&mut self, function: Item, effects: &mut Effects) {
        if let Some(definition) = self.definition(function) {
            effects.calls.insert(definition);
            return;
        }
        let name = self.units[function.unit].name(function.decl);
        match name.strip_prefix("__shapecheck_").filter(|_| self.is_model(function.unit)) {
            Some(
                "malloc" | "malloc_zeroed" | "permanent" | "acquire" | "repeat" | "is_proof"
                | "is_called" | "input" | "input_size" | "unknown" | "unknown_wide" | "approximate"
                | "assumption" | "assert_init" | "assert_apart" | "excuse_leaks",
            ) => {}
            Some("set_errno" | "fails" | "allocation_fails") => {
                let store = self.symbol("__shapecheck_store_errno", DeclKind::Function);
                effects.calls.extend(store.filter(|_| self.observes_errno));
            }
            Some("touch" | "block_size") => _ = effects.reads.insert(Object::Pointee),
            Some("free" | "release" | "discard" | "copy" | "copy_apart" | "fill" | "forget") => {
                effects.writes.insert(Object::Pointee);
            }
            Some("halt" | "assume" | "assertion_fails" | "out_of_bounds") => {
                effects.may_stop = true
            }
            None if name.starts_with("__VERIFIER_nondet_") || name == ASSUME_ALIGNED => {}
            _ => effects.add_unknown(),
        }
    }

    fn object_at(&mut self, unit: UnitId, place: ExprId) -> Object {
        let Some(decl) = self.units[unit].variable(place) else { return Object::Pointee };
        let Some(item) = self.definition(Item { unit, decl }) else { return Object::Any };
        let decl = self.decl(item);
        let is_foreign = decl.linkage == Linkage::External && !self.options.standalone;
        let is_exposed = is_foreign || decl.cleanup.is_some() || self.has_address(item);
        let is_automatic = decl.duration == StorageDuration::Automatic;
        Object::Variable { item, is_automatic, is_exposed }
    }

    /// Whether any unit takes the address of a variable, or of a part of it.
    fn has_address(&mut self, variable: Item) -> bool {
        let exposed = self.effects.exposed.take().unwrap_or_else(|| {
            let items = self.units.iter().enumerate().flat_map(|(id, unit)| {
                unit.variables_with_address().map(move |decl| Item { unit: id, decl })
            });
            items.filter_map(|item| self.definition(item)).collect()
        });
        self.effects.exposed.insert(exposed).contains(&variable)
    }
}
