//! Guesses which methods write to nothing that they are given by `&`, as `clone` only fills a new buffer.
//!
//! It guarantees nothing. The proof of such a method runs on frozen memory, and fails at a write there.

use std::collections::BTreeSet;

use super::sharing::Question;
use super::{Api, Entry, mutability};
use crate::model::{
    Body, DefId, ItemKind, Local, Operand, Place, Rvalue, StatementKind, TerminatorKind, Ty, TyKind,
};
use crate::store::Store;

type Arguments = Option<BTreeSet<Local>>;

impl Api<'_> {
    /// Whether the function is an entry that is taken to leave its arguments as they are, though it writes.
    pub fn is_presumed_reader(&self, def: DefId) -> bool {
        self.remember(Question::IsPresumedReader, def, || {
            let Some(entry) = self.entries.iter().find(|entry| entry.def == def) else {
                return false;
            };
            let inputs = (1..).zip(&entry.signature.inputs);
            let shared = inputs.filter(|it| mutability(it.1) == Some(false)).map(|it| it.0);
            self.can_be_frozen(entry)
                && !self.safe_callers.contains_key(&def)
                && (self.graph.reach([def], |it| !self.is_exclusive(it)).into_iter())
                    .any(|it| self.graph.effects(it).mutates)
                && !self.finds_memory(def)
                && !self.writes_through(def, Some(shared.collect()), &mut BTreeSet::new())
        })
    }

    /// Whether it is given some value by `&`, and nothing goes on borrowing that when it returns.
    fn can_be_frozen(&self, Entry { signature, subjects, .. }: &Entry) -> bool {
        let is_subject = |(position, input): (usize, &Ty)| {
            !input.any(&mut |part| self.is_abstract(part))
                || subjects.iter().any(|&(at, adt)| at == position && !self.has_lifetimes(adt))
        };
        let borrows = signature.output.any(&mut |part| {
            mutability(part).is_some()
                || super::adt_of(part).is_some_and(|adt| self.has_lifetimes(adt))
        });
        subjects.iter().any(|it| mutability(&signature.inputs[it.0]) == Some(false))
            && signature.inputs.iter().enumerate().all(is_subject)
            && !borrows
    }

    /// Whether it may come by memory that it was not given.
    pub fn finds_memory(&self, function: DefId) -> bool {
        self.graph.reach([function], |_| true).into_iter().any(|def| {
            let effects = self.graph.effects(def);
            effects.calls_foreign
                || effects.is_partly_unread
                || matches!(&self.store.item(def).kind, ItemKind::Static(own) if own.mutable || self.shows_cell(&own.ty))
        })
    }

    /// Through these arguments, or else any.
    fn writes_through(
        &self,
        def: DefId,
        arguments: Arguments,
        seen: &mut BTreeSet<(DefId, Arguments)>,
    ) -> bool {
        let Ok(body) = self.store.body(def) else { return true };
        let arguments = arguments.unwrap_or_else(|| (1..=body.arg_count).collect());
        let (effects, derived) =
            (self.graph.effects(def), derived_from(self.store, &body, arguments));
        let is_writer = |&callee: &DefId| {
            let given: Arguments = effects.passed.get(&callee).map(|passed| {
                passed.iter().filter(|it| derived.contains(&it.1)).map(|it| 1 + it.0).collect()
            });
            given.as_ref().is_none_or(|it| !it.is_empty())
                && !self.is_exclusive(callee)
                && seen.insert((callee, given.clone()))
                && self.writes_through(callee, given, seen)
        };
        !effects.written.is_disjoint(&derived) || effects.callees.iter().any(is_writer)
    }
}

/// The locals that seem to point into what the given ones reach.
fn derived_from(store: &Store, body: &Body, mut derived: BTreeSet<Local>) -> BTreeSet<Local> {
    let mut flows: Vec<(&Place, Vec<Local>)> = Vec::new();
    let carriers = |operands: Vec<&Operand>| -> Vec<Local> {
        let places = operands.into_iter().filter_map(Operand::place);
        places.filter(|it| may_point(store, &body.place_ty(it))).map(|it| it.local).collect()
    };
    for block in &body.blocks {
        for statement in &block.statements {
            flows.extend(match &statement.kind {
                StatementKind::Assign(
                    dest,
                    Rvalue::Ref { place, .. } | Rvalue::RawPtr { place, .. },
                ) => Some((dest, vec![place.local])),
                StatementKind::Assign(dest, value) => {
                    Some((dest, carriers(value.operands().into_iter().collect())))
                }
                _ => None,
            });
        }
        if let TerminatorKind::Call { args, dest, .. } = &block.terminator.kind {
            flows.push((dest, carriers(args.iter().collect())));
        }
    }
    flows.retain(|flow| may_point(store, &body.place_ty(flow.0)));
    while let Some(at) = flows.iter().position(|it| it.1.iter().any(|from| derived.contains(from)))
    {
        derived.insert(flows.swap_remove(at).0.local);
    }
    derived
}

/// Whether a value can lead to the crate's own memory. One of a type parameter is the caller's.
fn may_point(store: &Store, ty: &Ty) -> bool {
    !matches!(ty.kind(), TyKind::Projection { .. })
        && ty.any(&mut |part| match part.kind() {
            TyKind::Adt { def, .. } => *def != store.std_type("num::NonZero"),
            TyKind::Bool | TyKind::Int(_) | TyKind::Tuple(_) | TyKind::Param { .. } => false,
            _ => true,
        })
}
