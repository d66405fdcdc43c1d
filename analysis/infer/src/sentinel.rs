//! Finds trees whose missing children all point to one block. It guarantees nothing.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::TypeId;
use shapecheck_logic::{Block, Expr, Grammar, State, Var};

use super::{HeapGraph, Roles};

/// Two fields of a type, which in a leaf both point to the sentinel.
pub(super) type LeafFields = BTreeMap<Option<TypeId>, [u64; 2]>;

/// The pairs of fields in which several blocks hold one address twice, and which are links elsewhere.
pub(super) fn leaf_fields(graphs: &[HeapGraph]) -> LeafFields {
    let mut found = LeafFields::new();
    for graph in graphs {
        let mut seen = BTreeSet::new();
        for &(node, offsets, address) in &graph.twins {
            let ty = graph.types[node];
            let is_link = |&offset: &u64| {
                let targets = (0..graph.types.len()).filter(|&from| graph.types[from] == ty);
                let targets: Vec<usize> =
                    targets.filter_map(|from| graph.target(from, offset)).collect();
                let is_child = |to: usize| {
                    graph.types[to] == ty
                        && targets.iter().filter(|&&other| other == to).count() == 1
                };
                targets.iter().any(|&to| is_child(to))
            };
            if !seen.insert((ty, offsets, address))
                && !found.contains_key(&ty)
                && offsets.iter().all(is_link)
            {
                found.insert(ty, offsets);
            }
        }
    }
    found.retain(|&ty, &mut offsets| !are_inverses(graphs, ty, offsets));
    found
}

/// In a doubly linked ring too, each node that was the only one has the same address in both fields.
fn are_inverses(graphs: &[HeapGraph], ty: Option<TypeId>, [forth, back]: [u64; 2]) -> bool {
    let (mut edges, mut inverted) = (0, 0);
    for graph in graphs {
        for from in (0..graph.types.len()).filter(|&from| graph.types[from] == ty) {
            if let Some(to) = graph.target(from, forth).filter(|&to| to != from) {
                edges += 1;
                inverted += usize::from(graph.target(to, back) == Some(from));
            }
        }
    }
    2 * inverted > edges
}

/// The graph as it would be with null in place of its sentinels.
pub(super) fn without_sentinels(graph: &HeapGraph, fields: &LeafFields) -> HeapGraph {
    let leaves =
        graph.twins.iter().filter(|twin| fields.get(&graph.types[twin.0]) == Some(&twin.1));
    let sentinels: Vec<usize> = leaves.filter_map(|twin| graph.target(twin.0, twin.1[0])).collect();
    let mut graph = graph.clone();
    graph.edges.retain(|from, to| {
        let is_inner =
            |to: usize| fields.contains_key(&graph.types[from.0]) && sentinels.contains(&to);
        !sentinels.contains(&from.0) && !to.is_some_and(|to| is_inner(to.0))
    });
    graph
}

/// Every tree has a leaf, which names the sentinel whether it is folded or not.
pub(super) fn sentinel_of(
    state: &State,
    ty: Option<TypeId>,
    roles: &Roles,
    grammar: &Grammar,
) -> Option<Expr> {
    let offsets = roles.leaf_fields.get(&ty)?;
    let folded = state
        .preds
        .iter()
        .find(|pred| grammar[pred.def].ty == ty && grammar[pred.def].has_sentinel());
    let in_leaf = |block: &Block| {
        let [left, right] =
            offsets.map(|offset| block.cells.iter().find(|cell| cell.offset == offset));
        let value = &left?.value;
        (block.ty == ty && *value == right?.value && state.address_in(value).is_some())
            .then(|| value.clone())
    };
    folded
        .and_then(|pred| pred.start.last().cloned())
        .or_else(|| state.blocks.iter().find_map(|entry| in_leaf(&entry.1)))
}

/// The sentinels of all the trees in `state`.
pub fn sentinels(state: &State, roles: &Roles, grammar: &Grammar) -> Vec<Var> {
    roles
        .leaf_fields
        .keys()
        .filter_map(|&ty| sentinel_of(state, ty, roles, grammar)?.base())
        .collect()
}
