//! Finds the functions that are there only for contracts.

use rucc_sema::{DeclId, DeclKind, ExprKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::contracts::{expressions, holds};
use crate::link::{Item, Linker};

/// What mentions a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum User {
    Contract,
    Function(Item),
    Initialiser,
}

impl Linker<'_> {
    /// The definitions that conditions lead to, and that no other code does. Notes all that they lead to.
    pub fn checkers(&mut self) -> FxHashSet<Item> {
        if self.units.iter().all(|unit| unit.contracts.clauses.is_empty()) {
            return FxHashSet::default();
        }
        let mentions = self.mentions();
        let reach = |mut pending: Vec<User>| {
            let mut reached = FxHashSet::default();
            while let Some(user) = pending.pop() {
                let new =
                    mentions.get(&user).into_iter().flatten().filter(|&&it| reached.insert(it));
                pending.extend(new.map(|&item| User::Function(item)));
            }
            reached
        };
        let mut checkers = reach(vec![User::Contract]);
        self.in_contracts.clone_from(&checkers);
        // The rest of the program names these.
        for symbol in self.program.functions.values().filter_map(|it| it.symbol.as_deref()) {
            if let Some(item) = self.symbol(symbol, DeclKind::Function) {
                checkers.remove(&item);
            }
        }
        let is_other = |user: &User| match user {
            User::Contract => false,
            User::Function(item) => !checkers.contains(item),
            User::Initialiser => true,
        };
        &checkers - &reach(mentions.keys().copied().filter(is_other).collect())
    }

    fn mentions(&self) -> FxHashMap<User, Vec<Item>> {
        let mut mentions = FxHashMap::<_, Vec<_>>::default();
        for (id, unit) in self.units.iter().enumerate() {
            let body = |&decl: &DeclId| Some((unit.tast.stmt_span(unit.tast[decl].body?), decl));
            let mut bodies: Vec<_> = unit.tast.top_level().iter().filter_map(body).collect();
            bodies.sort_by_key(|(span, _)| span.lo);
            for expr in expressions(unit) {
                let ExprKind::Decl(decl) = unit.tast[expr].kind else { continue };
                let is_function = unit.tast[decl].kind == DeclKind::Function;
                let callee = is_function.then(|| self.definition(Item { unit: id, decl }));
                let Some(callee) = callee.flatten() else { continue };
                let span = unit.tast.expr_span(expr);
                let before = &bodies[..bodies.partition_point(|(body, _)| body.lo <= span.lo)];
                let user = match before.last().filter(|(body, _)| holds(*body, span)) {
                    _ if unit.contracts.clauses.values().any(|it| holds(it.span, span)) => {
                        User::Contract
                    }
                    Some(&(_, decl)) => User::Function(Item { unit: id, decl }),
                    None => User::Initialiser,
                };
                mentions.entry(user).or_default().push(callee);
            }
        }
        mentions
    }
}
