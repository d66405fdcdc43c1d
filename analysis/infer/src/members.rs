//! Guesses which fields are member pointers, and turns pointers to known blocks into such. It
//! guarantees nothing.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::TypeId;
use shapecheck_logic::{Atom, Bound, Cell, Expr, Group, Name, Range, SetParameter, State, Var};

use super::roles::{Field, FieldRole};
use super::{HeapGraph, Roles};

/// How many neighbours must point to different blocks of one structure.
const LEAST_EVIDENCE: u32 = 3;

/// The fields that, from one block of a structure to the next, point to different blocks of another,
/// or of the same. A field that leads to a structure of its own does not, nor does a shared one.
pub(super) fn member_fields(graphs: &[HeapGraph], roles: &Roles) -> BTreeSet<Field> {
    let mut counts: BTreeMap<Field, (u32, u32)> = BTreeMap::new();
    for graph in graphs {
        let is_link = |from: usize, offset: u64, to: usize| {
            graph.types[from] == graph.types[to]
                && roles.of(graph.types[from], offset).is_some_and(|role| role.lane().is_some())
        };
        let edges =
            graph.edges.iter().filter_map(|(&(from, offset), to)| Some((from, offset, (*to)?.0)));
        let links: Vec<_> =
            edges.clone().filter(|&(from, offset, to)| is_link(from, offset, to)).collect();
        let mut structure: Vec<usize> = (0..graph.types.len()).collect();
        for &(from, _, to) in &links {
            let (kept, merged) = (structure[from], structure[to]);
            structure.iter_mut().filter(|own| **own == merged).for_each(|own| *own = kept);
        }
        for (from, offset, to) in edges {
            // The head of an empty ring points to itself.
            if to == from
                || !matches!(
                    roles.of(graph.types[from], offset),
                    Some(FieldRole::Shared | FieldRole::Owns)
                )
            {
                continue;
            }
            for other in links
                .iter()
                .filter(|link| link.0 == from)
                .filter_map(|link| graph.target(link.2, offset).filter(|&other| other != link.2))
            {
                let count = counts.entry((graph.types[from], offset)).or_default();
                *count = (
                    count.0 + u32::from(other != to && structure[other] == structure[to]),
                    count.1 + 1,
                );
            }
        }
    }
    counts
        .into_iter()
        .filter(|(_, (varied, all))| *varied >= LEAST_EVIDENCE && varied * 12 > *all)
        .map(|entry| entry.0)
        .collect()
}

/// The blocks that the member fields of `block` point to, if it is known which.
pub(super) fn known_targets<'a>(
    state: &'a State,
    ty: Option<TypeId>,
    cells: &'a [Cell],
    roles: &'a Roles,
) -> impl Iterator<Item = (u64, Var)> + 'a {
    let members =
        cells.iter().filter(move |cell| roles.of(ty, cell.offset) == Some(&FieldRole::Member));
    members
        .filter_map(|cell| Some((cell.offset, cell.value.base()?)))
        .filter(|target| state.numbers.is_address(target.1) && !state.is_member(target.1))
}

/// Forgets which block each member field points to, unless registers point to both.
pub(super) fn loosen(state: &mut State, roles: &Roles) {
    let is_held = |state: &State, var: Var| {
        state.roots.iter().any(|root| matches!(root.name, Name::Reg(_)) && root.value.mentions(var))
    };
    for index in 0..state.blocks.len() {
        let (own, block) = &state.blocks[index];
        let (own, ty) = (*own, block.ty);
        for (offset, target) in known_targets(state, ty, &block.cells, roles).collect::<Vec<_>>() {
            let atom = match state.block(target) {
                Some(block) if block.is_live() => Atom::Named(target),
                Some(block) if block.allocator.is_heap() => Atom::Freed,
                _ => continue,
            };
            let is_done = !state.blocks[index]
                .1
                .cells
                .iter()
                .any(|cell| cell.offset == offset && cell.value.mentions(target));
            let is_own = |cell: &&Cell| cell.value.mentions(target);
            // Nothing else leads there, so the block is owned through this field.
            let is_owned = atom != Atom::Freed
                && !is_atom(state, target)
                && state.mentions(target)
                    == state.blocks[index].1.cells.iter().filter(is_own).count();
            if is_done || is_owned || is_held(state, own) && is_held(state, target) {
                continue;
            }
            // Two fields of a block that point into one structure share their uniqueness.
            let kind = (ty, state.block(target).and_then(|block| block.ty));
            let is_taken = |(holder, bound): &(SetParameter, Bound)| {
                holder.kind == kind && bound.is_unique && bound.atoms.contains(&Atom::Named(target))
            };
            let is_unique = !state.sets.bounds().iter().any(is_taken);
            let var = state.numbers.fresh_address();
            state.sets.widen(SetParameter { var, kind }, &Bound::new([atom], is_unique));
            let cells = state.blocks[index].1.cells.iter_mut();
            cells
                .filter(|cell| roles.of(ty, cell.offset) == Some(&FieldRole::Member))
                .for_each(|cell| cell.value.substitute(target, &Expr::from(var)));
        }
    }
}

/// Whether some member pointer may point into the block or predicate `var`.
pub(super) fn is_atom(state: &State, var: Var) -> bool {
    state.sets.bounds().iter().any(|entry| entry.1.atoms.contains(&Atom::Named(var)))
}

/// A name for the predicate that takes in these blocks, predicates and member pointers.
pub(super) fn gather(state: &mut State, parts: &[Var]) -> Var {
    let name = state.numbers.fresh(Range::ANY);
    for &part in parts {
        for (kind, bound) in state.sets.within(part) {
            state.sets.widen(SetParameter { var: name, kind }, &bound);
        }
        state.sets.forget(part);
        state.sets.replace(part, &[Atom::Named(name)]);
    }
    name
}

/// A group whose blocks are in a list that still links to a freed one, and so is being torn down.
pub fn torn_group(state: &State) -> Option<Group> {
    let is_freed = |value: &Expr| {
        value.base().and_then(|var| state.block(var)).is_some_and(|block| !block.is_live())
    };
    let is_torn = |&var: &Var| match state.block(var) {
        Some(block) => block.cells.iter().any(|cell| is_freed(&cell.value)),
        None => state.named(var).is_some_and(|pred| pred.args().any(is_freed)),
    };
    state.groups().into_iter().find(|group| group.atoms.iter().any(is_torn))
}
