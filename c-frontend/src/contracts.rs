//! Finds the contracts of a unit, in the form that `shapecheck.h` gives them, and rejects those that
//! are malformed.
//!
//! No build runs a contract, so one that had an effect would make the proof speak of another program.

use rucc_ast::UnaryOp;
use rucc_diag::Span;
use rucc_sema::{DeclId, DeclKind, ExprId, ExprKind, Stmt, StmtId, StorageDuration};
use rucc_types::TypeId;
use rustc_hash::FxHashMap;

use crate::Unit;

/// What `SHAPECHECK_CONTRACT` puts before a function's name.
const ATTACHED_PREFIX: &str = "shapecheck_contract_of_";

#[derive(Default)]
pub struct Contracts {
    /// By the callee of the call that each expands to.
    pub clauses: FxHashMap<ExprId, Clause>,
    /// The block of contracts for a function, which is the body of another.
    pub attached: FxHashMap<DeclId, DeclId>,
}

pub struct Clause {
    pub subject: String,
    pub condition: ExprId,
    pub span: Span,
    pub is_postcondition: bool,
    /// The variable that names the returned value.
    pub result: Option<DeclId>,
    /// The other automatic variables that the condition mentions.
    pub variables: Vec<DeclId>,
}

impl Contracts {
    /// An error names the place and the cause.
    pub fn find(unit: &Unit) -> Result<Contracts, String> {
        let mut contracts = Contracts::default();
        if !unit.map.macros.contains_key(b"SHAPECHECK_H".as_slice()) {
            return Ok(contracts);
        }
        for statement in statements(unit) {
            let Stmt::Block(list) = unit.tast[statement] else { continue };
            if let [first, second] = unit.tast[list]
                && let (Stmt::Decls(decls), Stmt::Expr(call)) =
                    (unit.tast[first], unit.tast[second])
                && let Some(("on_result", callee, clause)) = clause(unit, call)
                && let [result] = unit.tast[decls]
                && unit.tast[result].init.is_none()
            {
                contracts.clauses.insert(callee, Clause { result: Some(result), ..clause });
            }
        }
        for call in expressions(unit) {
            let Some((kind, callee, clause)) = clause(unit, call) else { continue };
            let clause = contracts.clauses.entry(callee).or_insert(clause);
            if kind == "on_result" && clause.result.is_none() {
                let cause =
                    "`SHAPECHECK_ENSURES_RESULT` starts with a declaration, such as `int result`";
                return Err(at(unit, clause.span, cause));
            }
            collect_variables(unit, clause)?;
        }
        for &decl in unit.tast.top_level() {
            if let Some(name) = unit.name(decl).strip_prefix(ATTACHED_PREFIX) {
                let function = attachment(unit, decl, name)?;
                contracts.check_block(unit, decl)?;
                contracts.attached.insert(function, decl);
            }
        }
        let mut clauses: Vec<_> = contracts.clauses.values().collect();
        clauses.sort_by_key(|clause| clause.span.lo);
        clauses.into_iter().try_for_each(|clause| contracts.check_result(unit, clause))?;
        Ok(contracts)
    }

    pub fn is_block(&self, decl: DeclId) -> bool {
        self.attached.values().any(|&block| block == decl)
    }

    /// A block of contracts may also have `if`, and declarations that only read.
    fn check_block(&self, unit: &Unit, block: DeclId) -> Result<(), String> {
        let Some(body) = unit.tast[block].body else { return Ok(()) };
        let body = unit.tast.stmt_span(body);
        let is_inside = |span: Span| {
            holds(body, span) && !self.clauses.values().any(|clause| holds(clause.span, span))
        };
        let is_allowed = |statement| match unit.tast[statement] {
            Stmt::Empty | Stmt::Expr(_) | Stmt::Block(_) | Stmt::If { .. } => true,
            Stmt::Decls(decls) => {
                unit.tast[decls].iter().all(|&it| unit.tast[it].cleanup.is_none())
            }
            // That of `SHAPECHECK_ENSURES_RESULT`.
            Stmt::DoWhile { cond, .. } => unit.evaluator().integer(cond).is_ok_and(|it| it == 0),
            _ => false,
        };
        let statements =
            statements(unit).filter(|&it| !is_allowed(it)).map(|it| unit.tast.stmt_span(it));
        let has_effect = |&expr: &ExprId| {
            !is_pure(unit, expr) || matches!(unit.tast[expr].kind, ExprKind::Call { .. })
        };
        let effects = expressions(unit).filter(has_effect).map(|it| unit.tast.expr_span(it));
        let cause = "a `SHAPECHECK_CONTRACT` holds only contracts, `if`, and declarations that call nothing";
        let first = statements.chain(effects).find(|&span| is_inside(span));
        first.map_or(Ok(()), |span| Err(at(unit, span, cause)))
    }

    fn check_result(&self, unit: &Unit, clause: &Clause) -> Result<(), String> {
        let Some(result) = clause.result else { return Ok(()) };
        let holds_clause = |decl: DeclId| {
            unit.tast[decl].body.is_some_and(|body| holds(unit.tast.stmt_span(body), clause.span))
        };
        let attached = self.attached.iter().find(|&(_, &block)| holds_clause(block));
        let function = (attached.map(|(&function, _)| function))
            .or_else(|| unit.tast.top_level().iter().copied().find(|&decl| holds_clause(decl)));
        let Some(function) = function else { return Ok(()) };
        let (declared, name) = (unit.tast[result].ty, unit.name(function));
        match unit.signature(unit.tast[function].ty) {
            Some(signature) if !is_same(unit, signature.ret, declared) => {
                let (returned, declared) = (unit.spell(signature.ret), unit.spell(declared));
                let cause = format!("`{name}` returns `{returned}`, not `{declared}`");
                Err(at(unit, clause.span, &cause))
            }
            _ => Ok(()),
        }
    }
}

