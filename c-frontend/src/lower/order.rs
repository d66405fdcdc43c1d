//! Lowers every order of evaluation that can matter.
//!
//! A full expression is a set of steps, its reads, writes and calls, which C orders only in part. The
//! steps whose order matters are lowered ahead of the rest, with a block for each set of them that may
//! be done, and a choice wherever no one step can safely go next. Their values are then remembered.

use std::collections::BTreeSet;
use std::ops::Range;

use rucc_ast::BinaryOp as Operator;
use rucc_sema::{ExprId, ExprKind};
use rucc_types::TypeId;
use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{ChoiceKind, Op, Operand, Terminator};

use super::{Lowerer, Value};
use crate::effects::Effects;

/// How many copies of its steps one expression may need, besides the first of each.
const MOST_COPIES: usize = 512;

/// What holds for all the steps of an operand.
#[derive(Clone, Default)]
struct Context {
    /// The steps that come first.
    after: Vec<Range<usize>>,
    /// The conditions under which it is evaluated, outermost first, with the truth that each must have.
    guards: Vec<(ExprId, bool)>,
}

struct Step {
    expr: ExprId,
    /// The type of the expression that it is an operand of.
    used_as: TypeId,
    effects: Effects,
    context: Context,
}

/// Each comes after those that it needs.
#[derive(Default)]
struct Steps {
    all: Vec<Step>,
    seen: FxHashSet<ExprId>,
}

type Done = BTreeSet<usize>;

impl Steps {
    fn before(&self, step: usize) -> impl Iterator<Item = usize> {
        self.all[step].context.after.iter().cloned().flatten()
    }

    /// Whether both may be evaluated, and in either order.
    fn are_unordered(&self, a: usize, b: usize) -> bool {
        let (first, last) = (&self.all[a.min(b)].context, &self.all[a.max(b)].context);
        a != b
            && !last.after.iter().any(|range| range.contains(&a.min(b)))
            && !first.guards.iter().any(|&(cond, truth)| last.guards.contains(&(cond, !truth)))
    }

    fn may_precede(&self, a: usize, b: usize) -> bool {
        self.all[a].effects.may_precede(&self.all[b].effects)
    }

    /// The steps of `wanted` that must each be tried next.
    fn next(&self, wanted: &Done, done: &Done) -> Vec<usize> {
        let left = || wanted.difference(done).copied();
        let ready = || left().filter(|&step| self.before(step).all(|it| done.contains(&it)));
        let is_safe = |&step: &usize| {
            left().all(|other| !self.are_unordered(step, other) || self.may_precede(step, other))
        };
        ready().find(is_safe).map_or_else(|| ready().collect(), |step| vec![step])
    }

    /// Each set that may be done, smallest first, with the steps that may follow it.
    fn schedule(&self, wanted: &Done) -> Option<Vec<(Done, Vec<usize>)>> {
        let (mut schedule, mut copies) = (Vec::new(), 0);
        let mut level = BTreeSet::from([Done::new()]);
        for _ in wanted {
            for done in std::mem::take(&mut level) {
                let next = self.next(wanted, &done);
                level.extend(next.iter().map(|&step| with(&done, step)));
                copies += next.len();
                (copies <= wanted.len() + MOST_COPIES).then_some(())?;
                schedule.push((done, next));
            }
        }
        Some(schedule)
    }
}

fn with(done: &Done, step: usize) -> Done {
    done.iter().copied().chain([step]).collect()
}

impl Lowerer<'_, '_> {
    /// The value of an expression that is no operand of another.
    pub fn value_in_any_order(&mut self, expr: ExprId) -> Value {
        self.is_ordered = true;
        let mut steps = Steps::default();
        // The models mean the order in which they are lowered.
        if !self.linker.is_model(self.unit_id) {
            self.collect(expr, self.ty(expr), &Context::default(), &mut steps);
        }
        let wanted = self.contested(&mut steps);
        if !wanted.is_empty() {
            self.at(expr, |this| this.lower_orders(&steps, &wanted));
        }
        let value = self.value(expr);
        for &step in &wanted {
            self.evaluated.remove(&steps.all[step].expr);
        }
        self.is_ordered = false;
        value
    }

