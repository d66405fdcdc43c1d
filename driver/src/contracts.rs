//! Recognises what the macros of the `shapecheck` crate expand to.

use shapecheck_ir::Text;

use crate::model::{
    BasicBlock, Body, ConstValue, Constant, DefId, Operand, TerminatorKind, Ty, TyKind, ValuePath,
};
use crate::store::Store;

/// The method that `invariant!` defines.
pub const INVARIANT_METHOD: &str = "__shapecheck_invariant";

/// A call of a function of `shapecheck::__private`.
pub struct Marker {
    pub kind: MarkerKind,
    /// The closure that computes the condition, as a type of the body that has the call.
    pub condition: Option<Ty>,
    /// What is promised, in words.
    pub subject: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkerKind {
    Check,
    /// The condition of a branch that holds a `Postcondition`.
    PostconditionFollows,
    Postcondition,
    /// Gives the subject of the invariant that the body computes.
    Invariant,
    /// Only there for type inference, inside the branch of a postcondition.
    Scaffolding,
}

/// The marker that ends the block, if one does.
pub fn marker(store: &Store, body: &Body, block: &BasicBlock) -> Option<Marker> {
    let TerminatorKind::Call { callee, args, .. } = &block.terminator.kind else { return None };
    let callee = body.operand_ty(callee);
    let TyKind::FnItem(ValuePath::Item { def, args: types }) = callee.kind() else { return None };
    let kind = match store.path(*def).strip_prefix("shapecheck::__private::")? {
        "check" => MarkerKind::Check,
        "postcondition_follows" => MarkerKind::PostconditionFollows,
        "postcondition" => MarkerKind::Postcondition,
        "invariant" => MarkerKind::Invariant,
        "never" | "value_of" => MarkerKind::Scaffolding,
        _ => return None,
    };
    let subject = args.iter().find_map(|arg| match arg {
        // `stringify!` breaks long lines.
        Operand::Const(Constant { value: ConstValue::Bytes(bytes), .. }) => {
            let text = String::from_utf8_lossy(bytes);
            Some(text.split_whitespace().collect::<Vec<_>>().join(" ").into())
        }
        _ => None,
    });
    let has_condition = matches!(kind, MarkerKind::Check | MarkerKind::Postcondition);
    Some(Marker { kind, condition: types.last().filter(|_| has_condition).cloned(), subject })
}

pub fn markers<'a>(store: &'a Store, body: &'a Body) -> impl Iterator<Item = Marker> + 'a {
    body.blocks.iter().filter_map(move |block| marker(store, body, block))
}

pub fn is_invariant(store: &Store, def: DefId) -> bool {
    store.short_name(def) == INVARIANT_METHOD
}

/// The function's name in the report.
pub fn shown_name(store: &Store, def: DefId) -> String {
    store.function_name(def).replace(INVARIANT_METHOD, "invariant!")
}

/// The bodies that compute the conditions of the contracts in `def`.
pub fn conditions(store: &Store, def: DefId) -> Vec<DefId> {
    if is_invariant(store, def) {
        return vec![def];
    }
    let Ok(body) = store.body(def) else { return Vec::new() };
    let closure = |marker: Marker| match marker.condition?.kind() {
        TyKind::Closure { def, .. } => Some(*def),
        _ => None,
    };
    markers(store, &body).filter_map(closure).collect()
}