/// The kind, callee and content of a call that a contract expands to.
fn clause(unit: &Unit, call: ExprId) -> Option<(&str, ExprId, Clause)> {
    let ExprKind::Call { callee, args } = unit.tast[call].kind else { return None };
    let unconverted = |mut expr: ExprId| {
        while let ExprKind::Convert { operand, .. } = unit.tast[expr].kind {
            expr = operand;
        }
        unit.tast[expr].kind
    };
    let (ExprKind::Decl(function), &[subject, condition]) = (unconverted(callee), &unit.tast[args])
    else {
        return None;
    };
    let kind = unit.name(function).strip_prefix("__shapecheck_")?;
    let (ExprKind::Str(subject), "now" | "on_return" | "on_result") = (unconverted(subject), kind)
    else {
        return None;
    };
    let clause = Clause {
        subject: unit.string(subject),
        condition,
        span: unit.tast.expr_span(call),
        is_postcondition: kind != "now",
        result: None,
        variables: Vec::new(),
    };
    Some((kind, callee, clause))
}

fn collect_variables(unit: &Unit, clause: &mut Clause) -> Result<(), String> {
    for expr in expressions(unit).filter(|&expr| holds(clause.span, unit.tast.expr_span(expr))) {
        if !is_pure(unit, expr) {
            let cause = format!("{} has a side effect; no build would run it", clause.subject);
            return Err(at(unit, clause.span, &cause));
        }
        if let ExprKind::Decl(decl) = unit.tast[expr].kind
            && unit.tast[decl].kind == DeclKind::Object
            && unit.tast[decl].duration == StorageDuration::Automatic
            && clause.result != Some(decl)
            && !clause.variables.contains(&decl)
        {
            clause.variables.push(decl);
        }
    }
    Ok(())
}

/// Whether the outermost operation leaves every variable as it is. Callees are for the analysis
/// to judge. A statement expression could jump out of the condition.
fn is_pure(unit: &Unit, expr: ExprId) -> bool {
    use UnaryOp::{PostDec, PostInc, PreDec, PreInc};
    !matches!(
        unit.tast[expr].kind,
        ExprKind::Assign { .. }
            | ExprKind::Unary { op: PreInc | PreDec | PostInc | PostDec, .. }
            | ExprKind::StmtExpr(_)
            | ExprKind::VaArg { .. }
            | ExprKind::VaStart { .. }
            | ExprKind::VaCopy { .. }
            | ExprKind::Atomic { .. }
            | ExprKind::Overflow { stores: true, .. }
            | ExprKind::Trap
    )
}

/// The function that a block of contracts is for.
fn attachment(unit: &Unit, block: DeclId, name: &str) -> Result<DeclId, String> {
    let fail = |cause: String| Err(at(unit, unit.tast.decl_span(block), &cause));
    let mut decls = unit.tast.top_level().iter().copied();
    let Some(function) = decls.find(|&it| unit.tast[it].body.is_some() && unit.name(it) == name)
    else {
        let file = unit.map.files[0].path.file_name().unwrap_or_default().to_string_lossy();
        return fail(format!("there are contracts for `{name}`, which `{file}` does not define"));
    };
    if unit.tast[block].body.is_none() {
        return fail(format!("`SHAPECHECK_CONTRACT({name})` has no block of contracts"));
    }
    let types = |decl: DeclId| unit.tast[unit.tast[decl].params].iter().map(|&it| unit.tast[it].ty);
    let is_alike = types(function).count() == types(block).count()
        && types(function).zip(types(block)).all(|(left, right)| is_same(unit, left, right));
    if !is_alike {
        let spell = |decl| types(decl).map(|ty| unit.spell(ty)).collect::<Vec<_>>().join(", ");
        let (takes, written) = (spell(function), spell(block));
        return fail(format!("`{name}` takes `({takes})`, but its contracts take `({written})`"));
    }
    Ok(function)
}

/// Qualifiers on the variable itself do not count.
fn is_same(unit: &Unit, left: TypeId, right: TypeId) -> bool {
    let compatible = |left, right| rucc_types::compatible(&unit.types, left, right);
    let is_pointer = |ty| matches!(unit.kind(ty), rucc_types::TypeKind::Pointer(_));
    match (unit.pointee(left), unit.pointee(right)) {
        (Some(to_left), Some(to_right)) if is_pointer(left) && is_pointer(right) => {
            compatible(to_left, to_right)
        }
        _ => compatible(left, right) || unit.kind(left) == unit.kind(right),
    }
}

pub fn holds(outer: Span, inner: Span) -> bool {
    !inner.is_dummy() && (outer.lo..outer.hi).contains(&inner.lo)
}

pub fn expressions(unit: &Unit) -> impl Iterator<Item = ExprId> {
    (0..unit.tast.counts().exprs).map(ExprId::from_usize)
}

fn statements(unit: &Unit) -> impl Iterator<Item = StmtId> {
    (0..unit.tast.counts().stmts).map(StmtId::from_usize)
}

fn at(unit: &Unit, span: Span, cause: &str) -> String {
    let (file, line) = unit.map.line_of(span.lo);
    let name = unit.map.files[file].path.file_name().unwrap_or_default().to_string_lossy();
    format!("{name}:{line}: {cause}")
}
