//! Finds the calls in a body that get nothing of the memory which its arguments reach, as when
//! `clone` starts a new value with a private constructor.

use std::collections::BTreeSet;

use crate::model::{
    Body, DefId, Local, Operand, Place, Rvalue, StatementKind, TerminatorKind, Ty, TyKind,
    ValuePath,
};
use crate::store::Store;

/// The functions that the body only ever calls, and only with such values. Numbers count as such,
/// so the caller must rule out code that makes a pointer from one.
pub fn fresh_callees(store: &Store, body: &Body) -> BTreeSet<DefId> {
    let carriers = |places: Vec<&Place>| -> Vec<Local> {
        let carrying = places.into_iter().filter(|place| may_point(store, &body.place_ty(place)));
        carrying.map(|place| place.local).collect()
    };
    // Pointers may pass either way between the locals of one group.
    let (mut groups, mut calls, mut operands) = (Vec::new(), Vec::new(), Vec::new());
    for block in &body.blocks {
        for statement in &block.statements {
            let StatementKind::Assign(dest, value) = &statement.kind else { continue };
            let mut group = carriers(vec![dest]);
            if let Rvalue::Ref { place, .. } | Rvalue::RawPtr { place, .. } = value {
                group.push(place.local);
            }
            group.extend(carriers(places(value.operands())));
            groups.push(group);
            operands.extend(value.operands());
        }
        if let TerminatorKind::Call { callee, args, dest, .. } = &block.terminator.kind {
            let group = carriers([places(args.iter().chain([callee])), vec![dest]].concat());
            if let TyKind::FnItem(ValuePath::Item { def, .. }) = body.operand_ty(callee).kind() {
                calls.push((*def, group.clone()));
            }
            groups.push(group);
            operands.extend(args);
        }
    }
    let is_function = |ty: Ty| ty.any(&mut |part| matches!(part.kind(), TyKind::FnItem(_)));
    if operands.into_iter().any(|operand| is_function(body.operand_ty(operand))) {
        return BTreeSet::new();
    }

    let mut shared: BTreeSet<Local> = (1..=body.arg_count).collect();
    let touches = |group: &[Local], shared: &BTreeSet<Local>| {
        group.iter().any(|local| shared.contains(local))
    };
    while let Some(position) = groups.iter().position(|group| touches(group, &shared)) {
        shared.extend(groups.swap_remove(position));
    }
    let is_fresh =
        |def: &DefId| calls.iter().all(|(callee, group)| callee != def || !touches(group, &shared));
    calls.iter().map(|(def, _)| *def).filter(is_fresh).collect()
}

/// Whether a value can lead to the crate's own memory. One of a type parameter is the caller's.
fn may_point(store: &Store, ty: &Ty) -> bool {
    ty.any(&mut |part| match part.kind() {
        TyKind::Adt { def, .. } => *def != store.std_type("num::NonZero"),
        TyKind::Bool | TyKind::Int(_) | TyKind::Tuple(_) | TyKind::Param { .. } => false,
        _ => true,
    })
}

fn places<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> Vec<&'a Place> {
    operands.into_iter().filter_map(Operand::place).collect()
}