    fn collect(&mut self, expr: ExprId, used_as: TypeId, context: &Context, steps: &mut Steps) {
        if self.evaluated.contains_key(&expr) || !steps.seen.insert(expr) {
            return;
        }
        let (start, kind) = (steps.all.len(), self.tast[expr].kind);
        for (index, operand) in self.unit.operands(expr).into_iter().enumerate() {
            let guard = match kind {
                ExprKind::Binary { op: Operator::LogAnd, lhs, .. } => Some((lhs, true)),
                ExprKind::Binary { op: Operator::LogOr, lhs, .. } => Some((lhs, false)),
                ExprKind::Cond { cond, .. } => Some((cond, index == 1)),
                _ => None,
            };
            let is_sequenced = guard.is_some()
                || matches!(kind, ExprKind::Comma { .. } | ExprKind::CompoundLiteral(_));
            if is_sequenced && index > 0 {
                let mut inner = context.clone();
                inner.after.push(start..steps.all.len());
                inner.guards.extend(guard);
                self.collect(operand, self.ty(expr), &inner, steps);
            } else {
                self.collect(operand, self.ty(expr), context, steps);
            }
        }
        if let Some(effects) = self.linker.own_effects(self.unit_id, expr) {
            let mut context = context.clone();
            context.after.push(start..steps.all.len());
            steps.all.push(Step { expr, used_as, effects, context });
        }
    }

    /// The steps whose order matters, and all that come before those.
    fn contested(&mut self, steps: &mut Steps) -> Done {
        let written: FxHashSet<_> =
            steps.all.iter().flat_map(|step| &step.effects.writes).copied().collect();
        let may_matter = |&step: &usize| {
            let effects = &steps.all[step].effects;
            effects.may_fault
                || effects.reads.iter().any(|it| !it.is_private() || written.contains(it))
        };
        let candidates: Vec<usize> = (0..steps.all.len()).filter(may_matter).collect();
        let mut wanted = Done::new();
        for (index, &a) in candidates.iter().enumerate() {
            for &b in &candidates[..index] {
                if !steps.are_unordered(a, b) {
                    continue;
                }
                self.linker.resolve_calls(&mut steps.all[a].effects);
                self.linker.resolve_calls(&mut steps.all[b].effects);
                if !steps.all[a].effects.commutes_with(&steps.all[b].effects) {
                    wanted.extend([a, b]);
                }
            }
        }
        wanted.iter().flat_map(|&step| steps.before(step).chain([step])).collect()
    }

    fn lower_orders(&mut self, steps: &Steps, wanted: &Done) {
        // A label can be in one place only.
        let has_label = wanted.iter().any(|&step| steps.all[step].effects.has_label);
        let Some(schedule) = steps.schedule(wanted).filter(|_| !has_label) else {
            let reason = "an expression has too many orders of evaluation that may matter";
            return self.builder.terminate(Terminator::Unsupported(reason.into()));
        };
        let results: FxHashMap<ExprId, Value> = (wanted.iter().map(|&step| steps.all[step].expr))
            .map(|expr| (expr, self.destination(self.ty(expr))))
            .collect();
        let known = self.evaluated.clone();
        let mut blocks = FxHashMap::from_iter([(Done::new(), self.builder.current())]);
        for (done, next) in schedule {
            let targets: Vec<_> = next.iter().map(|_| self.builder.block()).collect();
            self.builder.switch_to(blocks[&done]);
            self.builder.terminate(match targets[..] {
                [only] => Terminator::Jump(only),
                _ => Terminator::Choice { kind: ChoiceKind::Even, targets: targets.clone() },
            });
            for (step, target) in next.into_iter().zip(targets) {
                let end = *blocks.entry(with(&done, step)).or_insert_with(|| self.builder.block());
                let values = done.iter().map(|&it| steps.all[it].expr);
                self.evaluated.extend(values.map(|expr| (expr, results[&expr].clone())));
                self.builder.switch_to(target);
                self.lower_step(&steps.all[step], &results[&steps.all[step].expr]);
                self.builder.jump(end);
                self.evaluated.clone_from(&known);
            }
        }
        self.builder.switch_to(blocks[wanted]);
        self.evaluated.extend(results);
    }

    fn lower_step(&mut self, step: &Step, result: &Value) {
        let (ty, end) = (self.ty(step.expr), self.builder.block());
        if let Value::Scalar(Operand::Reg(dest)) = *result {
            self.builder.emit(Op::Assign { dest, value: Operand::Uninit });
        }
        for &(cond, truth) in &step.context.guards {
            let next = self.builder.block();
            let (yes, no) = if truth { (next, end) } else { (end, next) };
            self.branch_on(cond, yes, no);
            self.builder.switch_to(next);
        }
        if let Value::Scalar(Operand::Reg(dest)) = *result {
            let value = match self.filled_allocation(step.expr, step.used_as) {
                Some(block) => block,
                None if self.unit.signature(ty).is_some() => self.function_pointer(step.expr),
                None => self.scalar(step.expr),
            };
            self.builder.emit(Op::Assign { dest, value });
        } else {
            self.at(step.expr, |this| this.deliver(result, step.expr, ty));
        }
        self.builder.jump(end);
        self.builder.switch_to(end);
    }
}
